"""With `split`, an account of each label's rows that says nothing of any other label's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..manifest import Dataset
from ..model.messages import note
from ..model.origins import Timespan
from ..model.samples import Bools, Ints, Rows, Source
from .account import RowAccount, members_of
from .clean.labelling import LabelIndex, Labels, label_cells
from .clean.periods import Timeline

_COUNTED = "empty dates"  # the one aspect of a reading that counts all of the table's rows


def sources_by_label(
    whole: Source,
    labels: Labels,
    column: int,
    accounts: Sequence[RowAccount],
    timeline: Timeline | None,
    dataset: Dataset,
) -> dict[str, Source]:
    """`accounts` are the table's own, and then each measure's."""
    account, *forks = accounts
    reasons, reason_of = account.reason_by_row(forks)
    reading = {aspect: text for aspect, text in whole.reading.items() if aspect != _COUNTED}
    notes = [each for each in whole.notes if each.code == "labels_filled"]
    for each in whole.notes:
        if each.code == "columns_used":
            used = {aspect: x for aspect, x in each.values["reading"].items() if aspect in reading}
            notes += [note(each.code, caution=False, reading=used)] if used else []
    sources = {}
    for code, rows in members_of(_label_of_each_row(labels, account, column, dataset)).items():
        if code < len(labels.names):
            counts = np.bincount(reason_of[rows], minlength=len(reasons) + 1).tolist()
            lost = [
                replace(each, count=n) for each, n in zip(reasons, counts[1:], strict=True) if n
            ]
            in_use = reason_of[rows] == 0
            span = whole.span and timeline and _span(whole.span, timeline, rows, in_use)
            own = Rows(sum(counts), counts[0], tuple(lost))
            name = labels.names[code]
            placed = (each for each in whole.notes if each.values.get("place", [])[:1] == [name])
            sources[name] = Source(
                whole.name, "", whole.column, own, reading, (*notes, *placed), span=span or None
            )
    return sources


def _label_of_each_row(labels: Labels, account: RowAccount, column: int, dataset: Dataset) -> Ints:
    """Also of the rows that were left out before the labels were read. Others get a code more."""
    index = LabelIndex(labels.names, dataset.exact_labels)
    cells = label_cells(account, column, dataset.exact_labels)
    places = {index.key(name): at for at, name in enumerate(labels.names)}
    return np.array([places.get(index.key(x), len(labels.names)) for x in cells.texts()])[
        cells.codes
    ]


def _span(whole: Timespan, timeline: Timeline, rows: Ints | slice, in_use: Bools) -> Timespan:
    """The periods are those of the whole, so that a label which has gone silent shows it."""
    periods = timeline.periods and replace(timeline.periods, codes=timeline.periods.codes[rows])
    own = replace(timeline, times=timeline.times[rows], periods=periods).span(in_use, in_use)
    counts = {period.label: period.rows for period in own.periods} if own else {}
    first = min(counts, default=whole.periods[-1].label if whole.periods else "")
    shown = (replace(x, rows=counts.get(x.label, 0)) for x in whole.periods if x.label >= first)
    return replace(own or replace(whole, first="", last=""), periods=tuple(shown))
