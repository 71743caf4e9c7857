"""What `analyze` accepts, and how it refuses the rest."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from bootreport import DataError, ManifestError, analyze

VALUES = [30, 37, 36, 43, 42, 43, 43, 46, 41, 42]
BCA = {"methods": ["bca"]}


@pytest.mark.parametrize(
    "make",
    [
        tuple,
        iter,
        np.array,
        lambda x: pd.Series(x, index=x),
        lambda x: pd.Series(x, dtype="Int64"),
        lambda x: pd.DataFrame({"x": x}),
    ],
)
def test_any_column_of_numbers(make):
    assert analyze(make(VALUES), **BCA) == analyze(VALUES, **BCA)


@pytest.mark.parametrize(
    "values",
    [
        [None, *VALUES],
        [np.nan, *VALUES],
        pd.Series([pd.NA, *VALUES], dtype="Int64"),
        np.ma.masked_equal([-999, *VALUES], -999),
    ],
)
def test_missing_values_are_left_out_and_counted(values):
    result = analyze(values, **BCA)
    assert (result.n, result.estimate) == (10, pytest.approx(40.3))
    assert "1 of the 11" in result.notes[-1].text


def test_the_callers_array_is_left_alone(statistic, columns):
    data = columns(30)
    for column in data.values():
        column.flags.writeable = False
    assert analyze(statistic=statistic, **data, resamples=199).status == "ok"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"values": []}, "no numbers"),
        ({"values": ["1", "x"]}, "of numbers"),
        ({"values": [1, np.inf, 3]}, r"values\[1\] is inf"),
        ({"values": np.ones((4, 2))}, "one column"),
        ({"statistic": "proportion"}, "0 or 1"),
        ({"cluster": [1, 2]}, "cluster has 2 entries, but values has 10"),
        ({"statistic": np.sort}, "one number"),
    ],
)
def test_bad_data(arguments, words):
    with pytest.raises(DataError, match=words):
        analyze(**{"values": VALUES} | arguments)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"statistic": "meen"}, '"mean"'),
        ({"statistic": "p100"}, "not a percentile"),
        ({"level": 95}, "write 0.95"),
        ({"level": 0.999, "resamples": 999}, "needs at least 3999"),
        ({"resamples": 10**9}, "limit"),
        ({"methods": ["BCA "]}, '"bca"'),
        ({"statistic": "median", "methods": ["land"]}, "No method of land applies"),
        ({"statistic": "correlation"}, "paired_with"),
        ({"paired_with": VALUES}, "one column"),
        ({"block": 2, "cluster": VALUES}, "cannot go with"),
        ({"contrast": "ratio"}, "baseline"),
        ({"threshold": np.nan}, "finite"),
    ],
)
def test_bad_settings(arguments, words):
    with pytest.raises(ManifestError, match=words):
        analyze(VALUES, **arguments)


@pytest.mark.parametrize("name", ["mean", "trimmed_mean", np.mean])
def test_memory_does_not_grow_with_values_times_resamples(name):
    x = np.random.default_rng(0).random(20_000)
    analyze(x[:50], name, **BCA)
    tracemalloc.start()
    analyze(x, name, resamples=1999, **BCA)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.05 * x.nbytes * 1999


def test_settings_that_only_look_alike_are_not_taken_for_each_other():
    values = np.arange(30.0)
    for power in (1, 2, 3):
        found = analyze(values, lambda x, power=power: x.mean() ** power, methods=["percentile"])
        assert found.estimate == pytest.approx(14.5**power)
    analyze(values, methods=["percentile"], block=1)
    with pytest.raises(ManifestError, match="block"):
        analyze(values, methods=["percentile"], block=True)
