"""The columns of a study's design: clusters, strata, matched subjects and covariates."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError
from ..model.results import CovariateKind
from ..model.samples import Group, Ints, Sample, stratum_sizes
from .ambiguity import toml
from .beside import own_censoring, own_units
from .clean.gaps import doubtful_codes, without_gaps
from .clean.labelling import Labels, label_cells, read_labels, texts_in
from .clean.numbers import Numbers, read_frequencies, read_numbers, refuse_unreadable
from .clean.results import Results
from .clean.units import constant, convert, convertible
from .groups.partition import Partition
from .notation import Kind, quoted
from .selection import read_key
from .tripwires.nondetects import check_missing_code
from .tripwires.units import check_second_units, check_unstated_unit
from .working_table import WorkingTable

_NAMES = {"clusters": "cluster_names", "strata": "stratum_names"}  # fields of Sample and of Group


def design_columns(data: WorkingTable, design: dict[str, Labels]) -> dict[str, Ints]:
    """Return the design as columns of a Sample. A survey's units are counted in the whole table."""
    keys = data.keys
    found = {field: design[field].codes for field in _NAMES if field in design}
    if keys.has_totals or (keys.strata and (keys.weights or keys.cluster)):
        whole = WorkingTable(data.table, keys.model_copy(update={"skip_unusable": True}))
        whole.columns, counts = data.columns, None
        strata, units = (
            read_key(whole, data.columns.named[name]).codes if name else None
            for name in (keys.strata, keys.cluster or keys.pair_by)
        )
        for name in filter(None, {keys.count, keys.trials}):
            whole.exclude(doubtful_codes(whole, data.columns.named[name], whole.kept), "a code")
            factor = read_frequencies(whole, name, "count")
            counts = factor if counts is None else counts * factor
        found["stratum_sizes"] = stratum_sizes(strata, units, counts, whole.kept)
    return found


def without_repeats(sample: Sample, merged_into: Ints, design: dict[str, Labels]) -> Sample:
    """Take the duplicates that were merged out of the number of rows in each stratum."""
    if sample.stratum_sizes is None or design.keys() & {"clusters", "subjects"}:
        return sample
    strata = design["strata"].codes if "strata" in design else np.zeros_like(merged_into)
    repeats = np.bincount(strata, merged_into != np.arange(len(strata))).astype(np.int64)
    return replace(sample, stratum_sizes=sample.stratum_sizes - repeats[strata[sample.rows]])


def renumbered(group: Group, design: dict[str, Labels]) -> Group:
    """Number a group's strata and clusters from zero, and give it their names."""
    for field in _NAMES.keys() & group.sample.columns:
        codes, used = pd.factorize(np.concatenate([each.columns[field] for each in group.samples]))
        parts: Any = np.split(codes, [len(group.sample.values)])
        changes: dict[str, Any] = {
            "sample": replace(group.sample, **{field: parts[0]}),
            "baseline": group.baseline and replace(group.baseline, **{field: parts[1]}),
            _NAMES[field]: tuple(design[field].names[code] for code in used.tolist()),
        }
        group = replace(group, **changes)
    return group


def read_covariates(
    data: WorkingTable, results: Results, widest: Partition
) -> tuple[dict[str, CovariateKind], dict[str, Any]]:
    """Return how each column of `adjust` is taken, and those columns as a Sample holds them."""
    kinds: dict[str, CovariateKind] = {}
    found: dict[str, list[Any]] = {}
    columns, keys = data.columns, data.keys
    design = {*map(columns.find, (keys.cluster, keys.strata, keys.pair_by))}
    subjects = {keys.pair_by: "auto"} if keys.pair_by and keys.adjust else {}
    for name, kind in (subjects | keys.adjust).items():
        title = data.table.name(column := columns.named[name])
        numbers = read_numbers(data.table, column, keys, data.kept)
        if kind == "auto" and (column in design or not _holds_numbers(data, numbers)):
            kind = "category"
        kinds[title] = "category" if kind == "category" else "number"
        if kind == "category":
            cells = without_gaps(data, column, label_cells(data, column))
            empty = cells.where({"", "NA", "N/A", "NaN"}.__contains__)  # as R's lm has it
        else:
            refuse_unreadable(data, numbers)
            empty, censoring = numbers.are(Kind.MISSING), own_censoring(data, numbers)
            reason = f"a value in {quoted(title)} known only by a limit"
            remedy = "A column to adjust for needs measured values. Take it out of `adjust`."
            data.refuse(censoring.qualified, column, reason, remedy)
            check_missing_code(censoring)
            found.setdefault("covariates", []).append(numbers.values)
        if (empty := empty & data.kept).any():
            data.note("covariate_missing", column=title, rows=data.name(empty))
            data.exclude(empty, f"no value in {quoted(title)} to adjust for")
        if kind == "category":
            labels = read_labels(data, column, cells)
            found.setdefault("categories", []).append(labels.codes)
        elif (stated := own_units(data, column)) and (units := texts_in(stated, data.kept)):
            # Any one unit gives the same adjustment.
            targets = convertible(stated, constant(max(units), len(data.kept)))
            stated = convert(data, numbers.values, stated, targets, column)
            check_second_units(data, widest, column, stated)
        else:
            check_unstated_unit(data, widest, column, numbers.values, results, alike=False)
        data.record("adjusted for", f"{quoted(title)} as a {kinds[title]}")
    return kinds, {field: np.array(rows) for field, rows in found.items()}


def _holds_numbers(data: WorkingTable, numbers: Numbers) -> bool:
    """Return whether a column holds numbers, and raise DataError if it holds labels too."""
    has_numbers = bool((numbers.are(Kind.NUMBER) & data.kept).any())
    if has_numbers and (text := numbers.are(Kind.TEXT) & data.kept).any():
        title = data.table.name(numbers.column)
        word = data.table.pick(numbers.column, np.flatnonzero(text)[:1]).texts()[0]
        raise DataError(
            f"`adjust` names {quoted(title)}, which holds both numbers and text, such as"
            f" {quoted(word)} ({data.name(text)}). Correct those cells or, if they stand for no"
            f" value, set missing = {toml([word])}. If all are labels, write"
            f" adjust = {toml(data.keys.adjust | {title: 'category'})}."
        )
    return has_numbers
