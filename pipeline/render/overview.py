"""The opening of a report on many groups: a tally, and one table with those that matter first."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..results import Result, Verdict
from . import numbers, strips, svg
from .answers import judges_values, no_effect
from .parts import Remark
from .svg import Axis, Picture
from .wording import STATUSES, VERDICTS, Reading, capital, counted, listed, titled, with_unit

_PAGE = 600  # pixels across, less the cells' padding
# A note's own text is about one group; these stand for it in a table of many.
_FLAGGED = {
    "method_dependent": "Another sound method would give a different verdict.",
    "small_sample": "With so few values, any interval is rough.",
    "quantile_beyond_sample": "There are too few values to bound this percentile firmly.",
    "undefined_replicates": "Some resamples gave no value, so the interval may be too narrow.",
    "autocorrelation": "Neighbouring rows are alike, so the interval may be too narrow.",
    "not_lognormal": "The values do not look lognormal.",
    "influential_value": "One value accounts for most of the uncertainty: check that it is right.",
    "many_nondetects": "Most values are non-detects, so the result leans on few measurements.",
    "low_coverage": "In simulation, the interval held the truth less often than its level says.",
}


@dataclass(frozen=True)
class GroupRow:
    name: str
    anchor: str | None  # of its own pages, where it has them
    flags: str
    cells: tuple[str | Picture, ...]


@dataclass(frozen=True)
class Band:
    """Rows that share a verdict and its reason."""

    verdict: str
    label: str
    reason: str
    rows: tuple[GroupRow, ...]


@dataclass(frozen=True)
class GroupTable:
    title: str
    key: str
    group_heading: str
    columns: tuple[tuple[str, int], ...]  # heading and pixels; the chart's heading is empty
    ruler: Picture | None
    judged: bool  # has thresholds
    bands: tuple[Band, ...]
    left_out: int


@dataclass(frozen=True)
class Finding:
    question: str
    sentence: str
    tally: tuple[tuple[str, str, str], ...]  # verdict, count, label


def attention(result: Result) -> tuple[float, float]:
    """A key that sorts the results that call for action to the front."""
    decision = result.decision
    if decision is None or result.verdict is None:
        return (10 if result.status == "ok" else 11), 0
    rank: float = list(VERDICTS).index(result.verdict)
    if result.verdict == "too_few" and decision.exceedances:
        rank = 1.5
    size = decision.maximum if result.verdict == "too_few" else result.estimate
    if size is None:
        size = result.summary.max
    return rank, (decision.threshold - size) / (abs(decision.threshold) or 1)


def findings(readings: Sequence[Reading]) -> list[Finding]:
    return [_finding(same) for same in _split(readings, lambda reading: reading.statistic)]


def group_tables(
    readings: Sequence[Reading], anchors: dict[str, str], accent: str, most_rows: int | None
) -> list[GroupTable]:
    """One table for each statistic; and for each unit, where no threshold gives a common scale."""
    letters = _letters(readings)
    judged = any(reading.result.decision for reading in readings)
    parts = _split(readings, lambda reading: (reading.statistic, judged or reading.unit))
    each = None if most_rows is None else max(1, most_rows // len(parts))
    return [_table(part, anchors, letters, accent, each) for part in parts]


def group_cautions(readings: Sequence[Reading]) -> list[Remark]:
    """How many comparisons were made, and what the letters beside the groups mean."""
    remarks = []
    if (made := sum(bool(reading.limits) for reading in readings)) > 1:
        level = readings[0].result.level
        judged = sum(r.result.verdict in ("above", "below", "inconclusive") for r in readings)
        lead = (
            counted(judged, "comparison") + " with a threshold"
            if judged > 1
            else counted(made, "comparison" if readings[0].result.comparison else "interval")
        )
        expected = (judged if judged > 1 else made) * (1 - level)
        misses = (
            f"about {expected:,.0f} may miss"
            if expected >= 1
            else "it is less sure that none misses"
        )
        text = (
            f"The {numbers.level(level)} level holds for each group alone, not for all at once:"
            f" among so many, {misses} the true value by chance."
        )
        remarks.append(Remark(f"{lead}.", text))
    for code, letter in _letters(readings).items():
        flagged = [reading for reading in readings if code in _flags(reading.result)]
        groups = counted(len({reading.group for reading in flagged}), "group")
        if code in _FLAGGED:
            text = _FLAGGED[code]
        else:
            texts = [note.text for r in flagged for note in r.result.notes if note.code == code]
            text = (
                texts[0] if len(set(texts)) == 1 else f"For example, {flagged[0].group}: {texts[0]}"
            )
        remarks.append(Remark(f"Marked {letter}, {groups}.", text))
    return remarks


def _split(readings: Iterable[Reading], key: Callable[[Reading], object]) -> list[list[Reading]]:
    parts: dict[object, list[Reading]] = {}
    for reading in readings:
        parts.setdefault(key(reading), []).append(reading)
    return list(parts.values())


def _flags(result: Result) -> list[str]:
    if result.status != "ok" or result.verdict == "too_few":
        return []
    return [note.code for note in result.notes if note.caution]


def _letters(readings: Sequence[Reading]) -> dict[str, str]:
    codes = dict.fromkeys(code for reading in readings for code in _flags(reading.result))
    ordered = sorted(codes, key=lambda code: code != "method_dependent")
    return {code: chr(ord("a") + at) for at, code in enumerate(ordered)}


def _finding(readings: Sequence[Reading]) -> Finding:
    first, results = readings[0], [reading.result for reading in readings]
    verdicts = Counter(result.verdict for result in results)
    if verdicts[None] < len(results):
        tally: list[tuple[str, str, str]] = [
            (v, f"{verdicts[v]:,}", label) for v, label in VERDICTS.items() if verdicts[v]
        ]
        tally += [("none", f"{verdicts[None]:,}", "No threshold")] * bool(verdicts[None])
        question = f"In which groups is the {first.quantity} above its threshold?"
        return Finding(question, _verdicts_in_words(readings, verdicts), tuple(tally))
    question = f"What is the {first.quantity} in each group?"
    if comparison := first.result.comparison:
        question = f"What is the {first.quantity}, for each group against {comparison.baseline}?"
    return Finding(question, _estimates_in_words(readings), ())


def _verdicts_in_words(readings: Sequence[Reading], verdicts: Counter[Verdict | None]) -> str:
    first, above = readings[0], verdicts["above"]
    level = numbers.level(first.result.level)
    total = len(readings) - verdicts[None]
    groups = counted(total, "group") + " that have one" * bool(verdicts[None])
    text = f"With {level} confidence, the {first.statistic} is above the threshold in {above:,} of the {groups}"
    if not above:
        text = (
            f"The {first.statistic} is not shown to be above the threshold in any of the {groups}"
        )
    if 0 < above <= 3:
        text += f" ({listed(r.group for r in readings if r.result.verdict == 'above')})"
    if verdicts["below"]:
        text += (
            f", and below it in {verdicts['below']:,}"
            if above
            else f"; with {level} confidence it is below in {verdicts['below']:,}"
        )
    text += "."
    if open_ := verdicts["inconclusive"] + verdicts["too_few"] + verdicts["limit_too_high"]:
        text += f" In {open_:,} the data cannot settle it"
        hidden = sum(
            attention(reading.result)[0] == 1.5 and judges_values(reading) for reading in readings
        )
        if hidden:
            text += f"; {hidden:,} of those with too few values {'has' if hidden == 1 else 'have'} at least one value over the threshold"
        text += "."
    return text


def _estimates_in_words(readings: Sequence[Reading]) -> str:
    first = readings[0]
    given = [reading for reading in readings if reading.limits]
    if not given:
        return f"None of the {counted(len(readings), 'group')} has the data for an interval."
    sentences = []
    if len({reading.unit for reading in given}) == 1 and len(given) > 1:
        given.sort(key=lambda reading: reading.result.estimate or 0.0)
        low, high = (
            f"{with_unit(end.digits(end.result.estimate), end.unit)} ({end.group})"
            for end in (given[0], given[-1])
        )
        sentences.append(f"The estimated {first.statistic} runs from {low} to {high}.")
    if (nothing := no_effect(first.result)) is not None:
        bounds = [reading.interval.bounds for reading in given if reading.interval]
        apart = sum(not lower <= nothing <= upper for lower, upper in bounds)
        sentences.append(
            f"The interval excludes {nothing:g} in {apart or 'none'} of the {counted(len(given), 'group')}."
        )
    if len(given) < len(readings) or not sentences:
        sentences.append(
            f"An interval can be given for {len(given):,} of the {counted(len(readings), 'group')}."
        )
    return " ".join(sentences)


@dataclass(frozen=True)
class _Scale:
    """The axis that a table's strips share."""

    axis: Axis
    mark: float | None
    relative: bool  # in multiples of each group's own threshold


def _table(
    readings: Sequence[Reading],
    anchors: dict[str, str],
    letters: dict[str, str],
    accent: str,
    most_rows: int | None,
) -> GroupTable:
    first = readings[0]
    ordered = sorted(readings, key=lambda reading: attention(reading.result))[:most_rows]
    judged = any(reading.result.decision for reading in readings)
    units = {reading.unit for reading in readings}
    unit = first.unit if len(units) == 1 else None
    scale = _scale(ordered)
    cells = {id(reading): _cells(reading, scale, accent) for reading in ordered}
    level, censored = numbers.level(first.result.level), any(r.result.nondetects for r in readings)
    kind = "interval" if first.result.side == "two-sided" else "limits" if judged else "limit"
    headings = {"count": "n (ND)" if censored else "n", "estimate": "Estimate"}
    headings["limits"] = f"{level} {kind}"
    headings |= {"chart": ""} if scale else {}
    headings |= {"threshold": "Threshold"} if judged else {}
    headings |= {"maximum": "Max"} if judges_values(first) else {}
    headings |= {"exceedances": "Over"} if judged and judges_values(first) else {}
    widths = {
        column: _width([heading, *(str(row[column]) for row in cells.values())])
        for column, heading in headings.items()
        if column != "chart"
    }
    names = _width([reading.group for reading in ordered], 210) + 30
    widths["chart"] = max(110, min(300, _PAGE - sum(widths.values()) - names))

    def row(reading: Reading) -> GroupRow:
        return GroupRow(
            name=titled(reading.group, reading.unit if unit is None else None),
            anchor=anchors.get(reading.group),
            flags=",".join(sorted({letters[code] for code in _flags(reading.result)})),
            cells=tuple(cells[id(reading)][column] for column in headings),
        )

    bands = [
        Band(*_band_of(same[0]), tuple(map(row, same)))
        for _, run in groupby(ordered, key=lambda reading: attention(reading.result)[0])
        for same in _split(list(run), _band_of)
    ]
    ruler = None
    if scale is not None:
        alt = "Scale, in multiples of the threshold" if scale.relative else "Scale"
        ruler = Picture(strips.ruler(scale.axis, widths["chart"], "×" * scale.relative), alt)
    return GroupTable(
        title=titled(f"{capital(first.statistic)} by group", unit),
        key=_key(readings, scale, judged, censored),
        group_heading="Group",
        columns=tuple((heading, widths[column]) for column, heading in headings.items()),
        ruler=ruler,
        judged=judged,
        bands=tuple(bands),
        left_out=len(readings) - len(ordered),
    )


def _width(texts: Sequence[str], most: int = 130) -> int:
    return min(most, round(5.3 * max(map(len, texts))))


def _band_of(reading: Reading) -> tuple[str, str, str]:
    result = reading.result
    if result.decision and result.verdict:
        label = VERDICTS[result.verdict]
        if attention(result)[0] == 1.5 and judges_values(reading):
            label += ", with some over the threshold"
        return result.verdict, label, result.decision.reason
    if result.status == "ok":
        return "none", "No threshold", ""
    reasons = {
        "too_few": "An interval needs at least three values.",
        "constant": "The values do not vary, so they say nothing about uncertainty.",
        "not_detected": "Every value is below its detection limit.",
    }
    return "none", STATUSES[result.status], reasons.get(result.status) or reading.answer


def _key(readings: Sequence[Reading], scale: _Scale | None, judged: bool, censored: bool) -> str:
    first, key = readings[0], []
    if scale is not None:
        marks = "a dot for the estimate, a line for the recommended interval"
        marks += " and a cross for the largest value" * (judged and judges_values(first))
        key.append(f"The chart has {marks}.")
        if scale.mark is not None:
            key.append(f"The dashed upright is {'the threshold' if judged else 'no difference'}.")
        if scale.relative or scale.axis.logarithmic:
            kind = ["logarithmic"] * scale.axis.logarithmic
            kind += ["in multiples of each group’s threshold"] * scale.relative
            key.append(f"The scale is {', '.join(kind)}.")
    if judged and first.result.side != "two-sided":
        key.append(f"Each limit is one-sided at {numbers.level(first.result.level)}.")
    if judged and judges_values(first):
        key.append("“Over” counts the single values over the threshold.")
    if censored:
        key.append("ND counts the non-detects; < marks a detection limit.")
    return " ".join(key)


def _limits(result: Result) -> tuple[float | None, float | None]:
    """Those that the verdict rests on, or else those that were asked for."""
    decision = result.decision
    if decision and (decision.lower is not None or decision.upper is not None):
        return decision.lower, decision.upper
    interval = result.intervals.get(result.recommended or "")
    return (interval.lower, interval.upper) if interval else (None, None)


def _drawn(reading: Reading, relative: bool) -> tuple[float | None, ...]:
    """The estimate, the limits and the largest value, on the table's scale."""
    result, decision = reading.result, reading.result.decision
    maximum = decision.maximum if decision and judges_values(reading) else None
    values = (result.estimate, *_limits(result), maximum)
    if not relative:
        return values
    return tuple(None if v is None or not decision else v / decision.threshold for v in values)


def _scale(readings: Sequence[Reading]) -> _Scale | None:
    decisions = [reading.result.decision for reading in readings]
    thresholds = {decision.threshold for decision in decisions if decision}
    one_unit = len({reading.unit for reading in readings}) == 1
    relative = bool(thresholds) and (len(thresholds) > 1 or not one_unit or None in decisions)
    if relative and min(thresholds) <= 0:
        if not one_unit:
            return None
        relative, thresholds = False, set()
    mark = 1.0 if relative else min(thresholds, default=no_effect(readings[0].result))
    if any(decisions) and not thresholds:
        mark = None
    drawn = [_drawn(reading, relative) for reading in readings]
    core = [value for row in drawn for value in (row[0], row[3]) if value is not None]
    if not core:
        return None
    core += [] if mark is None else [mark]
    limits = [value for row in drawn for value in row[1:3] if value is not None]
    if min(core) > 0 and max(core) > 30 * min(core):
        near = [limit for limit in limits if min(core) / 3 < limit < max(core) * 10]
        if mark is not None:
            # What is a thousand times off the threshold need not be placed exactly.
            core, near = ([min(max(v, mark / 1e3), mark * 1e3) for v in vs] for vs in (core, near))
        return _Scale(Axis.around([*core, *near], 0.05, True), mark, relative)
    typical = sorted(limits)
    core += typical[len(typical) // 4 : len(typical) - len(typical) // 4]
    return _Scale(strips.axis_for(core, limits), mark, relative)


def _cells(reading: Reading, scale: _Scale | None, accent: str) -> dict[str, str | Picture]:
    result, decision, digits = reading.result, reading.result.decision, reading.digits
    lower, upper = _limits(result)
    limits = reading.limits.replace("at most", "≤").replace("at least", "≥")
    if lower is not None and upper is not None:
        limits = f"{digits(lower)} to {digits(upper)}"
    estimate = "" if result.estimate is None else digits(result.estimate)
    picture = None
    values = _drawn(reading, scale is not None and scale.relative)
    if scale is not None and any(value is not None for value in values):
        centre, low, high, maximum = values
        if result.side == "two-sided" and (low, high) != (None, None):
            low, high = -math.inf if low is None else low, math.inf if high is None else high
        colour = svg.ALERT if result.verdict == "above" else accent if limits else svg.FAINT
        span = strips.Span(
            centre, low, high, svg.FAINT if result.verdict == "too_few" else colour, maximum=maximum
        )
        alt = ", ".join(filter(None, (estimate, limits))) or "Largest value"
        picture = Picture(strips.strip(span, scale.axis, scale.mark), alt)
    largest = decision.maximum if decision else None
    maximum_text = numbers.measured(
        result.summary.max if largest is None else largest, reading.data_digits
    )
    undetected = largest is None and (
        "max" in result.summary.below_limit or result.nondetects == result.n
    )
    return {
        "count": f"{result.n:,}" + (f" ({result.nondetects:,})" if result.nondetects else ""),
        "estimate": estimate,
        "limits": limits,
        "chart": picture or "",
        "threshold": numbers.exact(decision.threshold) if decision else "",
        "maximum": "<" * undetected + maximum_text,
        "exceedances": f"{decision.exceedances:,}" if decision else "",
    }
