"""The first page of a report on one group: the answers, their charts and the cautions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..results import Result
from . import numbers, strips, svg
from .parts import Remark
from .svg import Picture
from .wording import (
    STATUSES,
    VERDICTS,
    Reading,
    capital,
    counted,
    listed,
    method_heading,
    method_label,
    titled,
    with_unit,
)


@dataclass(frozen=True)
class ChartRow:
    method: str
    held: str
    recommended: bool


@dataclass(frozen=True)
class Chart:
    title: str
    picture: Picture
    rows: tuple[ChartRow, ...]
    height: int
    checked: bool  # there is a coverage figure to show


@dataclass(frozen=True)
class Answer:
    question: str
    sentence: str
    estimate: str  # empty where there is none
    limits: str
    unit: str
    interval_name: str
    status: str
    verdict: str | None
    verdict_label: str
    remarks: tuple[Remark, ...]
    chart: Chart | None


def answers_for(readings: Sequence[Reading], accent: str) -> list[Answer]:
    """One answer for each statistic of a group. What one has said, the next does not repeat."""
    said: set[str] = set()
    answers = []
    for reading in readings:
        result = reading.result
        remarks = tuple(
            Remark(remark.lead, "For the same reason.") if remark.text in said else remark
            for remark in _remarks(reading)
            if remark.text not in said or remark.text == result.recommendation
        )
        said.update(remark.text for remark in remarks)
        answers.append(
            Answer(
                question=reading.question,
                sentence=reading.answer,
                estimate=_estimate(reading),
                limits=reading.limits.removeprefix("at most ").removeprefix("at least "),
                unit=reading.unit,
                interval_name=reading.interval_name,
                status=STATUSES[result.status],
                verdict=result.verdict,
                verdict_label=_verdict_label(result),
                remarks=remarks,
                chart=_chart(reading, accent) if reading.limits else None,
            )
        )
    return answers


def notes_for(readings: Sequence[Reading], caution: bool) -> list[Remark]:
    """Each note once, led by the statistics it concerns unless it concerns them all."""
    concerns: dict[str, list[str]] = {}
    for reading in readings:
        result = reading.result
        for note in result.notes[0 if result.status == "ok" else 1 :]:
            if note.caution == caution:
                concerns.setdefault(note.text, []).append(reading.statistic)
    return [
        Remark("" if len(names) == len(readings) else f"{capital(listed(names))}.", text)
        for text, names in concerns.items()
    ]


def chart_key(readings: Sequence[Reading]) -> str:
    """How to read the charts, naming only the marks that they use."""
    results = [reading.result for reading in readings if reading.limits]
    intervals = [interval for result in results for interval in result.intervals.values()]
    key = ["The dot is the estimate, and the heavy line (✓) the recommended method."]
    if any(interval.rejected for interval in intervals):
        key.append("Dotted lines (†) rest on an assumption that these data reject.")
    for reading in readings:
        if reading.limits and (mark := _reference(reading.result)) is not None:
            meaning = "the threshold" if reading.result.decision else "no difference or relation"
            where = "The dashed upright marks" if _is_drawn(reading, mark) else "Off the scale is"
            key.append(f"{where} {meaning}, {with_unit(numbers.exact(mark), reading.unit)}.")
    if any(_runs_off(result) for result in results):
        key.append("An arrow is a limit that is unbounded or off the scale.")
    if any(interval.coverage is not None for interval in intervals):
        key.append("“Held” is how often a method caught the true value in simulated samples.")
    return " ".join(dict.fromkeys(key))


def _estimate(reading: Reading) -> str:
    result = reading.result
    return "" if result.estimate is None else reading.digits(result.estimate)


def _verdict_label(result: Result) -> str:
    if result.verdict in ("above", "below"):
        return f"{VERDICTS[result.verdict]} the threshold"
    return VERDICTS[result.verdict] if result.verdict else ""


def _remarks(reading: Reading) -> list[Remark]:
    result, remarks = reading.result, []
    if decision := result.decision:
        text = decision.reason
        if result.side != "two-sided" and None not in (decision.lower, decision.upper):
            lower, upper = reading.digits(decision.lower), reading.digits(decision.upper)
            text += (
                f" The limits judged, each one-sided at {numbers.level(result.level)},"
                f" are {lower} and {with_unit(upper, reading.unit)}."
            )
        remarks.append(Remark("Verdict.", text))
        if single := _single_values(reading):
            remarks.append(Remark("Single values.", single))
    if (comparison := result.comparison) and comparison.group_estimate is not None:
        remarks.append(Remark("The two sides.", _sides(reading)))
    if result.beyond_margin is not None and reading.dataset.margin is not None:
        margin = with_unit(numbers.exact(reading.dataset.margin), reading.unit)
        chance = numbers.percent(result.beyond_margin).replace("<", "under ").replace(">", "over ")
        chance = "under 1%" if chance == "0%" else "over 99%" if chance == "100%" else chance
        chance = f"about {chance}" if chance[0].isdigit() else chance
        text = f"The chance that the estimated {reading.statistic} is off by more than {margin} is {chance}."
        remarks.append(Remark("Margin.", text))
    if result.recommended is not None:
        lead = f"Recommended method: {method_label(result.recommended)}."
        remarks.append(Remark(lead, result.recommendation or ""))
        if reason := result.intervals[result.recommended].reason:
            remarks.append(Remark("", reason))
    return remarks


def _single_values(reading: Reading) -> str:
    result, decision = reading.result, reading.result.decision
    if decision is None or not judges_values(reading):
        return ""
    sentences = []
    if decision.maximum is not None:
        largest = with_unit(numbers.measured(decision.maximum, reading.data_digits), result.unit)
        count = f"{decision.exceedances:,}" if decision.exceedances else "None"
        verb = "are" if decision.exceedances > 1 else "is"
        values = counted(result.n - result.nondetects, "detect" if result.nondetects else "value")
        sentences.append(
            f"{count} of the {values} {verb} over the threshold; the largest is {largest}."
        )
    if decision.limits_over:
        sentences.append(
            f"For {counted(decision.limits_over, 'non-detect')}, the detection limit is itself"
            " over the threshold."
        )
    return " ".join(sentences)


def judges_values(reading: Reading) -> bool:
    """Whether single values can be held against the same threshold as the statistic."""
    info = reading.info
    spread = info.name in ("sd", "iqr")
    return info.unit == "same" and not (spread or info.paired or reading.result.comparison)


def _sides(reading: Reading) -> str:
    result, comparison = reading.result, reading.result.comparison
    assert comparison is not None
    size = max(abs(comparison.group_estimate or 0), abs(comparison.baseline_estimate or 0))
    write = reading.digits.loose
    if comparison.contrast == "ratio":
        write = numbers.digits_for(size * 10.0 ** (reading.digits.place + 1), size)
    unit = result.unit if reading.info.unit == "same" else None
    text = (
        f"The {reading.info.label} is {with_unit(write(comparison.group_estimate), unit)} for"
        f" {reading.compared} ({counted(result.n, 'value')}) and"
        f" {with_unit(write(comparison.baseline_estimate), unit)} for {comparison.baseline}"
        f" ({counted(comparison.baseline_n, 'value')})."
    )
    if reading.interval is not None and result.decision is None:
        lower, upper = reading.interval.bounds
        same = 1 if comparison.contrast == "ratio" else 0
        if lower <= same <= upper:
            return f"{text} The interval includes {same}, so no difference has been shown."
        return f"{text} The interval excludes {same}, which is evidence of a real difference."
    return text


def no_effect(result: Result) -> float | None:
    """The value that a difference, a ratio or a correlation takes when there is nothing to find."""
    if result.comparison is not None:
        return 1.0 if result.comparison.contrast == "ratio" else 0.0
    nothing = {"mean_difference": 0.0, "ratio_of_means": 1.0, "correlation": 0.0, "spearman": 0.0}
    return nothing.get(result.statistic)


def _reference(result: Result) -> float | None:
    return result.decision.threshold if result.decision else no_effect(result)


def _axis(result: Result) -> svg.Axis:
    limits = result.intervals[result.recommended or ""].bounds
    core = [value for value in (*limits, result.estimate or 0.0) if math.isfinite(value)]
    if result.side != "two-sided" and result.estimate is not None:
        core.append(result.estimate + (result.estimate - core[0]) / 4)
    mark = _reference(result)
    others = [limit for interval in result.intervals.values() for limit in interval.bounds]
    axis = strips.axis_for(core, others)
    # A threshold is worth more room than a stray limit, though not so much that the lines vanish.
    if mark is not None and 0 < max(-axis.share(mark), axis.share(mark) - 1) + 0.04 < 6:
        return svg.Axis.around([axis.low, axis.high, mark], 0.04)
    return axis


def _is_drawn(reading: Reading, mark: float) -> bool:
    return 0 <= _axis(reading.result).share(mark) <= 1


def _runs_off(result: Result) -> bool:
    axis = _axis(result)
    return any(
        limit is not None and not 0 <= axis.share(limit) <= 1
        for name in result.intervals
        for limit in _asked_limits(result, name)
    )


def _asked_limits(result: Result, method: str) -> tuple[float | None, float | None]:
    interval = result.intervals[method]
    if interval.lower is None and interval.upper is None:
        return None, None
    lower, upper = interval.bounds
    return None if result.side == "upper" else lower, None if result.side == "lower" else upper


def _chart(reading: Reading, accent: str) -> Chart:
    result = reading.result
    names = sorted(result.intervals, key=lambda name: name != result.recommended)
    spans, rows = [], []
    for name in names:
        interval, chosen = result.intervals[name], name == result.recommended
        limits = _asked_limits(result, name)
        estimate = None if limits == (None, None) else result.estimate
        colour = accent if chosen else svg.FAINT if interval.rejected else svg.GREY
        spans.append(strips.Span(estimate, *limits, colour, chosen, interval.rejected))
        held = "" if interval.coverage is None else numbers.percent(interval.coverage)
        rows.append(ChartRow(method_heading(result, name), held, chosen))
    alt = (
        f"The {reading.interval_name} by {counted(len(names), 'method')}. The recommended one,"
        f" {method_label(names[0])}, gives {with_unit(reading.limits, reading.unit)}."
    )
    return Chart(
        title=titled(f"{capital(reading.statistic)}: {reading.interval_name}s", reading.unit),
        picture=Picture(strips.chart(spans, _axis(result), _reference(result), 175), alt),
        rows=tuple(rows),
        height=strips.ROW * len(rows) + strips.RULER,
        checked=any(row.held for row in rows),
    )
