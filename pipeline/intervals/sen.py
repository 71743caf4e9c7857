"""Sen's line through a series, and confidence limits for its slope and its level."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ..model.numerics import dot
from ..model.samples import Floats
from ..summarize.censored import kaplan_meier
from ..summarize.serial import Batches, Dependence, dependence_of
from ..summarize.series import rank_scores, shares_beaten
from .evidence import Evidence, Limits
from .method import Method
from .pair_slopes import Series, ends_at

_FEWEST_IN_A_HALF = 5  # times
_LIKELIER, _FAR_LIKELIER = 0.5, 2  # in log likelihood


@dataclass(frozen=True)
class TrendLine:
    """Three numbers together are a lower limit, an estimate and an upper limit."""

    series: Series
    tail: float
    logarithmic: bool = False  # the series holds logarithms, and the line is a curve
    rival: TrendLine | None = None  # a curve that may be the truth, and outgrow the line

    def slope(self, allowance: Dependence) -> Floats:
        return self._widened(self._slopes, allowance)

    def or_curve(self) -> TrendLine:
        """Give the line through the logarithms, where positive values clearly decay or grow so.

        That is where the straight line ends under zero, or where it changes more than twofold and
        the curve is the likelier on both scales: by far, unless the scatter grows with the level.
        """
        times, values, sides = self.series
        if values.min() <= 0 or not math.isfinite(self._slopes[1]):
            return self
        line = self._fitted(times)
        if not line.max() > 2 * line.min():
            return self
        logs = np.log(values)
        curve = replace(self, series=self.series._replace(values=logs), logarithmic=True)
        if not math.isfinite(curve._slopes[1]):
            return self
        fits = np.array([np.exp(curve._fitted(times)), line.clip(values.min())])
        measured = sides == 0
        # Laplace's log likelihoods of curve and line: with even, then with proportional scatter.
        misfits = np.array([fits - values, np.log(fits) - logs])[..., measured]
        likelihoods = -measured.sum() * np.log(np.abs(misfits).mean(axis=-1))
        likelihoods[1] -= logs[measured].sum()
        advantages = likelihoods[:, 0] - likelihoods[:, 1]
        proportional = int(likelihoods.max(axis=-1).argmax())
        if line[-1] <= 0 or advantages.min() > (_LIKELIER if proportional else _FAR_LIKELIER):
            return curve
        return replace(self, rival=curve) if advantages.min() > -_FAR_LIKELIER else self

    def at(self, times: Floats) -> Floats:
        """Give the level, in a column for each time."""
        found = np.exp(self._at(times)) if self.logarithmic else self._at(times)
        if self.rival and self.rival._slopes[1] > 0:
            found[2] = np.maximum(found[2], self.rival.at(times)[2])
        return found

    def _at(self, times: Floats) -> Floats:
        """A straight line can end far from a series that bends. So where the later half's own line
        lies outside the limits for independent values, these take in that line's limits too.
        """
        level = self._widened(self._levels, self.allowance)
        found = self._joined(level, self.slope(self.allowance), times)
        if (half := self._later_half) is not None:
            later = half._fitted(times)
            least, _, most = self._joined(self._levels, self._slopes, times)
            astray = (times >= half.series.times[0]) & ((later < least) | (later > most))
            if astray.any():
                lower, _, upper = half._at(times[astray])
                found[0, astray] = np.minimum(found[0, astray], lower)
                found[2, astray] = np.maximum(found[2, astray], upper)
        return self._within_reach(found)

    def _joined(self, level: Floats, slope: Floats, times: Floats) -> Floats:
        """Join the limits of the level and of the slope, whose errors are independent mid-way."""
        measured = self.series.times[self.series.sides == 0]
        lever = times - measured.mean()
        swing = np.where(lever < 0, (slope - slope[1])[::-1, None], (slope - slope[1])[:, None])
        reach = np.hypot((level - level[1])[:, None], swing * lever)
        return np.asarray(level[1] + slope[1] * times + np.array([[-1], [0], [1]]) * _zeroed(reach))

    def _within_reach(self, found: Floats) -> Floats:
        """Do not follow the line below zero, nor trust it beyond all that was measured."""
        _, values, sides = self.series
        lowest, highest = values.min(), values.max()
        floor = 0 if lowest >= 0 and not self.logarithmic else -np.inf
        found[2] = np.where((sides.min() < 0) | (found[1] < floor), found[2].clip(lowest), found[2])
        if sides.max() > 0:
            found[0] = found[0].clip(None, highest)
        return np.asarray(found.clip(floor))

    def _fitted(self, times: Floats) -> Floats:
        return np.asarray(self._levels[1] + self._slopes[1] * times)

    @cached_property
    def _later_half(self) -> TrendLine | None:
        runs = self.series.runs
        if len(runs) < 2 * _FEWEST_IN_A_HALF:
            return None
        half = replace(self, series=self.series.take(slice(runs[len(runs) // 2], None)))
        return half if math.isfinite(half._slopes[1]) else None

    @cached_property
    def _z(self) -> float:
        return float(-scipy.special.ndtri(self.tail))

    @cached_property
    def _slopes(self) -> Floats:
        """Give Sen's limits for independent values, and the median between them."""
        pairs = self.series.pairs
        reach = math.ceil(self._z * math.sqrt(_variance_of_kendall(self.series)))
        ranks = pairs + np.array([-reach - 1, -1, 0, reach])
        lower, under, over, upper = ends_at(self.series, ranks).tolist()
        return np.array([lower, under / 2 + over / 2, upper])

    @cached_property
    def _levels(self) -> Floats:
        """Give the median residual, and its limits for independent values."""
        residuals = self.series.sample(self._slopes[1])
        outward, sides = np.array([-0.5, 0, 0.5]) * self._z, self.series.sides
        if not residuals.censored:
            shares = (0.5 + outward / math.sqrt(len(sides))).clip(0, 1)
            return np.asarray(np.quantile(np.sort(residuals.values), shares, method="weibull"))
        # Kaplan-Meier allows for one open side. Values open on the rarer side count as extreme.
        sign = 1 if sides.sum() <= 0 else -1
        detected = sign * sides >= 0
        values = np.where(sign * sides > 0, np.inf, sign * residuals.values)
        curve = kaplan_meier(replace(residuals, values=values, detected=detected, overrange=None))
        telling = np.count_nonzero(detected | (values <= curve.values[curve.shares >= 0.5][0]))
        shares = 0.5 + outward / math.sqrt(telling)
        # Where a share is met exactly, the two values beside it have an equal claim.
        rows = curve.shares[:-1].searchsorted(shares + np.array([[-1e-12], [1e-12]]))
        found = (curve.values[rows] / 2).sum(axis=0)
        if not curve.detected[rows[0, 0]]:
            found[0] = -np.inf
        return np.asarray(sign * found[::sign])

    @cached_property
    def allowance(self) -> Dependence:
        """Give the allowance for dependence among the ranks of the residuals."""
        scores = rank_scores(self.series.sample(self._slopes[1]))
        ranks = Batches.of(self.series.times, scores)[0].about_line()
        return dependence_of(ranks, ranks)

    def _widened(self, found: Floats, allowance: Dependence) -> Floats:
        if allowance.inflation == 1:
            return found
        own, usual = scipy.special.stdtrit(
            [allowance.freedom, len(self.series.times) - 2], self.tail
        )
        return np.asarray(
            found[1] + (found - found[1]) * math.sqrt(allowance.inflation) * own / usual
        )


class TrendEvidence(Evidence):
    """Keeps the line, which gives the estimate, the limits and the band, and is dear to find."""

    @cached_property
    def straight(self) -> TrendLine:
        return TrendLine(Series.of(self.samples[0]), self.tail)

    @cached_property
    def line(self) -> TrendLine:
        return self.straight.or_curve()

    @cached_property
    def answer(self) -> Floats:
        if self.question.statistic.locates:
            return self.line.at(self.line.series.times[-1:])[:, 0]
        # About a straight line, the bend of a curve would pass for dependence.
        return self.straight.slope(self.line.allowance)


def sen(evidence: Evidence) -> Limits:
    assert isinstance(evidence, TrendEvidence)
    return Limits(evidence.answer[None, ::2])


def _zeroed(reach: Floats) -> Floats:
    """An unbounded slope times no distance in time is no distance."""
    return np.where(np.isnan(reach), 0, reach)


def _variance_of_kendall(series: Series) -> float:
    """Give the variance of Kendall's S over all orders of the values, whatever is tied or open."""
    size = len(series.values)
    under, over = shares_beaten(series.sample())
    value_pairs = size * float((under + over).sum())
    value_triples = size**2 * float(dot(under - over, under - over)) - value_pairs
    earlier = series.runs.astype(float)
    counts, time_pairs = np.diff(earlier, append=size), 2.0 * series.pairs
    time_triples = float(dot(counts, (2 * earlier + counts - size) ** 2)) - time_pairs
    pairs = size * (size - 1)
    return (value_triples * time_triples / max(size - 2, 1) + value_pairs * time_pairs / 2) / pairs


SEN = Method(
    "sen",
    "Sen",
    "Two of the sorted slopes between pairs of values, widened for dependence in time.",
    merit="It rests on the order of the values, so skewness, outliers and non-detects do not"
    " mislead it.",
    reference="Sen (1968), JASA 63; Akritas, Murphy and LaValley (1995), JASA 90",
    rank=0,
    limits=sen,
    suits=lambda statistic: statistic.timed,
    may_be_unbounded=True,
    serial=True,
)

METHODS = (SEN,)
