"""Print the tables of critical values in `summarize/goodness_of_fit.py`, from simulated samples."""

from collections.abc import Callable

import numpy as np

from bootreport.summarize.gamma_fit import gamma_scores
from bootreport.summarize.goodness_of_fit import (
    SHAPES,
    SIZES,
    anderson_darling,
    largest_distance,
    standard_scores,
)

VALUES = 600_000  # in each cell
FEWEST_SAMPLES = 10_000


def simulated(scores: Callable[[tuple[int, int]], np.ndarray]) -> list[np.ndarray]:
    return [scores((max(VALUES // size, FEWEST_SAMPLES), size)) for size in SIZES]


def distance(scores: np.ndarray) -> np.ndarray:
    return largest_distance(scores) * np.sqrt(scores.shape[-1])


def row(
    statistic: Callable[[np.ndarray], np.ndarray], stacks: list[np.ndarray], level: float
) -> tuple[float, ...]:
    return tuple(round(float(np.nanquantile(statistic(each), 1 - level)), 3) for each in stacks)


def main() -> None:
    rng = np.random.default_rng(1)
    normal = simulated(lambda size: standard_scores(rng.normal(size=size)))
    print("_NORMAL_DISTANCES =", {level: row(distance, normal, level) for level in (0.01, 0.1)})
    squares, distances = [], []
    for shape in SHAPES:
        gamma = simulated(lambda size, shape=shape: gamma_scores(rng.gamma(shape, size=size)))
        squares.append(row(anderson_darling, gamma, 0.05))
        distances.append(row(distance, gamma, 0.05))
    print("_GAMMA_SQUARES =", tuple(squares))
    print("_GAMMA_DISTANCES =", tuple(distances))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main()
