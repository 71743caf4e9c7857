"""What a statistician checks: the data, the assumptions and every interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...model.results import Summary
from ..figures import exhibits
from ..figures.exhibits import Exhibit
from ..wording import numbers
from ..wording.text import (
    capital,
    counted,
    listed,
    sentences,
    shortened,
    some_of,
    titled,
    with_unit,
)
from ..wording.view import ResultView
from . import cautions, interval_tables
from .answers import Answer
from .interval_tables import NumberTable, across
from .parts import Remark

_SUMMARY = {
    "min": "Min",
    "q1": "Q1",
    "median": "Median",
    "mean": "Mean",
    "q3": "Q3",
    "max": "Max",
    "sd": "SD",
}
_LONGEST_STUB = 40
_HUNDREDTHS = numbers.Digits(-2)
_CENSORED_MEANS = {
    "ros": "robust regression on order statistics",
    "lognormal_mle": "a censored lognormal fit",
}


@dataclass(frozen=True)
class DataSection:
    summary: tuple[NumberTable, ...]
    remarks: tuple[Remark, ...]
    figures: tuple[Exhibit, ...]
    across: int = 2  # figures in a row


@dataclass(frozen=True)
class StatisticSection:
    title: str
    answer: Answer
    formula: str
    estimates: tuple[tuple[str, str], ...]
    remarks: tuple[Remark, ...]
    choice: tuple[Remark, ...]
    steps: tuple[str, ...]  # by which ProUCL's rules chose
    figure: Exhibit | None
    intervals_title: str
    intervals: tuple[NumberTable, ...]
    interval_remarks: tuple[Remark, ...]
    cross_check: tuple[NumberTable, ...]
    cross_check_finding: str


def data_section(views: Sequence[ResultView], accent: str, compact: bool) -> DataSection:
    first = views[0]
    if first.withheld:
        return DataSection((), (), ())
    remarks = [Remark("Limits of measurement.", text)] if (text := _censoring(first)) else []
    if resampled := [view for view in views if view.result.standard_error is not None]:
        remarks.append(Remark("Design.", _design(resampled[0])))
    remarks += [remark for view in views for remark in _shape_checks(view)]
    remarks += cautions.for_evidence(views)
    figures = exhibits.of_data(views, accent)
    fitting = (n for n in (4, 3) if len(figures) >= n and len(figures) % n < 2)
    in_row = next(fitting, 2) if compact or len(figures) == 3 else 2
    lone = len(figures) % in_row  # it stands beside the remarks, at half width
    sized = tuple(_sized(x, 2 if at < lone else in_row, compact) for at, x in enumerate(figures))
    return DataSection(_summary(views), tuple(dict.fromkeys(remarks)), sized, in_row)


def _sized(figure: Exhibit, in_row: int, compact: bool) -> Exhibit:
    """On a group's own page the figures are lower, so that all its evidence fits."""
    return replace(figure, size=(640 // in_row, 105 if compact else 150 if in_row == 2 else 125))


def statistic_sections(
    views: Sequence[ResultView], answers: Sequence[Answer], accent: str, compact: bool
) -> list[StatisticSection]:
    sections = []
    said: set[Remark] = set()
    for view, answer in zip(views, answers, strict=True):
        result = view.result
        if result.status != "ok":
            continue
        remarks = [
            remark for remark in interval_tables.interval_remarks(view) if remark not in said
        ]
        said.update(remarks)
        figure = exhibits.of_replicates(view, accent)
        sections.append(
            StatisticSection(
                title=f"The {view.statistic} in detail",
                answer=answer,
                formula=_formula(view),
                estimates=_estimates(view),
                remarks=tuple(_estimate_remarks(view)),
                choice=(
                    Remark(f"Recommended method: {view.method}.", result.recommendation or ""),
                ),
                steps=_steps(view),
                figure=figure and _sized(figure, 2, compact),
                intervals_title=titled(f"{view.interval_name}s side by side", view.unit),
                intervals=interval_tables.side_by_side(view),
                interval_remarks=tuple(remarks),
                cross_check=interval_tables.cross_check(view),
                cross_check_finding=interval_tables.cross_check_finding(view),
            )
        )
    return sections


def _summary(views: Sequence[ResultView]) -> tuple[NumberTable, ...]:
    first = next((view for view in views if view.result.paired_summary), views[0])
    result, digits = first.result, first.data_digits
    name = first.compared if result.comparison else first.variable
    rows = [(name, result.n, result.summary, digits)]
    if comparison := result.comparison:
        rows.append((first.baseline, comparison.baseline_n, comparison.baseline_summary, digits))
    elif second := result.paired_summary:
        rows.append((first.second, result.n, second, numbers.data_digits(result, second)))
    columns = {"n": tuple(f"{n:,}" for _, n, _, _ in rows)}
    if any(view.definition.binary for view in views):
        # Yes and no have no quartiles to speak of.
        if all(first.events_among(each.mean, n) for _, n, each, _ in rows):
            columns["Yes"] = tuple(f"{round(each.mean * n):,}" for _, n, each, _ in rows)
            columns["No"] = tuple(f"{n - round(each.mean * n):,}" for _, n, each, _ in rows)
        write = first.side_digits if comparison else first.digits
        columns["Share (%)"] = tuple(write(each.mean) for _, _, each, _ in rows)
    else:
        for field, heading in _SUMMARY.items():
            columns[heading] = tuple(
                _summary_cell(each, field, write) for _, _, each, write in rows
            )
    stubs = tuple(shortened(name, _LONGEST_STUB) for name, *_ in rows)
    return across(titled("Summary", result.unit), stubs, columns, factor=digits.factor)


def _summary_cell(summary: Summary, field: str, digits: numbers.Digits) -> str:
    value = getattr(summary, field)
    if field in (*summary.below_limit, *summary.above_limit):
        return ("<" if field in summary.below_limit else ">") + numbers.measured(value, digits)
    if field == "sd":
        return (
            digits.loose(value)
            if not value or value > 10.0**digits.place
            else numbers.figures(value, 2)
        )
    return digits(value)


def _censoring(view: ResultView) -> str:
    result, comparison = view.result, view.result.comparison
    n = result.n + (comparison.baseline_n if comparison else 0)
    under = result.nondetects + (comparison.baseline_nondetects if comparison else 0)
    over = result.overrange + (comparison.baseline_overrange if comparison else 0)
    if view.definition.binary:
        return (
            f"{some_of(under, n, 'outcome')} unknown, since a limit straddles the cut-off."
            if under
            else ""
        )
    return sentences(
        f"{some_of(under, n, 'value')} known only to lie below a detection limit." if under else "",
        f"{some_of(over, n, 'value')} known only to lie over the measuring range." if over else "",
        "The summary holds Kaplan-Meier (KM) estimates, which allow for that."
        if 0 < under < n
        else "",
    )


def _design(view: ResultView) -> str:
    """How the resamples were drawn."""
    dataset, result, design = view.dataset, view.result, view.result.design
    things = "pairs" if view.in_pairs else "values"
    within = (
        f" within each of {counted(design.strata or 0, 'stratum', 'strata')} ({dataset.strata})"
    )
    if design.scheme == "cluster":
        clusters = counted(design.clusters or 0, "cluster")
        text = f"The {clusters} ({dataset.cluster}) were resampled whole"
        text += within if design.strata else ""
    elif design.scheme == "strata":
        text = f"The {things} were resampled{within}"
    elif design.scheme == "block":
        text = f"The series was resampled in blocks of {design.block_length} consecutive {things}"
        text += ", a length chosen from the data" if dataset.block == "auto" else ""
    else:
        text = f"The {things} were resampled one by one"
    if result.comparison and not view.matched:
        text += ", both sides together" if design.shared else ", each side on its own"
    said = result.has_note("serial_dependence")
    neighbours = result.checks.autocorrelation if result.checks else None
    return sentences(
        f"{text}.",
        "The limits allow for dependence in time." if design.serial and not said else "",
        f"They are weighted by “{dataset.weights}”." if dataset.weights else "",
        f"The effective size is {numbers.figures(result.effective_n)}."
        if result.effective_n and not said
        else "",
        ""
        if neighbours is None
        else f"Neighbours have a correlation of {_HUNDREDTHS(neighbours)}.",
    )


def _shape_checks(view: ResultView) -> list[Remark]:
    if (checks := view.result.checks) is None or view.definition.binary:
        return []
    of = ""
    if view.of_differences:
        of = " of the differences"
    elif view.definition.paired or view.result.comparison:
        of = f" of “{view.compared if view.result.comparison else view.variable}”"
    remarks = []
    if (skewness := checks.skewness) is not None:
        tail = f"a long tail of {'high' if skewness > 0 else 'low'} values"
        size = abs(skewness)
        shape = "nearly symmetric" if size < 0.5 else "somewhat lopsided" if size < 1 else tail
        remarks.append(Remark(f"Shape{of}.", f"Skewness is {_HUNDREDTHS(skewness)}: {shape}."))
    fits = (
        f"{fit.family} {'rejected' if fit.rejected else 'not rejected'} ({fit.test},"
        f" p\xa0{_relation(numbers.p_value(fit.p_value))})"
        for fit in checks.fits
    )
    if checks.fits:
        remarks.append(Remark(f"Fit{of}.", capital("; ".join(fits)) + "."))
    return remarks


def _relation(p: str) -> str:
    return f"<\xa0{p[1:]}" if p.startswith("<") else f"=\xa0{p}"


def _formula(view: ResultView) -> str:
    result, formula = view.result, view.definition.formula
    if view.definition.logarithmic and (result.nondetects or result.overrange):
        formula = "exp(m), with m the mean of the logarithms by censored maximum likelihood"
    elif result.nondetects and not view.definition.binary and not view.definition.timed:
        formula = f"the {view.definition.label} of the Kaplan-Meier distribution"
    if view.dataset.weights:
        formula = f"the weighted form of {formula}"
    if view.contrast:
        return view.contrast.formula.format(
            formula=formula, group=view.compared, baseline=view.baseline
        )
    return formula


def _steps(view: ResultView) -> tuple[str, ...]:
    proucl = view.result.proucl
    return tuple(step.text for step in proucl.path) if proucl else ()


def _estimates(view: ResultView) -> tuple[tuple[str, str], ...]:
    result, digits = view.result, view.digits
    # The resamples take the values as independent, so their spread is less than that error.
    timed = result.has_note("serial_dependence")
    error = "Standard error, allowing for time" if timed else "Standard error"
    rows: dict[str, tuple[float | None, Callable[[float], str]]] = {
        "Point estimate": (result.estimate, digits),
        "Bootstrap mean": (result.bootstrap_mean, digits.loose),
        "Bias": (result.bias, digits.loose),
        error: (result.standard_error, digits.loose),
    }
    return tuple(
        (name, with_unit(write(value), view.unit))
        for name, (value, write) in rows.items()
        if value is not None
    )


def _estimate_remarks(view: ResultView) -> list[Remark]:
    result, remarks = view.result, []
    if result.checks and (influence := result.checks.influence) and not view.definition.binary:
        value = with_unit(numbers.measured(influence.value, view.data_digits), result.unit)
        value = value if influence.detected else f"<{value}"
        row = "" if influence.row is None else f" ({view.row(influence.row)})"
        row = f" (sample {shortened(influence.sample, 40)})" if influence.sample else row
        without = view.amount(influence.estimate_without)
        lead = "One value drives the answer." if influence.drives else "Influence."
        which = f"pair{row}" if view.in_pairs else f"value, {value}{row}"
        text = f"Without the most influential {which}, the estimate would be {without}."
        remarks.append(Remark(lead, f"{text} It has been kept." if influence.drives else text))
    if result.censored_means:
        means = listed(
            f"{with_unit(view.digits(mean), result.unit)} by {_CENSORED_MEANS.get(name, name)}"
            for name, mean in result.censored_means.items()
        )
        remarks.append(Remark("Other ways with non-detects.", f"The mean is {means}."))
    if result.undefined_replicates:
        text = (
            f"In {result.undefined_replicates:,} of the {result.resamples:,} resamples the"
            f" {view.statistic} could not be computed."
        )
        remarks.append(Remark("Undefined resamples.", text))
    return remarks
