"""What a statistician checks: the data, the assumptions and every interval."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..catalog import METHODS
from ..results import Interval, Result, Summary
from . import exhibits, numbers
from .answers import notes_for
from .parts import Figure, Remark, Table, across
from .wording import (
    Reading,
    capital,
    counted,
    design_in_words,
    listed,
    method_heading,
    method_label,
    titled,
    with_unit,
)

_SUMMARY = {
    "min": "Min",
    "q1": "Q1",
    "median": "Median",
    "mean": "Mean",
    "q3": "Q3",
    "max": "Max",
    "sd": "SD",
}
_CENSORED_MEANS = {
    "ros": "robust regression on order statistics",
    "lognormal_mle": "a censored lognormal fit",
}


@dataclass(frozen=True)
class DataSection:
    summary: tuple[Table, ...]
    remarks: tuple[Remark, ...]
    figures: tuple[Figure, ...]


@dataclass(frozen=True)
class StatisticSection:
    title: str
    formula: str
    estimates: tuple[tuple[str, str], ...]
    remarks: tuple[Remark, ...]
    figure: Figure | None
    intervals_title: str
    intervals: tuple[Table, ...]
    interval_remarks: tuple[Remark, ...]
    cross_check: tuple[Table, ...]
    cross_check_finding: str


def data_section(readings: Sequence[Reading], accent: str) -> DataSection:
    first = readings[0]
    remarks = []
    if first.result.nondetects:
        remarks.append(Remark("Non-detects.", _nondetects(first.result)))
    if any(reading.result.status == "ok" for reading in readings):
        remarks.append(Remark("Design.", design_in_words(first)))
    remarks += [remark for reading in readings for remark in _shape_checks(reading)]
    remarks += notes_for(readings, caution=False)
    figures = exhibits.data_figures(readings, accent)
    return DataSection(_summary(readings), tuple(dict.fromkeys(remarks)), tuple(figures))


def statistic_sections(readings: Sequence[Reading], accent: str) -> list[StatisticSection]:
    sections = []
    said: set[Remark] = set()
    for reading in readings:
        result = reading.result
        if result.status != "ok":
            continue
        remarks = [remark for remark in _interval_remarks(reading) if remark not in said]
        said.update(remarks)
        sections.append(
            StatisticSection(
                title=f"The {reading.statistic} in detail",
                formula=_formula(reading),
                estimates=_estimates(reading),
                remarks=tuple(_estimate_remarks(reading)),
                figure=exhibits.replicate_figure(reading, accent),
                intervals_title=titled(f"{reading.interval_name}s side by side", reading.unit),
                intervals=_intervals(reading),
                interval_remarks=tuple(remarks),
                cross_check=_cross_check(reading),
                cross_check_finding=_cross_check_finding(result),
            )
        )
    return sections


def _summary(readings: Sequence[Reading]) -> tuple[Table, ...]:
    first = readings[0]
    result = first.result
    rows = {(first.compared if result.comparison else first.variable): (result.n, result.summary)}
    if comparison := result.comparison:
        rows[comparison.baseline] = (comparison.baseline_n, comparison.baseline_summary)
    columns = {"n": tuple(f"{n:,}" for n, _ in rows.values())}
    for field, heading in _SUMMARY.items():
        columns[heading] = tuple(_summary_cell(first, each, field) for _, each in rows.values())
    return across(f"In {result.unit}" if result.unit else "Summary", tuple(rows), columns)


def _summary_cell(reading: Reading, summary: Summary, field: str) -> str:
    value, digits = getattr(summary, field), reading.data_digits
    if field in summary.below_limit:
        return "<" + numbers.measured(value, digits)
    if field == "sd":
        return (
            digits.loose(value)
            if not value or value > 10.0**digits.place
            else numbers.figures(value, 2)
        )
    return digits(value)


def _nondetects(result: Result) -> str:
    if result.nondetects == result.n:
        return "Nothing was detected, so each value is known only to lie below its detection limit."
    return (
        f"{result.nondetects:,} of the {result.n:,} values ({numbers.percent(result.nondetects / result.n)})"
        f" {'is' if result.nondetects == 1 else 'are'} known only to lie below a detection limit."
        " The quartiles, mean and SD are Kaplan-Meier estimates, which allow for that."
    )


def _shape_checks(reading: Reading) -> list[Remark]:
    if (checks := reading.result.checks) is None:
        return []
    sentences = []
    if checks.skewness is not None:
        tail = f"a long tail of {'high' if checks.skewness > 0 else 'low'} values"
        size = abs(checks.skewness)
        shape = "nearly symmetric" if size < 0.5 else "somewhat lopsided" if size < 1 else tail
        sentences.append(f"Skewness is {numbers.Digits(-2)(checks.skewness)}: {shape}.")
    if checks.autocorrelation is not None:
        value = numbers.Digits(-2)(checks.autocorrelation)
        sentences.append(f"The correlation of neighbouring rows is {value}.")
    remarks = [Remark("Shape.", " ".join(sentences))] if sentences else []
    fits = (
        f"{fit.family} {'rejected' if fit.rejected else 'not rejected'} ({fit.test},"
        f" p\xa0{_relation(numbers.p_value(fit.p_value))})"
        for fit in checks.fits
    )
    if checks.fits:
        remarks.append(Remark("Tests of fit.", capital("; ".join(fits)) + "."))
    return remarks


def _relation(p: str) -> str:
    return f"<\xa0{p[1:]}" if p.startswith("<") else f"=\xa0{p}"


def _formula(reading: Reading) -> str:
    result, formula = reading.result, reading.info.formula
    if result.nondetects:
        formula = f"the {reading.info.label} of the Kaplan-Meier distribution"
    if comparison := result.comparison:
        link = "minus" if comparison.contrast == "difference" else "over"
        formula += f", for {reading.compared} {link} the same for {comparison.baseline}"
    return formula


def _estimates(reading: Reading) -> tuple[tuple[str, str], ...]:
    result, digits = reading.result, reading.digits
    rows: dict[str, tuple[float | None, Callable[[float], str]]] = {
        "Point estimate": (result.estimate, digits),
        "Bootstrap mean": (result.bootstrap_mean, digits.loose),
        "Bias": (result.bias, digits.loose),
        "Standard error": (result.standard_error, digits.loose),
    }
    return tuple(
        (name, with_unit(write(value), reading.unit))
        for name, (value, write) in rows.items()
        if value is not None
    )


def _estimate_remarks(reading: Reading) -> list[Remark]:
    result, remarks = reading.result, []
    if result.checks and (influence := result.checks.influence):
        value = with_unit(numbers.measured(influence.value, reading.data_digits), result.unit)
        row = "" if influence.row is None else f" (row {influence.row})"
        without = with_unit(reading.digits(influence.estimate_without), reading.unit)
        lead = "One value drives the answer." if influence.drives else "No one value drives it."
        text = f"Without the most influential, {value}{row}, the estimate would be {without}."
        remarks.append(Remark(lead, text + " It has been kept." * influence.drives))
    if result.censored_means:
        means = listed(
            f"{with_unit(reading.digits(mean), result.unit)} by {_CENSORED_MEANS.get(name, name)}"
            for name, mean in result.censored_means.items()
        )
        remarks.append(Remark("Other ways with non-detects.", f"The mean is {means}."))
    if result.undefined_replicates:
        text = (
            f"In {result.undefined_replicates:,} of the {result.resamples:,} resamples the"
            f" {reading.statistic} could not be computed."
        )
        remarks.append(Remark("Undefined resamples.", text))
    return remarks


def _intervals(reading: Reading) -> tuple[Table, ...]:
    """One table where the methods fit; else the bootstraps, then the classical ones."""
    result = reading.result
    cells = {name: _interval_cells(reading, name) for name in result.intervals}
    stubs = tuple(next(iter(cells.values()), ()))

    def tables(corner: str, names: Iterable[str]) -> tuple[Table, ...]:
        columns = {method_heading(result, name): tuple(cells[name].values()) for name in names}
        marked = result.recommended and method_heading(result, result.recommended)
        return across(corner, stubs, columns, marked)

    whole = tables("Method", cells)
    if len(whole) == 1:
        return whole
    classical = [name for name in cells if name in METHODS and not METHODS[name].resampled]
    resampled = [name for name in cells if name not in classical]
    return tables("Bootstrap", resampled) + tables("Classical", classical)


def _interval_cells(reading: Reading, method: str) -> dict[str, str]:
    result, interval = reading.result, reading.result.intervals[method]
    cells = _limit_cells(reading, interval.lower, interval.upper)
    cells["Monte Carlo error"] = _monte_carlo(interval, result)
    coverage = result.coverage_check and result.coverage_check.methods.get(method)
    cells["Held the truth"] = numbers.percent(coverage.held, 1) if coverage else ""
    cells["Too low / too high"] = ""
    if coverage and result.side == "two-sided":
        cells["Too low / too high"] = f"{100 * coverage.too_low:.1f} / {coverage.too_high:.1%}"
    return cells


def _limit_cells(reading: Reading, lower: float | None, upper: float | None) -> dict[str, str]:
    side, digits = reading.result.side, reading.digits
    absent = "not available" if lower is None and upper is None else "unbounded"
    cells = {}
    if side != "upper":
        cells["Lower"] = absent if lower is None else digits(lower)
    if side != "lower":
        cells["Upper"] = absent if upper is None else digits(upper)
    if side == "two-sided":
        cells["Width"] = digits.loose(None if lower is None or upper is None else upper - lower)
    else:
        limit, estimate = upper if side == "upper" else lower, reading.result.estimate
        distance = None if limit is None or estimate is None else abs(limit - estimate)
        cells["Width from estimate"] = digits.loose(distance)
    return cells


def _monte_carlo(interval: Interval, result: Result) -> str:
    errors = [interval.lower_mc_error] * (result.side != "upper")
    errors += [interval.upper_mc_error] * (result.side != "lower")
    if all(error is None for error in errors):
        return ""
    return " / ".join(numbers.MISSING if e is None else numbers.figures(e, 1) for e in errors)


def _interval_remarks(reading: Reading) -> list[Remark]:
    result = reading.result
    concerns: dict[str, list[str]] = {}
    for name, interval in result.intervals.items():
        fallback = "The data contradict what it assumes." if interval.rejected else None
        if reason := interval.reason or fallback:
            concerns.setdefault(reason, []).append(method_label(name) + "\xa0†" * interval.rejected)
    remarks = [Remark(f"{listed(labels)}:", reason) for reason, labels in concerns.items()]
    if any(_monte_carlo(interval, result) for interval in result.intervals.values()):
        which = "the lower / upper limit" if result.side == "two-sided" else "the limit"
        text = (
            f"is how far {which} would typically move with another {result.resamples:,} resamples."
        )
        remarks.append(Remark("Monte Carlo error", text))
    if check := result.coverage_check:
        remarks.append(Remark("Coverage check.", check.skipped or _coverage(reading)))
    return remarks


def _coverage(reading: Reading) -> str:
    result, check = reading.result, reading.result.coverage_check
    assert check is not None
    error = max((coverage.error for coverage in check.methods.values()), default=0.0)
    miss = {
        "two-sided": "A miss is too low when the whole interval lay under the truth.",
        "upper": "In every miss the limit was too low.",
        "lower": "In every miss the limit was too high.",
    }
    return (
        f"Each method was tried on {counted(check.samples, 'simulated sample')} like this one,"
        f" and should hold the true {reading.statistic} in {numbers.level(result.level)} of them."
        f" {miss[result.side]} The samples came from {listed(check.populations or ['fitted populations'])};"
        f" the shares are estimates under {'those populations' if len(check.populations) != 1 else 'that population'},"
        f" with a simulation error of up to {100 * error:.1f} points."
    )


def _cross_check(reading: Reading) -> tuple[Table, ...]:
    columns: dict[str, tuple[str, ...]] = {}
    stubs: tuple[str, ...] = ()
    for name, peer in reading.result.cross_check.items():
        cells = _limit_cells(reading, peer.lower, peer.upper)
        cells["Agrees"] = {True: "yes", False: "NO", None: numbers.MISSING}[peer.agrees]
        columns[method_label(name)], stubs = tuple(cells.values()), tuple(cells)
    return across("SciPy", stubs, columns)


def _cross_check_finding(result: Result) -> str:
    def named(agrees: bool | None) -> list[str]:
        return [
            method_label(name) for name, peer in result.cross_check.items() if peer.agrees is agrees
        ]

    sentences = []
    if named(False):
        sentences.append(
            f"For {listed(named(False))}, the two differ by more than Monte Carlo error."
        )
    if named(True):
        which = (
            "every method"
            if len(named(True)) == len(result.cross_check) > 1
            else listed(named(True))
        )
        sentences.append(f"The two agree within Monte Carlo error for {which}.")
    if named(None):
        sentences.append(
            f"SciPy gave no answer for {listed(named(None))}, as can happen with tied values."
        )
    return " ".join(sentences)
