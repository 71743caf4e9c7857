"""Totals of yes/no outcomes, and ratios of columns in different units."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from bootreport import report

COUNT = {"column": "spill", "success": "yes", "statistics": "total", "resamples": 499}
RATIO = {"statistics": "ratio_of_means", "resamples": 499}


def spills(events, rows):
    return ["yes"] * events + ["no"] * (rows - events)


def exact(events, rows):
    return approx(rows * np.array(stats.binomtest(events, rows).proportion_ci()), rel=1e-6)


@pytest.mark.parametrize("events", [0, 1, 3, 31])
def test_a_count_has_the_exact_binomial_limits(events):
    [found] = report(pd.DataFrame({"spill": spills(events, 31)}), **COUNT).results
    assert found.estimate == approx(events)
    assert found.best.bounds == exact(events, 31)


def test_the_count_of_a_subgroup_is_a_share_of_all_rows():
    table = pd.DataFrame({"spill": spills(0, 20) + spills(30, 30), "site": [*"a" * 20, *"b" * 30]})
    none, every = report(table, by="site", **COUNT).results
    assert (none.best.bounds, every.best.bounds) == (exact(0, 50), exact(30, 50))


@pytest.mark.parametrize(
    ("design", "population", "size", "tolerance"),
    [
        ({"strata": "region"}, 60, 60, 1e-6),
        ({"cluster": "port"}, 60, 12, 1e-6),
        # Kish's size is 1200² / (30 × 10² + 30 × 30²). Ours is one more, which is 2% here.
        ({"weights": "weight"}, 1200, 48, 0.03),
    ],
)
def test_a_count_of_zero_under_a_design_has_the_limit_of_its_effective_size(
    design, population, size, tolerance
):
    rows = np.arange(60)
    columns = {"region": rows // 20, "port": rows // 5, "weight": 10 + 20 * (rows % 2)}
    table = pd.DataFrame({name: columns[name] for name in design.values()} | {"spill": "no"})
    [found] = report(table, **design, **COUNT).results
    assert found.best.bounds == approx((0, population * (1 - 0.025 ** (1 / size))), rel=tolerance)


def test_a_weighted_count_of_most_rows_allows_for_the_error_of_the_weights_sum():
    table = pd.DataFrame({"spill": spills(8, 8), "weight": [5, 40, 10, 25, 15, 30, 20, 55]})
    [found] = report(table, weights="weight", **COUNT).results
    assert found.best.upper > 200 + 1.96 * 8**0.5 * table.weight.std()


def test_a_month_without_a_spill_meets_its_limit():
    table = pd.DataFrame({"day": pd.date_range("2031-01-01", "2031-02-28"), "spill": spills(1, 59)})
    found = report(table, time="day", period="month", threshold=10, better="lower", **COUNT)
    assert found.results[1].best.bounds == exact(0, 28)
    assert found.results[1].standing == "met"
    assert "between 0.0 and 3.5" in found.answer


def test_amounts_that_happen_to_be_zero_are_no_count():
    [found] = report(pd.DataFrame({"kg": np.zeros(31)}), statistics="total").results
    assert found.status == "constant"


def ratio_of(first, second):
    table = pd.DataFrame({first: [1, 2, 2, 4, 3, 3, 2, 3], second: [4, 5, 7, 9, 8, 7, 4, 6]})
    return report(table, column=first, paired_with=second, **RATIO)


def test_a_ratio_of_different_units_is_a_rate_and_not_held_against_one():
    found = ratio_of("Mercury (mg)", "Fish (kg)")
    assert (found.results[0].estimate, found.results[0].effect) == (approx(20 / 50), None)
    assert "(“Mercury” over “Fish”) is 0.4" in found.answer
    assert "mg per kg" in found.answer


def test_units_cancel_however_they_are_spelt():
    found = ratio_of("Methyl (ug/l)", "Mercury (µg/L)")
    assert found.results[0].effect == "lower"
    assert " per " not in found.answer
