"""A whole report, as the variables of its template."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...decide.standing import detailed_groups
from ..document import Beside, Block, PageTable, Paragraph, Section
from ..figures import exhibits, svg
from ..results import Views, anchor, by_urgency, current, histories, is_many, split, stands_out
from ..theme import Theme
from ..wording.view import ResultView
from . import brief, cautions, evidence, listing, provenance, sentences
from .grid import grids
from .opening import opening
from .tables import Tables

MOST_ROWS = 1500  # about thirty pages
_MOST_SUMMARIES = 200
# What the first page holds. The PDF scales it down where it still runs over.
_WHOLE_TABLE, _EXCERPT, _GRID_LINES, _PICTURES = 14, 10, 14, 4
_MORE_BARS = 10  # lines, since they are the page's only picture


@dataclass(frozen=True)
class Answer:
    """One statistic of one group, as finished text for a user's template."""

    question: str
    sentence: str
    estimate: str
    limits: str
    unit: str
    method: str
    verdict: str | None

    @classmethod
    def of(cls, view: ResultView) -> "Answer":
        limits = view.limits
        if view.result.side != "two-sided" and (best := view.result.best):
            limit = best.upper if view.result.side == "upper" else best.lower
            limits = "" if limit is None else view.digits(limit)
        words = sentences.question(view), sentences.answer(view)
        return cls(*words, view.estimate, limits, view.unit, view.method, view.result.verdict)


@dataclass(frozen=True)
class GroupPages:
    """Everything about one group. Each part is made when it is first asked for."""

    views: Views
    colour: str
    compact: bool  # it has one page among those of other groups
    said: set[Paragraph] = field(default_factory=set)  # on any page, and not to be said again

    @property
    def name(self) -> str:
        return self.views[0].heading

    @property
    def answers(self) -> list[Answer]:
        return list(map(Answer.of, self.views))

    @cached_property
    def cautions(self) -> list[Paragraph]:
        return cautions.for_brief(self.views)

    @cached_property
    def charts(self) -> list[exhibits.Figure]:
        return exhibits.for_brief(self.views, self.colour)

    @cached_property
    def data(self) -> Section:
        return evidence.on_data(self.views, self.colour, self.compact, self.said)

    @cached_property
    def statistics(self) -> list[Section]:
        given = (view for view in self.views if view.result.status == "ok")
        return [evidence.on_statistic(v, self.colour, self.compact, self.said) for v in given]

    @property
    def page(self) -> Section:
        alone = [replace(view, result=replace(view.result, current=True)) for view in self.views]
        own = Section("", evidence.unsaid(self.cautions, self.said), "cautions")
        blocks: list[Block] = [
            opening(alone, whole=False),
            *[own] * bool(own.blocks),
            self.data,
            *self.statistics,
        ]
        return Section(self.name, blocks, "detail several", anchor(self.views[0].key))


def variables(views: Views, theme: Theme) -> dict[str, Any]:
    first, many, shown = views[0], is_many(views), current(views)
    dataset, source = first.dataset, first.source
    # Where colour says good and bad, the house's own must not seem to say either.
    judged = any(view.result.standing for view in views)
    colour = Theme.accent if judged else svg.legible(theme.accent)
    by_key = {same[0].key: same for same in split(views, lambda view: view.key)}
    keys, said = detailed_groups([view.result for view in views], dataset.details), set[Paragraph]()
    groups = [GroupPages(by_key[key], colour, many, said) for key in keys]
    tables = Tables(views, set(keys) if many and len(by_key) > 1 else set(), colour)
    most = None if dataset.details == "all" else MOST_ROWS
    finding, doubts = opening(views), cautions.for_groups(shown)
    if many:
        chart, whole, rest = _overview(views, tables, most, colour)
        # The other cautions stand under the whole table, which has their letters.
        others = [replace(each, style="note") for each in doubts[cautions.MOST_IN_BRIEF :]]
        (rest if whole[0] in rest else chart).extend(others)
        rest += [*tables.of_limits(most), *tables.of_data(_MOST_SUMMARIES)]
        rest += [group.page for group in groups]
        doubts = doubts[: cautions.MOST_IN_BRIEF] + cautions.multiplicity(shown)
    else:
        whole, chart = [], [*evidence.at_a_glance(views), *_pictures(groups[0].charts)]
        detects = tables.of_data(1) if first.result.nondetects and first.judges_values else []
        rest = [*tables.of_limits(most), *(replace(each, title="Detects") for each in detects)]
        rest += [groups[0].data, *groups[0].statistics]
    return {
        "title": first.title,
        "subtitle": brief.subtitle(views),
        "introduction": brief.introduction(dataset.introduction or ""),
        "answer": finding,
        "findings": [finding] if many else [],
        "cautions": cautions.on_source(source) + doubts,
        "chart": chart,
        "facts": brief.facts(views),
        "evidence": rest,
        "tables": whole,
        "groups": groups,
        "meaning": provenance.meaning(views),
        "methods": provenance.methods_used(views),
        "provenance": provenance.provenance(views),
        "data_lists": listing.data_lists(views) if dataset.list_data else [],
        "source": source,
        "results": [view.result for view in views],
    }


def _overview(
    views: Views, tables: Tables, most: int | None, colour: str
) -> tuple[list[Block], list[PageTable], list[Block]]:
    """Give the first page's tables and pictures, the whole tables, and what follows that page."""
    shown = by_urgency(current(views))
    past = {(each[0].series, each[0].noun): each for each in histories(views)}
    series = [past[key] for key in dict.fromkeys((view.series, view.noun) for view in shown)]
    if shown[0].period and len({view.series for view in views}) == 1:
        whole = tables.of_periods(most)
        pictures = _pictures(exhibits.of_periods(series[:2], colour))
        if len(views) <= _EXCERPT:
            return [*pictures, *whole], whole, []
        return pictures, whole, [*whole]
    whole = tables.of_current(most)
    rest: list[Block] = [*tables.of_periods(most)] if len(shown) < len(views) else []
    grid = grids(shown, colour) if len(shown) <= MOST_ROWS else []
    more = _MORE_BARS if any(map(exhibits.is_bar, shown)) else 0
    if len(shown) > _WHOLE_TABLE + more:
        fits = 0 < sum(len(part.lines) + 2 for part in grid) <= _GRID_LINES + more
        count = min(sum(map(stands_out, shown)), _EXCERPT // 2) if fits else _EXCERPT + more
        chart = [*(grid if fits else []), *tables.of_current(count, excerpt=True)]
        return [*chart], whole, [*([] if fits else grid), *whole, *rest]
    figures = []
    if shown[0].period and len(shown) <= 2 * _PICTURES:
        figures = exhibits.of_periods(series[: _PICTURES if len(shown) <= _PICTURES else 2], colour)
    elif len(shown) <= _PICTURES and not shown[0].contrast and _share_no_scale(shown):
        figures = exhibits.of_few(split(shown, lambda view: view.key), colour)
    return [*whole, *_pictures(figures)], whole, [*grid, *rest]


def _share_no_scale(views: Views) -> bool:
    return len({(view.measured, view.measure) for view in views}) == len(views)


def _pictures(figures: Sequence[exhibits.Figure]) -> list[Block]:
    slots = min(2, len(figures))
    return [Beside(figures[at : at + 2], slots) for at in range(0, len(figures), 2)]
