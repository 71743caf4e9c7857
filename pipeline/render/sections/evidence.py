"""What a statistician checks: the data, the assumptions and every interval."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ..document import Beside, Block, Column, PageTable, Paragraph, Section, Steps
from ..figures import exhibits
from ..results import Views
from ..wording import numbers
from ..wording.text import (
    capital,
    counted,
    listed,
    quoted,
    sentences,
    shortened,
    some_of,
    titled,
    with_unit,
)
from ..wording.view import ResultView
from . import cautions, interval_tables, listing
from .interval_tables import across
from .summaries import SUMMARY, summary_cell

PROUCL_CAVEATS = ("proucl_second_hand", "proucl_other_level")  # they stand once, under Methods
_LONGEST_STUB = 40
_HUNDREDTHS = numbers.Digits(-2)
_CENSORED_MEANS = {
    "ros": "robust regression on order statistics",
    "lognormal_mle": "a censored lognormal fit",
}


def unsaid(paragraphs: Iterable[Paragraph], said: set[Paragraph]) -> list[Paragraph]:
    """Keep those that the report has not said yet."""
    new = [each for each in dict.fromkeys(paragraphs) if each not in said]
    said.update(new)
    return new


def at_a_glance(views: Views) -> list[PageTable]:
    """List the statistics of one group, where they are too many for the opening."""
    if len(views) < 4:
        return []
    columns = [
        Column("Statistic", [capital(view.statistic) for view in views], style="label"),
        Column("Estimate", [v.estimate and with_unit(v.estimate, v.unit) for v in views]),
        Column(views[0].interval_name, [view.limits or "none" for view in views]),
    ]
    if any(view.marks for view in views):
        words, tones = [view.word for view in views], [view.tone for view in views]
        columns.append(Column("Threshold", [view.threshold for view in views]))
        columns.append(Column("Verdict", words, style="verdict", tones=tones))
    return [PageTable("", columns, "groups roomy")]


def on_data(views: Views, colour: str, compact: bool, said: set[Paragraph]) -> Section:
    first = views[0]
    if first.empty:
        return Section("", [])
    remarks = [Paragraph("Limits of measurement.", text)] if (text := _censoring(first)) else []
    if resampled := [view for view in views if view.result.standard_error is not None]:
        remarks.append(Paragraph("Design.", _design(resampled[0])))
    remarks += [remark for view in views for remark in _shape_checks(view)]
    remarks = [*dict.fromkeys(remarks), *unsaid(cautions.for_evidence(views), said)]
    figures = exhibits.of_data(views, colour)
    fitting = (n for n in (4, 3) if len(figures) >= n and len(figures) % n < 2)
    in_row = next(fitting, 2) if compact or len(figures) == 3 else 2
    # A figure that is left over stands beside the remarks.
    lone = [_sized(figure, 2, compact) for figure in figures[: len(figures) % in_row]]
    others = [_sized(figure, in_row, compact) for figure in figures[len(lone) :]]
    blocks: list[Block] = [
        *_summary(views),
        *([] if compact else listing.first_values(first, True)),
    ]
    blocks.append(Beside([Section("", remarks), *lone]) if lone else Section("", remarks, "run-in"))
    blocks += [Beside(others[at : at + in_row], in_row) for at in range(0, len(others), in_row)]
    return Section("The data", blocks)


def on_statistic(view: ResultView, colour: str, compact: bool, said: set[Paragraph]) -> Section:
    result, figure = view.result, exhibits.of_replicates(view, colour)
    why = unsaid([Paragraph("", result.recommendation or "")], said)
    words: list[Block] = [
        Paragraph("Formula:", _formula(view), "formula"),
        _estimates(view),
        Paragraph(f"Recommended method: {view.method}.", why[0].text if why else ""),
        *_estimate_remarks(view),
    ]
    remarks = unsaid(interval_tables.interval_remarks(view), said)
    compared = Section(
        titled(f"{capital(view.interval_name)}s side by side", view.unit),
        [
            Paragraph("", sentences(_resamples(view), interval_tables.reading(view)), "lead-in"),
            *interval_tables.side_by_side(view),
            Section("", [replace(each, style="note") for each in remarks], "run-in"),
        ],
        "minor",
    )
    blocks: list[Block] = [
        Beside([Section("", words), *([_sized(figure, 2, compact)] if figure else [])]),
        compared,
    ]
    if result.proucl:
        steps = [step.text for step in result.proucl.path if step.code not in PROUCL_CAVEATS]
        blocks.append(Section("How ProUCL’s rules chose", [Steps(steps)], "minor"))
    if peer := interval_tables.cross_check(view):
        finding = Paragraph("", interval_tables.cross_check_finding(view), "lead-in")
        blocks.append(Section("Checked against SciPy", [finding, *peer], "minor"))
    return Section(f"The {view.statistic} in detail", blocks, "statistic")


def _sized(figure: exhibits.Figure, in_row: int, compact: bool) -> exhibits.Figure:
    """On a group's own page the figures are lower, so that all its evidence fits."""
    return replace(figure, size=(640 // in_row, 105 if compact else 150 if in_row == 2 else 125))


def _resamples(view: ResultView) -> str:
    """Say what the histogram of the replicates shows."""
    result = view.result
    shape = result.shapes and result.shapes.replicates
    if not shape or result.bias is None or not result.standard_error:
        return ""
    if shape.discrete:
        return (
            "The resampled estimates take only a few distinct values, so limits that are read from"
            " them move in steps."
        )
    edges = shape.edges / np.abs(shape.edges).max()
    centres, shares = (edges[1:] + edges[:-1]) / 2, shape.densities / shape.densities.sum()
    deviations = centres - shares @ centres
    skewness = shares @ deviations**3 / (shares @ deviations**2 or 1) ** 1.5
    if shape.logarithmic or abs(skewness) > 0.25:
        way = "high" if shape.logarithmic or skewness > 0 else "low"
        form = f"have a longer tail of {way} values, which a symmetric interval would not allow for"
    else:
        form = "lie nearly symmetrically"
    bias = result.bias / result.standard_error
    size = with_unit(view.digits.loose(result.bias), view.unit)
    centre = (
        f"Their bias, {size}, is under a quarter of the standard error."
        if abs(bias) < 0.25
        else f"Their bias, {size}, is {abs(bias):.1f} standard errors, which is too much to ignore."
    )
    return f"The resampled estimates {form}. {centre}"


def _summary(views: Views) -> list[PageTable]:
    first = next((view for view in views if view.result.paired_summary), views[0])
    result, digits = first.result, first.data_digits
    name = first.compared_label if result.comparison else first.variable
    rows = [(name, result.n, result.summary, digits)]
    if comparison := result.comparison:
        rows.append(
            (first.baseline_label, comparison.baseline_n, comparison.baseline_summary, digits)
        )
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
        for field, heading in SUMMARY.items():
            columns[heading] = tuple(summary_cell(each, field, write) for _, _, each, write in rows)
    stubs = tuple(shortened(name, _LONGEST_STUB) for name, *_ in rows)
    return across(titled("Summary", result.unit), stubs, columns, factor=digits.factor)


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


def _shape_checks(view: ResultView) -> list[Paragraph]:
    if (checks := view.result.checks) is None or view.of_outcomes:
        return []
    of = ""
    if view.of_differences:
        of = " of the differences"
    elif view.covariates:
        of = f" of {view.compared}, adjusted"
    elif view.definition.paired or view.result.comparison:
        of = f" of {view.compared if view.contrast else quoted(view.variable)}"
    remarks = []
    if (skewness := checks.skewness) is not None:
        tail = f"a long tail of {'high' if skewness > 0 else 'low'} values"
        size = abs(skewness)
        shape = "nearly symmetric" if size < 0.5 else "somewhat lopsided" if size < 1 else tail
        remarks.append(Paragraph(f"Shape{of}.", f"Skewness is {_HUNDREDTHS(skewness)}: {shape}."))
    fits = (
        f"{fit.family} {'rejected' if fit.rejected else 'not rejected'} ({fit.test},"
        f" p\xa0{_relation(numbers.p_value(fit.p_value))})"
        for fit in checks.fits
    )
    if checks.fits:
        remarks.append(Paragraph(f"Fit{of}.", capital("; ".join(fits)) + "."))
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


def _estimates(view: ResultView) -> PageTable:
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
    cells = {
        name: with_unit(write(value), view.unit)
        for name, (value, write) in rows.items()
        if value is not None
    }
    if result.geometric_sd:
        cells["Geometric SD of the data"] = numbers.figures(result.geometric_sd)
    columns = [Column("", list(cells), style="label"), Column("", list(cells.values()))]
    return PageTable("", columns, "estimates", widths=[170, 120])


def _estimate_remarks(view: ResultView) -> list[Paragraph]:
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
        remarks.append(Paragraph(lead, f"{text} It has been kept." if influence.drives else text))
    if result.censored_means:
        means = listed(
            f"{with_unit(view.digits(mean), result.unit)} by {_CENSORED_MEANS.get(name, name)}"
            for name, mean in result.censored_means.items()
        )
        remarks.append(Paragraph("Other ways with non-detects.", f"The mean is {means}."))
    if result.undefined_replicates:
        text = (
            f"In {result.undefined_replicates:,} of the {result.resamples:,} resamples the"
            f" {view.statistic} could not be computed."
        )
        remarks.append(Paragraph("Undefined resamples.", text))
    return remarks
