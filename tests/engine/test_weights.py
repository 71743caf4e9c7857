"""Weights, strata and clusters against R's survey package. references.R prints its values."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from bootreport import ManifestError, analyze, report, stages
from bootreport.model.samples import Group, Sample
from bootreport.statistics import CONTRASTS, STATISTICS, statistic_named
from bootreport.statistics.question import Question

ROWS = np.arange(60)
X, Y = np.exp(np.sin(ROWS**2) + ROWS // 4 % 3 / 2), 2 + np.cos(3 * ROWS)
WEIGHTS = 1.0 + ROWS * 7 % 5 + 3 * (ROWS // 24)
INSIDE = (ROWS // 4 % 3 != 1) & (ROWS % 5 != 0)
DESIGNS = {
    "rows": {"weights": WEIGHTS, "strata": ROWS // 24},
    "clusters": {"weights": WEIGHTS, "strata": ROWS // 24, "cluster": ROWS // 4},
}


@pytest.mark.parametrize(
    ("name", "design", "estimate", "error"),
    [
        ("mean", "rows", 2.327082, 0.2492604),
        ("mean", "clusters", 2.327082, 0.4184196),
        ("ratio_of_means", "rows", 1.152939, 0.1343022),
        ("ratio_of_means", "clusters", 1.152939, 0.201102),
        ("variance", "rows", 3.504421, 0.6143435),
        ("slope", "rows", -0.02395701, 0.3764677),
    ],
)
def test_estimates_and_standard_errors(name, design, estimate, error):
    pairs = {"paired_with": Y} if STATISTICS[name].paired else {}
    result = analyze(X, name, **pairs, **DESIGNS[design])
    assert result.estimate == approx(estimate, rel=1e-6)
    assert result.standard_error == approx(error, rel=0.04)


@pytest.mark.parametrize(
    ("design", "student_t", "share", "median"),
    [
        ("rows", (1.827947, 2.826217), (0.356903, 0.6314328), (1.192457, 2.470099)),
        ("clusters", (1.415424, 3.23874), (0.261411, 0.7282231), (0.7399114, 3.049825)),
    ],
)
def test_intervals(design, student_t, share, median):
    keys = DESIGNS[design]
    assert analyze(X, **keys).intervals["student_t"].bounds == approx(student_t, rel=1e-6)
    proportion = analyze(X > 2, "proportion", **keys)
    assert proportion.estimate == approx(0.4938272)
    assert proportion.best.bounds == approx(share, abs=0.012)
    middle = analyze(X, "median", **keys)
    assert (middle.estimate, *middle.best.bounds) == approx((1.743205, *median), rel=0.2)


def test_a_difference_whose_groups_share_clusters():
    sample = Sample(X, clusters=ROWS // 4, strata=ROWS // 24, weights=WEIGHTS)
    group = Group(sample.take(ROWS % 2 == 1), baseline=sample.take(ROWS % 2 == 0))
    result = stages.analyse(group, Question(STATISTICS["mean"], CONTRASTS["difference"]))
    expected = 0.2623132 + np.array([-1, 1]) * 1.959964 * 0.3324467
    assert result.intervals["clt"].bounds == approx(expected, rel=1e-6)


def survey(design, table=None, **keys):
    columns = DESIGNS[design] | {"x": X, "inside": INSIDE, "low": ROWS // 4 % 3 == 0}
    frame = pd.DataFrame(columns | (table or {}))
    return report(frame, column="x", **{key: key for key in DESIGNS[design]}, **keys).results


@pytest.mark.parametrize(("design", "error"), [("rows", 0.3618779), ("clusters", 0.6093523)])
def test_a_subgroup_is_drawn_from_the_whole_design(design, error):
    blank = np.where(INSIDE, X, np.nan)
    for result in (
        survey(design, where={"inside": True})[0],
        survey(design, by="inside")[1],
        survey(design, {"x": blank})[0],
        analyze(blank, **DESIGNS[design]),
    ):
        expected = 2.568742 + np.array([-1, 1]) * 1.959964 * error
        assert result.intervals["clt"].bounds == approx(expected, rel=1e-6)
        assert result.standard_error == approx(error, rel=0.15)


@pytest.mark.parametrize(("design", "error"), [("rows", 0.3523213), ("clusters", 0.405705)])
def test_two_subgroups_are_drawn_together(design, error):
    (result,) = survey(design, compare="low", baseline="False")
    expected = -1.87027 + np.array([-1, 1]) * 1.959964 * error
    assert result.intervals["clt"].bounds == approx(expected, rel=1e-5)


@pytest.mark.parametrize("size", [200, 2000])
@pytest.mark.parametrize("form", ["mean", "median", "counts"])
def test_a_subgroups_mix_of_strata_is_a_matter_of_chance(size, form):
    # Each of two strata holds one value, and half of its rows answer.
    rows, repeats = np.arange(size), 500 if form == "counts" else 1
    values = np.where(rows % 4 < 2, rows % 2, np.nan)
    keys = {"strata": rows % 2, "weights": np.ones(size), "count": np.full(size, repeats)}
    result = analyze(values, form.replace("counts", "mean"), **keys, resamples=1999)
    expected = 0.5 if form == "median" else 0.5 / np.sqrt(size * repeats)
    assert result.standard_error == approx(expected, rel=0.08)


def test_equal_weights_of_any_size_change_no_estimate_but_a_total(statistic, columns):
    data = columns(24)
    if not statistic_named(statistic).weighable:
        with pytest.raises(ManifestError, match="cannot take weights"):
            analyze(statistic=statistic, **data, weights=np.ones(24))
        return
    result = analyze(statistic=statistic, **data, weights=np.full(24, 1e200), resamples=199)
    plain = analyze(statistic=statistic, **data, methods=["percentile"], resamples=199)
    expected = (1e200 * plain.estimate, None) if statistic == "total" else (plain.estimate, 24)
    assert (result.estimate, result.effective_n) == approx(expected)


@pytest.mark.parametrize("weights", [None, np.full(240, 2)])
def test_the_effective_size_allows_for_clusters(weights):
    rng, schools = np.random.default_rng(0), np.arange(240) // 20
    values = rng.normal(3 * rng.normal(size=12)[schools])
    of_mean = values.reshape(12, 20).mean(axis=1).var(ddof=1) / 12
    result = analyze(values, cluster=schools, weights=weights, resamples=199)
    assert result.effective_n == approx(values.var(ddof=1) / of_mean)


def test_the_summary_and_the_effective_size_follow_the_weights():
    result = analyze([1, 2, 3, 4, 10], weights=[1, 1, 1, 1, 16])
    assert (result.summary.mean, result.summary.median) == approx((8.5, 10))
    assert result.effective_n == approx(20**2 / 260)


@pytest.mark.parametrize("name", ["mean", np.mean])
def test_two_clusters_a_stratum_give_an_unbiased_standard_error(name):
    totals = X.reshape(15, 2, 2).sum(axis=-1)
    result = analyze(X, name, strata=ROWS // 4, cluster=ROWS // 2, methods=["normal"])
    assert result.standard_error == approx(np.linalg.norm(np.diff(totals)) / 60, rel=0.02)


def test_a_few_heavy_rows_that_agree_do_not_pass_for_a_large_sample():
    # Four rows stand for 60% of the population, of which a third could well be events.
    strata = np.arange(64) >= 4
    keys = {"strata": strata, "weights": np.where(strata, 0.4 / 60, 0.6 / 4)}
    assert analyze(np.arange(64) >= 61, "proportion", **keys).best.upper > 0.6 / 3
