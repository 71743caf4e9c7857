"""What the first page says of the data behind its answer."""

from ...model.names import ANSWER, MEASURE, PERIOD
from ...model.origins import Timespan
from ...model.samples import Rows, Source
from ..document import Paragraph
from ..views import ResultView, Views, varies
from ..wording import numbers, text
from ..wording.findings import RULES
from ..wording.text import counted, first_few, listed, quoted, sentences
from .trial_design import how_adjusted

# Notes on the file that are no cautions, but that a reader of the first page alone should know.
FIRST_PAGE_NOTES = ("columns_used", "hidden_rows", "duplicates_merged", "unmatched")


def subtitle(views: Views) -> str:
    first = views[0]
    origin = f", from {first.source.name}" if first.dataset.file or first.dataset.query else ""
    whose = "" if varies(views, lambda view: view.key) else first.group.heading
    return " · ".join(filter(None, [whose, sample_in_words(views) + origin]))


def sample_in_words(views: Views) -> str:
    """Give "55 values for 4 groups, including 6 non-detects". A comparison counts both sides."""
    first, samples = views[0], _samples(views)
    values, nondetects, overrange = (sum(each[at] for each in samples.values()) for at in range(3))
    labels = [dict(key) for key in samples]
    sizes = {column: len({each[column] for each in labels}) for column in (labels or [{}])[0]}
    measures = sizes.pop(MEASURE, 1) if first.dataset.compare != MEASURE else 1
    periods = sizes.pop(PERIOD, 0) if first.group.period else 0
    groups = len({tuple(each[column] for column in sizes) for each in labels})
    by = [column for column, size in sizes.items() if size > 1]

    words = counted(values, "pair" if all(v.sample_noun == "pair" for v in views) else "value")
    if measures > 1:
        words = f"{counted(first.source.rows.used, 'row')} of {measures:,} measures"
    if groups > 1:
        words += f" for {groups:,} {text.plural_of(by)}"
    if periods:
        words += f" over {counted(periods, str(first.dataset.period))}"
    unknown = "unknown outcome" if first.definition.binary else "non-detect"
    censored = [counted(nondetects, unknown)] if nondetects else []
    censored += [f"{overrange:,} over the measuring range"] if overrange else []
    return f"{words}, including {listed(censored)}" if censored else words


def _samples(views: Views) -> dict[tuple[tuple[str, str], ...], tuple[int, int, int]]:
    """Give each sample's values, non-detects and values over a limit, by its labels."""
    samples = {}
    # Each answer, and each overall result, would count the same rows again.
    repeated = ANSWER if any(view.result.of_answer for view in views) else None
    for view in (view for view in views if view.finding != "no_data" and not view.group.pooled):
        result, other = view.result, view.result.comparison
        key = tuple(pair for pair in view.group.labels.items() if pair[0] != repeated)
        samples[key] = result.n, result.nondetects, result.overrange
        if other and key and not other.matched:
            counts = other.baseline_n, other.baseline_nondetects, other.baseline_overrange
            samples.setdefault((*key[:-1], (key[-1][0], other.baseline)), counts)
    return samples


def facts(views: Views) -> list[Paragraph]:
    """Give the rule, whose threshold it is, what was selected, and how much was left out."""
    source = views[0].source
    notes = (n.text for n in source.notes if not n.caution and n.code in FIRST_PAGE_NOTES)
    found = {
        "Rule": _rule(views),
        "Threshold": _thresholds(views),
        "Selected": sentences(_selected(views[0]), _design(views), *notes),
        "Adjusted": how_adjusted(views),
        "Dates" if source.span and source.span.dated else "Times": _dates(source.span),
        "Left out": _left_out(source),
    }
    return [Paragraph(lead, words) for lead, words in found.items() if words]


def _rule(views: Views) -> str:
    rules = dict.fromkeys(
        "range" if len(v.thresholds) > 1 and v.dataset.judge == "interval" else v.dataset.judge
        for v in views
        if v.thresholds
    )
    sides = {view.result.better for view in views if len(view.thresholds) < 2}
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


def _dates(span: Timespan | None) -> str:
    if span is None or not span.first:
        return ""
    ends = " to ".join(dict.fromkeys([span.first, span.last]))
    ends = text.dates(span.first, span.last) if span.dated else ends
    empty = [period.label for period in span.periods if not period.rows]
    partial = [period.label for period in span.periods if period.rows and not period.complete]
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
