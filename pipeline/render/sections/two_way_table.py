"""Groups with two labels as one table with a cell for each, such as sites by analytes."""

import math

from ..document import Column, PageTable
from ..views import ResultView, Views, shared_unit, split, varies, with_shared_digits
from ..wording.numbers import MISSING
from ..wording.text import capital, heading, in_words, titled
from . import row_plots

_FILLED = 0.3  # with fewer of its cells filled, it says less than a row for each result
_ACROSS = 9  # columns on a page
# So that a finding does not rest on colour alone.
_SIGNS = {
    **dict.fromkeys(("missed", "worse"), "✗"),
    **dict.fromkeys(("met", "better"), "✓"),
    **dict.fromkeys(("unsettled", "inconclusive", "limit_too_high"), "?"),
    **dict.fromkeys(("above", "higher", "rising", "positive"), "▲"),
    **dict.fromkeys(("below", "lower", "falling", "negative"), "▼"),
    **dict.fromkeys(("withheld", "no_data"), "!"),
    "too_few": "○",
}


def two_way_tables(views: Views, colour: str) -> list[PageTable]:
    """Lay out the results of one statistic and period, in as many parts as the page needs."""
    first = views[0]
    views = [view for view in views if len(view.group.pooled) < 2]
    levels = {column: _labels(views, column) for column in first.group.labels}
    varying = [column for column, labels in levels.items() if len(labels) > 1]
    cell_count = math.prod(len(levels[column]) for column in varying)
    if len(varying) != 2 or first.contrast or len(views) < _FILLED * cell_count:
        return []
    down, across = varying
    if len(levels[across]) > max(_ACROSS, 2 * len(levels[down])):
        down, across = across, down
    if has_bars := all(view.result.of_answer and not view.word for view in views):
        # A rare answer would ask for more digits than bars are read to.
        digits = max(views, key=lambda view: view.result.estimate or 0).text.digits
        views = [view.with_digits(digits) for view in views]
    else:  # digits are shared by the cells of one analyte, the label that sets the threshold
        alike = split(views, lambda view: view.thresholds or view.group.cells[across])
        views = [view for same in alike for view in with_shared_digits(same)]
    cells = {(view.group.cells[down], view.group.cells[across]): view for view in views}
    scale, columns = row_plots.scale_of_bars(views), []
    for label, head in levels[across].items():
        found = [cells.get((stub, label)) for stub in levels[down]]
        if has_bars:
            bars = [row_plots.bar(v, _cell(v), scale, colour) if v else "" for v in found]
            columns.append(Column(head, bars, "plot"))
        else:
            each = ((_cell(v), v.tone, v.group.anchor) if v else ("", "", "") for v in found)
            numbers, tones, links = zip(*each, strict=True)
            columns.append(Column(head, numbers, tones=tones, links=links))

    stubs = Column(heading(down), list(levels[down].values()), "label")
    width = math.ceil(len(columns) / math.ceil(len(columns) / _ACROSS))
    starts = range(0, len(columns), width)
    tables = [PageTable("", [stubs, *columns[at : at + width]], "groups grid") for at in starts]
    by_limit = first.thresholds and first.dataset.judge in ("upper", "lower")
    name = first.text.interval_name if by_limit else first.quantity.noun
    name = "results" if varies(views, lambda view: view.quantity.noun) else name
    title = f"{capital(name)} by {in_words(down)} and {in_words(across)}{first.group.when}"
    tables[0].title = titled(title, shared_unit(views))
    signs = (f"{_SIGNS[v.finding]} {v.word.lower()}" for v in views if v.finding in _SIGNS)
    key = ["Bar: estimate", f"line: {first.text.interval_name}"] if has_bars else [*signs]
    if first.thresholds and any(x != head for at in varying for x, head in levels[at].items()):
        key.append("thresholds in brackets")
    tables[-1].note = "; ".join(dict.fromkeys(key)) + "." if key else ""
    return tables


def _cell(view: ResultView) -> str:
    """Give the sign of the finding, and the number that it rests on."""
    number = view.text.estimate_in_cell
    if view.thresholds and view.dataset.judge in ("upper", "lower") and number != "ND":
        number = view.text.digits(view.deciding_limit)
    return f"{_SIGNS.get(view.finding, '')} {number or MISSING}".strip().replace(" ", "\xa0")


def _labels(views: Views, column: str) -> dict[str, str]:
    """Give each label in order, with its threshold or unit if the labels differ in that."""
    one_unit, notes = shared_unit(views) is not None, dict[str, set[str]]()
    for view in sorted(views, key=lambda view: view.group.places[column]):
        note = view.text.bare_threshold if one_unit else view.text.threshold or view.quantity.unit
        notes.setdefault(view.group.cells[column], set()).update([] if view.empty else [note])
    settled = {label: min(found) for label, found in notes.items() if len(found) == 1}
    tells_apart = 2 * len(settled) >= len(notes) and len(set(settled.values())) > 1
    return {x: f"{x} ({settled[x]})" if tells_apart and settled.get(x) else x for x in notes}
