"""A whole report, as the variables of its template."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...decide.attention import detailed_groups
from ..document import Beside, Block, PageTable, Paragraph
from ..figures import selection, svg
from ..figures.figure import Figure
from ..theme import Theme
from ..views import Views, current, group_by, is_many, shared_unit, stands_out, varies
from ..wording.text import titled
from . import cautions, facts, provenance, value_lists
from .group_pages import GroupPages
from .opening import MOST_STATISTICS, opening
from .result_columns import of_results
from .result_tables import Tables
from .two_way_table import two_way_tables

MOST_ROWS = 1500  # about thirty pages
_MOST_SUMMARIES = 200
# What the first page holds. The PDF scales it down where it still runs over.
_WHOLE_TABLE, _EXCERPT, _PICTURES = 14, 10, 4


def variables(views: Views, theme: Theme) -> dict[str, Any]:
    first, many, shown = views[0], is_many(views), current(views)
    dataset, results = first.dataset, [view.result for view in views]
    # Where red and green mean missed and met, figures keep to the standard accent.
    colour = Theme.accent if any(r.standing for r in results) else svg.legible(theme.accent)
    by_key = {same[0].key: same for same in group_by(views, lambda view: view.key)}
    keys, said = detailed_groups(results, dataset.details), set[Paragraph]()
    groups = [GroupPages(by_key[key], colour, many, said) for key in keys]
    tables = Tables(views, set(keys) if len(by_key) > 1 else set(), colour)
    most = None if dataset.details == "all" else MOST_ROWS
    answer, warnings, evidence = opening(views), cautions.on_groups(shown), list[Block]()
    if many:
        chart, whole, evidence = _overview(views, tables, most, colour)
        # The other cautions stand under the whole table. On a later page they name more groups.
        page_of_table = evidence if whole[0] in evidence else chart
        in_full = warnings if page_of_table is chart else cautions.on_groups(shown, most_named=100)
        warnings = warnings[: cautions.MOST_ON_FIRST_PAGE]
        page_of_table += [replace(each, style="note") for each in in_full if each not in warnings]
        # A group's page starts on a new one, so short tables before it would have one each.
        limits, pages = tables.upper_limits(most), [group.page for group in groups]
        evidence += [*limits, *pages] if evidence else [*pages, *limits]
        evidence += tables.summaries("The data of each group", _MOST_SUMMARIES)
    else:
        whole, chart = [], _in_pairs(groups[0].charts)
        if len(views) > MOST_STATISTICS:
            names, *others = (x for x in of_results(views, colour) if x.style != "plot")
            title, labels = titled("Results", shared_unit(views)), replace(names, style="label")
            chart.insert(0, PageTable(title, [labels, *others], "groups roomy"))
        evidence += tables.upper_limits(most)
        if first.result.nondetects and first.quantity.judges_values:
            evidence += tables.summaries("Detects", 1)
        evidence += [groups[0].data, *groups[0].statistics]
    introduction = (dataset.introduction or "").strip()
    return {
        "title": first.title,
        "subtitle": facts.subtitle(views),
        "introduction": re.split(r"\n\s*\n", introduction) if introduction else [],
        "answer": answer,
        "findings": [answer] if many else [],
        "cautions": cautions.on_source(first.source) + warnings,
        "chart": chart,
        "facts": facts.facts(views),
        "evidence": evidence,
        "tables": whole,
        "groups": groups,
        "meaning": provenance.meaning(views),
        "methods": provenance.methods_used(views),
        "provenance": provenance.provenance(views),
        "data_lists": value_lists.every_value(views) if dataset.list_data else [],
        "source": first.source,
        "results": results,
    }


def _overview(
    views: Views, tables: Tables, most: int | None, colour: str
) -> tuple[list[Block], list[PageTable], list[Block]]:
    """Give the first page's tables and pictures, the whole tables, and what follows that page."""
    shown, first = tables.current, tables.current[0]
    series = list({id(tables.histories[view]): tables.histories[view] for view in shown}.values())
    if first.group.period and not varies(views, lambda view: view.group.series):
        pictures = _in_pairs(selection.for_periods(series[:2], colour))
        whole, fits = tables.all_periods(most), len(views) <= _EXCERPT
        return ([*pictures, *whole], whole, []) if fits else (pictures, whole, [*whole])
    whole = tables.current_results(most)
    periods = tables.all_periods(most) if len(shown) < len(views) else []
    most_pressing = group_by(shown, tables.part)[0]
    two_way = two_way_tables(most_pressing) if len(shown) <= MOST_ROWS else []
    if len(shown) > _WHOLE_TABLE:
        if 0 < sum(len(part.lines) + 2 for part in two_way) <= _WHOLE_TABLE:
            count = min(sum(map(stands_out, shown)), _EXCERPT // 2)
            return (
                [*two_way, *tables.current_results(count, excerpt=True)],
                whole,
                [*whole, *periods],
            )
        excerpt = tables.current_results(_EXCERPT, excerpt=True)
        return [*excerpt], whole, [*two_way, *whole, *periods]
    figures, few = [], len(shown) <= _PICTURES
    share_no_scale = len({(view.scale_key, view.group.measure) for view in shown}) == len(shown)
    if first.group.period and len(shown) <= 2 * _PICTURES:
        figures = selection.for_periods(series[: _PICTURES if few else 2], colour)
    elif few and share_no_scale and not first.contrast:
        figures = selection.for_few_groups(group_by(shown, lambda view: view.key), colour)
    return [*whole, *_in_pairs(figures)], whole, [*two_way, *periods]


def _in_pairs(figures: Sequence[Figure]) -> list[Block]:
    slots = min(2, len(figures))
    return [Beside(figures[at : at + 2], slots) for at in range(0, len(figures), 2)]
