"""What the coverage studies measure of a method in one cell, beside the standard method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

HEADER = (
    "| Study | Method | Coverage | Worst | Upper bound | Worst | Unbounded | Coverage if bounded"
    " | Width | Power | Score |\n|---|---" + "|--:" * 9 + "|"
)
# Power is the share of intervals that exclude a value so many true standard errors from the truth,
# on either side. For an exact normal interval at 95% that is 80%.
_FALSE_VALUE = 2.8
_FEWEST_BOUNDED = 0.2  # of a cell's samples, for its width and score to count


class Figures(NamedTuple):
    """In percent; but the median width and the mean interval score are over the standard's."""

    coverage: float
    upper: float  # the coverage of a one-sided limit
    unbounded: float  # also where there is no interval
    if_bounded: float
    width: float
    power: float
    score: float


def figures(
    limits: np.ndarray, standard: np.ndarray, estimates: np.ndarray, truth: float, level: float
) -> Figures:
    """Limits have a row for each sample: the lower, the upper, and the one-sided upper one."""
    lower, upper, bound = np.where(np.isnan(limits), [-np.inf, np.inf, np.inf], limits).T
    held, bounded = (lower <= truth) & (truth <= upper), np.isfinite(upper - lower)
    error = np.ptp(np.quantile(estimates[np.isfinite(estimates)], [0.025, 0.975])) / 3.92
    excluded = [
        (lower > false) | (upper < false)
        for false in truth + error * _FALSE_VALUE * np.array([-1, 1])
    ]
    both = bounded & np.isfinite(standard[:, :2]).all(axis=-1)
    width = score = if_bounded = np.nan
    if both.mean() >= _FEWEST_BOUNDED:
        own, usual = (each[both, :2].T for each in (limits, standard))
        width = np.median(own[1] - own[0]) / np.median(usual[1] - usual[0])
        score = _interval_score(*own, truth, level) / _interval_score(*usual, truth, level)
        if_bounded = 100 * held[bounded].mean()
    shares = [100 * np.mean(each) for each in (held, truth <= bound, ~bounded, excluded)]
    return Figures(*shares[:3], if_bounded, width, shares[3], score)


def _interval_score(lower: np.ndarray, upper: np.ndarray, truth: float, level: float) -> float:
    """Give the mean of the width plus 2/α times any miss (Gneiting and Raftery, 2007)."""
    miss = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
    return np.mean(upper - lower + 2 / (1 - level) * miss)


def summary(cells: Sequence[Figures]) -> Figures:
    """Average over cells; the ratios geometrically."""
    table = np.ma.masked_invalid(cells)
    means, ratios = table.mean(axis=0).filled(np.nan), np.ma.exp(np.ma.log(table).mean(axis=0))
    ratios = Figures(*ratios.filled(np.nan))
    return Figures(*means)._replace(width=ratios.width, score=ratios.score)


def row(study: str, method: str, cells: Sequence[Figures]) -> str:
    mean, worst = summary(cells), Figures(*np.min(cells, axis=0))
    return (
        f"| {study} | {method} | {mean.coverage:.1f} | {worst.coverage:.0f} | {mean.upper:.1f}"
        f" | {worst.upper:.0f} | {mean.unbounded:.0f} | {mean.if_bounded:.1f} | {mean.width:.2f}"
        f" | {mean.power:.0f} | {mean.score:.2f} |"
    ).replace("| nan ", "| ")
