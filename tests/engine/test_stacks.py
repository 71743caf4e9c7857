"""A group's result does not depend on the groups that it is worked on with."""

import numpy as np
import pytest

from bootreport import stages
from bootreport.manifest import Dataset
from bootreport.model.samples import Group, Sample, Threshold
from bootreport.statistics import STATISTICS
from bootreport.summarize.normal_fit import censored_normal


def samples(rng, size, statistic):
    if statistic.binary:
        return [1.0 * (rng.random(size) < chance) for chance in (0, 0.1, 0.5, 0.5, 1)]
    positive = [
        rng.lognormal(0, 2, size),
        rng.gamma(9, 1, size),
        1e9 + rng.random(size),
        1.0 + rng.poisson(0.3, size),
        np.append(np.ones(size - 1), 1e6),
        np.full(size, 0.1),
        np.cumsum(rng.random(size)),
    ]
    signed = [rng.normal(size=size), -rng.exponential(size=size), np.resize([-1.0, 1], size)]
    return positive if statistic.logarithmic else positive + signed


@pytest.mark.parametrize(
    ("size", "side", "dated"), [(4, "upper", False), (16, "two-sided", False), (24, "lower", True)]
)
@pytest.mark.parametrize(
    "name", ["p90", *(n for n, s in STATISTICS.items() if not (s.paired or s.timed))]
)
def test_groups_get_the_digits_that_they_would_alone(name, size, side, dated):
    dataset = Dataset(id="a", by=("g",), statistics=(name,), side=side, resamples=999, margin=1)
    times = np.arange(size, dtype=float) if dated else None
    groups = [
        Group(
            Sample(values, np.arange(size), times=times),
            {"g": str(at)},
            thresholds=(Threshold(0.9),),
        )
        for at, values in enumerate(
            samples(np.random.default_rng(size), size, *dataset.definitions())
        )
    ]
    alone = [stages.analyse_groups([group], dataset, pictures=False)[0] for group in groups]
    assert stages.analyse_groups(groups, dataset, pictures=False) == alone


def test_the_usual_number_of_resamples_and_sizes_that_differ():
    rng, dataset = np.random.default_rng(1), Dataset(id="a", by=("g",), statistics=("mean", "sd"))
    groups = [
        Group(Sample(rng.gamma(2, 1, 9 + 120 * (at % 3))), {"g": str(at)}) for at in range(12)
    ]
    alone = [each for group in groups for each in stages.analyse_groups([group], dataset)]
    assert stages.analyse_groups(groups, dataset) == alone


@pytest.mark.parametrize("size", [7, 37, 299])
def test_a_normal_fit_has_the_same_digits_in_a_stack(size):
    values = np.random.default_rng(size).normal(size=(400, size))
    stack = Sample(values.clip(-0.5), detected=values > -0.5)
    with np.errstate(all="ignore"):
        together = np.array(censored_normal(stack.values, stack))
        for row in range(0, 400, 9):
            one = Sample(stack.values[row], detected=stack.detected[row])
            alone = np.array(censored_normal(one.values, one))
            assert np.array_equal(alone[:, 0], together[:, row], equal_nan=True)
