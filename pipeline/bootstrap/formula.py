"""A statistic as a formula on the means of a few features of each row."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..model.numerics import standardise
from ..model.samples import Floats, Ints, Sample

Size: TypeAlias = Floats | int
Partials: TypeAlias = Sequence[Floats | float]

CANCELLED = 1e-13  # a sum this much smaller than its terms is their rounding error


class Formula(NamedTuple):
    features: Callable[[slice | Ints], list[Floats]]  # of these rows
    value: Callable[[Floats, Size], Floats]  # from the features' means and the number of rows
    # From the means and the value: a factor, and the partial derivatives divided by it.
    # Keeping the factor apart lets them be squared at any scale.
    gradient: Callable[[Floats, Floats], tuple[Floats | float, Partials]]
    # Each row's leverage, where that does not depend on its outcome, as for a slope.
    leverage: Callable[[slice | Ints], Floats] | None = None
    summed: bool = False  # `value` and `gradient` take the features' sums for their means


def partial_by_weight(partials: Partials, means: Floats) -> Floats | float:
    """Return the derivative by the total weight, where each mean is a sum divided by that."""
    return -sum(partial * mean for partial, mean in zip(partials, means, strict=True))


def mean_formula(sample: Sample) -> Formula:
    centre, scale, x = standardise(sample.values)
    return Formula(
        lambda rows: [x[:, rows]],
        lambda means, size: centre + scale * means[0],
        lambda means, value: (scale, [1.0]),
    )


def first_two_powers(x: Floats) -> Callable[[slice | Ints], list[Floats]]:
    return lambda rows: [x[:, rows], x[:, rows] ** 2]


def variance_from(mean: Floats, mean_square: Floats) -> Floats:
    """Return the variance with divisor n, and zero where only rounding is left of it."""
    variance = mean_square - mean * mean
    variance[variance <= CANCELLED * mean_square] = 0.0
    return variance


def sum_or_zero(first: Floats, second: Floats) -> Floats:
    """Add two numbers, and return zero where only rounding is left of them."""
    total = first + second
    total[np.abs(total) <= CANCELLED * np.abs(first)] = 0.0
    return total
