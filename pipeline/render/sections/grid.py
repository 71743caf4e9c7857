"""Groups with two labels as a grid, such as sites by analytes."""

from ..document import Column, PageTable
from ..results import Views, anchor, by_urgency, shared_digits, split, varies
from ..wording import numbers
from ..wording.text import capital, heading, in_words, titled
from ..wording.view import ResultView
from . import marks

_FILLED = 0.3  # a grid with fewer of its cells filled says less than the table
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


def grids(views: Views, colour: str) -> list[PageTable]:
    """Lay out the most pressing statistic and period, in as many parts as the page needs."""
    by_statistic = len({view.key for view in views}) < len(views)
    views = split(by_urgency(views), lambda view: (view.period, by_statistic and view.noun))[0]
    first, views = views[0], [view for view in views if len(view.pooled) < 2]
    levels = {
        at: [x for _, x in sorted({(view.places[at], view.labels[at]) for view in views})]
        for at in first.labels
    }
    varying = [column for column, names in levels.items() if len(names) > 1]
    if len(varying) != 2 or first.contrast:
        return []
    down, across = varying
    if len(views) < _FILLED * len(levels[down]) * len(levels[across]):
        return []
    if len(levels[across]) > max(_ACROSS, 2 * len(levels[down])):
        down, across = across, down
    cells = {}
    # Digits are shared by the cells of one analyte, which is the label that sets the threshold.
    has_bars = all(view.result.of_answer and not view.word for view in views)
    for same in split(views, lambda view: has_bars or view.threshold or view.labels[across]):
        formats = shared_digits(same)
        if has_bars:  # a rare answer would ask for more digits than bars are read to
            formats = [max(same, key=lambda view: view.result.estimate or 0).digits] * len(same)
        for view, digits in zip(same, formats, strict=True):
            cells[view.labels[down], view.labels[across]] = view, _text(view, digits)
    one_unit = not varies([view for view in views if not view.empty], lambda view: view.unit)
    stubs, heads = (_headings(views, name, levels[name], one_unit) for name in (down, across))

    scale = marks.scale_of_bars(views) if has_bars else None

    def column(name: str) -> Column:
        found = [cells.get((row, name), (None, "")) for row in stubs]
        if scale:
            bars = [marks.bar(view, text, scale, colour) if view else "" for view, text in found]
            return Column(heads[name], bars, style="plot")
        return Column(
            heads[name],
            [text for _, text in found],
            tones=[view.tone if view else "" for view, _ in found],
            links=[anchor(view.key) if view else "" for view, _ in found],
        )

    judged = first.result.decision and first.result.decision.judge in ("upper", "lower")
    title = capital(first.interval_name if judged else first.noun)
    title = "Results" if varies(views, lambda view: view.noun) else title
    title += f" by {in_words(down)} and {in_words(across)}{first.when}"
    signs = dict.fromkeys(
        f"{_SIGNS[v.finding]} {v.word.lower()}" for v in views if v.finding in _SIGNS
    )
    noted = first.marks and [*stubs, *heads] != [*stubs.values(), *heads.values()]
    key = "; ".join([*signs, *["thresholds in brackets"] * bool(noted)])
    key = f"Bar: estimate; line: {first.interval_name}" if scale else key
    parts = -(-len(heads) // _ACROSS)
    each = -(-len(heads) // parts)
    return [
        PageTable(
            "" if at else titled(title, first.unit if one_unit else None),
            [
                Column(heading(down), list(stubs.values()), style="label"),
                *map(column, list(heads)[at * each : (at + 1) * each]),
            ],
            "groups grid",
            note=f"{key}." if key and at == parts - 1 else "",
        )
        for at in range(parts)
    ]


def _text(view: ResultView, digits: numbers.Digits) -> str:
    decision, number = view.result.decision, view.estimate_in_cell(digits)
    if decision and decision.judge in ("upper", "lower"):
        number = "" if decision.judged is None else digits(decision.judged)
    number = number or ("ND" if view.result.status == "not_detected" else numbers.MISSING)
    return f"{_SIGNS.get(view.finding, '')} {number}".strip().replace(" ", "\xa0")


def _headings(views: Views, column: str, names: list[str], one_unit: bool) -> dict[str, str]:
    """Add the threshold or the unit to labels that settle it, and differ in it."""
    notes: dict[str, set[str]] = {name: set() for name in names}
    for view in views:
        if not view.empty:
            note = view.bare_threshold if one_unit else view.threshold or view.unit
            notes[view.labels[column]].add(note)
    settled = {name: min(found) for name, found in notes.items() if len(found) == 1}
    if 2 * len(settled) < len(names) or len(set(settled.values())) < 2:
        settled = {}
    return {name: f"{name} ({settled[name]})" if settled.get(name) else name for name in names}
