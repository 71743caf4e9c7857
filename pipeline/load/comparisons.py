"""Holding each group against its baseline, and matching their rows subject by subject."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..model.samples import Ints
from .account import RowFault
from .clean.labelling import LabelIndex, Labels, unknown_label
from .clean.unit_names import read_unit
from .groups import Subset
from .notation import quoted
from .roles.lookup import PERIOD

PREVIOUS = "previous"
Sides = tuple[Subset, ...]  # a group, and its baseline if it has one


def compare(subsets: list[Subset], title: str, dataset: Dataset, periods: list[str]) -> list[Sides]:
    """Give each subset its baseline: the one with that label, or the period before."""
    labels = list(dict.fromkeys(subset.labels[title] for subset in subsets))
    if periods and (dataset.compare, dataset.baseline) == (PERIOD, PREVIOUS):
        baselines = dict(zip(periods[1:], periods, strict=False))
    else:
        wanted = str(dataset.baseline)
        if len(found := LabelIndex(labels, dataset.exact_labels).find(wanted)) != 1:
            raise DataError(unknown_label("baseline", wanted, title, labels))
        baselines = {label: labels[found[0]] for label in labels if label != labels[found[0]]}
    by_labels = {tuple(subset.labels.values()): subset for subset in subsets}
    compared: list[Sides] = []
    for (*family, label), subset in by_labels.items():
        if (baseline := by_labels.get((*family, baselines.get(label, "")))) is not None:
            compared.append((_in_one_unit(subset, baseline), baseline))
    if not compared:
        raise DataError(
            f"Nothing in {quoted(title)} can be compared with the baseline, because no other group"
            " has values beside it. Check `compare`, `by` and `where`."
        )
    return compared


def match(sides: Sides, subjects: Labels, column: int) -> Sides:
    """Keep the subjects that both sides have, in the same order."""
    if any(side.faults for side in sides):
        return sides
    codes = [subjects.codes[_positions(side)] for side in sides]
    for side, own in zip(sides, codes, strict=True):
        _, which, counts = np.unique(own, return_inverse=True, return_counts=True)
        if counts.max() > 1:
            reason = f"the same {quoted(subjects.title)} more than once on one side"
            remedy = "Keep one row for each, or name the column with `sample` too, for their mean."
            return _spoilt(sides, _positions(side)[counts[which] > 1], column, reason, remedy)
    _, *places = np.intersect1d(*codes, assume_unique=True, return_indices=True)  # type: ignore[call-overload]
    if not len(places[0]):
        reason = f"no {quoted(subjects.title)} that is on both sides"
        return _spoilt(sides, _positions(sides[0]), column, reason, "Check `pair_by`.")
    order = np.argsort(places[0])
    first, second = (side.sample.take(at[order]) for side, at in zip(sides, places, strict=True))
    for field in ("weights", "clusters", "strata"):
        if (
            field in first.columns
            and (differ := first.columns[field] != second.columns[field]).any()
        ):
            reason = f"a pair whose two rows have different {field}"
            return _spoilt(
                sides, first.columns["rows"][differ], column, reason, "Give both the same."
            )
    return replace(sides[0], sample=first), replace(sides[1], sample=second)


def _positions(subset: Subset) -> Ints:
    assert subset.sample.rows is not None
    return subset.sample.rows


def _spoilt(sides: Sides, positions: Ints, column: int, reason: str, remedy: str) -> Sides:
    fault = RowFault(positions, column, reason, remedy, skippable=False)
    return replace(sides[0], own_faults=tuple(sides[0].measured.account.describe([fault]))), sides[
        1
    ]


def _in_one_unit(subset: Subset, baseline: Subset) -> Subset:
    own, other = subset.unit or "", baseline.unit or ""
    if subset.faults or baseline.faults or read_unit(own).key == read_unit(other).key:
        return subset
    fault = (
        f"The units differ between the two sides: {quoted(own)} and {quoted(other)}. Give the"
        f" unit to convert to, as in unit = {quoted(other or own)}."
    )
    return replace(subset, own_faults=(fault,))
