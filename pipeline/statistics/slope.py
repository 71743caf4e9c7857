"""The least squares slope of the values on the second column."""

from typing import Any

import numpy as np

from ..bootstrap.formula import Formula, Partials, Size, variance_from
from ..bootstrap.moments import from_moments
from ..bootstrap.sandwich import Sandwich
from ..model.numerics import dot, frequencies, standardise
from ..model.samples import Floats, Ints, Sample
from ..summarize.censored import row_weights
from .definitions import Statistic


def _slope(sample: Sample) -> Formula:
    _, y_scale, ys = standardise(sample.values)
    _, x_scale, xs = standardise(sample.second)
    scale = y_scale / x_scale

    def features(rows: slice | Ints) -> list[Floats]:
        x, y = xs[:, rows], ys[:, rows]
        return [x, y, x * x, x * y]

    def value(means: Floats, size: Size) -> Floats:
        x, y, xx, xy = means
        return np.asarray(scale * (xy - x * y) / variance_from(x, xx))

    def gradient(means: Floats, value: Floats) -> tuple[Floats, Partials]:
        x, y, xx, _ = means
        slope = value / scale
        return scale / variance_from(x, xx), [2 * x * slope - y, -x, -slope, 1.0]

    centred = xs - np.average(xs, -1, frequencies(sample.weights, sample.counts), keepdims=True)
    return Formula(features, value, gradient, lambda rows: centred[:, rows] ** 2)


def robust_error(sample: Sample) -> tuple[Floats, Floats]:
    """Return the HC2 error of each sample's slope, for independent rows, and its freedom."""
    counts = row_weights(sample)
    (_, y_scale, y), (_, x_scale, x) = (standardise(np.atleast_2d(v)) for v in sample.variables)
    x, y = (v - np.average(v, -1, counts, keepdims=True) for v in (x, y))
    length = np.sqrt(dot(x * x, counts))[:, None]
    x /= length
    residuals = y - dot(x * y, counts)[:, None] * x
    loadings = np.stack([x / np.sqrt(sample.size), x * x], axis=-1)
    sandwich = Sandwich(x * residuals, x * x, loadings, counts)
    return y_scale / x_scale / length * sandwich.error[:, None], sandwich.freedom[:, None]


def _scipy_form(y: Floats, x: Floats, axis: int) -> Any:
    x = x - x.mean(axis, keepdims=True)
    return (x * (y - y.mean(axis, keepdims=True))).sum(axis) / (x * x).sum(axis)


DEFINITIONS = (
    Statistic(
        "slope",
        "slope",
        "b = Σ(xᵢ − x̄)(yᵢ − ȳ) / Σ(xᵢ − x̄)², where y is the value and x the second column",
        from_moments(_slope),
        _scipy_form,
        subject="{label} of {x} on {y}",
        unit="per_paired",
        no_effect=0.0,
        effect="relation",
        paired=True,
        is_slope=True,
        weighable=True,
        cost=(200, 1.2),
    ),
)
