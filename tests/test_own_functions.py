"""The user's own function as a statistic."""

import copy
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal, stats

import bootreport

X = np.random.default_rng(5).gamma(4, 2, 40)
FRAME = pd.DataFrame({"x": X, "y": X[::-1] / 2, "arm": ["a", "b"] * 20})


def pooled_spread(x, axis=-1):
    return x.mean(axis) / x.std()


def axis_unused(x, axis=None):
    return x.mean() / x.std()


def axis_not_kept(x, axis=-1):
    return x.mean(axis) / np.sqrt(((x - x.mean(axis)) ** 2).mean(axis))


def axis_required(x, axis):
    return x.mean(axis) / x.std(axis)


def in_place(x, axis=-1):
    x /= x.std(axis, keepdims=True)
    return x.mean(axis)


def sorts(x):
    x.sort()
    return np.array([x.mean() / x.std()])


@pytest.mark.parametrize(
    "function", [pooled_spread, axis_unused, axis_not_kept, axis_required, in_place, sorts]
)
def test_the_interval_is_that_of_the_function_of_one_sample(function):
    values = X.copy()
    result = bootreport.analyze(values, function, resamples=1999)
    expected = stats.bootstrap(
        [X], axis_required, method="percentile", rng=np.random.default_rng(1)
    )
    assert result.intervals["percentile"].bounds == approx(expected.confidence_interval, rel=0.04)
    assert result.cross_check["percentile"].agrees
    assert np.array_equal(values, X)


def test_a_sound_axis_gets_many_resamples_at_once():
    calls = []

    def counted(x, axis=-1):
        calls.append(x.shape)
        return x.mean(axis)

    bootreport.analyze(X, counted, methods="percentile")
    assert len(calls) < 200


def test_functions_are_told_apart():
    tails = [partial(np.percentile, q=q) for q in (10, 90)]
    statistics = [*tails, lambda x: x.mean(), lambda x: x.std()]
    keys = {"compare": "arm", "baseline": "a", "resamples": 199}
    report = bootreport.report(FRAME, column="x", statistics=statistics, **keys)
    names = ["percentile(q=10)", "percentile(q=90)", "statistic_1()", "statistic_2()"]
    assert report.to_frame()["statistic"].tolist() == names
    expected = [each(X[1::2]) - each(X[::2]) for each in statistics]
    assert report.to_frame()["estimate"].tolist() == approx(expected)
    assert "percentile (q=90) (" in repr(report)
    assert repr(pickle.loads(pickle.dumps(report))) == repr(report)
    assert len(copy.deepcopy(report).results[-1].replicates) == 199


def test_a_function_takes_pairs_where_its_measure_has_them():
    measure = [{"column": "x", "paired_with": "y"}]
    report = bootreport.report(
        FRAME, measure=measure, statistics=lambda x, y: (x - y).mean(), resamples=199
    )
    assert report.results[0].estimate == approx(X.mean() / 2)


def test_its_error_says_how_it_was_called():
    with pytest.raises(AttributeError, match="NumPy array"):
        bootreport.analyze(pd.Series(X), lambda x: x.median())


@pytest.mark.parametrize("memory", [0, 0.2, 0.8])
def test_a_function_of_the_order_needs_blocks(memory):
    def lag_one(x):
        return np.dot(x[1:] - x.mean(), x[:-1] - x.mean()) / len(x) / x.var()

    series = signal.lfilter([1], [1, -memory], np.random.default_rng(2).normal(size=400))
    alone = bootreport.analyze(series, lag_one, resamples=999)
    assert (alone.status, alone.notes[0].code) == ("unavailable", "depends_on_order")
    blocked = bootreport.analyze(series, lag_one, resamples=999, block=20)
    assert blocked.best.lower < memory < blocked.best.upper


def test_a_little_noise_is_no_dependence_on_order():
    noise = np.random.default_rng(3)
    result = bootreport.analyze(X, lambda x: x.mean() + 0.05 * noise.normal(), resamples=999)
    assert result.standard_error == approx(stats.sem(X), rel=0.1)


def test_an_estimate_that_no_resample_reaches_has_no_interval():
    result = bootreport.analyze(X, lambda x: len(set(x)), resamples=999)
    assert (result.estimate, result.intervals) == (len(X), {})
    assert result.notes[0].code == "resamples_miss_estimate"
