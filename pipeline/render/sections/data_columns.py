"""The cells of the tables of evidence: what each sample is like, and its upper limit."""

import math

from ..document import Cells, Column
from ..views import ResultView
from ..wording import numbers
from ..wording.text import capital, shortened
from .result_columns import extreme, number, shortfall, sizes


def summary(view: ResultView) -> Cells:
    """Give a sample's size, quartiles and spread; of yes and no, only the share."""
    summary, digits = view.result.summary, view.text.digits
    cells: Cells = {"n": f"{view.result.n:,}"}
    if view.definition.binary:
        # With unknown outcomes, the summary's mean is not the share that is reported.
        share = "" if view.result.nondetects else numbers.percent(summary.mean, 1)
        return cells | {"Yes": view.text.events(summary.mean), "Share": share}
    signs = dict.fromkeys(summary.below_limit, "<") | dict.fromkeys(summary.above_limit, ">")
    for field in ("min", "q1", "median", "mean", "q3", "max"):
        value, sign = getattr(summary, field), signs.get(field)
        cells[capital(field)] = sign + numbers.measured(value, digits) if sign else digits(value)
    if summary.sd and summary.sd <= 10.0**digits.place:
        return cells | {"SD": numbers.figures(summary.sd, 2)}
    return cells | {"SD": digits.loose(summary.sd)}


def detects(view: ResultView) -> Cells:
    """Give the count and the range of the detects, and the range of the detection limits."""
    result = view.result
    cells: Cells = {"Detected": f"{result.n - result.nondetects:,} of {result.n:,}"}
    if extent := result.figure_data and result.figure_data.extent:
        ranges = {"Range of detects": extent.detects, "Detection limits": extent.detection_limits}
        for heading, ends in ranges.items():
            written = (numbers.measured(end, view.text.data_digits) for end in ends or ())
            cells[heading] = " to ".join(dict.fromkeys(written))
        largest = extent.largest or view.row_name(extent.largest_row)
        cells[Column("Maximum in", style="text")] = shortened(largest, 40)
    return cells


def upper_limit(view: ResultView) -> Cells:
    """Give a limit with its method, the tests of fit behind that, and the maximum beside it."""
    result, limit = view.result, view.bounds[1]
    largest, sign = view.extreme(low=False)
    star = "*" if limit is not None and largest < limit < math.inf and sign != ">" else ""
    key = "UCL: upper confidence limit; with *, it exceeds the maximum."
    ucl = number(view, limit) + star + shortfall(view)
    cells: Cells = sizes(view) | {
        capital(view.quantity.statistic): view.text.estimate_in_cell,
        Column(f"{view.text.level}\xa0UCL", (), "marked", key): ucl,
        "Maximum": extreme(view, low=False),
        Column("Method", style="text"): view.method,
    }
    if view.dataset.recommend == "proucl":
        ours = result.intervals[result.proucl.own_method] if result.proucl else result.best
        cells["bootreport’s own UCL"] = number(view, ours.bounds[1] if ours else None)
        path = result.proucl.path if result.proucl else ()
        tests = (step.values for step in path if step.code == "proucl_test")
        fits = {test["family"]: "yes" if test["fits"] else "no" for test in tests}
        key = (
            "As in ProUCL, a family fits if it passes either Shapiro-Wilk or Lilliefors; for gamma,"
            " Anderson-Darling or Kolmogorov-Smirnov."
        )
    else:
        tested = result.checks.fits if result.checks else ()
        fits = {fit.family: numbers.p_value(fit.p_value) for fit in tested}
        key = "The fits are p-values of Shapiro-Wilk tests; under 0.05, the family is rejected."
    families = ("normal", "gamma", "lognormal")
    return cells | {Column(f"{capital(x)} fit", key=key): fits.get(x, "") for x in families}
