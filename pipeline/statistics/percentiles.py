"""Percentiles, and the distance between two of them."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..bootstrap.quantiles import from_quantiles
from ..model.samples import Floats
from .definitions import NON_NEGATIVE, Statistic


@lru_cache(maxsize=256)
def percentile(name: str, percent: float) -> Statistic:
    probability = percent / 100
    return Statistic(
        name,
        f"{_ordinal(percent)} percentile",
        f"the sorted value at position 1 + {probability:g}(n − 1), interpolated",
        from_quantiles({probability: 1}),
        lambda x, axis: _numpy_quantile(x, axis, probability),
        censorable=True,
        weighable=True,
        error_formula=None,
        locates=True,
        probabilities=(probability,),
        cost=(40, 0.0),
    )


def _numpy_quantile(x: Floats, axis: int, probability: float) -> Any:
    return np.quantile(np.sort(x, axis=axis), probability, axis=axis)  # sorting first is quicker


def _ordinal(number: float) -> str:
    text = f"{number:g}"
    if "." in text or text[-2:] in ("11", "12", "13"):
        return f"{text}th"
    return text + {"1": "st", "2": "nd", "3": "rd"}.get(text[-1], "th")


DEFINITIONS = (
    replace(
        percentile("median", 50),
        label="median",
        formula="the middle of the sorted values",
    ),
    Statistic(
        "iqr",
        "interquartile range",
        "Q3 − Q1",
        from_quantiles({0.75: 1, 0.25: -1}),
        lambda x, axis: _numpy_quantile(x, axis, 0.75) - _numpy_quantile(x, axis, 0.25),
        weighable=True,
        bounds=NON_NEGATIVE,
        error_formula=None,
        robust=True,
        probabilities=(0.25, 0.75),
        cost=(50, 0.0),
    ),
)
