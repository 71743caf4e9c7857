"""What the first page says of the data behind its answer."""

from ...model.names import PERIOD
from ...model.origins import Timespan
from ...model.samples import Rows, Source
from ..document import Paragraph
from ..views import ResultView, Views, varies
from ..wording import numbers, text
from ..wording.text import counted, first_few, listed, quoted, sentences
from ..wording.verdict_words import RULES
from .trial_design import how_adjusted

# Notes on the file that are no cautions, but that a reader of the first page alone should know.
FIRST_PAGE_NOTES = ("columns_used", "hidden_rows", "duplicates_merged", "unmatched")


def subtitle(views: Views) -> str:
    first = views[0]
    origin = f", from {first.source.name}" if first.dataset.file or first.dataset.query else ""
    whose = "" if varies(views, lambda view: view.key) else first.group.heading
    return " · ".join(filter(None, [whose, sample_in_words(views) + origin]))


def sample_in_words(views: Views) -> str:
    """Give "55 values, including 6 non-detects"; or, of groups, "213 rows, 4 wells, 3 analytes"."""
    first, result = views[0], views[0].result
    if not (first.contrast or varies(views, lambda view: view.key)):
        unknown = "unknown outcome" if first.definition.binary else "non-detect"
        censored = [counted(result.nondetects, unknown)] if result.nondetects else []
        censored += [f"{result.overrange:,} over the measuring range"] if result.overrange else []
        words = counted(result.n, first.sample_noun)
        return f"{words}, including {listed(censored)}" if censored else words
    parts = [counted(first.source.rows.used, "row")]
    for column in first.group.labels:
        labels = {view.result.group.get(column) for view in views} - {None}
        if column == first.dataset.compare:
            labels |= {view.result.comparison.baseline for view in views if view.result.comparison}
        noun = text.plural_of([column], f"groups by {text.readable(column)}")
        noun = f"{first.dataset.period}s" if column == PERIOD and first.group.period else noun
        if len(labels) > 1:
            parts.append(f"{len(labels):,} {noun}")
    return ", ".join(parts)


def facts(views: Views) -> list[Paragraph]:
    """Give the rule, whose threshold it is, what was selected, and how much was left out."""
    source = views[0].source
    notes = (n.text for n in source.notes if not n.caution and n.code in FIRST_PAGE_NOTES)
    found = {
        "Rule": _rule(views),
        "Threshold": _thresholds(views),
        "Selected": sentences(_selected(views[0]), _design(views), *notes),
        "Adjusted": how_adjusted(views),
        "Dates" if source.span and source.span.dated else "Times": _dates(source.span, views),
        "Left out": _left_out(source),
    }
    return [Paragraph(lead, words) for lead, words in found.items() if words]


def _rule(views: Views) -> str:
    rules = dict.fromkeys(
        "range" if len(v.thresholds) > 1 and v.rule == "interval" else v.rule
        for v in views
        if v.thresholds
    )
    if rules.keys() & {"upper", "lower"} and any(len(view.thresholds) > 1 for view in views):
        rules["low_end"] = None
    sides = {v.result.better for v in views if len(v.thresholds) < 2 and v.finding != "estimated"}
    better = sides.pop() if len(sides) == 1 and rules else None
    return sentences(
        *(RULES[rule].format(level=views[0].text.level) for rule in rules),
        better and f"{better.capitalize()} is better.",
    )


def _thresholds(views: Views) -> str:
    """Name the thresholds' sources, and the groups that have no threshold."""
    sources: dict[str, dict[str, None]] = {}
    for view in views:
        if view.result.decision and (source := view.result.decision.source):
            sources.setdefault(source.rstrip("."), {})[view.text.threshold] = None
    named = [f"{source} ({first_few(list(levels), 3)})" for source, levels in sources.items()]
    lacking = (note.text for note in views[0].source.notes if note.code == "no_threshold")
    return sentences(f"From {first_few(named)}." if named else "", *lacking)


def _selected(view: ResultView) -> str:
    dataset, rows = view.dataset, view.source.rows
    wanted = [f"“{column}” is {condition}" for column, condition in dataset.conditions.items()]
    parts = [f"where {listed(wanted)}"] if wanted else []
    ends = (("from", dataset.since), ("up to", dataset.until))
    parts += [f"{word} {text.date(str(day))}" for word, day in ends if day]
    if last := dataset.last:
        periods = last if isinstance(last, str) else counted(last, str(dataset.period))
        parts.append(f"in the last {periods.removeprefix('1 ')}")
    if not parts:
        return "All rows."
    return f"Rows {', '.join(parts)}: {_selected_count(rows):,} of {rows.read:,}."


def _selected_count(rows: Rows) -> int:
    return rows.read - sum(each.count for each in rows.excluded if each.unselected)


def _design(views: Views) -> str:
    dataset = views[0].dataset
    units = [f"by “{dataset.cluster}”"] if dataset.cluster else []
    units += [f"within each “{dataset.strata}”"] if dataset.strata else []
    mixed = len(views) > 1 and dataset.strata and not dataset.weights
    return sentences(
        dataset.weights and f"The values are weighted by “{dataset.weights}”.",
        f"The limits allow for sampling {' '.join(units)}." if units else "",
        dataset.pair_by and f"The two sides are matched by “{dataset.pair_by}”.",
        f"Each result holds for its sample’s mix of “{dataset.strata}”." if mixed else "",
    )


def _dates(span: Timespan | None, views: Views) -> str:
    if span is None or not span.first:
        return ""
    ends = " to ".join(dict.fromkeys([span.first, span.last]))
    ends = text.dates(span.first, span.last) if span.dated else ends
    filled = span.filled({view.group.period for view in views if view.finding == "withheld"})
    labels = {period.label for period in filled}
    empty = [period.label for period in span.periods if period.label not in labels]
    partial = [period.label for period in filled if not period.complete]
    found = "" if span.asked else ", a column of dates found in the table"
    return sentences(
        f"{ends}, from {quoted(span.column)}{found}.",
        f"There are no data for {first_few(empty)}." if empty else "",
        f"{listed(partial)} {text.are(len(partial))} not complete." if partial else "",
    )


def _left_out(source: Source) -> str:
    rows, selected = source.rows, _selected_count(source.rows)
    cells = [n.text for n in source.notes if n.code == "cells_left_out" and not n.caution]
    noun = "selected row" if selected < rows.read else "row"
    largest = sorted((x for x in rows.excluded if not x.unselected), key=lambda each: -each.count)
    if not (count := sum(each.count for each in largest)):
        return sentences(*cells) or f"Nothing: every {noun} was used."
    reasons = [f"{each.reason} ({each.count:,})" for each in largest]
    why = first_few(reasons) if len(reasons) > 1 else largest[0].reason
    share = numbers.percent(count / max(selected, count))
    return sentences(f"{count:,} of {counted(selected, noun)} ({share}): {why}.", *cells)
