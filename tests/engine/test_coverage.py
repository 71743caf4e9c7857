"""True coverage on small seeded simulations. `make coverage` runs the full study."""

from unittest.mock import patch

import numpy as np
import pytest
from pytest import approx
from scipy import signal

from bootreport import analyze


@patch("bootreport.intervals.coverage._MOST_SAMPLES", 0)  # the check has no say in the limits
def coverage(arguments, truth, samples, **keys):
    """Give the share of samples in which each method, and the choice among them, held."""
    rng, held = np.random.default_rng(11), {}
    for seed in range(samples):
        result = analyze(**arguments(rng), **keys, seed=seed, resamples=999, cross_check=False)
        if result.status == "ok":
            chosen = {"recommended": result.intervals[result.recommended]}
            for name, found in (result.intervals | chosen).items():
                held.setdefault(name, []).append(found.bounds[0] <= truth <= found.bounds[1])
    return {name: np.mean(outcomes) for name, outcomes in held.items()}


def series(rng, size=200):
    return signal.lfilter([1], [1, -0.8], rng.normal(size=size + 100))[100:]


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize("side", ["two-sided", "upper"])
def test_the_recommended_mean_beats_bca_on_skewed_data(side):
    held = coverage(lambda rng: {"values": rng.lognormal(size=15)}, np.exp(0.5), 200, side=side)
    assert held["recommended"] > max(0.9, held["bca"] + 0.04)


def test_the_recommended_mean_does_not_overshoot_on_normal_data():
    held = coverage(lambda rng: {"values": rng.normal(10, 2, 20)}, 10, 200)
    assert held["recommended"] == approx(0.95, abs=0.035)


@pytest.mark.parametrize(("name", "truth"), [("median", np.log(2)), ("p90", np.log(10)), ("sd", 1)])
def test_other_statistics_come_closer_than_bca(name, truth):
    held = coverage(lambda rng: {"values": rng.exponential(size=12)}, truth, 150, statistic=name)
    assert abs(held["recommended"] - 0.95) < abs(held["bca"] - 0.95) + 0.02
    assert held["recommended"] > 0.85


@pytest.mark.parametrize("limit", [0.283, 1])  # 20% and 50% of values lie under these
def test_the_upper_limit_with_nondetects_beats_kaplan_meier_t(limit):
    def arguments(rng):
        x = rng.lognormal(0, 1.5, 20)
        return {"values": np.maximum(x, limit), "detected": x >= limit}

    held = coverage(arguments, np.exp(1.125), 150, side="upper")
    assert abs(held["recommended"] - 0.95) < abs(held["student_t"] - 0.95)


def test_blocks_repair_a_series():
    ignored = coverage(lambda rng: {"values": series(rng)}, 0, 300, methods=["bca"])
    blocks = coverage(lambda rng: {"values": series(rng)}, 0, 300, block="auto")
    assert ignored["bca"] < 0.6 and blocks["recommended"] > 0.89


def test_clusters_repair_clustered_data():
    plots = np.arange(200) // 10

    def arguments(rng):
        return {"values": rng.normal(size=20)[plots] + rng.normal(size=200)}

    assert coverage(arguments, 0, 300, methods=["bca"])["bca"] < 0.7
    assert coverage(arguments, 0, 300, cluster=plots)["recommended"] > 0.91


def test_serial_dependence_is_noted_unless_a_design_allows_for_it():
    rng = np.random.default_rng(0)
    x = series(rng)
    assert "autocorrelation" in codes(analyze(x))
    for result in (analyze(x, block="auto"), analyze(rng.permutation(x)), analyze(np.sort(x))):
        assert "autocorrelation" not in codes(result)


def test_the_check_finds_the_known_coverage_of_exact_methods():
    rng = np.random.default_rng(1)
    check = analyze(rng.normal(size=40)).coverage_check
    assert check.samples >= 400 and "a normal distribution" in check.populations
    student = check.methods["student_t"]
    assert student.held == approx(0.95, abs=3 * student.error)
    assert student.held + student.too_low + student.too_high == approx(1)
    # The 4th and 12th of 15 values hold the median with chance 1 - 2 * 576 / 2**15.
    ranks = analyze(rng.normal(size=15), "median").coverage_check.methods["order_statistic"]
    assert ranks.held == approx(0.9648, abs=3 * ranks.error)


def test_the_check_says_on_which_side_a_method_misses():
    result = analyze(np.random.default_rng(2).lognormal(0, 1.5, 15))
    percentile = result.coverage_check.methods["percentile"]
    assert percentile.too_low > 0.1 > 0.03 > percentile.too_high
    assert result.intervals["percentile"].coverage == percentile.held


def test_a_skipped_check_says_why():
    result = analyze(np.random.default_rng(0).random(30_000), resamples=199)
    assert "too long" in result.coverage_check.skipped
    single = analyze([1, 2, 4, 8, 9], methods=["bca"])
    assert (single.coverage_check, single.cross_check) == (None, {})


def in_clusters(rng, sizes):
    cluster = np.arange(len(sizes)).repeat(sizes)
    return {
        "values": rng.normal(size=len(sizes))[cluster] + rng.normal(size=len(cluster)),
        "cluster": cluster,
    }


def fanning(rng):
    x = rng.exponential(size=25)
    return {"values": 2 * x + (0.3 + x) * rng.normal(size=25), "paired_with": x}


@pytest.mark.parametrize(
    ("arguments", "truth", "keys"),
    [
        (lambda rng: {"values": series(rng, 40)}, 0, {"block": "auto"}),
        (lambda rng: in_clusters(rng, [10] * 10), 1.644854 * 2**0.5, {"statistic": "p95"}),
        (lambda rng: {"values": rng.lognormal(size=20)}, (np.e - 1) ** 0.5, {"statistic": "cv"}),
        (fanning, 2, {"statistic": "slope"}),
    ],
)
def test_hard_settings_come_near_their_level(arguments, truth, keys):
    methods = ["interpolated" if keys.get("statistic") == "p95" else "guarded_t"]
    assert coverage(arguments, truth, 250, methods=methods, **keys)["recommended"] > 0.9
