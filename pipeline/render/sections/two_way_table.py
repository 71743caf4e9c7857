"""Groups with two labels as one table with a cell for each, such as sites by analytes."""

import math
from dataclasses import replace

from ..document import Column, PageTable
from ..views import ResultView, Views, has_several_statistics, split, varies, with_shared_digits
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
    """Lay out the first result's statistic and period, in as many parts as the page needs."""
    by_statistic = has_several_statistics(views)
    views = split(views, lambda view: (view.group.period, by_statistic and view.quantity.noun))[0]
    first, views = views[0], [view for view in views if len(view.group.pooled) < 2]
    levels = {
        column: [
            x for _, x in sorted({(v.group.places[column], v.group.cells[column]) for v in views})
        ]
        for column in first.group.labels
    }
    varying = [column for column, labels in levels.items() if len(labels) > 1]
    cell_count = math.prod(len(levels[column]) for column in varying)
    if len(varying) != 2 or first.contrast or len(views) < _FILLED * cell_count:
        return []
    down, across = varying
    if len(levels[across]) > max(_ACROSS, 2 * len(levels[down])):
        down, across = across, down
    one_unit = not varies([view for view in views if not view.empty], lambda v: v.quantity.unit)
    stubs, heads = (_headings(views, name, levels[name], one_unit) for name in (down, across))

    if all(view.result.of_answer and not view.word for view in views):
        scale, key = (
            row_plots.scale_of_bars(views),
            f"Bar: estimate; line: {first.text.interval_name}",
        )
        # A rare answer would ask for more digits than bars are read to.
        digits = max(views, key=lambda view: view.result.estimate or 0).text.digits
        views = [view.with_digits(digits) for view in views]
    else:
        signs = (f"{_SIGNS[v.finding]} {v.word.lower()}" for v in views if v.finding in _SIGNS)
        noted = first.thresholds and any(x != y for x, y in (*stubs.items(), *heads.items()))
        scale, key = (
            None,
            "; ".join([*dict.fromkeys(signs), *(["thresholds in brackets"] if noted else [])]),
        )
        # Digits are shared by the cells of one analyte, which is the label that sets the threshold.
        alike = split(views, lambda view: view.thresholds or view.group.cells[across])
        views = [view for same in alike for view in with_shared_digits(same)]
    cells = {(view.group.cells[down], view.group.cells[across]): view for view in views}

    def column(label: str) -> Column:
        found = [cells.get((stub, label)) for stub in stubs]
        if scale:
            bars = [
                row_plots.bar(view, _cell(view), scale, colour) if view else "" for view in found
            ]
            return Column(heads[label], bars, style="plot")
        return Column(
            heads[label],
            [_cell(view) if view else "" for view in found],
            tones=[view.tone if view else "" for view in found],
            links=[view.group.anchor if view else "" for view in found],
        )

    by_limit = first.thresholds and first.dataset.judge in ("upper", "lower")
    title = capital(first.text.interval_name if by_limit else first.quantity.noun)
    title = "Results" if varies(views, lambda view: view.quantity.noun) else title
    title += f" by {in_words(down)} and {in_words(across)}{first.group.when}"
    stub, columns = (
        Column(heading(down), list(stubs.values()), style="label"),
        [*map(column, heads)],
    )
    each = math.ceil(len(columns) / math.ceil(len(columns) / _ACROSS))
    parts = range(0, len(columns), each)
    tables = [PageTable("", [stub, *columns[at : at + each]], "groups grid") for at in parts]
    tables[0] = replace(tables[0], title=titled(title, first.quantity.unit if one_unit else None))
    return [*tables[:-1], replace(tables[-1], note=key and f"{key}.")]


def _cell(view: ResultView) -> str:
    """Give the sign of the finding, and the number that it rests on."""
    number = view.text.estimate_in_cell
    if view.thresholds and view.dataset.judge in ("upper", "lower") and number != "ND":
        number = view.text.digits(view.deciding_limit)
    return f"{_SIGNS.get(view.finding, '')} {number or MISSING}".strip().replace(" ", "\xa0")


def _headings(views: Views, column: str, labels: list[str], one_unit: bool) -> dict[str, str]:
    """Add the threshold or the unit to the labels, if most of them settle it and they differ."""
    notes: dict[str, set[str]] = {label: set() for label in labels}
    for view in (view for view in views if not view.empty):
        note = view.text.bare_threshold if one_unit else view.text.threshold or view.quantity.unit
        notes[view.group.cells[column]].add(note)
    settled = {label: min(found) for label, found in notes.items() if len(found) == 1}
    if 2 * len(settled) < len(labels) or len(set(settled.values())) < 2:
        settled = {}
    return {
        label: f"{label} ({settled[label]})" if settled.get(label) else label for label in labels
    }
