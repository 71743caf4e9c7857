"""The tables of results: a row for each, the most pressing first."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ..document import Block, Column, PageTable, Paragraph, Row
from ..results import Names, Views, anchor, by_urgency, current, histories, natural, split, varies
from ..wording.text import capital, first_few, heading, in_words, listed, titled
from ..wording.text import sentences as joined
from ..wording.view import MEASURE, ResultView
from . import cautions, columns, listing, sentences, summaries

_FEW = 8  # rows, which can be larger


class Tables:
    """Makes the tables of one report."""

    def __init__(self, views: Views, pages: set[tuple[str, ...]], colour: str) -> None:
        self._views, self._pages, self._colour = views, pages, colour
        self._histories = {(h[0].series, h[0].noun): h for h in histories(views)}
        # A comparison is one table, whatever it measures. So are measures with a statistic each.
        self._by_statistic = not views[0].contrast and len({v.key for v in views}) < len(views)
        self._letters = cautions.letters(current(views))
        self._placed: set[tuple[str, ...]] = set()  # the groups whose row links lead to

    def of_current(self, most: int | None, excerpt: bool = False) -> list[PageTable]:
        """A table for each period and statistic, of the `most` most pressing results in all."""
        every = by_urgency(current(self._views))
        totals = Counter(map(self._part, every))
        return [
            self._of_current(same, totals[self._part(same[0])], excerpt)
            for same in split(every[:most], self._part)
        ]

    def _part(self, view: ResultView) -> object:
        return view.period, self._by_statistic and view.noun

    def _of_current(self, views: Views, total: int, excerpt: bool) -> PageTable:
        first, banded = views[0], any(view.marks for view in views) and not views[0].contrast
        if first.contrast:
            title = f"Comparison with {first.baseline}"
            if any(view.result.standing for view in views):
                views = [v for arm in split(views, lambda view: view.compared) for v in arm]
            else:
                views = sorted(views, key=natural)
            made = columns.comparisons(views, self._colour)
        else:
            by = [
                in_words(column) for column in _label_columns(views) if not first.is_period(column)
            ]
            title = _statistic(views) + (f" by {listed(by)}" if by else "")
            if not excerpt:
                views = sorted(views, key=lambda view: banded and len(view.pooled))
                parts = split(views, lambda view: banded and _band_key(view))
                views = [view for same in parts for view in sorted(same, key=natural)]
            past = [self._history(view) for view in views] if first.period else None
            made = columns.estimates(views, self._colour, past)
        title += "" if first.dataset.compare == "period" else first.when
        title += ", not complete" if first.incomplete and first.period else ""
        title += ": the most pressing" if excerpt and len(views) < total else ""
        return self._table(title, views, made, banded, total - len(views), excerpt)

    def of_periods(self, most: int | None) -> list[PageTable]:
        """Each group's periods in order, the latest last."""
        tables = []
        for part in split(self._views, lambda view: self._by_statistic and view.noun):
            shown = sorted(part, key=lambda view: view.period or "")[-(most or 0) :]
            shown.sort(key=natural)
            made = (columns.comparisons if part[0].contrast else columns.estimates)(
                shown, self._colour
            )
            title = f"{_statistic(part)} by {part[0].dataset.period}"
            tables.append(self._table(title, shown, made, False, len(part) - len(shown)))
        return tables

    def of_limits(self, most: int | None) -> list[PageTable]:
        """The table to submit with an upper limit."""
        asked = (v for v in current(self._views) if v.result.side == "upper" and v.judges_values)
        tables = []
        for part in split(asked, lambda view: view.noun):
            shown = sorted(by_urgency(part)[:most], key=natural)
            title = f"Upper confidence limits of the {part[0].statistic}"
            tables.append(self._plain(title, shown, summaries.upper_limits(shown)))
        return tables

    def of_data(self, most: int) -> list[PageTable]:
        """What each group's values are like, and by which method it got its limits."""
        given = (v for v in current(self._views) if not (v.empty or v.result.of_answer))
        groups = split(by_urgency(given), lambda view: view.key)
        if not (shown := sorted(groups[:most], key=lambda same: natural(same[0]))):
            return []
        views = summaries.each_side(shown)
        note = f"These are the {most:,} most pressing of {len(groups):,}." * (len(groups) > most)
        table = self._plain("The data", views, summaries.of_values(views, shown))
        return [replace(table, note=note)]

    def _history(self, view: ResultView) -> list[ResultView]:
        return self._histories[view.series, view.noun]

    def _plain(self, title: str, views: Views, made: Iterable[Column]) -> PageTable:
        unit = "" if varies(views, lambda view: view.result.unit) else views[0].result.unit
        return PageTable(titled(title, unit), [*self._labels(views), *made], "groups")

    def _table(
        self,
        title: str,
        views: Views,
        made: Iterable[Column],
        banded: bool,
        left_out: int,
        excerpt: bool = False,
    ) -> PageTable:
        first, rows = views[0], []
        for same in split(views, lambda view: banded and _band_key(view)):
            band = _band(same, counted=not left_out) if banded and len(views) > 1 else None
            rows += [self._row(view, band if view is same[0] else None, excerpt) for view in same]
        if not varies(views, lambda view: view.measure) and first.measure and not first.contrast:
            title = f"{first.labels[MEASURE]}: {title}"
        units = {view.unit for view in views if not view.empty}
        title = titled(title, units.pop() if len(units) == 1 and not first.contrast else None)
        rest = f"{left_out:,} more, none more pressing, " + (
            "follow in the full table." if excerpt else "are in the spreadsheet and the JSON."
        )
        return PageTable(
            title,
            [*self._labels(views), *made],
            "groups" + " roomy" * (len(views) <= _FEW) + " excerpt" * excerpt,
            rows,
            joined(*([] if banded else _obstacles(views)), rest if left_out else ""),
        )

    def _labels(self, views: Views) -> list[Column]:
        names = _label_columns(views)
        links = [anchor(view.key) if view.key in self._pages else "" for view in views]
        made = [
            Column(heading(name), [view.labels[name] for view in views], style="label")
            for name in names
        ] or [Column("Measure", [view.variable for view in views], style="label")]
        return [*made[:-1], replace(made[-1], links=links)]

    def _row(self, view: ResultView, band: Paragraph | None, excerpt: bool) -> Row:
        place = "" if excerpt or view.key in self._placed else anchor(view.key)
        self._placed.update([view.key] if place else [])
        known = list(self._letters.items())[: cautions.MOST_IN_BRIEF if excerpt else None]
        own = cautions.flags(view) if view.result.current else []
        return Row(
            f"row-{place}" if place and view.key in self._pages else place,
            ",".join(letter for code, letter in known if letter and code in own),
            band,
            partial(self._more, view),
            overall=bool(view.pooled),
        )

    def _more(self, view: ResultView) -> list[Block]:
        result = view.result
        more: list[Block] = [Paragraph("", joined(sentences.answer(view), sentences.change(view)))]
        more += [*sentences.remarks_on(view), *cautions.for_brief([view])]
        more += cautions.for_evidence([view])
        if result.recommended:
            more.append(Paragraph(f"Method: {view.method}.", result.recommendation or ""))
        if result.decision and result.decision.source:
            more.append(Paragraph("Threshold from:", result.decision.source))
        return [*more, *listing.first_values(view)]


def _statistic(views: Views) -> str:
    if varies(views, lambda view: view.noun):
        return "Results"
    return capital(views[0].statistic if views[0].contrast else views[0].noun)


def _label_columns(views: Views) -> list[str]:
    """Leave out the arm, period or measure that all rows share, since the title names it."""
    first = views[0]
    said = list(filter(first.is_period, first.labels))
    said += [] if first.contrast else [MEASURE]
    names = [n for n in first.labels if n not in said or len({v.labels[n] for v in views}) > 1]
    if first.contrast and len(names) > 1 and names[-1] in first.names:
        names.insert(0, names.pop())  # the arm leads
    return names or list(first.labels)


def _obstacles(views: Views) -> list[str]:
    """Say why rows have no interval, or no verdict in spite of theirs, where no band does."""

    def obstacle(view: ResultView) -> str:
        if view.result.best is None:
            return "" if view.empty else view.result.notes[0].text
        return sentences.grounds(view) if view.result.verdict == "inconclusive" else ""

    return [
        f"{first_few([view.heading for view in same], 3)}: {obstacle(same[0])}"
        for same in split(filter(obstacle, views), obstacle)[:4]
    ]


def _band_key(view: ResultView) -> tuple[str, int]:
    """An overall result is not counted among the groups."""
    return view.finding, len(view.pooled)


def _band(views: Views, counted: bool) -> Paragraph:
    """Head the rows of one finding with its reason, or with each of a few."""

    def reason(view: ResultView) -> str:
        if view.finding == "no_data":
            return view.result.notes[0].text
        if view.finding == "withheld":
            return "A fault in the data leaves no result."
        return view.result.decision.reason if view.result.decision else "There is no threshold."

    parts = split(views, reason)
    names, text = Names(views), reason(views[0]) if len(parts) == 1 else ""
    if 1 < len(parts) <= 3 and views[0].finding not in ("met", "missed"):
        named = ((first_few(list(map(names.in_table, same)), 3), same[0]) for same in parts)
        text = joined(*(f"{which}: {reason(view)}" for which, view in named))
    count = f" ({len(views):,})" if counted and len(views) > 1 else ""
    word = views[0].word or "Not judged"
    word = f"Overall: {word.lower()}" if views[0].pooled else word
    return Paragraph(f"{word}{count}.", text, views[0].tone)
