"""With `split`, an account of each label's rows that says nothing of any other label's."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from ...model.origins import Timespan, spelt
from ...model.samples import Exclusion, Ints, Rows, Source
from ..account import members_of, used_by
from ..clean.labelling import LabelIndex, label_cells
from ..clean.timeline import Timeline
from ..selection import Selection
from ..working_table import WorkingTable, conventions_used


def sources_by_label(
    data: WorkingTable, selection: Selection, forks: list[WorkingTable], whole: Source
) -> dict[str, Source]:
    """Return each label's source. `forks` are the measures' accounts."""
    labels, timeline = selection.levels[0].keys[0], selection.timeline
    # This one aspect of a reading counts all of the table's rows.
    reading = {aspect: text for aspect, text in whole.reading.items() if aspect != "empty dates"}
    notes = [each for each in whole.notes if each.code == "labels_filled"]
    notes += conventions_used(reading)
    placed = [each for each in whole.notes if each.values.get("place")]
    # The labels are read again, for the rows that were left out before they were first read.
    cells = label_cells(data, data.columns.named[str(data.keys.split)])
    index = LabelIndex([*labels.names, *cells.texts()], data.keys.exact_labels)
    label_of, used = index.codes[len(labels.names) :][cells.codes], used_by(forks)
    lost: dict[int, Counter[str]] = defaultdict(Counter)  # by label, and then by reason
    for reason, positions in data.unused(forks):
        for code, count in zip(*np.unique(label_of[positions], return_counts=True), strict=True):
            lost[code][reason] += int(count)
    sources = {}
    for code, members in members_of(label_of).items():
        if code < len(labels.names):
            name, rows = labels.names[code], data.table.positions[members]
            in_use = rows[used[rows]]
            excluded = (Exclusion(r, n, (), r in data.unselected) for r, n in lost[code].items())
            counts = Rows(len(rows), len(in_use), tuple(excluded))
            span = _span(whole.span, timeline, in_use) if whole.span and timeline else None
            about = (*notes, *(each for each in placed if each.values["place"][0] == name))
            sources[name] = Source(whole.name, "", whole.column, counts, reading, about, span=span)
    return sources


def _span(whole: Timespan, timeline: Timeline, rows: Ints) -> Timespan:
    """Return these rows' span. Its periods run to the whole's last, so that a lapse shows."""
    times, periods = timeline.times[rows], whole.periods
    if timeline.periods:
        start = timeline.periods.names.index(periods[0].label)
        counts = np.bincount(timeline.periods.codes[rows] - start, minlength=len(periods)).tolist()
        periods = tuple(replace(each, rows=n) for each, n in zip(periods, counts, strict=True))
        periods = periods[next((at for at, count in enumerate(counts) if count), -1) :]
    first, last = (spelt(times.min()), spelt(times.max())) if len(rows) else ("", "")
    return replace(whole, first=first, last=last, periods=periods)
