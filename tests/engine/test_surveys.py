"""Totals and every answer against R's survey package. references.R prints its values."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from bootreport import DataError, analyze, report

ROWS = np.arange(60)
PLOTS = pd.DataFrame(
    {
        "x": np.exp(np.sin(ROWS**2) + ROWS // 4 % 3 / 2),
        "stratum": ROWS // 24,
        "psu": ROWS // 4,
        "factor": 1.0 + ROWS * 7 % 5 + 3 * (ROWS // 24),
        "few": 1 + ROWS % 3,
        "many": 200 * (1 + ROWS % 3),
        "inside": (ROWS // 4 % 3 != 1) & (ROWS % 5 != 0),
        "low": ROWS // 4 % 3 == 0,
        "one": 1,
        "answer": np.array(["Bus", "Car", "Walk"])[ROWS**2 % 7 % 3],
    }
)
SURVEY = {"weights": "factor", "strata": "stratum", "cluster": "psu"}
# The estimate and standard error of the total, of a subgroup's, and of a difference between two.
TOTALS = [
    ({}, (139.0914, 15.8313), (88.99874, 16.96057), (-95.59705, 20.58253)),
    ({"weights": "factor"}, (753.9746, 97.64297), (495.7672, 98.49075), (-520.6438, 120.7268)),
    ({"strata": "stratum"}, (139.0914, 15.98475), (88.99874, 17.09623), (-95.59705, 20.82077)),
    ({"cluster": "psu"}, (139.0914, 22.14083), (88.99874, 25.43027), (-95.59705, 34.91895)),
    (SURVEY, (753.9746, 140.5663), (495.7672, 179.4657), (-520.6438, 227.6042)),
    (
        {"weights": "factor", "count": "few"},
        (1525.163, 135.2158),
        (1039.016, 140.1399),
        (-1129.192, 164.6683),
    ),
    (
        {"weights": "factor", "count": "many"},
        (305032.6, 1904.295),
        (207803.3, 1973.643),
        (-225838.4, 2319.086),
    ),
]


def results(table=PLOTS, **keys):
    return report(table, **{"column": "x", "statistics": "total", "details": 0} | keys).results


def assert_agrees(result, estimate, error, within=0.025):
    assert result.estimate == approx(estimate, rel=1e-6)
    assert result.standard_error == approx(error, rel=within)
    if "clt" in result.intervals:  # which has the formula's standard error
        assert np.ptp(result.intervals["clt"].bounds) == approx(2 * 1.959964 * error, rel=1e-5)
    assert result.best.lower < estimate - 1.6 * error < estimate + 1.6 * error < result.best.upper


@pytest.mark.parametrize(("design", "whole", "subgroup", "difference"), TOTALS)
def test_totals(design, whole, subgroup, difference):
    blank = PLOTS.assign(x=PLOTS.x.where(PLOTS.inside))
    arrays = {key: PLOTS[name] for key, name in design.items()}
    _, inside, overall = results(by="inside", overall=True, **design)
    for result in (overall, analyze(PLOTS.x, "total", **arrays)):
        assert_agrees(result, *whole)
    for result in (
        inside,
        *results(where={"inside": True}, **design),
        *results(blank, **design),
        analyze(blank.x, "total", **arrays),
    ):
        assert_agrees(result, *subgroup)
    assert_agrees(*results(compare="low", baseline="False", **design), *difference)


def test_the_size_of_the_population_and_a_number_of_events():
    assert_agrees(*results(column="one", **SURVEY), 324, 6.164414)
    (events,) = results(success={"above": 2}, unit="mg/L", **SURVEY)
    assert_agrees(events, 160, 34.99714)
    assert events.unit is None


def test_a_total_that_the_design_fixes_has_no_interval():
    result = analyze(np.ones(60), "total", strata=PLOTS.stratum, weights=0.1 + PLOTS.stratum / 3)
    assert (result.status, result.estimate) == ("constant", approx(22))


def test_a_total_beside_a_mean_changes_neither_it_nor_its_threshold():
    keys = {"by": "inside", "weights": "factor", "threshold": 3}
    mean, total, *_ = results(statistics=["mean", "total"], **keys)
    assert mean.intervals == results(statistics="mean", **keys)[0].intervals
    share, events = results(statistics=["proportion", "total"], success={"above": 2}, threshold=0.1)
    assert (total.verdict, share.verdict, events.verdict) == (None, "above", None)


def test_a_total_of_values_that_are_not_negative_is_not_either():
    assert analyze([0] * 30 + [4, 90], "total").best.lower >= 0


def test_totals_of_dated_groups_can_be_compared():
    dated = PLOTS.assign(day=pd.date_range("2031-01-01", periods=60))
    (result,) = results(dated, compare="low", baseline="False", time="day")
    assert (result.status, result.estimate) == ("ok", approx(-95.59705))


@pytest.mark.parametrize(
    ("keys", "estimates", "errors"),
    [
        ({}, (0.5617284, 0.287037, 0.1512346), (0.03007454, 0.06114762, 0.04307617)),
        (
            {"where": {"inside": True}},
            (0.6165803, 0.2487047, 0.134715),
            (0.03091854, 0.04891173, 0.04003246),
        ),
        ({"statistics": "total", "success": "*"}, (182, 93, 49), (8.402381, 20.77017, 13.66016)),
    ],
)
def test_every_answer(keys, estimates, errors):
    found = results(column="answer", **{"statistics": "proportion"} | SURVEY | keys)
    assert [result.group for result in found] == [{"answer": x} for x in ("Car", "Walk", "Bus")]
    for result, estimate, error in zip(found, estimates, errors, strict=True):
        assert_agrees(result, estimate, error, within=0.2 if "where" in keys else 0.03)


def test_totals_of_skewed_values_in_few_clusters_are_covered():
    rng, held = np.random.default_rng(2), 0
    for _ in range(100):
        clusters = np.repeat(np.arange(10), 1 + rng.poisson(rng.gamma(2, 5, 10)))
        values = rng.lognormal(size=len(clusters))
        keys = {"cluster": clusters, "methods": ["guarded_t"], "resamples": 399}
        lower, upper = analyze(values, "total", **keys).best.bounds
        held += lower < 10 * 11 * np.exp(0.5) < upper
    assert held >= 90


def test_an_overall_result_takes_one_unit():
    with pytest.raises(DataError, match='`overall` would pool values in "m" and "s"'):
        results(by="low", overall=True, unit={"True": "m", "False": "s"})


def test_a_ratio_of_totals_has_the_same_limits_either_way_up():
    rng = np.random.default_rng(4)
    table = pd.DataFrame({"x": rng.lognormal(0, 1.5, 30), "site": np.arange(30) // 2})
    table["arm"] = 15 * ["a", "b"]
    keys = {"statistics": "total", "cluster": "site", "compare": "arm", "contrast": "ratio"}
    (first,), (second,) = (
        report(table, column="x", baseline=arm, details=0, **keys).results for arm in "ab"
    )
    assert first.best.bounds == approx(1 / np.array(second.best.bounds[::-1]))
