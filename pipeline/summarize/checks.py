"""Checks of what the methods assume."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from ..model.messages import message
from ..model.numerics import dot, magnitude, relative_logs
from ..model.results import Family, Fit
from ..model.samples import Floats, Ints
from .fits import MOST_TESTED, gamma_scores, rows_to_test, shapiro_wilk

# What is normal, if the values come from each family.
_SCORES: dict[Family, Callable[[Floats], Floats]] = {
    "normal": lambda values: values,
    "lognormal": lambda values: relative_logs(values)[1],
    "gamma": gamma_scores,
}
FAMILIES = tuple(_SCORES)
REJECTED_UNDER = 0.05
_SHORTEST_SERIES, _LONGEST_SERIES = 15, 200_000


def check_fits(
    values: Floats, families: Iterable[Family] = FAMILIES, counts: Ints | None = None
) -> list[tuple[Fit, ...]]:
    """Test each family that the values could come from, for each sample of a stack."""
    values = np.atleast_2d(values)
    positive = values.min() > 0
    size = values.shape[-1] if counts is None else int(counts.sum())
    drawn = MOST_TESTED if size > MOST_TESTED else None
    values = values[:, rows_to_test(size, counts)]
    fits: list[list[Fit]] = [[] for _ in values]
    for family in families:
        if positive or family == "normal":
            test = message("shapiro_wilk", family=family, drawn=drawn)
            for found, p in zip(fits, shapiro_wilk(_SCORES[family](values)).tolist(), strict=True):
                if math.isfinite(p):
                    found.append(Fit(family, "", p, p < REJECTED_UNDER, test))
    return list(map(tuple, fits))


def autocorrelation(values: Floats) -> Floats:
    """Correlate neighbouring rows. NaN where they are few, or were simply sorted by value."""
    series = np.atleast_2d(values)[:, :_LONGEST_SERIES]
    if (size := series.shape[-1]) < _SHORTEST_SERIES:
        return np.full(len(series), np.nan)
    steps = series[:, 1:] - series[:, :-1]
    in_order = (steps >= 0).all(axis=-1) | (steps <= 0).all(axis=-1)
    # Drawing in the extremes keeps two neighbouring outliers from passing for dependence.
    few = np.sort(series[:, :: max(1, size // 500)])
    low, high = few[:, few.shape[-1] // 10, None], few[:, -1 - few.shape[-1] // 10, None]
    series = np.where(low < high, np.minimum(np.maximum(series, low), high), series) - low
    series /= magnitude(series)
    series -= series.sum(axis=-1, keepdims=True) / size
    return np.where(in_order, np.nan, dot(series[:, 1:], series[:, :-1]) / dot(series, series))
