"""Groups with two labels as one table with a cell for each, such as sites by analytes."""

import math
from itertools import chain

from ..document import Column, PageTable
from ..views import ResultView, Views, group_by, shared_unit, varies, with_shared_digits
from ..wording.numbers import MISSING
from ..wording.text import capital, heading, in_words, titled, with_unit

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


def two_way_tables(views: Views) -> list[PageTable]:
    """Lay out the results of one statistic and period, in as many parts as the page needs."""
    first = views[0]
    views = [view for view in views if len(view.group.pooled) < 2]
    levels = {column: _headings(views, column) for column in first.group.labels}
    varying = [column for column, labels in levels.items() if len(labels) > 1]
    cell_count = math.prod(len(levels[column]) for column in varying)
    if len(varying) != 2 or first.contrast or len(views) < _FILLED * cell_count:
        return []
    down, across = varying
    if len(levels[across]) > max(_ACROSS, 2 * len(levels[down])):
        down, across = across, down
    # Digits are shared by the cells of one analyte, the label that sets the threshold.
    alike = group_by(views, lambda view: view.thresholds or view.group.cells[across])
    shared = chain(*map(with_shared_digits, alike))
    cells = {(view.group.cells[down], view.group.cells[across]): view for view in shared}
    columns, unit = [], shared_unit(views)
    for label, head in levels[across].items():
        found = (cells.get((stub, label)) for stub in levels[down])
        parts = ((_cell(v, unit), v.tone, v.group.anchor) if v else ("", "", "") for v in found)
        numbers, tones, links = zip(*parts, strict=True)
        columns.append(Column(head, numbers, tones=tones, links=links))

    stubs = Column(heading(down), list(levels[down].values()), "label")
    starts = range(0, len(columns), _ACROSS)
    tables = [PageTable("", [stubs, *columns[at : at + _ACROSS]], "groups grid") for at in starts]
    by_limit = first.thresholds and first.dataset.judge in ("upper", "lower")
    both = any(len(view.thresholds) > 1 or view.rule != first.rule for view in views)
    limits = first.text.limits_name if both else first.text.interval_name
    name = limits if by_limit else first.quantity.noun
    name = "results" if varies(views, lambda view: view.quantity.noun) else name
    title = f"{capital(name)} by {in_words(down)} and {in_words(across)}{first.group.when}"
    tables[0].title = titled(title, unit)
    key = {f"{_SIGNS[v.finding]} {v.word.lower()}": None for v in views if v.finding in _SIGNS}
    tables[-1].note = "; ".join(key) + "." if key else ""
    return tables


def _cell(view: ResultView, unit_in_title: str | None) -> str:
    """Give the sign of the finding, and the number that it rests on."""
    number = view.text.estimate_in_cell
    if view.thresholds and view.dataset.judge in ("upper", "lower") and number != "ND":
        both = view.text.digits.span(*view.finite_bounds)
        number = both if len(view.thresholds) > 1 else view.text.digits(view.deciding_limit)
    if unit_in_title is None and view.text.estimate:
        number = with_unit(number, view.quantity.unit)
    return f"{_SIGNS.get(view.finding, '')} {number or MISSING}".strip().replace(" ", "\xa0")


def _headings(views: Views, column: str) -> dict[str, str]:
    """Give each label in order; with its threshold, if that goes by this column's labels."""
    ordered = sorted(views, key=lambda view: view.group.places[column])
    pairs = {(view.group.cells[column], view.text.threshold) for view in views if view.thresholds}
    thresholds = dict(pairs)
    if len(thresholds) < len(pairs) or len(set(thresholds.values())) < 2:
        thresholds = {}
    labels = (view.group.cells[column] for view in ordered)
    return {x: f"{x} (threshold {thresholds[x]})" if x in thresholds else x for x in labels}
