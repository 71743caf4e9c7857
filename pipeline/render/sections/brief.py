"""What the first page says of the data behind its answer."""

import re

from ...model.origins import ANSWER, PERIOD, Timespan
from ...model.samples import Rows, Source
from ..document import Paragraph
from ..results import Views, natural, split
from ..wording import numbers
from ..wording.text import (
    are,
    capital,
    counted,
    date,
    dates,
    first_few,
    listed,
    noun_of,
    quoted,
    sentences,
)
from ..wording.view import MEASURE, ResultView
from .studies import how_taken

# Notes on the file that are no cautions, but that a reader of the first page alone should know.
FIRST_PAGE_NOTES = ("columns_used", "hidden_rows", "duplicates_merged", "unmatched")
_RULES = {
    "interval": "A verdict needs the {limits} to lie wholly on one side of the threshold.",
    "estimate": "The estimate itself is held against the threshold.",
    "upper": "The {level} upper confidence limit is held against the threshold.",
    "lower": "The {level} lower confidence limit is held against the threshold.",
    "range": "A range is met only where the {limits} lie within it.",
}


def subtitle(views: Views) -> str:
    first = views[0]
    origin = f", from {first.source.name}" if first.dataset.file or first.dataset.query else ""
    own = first.heading if all(view.key == first.key for view in views) else ""
    return " · ".join(filter(None, [own, sample_in_words(views) + origin]))


def introduction(text: str) -> list[str]:
    return re.split(r"\n\s*\n", text.strip()) if text.strip() else []


def facts(views: Views) -> list[Paragraph]:
    """The rule, whose threshold it is, what was selected, and how much was left out."""
    first, source = views[0], views[0].source
    notes = (n.text for n in source.notes if not n.caution and n.code in FIRST_PAGE_NOTES)
    found = {
        "Rule": _rule(views),
        "Threshold": _thresholds(views),
        "Selected": sentences(_selected(first), _design(views), *notes),
        "Adjusted": how_taken(views),
        "Dates" if source.span and source.span.dated else "Times": _dates(source.span),
        "Left out": _left_out(source),
    }
    return [Paragraph(lead, text) for lead, text in found.items() if text]


def _rule(views: Views) -> str:
    if not (judged := [view for view in views if view.marks]):
        return ""
    first = judged[0]
    rules = dict.fromkeys(
        "range" if len(view.marks) > 1 and view.dataset.judge == "interval" else view.dataset.judge
        for view in judged
    )
    limits = f"{first.level} confidence limits"
    sides = {view.result.better for view in views if len(view.marks) < 2}
    better = sides.pop() if len(sides) == 1 else None
    return sentences(
        *(_RULES[rule].format(limits=limits, level=first.level) for rule in rules),
        better and f"{capital(better)} is better.",
    )


def sample_in_words(views: Views) -> str:
    """ "55 values in 4 groups, including 6 non-detects". A comparison counts both sides."""
    sides: dict[tuple[str, ...], tuple[int, int, int]] = {}
    first = views[0]
    # Each answer, and each overall result, would count the same rows again.
    titles = [
        at for at in first.group if at != ANSWER or not any(v.result.of_answer for v in views)
    ]
    for view in [view for view in views if view.finding != "no_data" and not view.pooled]:
        result, comparison = view.result, view.result.comparison
        key = tuple(view.group[title] for title in titles)
        sides[key] = result.n, result.nondetects, result.overrange
        if comparison and not comparison.matched:
            counts = (
                comparison.baseline_n,
                comparison.baseline_nondetects,
                comparison.baseline_overrange,
            )
            sides.setdefault((*key[:-1], comparison.baseline), counts)
    values, nondetects, overrange = (sum(each[at] for each in sides.values()) for at in range(3))
    text = counted(values, "pair" if all(view.in_pairs for view in views) else "value")
    varied = {column: {key[at] for key in sides} for at, column in enumerate(titles)}
    measures = varied.get(MEASURE, ()) if first.dataset.compare != MEASURE else ()
    apart = [MEASURE] if measures else []
    apart += [PERIOD] if first.period else []
    groups = {
        tuple(x for column, x in zip(varied, key, strict=True) if column not in apart)
        for key in sides
    }
    if len(measures) > 1:
        text = f"{counted(first.source.rows.used, 'row')} of {len(measures):,} measures"
    by = [column for column in varied if column not in apart and len(varied[column]) > 1]
    noun = (len(by) == 1 and noun_of(by[0])) or ("group", "groups")
    text += f" for {len(groups):,} {noun[1]}" if len(groups) > 1 else ""
    text += (
        f" over {counted(len(varied[PERIOD]), str(first.dataset.period))}" if first.period else ""
    )
    hidden = (
        f"{nondetects:,} of unknown outcome"
        if first.definition.binary
        else counted(nondetects, "non-detect")
    )
    censored = [hidden] if nondetects else []
    censored += [f"{overrange:,} over the measuring range"] if overrange else []
    return f"{text}, including {listed(censored)}" if censored else text


def _selected(view: ResultView) -> str:
    dataset, rows = view.dataset, view.source.rows
    wanted = [
        f"{quoted(column)} is {condition}" for column, condition in dataset.conditions.items()
    ]
    parts = [f"where {listed(wanted)}"] if wanted else []
    ends = (("from", dataset.since), ("up to", dataset.until))
    parts += [f"{word} {date(str(day))}" for word, day in ends if day]
    if last := dataset.last:
        periods = last if isinstance(last, str) else counted(last, str(dataset.period))
        parts.append(f"in the last {periods.removeprefix('1 ')}")
    if not parts:
        return "All rows."
    return f"Rows {', '.join(parts)}: {_selected_count(rows):,} of {rows.read:,}."


def _selected_count(rows: Rows) -> int:
    return rows.read - sum(each.count for each in rows.excluded if each.unselected)


def _design(views: Views) -> str:
    first = views[0]
    result, dataset = first.result, first.dataset
    parts = [f"The values are weighted by “{dataset.weights}”." if dataset.weights else ""]
    units = [f"by “{dataset.cluster}”"] if dataset.cluster else []
    units += [f"within each “{dataset.strata}”"] if dataset.strata else []
    parts.append(f"The limits allow for sampling {' '.join(units)}." if units else "")
    if first.matched:
        parts.append(f"The two sides are matched by “{dataset.pair_by}”.")
    if (
        len({view.key for view in views}) == 1
        and not first.contrast
        and result.effective_n
        and round(result.effective_n) < result.n
    ):
        size = f"{result.effective_n:,.0f}"
        parts.append(
            f"The effective size is {size}: that many independent values would say as much."
        )
    if len(views) > 1 and result.design.strata and not dataset.weights:
        parts.append(
            f"Each result is for a population with its sample’s mix of “{dataset.strata}”."
        )
    return sentences(*parts)


def _dates(span: Timespan | None) -> str:
    if span is None or not span.first:
        return ""
    ends = dict.fromkeys([span.first, span.last])
    empty = [period.label for period in span.periods if not period.rows]
    partial = [period.label for period in span.periods if period.rows and not period.complete]
    unasked = "" if span.asked else ", a column of dates found in the table"
    return sentences(
        f"{dates(span.first, span.last) if span.dated else ' to '.join(ends)}, from"
        f" {quoted(span.column)}{unasked}.",
        f"There are no data for {first_few(empty)}." if empty else "",
        f"{listed(partial)} {are(len(partial))} not complete." if partial else "",
    )


def _left_out(source: Source) -> str:
    rows = source.rows
    cells = sentences(
        *(n.text for n in source.notes if n.code == "cells_left_out" and not n.caution)
    )
    selected = _selected_count(rows)
    noun = "selected row" if selected < rows.read else "row"
    largest = sorted((x for x in rows.excluded if not x.unselected), key=lambda each: -each.count)
    if not (count := sum(each.count for each in largest)):
        return cells or f"Nothing: every {noun} was used."
    reasons = [f"{each.reason} ({each.count:,})" for each in largest]
    why = first_few(reasons) if len(reasons) > 1 else largest[0].reason
    share = numbers.percent(count / max(selected, count))
    return sentences(f"{count:,} of {counted(selected, noun)} ({share}): {why}.", cells)


def _thresholds(views: Views) -> str:
    judged = [view for view in views if view.result.decision]
    series = {view.series for view in judged}
    lacking = [
        view
        for view in views
        if judged and view.series not in series and view.finding == "estimated"
    ]
    parts = split(judged, _source)
    sources = [
        source.rstrip(".") + (f" ({first_few(_names(part, judged), 3)})" if len(parts) > 1 else "")
        for part in parts
        if (source := _source(part[0]))
    ]
    none = first_few(_names(lacking, judged + lacking), 6) if lacking else ""
    return sentences(
        f"From {first_few(sources)}." if sources else "",
        none and f"There is none, and so no verdict, for {none}.",
    )


def _source(view: ResultView) -> str | None:
    return view.result.decision.source if view.result.decision else None


def _names(some: Views, among: Views) -> list[str]:
    """Name groups by one label alone, such as the analyte, where that tells them from the rest."""
    some, rest = sorted(some, key=natural), set(among) - set(some)
    for column in some[0].names:
        names = dict.fromkeys(view.names.get(column, "") for view in some)
        if all(names) and not any(view.names.get(column) in names for view in rest):
            return list(names)
    return list(dict.fromkeys(view.name for view in some))
