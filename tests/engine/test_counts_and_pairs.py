"""Rows that stand for several values, and groups whose rows are matched."""

import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import DataError, analyze, stages
from bootreport.model.samples import Group, Sample
from bootreport.statistics import CONTRASTS, statistic_named
from bootreport.statistics.question import Question
from bootreport.summarize.describe import summarize

QUICK = {"resamples": 1999, "cross_check": False}


def matched(after, before, name="mean", contrast="difference", **columns):
    group = Group(Sample(after, **columns), baseline=Sample(before, **columns), matched=True)
    return stages.analyse(group, Question(statistic_named(name), CONTRASTS[contrast]))


@pytest.fixture
def subjects():
    rng = np.random.default_rng(0)
    before = rng.lognormal(2, 0.8, 40)
    return before * rng.lognormal(0.2, 0.15, 40), before


def test_small_counts_give_the_digits_of_the_expanded_rows(statistic, columns):
    data, count = columns(15), np.arange(15) % 4 + 1
    rows = {name: column.repeat(count) for name, column in data.items()}
    counted = analyze(statistic=statistic, **data, count=count, **QUICK)
    expanded = analyze(statistic=statistic, **rows, **QUICK)
    assert (counted.n, counted.intervals) == (36, expanded.intervals)
    assert not counted.has_note("autocorrelation")


@pytest.mark.parametrize("design", [None, "strata", "cluster"])
def test_large_counts_agree_with_the_expanded_rows(statistic, columns, design):
    data, count = columns(60), 50 + np.arange(60) * 7 % 120
    if design:
        data[design] = np.arange(60) % 12
    rows = {name: column.repeat(count) for name, column in data.items()}
    counted = analyze(statistic=statistic, **data, count=count, **QUICK)
    expanded = analyze(statistic=statistic, **rows, resamples=599, methods=[counted.recommended])
    assert (counted.n, counted.estimate) == (expanded.n, approx(expanded.estimate))
    assert astuple(counted.summary)[:8] == approx(astuple(expanded.summary)[:8])
    assert stats.ks_2samp(counted.replicates.round(9), expanded.replicates.round(9)).pvalue > 1e-3
    assert counted.best.bounds == approx(expanded.best.bounds, abs=expanded.standard_error)


def test_forty_million_trials_need_no_row_each():
    arguments = {"values": [1, 0], "statistic": "proportion"}
    analyze(**arguments, count=[80_000, 3_920_000])
    tracemalloc.start()
    result = analyze(**arguments, count=[800_000, 39_200_000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.best.bounds == approx(stats.binomtest(800_000, 40_000_000).proportion_ci())
    assert result.standard_error == approx(np.sqrt(0.02 * 0.98 / 4e7), rel=0.03)
    assert peak < 5e6


def test_counts_past_32_bits(statistic, columns):
    result = analyze(statistic=statistic, **columns(9), count=np.arange(1, 10) * 10**9, **QUICK)
    assert result.n == 45 * 10**9
    assert result.status != "ok" or result.best.bounds == approx([result.estimate] * 2, rel=1e-3)


def test_what_needs_a_row_for_each_value_refuses_a_huge_total():
    with pytest.raises(DataError, match="add up to 30,000,000"):
        analyze([1, 2, 3], np.mean, count=[10**7] * 3)


def test_matched_means_have_the_paired_t_interval(subjects):
    result = matched(*subjects)
    expected = stats.ttest_rel(*subjects).confidence_interval()
    assert result.intervals["student_t"].bounds == approx(expected, rel=1e-12)
    assert result.comparison.baseline_estimate == approx(subjects[1].mean())


@pytest.mark.parametrize(
    ("contrast", "name"), [("difference", "mean_difference"), ("ratio", "ratio_of_means")]
)
def test_long_and_wide_form_agree(subjects, contrast, name):
    wide = analyze(subjects[0], name, paired_with=subjects[1])
    assert matched(*subjects, contrast=contrast).best.bounds == wide.best.bounds


@pytest.mark.parametrize(
    ("name", "function"),
    [("median", np.median), ("sd", stats.tstd), ("geometric_mean", stats.gmean)],
)
def test_other_statistics_resample_whole_subjects(subjects, name, function):
    after, before = subjects
    rows = np.random.default_rng(1).integers(40, size=(5000, 40))
    theirs = function(after[rows], axis=-1) - function(before[rows], axis=-1)
    result = matched(after, before, name)
    assert result.estimate == approx(function(after) - function(before))
    assert stats.ks_2samp(result.replicates.round(9), theirs.round(9)).pvalue > 1e-3
    assert np.ptp(result.best.bounds) < 0.8 * np.ptp(
        analyze(after, name, baseline=before).best.bounds
    )
    assert result.design.scheme == "independent"


def test_paired_outcomes_have_bonett_and_prices_limits():
    first, second = (
        np.repeat(cells, [80, 3, 1, 16]) * 1.0 for cells in ([1, 1, 0, 0], [1, 0, 1, 0])
    )
    gained, lost = 4 / 102, 2 / 102
    expected = stats.norm.interval(
        0.95, gained - lost, ((gained + lost - (gained - lost) ** 2) / 102) ** 0.5
    )
    assert analyze(first, "mean_difference", paired_with=second).best.bounds == approx(expected)
    assert matched(first, second, "proportion").best.bounds == approx(expected)


@pytest.mark.parametrize(("name", "no_effect"), [("mean_difference", 0), ("ratio_of_means", 1)])
def test_outcomes_that_all_agree_still_have_limits(name, no_effect):
    outcomes = np.arange(30) < 25
    lower, upper = analyze(outcomes, name, paired_with=outcomes).best.bounds
    assert lower < no_effect - 0.05 and no_effect + 0.05 < upper < no_effect + 0.2


def test_a_ratio_of_paired_outcomes_against_contingencytables():
    # Cavo and others (2012), as that R package's hybrid Wilson score interval prints them.
    first, second = (np.repeat(cells, [59, 6, 16, 80]) for cells in ([1, 1, 0, 0], [1, 0, 1, 0]))
    result = analyze(first, "ratio_of_means", paired_with=second)
    assert result.best.bounds == approx((0.7579, 0.9910), abs=1e-4)


@pytest.mark.parametrize("name", ["mean", "geometric_mean", "p95", "p10"])
@pytest.mark.parametrize("limits", [[], [0], [0, 7], [3, 12]])
def test_large_counts_with_nondetects_agree_with_the_expanded_rows(name, limits):
    values, count = np.exp(np.linspace(-1, 2, 30)), 150 + np.arange(30) * 37 % 120
    detected = ~np.isin(np.arange(30), limits)
    keys = {"statistic": name, "resamples": 1999, "cross_check": False}
    counted = analyze(values, detected=detected, count=count, **keys)
    rows = analyze(values.repeat(count), detected=detected.repeat(count), **keys)
    assert (counted.estimate, counted.recommended) == (approx(rows.estimate), rows.recommended)
    assert counted.censored_means == approx(rows.censored_means)
    assert counted.intervals.keys() == rows.intervals.keys()
    for method, interval in rows.intervals.items():
        noise = 0.4 * rows.standard_error if interval.upper_mc_error else 1e-9
        assert counted.intervals[method].bounds == approx(interval.bounds, abs=noise), method


def test_counts_with_a_nondetect_need_no_rows():
    count = np.array([1, 2, 3, 4]) * 10**9
    result = analyze([1, 2, 3, 4], detected=[False, True, True, True], count=count, resamples=999)
    assert (result.status, result.nondetects, result.estimate) == ("ok", 10**9, approx(3))
    # The non-detects may be at zero, which takes a tenth off the lower limit.
    assert result.best.bounds == approx((2.9, 3), abs=1e-4)


@pytest.mark.parametrize("has_nondetects", [False, True])
def test_the_second_column_has_a_summary_of_its_own(has_nondetects):
    first, second = np.arange(1.0, 21), np.arange(20.0) ** 2
    detected = first > 2 if has_nondetects else None
    found = analyze(first, "mean_difference", paired_with=second, detected=detected, resamples=499)
    assert (found.summary.max, found.paired_summary.max) == (20, 361)
    assert found.paired_summary.sd == approx(second.std(ddof=1))
    assert found.paired_summary.median == approx(np.median(second))


def test_pairs_are_summarized_in_the_memory_of_one_column():
    first, second = np.random.default_rng(0).lognormal(size=(2, 200_000))

    def peak(**columns):
        tracemalloc.start()
        summarize([Group(Sample(first, weights=second, **columns))])
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(paired=second) < 1.1 * peak()
