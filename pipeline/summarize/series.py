"""Times as numbers, and ranks that allow for values known only by a limit."""

import numpy as np

from ..model.samples import Floats, Sample, Times

_YEAR = np.timedelta64(31_557_600, "s")  # of 365.25 days
_COMPARISONS = 2**32  # up to 65,536 values, each is held against all the others
_FEWEST_RIVALS = 1024


def times_of(sample: Sample) -> Times:
    assert sample.times is not None
    return sample.times


def elapsed(times: Times, start: np.generic) -> Floats:
    """Count from `start`, in years where the times are dates."""
    since = np.subtract(times, start)
    return np.asarray(since / _YEAR if times.dtype.kind == "M" else since, float)


def shares_beaten(sample: Sample) -> tuple[Floats, Floats]:
    """Return the share of the values that is surely under each one, and the share surely over it.

    Their difference is Gehan's score, a rank whose mean is zero whatever a row's detection limit.
    """
    least = most = values = sample.values
    if sample.detected is not None:
        least = np.where(sample.detected, least, -np.inf)
        most = np.where(sample.detected, most, np.nextafter(values, -np.inf))
    if sample.overrange is not None:
        least = np.where(sample.overrange, np.nextafter(values, np.inf), least)
        most = np.where(sample.overrange, np.inf, most)
    counts = np.ones(len(values), np.int64) if sample.counts is None else sample.counts
    rivals = max(_COMPARISONS // len(values), _FEWEST_RIVALS)
    step = 1 if sample.size > len(values) else -(-len(values) // rivals)

    def share_under(ends: Floats, points: Floats) -> Floats:
        order = ends[::step].argsort()
        running = np.append(0, counts[::step][order].cumsum())
        return np.asarray(running[ends[::step][order].searchsorted(points)] / running[-1])

    return share_under(most, least), share_under(-least, -most)


def rank_scores(sample: Sample) -> Floats:
    under, over = shares_beaten(sample)
    return (under - over) / 2
