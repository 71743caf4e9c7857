"""The tables of groups: a row for each, in bands by verdict."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..figures.canvas import text_width
from ..figures.svg import Picture
from ..wording.text import capital, first_few, in_sentence, sentences, titled
from ..wording.view import MEASURE, PERIOD, ResultView
from . import answers, cautions, columns, listing
from .overview import by_question
from .parts import PAGE_WIDTH, Cell, Column, Remark
from .standing import (
    STANDINGS,
    anchor,
    current,
    histories,
    natural,
    rank,
    split,
    standing,
    stands_out,
    tone,
    urgency,
)

_FONT = 10.8  # pixels, as in the style sheet
_PADDING = 7
_FEW = 8


@dataclass(frozen=True)
class GroupRow:
    view: ResultView
    history: Sequence[ResultView]
    labels: tuple[str, ...]
    anchor: str | None  # of its own page, where it has one
    place: str  # names the row, whether or not it has a page
    home: bool  # of all the rows of its group, this is the one that links lead to
    flags: str
    cells: tuple[Cell, ...]
    order: tuple[float | None, ...]

    @property
    def name(self) -> str:
        return self.view.name

    @property
    def tone(self) -> str:
        return tone(self.view)

    @cached_property
    def more(self) -> list[Remark]:
        """What the row opens to in a browser."""
        view, result = self.view, self.view.result
        remarks = [Remark("", answers.answer(view, scope=False)), *answers.remarks_on(view)]
        remarks += cautions.for_brief([view]) + cautions.for_evidence([view])
        if result.recommended:
            remarks.append(Remark(f"Method: {view.method}.", result.recommendation or ""))
        if result.decision and result.decision.source:
            remarks.append(Remark("Threshold from:", result.decision.source))
        if earlier := [each for each in self.history if each.period != view.period]:
            lines = (f"{each.period}: {answers.headline(each)}" for each in earlier[:-25:-1])
            remarks.append(Remark("Other periods.", "; ".join(lines) + "."))
        return remarks

    @property
    def values(self) -> list[tuple[str, list[tuple[str, str]]]]:
        return list(listing.first_values(self.view))


@dataclass(frozen=True)
class VerdictBand:
    """Rows that share a verdict."""

    verdict: str
    tone: str
    label: str
    reason: str
    rows: tuple[GroupRow, ...]


@dataclass(frozen=True)
class GroupTable:
    title: str
    key: str
    labels: tuple[tuple[str, int], ...]  # heading and pixels
    columns: tuple[tuple[str, int], ...]  # the heading is empty where the ruler stands
    kinds: tuple[str, ...]
    ruler: Picture | None
    type_size: float  # pixels on paper
    roomy: bool  # there are so few rows that they can be larger
    banded: bool
    bands: tuple[VerdictBand, ...]
    left_out: int
    excerpt: bool  # the whole table follows
    opens: bool  # in a browser, each row opens to its values

    @property
    def group_heading(self) -> str:
        """For users' templates that put all the labels in one column."""
        return " · ".join(heading for heading, _ in self.labels)


@dataclass(frozen=True)
class Tabulator:
    """Makes the tables of one report."""

    views: Sequence[ResultView]  # all of them
    detailed: set[tuple[str, ...]]
    accent: str
    _placed: set[tuple[str, ...]] = field(default_factory=set)

    def _first_row(self, view: ResultView) -> bool:
        first = view.key not in self._placed
        self._placed.add(view.key)
        return first

    @cached_property
    def _histories(self) -> dict[object, list[ResultView]]:
        return {(each[0].series, each[0].result.statistic): each for each in histories(self.views)}

    def _history(self, view: ResultView) -> list[ResultView]:
        return self._histories[view.series, view.result.statistic]

    def tables(
        self, views: Sequence[ResultView], most_rows: int | None, excerpt: bool = False
    ) -> list[GroupTable]:
        """A table for each question, of its most pressing rows."""
        parts = by_question(views)
        each = None if most_rows is None else max(1, most_rows // len(parts))
        letters, tables = cautions.letters(current(self.views)), []
        if excerpt:  # the others are explained on a later page
            letters = dict(list(letters.items())[: cautions.MOST_IN_BRIEF])
        for part in parts:
            first = part[0]
            shown = sorted(sorted(sorted(part, key=natural), key=urgency)[:each], key=natural)
            # A scorecard keeps each measure's rows together, unless it is too long to scan.
            banded = (
                any(view.result.decision for view in part) and not first.contrast and len(part) > 1
            )
            if excerpt and len(shown) < len(part):
                shown.sort(key=urgency)
            elif banded:
                shown.sort(key=rank)
            if first.contrast:
                name, made = "Scorecard", columns.scorecard(shown, self.accent)
            elif first.period:
                same = len({view.period for view in shown}) == 1
                name = (
                    f"{capital(first.statistic)} in {first.period if same else 'the latest period'}"
                )
                made = columns.periods(shown, [self._history(v) for v in shown], self.accent)
            else:
                name, made = (
                    f"{capital(first.statistic)} by group",
                    columns.estimates(shown, self.accent),
                )
            if excerpt and len(shown) < len(part):
                pressing = any(map(stands_out, shown))
                which = f"{len(shown)} most pressing" if pressing else f"first {len(shown)}"
                name = f"{name}: the {which} of {len(part):,}"
            tables.append(
                self._table(name, shown, made, letters, banded, len(part) - len(shown), excerpt)
            )
        return tables

    def every_period(self, most_rows: int | None) -> list[GroupTable]:
        """Each group's periods in order, the latest last."""
        tables = []
        for part in by_question(self.views):
            shown = sorted(part, key=lambda view: view.period or "")[-(most_rows or 0) :]
            shown = [replace(view, lapsed=False) for view in sorted(shown, key=natural)]
            made = (columns.scorecard if part[0].contrast else columns.estimates)(
                shown, self.accent
            )
            title = f"{capital(part[0].statistic)} by period"
            tables.append(self._table(title, shown, made, {}, False, len(part) - len(shown)))
        return tables

    def review(self, views: Sequence[ResultView]) -> list[GroupTable]:
        """The summary that a regulator expects with laboratory data or an upper limit."""
        part = next((p for p in by_question(views) if p[0].judges_values), [])
        part = [view for view in part if view.result.shapes and not view.withheld]
        if not any(
            v.result.side == "upper" or v.result.nondetects or v.result.overrange for v in part
        ):
            return []
        part.sort(key=natural)
        return [
            self._table("Summary for review", part, columns.review(part), {}, False, 0, opens=False)
        ]

    def _table(
        self,
        title: str,
        views: Sequence[ResultView],
        made: Iterable[Column],
        letters: dict[str, str],
        banded: bool,
        left_out: int,
        excerpt: bool = False,
        opens: bool = True,
    ) -> GroupTable:
        first, made = views[0], list(made)
        names = _label_columns(views)
        labels = [[view.labels[name] for view in views] for name in names]
        if MEASURE in first.labels and MEASURE not in names and not first.contrast:
            title = f"{first.labels[MEASURE]}: {in_sentence(title)}"
        if not names:
            names, labels = ["Measure"], [[view.variable for view in views]]
        rows = [
            GroupRow(
                view,
                self._history(view),
                tuple(column[at] for column in labels),
                anchor(view.key) if view.key in self.detailed and view.key else None,
                anchor(view.key),
                opens and not excerpt and self._first_row(view),
                ",".join(sorted(letters[code] for code in cautions.flags(view) if code in letters)),
                tuple(column.cells[at] for column in made),
                tuple(_finite(column.order[at]) if column.order else None for column in made),
            )
            for at, view in enumerate(views)
        ]
        stubs = [
            Column(capital(name), cells, kind="text")
            for name, cells in zip(names, labels, strict=True)
        ]
        widths, shrink = _widths(stubs, made)
        label_widths, widths = widths[: len(stubs)], widths[len(stubs) :]
        rulers = [c.ruler(width) for c, width in zip(made, widths, strict=True) if c.ruler]
        units = {view.unit for view in views if not view.withheld}
        return GroupTable(
            title=titled(title, units.pop() if len(units) == 1 and not first.contrast else None),
            key=sentences(
                *(text for column in made for text in column.key),
                *([] if banded or not opens else _obstacles(views)),
            ),
            labels=tuple(zip(map(capital, names), label_widths, strict=True)),
            columns=tuple(zip((column.heading for column in made), widths, strict=True)),
            kinds=tuple(column.kind for column in made),
            ruler=rulers[0] if rulers else None,
            type_size=round(_FONT * max(shrink, 0.7), 1),
            roomy=len(views) <= _FEW,
            banded=banded,
            bands=tuple(map(_band, split(rows, lambda row: banded and rank(row.view)))),
            left_out=left_out,
            excerpt=excerpt,
            opens=opens,
        )


def _label_columns(views: Sequence[ResultView]) -> list[str]:
    """Leave out the arm, period or measure that all rows share, since the headings name it."""
    first = views[0]
    said = [first.dataset.compare, PERIOD if first.period else None]
    said += [] if first.contrast else [MEASURE]
    names = [n for n in first.labels if n not in said or len({v.labels[n] for v in views}) > 1]
    return names or list(first.labels)


def _obstacles(views: Sequence[ResultView]) -> list[str]:
    """Say why rows have no interval, or no verdict in spite of theirs, where no band does."""

    def obstacle(view: ResultView) -> str:
        if view.result.best is None:
            return "" if view.withheld else view.result.notes[0].text
        return answers.grounds(view) if view.result.verdict == "inconclusive" else ""

    return [
        f"{first_few([view.name for view in same], 3)}: {obstacle(same[0])}"
        for same in split(filter(obstacle, views), obstacle)[:4]
    ]


def _reason(view: ResultView) -> str:
    result = view.result
    return (
        result.decision.reason if result.decision else "" if result.best else result.notes[0].text
    )


def _band(rows: Sequence[GroupRow]) -> VerdictBand:
    views = [row.view for row in rows]
    reasons, kind = split(views, _reason), standing(views[0])
    if kind == "lapsed":
        reason = "This is the last period that has any."
    elif kind == "withheld":
        reason = "A fault in the data leaves no result."
    elif len(reasons) == 1:
        reason = _reason(views[0])
    else:
        named = (
            f"{first_few([view.series_name for view in same], 3)}: {_reason(same[0])}"
            for same in reasons
            if _reason(same[0])
        )
        reason = sentences(*named) if len(reasons) <= 3 else ""
    return VerdictBand(kind, tone(views[0]), STANDINGS[kind], reason, tuple(rows))


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _widths(labels: Sequence[Column], made: Sequence[Column]) -> tuple[list[int], float]:
    """Give text the pixels that it needs, wrapping it where it must. Marks take the rest.

    Also give the share of its usual size to which the type must shrink for no word to break.
    """

    def span(column: Column) -> tuple[float, float]:
        """The least and the most that it can use."""
        if column.kind == "plot":
            return 70, 85
        lines = {line for cell in column.cells for line in str(cell).split("\n")}
        joint = " to " if column.kind == "number" else " "
        words = {word for line in lines for word in line.split(joint)} | {
            *column.heading.split(" ")
        }
        extra = 3 if column.kind == "number" else 12  # for bold type, an indent or a note's letter
        least, most = (
            1.04 * max(text_width(x, _FONT) for x in texts) + extra for texts in (words, lines)
        )
        return min(least, 110), max(min(least, 110), min(most, 190))

    every = [*labels, *made]
    spans, room = list(map(span, every)), PAGE_WIDTH - _PADDING * len(every)
    least, most = (sum(ends) for ends in zip(*spans, strict=True))
    share = min(1, max(0, (room - least) / (most - least or 1)))
    widths = [(low + share * (high - low)) * min(1, room / least) for low, high in spans]
    takers = [at for at, column in enumerate(every) if column.kind == "plot"] or range(len(every))
    spare = (room - sum(widths)) / len(takers)
    return [int(width + (spare if at in takers else 0)) for at, width in enumerate(widths)], min(
        1, room / least
    )
