"""Empty groups, for those that have no data in the latest period, within `last`, or at all."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from ...model.messages import note
from ...model.names import MEASURE, PERIOD
from ...model.origins import spelt
from ...model.samples import Bools, Group, Sample
from ..clean.labelling import BLANK, Labels
from ..clean.timeline import Timeline, may_have_value
from ..working_table import WorkingTable
from .partition import Measures, partition

_EMPTY = Sample(np.empty(0), np.empty(0, np.int64))


def groups_without_data(
    data: WorkingTable,
    groups: list[Group],
    keys: list[Labels],
    measures: Measures,
    timeline: Timeline | None,
    selected: Bools,
) -> list[Group]:
    """Return an empty group for each series that is expected and has no group for the present.

    A series is one measure's `selected` rows that share all labels but the period. Where neither
    `period` nor `last` says what the present is, only series that are judged are expected.
    """
    dataset = data.keys
    timeline = timeline if dataset.period or dataset.last else None
    is_judged = any(each.threshold is not None or each.good_side for each in dataset.each_measure())
    if not (timeline or is_judged):
        return []
    latest = {}
    if timeline and timeline.periods:
        latest[PERIOD] = timeline.periods.names[timeline.periods.codes[selected].max()]
    series = partition([key for key in keys if key.title not in latest], selected)
    # By series, the measures that had a value, each with the time of its last.
    last_times: list[dict[str, str | None]] = [{} for _ in series.labels]
    for name, measure in measures.items():
        valued = measure.data.kept
        if timeline and timeline.earlier is not None:  # those rows have not been read
            valued = valued | (selected & timeline.earlier & may_have_value(data, [name]))
        times = timeline.times[valued] if timeline else np.nan
        lasts: Any = pd.Series(times, series.group_of[valued]).groupby(level=0).max()
        for at, time in lasts.items():
            last_times[at][name] = None if pd.isna(time) else spelt(time.to_datetime64())
    arm = keys[-1].title if dataset.compare not in (None, PERIOD) else None
    in_any_arm: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for labels, last in zip(series.labels, last_times, strict=True):
        in_any_arm[_without(labels, arm)].update(last)
    present = {group.key for group in groups}
    units = {_without(group.labels, *latest): group.unit for group in groups}
    empty = []
    for labels, last in zip(series.labels, last_times, strict=True):
        # A measure may be left blank on purpose, but not all of a group's, nor one arm's alone.
        expected = in_any_arm[_without(labels, arm)]
        if not expected or arm == MEASURE or (arm and timeline):
            expected = {*measures}
        for name in filter(expected.__contains__, measures):
            named = {MEASURE: name} if dataset.several_measures else {}
            full = {key.title: (labels | named | latest)[key.title] for key in keys}
            if tuple(full.values()) not in present and {*_without(labels, *named)} != {BLANK}:
                why = note("no_data", last_time=last.get(name))
                unit = units.get(_without(full, *latest))
                empty.append(Group(_EMPTY, full, unit=unit, withheld=why))
    return empty


def _without(labels: dict[str, str], *titles: str | None) -> tuple[str, ...]:
    return tuple(label for title, label in labels.items() if title not in titles)
