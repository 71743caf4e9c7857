"""Formula intervals and assumption checks against SciPy, and against their own definitions."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from bootreport import analyze
from bootreport.intervals.classical import adjusted_tail
from bootreport.summarize.gamma_fit import gamma_shape
from bootreport.summarize.goodness_of_fit import shapiro_wilk
from bootreport.summarize.skewness import l_skewness


@pytest.mark.parametrize("size", [3, 4, 5, 6, 11, 12, 55, 3000])
def test_shapiro_wilk_against_scipy(size):
    stack = np.random.default_rng(size).gamma(size, size=(20, size))
    assert shapiro_wilk(stack) == approx(stats.shapiro(stack, axis=1).pvalue, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("shape", [0.05, 0.7, 30, 1e6])
def test_the_gamma_shape_against_scipy(shape):
    x = np.random.default_rng(0).gamma(shape, size=40)
    assert gamma_shape(x) == approx(stats.gamma.fit(x, floc=0)[0], rel=1e-6)


def test_skewness_against_scipy():
    x = np.random.default_rng(0).gamma(2, size=25)
    assert analyze(x).checks.skewness == approx(stats.skew(x, bias=False))
    assert l_skewness(x) == approx(stats.lmoment(x, 3))


def test_the_soil_logs_fail_shapiro_wilk(public):
    result = analyze(public("soil_lead"), "lognormal_mean")
    (note,) = (note for note in result.notes if note.code == "not_lognormal")
    assert "p = 0.022" in note.text and note.caution


@pytest.mark.parametrize(
    ("size", "level"), [(5, 0.0086), (10, 0.0267), (15, 0.03235), (40, 0.044), (120, 0.048)]
)
def test_the_adjusted_level_is_grice_and_bains(size, level):
    assert adjusted_tail(0.05, size) == approx(level)


@pytest.mark.parametrize(("size", "sd"), [(3, 0.1), (3, 2), (8, 4), (200, 1), (20_000, 2.5)])
def test_land_against_its_density_in_the_original_angle(size, sd):
    logs = stats.zscore(np.random.default_rng(0).normal(size=size), ddof=1) * sd
    limits = analyze(np.exp(logs), methods=["land"], level=0.9, resamples=99).intervals["land"]
    for limit, expected in zip(limits.bounds, (0.95, 0.05), strict=True):
        radius = np.sqrt(((logs - np.log(limit)) ** 2).sum())
        seen = np.arcsin(np.sqrt(size) * -np.log(limit) / radius)
        angles = np.linspace(-np.pi / 2, np.pi / 2, 400_001)[1:-1]
        density = (size - 2) * np.log(np.cos(angles)) - radius * size**0.5 / 2 * np.sin(angles)
        mass = integrate.cumulative_trapezoid(np.exp(density - density.max()), initial=0)
        assert np.interp(seen, angles, mass / mass[-1]) == approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "probability"), [("median", 0.5), ("p90", 0.9), ("p12.5", 0.125)])
@pytest.mark.parametrize("size", [40, 133, 5000])
def test_order_statistics_against_scipy(name, probability, size):
    x = np.random.default_rng(size).normal(size=size)
    result = analyze(x, name, methods=["order_statistic", "interpolated"])
    expected = stats.quantile_test(x, p=probability).confidence_interval()
    assert result.intervals["order_statistic"].bounds == tuple(expected)
    lower, upper = result.intervals["interpolated"].bounds
    assert expected.low <= lower < result.estimate < upper <= expected.high


def test_a_rejected_assumption_is_marked_and_not_recommended():
    x = np.random.default_rng(0).gamma(0.4, size=80)
    result = analyze(x, methods=["land", "student_t", "percentile"])
    assert {name for name, found in result.intervals.items() if found.rejected} == {
        "land",
        "student_t",
    }
    assert result.recommended == "percentile"


def test_a_pinned_method_is_kept_with_a_caution():
    result = analyze(np.random.default_rng(0).gamma(0.4, size=80), recommend="land")
    assert result.recommended == "land"
    assert "unsound_method" in {note.code for note in result.notes}


def test_a_value_that_drives_the_answer_is_shown_and_kept():
    x = np.append(np.linspace(1, 3, 19), 90)
    result = analyze(x)
    influence = result.checks.influence
    assert (influence.value, influence.estimate_without, influence.drives) == (90, approx(2), True)
    assert result.estimate == approx(x.mean())
    assert not analyze(x[:-1]).checks.influence.drives
