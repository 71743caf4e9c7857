"""Giving each group its baseline, and matching their rows subject by subject."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...model.messages import note
from ...model.names import PERIOD
from ...model.samples import Group, Ints, previous_periods
from ..account import RowFault
from ..clean.labelling import LabelIndex, Labels, unknown_label
from ..clean.unit_names import read_unit
from ..notation import quoted
from ..working_table import WorkingTable


def compare(data: WorkingTable, groups: list[Group], periods: list[str]) -> list[Group]:
    """Return the groups that have a baseline, each with it: the one named, or the period before."""
    dataset, title = data.keys, [*groups[0].labels][-1]
    by_key = {group.key: group for group in groups}
    if periods and (dataset.compare, dataset.baseline) == (PERIOD, "previous"):
        before = dict(zip(periods[1:], periods, strict=False))
        baselines = {group.key: before.get(group.key[-1]) for group in groups if group.silent}
        baselines |= {key: earlier.key[-1] for key, earlier in previous_periods(groups).items()}
    else:
        index = LabelIndex([g.key[-1] for g in groups if not g.silent], dataset.exact_labels)
        if len(found := index.find(str(dataset.baseline))) != 1:
            raise DataError(unknown_label("baseline", str(dataset.baseline), title, index.names))
        named = index.names[found[0]]
        baselines = {key: named for key in by_key if key[-1] != named}
    compared = []
    for key, group in by_key.items():
        if (label := baselines.get(key)) is None:
            continue
        if baseline := by_key.get((*key[:-1], label)):
            compared.append(_joined(data, group, baseline))
        elif group.silent and dataset.compare == PERIOD:  # whatever the earlier period held
            compared.append(replace(group, baseline=group.sample, baseline_label=label))
    if all(group.silent for group in compared):
        raise DataError(
            f"Nothing in {quoted(title)} can be compared with the baseline, because no other group"
            " has values beside it. Check `compare`, `by` and `where`."
        )
    return compared


def _joined(data: WorkingTable, group: Group, baseline: Group) -> Group:
    label = baseline.key[-1]
    if group.silent:
        return replace(group, baseline=group.sample, baseline_label=label)
    if baseline.withheld and baseline.silent:
        why = note("no_baseline_data", **baseline.withheld.values)
        return Group(
            baseline.sample, group.labels, baseline.sample, label, group.unit, withheld=why
        )
    skipped = group.skipped + baseline.skipped
    joined = replace(group, baseline=baseline.sample, baseline_label=label, skipped=skipped)
    if reasons := [side.withheld for side in (group, baseline) if side.withheld]:
        faults = dict.fromkeys(line for reason in reasons for line in reason.values["faults"])
        return replace(joined, withheld=note("withheld", faults=list(faults)))
    unit, other = group.unit or "", baseline.unit or ""
    if read_unit(unit).key != read_unit(other).key:
        reason = f"the units differ between the two sides, {quoted(unit)} and {quoted(other)}"
        remedy = f"Give the unit to convert to, as in unit = {quoted(other or unit)}."
        return _withheld(data, joined, group.sample.columns["rows"], reason, remedy)
    return joined


def match(data: WorkingTable, group: Group, subjects: Labels) -> Group:
    """Keep the subjects that both sides have, in the same order."""
    if group.withheld or group.baseline is None:
        return group
    rows = [sample.columns["rows"] for sample in group.samples]
    names = [pd.Index(subjects.codes[positions]) for positions in rows]
    for positions, side in zip(rows, names, strict=True):
        if not side.is_unique:
            reason = f"the same {quoted(subjects.title)} more than once on one side"
            remedy = "Keep one row for each, or name the column with `sample` too, for their mean."
            repeated = positions[side.duplicated(keep=False)]
            return _withheld(data, group, repeated, reason, remedy)
    partners = names[1].get_indexer(names[0])
    if not (has_partner := partners >= 0).any():
        reason = f"no {quoted(subjects.title)} that is on both sides"
        return _withheld(data, group, rows[0], reason, "Check `pair_by`.")
    first, second = group.sample.take(has_partner), group.baseline.take(partners[has_partner])
    for field in filter(first.columns.__contains__, ("weights", "clusters", "strata")):
        if len(unlike := rows[0][has_partner][first.columns[field] != second.columns[field]]):
            reason = f"a pair whose two rows have different {field}"
            return _withheld(data, group, unlike, reason, "Give both the same.")
    return replace(group, sample=first, baseline=second)


def _withheld(data: WorkingTable, group: Group, rows: Ints, reason: str, remedy: str) -> Group:
    """Record a fault of one comparison, whose rows may still serve another."""
    value = data.columns.measures[data.columns.measure_of(group.labels)]
    shown = data.columns.named.get(data.keys.pair_by or "", value)
    data.faults.append(fault := RowFault(np.sort(rows), shown, reason, remedy))
    return replace(group, withheld=note("withheld", faults=data.describe([fault])))
