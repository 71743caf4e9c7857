"""The columns of the tables of evidence: what each sample is like, and its upper limit."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from ...model.shapes import Extent, Range
from ..document import Column
from ..views import ResultView, Views, with_shared_digits
from ..wording import numbers
from ..wording.text import capital, shortened
from .result_columns import column, estimates, extremes, number_column, sizes, units

_SUMMARY = {"min": "Min", "q1": "Q1", "median": "Median", "mean": "Mean", "q3": "Q3", "max": "Max"}
_PROUCL_FITS = (
    "Fits name the tests that pass, of which ProUCL needs one: Shapiro-Wilk (SW) and Lilliefors"
    " (L); for gamma, Anderson-Darling (AD) and Kolmogorov-Smirnov (KS)."
)
_OUR_FITS = "The fits are p-values of Shapiro-Wilk tests; under 0.05, the family is rejected."


def summaries(views: Views) -> list[Column]:
    """Give the size, the quartiles and the spread of each sample; of yes and no, only the share."""

    def cell(field: str, view: ResultView) -> str:
        summary, digits = view.result.summary, view.text.digits
        value = getattr(summary, field)
        if view.definition.binary:
            return ""
        if field in (*summary.below_limit, *summary.above_limit):
            return ("<" if field in summary.below_limit else ">") + numbers.measured(value, digits)
        if field != "sd":
            return digits(value)
        is_tiny = value and value <= 10.0**digits.place
        return numbers.figures(value, 2) if is_tiny else digits.loose(value)

    def number(field: str, view: ResultView) -> Any:
        return getattr(view.result.summary, field)

    def share(view: ResultView) -> str:
        return numbers.percent(view.result.summary.mean, 1) if view.definition.binary else ""

    return [
        column(views, "n", lambda view: f"{view.result.n:,}", lambda view: view.result.n),
        column(views, "Yes", lambda v: v.text.events(v.result.summary.mean).partition(" ")[0]),
        column(views, "Share", share, partial(number, "mean")),
        *(
            column(views, heading, partial(cell, field), partial(number, field))
            for field, heading in (_SUMMARY | {"sd": "SD"}).items()
        ),
    ]


def detects(views: Views) -> list[Column]:
    """Give what a reviewer of laboratory data checks first."""

    def extent(view: ResultView) -> Extent:
        return view.result.shapes.extent if view.result.shapes else Extent(None, None, None, None)

    def from_to(view: ResultView, ends: Range | None) -> str:
        written = (numbers.measured(end, view.text.data_digits) for end in ends or ())
        return " to ".join(dict.fromkeys(written))

    def largest(view: ResultView) -> str:
        return shortened(extent(view).largest or view.row_name(extent(view).largest_row), 40)

    return [
        column(
            views,
            "Detected",
            lambda view: f"{view.result.n - view.result.nondetects:,} of {view.result.n:,}",
            lambda view: 1 - view.result.nondetects / view.result.n,
        ),
        column(views, "Range of detects", lambda v: from_to(v, extent(v).detects)),
        column(views, "Detection limits", lambda v: from_to(v, extent(v).detection_limits)),
        column(views, "Maximum in", largest, style="text"),
    ]


def upper_limits(views: Views) -> list[Column]:
    """Give each limit with its method, the tests of fit behind that, and the maximum beside it."""
    views, first = with_shared_digits(views), views[0]
    by_proucl = first.dataset.recommend == "proucl"
    limits = number_column(views, f"{first.text.level}\xa0UCL", lambda view: view.bounds[1])
    stars = [
        "*" if v.result.summary.max < (v.bounds[1] or math.inf) < math.inf else "" for v in views
    ]
    cells = [f"{cell}{star}" for cell, star in zip(limits.cells, stars, strict=True)]
    key = "UCL: upper confidence limit." + (" * It exceeds the maximum." if any(stars) else "")
    fits = _PROUCL_FITS if by_proucl else _OUR_FITS
    return [
        units(views),
        sizes(views),
        estimates(views, capital(first.quantity.statistic)),
        replace(limits, cells=cells, style="marked", key=key),
        extremes(views, "Maximum", low=False),
        column(views, "Method", lambda view: view.method, style="text"),
        number_column(views if by_proucl else [], "bootreport’s own UCL", _our_limit),
        *(
            column(views, f"{capital(family)} fit", partial(_fit, family), key=fits)
            for family in ("normal", "gamma", "lognormal")
        ),
    ]


def _our_limit(view: ResultView) -> float | None:
    result = view.result
    ours = result.intervals.get(result.proucl.own_method) if result.proucl else result.best
    return ours.bounds[1] if ours else None


def _fit(family: str, view: ResultView) -> str:
    result = view.result
    if result.proucl:
        tests = (step.values for step in result.proucl.path if step.code == "proucl_test")
        return next((_passed(test) for test in tests if test["family"] == family), "")
    fits = result.checks.fits if result.checks else ()
    return next((numbers.p_value(fit.p_value) for fit in fits if fit.family == family), "")


def _passed(test: dict[str, Any]) -> str:
    (distance, most), squares = test["distance"], test["squares"]
    if squares:
        passes = {"AD": squares[0] <= squares[1], "KS": distance <= most}
    else:
        passes = {"SW": (test["p_value"] or 0) >= test["level"], "L": distance <= most}
    return ",\xa0".join(name for name in passes if passes[name]) or "none"
