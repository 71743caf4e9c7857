"""Sen's line through a series, and confidence limits for its slope and its level.

Three numbers together are a lower limit, an estimate and an upper limit.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ..model.numerics import blend, is_constant
from ..model.samples import Floats
from ..summarize.censored import kaplan_meier, rank_scores
from ..summarize.serial import Batches, Dependence, dependence_of
from .evidence import Evidence, Limits
from .sen_slope import Series, sen_slope

_FEWEST_IN_A_HALF = 5  # times
_LIKELIER, _FAR_LIKELIER = 0.5, 2  # in log likelihood
_LONGEST_RUN = 10  # times; the line's own limits allow for a longer departure
_RUN_LEVEL = 0.002  # low, since runs of several lengths are tried on both sides


def sen(evidence: Evidence) -> Limits:
    return Limits(fit_trend(evidence)[1][None, ::2])


def fit_trend(evidence: Evidence) -> tuple["TrendLine", Floats]:
    """Return the line or curve that fits, and the three numbers of its last level or its slope."""
    series, of_level = Series.of(evidence.sample), evidence.question.statistic.locates
    floor = -np.inf if (of_level and evidence.may_cross_zero) or series.values.min() < 0 else 0
    straight = TrendLine(series, evidence.tail, floor)
    line = straight.or_curve()
    if of_level:
        return line, line.at(series.times[-1:])[:, 0]
    # About a straight line, the bend of a curve would pass for dependence.
    return line, straight.widened(straight.slope, line.dependence)


@dataclass(frozen=True)
class TrendLine:
    series: Series
    tail: float
    floor: float  # under which the line is not followed
    logarithmic: bool = False  # the series holds logarithms, and the line is a curve
    possible_curve: "TrendLine | None" = None  # a curve that may be the truth, and outgrow the line

    @cached_property
    def slope(self) -> Floats:
        """The slope, with limits for independent values."""
        return sen_slope(self.series, -scipy.special.ndtri(self.tail))

    @cached_property
    def intercept(self) -> Floats:
        """The median residual, with limits for independent values."""
        residuals, censoring = self.series.residuals(self.slope[1]), self.series.censoring
        outward = np.array([0.5, 0, -0.5]) * scipy.special.ndtri(self.tail)
        if not residuals.censored:
            shares = (0.5 + outward / math.sqrt(len(censoring))).clip(0, 1)
            return np.asarray(np.quantile(np.sort(residuals.values), shares, method="weibull"))
        # Kaplan-Meier allows for one open side. Values open on the rarer side count as extreme.
        sign = 1 if censoring.sum() <= 0 else -1
        detected = sign * censoring >= 0
        values = np.where(sign * censoring > 0, np.inf, sign * residuals.values)
        curve = kaplan_meier(replace(residuals, values=values, detected=detected, overrange=None))
        informative = detected | (values <= curve.values[curve.shares >= 0.5][0])
        shares = 0.5 + outward / math.sqrt(informative.sum())
        rows = curve.rows_around(shares)
        found = (curve.values[rows] / 2).sum(axis=0)
        if not curve.detected[rows[0, 0]]:
            found[0] = -np.inf
        return np.asarray(sign * found[::sign])

    @cached_property
    def dependence(self) -> Dependence:
        """The dependence in time among the ranks of the residuals."""
        scores = rank_scores(self.series.residuals(self.slope[1]))
        ranks = Batches.of(self.series.times, scores)[0].about_line()
        return dependence_of(ranks, ranks)

    def widened(self, found: Floats, dependence: Dependence) -> Floats:
        if dependence.inflation == 1:
            return found
        freedoms = dependence.freedom, len(self.series.times) - 2
        ratio_of_t = np.divide(*scipy.special.stdtrit(freedoms, self.tail))
        factor: float = math.sqrt(dependence.inflation) * ratio_of_t
        return np.asarray(found[1] + (found - found[1]) * factor)

    def or_curve(self) -> "TrendLine":
        """Return the line through the logarithms, where positive values clearly decay or grow so.

        The straight line must change more than twofold. It must then end under its floor, or be
        less likely on both scales: by far, unless the scatter grows with the level.
        """
        times, values, censoring = self.series
        if values.min() <= 0 or not math.isfinite(self.slope[1]):
            return self
        line, logs = self._fitted(times), np.log(values)
        curve = TrendLine(self.series._replace(values=logs), self.tail, -np.inf, logarithmic=True)
        if not (line.max() > 2 * line.min() and math.isfinite(curve.slope[1])):
            return self
        fits = np.array([np.exp(curve._fitted(times)), line.clip(values.min())])
        measured = censoring == 0
        # Laplace's log likelihoods of curve and line: with even, then with proportional scatter.
        misfits = np.array([fits - values, np.log(fits) - logs])[..., measured]
        likelihoods = -measured.sum() * np.log(np.abs(misfits).mean(axis=-1))
        likelihoods[1] -= logs[measured].sum()
        advantage = (likelihoods[:, 0] - likelihoods[:, 1]).min()
        proportional = likelihoods[1].max() > likelihoods[0].max()
        if line[-1] <= self.floor or advantage > (_LIKELIER if proportional else _FAR_LIKELIER):
            return curve
        return replace(self, possible_curve=curve) if advantage > -_FAR_LIKELIER else self

    def at(self, times: Floats) -> Floats:
        """Return the three numbers of the level, in a column for each time."""
        found = np.exp(self._level(times)) if self.logarithmic else self._level(times)
        if self.possible_curve and self.possible_curve.slope[1] > 0:
            found[2] = np.maximum(found[2], self.possible_curve.at(times)[2])
        return found

    def reach_of_last_run(self, estimate: float) -> tuple[float, float]:
        """Return how far down and up the last values go, where no possible fit explains them."""
        fits = [self, *filter(None, [self.possible_curve])]
        least = max(_reach_on_one_side(fit, -1, estimate) for fit in fits)
        return least, min(_reach_on_one_side(fit, 1, estimate) for fit in fits)

    def _level(self, times: Floats) -> Floats:
        """Return the level on the scale of the series.

        A straight line can end far from a series that bends. So if the later half's own line ends
        outside the limits for independent values, these open out to end at that line's limits.
        """
        found, end = self._band(times, self.dependence), self.series.times[-1:]
        if (half := self._later_half) is not None:
            later, (least, _, most) = half._fitted(end), self._band(end, Dependence())
            if later < least or later > most:
                share = np.interp(times, half.series.times[[0, -1]], [0, 1])
                lower, _, upper = blend(found, half._level(end), share)
                found[0], found[2] = np.fmin(found[0], lower), np.fmax(found[2], upper)
        found[2] = np.maximum(found[1], np.minimum(found[2], self._ceiling(times)))
        # The line is not relied on under a detection limit or its floor, nor over an upper limit.
        _, values, censoring = self.series
        unseen = (censoring.min() < 0) | (found[1] < self.floor)
        found[2] = np.where(unseen, found[2].clip(values.min()), found[2])
        if censoring.max() > 0:
            found[0] = found[0].clip(None, values.max())
        return found.clip(self.floor)

    def _ceiling(self, times: Floats) -> Floats:
        """Bound a falling median by the sign test, from a run of non-detects at the end."""
        needed = math.ceil(self.dependence.inflation * -math.log2(self.tail))
        last = self.series.take(slice(-needed, None))
        if self.slope[1] > 0 or len(last.values) < needed or last.censoring.max() >= 0:
            return np.full(len(times), np.inf)
        return np.where(times >= last.times[0], last.values.max(), np.inf)

    def _band(self, times: Floats, dependence: Dependence) -> Floats:
        """Join the limits of the level and of the slope, whose errors are independent mid-way."""
        level, slope = (self.widened(x, dependence)[:, None] for x in (self.intercept, self.slope))
        lever = times - self.series.times[self.series.censoring == 0].mean()
        swing = np.where(lever < 0, slope[::-1], slope) - slope[1]
        # An unbounded slope times no distance in time is no distance.
        distances = np.nan_to_num(np.hypot(level - level[1], swing * lever), posinf=np.inf)
        return np.asarray(self._fitted(times) + np.array([[-1], [0], [1]]) * distances)

    def _fitted(self, times: Floats) -> Floats:
        return np.asarray(self.intercept[1] + self.slope[1] * times)

    @cached_property
    def _later_half(self) -> "TrendLine | None":
        if len(runs := self.series.runs) < 2 * _FEWEST_IN_A_HALF:
            return None
        half = replace(self, series=self.series.take(slice(runs[len(runs) // 2], None)))
        return half if math.isfinite(half.slope[1]) else None


def _reach_on_one_side(line: TrendLine, sign: int, estimate: float) -> float:
    """Return the level of the furthest of the last values, if they have left the line on one side.

    That is the precedence test. If the least of the last k of n residuals is the m-th largest of
    all, chance does as much with the probability C(m, k) / C(n, k).
    """
    starts, rows = line.series.runs, len(line.series.times)
    middles = line.series.take(starts + np.diff(starts, append=rows) // 2)  # one row for each time
    residuals = sign * middles.residuals(line.slope[1]).values
    if is_constant(residuals, np.abs(middles.values).max()):
        return estimate
    residuals[sign * middles.censoring < 0] = -np.inf
    count = len(residuals)

    def chance(length: int) -> float:
        rank = np.count_nonzero(residuals >= residuals[-length:].min())
        return math.comb(rank, length) / math.comb(count, length)

    length = min(range(2, min(_LONGEST_RUN, count // 2) + 1), key=chance, default=count)
    if (p_value := chance(length)) > _RUN_LEVEL:
        return estimate
    # A step would pass for dependence, so that is measured before the run.
    before = replace(line, series=line.series.take(slice(starts[-length])))
    dependence = before.dependence if math.isfinite(before.slope[1]) else line.dependence
    if dependence.clear and p_value > _RUN_LEVEL**dependence.inflation:
        return estimate
    furthest = np.inf if sign in middles.censoring[-length:] else residuals[-length:].max()
    level = max(sign * furthest + line.slope[1] * middles.times[-1], line.floor)
    return float(np.exp(level) if line.logarithmic else level)
