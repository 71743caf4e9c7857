"""Decide what a report holds, as the variables of its template."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..figures import exhibits
from ..figures.exhibits import Exhibit
from ..figures.svg import legible
from ..theme import Theme
from ..wording.text import sentences
from ..wording.view import ResultView
from . import brief, cautions, evidence, listing, overview, provenance
from .answers import Answer, answers_for
from .grid import grid_of
from .group_table import Tabulator
from .method_chart import Chart, charts_for
from .parts import Remark
from .standing import anchor, current, detailed, histories, natural, rank, split, stands_out

MOST_ROWS = 1500  # about thirty pages
# Heights on paper in pixels, by which the first page is filled and not overrun.
_PAGES = {"A4": 965, "Letter": 900}  # under the heading
_LINE, _ROW, _TABLE, _FINDING, _FIGURE = 18, 21, 125, 100, 210
_LETTERS_IN_LINE = 105
_SHRINKING = 230  # what the PDF can gain by scaling the page down, and still be easy to read


@dataclass(frozen=True)
class GroupPages:
    """Everything about one group. Each part is made when a template first asks for it."""

    views: Sequence[ResultView]
    accent: str
    compact: bool  # it has one page among those of other groups

    @property
    def name(self) -> str:
        return self.views[0].heading

    @property
    def anchor(self) -> str:
        return anchor(self.views[0].key)

    @property
    def variable(self) -> str:
        return self.views[0].variable

    @property
    def selection(self) -> str:
        return self.views[0].selection

    @property
    def at_a_glance(self) -> bool:
        """So many answers that only a table of them fits on the page."""
        return len(self.views) > (1 if self.compact else 2)

    @cached_property
    def answers(self) -> list[Answer]:
        return answers_for(self.views)

    @cached_property
    def cautions(self) -> list[Remark]:
        return cautions.for_brief(self.views)

    @cached_property
    def charts(self) -> list[Chart]:
        return charts_for(self.views, self.accent)

    @property
    def chart_key(self) -> str:
        return sentences(*dict.fromkeys(chart.key for chart in self.charts))

    @cached_property
    def data(self) -> evidence.DataSection:
        return evidence.data_section(self.views, self.accent, self.compact)

    @cached_property
    def statistics(self) -> list[evidence.StatisticSection]:
        return evidence.statistic_sections(self.views, self.answers, self.accent, self.compact)


def contents(
    views: Sequence[ResultView], dataset_keys: dict[str, Any], theme: Theme
) -> dict[str, Any]:
    first, accent = views[0], legible(theme.accent)
    dataset, source = first.dataset, first.source
    many, text = overview.is_many(views), (dataset.introduction or "").strip()
    pages = [GroupPages(group, accent, many) for group in detailed(views)]
    tabulator = Tabulator(views, {page.views[0].key for page in pages if many}, accent)
    most_rows = None if dataset.details == "all" else MOST_ROWS
    origin = f", from {source.name}" if dataset.file or dataset.query else ""  # or a DataFrame
    sample = brief.sample_in_words(views) + origin
    latest = current(views)
    lettered = cautions.for_groups(latest) if many else []
    own_cautions = (
        lettered[: cautions.MOST_IN_BRIEF] + cautions.multiplicity(latest)
        if many
        else pages[0].cautions
    )
    variables: dict[str, Any] = {
        "title": first.title,
        "subtitle": sample if many or not first.name else f"{first.heading} · {sample}",
        "introduction": re.split(r"\n\s*\n", text) if text else [],
        "facts": brief.facts(views),
        "cautions": brief.source_cautions(source) + own_cautions,
        "table_notes": lettered[cautions.MOST_IN_BRIEF :],
        "findings": [],
        "pictures": [] if many else exhibits.for_brief(views, accent),
        "grid": None,
        "grid_in_brief": False,
        "brief_tables": [],
        "tables": [],
        "period_tables": [],
        "review": tabulator.review(latest) if len(latest) <= (most_rows or math.inf) else [],
        "groups": pages,
        "groups_with_interval": len({view.key for view in views if view.result.best}),
        "meaning": provenance.meaning(views),
        "methods": provenance.methods_used(views),
        "provenance": provenance.provenance(views),
        "data_lists": listing.data_lists(views) if dataset.list_data else [],
        "data_notes": [note.text for note in source.notes if note.code == "duplicates_merged"],
        "dataset": dataset_keys,
        "source": source,
        "results": [view.result for view in views],
    }
    if many:
        heading = 30 * (len(first.title) // 45) + (
            22 if theme.organisation or theme.author or theme.date else 0
        )
        said = [
            *variables["introduction"],
            *(f"{each.lead} {each.text}" for each in (*variables["facts"], *variables["cautions"])),
        ]
        room = _PAGES[theme.paper] - _height(said) - heading
        variables |= _overview(tabulator, latest, most_rows, room)
    return variables


def _overview(
    tabulator: Tabulator, latest: Sequence[ResultView], most_rows: int | None, room: float
) -> dict[str, Any]:
    """Put on the first page as much of the grid and the tables as it has room for."""
    views, accent = tabulator.views, tabulator.accent
    findings, questions = overview.findings(latest), overview.by_question(latest)
    for finding in findings:
        room -= _FINDING + _height([finding.sentence, *(each.text for each in finding.remarks)])
    if latest[0].period and len({view.series for view in views}) == 1 and not latest[0].contrast:
        pictures = exhibits.of_periods(histories(views)[:1], accent)
        return {
            "findings": findings,
            "pictures": pictures,
            "tables": tabulator.every_period(most_rows),
        }
    tables = tabulator.tables(latest, most_rows)
    period_tables = tabulator.every_period(most_rows) if len(latest) < len(views) else []
    listed = {row.view.key for table in tables for band in table.bands for row in band.rows}
    grid = grid_of(questions[0], listed) if len(questions[0]) <= MOST_ROWS else None
    row = _ROW * (1.6 if latest[0].contrast else 1)

    def height(rows: Sequence[ResultView]) -> float:
        return len(questions) * _TABLE + row * len(rows) + _ROW * len(set(map(rank, rows)))

    pictures = []
    pressing = [view for view in latest if stands_out(view)]
    grid_height = 0 if grid is None else 70 + _ROW * grid.lines
    grid_in_brief = (
        grid is not None and grid_height + (height(pressing[:4]) if pressing else 0) <= room
    )
    room -= grid_height if grid_in_brief else 0
    # A short table is worth smaller type: an excerpt of it would say too little.
    if height(latest) <= room + (_SHRINKING if len(latest) <= 6 * len(questions) else 0):
        brief_tables, room = tables, room - height(latest)
        if _FIGURE * -(-len({view.series for view in latest}) // 2) <= room:
            pictures = _pictures(views, accent)
    elif grid_in_brief and not pressing:
        brief_tables = []
    else:
        fitting = int((room - height(pressing) + row * len(pressing)) / row)
        chosen, count, useful = latest, fitting - (0 if grid_in_brief else 2), 4 * len(questions)
        if count + _SHRINKING / row >= useful:
            count = max(count, useful)
        else:  # no room for a useful table of each statistic
            chosen = min(questions, key=lambda same: min(map(rank, same)))
            count = max(2, count + int((len(questions) - 1) * _TABLE / row))
        count = min(count, len(pressing)) if grid_in_brief else count
        brief_tables = tabulator.tables(chosen, count, excerpt=True)
    return {
        "findings": findings,
        "pictures": pictures,
        "grid": grid,
        "grid_in_brief": grid_in_brief,
        "brief_tables": brief_tables,
        "tables": tables,
        "period_tables": period_tables,
    }


def _pictures(views: Sequence[ResultView], accent: str) -> list[Exhibit]:
    """Draw a few groups' periods; or their data, where they share no scale in the table."""
    views = sorted(views, key=natural)
    if len(series := histories(views)) < len(views):
        return exhibits.of_periods(
            [each for each in series if each[0].statistic == views[0].statistic], accent
        )
    if views[0].contrast or len({(view.kind, view.measure) for view in views}) < len(views):
        return []
    return exhibits.of_few(split(views, lambda view: view.key), accent)


def _height(paragraphs: Sequence[str]) -> float:
    return sum(_LINE * (1 + len(text) // _LETTERS_IN_LINE) + 4 for text in paragraphs)
