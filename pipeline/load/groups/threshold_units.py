"""The unit that a threshold is written in, and bringing it to that of its group."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...model.samples import Floats, Group, Threshold
from ...statistics import Statistic, contrast_named, statistic_named
from ...statistics.definitions import main_statistics
from ..clean.conversion import converts, rescale
from ..clean.labelling import texts_in
from ..clean.unit_names import read_unit, same_scale, unit_key
from ..clean.units import constant
from ..notation import listed, quoted
from ..table import Cells
from ..tripwires.units import check_percent
from ..working_table import WorkingTable
from .partition import Measures


@dataclass(frozen=True)
class Rule:
    """A threshold, for the groups that have all of some labels."""

    name: str  # as the user wrote the labels
    labels: dict[str, str]  # by title
    threshold: Threshold
    unit: str = ""


def units_beside(data: WorkingTable, measures: Measures, name: str) -> Cells:
    """Return the stated units of the results that a column of levels judges, if they agree."""
    none = constant("", len(data.kept))
    judged = (each for each in measures.values() if each.data.keys.threshold == name)
    judged = (each for each in judged if not _is_unitless(each.data.keys, None))
    kinds = {
        tuple(map(unit_key, texts_in(units, data.kept))): units
        for units in (each.stated_units or none for each in judged)
    }
    return next(iter(kinds.values())) if len(kinds) == 1 else none


def check_one_unit(
    keys: Dataset, rule: Rule, group: Group, written_in: object, met: dict[int, str]
) -> None:
    """Stop where a threshold without a unit would be held against values in several.

    `met` has the unit of the first group that each rule was held against.
    """
    if (
        group.withheld
        or rule.unit
        or not group.unit
        or _is_unitless(keys, rule.threshold.statistic)
    ):
        return
    own = written_in if isinstance(written_in, str) and written_in != keys.unit else group.unit
    if not same_scale(first := met.setdefault(id(rule), own), group.unit):
        raise DataError(
            f"The threshold {rule.threshold} would be held against values in"
            f" {listed([first, group.unit])}. Say with `unit` which it is in, or give one by group."
        )


def in_unit(data: WorkingTable, rule: Rule, group: Group) -> Threshold:
    """Return a rule's threshold in the group's unit. That of a share is a share of one."""
    keys, ends = data.keys, np.array(rule.threshold.ends)
    statistic = rule.threshold.statistic
    column = data.columns.measures[data.columns.measure_of(group.labels)]
    is_scaled = keys.compare is None or contrast_named(keys.contrast).keeps_unit
    is_total = statistic and statistic_named(statistic).summed
    is_amount = rule.unit and read_unit(rule.unit).name != "%"
    if is_amount and _is_unitless(keys, statistic) and converts(rule.unit, group.unit or ""):
        raise DataError(
            f"The threshold for {quoted(rule.name)} is in {quoted(rule.unit)}, but a ratio, a"
            " share or a count has no unit. Give it a threshold of its own."
        )
    if keys.has_outcomes and is_scaled and not is_total:
        unit = rule.unit or (keys.unit if isinstance(keys.unit, str) else "")
        if read_unit(unit).name == "%":
            ends = np.array([float(f"{end / 100:.15g}") for end in ends])
        if abs(ends).max() > 1:
            raise DataError(
                f"The threshold {rule.threshold} is more than any proportion. Write 5%"
                ' as 0.05, or as 5 with unit = "%".'
            )
    elif rule.unit:
        converted = _converted(rule, group.unit or "", keys)
        if converted is None and not group.withheld:
            values = f"are in {quoted(group.unit)}" if group.unit else "have no unit"
            raise DataError(
                f"The threshold for {quoted(rule.name)} is in {quoted(rule.unit)}, but the"
                f" values {values}. Set `unit`, or correct the threshold's."
            )
        ends = ends if converted is None else converted
    else:
        check_percent(data, column, ends, "threshold")
    low, *high = ends.tolist()
    return replace(rule.threshold, value=(low, high[0]) if high else low)


def _judged(keys: Dataset, named: str | None) -> Statistic:
    """Return the statistic that a threshold names or, failing that, the first which it judges."""
    statistics = [statistic_named(named)] if named else keys.definitions()
    return main_statistics(statistics)[0]


def _is_unitless(keys: Dataset, named: str | None) -> bool:
    is_ratio = keys.compare and not contrast_named(keys.contrast).keeps_unit
    counts = keys.makes_outcomes or keys.has_outcomes
    return bool(is_ratio or counts or _judged(keys, named).unit == "none")


def _converted(rule: Rule, unit: str, keys: Dataset) -> Floats | None:
    """Convert a threshold as its estimate would be, or return None where the units do not fit.

    A ratio has no unit, a variance has its square, and a difference of temperatures no zero point.
    """
    ends, named = np.array(rule.threshold.ends), rule.threshold.statistic
    statistic, converted = _judged(keys, named), rescale(ends, rule.unit, unit)
    if converted is None or (statistic.locates and not (statistic.paired or keys.compare)):
        return converted
    if _is_unitless(keys, named):
        return ends
    for _ in range(2 if statistic.unit == "squared" else 1):
        with_zero: Any = rescale(np.append(ends, 0), rule.unit, unit)
        ends = with_zero[:-1] - with_zero[-1]
    return ends
