"""Empty groups, for those that have no data in the latest period, within `last`, or at all."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...model.messages import note
from ...model.names import MEASURE, PERIOD
from ...model.origins import spelt
from ...model.samples import Bools, Group, Sample
from ..clean.labelling import BLANK, Labels
from ..clean.timeline import Timeline
from ..roles.lookup import Columns
from .partition import MeasureValues, partition

_NO_TIME = np.iinfo(np.int64).min


def groups_without_data(
    groups: list[Group],
    keys: list[Labels],
    measures: Sequence[MeasureValues],
    columns: Columns,
    timeline: Timeline | None,
    selected: Bools,
) -> list[Group]:
    """Return an empty group for each series that is expected and has no group for the present.

    A series is one measure's `selected` rows that share all labels but the period. It is expected
    if it ever had a value, in any arm. A measure may be left blank on purpose, but not all of a
    group's. Where no time says what the present is, only groups that are judged are expected.
    """
    dataset = columns.dataset
    if not (dataset.period or dataset.last):
        if not any(each.threshold is not None or each.good_side for each in dataset.each_measure()):
            return []
        timeline = None
    latest = {}
    if timeline and timeline.periods:
        latest[PERIOD] = timeline.periods.names[timeline.periods.codes[selected].max()]
    series = partition([key for key in keys if key.title not in latest], selected)
    last_times = np.full((len(series.labels), len(measures)), _NO_TIME)
    for at, measure in enumerate(measures):
        valued = (
            selected & columns.has_value(columns.measures[measure.name])
            if timeline
            else measure.account.kept
        )
        times = timeline.times[valued].view(np.int64) if timeline else 0
        np.maximum.at(last_times[:, at], series.group_of[valued], times)
    arm = keys[-1].title if dataset.compare not in (None, PERIOD) else None
    with_values: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for labels, last in zip(series.labels, last_times, strict=True):
        with_values[_without(labels, arm)].update(np.flatnonzero(last != _NO_TIME))
    present = {group.key for group in groups}
    units = {_without(group.labels, *latest): group.unit for group in groups}
    empty = []
    for labels, last in zip(series.labels, last_times, strict=True):
        expected = (
            None if arm == MEASURE or (arm and timeline) else with_values[_without(labels, arm)]
        )
        for at in sorted(expected or range(len(measures))):
            named = {MEASURE: measures[at].name} if dataset.several_measures else {}
            full = {key.title: (labels | named | latest)[key.title] for key in keys}
            if (*full.values(),) not in present and {*_without(labels, *named)} != {BLANK}:
                time = spelt(np.datetime64(int(last[at]), "us")) if last[at] != _NO_TIME else None
                why, unit = (
                    note("no_data", last_time=timeline and time),
                    units.get(_without(full, *latest)),
                )
                empty.append(Group(Sample(np.empty(0)), full, unit=unit, withheld=why))
    return empty


def _without(labels: dict[str, str], *titles: str | None) -> tuple[str, ...]:
    return tuple(label for title, label in labels.items() if title not in titles)
