"""Groups that have no data for the latest period, within `last`, or at all: their empty results."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..model.messages import note
from ..model.origins import Timespan, spelt
from ..model.samples import Bools, Group, Sample
from .clean.labelling import BLANK, Labels, combined_codes
from .clean.periods import Timeline
from .comparisons import PREVIOUS
from .groups import Subset
from .roles.lookup import PERIOD, Columns
from .selection import may_have_value

_EMPTY = Sample(np.empty(0))


@dataclass(frozen=True)
class ExpectedSeries:
    """The rows of one measure that share all labels but the period."""

    labels: dict[str, str]
    last_time: str | None  # of its latest value


def expected_series(
    selected: Bools,
    labels: list[Labels],
    measures: list[str],
    columns: Columns,
    dataset: Dataset,
    timeline: Timeline | None,
) -> list[ExpectedSeries]:
    """List those that ever had a value. A group of nothing but blanks counts for every measure."""
    if timeline is None or not (dataset.period or dataset.last):
        return []
    keys = [key for key in labels if not (dataset.period and key.title == PERIOD)]
    rows = np.flatnonzero(selected)
    codes = combined_codes([key.codes[rows] for key in keys]) if keys else np.zeros_like(rows)
    examples = np.zeros(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = rows
    latest = np.full((len(measures), len(examples)), np.datetime64("NaT"), timeline.times.dtype)
    times = timeline.times[rows].view(np.int64)  # where no time is the least of all
    for name, of_measure in zip(measures, latest, strict=True):
        valued = may_have_value(columns, [columns.measures[name]])[rows]
        np.maximum.at(of_measure.view(np.int64), codes[valued], times[valued])
    found = []
    for row, lasts in zip(examples.tolist(), latest.T, strict=True):
        own = {key.title: key.names[key.codes[row]] for key in keys}
        if set(own.values()) != {BLANK}:
            found += [
                ExpectedSeries(
                    own | {MEASURE: name} if dataset.several_measures else own, _spelt(last)
                )
                for name, last in zip(measures, lasts, strict=True)
                if not np.isnat(last) or np.isnat(lasts).all() or _between_arms(dataset)
            ]
    return found


def blank_series(
    labels: list[dict[str, str]], subsets: list[Subset], measures: list[str], dataset: Dataset
) -> list[ExpectedSeries]:
    """Where there is no time to go by, a group that is judged is expected if it has rows.

    A measure may be left blank on purpose, but not all of a group's, nor one side's alone.
    """
    if not any(each.threshold is not None or each.good_side for each in dataset.each_measure()):
        return []
    apart = (dataset.compare,) if _between_arms(dataset) else ()
    given: dict[tuple[str, ...], set[str]] = {}
    for subset in subsets:
        given.setdefault(_series(subset.labels, (MEASURE, *apart)), set()).add(subset.measured.name)
    return [
        ExpectedSeries(own | {MEASURE: name} if dataset.several_measures else own, None)
        for own in labels
        for name in measures
        if name in given.get(_series(own, apart), measures) and set(own.values()) != {BLANK}
    ]


def silent_groups(
    expected: list[ExpectedSeries],
    subsets: list[Subset],
    groups: list[Group],
    dataset: Dataset,
    span: Timespan | None,
) -> list[Group]:
    """Give an empty group for each expected series that has no result for the present."""
    if not expected:
        return []
    periods = span.periods if span else ()
    latest = {PERIOD: periods[-1].label} if periods else {}
    titles, baseline = list(groups[0].labels), groups[0].baseline_label
    if periods and (dataset.compare, dataset.baseline) == (PERIOD, PREVIOUS):
        baseline = periods[-2].label
    between_arms, given = _between_arms(dataset), {tuple(each.labels.values()) for each in subsets}
    # A period with nothing to compare it with is not silent.
    present = {group.key for group in groups} if between_arms else given
    labelled = [(_in_order(each.labels | latest, titles), each) for each in expected]
    keyed = {tuple(labels.values()): (labels, each) for labels, each in labelled}
    units = {_series(subset.labels, latest): subset.unit for subset in subsets}
    silent = []
    for key, (labels, series) in keyed.items():
        why = note("no_data", last_time=series.last_time)
        if between_arms:
            if key[-1] == baseline or (other := keyed.get((*key[:-1], str(baseline)))) is None:
                continue
            if key in given:
                why = note("no_baseline_data", last_time=other[1].last_time)
        if key not in present:
            silent.append(
                Group(
                    _EMPTY,
                    labels,
                    None if baseline is None else _EMPTY,
                    baseline,
                    units.get(_series(labels, latest)),
                    withheld=why,
                )
            )
    return silent


def _in_order(labels: dict[str, str], titles: list[str]) -> dict[str, str]:
    return {title: labels[title] for title in titles if title in labels}


def _between_arms(dataset: Dataset) -> bool:
    return dataset.compare not in (None, PERIOD)


def _series(labels: dict[str, str], apart: Container[str | None]) -> tuple[str, ...]:
    return tuple(label for title, label in labels.items() if title not in apart)


def _spelt(time: np.datetime64) -> str | None:
    return None if np.isnat(time) else spelt(time)
