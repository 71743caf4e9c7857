"""The tables that have a row for each result, or for each group's data."""

from collections import Counter
from dataclasses import replace
from functools import partial

from ...model.names import MEASURE, PERIOD
from ..document import Block, Column, PageTable, Paragraph, Row
from ..views import (
    Names,
    ResultView,
    Views,
    by_urgency,
    current,
    has_several_statistics,
    histories,
    label_order,
    split,
    varies,
    with_shared_digits,
)
from ..wording.text import capital, first_few, heading, in_words, listed, sentences, titled
from . import cautions, data_columns, one_result, result_columns, value_lists
from .result_columns import column

_FEW = 8  # rows, which can be larger


class Tables:
    """Makes the tables of one report. Rows link to the `pages` of their groups, by key."""

    def __init__(self, views: Views, pages: set[tuple[str, ...]], colour: str) -> None:
        self._views, self._pages, self._colour = views, pages, colour
        self._current = by_urgency(current(views))
        self.histories = {view: history for history in histories(views) for view in history}
        # A comparison is one table, whatever it measures. So are measures with a statistic each.
        self._by_statistic = not views[0].contrast and has_several_statistics(views)
        self._letters = cautions.letters(current(views))
        self._anchored: set[tuple[str, ...]] = set()  # the groups that have a row to link to

    def of_current(self, most: int | None, excerpt: bool = False) -> list[PageTable]:
        """Give a table for each period and statistic, of the `most` most pressing results."""

        def part(view: ResultView) -> object:
            return view.group.period, self._by_statistic and view.quantity.noun

        totals = Counter(map(part, self._current))
        parts = split(self._current[:most], part)
        return [self._of_part(same, totals[part(same[0])] - len(same), excerpt) for same in parts]

    def _of_part(self, views: Views, left_out: int, excerpt: bool) -> PageTable:
        first = views[0]
        banded = any(view.thresholds for view in views) and not first.contrast
        if first.contrast:
            title = f"Comparison with {first.group.baseline}"
            arms = split(views, lambda view: view.group.compared_cell)
            judged = any(view.result.standing for view in views)
            views = [v for arm in arms for v in arm] if judged else sorted(views, key=label_order)
            columns = result_columns.of_comparisons(views, self._colour)
        else:
            by = [in_words(name) for name in _label_columns(views) if name in first.group.spoken]
            title = _statistic(views) + (f" by {listed(by)}" if by else "")
            if not excerpt:
                groups_first = sorted(views, key=lambda view: len(view.group.pooled))
                bands = split(groups_first, _band_key) if banded else [views]
                views = [view for same in bands for view in sorted(same, key=label_order)]
            past = [self.histories[view] for view in views if view.group.period]
            columns = result_columns.of_estimates(views, self._colour, past)
        title += "" if first.dataset.compare == PERIOD else first.group.when
        title += ", not complete" if first.result.has_note("incomplete_period") else ""
        title += ": the most pressing" if excerpt and left_out else ""
        return self._of_results(title, views, columns, left_out, banded, excerpt)

    def of_periods(self, most: int | None) -> list[PageTable]:
        """Give each group's periods in order, the latest last."""
        tables = []
        for part in split(self._views, lambda view: self._by_statistic and view.quantity.noun):
            latest = sorted(part, key=lambda view: view.group.period or "")[-(most or 0) :]
            views = sorted(latest, key=label_order)
            of = result_columns.of_comparisons if part[0].contrast else result_columns.of_estimates
            title, columns = (
                f"{_statistic(part)} by {part[0].dataset.period}",
                of(views, self._colour),
            )
            tables.append(self._of_results(title, views, columns, len(part) - len(views)))
        return tables

    def of_upper_limits(self, most: int | None) -> list[PageTable]:
        """Give the table to submit with an upper limit, for each statistic."""
        wanted = (v for v in self._current if v.result.side == "upper" and v.quantity.judges_values)
        tables = []
        for part in split(wanted, lambda view: view.quantity.noun):
            views = sorted(part[:most], key=label_order)
            title = f"Upper confidence limits of the {part[0].quantity.statistic}"
            tables.append(self._of_evidence(title, views, data_columns.upper_limits(views)))
        return tables

    def of_data(self, title: str, most: int) -> list[PageTable]:
        """Say what each group's values are like, and by which methods it got its limits."""
        given = (view for view in self._current if not (view.empty or view.result.of_answer))
        groups = split(given, lambda view: view.key)
        if not (shown := sorted((same[0] for same in groups[:most]), key=label_order)):
            return []
        # A baseline has a row too, before the first group that is held against it.
        views = list({side.key: side for view in shown for side in view.sides[::-1]}.values())
        if any(view.result.nondetects and view.quantity.judges_values for view in shown):
            columns = data_columns.detects(views)
        else:
            columns = data_columns.summaries(
                with_shared_digits(views, lambda v: v.text.data_digits)
            )
        if shown[0].result.side != "upper" or shown[0].contrast:  # or the table of limits has them
            methods = {same[0].key: [v.method for v in same if v.method] for same in groups[:most]}
            cells = [listed(dict.fromkeys(methods.get(view.key) or [""])) for view in views]
            columns.append(Column("Method", cells, style="text"))
        units = result_columns.units(views, lambda view: view.result.unit or "")
        table = self._of_evidence(title, views, [units, *columns])
        note = f"These are the {most:,} most pressing of {len(groups):,}."
        return [replace(table, note=note) if len(groups) > most else table]

    def _of_evidence(self, title: str, views: Views, columns: list[Column]) -> PageTable:
        unit = "" if varies(views, lambda view: view.result.unit) else views[0].result.unit
        return PageTable(titled(title, unit), [*self._labels(views), *columns], "groups")

    def _of_results(
        self,
        title: str,
        views: Views,
        columns: list[Column],
        left_out: int,
        banded: bool = False,
        excerpt: bool = False,
    ) -> PageTable:
        first, rows = views[0], []
        for same in split(views, lambda view: banded and _band_key(view)):
            band = _band(same, counted=not left_out) if banded and len(views) > 1 else None
            rows += [self._row(view, band if view is same[0] else None, excerpt) for view in same]
        if not first.contrast:
            if first.group.measure and not varies(views, lambda view: view.group.measure):
                title = f"{first.group.cells[MEASURE]}: {title}"
            units = {view.quantity.unit for view in views if not view.empty}
            title = titled(title, units.pop() if len(units) == 1 else None)
        notes = [] if banded else _obstacles(views)
        if left_out:
            where = "follow in the full table" if excerpt else "are in the spreadsheet and the JSON"
            notes.append(f"{left_out:,} more, none more pressing, {where}.")
        style = (
            "groups" + (" roomy" if len(views) <= _FEW else "") + (" excerpt" if excerpt else "")
        )
        return PageTable(title, [*self._labels(views), *columns], style, rows, sentences(*notes))

    def _labels(self, views: Views) -> list[Column]:
        *others, last = [
            Column(heading(name), [view.group.cells[name] for view in views], style="label")
            for name in _label_columns(views)
        ] or [column(views, "Measure", lambda view: view.quantity.variable, style="label")]
        links = [view.group.anchor if view.key in self._pages else "" for view in views]
        return [*others, replace(last, links=links)]

    def _row(self, view: ResultView, band: Paragraph | None, excerpt: bool) -> Row:
        anchor = ""
        if not excerpt and view.key not in self._anchored:
            self._anchored.add(view.key)
            anchor = ("row-" if view.key in self._pages else "") + view.group.anchor
        explained = list(self._letters.items())[: cautions.MOST_ON_FIRST_PAGE if excerpt else None]
        codes = cautions.on_row(view) if view.result.current else {}
        letters = ",".join(letter for code, letter in explained if letter and code in codes)
        return Row(anchor, letters, band, partial(_more, view), shaded=bool(view.group.pooled))


def _more(view: ResultView) -> list[Block]:
    """Give what a row opens to in a browser."""
    result = view.result
    fault = result.notes[0].text if view.finding == "withheld" else ""
    more = [Paragraph("", sentences(one_result.answer(view), fault, one_result.change(view)))]
    more += [*one_result.remarks(view), *cautions.on_group([view]), *cautions.for_evidence([view])]
    if result.recommended:
        more.append(Paragraph(f"Method: {view.method}.", result.recommendation or ""))
    if result.decision and result.decision.source:
        more.append(Paragraph("Threshold from:", result.decision.source))
    return [*more, *value_lists.first_values(view)]


def _statistic(views: Views) -> str:
    first = views[0]
    name = first.quantity.statistic if first.contrast else first.quantity.noun
    return "Results" if varies(views, lambda view: view.quantity.noun) else capital(name)


def _label_columns(views: Views) -> list[str]:
    """Leave out a period or a measure that all rows share, since the title names it."""
    group, is_comparison = views[0].group, bool(views[0].contrast)
    in_title = (PERIOD if group.period else None, None if is_comparison else MEASURE)
    names = [
        name
        for name in group.labels
        if name not in in_title or len({view.group.labels[name] for view in views}) > 1
    ]
    if is_comparison and len(names) > 1 and names[-1] in group.spoken:
        names.insert(0, names.pop())  # the arm leads
    return names or list(group.labels)


def _obstacles(views: Views) -> list[str]:
    """Say why rows have no interval, or no verdict in spite of theirs."""

    def obstacle(view: ResultView) -> str:
        if view.result.best is None:
            return "" if view.empty else view.result.notes[0].text
        return one_result.grounds(view) if view.result.verdict == "inconclusive" else ""

    return [
        f"{first_few([view.group.heading for view in same], 3)}: {obstacle(same[0])}"
        for same in split(filter(obstacle, views), obstacle)[:4]
    ]


def _band_key(view: ResultView) -> tuple[str, int]:
    """An overall result is not counted among the groups."""
    return view.finding, len(view.group.pooled)


def _band(views: Views, counted: bool) -> Paragraph:
    """Head the rows of one finding with its reason, or with each of a few."""

    def reason(view: ResultView) -> str:
        if view.empty:
            withheld = view.finding == "withheld"
            return (
                "A fault in the data leaves no result." if withheld else view.result.notes[0].text
            )
        return view.result.decision.reason if view.result.decision else "There is no threshold."

    first, parts = views[0], split(views, reason)
    text = reason(first) if len(parts) == 1 else ""
    if 1 < len(parts) <= 3 and first.finding not in ("met", "missed"):
        name = Names(views).in_table
        text = " ".join(f"{first_few([*map(name, same)], 3)}: {reason(same[0])}" for same in parts)
    word = first.word or "Not judged"
    word = f"Overall: {word.lower()}" if first.group.pooled else word
    count = f" ({len(views):,})" if counted and len(views) > 1 else ""
    return Paragraph(f"{word}{count}.", text, first.tone)
