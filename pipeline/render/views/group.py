"""Whose result it is: its group's labels, as a table, a heading and a sentence give them."""

import re
from functools import cached_property
from urllib.parse import quote_plus

from ...manifest import Dataset
from ...model.names import ANSWER, MEASURE, PERIOD
from ...model.origins import Timespan
from ...model.results import Result
from ..wording.text import date, dates, is_number, plural_of, quoted, readable, shortened

DOT = "\xa0· "  # between two labels


class GroupName:
    """A result's label in each of the report's columns, of which a compared one is the last."""

    def __init__(
        self,
        dataset: Dataset,
        span: Timespan | None,
        result: Result,
        places: dict[str, int],
        pooled: list[str],
    ) -> None:
        self._dataset, self._span, self._result = dataset, span, result
        self.places = places  # the sort position of each of its labels
        self.pooled = pooled  # the columns whose groups an overall result takes together
        self.labels = dict.fromkeys(places, "") | result.group  # as in the data, or else empty
        self.measure = result.group.get(MEASURE)
        self.period = result.group.get(PERIOD) if dataset.period else None
        self._period_column = PERIOD if self.period else None
        self._last_column = next(reversed(places), "")
        # The labels that it shares with its other periods.
        self.series = tuple(x for at, x in self.labels.items() if at != self._period_column)

    @cached_property
    def cells(self) -> dict[str, str]:
        """The labels as they stand under their columns' headings."""
        shown = {column: self._cell(column, label) for column, label in self._result.group.items()}
        return self.labels | shown | dict.fromkeys(self.pooled[:1], "Overall")

    @cached_property
    def name(self) -> str:
        """The labels as they stand on their own."""
        return DOT.join(_tag(column, cell) for column, cell in self.cells.items() if cell)

    @cached_property
    def spoken(self) -> dict[str, str]:
        """The labels as a sentence gives them, but for the period."""
        cells = self.cells.items()
        return {at: self._spoken(at, x) for at, x in cells if x and at != self._period_column}

    def without(self, *columns: str | None) -> str:
        """Name the group in a sentence that has the labels of these columns elsewhere."""
        return DOT.join(name for column, name in self.spoken.items() if column not in columns)

    @property
    def heading(self) -> str:
        if self.name and self._result.comparison:
            return f"{self.name} against {_tag(self._last_column, self.baseline_cell)}"
        return self.name

    @property
    def anchor(self) -> str:
        """Its address in a page. That follows from its labels alone, and so survives new data."""
        labels = (quote_plus(x, errors="replace").replace("~", "%7E") for x in self._result.key)
        return "group-" + "/".join(labels).replace("%", "~")

    def _cell(self, column: str, label: str) -> str:
        measure = self._dataset.measures.get(label) if column == MEASURE else None
        return shortened((measure and measure.label) or label or "(blank)")

    def _spoken(self, column: str, cell: str) -> str:
        """Quote a label that could be read as words of the sentence."""
        if column == self._period_column:
            return self._period_name(cell)
        if column in self.pooled:
            return f"all {plural_of(self.pooled)} together"
        if (tag := _tag(column, cell)) != cell:
            return tag
        is_name = cell[0].isupper() and not re.search(r"[,;:]| (and|or|for) ", cell)
        return cell if is_name and column not in (MEASURE, ANSWER) else quoted(cell)

    # The two sides of a comparison. Those of plain arrays have no labels.

    @property
    def compared_cell(self) -> str:
        return self.cells.get(self._last_column, "The group")

    @property
    def baseline_cell(self) -> str:
        comparison = self._result.comparison
        return self._cell(self._last_column, comparison.baseline) if comparison else ""

    @property
    def compared(self) -> str:
        return self._spoken(self._last_column, self.compared_cell) if self.labels else "the group"

    @property
    def baseline(self) -> str:
        cell = self.baseline_cell
        if self._result.has_note("same_season"):
            return f"the same part of {cell}"
        return self._spoken(self._last_column, cell) if self.labels and cell else "the baseline"

    # Its time.

    def _period_name(self, label: str) -> str:
        """Name a period by its dates: "March 2031", "the week of 7 to 13 April 2031 (2031-W15)"."""
        for period in reversed(self._span.periods if self._span else ()):
            if period.label == label:
                days = dates(period.first, period.last)
                return {
                    "day": days,
                    "week": f"the week of {days} ({label})",
                    "month": date(period.first).removeprefix("1 "),
                    "quarter": f"the quarter from {days} ({label})",
                }.get(str(self._dataset.period), label)
        return label

    @property
    def when(self) -> str:
        """Its time after a space, such as " in March 2031"; or nothing."""
        span, last = self._span, self._dataset.last
        if not self.period:
            return f" in the {last} to {date(span.last)}" if span and span.last and last else ""
        link = "on" if self._dataset.period == "day" else "in"
        return f" {link} {self._period_name(self.period)}{self.so_far}"

    @property
    def so_far(self) -> str:
        """Mark a period that is under way, unless `until` asks for the whole of it."""
        if not (self._span and self._span.periods):
            return ""
        latest, until = self._span.periods[-1], self._dataset.until
        is_over = latest.complete or (until and str(until) >= latest.last)
        return " so far" if latest.label == self.period and not is_over else ""

    @property
    def calendar(self) -> list[str]:
        """Every period from the data's first to their last, the empty ones between them too."""
        periods = self._span.periods if self._span else ()
        end = max((at for at, period in enumerate(periods) if period.rows), default=0)
        return [period.label for period in periods[: end + 2]]


def _tag(column: str, cell: str) -> str:
    """Put its column's name before a bare number, which would pass for a count: "dose 2"."""
    is_bare = column not in (MEASURE, PERIOD) and is_number(cell)
    return f"{shortened(readable(column), 40)}\xa0{cell}" if is_bare else cell
