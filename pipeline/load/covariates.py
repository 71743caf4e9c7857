"""The columns that a difference is adjusted for, as numbers and as categories."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..model.results import CovariateKind
from ..model.samples import Bools, Floats, Ints
from .account import RowAccount
from .ambiguity import toml
from .clean.labelling import label_cells, read_labels
from .clean.numbers import Numbers, read_numbers, refuse_unreadable
from .notation import Kind, quoted
from .roles.lookup import Columns


def read_covariates(
    account: RowAccount, columns: Columns, keys: Dataset
) -> tuple[dict[str, CovariateKind], dict[str, Any]]:
    """Give how each column is taken, and a sample's columns. Matched subjects are a category."""
    kinds: dict[str, CovariateKind] = {}
    found: dict[str, list[Any]] = {}
    plain = keys.model_copy(update={"statistics": (), "unit": None})
    labels = {*map(columns.find, (keys.cluster, keys.strata, keys.pair_by))}
    subjects = {keys.pair_by: "auto"} if keys.pair_by and keys.adjust else {}
    for name, kind in (subjects | keys.adjust).items():
        column = columns.named[name]
        title = account.table.name(column)
        numbers = read_numbers(account.table, column, plain, account.kept)
        if kind == "auto":
            kind = "category" if column in labels else _kind(account, numbers, keys)
        kinds[title] = "category" if kind == "category" else "number"
        if kind == "category":
            found.setdefault("categories", []).append(_labels(account, numbers, keys))
        else:
            found.setdefault("covariates", []).append(_numbers(account, numbers))
        account.record("adjusted for", f"{quoted(title)} as a {kinds[title]}")
    return kinds, {field: np.array(own) for field, own in found.items()}


def _kind(account: RowAccount, numbers: Numbers, keys: Dataset) -> CovariateKind:
    """A stray word must not turn a column of numbers into a category."""
    if not (numbers.are(Kind.NUMBER) & account.kept).any():
        return "category"  # also of labels such as "<50" and ">=50"
    if not (text := numbers.are(Kind.TEXT) & account.kept).any():
        return "number"
    title = account.table.name(numbers.column)
    word = account.table.pick(numbers.column, np.flatnonzero(text)[:1]).texts()[0]
    raise DataError(
        f"`adjust` names {quoted(title)}, which holds both numbers and text, such as"
        f" {quoted(word)} ({account.name(text)}). Correct those cells or, if they stand for no"
        f" value, set missing = {toml([word])}. If all are labels, write"
        f" adjust = {toml(keys.adjust | {title: 'category'})}."
    )


def _labels(account: RowAccount, numbers: Numbers, keys: Dataset) -> Ints:
    cells = label_cells(account, numbers.column, keys.exact_labels)
    # "None" is a label of a category, though it would be no value among numbers.
    absent = {"", "NA", "N/A", "NaN", *(keys.missing or ())}
    _leave_out(account, numbers.column, cells.where(absent.__contains__))
    return read_labels(account, numbers.column, cells, keys.exact_labels).codes


def _numbers(account: RowAccount, numbers: Numbers) -> Floats:
    refuse_unreadable(account, numbers)
    _leave_out(account, numbers.column, numbers.are(Kind.MISSING))
    account.refuse(
        ~numbers.are(Kind.NUMBER),
        numbers.column,
        f"a value in {quoted(account.table.name(numbers.column))} known only by a limit",
        "A column to adjust for needs measured values. Take it out of `adjust`.",
    )
    return numbers.values


def _leave_out(account: RowAccount, column: int, empty: Bools) -> None:
    title, empty = account.table.name(column), empty & account.kept
    if empty.any():
        account.note("covariate_missing", column=title, rows=account.name(empty))
    account.exclude(empty, f"no value in {quoted(title)} to adjust for")
