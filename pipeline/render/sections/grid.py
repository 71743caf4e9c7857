"""Groups with two labels as a grid, such as sites by analytes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..figures.canvas import text_width
from ..wording import numbers
from ..wording.text import capital, sentences, titled
from ..wording.view import PERIOD, ResultView
from .parts import PAGE_WIDTH
from .standing import STANDINGS, anchor, rank, split, standing, tone

_FONT = 10.8
_FILLED = 0.3  # a grid with fewer of its cells filled says less than the table
# So that a verdict does not rest on colour alone.
_SIGNS = {
    "above": "▲ {}",
    "below": "▼ {}",
    "inconclusive": "? {}",
    "exceeded": "! ({})",
    "fell_short": "! ({})",
    "too_few": "({})",
    "not_detected": "ND",
    "limit_too_high": "? ND",
    "withheld": "×",
    "lapsed": "–",
    "higher": "▲ {}",
    "lower": "▼ {}",
    "rising": "▲ {}",
    "falling": "▼ {}",
    "positive": "▲ {}",
    "negative": "▼ {}",
    "better": "✓ {}",
    "worse": "! {}",
}


@dataclass(frozen=True)
class GridCell:
    text: str = ""
    tone: str = ""
    standing: str = ""
    place: str = ""


@dataclass(frozen=True)
class GridPart:
    """As many of the grid's columns as fit across the page."""

    head: tuple[tuple[str, int], ...]  # heading and pixels
    rows: tuple[tuple[str, tuple[GridCell, ...]], ...]


@dataclass(frozen=True)
class Grid:
    title: str
    key: str
    corner: str
    stub_width: int
    parts: tuple[GridPart, ...]

    @property
    def lines(self) -> int:
        return sum(len(part.rows) + 2 for part in self.parts)


def grid_of(views: Sequence[ResultView], listed: set[tuple[str, ...]]) -> Grid | None:
    """Lay out one statistic. A cell links to its group where that is among those `listed`."""
    first = views[0]
    levels = {
        column: [x for _, x in sorted({(view.places[at], view.labels[column]) for view in views})]
        for at, column in enumerate(first.labels)
        if not (first.period and column == PERIOD)
    }
    varying = [column for column, names in levels.items() if len(names) > 1]
    if len(varying) != 2 or first.contrast:
        return None
    if len(views) < _FILLED * len(levels[varying[0]]) * len(levels[varying[1]]):
        return None
    # The second label goes across, unless it has far more values than the first.
    down, across = varying[
        :: -1 if len(levels[varying[1]]) > max(9, 2 * len(levels[varying[0]])) else 1
    ]
    one_unit = len({view.unit for view in views if not view.withheld}) == 1
    cells = {}
    # Digits are shared by the cells of one analyte, which is the label that sets the threshold.
    for same in split(views, lambda view: (view.threshold or view.labels[across], view.unit)):
        formats = numbers.aligned(
            [view.digits for view in same if view.result.estimate is not None]
        )
        for view in same:
            digits = view.digits if view.result.estimate is None else formats.pop(0)
            kind = standing(view)
            number = view.estimate_in_cell(digits) or (
                "ND" if view.result.status == "not_detected" else numbers.MISSING
            )
            text = _SIGNS.get(kind, "{}").format(number).replace(" ", "\xa0")
            place = anchor(view.key) if view.key in listed else ""
            cell = GridCell(text, tone(view), STANDINGS[kind], place)
            cells[view.labels[down], view.labels[across]] = cell
    stubs, heads = (_headings(views, column, levels[column], one_unit) for column in (down, across))
    stub = min(170, max(text_width(text, _FONT) for text in (*stubs.values(), down)) * 1.05 + 10)

    def needed(name: str) -> float:
        texts = (cell.text for (_, column), cell in cells.items() if column == name)
        return 9 + max(min(1.06 * text_width(x, _FONT), 90) for x in (*heads[name].split(), *texts))

    parts = []
    for widths in _across_the_page({name: needed(name) for name in heads}, PAGE_WIDTH - stub):
        rows = (
            (stubs[row], tuple(cells.get((row, name), GridCell()) for name in widths))
            for row in stubs
        )
        parts.append(
            GridPart(tuple((heads[name], width) for name, width in widths.items()), tuple(rows))
        )
    kinds = dict.fromkeys(standing(view) for view in sorted(views, key=rank))
    key = [
        f"{_SIGNS[k].removesuffix(' {}')} {STANDINGS[k].lower()}"
        for k in kinds
        if "(" not in _SIGNS.get(k, "(")
    ]
    key += (
        ["an estimate in brackets has too few values"]
        if any("(" in _SIGNS.get(k, "") for k in kinds)
        else []
    )
    key += ["! some of them on the wrong side"] if {"exceeded", "fell_short"} & set(kinds) else []
    noted = first.threshold and any(
        name != text for each in (stubs, heads) for name, text in each.items()
    )
    title = f"Estimated {first.statistic}, by {down} and {across}"
    return Grid(
        titled(title, first.unit if one_unit else None),
        sentences(
            f"{'; '.join(key)}." if key else "",
            "The names carry the thresholds." if noted else "",
        ),
        capital(down),
        int(stub),
        tuple(parts),
    )


def _across_the_page(needed: dict[str, float], room: float) -> Iterator[dict[str, int]]:
    """Deal the columns into as few even parts as fit, and share out the room that is left."""
    names = list(needed)
    for count in range(1, len(names) + 1):
        each = -(-len(names) // count)
        parts = [names[at : at + each] for at in range(0, len(names), each)]
        if (widest := max(sum(needed[name] for name in part) for part in parts)) <= room:
            break
    extra = min(60, (room - widest) / each)
    return ({name: int(needed[name] + extra) for name in part} for part in parts)


def _headings(
    views: Sequence[ResultView], column: str, names: list[str], one_unit: bool
) -> dict[str, str]:
    """Add the threshold or the unit to labels that settle it, and differ in it."""
    notes: dict[str, set[str]] = {name: set() for name in names}
    for view in views:
        if not view.withheld:
            notes[view.labels[column]].add(
                view.bare_threshold if one_unit else view.threshold or view.unit
            )
    settled = {name: min(found) for name, found in notes.items() if len(found) == 1}
    if 2 * len(settled) < len(names) or len(set(settled.values())) < 2:
        settled = {}
    return {name: f"{name} ({settled[name]})" if settled.get(name) else name for name in names}
