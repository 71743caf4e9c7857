"""Estimates with non-detects, against SciPy's own Kaplan-Meier and censored fits."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze


def censored(seed, size=40, limits=(0.5, 1, 2)):
    rng = np.random.default_rng(seed)
    x, limit = np.round(rng.lognormal(0.3, 1, size), 1), rng.choice(limits, size)
    return np.maximum(x, limit), x >= limit


def kaplan_meier_mean(values, detected):
    """Flip the data to be right-censored; a non-detect lies just under its limit."""
    seen = detected | (values == values.min())
    curve = stats.ecdf(stats.CensoredData(-values[seen], right=-values[~seen] + 1e-9)).cdf
    return -np.diff(curve.probabilities, prepend=0) @ curve.quantiles


@pytest.mark.parametrize("seed", range(4))
def test_the_mean_against_scipy(seed):
    values, detected = censored(seed)
    result = analyze(values, detected=detected)
    assert result.estimate == approx(kaplan_meier_mean(values, detected))
    assert result.summary.max == values[detected].max()


def test_value_and_flag_are_resampled_together():
    values, detected = censored(1, 25)
    rows = np.random.default_rng(0).integers(25, size=(1000, 25))
    theirs = [kaplan_meier_mean(values[row], detected[row]) for row in rows]
    ours = analyze(values, detected=detected, methods=["percentile"]).replicates
    assert stats.ks_2samp(ours, theirs).pvalue > 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_the_lognormal_fit_against_scipy(seed):
    values, detected = censored(seed)
    logs = np.log(values)
    mean, sd = stats.norm.fit(stats.CensoredData(logs[detected], left=logs[~detected]))
    found = analyze(values, detected=detected).censored_means["lognormal_mle"]
    assert found == approx(np.exp(mean + sd**2 / 2), rel=1e-3)


def test_a_percentile_over_every_limit_is_that_of_the_uncensored_data():
    x = np.random.default_rng(0).lognormal(size=80)
    result = analyze(np.maximum(x, 0.5), "p75", detected=x >= 0.5)
    assert result.estimate == approx(np.quantile(x, 0.75))
    expected = stats.quantile_test(x, p=0.75).confidence_interval()
    assert result.intervals["order_statistic"].bounds == tuple(expected)


def test_a_percentile_among_the_nondetects_is_not_invented():
    result = analyze([1] * 9 + [2, 3, 4], "median", detected=[0] * 9 + [1] * 3)
    assert (result.status, result.estimate) == ("unavailable", None)
    assert "median" in result.summary.below_limit


@pytest.mark.parametrize("name", ["sd", "iqr", "geometric_mean", "trimmed_mean"])
def test_other_statistics_say_that_they_cannot(name):
    values, detected = censored(0)
    result = analyze(values, name, detected=detected)
    assert (result.status, result.estimate) == ("unavailable", None)
    assert "non-detects" in result.notes[0].text


def test_methods_that_need_every_value_are_not_offered():
    values, detected = censored(0)
    assert not {"land", "gamma"} & set(analyze(values, detected=detected).intervals)
    pinned = analyze(values, detected=detected, recommend="land")
    assert pinned.recommended != "land"
    assert "method_replaced" in {note.code for note in pinned.notes}


def test_a_single_detect_gives_no_interval():
    result = analyze([1] * 9 + [7], detected=[0] * 9 + [1], threshold=5)
    assert (result.status, result.verdict, result.decision.exceedances) == ("too_few", "too_few", 1)
