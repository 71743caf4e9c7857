"""The tables that have a row for each result, or for each group's data."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain

from ...model.names import MEASURE, PERIOD
from .. import views as lists
from ..document import Block, Column, PageTable, Paragraph, Row, columns_of
from ..views import ResultView, Views, group_by, label_order, varies, with_shared_digits
from ..wording.text import capital, first_few, heading, in_words, listed, sentences, titled
from . import cautions, data_columns, one_result, value_lists
from .result_columns import of_results, where_varied

_FEW = 8  # rows, which can be larger


class Tables:
    """Makes the tables of one report. Rows link to the `pages` of their groups, by key."""

    def __init__(self, views: Views, pages: set[tuple[str, ...]], colour: str) -> None:
        self._views, self._pages, self._colour = views, pages, colour
        self.current = lists.by_urgency(lists.current(views))
        self.histories = {view: each for each in lists.histories(views) for view in each}
        # A comparison is one table, whatever it measures. So are measures with a statistic each.
        self._by_statistic = not views[0].contrast and lists.has_several_statistics(views)
        self._anchored: set[tuple[str, ...]] = set()  # the groups that have a row to link to

    def part(self, view: ResultView) -> object:
        """Current results that agree in this share a table."""
        return view.group.period, self._by_statistic and view.quantity.noun

    def current_results(self, most: int | None, excerpt: bool = False) -> list[PageTable]:
        """Give a table for each period and statistic, of the `most` most pressing results."""
        totals, tables = Counter(map(self.part, self.current)), []
        for views in group_by(self.current[:most], self.part):
            first, left_out = views[0], totals[self.part(views[0])] - len(views)
            by = [in_words(name) for name in _label_columns(views) if name in first.group.spoken]
            title = _statistic(views) + (f" by {listed(by)}" if by else "")
            title = f"Comparison with {first.group.baseline}" if first.contrast else title
            title += "" if first.dataset.compare == PERIOD else first.group.when
            title += ": the most pressing" if excerpt and left_out else ""
            views = views if excerpt else _in_reading_order(views)
            past = [self.histories[v] for v in views if v.group.period and not v.contrast]
            columns = of_results(views, self._colour, past)
            tables.append(self._with_rows(title, views, columns, left_out, excerpt))
        return tables

    def all_periods(self, most: int | None) -> list[PageTable]:
        """Give each group's periods in order, the latest last."""
        tables = []
        for part in group_by(self._views, lambda view: self._by_statistic and view.quantity.noun):
            latest = sorted(part, key=lambda view: view.group.period or "", reverse=True)[:most]
            views, left_out = sorted(latest, key=label_order), len(part) - len(latest)
            title = f"{_statistic(part)} by {part[0].dataset.period}"
            columns = of_results(views, self._colour)
            tables.append(self._with_rows(title, views, columns, left_out))
        return tables

    def upper_limits(self, most: int | None) -> list[PageTable]:
        """Give the table to submit with an upper limit, for each statistic."""
        wanted = (v for v in self.current if v.result.side == "upper" and v.quantity.judges_values)
        tables = []
        for part in group_by(wanted, lambda view: view.quantity.noun):
            views = with_shared_digits(sorted(part[:most], key=label_order))
            columns = where_varied(views, "Unit", lambda view: view.quantity.unit)
            columns += columns_of(map(data_columns.upper_limit, views))
            title = f"Upper confidence limits of the {part[0].quantity.statistic}"
            tables.append(self._table(titled(title, lists.shared_unit(views)), views, columns))
        return tables

    def summaries(self, title: str, most: int) -> list[PageTable]:
        """Say what each group's values are like, and by which methods it got its limits."""
        given = (view for view in self.current if not (view.empty or view.result.of_answer))
        groups = group_by(given, lambda view: view.key)
        if not (shown := sorted((same[0] for same in groups[:most]), key=label_order)):
            return []
        # A baseline has a row too, before the first group that is held against it.
        sides = {side.key: side for view in shown for side in reversed(view.sides)}
        views = with_shared_digits(list(sides.values()), lambda view: view.text.data_digits)
        columns = where_varied(views, "Unit", lambda view: view.result.unit or "")
        title = titled(title, "" if columns else views[0].result.unit)
        censored = any(view.result.nondetects and view.quantity.judges_values for view in shown)
        cells = data_columns.detects if censored else data_columns.summary
        columns += columns_of(map(cells, views))
        if shown[0].result.side != "upper" or shown[0].contrast:  # or the table of limits has them
            methods = {same[0].key: dict.fromkeys(v.method for v in same) for same in groups[:most]}
            names = [", ".join(filter(None, methods.get(view.key, ()))) for view in views]
            columns.append(Column("Method", names, "text"))
        table = self._table(title, views, columns)
        if len(groups) > most:
            table.note = f"These are the {most:,} most pressing of {len(groups):,}."
        return [table]

    def _with_rows(
        self, title: str, views: Views, columns: list[Column], left_out: int, excerpt: bool = False
    ) -> PageTable:
        """Make a table of results, whose rows have anchors and can be opened."""
        rows = []
        for view in views:
            anchor = ""
            if not excerpt and view.key not in self._anchored:
                self._anchored.add(view.key)
                anchor = ("row-" if view.key in self._pages else "") + view.group.anchor
            rows.append(Row(anchor, partial(_row_details, view), shaded=bool(view.group.pooled)))
        where = "follow in the full table" if excerpt else "are in the spreadsheet and the JSON"
        rest = f"{left_out:,} more, none more pressing, {where}." if left_out else ""
        unit = None if views[0].contrast else lists.shared_unit(views)
        table = self._table(titled(title, unit), views, columns)
        table.style += (" roomy" if len(views) <= _FEW else "") + (" excerpt" if excerpt else "")
        return replace(table, rows=rows, note=sentences(*_obstacles(views), rest))

    def _table(self, title: str, views: Views, columns: list[Column]) -> PageTable:
        """Put the labels before the columns. A measure that all rows share joins the title."""
        names, group = _label_columns(views), views[0].group
        labels = [Column(heading(at), [v.group.cells[at] for v in views], "label") for at in names]
        labels = labels or [Column("Measure", [v.quantity.variable for v in views], "label")]
        links = [view.group.anchor if view.key in self._pages else "" for view in views]
        if group.measure and MEASURE not in names:
            title = f"{group.cells[MEASURE]}: {title}"
        labels[-1] = replace(labels[-1], links=links)
        return PageTable(title, [*labels, *columns], "groups")


def _in_reading_order(views: Views) -> list[ResultView]:
    """Order rows by arm, or by verdict and then by label. An overall result comes last."""
    if views[0].contrast and any(view.result.standing for view in views):
        return list(chain(*group_by(views, lambda view: view.group.compared_cell)))
    judged = any(view.thresholds for view in views) and not views[0].contrast
    parts = group_by(views, lambda view: judged and (len(view.group.pooled), view.finding))
    parts.sort(key=lambda part: len(part[0].group.pooled))
    return [view for part in parts for view in sorted(part, key=label_order)]


def _row_details(view: ResultView) -> list[Block]:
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
    name = views[0].quantity.statistic if views[0].contrast else views[0].quantity.noun
    return "Results" if varies(views, lambda view: view.quantity.noun) else capital(name)


def _label_columns(views: Views) -> list[str]:
    """Leave out a period or a measure that all rows share, since the title names it."""
    group = views[0].group
    in_title = [PERIOD, MEASURE] if group.period else [MEASURE]
    shared = [at for at in in_title if len({view.group.labels.get(at) for view in views}) == 1]
    names = [name for name in group.labels if name not in shared] or list(group.labels)
    if views[0].contrast and names and names[-1] in group.spoken:
        names.insert(0, names.pop())  # the arm leads
    return names


def _obstacles(views: Views) -> list[str]:
    """Say why rows have no interval, or a verdict that their numbers do not explain."""

    def why(view: ResultView) -> str:
        if view.empty or view.finding == "met":
            return ""
        has_reason = view.result.best or view.result.decision
        return one_result.grounds(view) if has_reason else view.result.notes[0].text

    return [
        f"{first_few([view.group.heading for view in same[:3]], 3, len(same))}: {why(same[0])}"
        for same in group_by(filter(why, views), why)[:4]
    ]
