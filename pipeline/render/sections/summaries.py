"""The columns of the evidence on many groups: their values, and their upper limits."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

from ...model.results import Family, Summary
from ...model.shapes import Extent, Range
from ..document import Column
from ..results import Views, shared_digits
from ..wording import numbers
from ..wording.text import capital, listed, shortened
from ..wording.view import ResultView
from . import columns

SUMMARY = {
    "min": "Min",
    "q1": "Q1",
    "median": "Median",
    "mean": "Mean",
    "q3": "Q3",
    "max": "Max",
    "sd": "SD",
}


def each_side(groups: Sequence[Views]) -> list[ResultView]:
    """Give a view of each sample: of a comparison, the baseline too, before its first group."""
    sides: dict[tuple[str, ...], ResultView] = {}
    for view, *_ in groups:
        result = view.result
        if (other := result.comparison) and result.group:
            labels = result.group | {next(reversed(result.group)): other.baseline}
            baseline = replace(
                result,
                group=labels,
                n=other.baseline_n,
                nondetects=other.baseline_nondetects,
                summary=other.baseline_summary,
                shapes=None,
            )
            sides.setdefault(baseline.key, view.of(baseline))
        sides[view.key] = view
    return list(sides.values())


def of_values(views: Views, groups: Sequence[Views]) -> Iterator[Column]:
    yield from columns.units([view.result.unit or "" for view in views])
    if any(view.result.nondetects and view.judges_values for view in views):
        yield from _detects(views)
    else:
        yield Column("n", [f"{view.result.n:,}" for view in views], [v.result.n for v in views])
        formats = shared_digits(views, lambda view: view.data_digits)
        for field, title in SUMMARY.items():
            cells = [
                summary_cell(view.result.summary, field, digits)
                if not view.definition.binary
                else numbers.percent(view.result.summary.mean, 1) * (field == "mean")
                for view, digits in zip(views, formats, strict=True)
            ]
            if any(cells):
                yield Column(title, cells, [getattr(v.result.summary, field) for v in views])
    methods = {same[0].key: dict.fromkeys(v.method for v in same if v.method) for same in groups}
    cells = [listed(methods.get(view.key) or [""]) for view in views]
    if views[0].result.side != "upper" or views[0].contrast:  # or the table of limits has them
        yield Column("Method", cells, style="text")


def summary_cell(summary: Summary, field: str, digits: numbers.Digits) -> str:
    value = getattr(summary, field)
    if field in (*summary.below_limit, *summary.above_limit):
        return ("<" if field in summary.below_limit else ">") + numbers.measured(value, digits)
    if field != "sd":
        return digits(value)
    is_tiny = value and value <= 10.0**digits.place
    return numbers.figures(value, 2) if is_tiny else digits.loose(value)


def _detects(views: Views) -> Iterator[Column]:
    """What a reviewer of laboratory data checks first."""
    results = [view.result for view in views]
    extents = [r.shapes.extent if r.shapes else Extent(None, None, None, None) for r in results]

    def ranges(title: str, each: Iterable[Range | None]) -> Column:
        cells = [
            " to ".join(dict.fromkeys(numbers.measured(x, view.data_digits) for x in ends or ()))
            for view, ends in zip(views, each, strict=True)
        ]
        return Column(title, cells)

    cells = [f"{r.n - r.nondetects:,} of {r.n:,}" for r in results]
    yield Column("Detected", cells, [1 - r.nondetects / r.n for r in results])
    yield ranges("Range of detects", (each.detects for each in extents))
    yield ranges("Detection limits", (each.detection_limits for each in extents))
    places = [
        each.largest or (view.row(each.largest_row) if each.largest_row else "")
        for view, each in zip(views, extents, strict=True)
    ]
    yield Column("Maximum in", [shortened(place, 40) for place in places], style="text")


def upper_limits(views: Views) -> Iterator[Column]:
    """Each limit with its method, the tests of fit behind that, and the maximum beside it."""
    first, formats = views[0], shared_digits(views)
    yield from columns.units([view.unit for view in views if not view.empty], views)
    yield columns.sizes(views)
    yield columns.of_estimates(capital(first.statistic), views, formats)
    uppers = [view.bounds[1] for view in views]
    limits = columns.of_numbers(f"{first.level}\xa0UCL", uppers, formats)
    past = [
        upper is not None and view.result.summary.max < upper < math.inf
        for view, upper in zip(views, uppers, strict=True)
    ]
    key = ["UCL: upper confidence limit.", "* It exceeds the maximum." * any(past)]
    cells = [f"{cell}{'*' * over}" for cell, over in zip(limits.cells, past, strict=True)]
    yield replace(limits, cells=cells, style="marked", key=list(filter(None, key)))
    yield columns.extremes(views, "Maximum", low=False)
    yield Column("Method", [view.method for view in views], style="text")
    if first.dataset.recommend == "proucl":
        own = (
            v.result.intervals.get(v.second_opinion or v.result.recommended or "") for v in views
        )
        uppers = [interval.bounds[1] if interval else None for interval in own]
        yield columns.of_numbers("bootreport’s own UCL", uppers, formats)
        how = (
            "Fits name the tests that pass, of which ProUCL needs one: Shapiro-Wilk (SW) and"
            " Lilliefors (L); for gamma, Anderson-Darling (AD) and Kolmogorov-Smirnov (KS)."
        )
    else:
        how = "The fits are p-values of Shapiro-Wilk tests; under 0.05, the family is rejected."
    for family in sorted(get_args(Family), key=("normal", "gamma", "lognormal").index):
        if any(cells := [_fit(view, family) for view in views]):
            yield Column(f"{capital(family)} fit", cells, key=[how])


def _fit(view: ResultView, family: Family) -> str:
    result = view.result
    if result.proucl:
        steps = (step.values for step in result.proucl.path if step.code == "proucl_test")
        return next((_passed(x) for x in steps if x["family"] == family), "")
    fits = result.checks.fits if result.checks else ()
    return next((numbers.p_value(fit.p_value) for fit in fits if fit.family == family), "")


def _passed(test: dict[str, Any]) -> str:
    (distance, most), squares = test["distance"], test["squares"]
    if squares:
        passes = {"AD": squares[0] <= squares[1], "KS": distance <= most}
    else:
        passes = {"SW": (test["p_value"] or 0) >= test["level"], "L": distance <= most}
    return ",\xa0".join(name for name in passes if passes[name]) or "none"
