"""ProUCL's rules, and its tests of fit against SciPy and against figures that it printed."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import ManifestError, analyze
from bootreport.summarize.goodness_of_fit import gamma_tests, lilliefors

# ProUCL 5.2 Technical Guide, example 2-4.
CHROMIUM = [8.7, 8.1, 11, 5.1, 12, 20, 12, 11, 13, 20, 9.8, 14]
CHROMIUM += [17, 15, 8.4, 14, 4.5, 3, 4, 11, 16.4, 7.6, 35.5, 6.1]
RULES = {"recommend": "proucl", "side": "upper", "resamples": 999, "methods": ["student_t"]}


def typical(population, size):
    return population.ppf((np.arange(size) + 0.5) / size)


def codes(notes):
    return [note.code for note in notes]


def test_passing_one_test_of_normality_is_enough():
    result = analyze(CHROMIUM, **RULES)
    assert (result.recommended, result.best.upper) == ("student_t", approx(14.38, abs=0.005))
    test, rule, provenance = result.proucl.path
    assert test.values["p_value"] < 0.01 and test.values["distance"] == approx(
        (0.134, 0.205), abs=1e-3
    )
    assert "Student t" in rule.text and "second-hand" in provenance.text
    assert result.proucl.own_method == "guarded_t" and "unsound_method" not in codes(result.notes)


def test_the_statistics_against_scipy():
    x = np.random.default_rng(0).gamma(2, size=30)
    shape, _, scale = stats.gamma.fit(x, floc=0)
    known = {"a": shape, "loc": 0, "scale": scale}
    squares = stats.goodness_of_fit(stats.gamma, x, known_params=known, n_mc_samples=1).statistic
    distance = stats.kstest(x, stats.gamma(**known).cdf).statistic
    assert [found for found, _ in gamma_tests(x, shape)] == approx([squares, distance], rel=1e-5)
    assert lilliefors(x, 0.1)[0] == approx(stats.kstest(stats.zscore(x, ddof=1), "norm").statistic)


@pytest.mark.parametrize(
    ("size", "shape", "squares", "distance"),
    [
        (6, 0.2, 0.802, 0.364),
        (15, 1, 0.763, 0.228),
        (25, 10, 0.745, 0.175),
        (500, 0.1, 1.020, 0.0462),
    ],
)
def test_critical_values_are_near_proucls(size, shape, squares, distance):
    """ProUCL's tables, as the R package EnvStats holds them."""
    found = [critical for _, critical in gamma_tests(np.arange(1.0, size + 1), shape)]
    assert found == approx([squares, distance], rel=0.015)


def two_humps(size):
    return np.append(typical(stats.norm(10), size // 2), typical(stats.norm(100), size - size // 2))


@pytest.mark.parametrize(
    ("values", "nondetects", "expected"),
    [
        (typical(stats.norm(10), 5), 0, "student_t"),
        ([1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 90], 0, None),
        (typical(stats.gamma(0.7), 49), 0, "gamma_adjusted"),
        (typical(stats.gamma(0.7), 50), 0, "gamma"),
        (typical(stats.gamma(0.3), 60), 0, "gamma_adjusted"),
        (typical(stats.lognorm(3), 27), 0, "student_t"),
        (typical(stats.lognorm(3), 28), 0, "land"),
        (typical(stats.lognorm(1), 1001), 0, "land"),
        (typical(stats.lognorm(1), 1002), 0, None),
        (two_humps(40), 0, "student_t"),
        (typical(stats.norm(10), 5), 3, "student_t"),
        (typical(stats.gamma(0.15), 11), 3, "bootstrap_t"),
        (typical(stats.gamma(0.15), 11), 4, "gamma_adjusted"),
        (typical(stats.gamma(0.3), 40), 10, "gamma"),
        (typical(stats.lognorm(3), 60), 14, None),
        (typical(stats.lognorm(3), 60), 15, "land"),
        (typical(stats.lognorm(1.45, loc=0.05), 70), 4, "student_t"),
        (two_humps(40), 5, "student_t"),
    ],
)
def test_each_line_of_the_rules(values, nondetects, expected):
    detected = np.arange(len(values) + nondetects) < len(values)
    result = analyze(np.append(values, [min(values)] * nondetects), detected=detected, **RULES)
    assert result.proucl.method == expected
    assert result.recommended == (expected or "guarded_t")
    assert ("proucl_silent" in codes(result.notes)) == (expected is None)
    assert all(step.text for step in result.proucl.path)


def test_a_verdict_that_differs_from_ours_is_a_caution():
    x = typical(stats.lognorm(3), 27)
    student = x.mean() + stats.t.ppf(0.95, 26) * stats.sem(x)
    result = analyze(x, threshold=1.1 * student, **RULES)
    assert (result.verdict, result.proucl.own_verdict) == ("below", "inconclusive")
    assert (result.notes[0].code, result.notes[0].caution) == ("proucl_differs", True)
    assert "proucl_differs" not in codes(analyze(x, threshold=100 * student, **RULES).notes)


def test_the_rules_are_only_for_a_plain_mean_or_a_percentile():
    for keys in ({"statistic": "sd"}, {"cluster": np.arange(24) // 2}, {"baseline": CHROMIUM}):
        with pytest.raises(ManifestError, match="proucl"):
            analyze(CHROMIUM, recommend="proucl", **keys)


def test_a_median_is_not_replaced_by_that_of_a_fitted_family():
    result = analyze(CHROMIUM, "median", recommend="proucl", side="upper", resamples=999)
    assert result.estimate == np.median(CHROMIUM) and result.proucl is None
