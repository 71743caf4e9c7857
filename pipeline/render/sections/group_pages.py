"""What a statistician checks of one group: the data, the assumptions and every interval."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..document import Beside, Block, Column, PageTable, Paragraph, Section, columns_of
from ..figures import selection
from ..figures.distributions import replicates_histogram
from ..figures.figure import Figure
from ..views import ResultView, Views
from ..wording import numbers
from ..wording.text import capital, counted, sentences, shortened, titled, with_unit
from . import cautions, data_columns, method_table, one_result, value_lists
from .opening import opening
from .provenance import PROUCL_CAVEATS

_HUNDREDTHS = numbers.Digits(-2)
_CENSORED_MEANS = {"ros": "Mean by robust ROS", "lognormal_mle": "Mean by a lognormal fit"}


@dataclass(frozen=True)
class GroupPages:
    """Everything about one group. Each part is made when a template first asks for it."""

    views: Views
    colour: str
    compact: bool  # it has one page among those of other groups
    said: set[Paragraph] = field(default_factory=set)  # on any page, and not to be said again

    @property
    def name(self) -> str:
        return self.views[0].group.heading

    @property
    def answers(self) -> list[dict[str, str | None]]:
        """Each statistic as finished text, for a user's template."""
        return [
            {
                "question": one_result.question(view),
                "sentence": one_result.answer(view),
                "estimate": view.text.estimate,
                "limits": view.text.limits.removeprefix("at most ").removeprefix("at least "),
                "unit": view.quantity.unit,
                "method": view.method,
                "verdict": view.result.verdict,
            }
            for view in self.views
        ]

    @cached_property
    def cautions(self) -> list[Paragraph]:
        return cautions.on_group(self.views)

    @cached_property
    def charts(self) -> list[Figure]:
        return selection.for_first_page(self.views, self.colour)

    @cached_property
    def data(self) -> Section:
        views, first = self.views, self.views[0]
        if first.empty:
            return Section("", [])
        resampled = [view for view in views if view.result.standard_error is not None]
        remarks = [Paragraph("Design.", _design(view)) for view in resampled[:1]]
        remarks += dict.fromkeys(remark for view in views for remark in _shape(view))
        remarks += self._unsaid(cautions.for_evidence(views))
        figures = selection.for_data(views, self.colour)
        fitting = (n for n in (4, 3) if len(figures) >= n and len(figures) % n < 2)
        in_row = next(fitting, 2) if self.compact or len(figures) == 3 else 2
        # A figure that is left over stands beside the remarks.
        lone = [self._sized(figure, 2) for figure in figures[: len(figures) % in_row]]
        others = [self._sized(figure, in_row) for figure in figures[len(lone) :]]
        blocks = [
            _summary(views),
            *([] if self.compact else value_lists.first_values(first, folded=True)),
            Beside([Section("", remarks), *lone]) if lone else Section("", remarks, "run-in"),
            *(Beside(others[at : at + in_row], in_row) for at in range(0, len(others), in_row)),
        ]
        return Section("The data", blocks)

    @cached_property
    def statistics(self) -> list[Section]:
        return [self._statistic(view) for view in self.views if view.result.status == "ok"]

    @property
    def page(self) -> Section:
        blocks: list[Block] = [opening([view.as_current() for view in self.views], whole=False)]
        if new := self._unsaid(self.cautions):
            blocks.append(Section("", new, "cautions"))
        blocks += [self.data, *self.statistics]
        return Section(self.name, blocks, "detail several", self.views[0].group.anchor)

    def _statistic(self, view: ResultView) -> Section:
        result, figure = view.result, replicates_histogram(view, self.colour)
        why = self._unsaid([Paragraph("", result.recommendation or "")])
        words: list[Block] = [
            Paragraph("Formula:", _formula(view), "formula"),
            _estimates(view),
            Paragraph(f"Recommended method: {view.method}.", why[0].text if why else ""),
            *_influence(view),
        ]
        remarks = [replace(x, style="note") for x in self._unsaid(method_table.remarks(view))]
        compared: list[Block] = [
            Paragraph("", sentences(_resamples(view), method_table.agreement(view)), "lead-in"),
            method_table.side_by_side(view),
            Section("", remarks, "run-in"),
        ]
        title = titled(f"{capital(view.text.interval_name)}s side by side", view.quantity.unit)
        blocks: list[Block] = [
            Beside([Section("", words), *([self._sized(figure, 2)] if figure else [])]),
            Section(title, compared, "minor"),
        ]
        if result.proucl:
            path = (step.text for step in result.proucl.path if step.code not in PROUCL_CAVEATS)
            steps = [Paragraph(f"{at}.", text) for at, text in enumerate(path, 1)]
            blocks.append(Section("How ProUCL’s rules chose", steps, "minor steps"))
        return Section(f"The {view.quantity.statistic} in detail", blocks, "statistic")

    def _unsaid(self, paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
        """Keep those that the report has not said yet."""
        new = [each for each in dict.fromkeys(paragraphs) if each not in self.said]
        self.said.update(new)
        return new

    def _sized(self, figure: Figure, in_row: int) -> Figure:
        """On a compact page the figures are lower, so that all its evidence fits."""
        height = 105 if self.compact else 150 if in_row == 2 else 125
        return replace(figure, size=(640 // in_row, height))


def _summary(views: Views) -> PageTable:
    """Summarise each side of a comparison, each column of pairs, or else the one sample."""
    first = next((v for v in views if v.result.paired_summary or v.definition.binary), views[0])
    if first.contrast:
        rows = [side.with_digits(first.text.data_digits) for side in first.sides]
        labels = [first.group.compared_cell, first.group.baseline_cell]
    else:
        second = first.result.paired_summary
        rows = [first, first.of(replace(first.result, summary=second))] if second else [first]
        rows = [row.with_digits(row.text.data_digits) for row in rows]
        labels = [first.quantity.variable, first.quantity.second][: len(rows)]
    cells = [shortened(label, 40) for label in labels]
    stub = Column(titled("Summary", first.result.unit), cells, style="label")
    censored = any(0 < row.result.nondetects < row.result.n for row in rows)
    note = "These are Kaplan-Meier estimates, which allow for the non-detects."
    note = note if censored and not first.definition.binary else ""
    return PageTable("", [stub, *columns_of(map(data_columns.summary, rows))], "numbers", (), note)


def _design(view: ResultView) -> str:
    """Say how the resamples were drawn."""
    dataset, result, design = view.dataset, view.result, view.result.design
    if design.clusters:
        how = f"The {counted(design.clusters, 'cluster')} ({dataset.cluster}) were resampled whole"
    elif design.block_length:
        how = f"The series was resampled in blocks of {design.block_length} consecutive"
        how += f" {view.sample_noun}s"
        how += ", a length chosen from the data" if dataset.block == "auto" else ""
    else:
        how = f"The {view.sample_noun}s were resampled one by one"
    if design.strata:
        how += f" within each of {counted(design.strata, 'stratum', 'strata')} ({dataset.strata})"
    if view.contrast and not view.matched:
        how += ", both sides together" if design.shared else ", each side on its own"
    said = [f"{how}."]
    if result.effective_n and not result.has_note("serial_dependence"):  # which gives it
        said.append(f"The effective size is {numbers.figures(result.effective_n)}.")
    if result.checks and (neighbours := result.checks.autocorrelation) is not None:
        said.append(f"Neighbours have a correlation of {_HUNDREDTHS(neighbours)}.")
    return sentences(*said)


def _shape(view: ResultView) -> Iterable[Paragraph]:
    """Give the skewness and the tests of fit."""
    result, checks = view.result, view.result.checks
    if checks is None or view.quantity.of_outcomes:
        return
    of = f" of “{view.quantity.variable}”" if view.definition.paired else ""
    if result.figure_data and result.figure_data.differences:
        of = " of the differences"
    elif result.comparison:
        of = f" of {view.group.compared}" + (", adjusted" if result.comparison.adjusted_for else "")
    if checks.skewness is not None:
        yield Paragraph(f"Skewness{of}:", f"{_HUNDREDTHS(checks.skewness)}.")
    if fits := [
        f"{fit.family} {'rejected' if fit.rejected else 'not rejected'}"
        f" ({fit.test}, {numbers.p_relation(fit.p_value)})"
        for fit in checks.fits
    ]:
        yield Paragraph(f"Fit{of}.", capital("; ".join(fits)) + ".")


def _formula(view: ResultView) -> str:
    result, definition, formula = view.result, view.definition, view.definition.formula
    if definition.logarithmic and (result.nondetects or result.overrange):
        formula = "exp(m), with m the mean of the logarithms by censored maximum likelihood"
    elif result.nondetects and not (definition.binary or definition.timed):
        formula = f"the {definition.label} of the Kaplan-Meier distribution"
    if view.dataset.weights:
        formula = f"the weighted form of {formula}"
    if view.contrast:
        sides = {"group": view.group.compared, "baseline": view.group.baseline}
        return view.contrast.formula.format(formula=formula, **sides)
    return formula


def _estimates(view: ResultView) -> PageTable:
    result, digits = view.result, view.text.digits
    # The resamples take the values as independent, so their spread is less than that error.
    timed = ", allowing for time" if result.has_note("serial_dependence") else ""
    others = {
        "Bootstrap mean": result.bootstrap_mean,
        "Bias": result.bias,
        f"Standard error{timed}": result.standard_error,
        **{_CENSORED_MEANS[name]: mean for name, mean in result.censored_means.items()},
    }
    rows = {} if result.estimate is None else {"Point estimate": digits(result.estimate)}
    rows |= {name: digits.loose(value) for name, value in others.items() if value is not None}
    rows = {name: with_unit(number, view.quantity.unit) for name, number in rows.items()}
    if result.geometric_sd:
        rows["Geometric SD of the data"] = numbers.figures(result.geometric_sd)
    if result.undefined_replicates:
        rows["Undefined resamples"] = f"{result.undefined_replicates:,} of {result.resamples:,}"
    columns = [Column("", list(rows), style="label"), Column("", list(rows.values()))]
    return PageTable("", columns, "estimates", widths=[170, 120])


def _influence(view: ResultView) -> list[Paragraph]:
    influence = view.result.checks and view.result.checks.influence
    if not influence or view.definition.binary:
        return []
    which = view.sample_noun
    if which == "value":
        which += f", {'' if influence.detected else '<'}{view.text.datum(influence.value)}"
    if influence.sample or influence.row is not None:
        name = influence.sample and f"sample {shortened(influence.sample, 40)}"
        which += f" ({name or view.row_name(influence.row)})"
    without = view.text.amount(influence.estimate_without)
    text = f"Without the most influential {which}, the estimate would be {without}."
    return [Paragraph("One value drives the answer." if influence.drives else "Influence.", text)]


def _resamples(view: ResultView) -> str:
    """Say what the histogram of the replicates shows."""
    result = view.result
    histogram = result.figure_data and result.figure_data.replicates
    if not histogram or result.bias is None or not result.standard_error:
        return ""
    if histogram.discrete:
        return "The resampled estimates take few distinct values, so their limits move in steps."
    edges = histogram.edges / np.abs(histogram.edges).max()
    centres, shares = (edges[1:] + edges[:-1]) / 2, histogram.densities / histogram.densities.sum()
    deviations = centres - shares @ centres
    skewness = shares @ deviations**3 / (shares @ deviations**2 or 1) ** 1.5
    form = "lie nearly symmetrically"
    if histogram.logarithmic or abs(skewness) > 0.25:
        way = "high" if histogram.logarithmic or skewness > 0 else "low"
        form = f"have a longer tail of {way} values, which a symmetric interval would not allow for"
    size = f"{abs(result.bias / result.standard_error):.1f} standard errors, too much to ignore"
    if abs(result.bias) < result.standard_error / 4:
        size = "under a quarter of the standard error"
    return f"The resampled estimates {form}. Their bias is {size}."
