"""Data that say the same in another form get the same limits, for every statistic."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal

from bootreport import analyze, report
from bootreport.statistics import statistic_named

QUICK = {"resamples": 999, "cross_check": False}


def same_limits(first, second, within):
    """`within` is a share of the width. Other draws move a resampled limit a little."""
    assert (first.recommended, first.n) == (second.recommended, second.n)
    assert first.estimate == approx(second.estimate)
    width = np.ptp(second.best.bounds)
    assert first.best.bounds == approx(second.best.bounds, abs=within * width + 1e-12)
    assert (first.effective_n or 1) == approx(second.effective_n or 1, rel=2 * within + 1e-9)


def spells(values, rng):
    """Give the rows 20 times, at which their ranks wander."""
    drift = signal.lfilter([1], [1, -0.8], rng.normal(size=len(values)))
    return drift.argsort()[values.argsort().argsort()] * 20 // len(values)


@pytest.mark.parametrize("dated", [False, True])
def test_counts_are_their_rows(statistic, columns, dated):
    rng, data = np.random.default_rng(1), columns(40)
    count = rng.integers(30, 250, 40)
    if dated:
        data["time"] = spells(data["values"], rng)
    rows = {name: column.repeat(count) for name, column in data.items()}
    counted = analyze(statistic=statistic, **data, count=count, **QUICK)
    expanded = analyze(statistic=statistic, **rows, methods=counted.recommended, **QUICK)
    same_limits(counted, expanded, within=0.1)
    assert counted.design.serial == expanded.design.serial == dated


def test_a_few_kinds_of_value_are_not_a_few_values():
    values, count = np.array([1, 2, 3, 5, 9]), np.full(5, 2000)
    counted = analyze(values, "trimmed_mean", count=count, **QUICK)
    same_limits(counted, analyze(values.repeat(count), "trimmed_mean", **QUICK), within=0.08)


@pytest.mark.parametrize("keys", [{}, {"period": "month"}])
def test_trials_are_their_outcomes(keys):
    rng, days = np.random.default_rng(2), np.datetime64("2031-03-01") + np.arange(0, 30, 2)
    trials = rng.integers(200, 2000, 15)
    events = rng.binomial(trials, rng.uniform(0.05, 0.2, 15))
    outcomes = np.concatenate([np.arange(n) < k for k, n in zip(events, trials, strict=True)])
    keys = {"column": "x", "statistics": "proportion", "time": "day", **keys}
    (short,) = report(
        pd.DataFrame({"day": days, "x": events, "n": trials}), trials="n", **keys
    ).results
    (long,) = report(pd.DataFrame({"day": days.repeat(trials), "x": outcomes}), **keys).results
    same_limits(short, long, within=1e-6)
    assert short.design.serial


@pytest.mark.parametrize("design", [None, "strata", "cluster", "time"])
def test_weights_of_one_are_no_weights(statistic, columns, design):
    if not statistic_named(statistic).weighable:
        pytest.skip("it takes no weights")
    data = columns(48) | ({design: np.arange(48) // 4} if design else {})
    plain = analyze(statistic=statistic, **data, **QUICK)
    weighted = analyze(statistic=statistic, **data, weights=np.ones(48), **QUICK)
    assert weighted.intervals == plain.intervals


def test_the_origin_and_the_scale_of_time_and_values_have_no_say(statistic, columns):
    data, definition = columns(60), statistic_named(statistic)
    times = spells(data["values"], np.random.default_rng(3))
    scale = 1 if definition.binary else 1e-40
    factor = scale ** {"same": 1, "squared": 2}.get(definition.unit, 0)
    usual = analyze(statistic=statistic, **data, time=times, **QUICK)
    scaled = {name: scale * column for name, column in data.items()}
    moved = analyze(statistic=statistic, **scaled, time=1.7e9 + 3600 * times, **QUICK)
    assert np.divide(moved.best.bounds, factor) == approx(usual.best.bounds)


@pytest.mark.parametrize(
    "name", ["mean", "median", "p90", "trimmed_mean", "sd", "iqr", "slope", "correlation"]
)
def test_the_origin_of_dated_values_has_no_say(name):
    # Around zero, where no method treats the data as a quantity that must stay positive.
    x, y = signal.lfilter([1], [1, -0.7], np.random.default_rng(4).normal(size=(2, 200)))
    definition = statistic_named(name)
    keys = {"time": np.arange(200), **QUICK} | ({"paired_with": y} if definition.paired else {})
    usual, moved = (analyze(x + origin, name, **keys) for origin in (0, 1e6))
    assert usual.design.serial
    assert np.subtract(moved.best.bounds, 1e6 * definition.locates) == approx(
        usual.best.bounds, abs=0.01
    )
