"""What must hold for any data."""

import dataclasses
import json

import numpy as np
import pytest
from pytest import approx

from bootreport import analyze, stages
from bootreport.intervals.catalogue import METHODS, RANKING
from bootreport.model.samples import Group, Sample, Threshold
from bootreport.render.wording.messages import worded
from bootreport.statistics import CONTRASTS, statistic_named
from bootreport.statistics.question import Question

FAST = {"resamples": 999, "cross_check": False}
# These change when the data are shifted.
FROM_ZERO = {name for name, method in METHODS.items() if method.assumes in ("lognormal", "gamma")}


def limits(result, leaving=()):
    return {
        name: np.array(found.bounds)
        for name, found in result.intervals.items()
        if name not in leaving
    }


def test_no_two_methods_share_a_rank():
    assert sorted(RANKING) == sorted(METHODS)


@pytest.mark.parametrize("scale", [1e-110, 1e-7, 1e110])
def test_scale_equivariance(statistic, columns, scale):
    if statistic == "proportion":
        pytest.skip("zeros and ones have no scale")
    data = columns(24)
    factor = scale ** {"same": 1, "squared": 2}.get(statistic_named(statistic).unit, 0)
    usual = analyze(statistic=statistic, **data, **FAST)
    scaled = analyze(statistic=statistic, **{k: scale * x for k, x in data.items()}, **FAST)
    assert scaled.recommended == usual.recommended
    assert scaled.standard_error / factor == approx(usual.standard_error)
    for name, expected in limits(usual).items():
        assert limits(scaled)[name] / factor == approx(expected), name


@pytest.mark.parametrize(
    "name", ["mean", "median", "p90", "trimmed_mean", "sd", "variance", "iqr", "correlation"]
)
def test_shift_equivariance(name):
    # Around zero, where no method treats the data as a quantity that must stay positive.
    x, y = np.round(np.random.default_rng(1).normal(size=(2, 60)) * 1024) / 1024
    pairs = {"paired_with": x + y} if name == "correlation" else {}
    moves = 1e9 * (name not in ("sd", "variance", "iqr", "correlation"))
    usual, shifted = (analyze(x + offset, name, **pairs, **FAST) for offset in (0, 1e9))
    for method, expected in limits(usual).items():
        assert limits(shifted)[method] - moves == approx(expected, abs=1e-5), method


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("name", "mirror"),
    [("mean", "mean"), ("median", "median"), ("p80", "p20"), ("trimmed_mean",) * 2],
)
def test_negated_tied_data_give_the_mirrored_interval(name, mirror, seed):
    x = np.random.default_rng(seed).poisson(2.5, 21 + seed) + 1
    negated = limits(analyze(-x, mirror, **FAST))
    for method, found in limits(analyze(x, name, **FAST), FROM_ZERO).items():
        assert -negated[method][::-1] == approx(found), method


def test_levels_nest(statistic, columns):
    found = [
        limits(analyze(statistic=statistic, **columns(30), level=level, cross_check=False))
        for level in (0.8, 0.9, 0.95, 0.99)
    ]
    for name in found[0]:
        lower, upper = np.array([level[name] for level in found]).T
        assert list(lower) == sorted(lower, reverse=True), name
        assert list(upper) == sorted(upper), name


@pytest.mark.parametrize(("side", "other"), [("upper", "lower"), ("lower", "upper")])
def test_a_bound_is_one_end_of_the_interval_with_twice_the_tail(statistic, columns, side, other):
    bound = analyze(statistic=statistic, **columns(30), side=side, **FAST)
    both = analyze(statistic=statistic, **columns(30), level=0.9, **FAST)
    for name, found in bound.intervals.items():
        assert getattr(found, side) == approx(getattr(both.intervals[name], side)), name
        assert getattr(found, other) is None


@pytest.mark.parametrize("design", ["plain", "block", "cluster"])
def test_the_thread_count_changes_no_digit(statistic, columns, design):
    size = 20_000
    keys = {"plain": {}, "block": {"block": 3}, "cluster": {"cluster": np.arange(size) // 2}}
    one, three = (
        analyze(
            statistic=statistic,
            **columns(size),
            **keys[design],
            methods=["bca"],
            resamples=799 if statistic == "mean" else 239,
            threads=threads,
        )
        for threads in (1, 3)
    )
    assert one == three
    assert np.array_equal(one.replicates, three.replicates)


def test_the_seed_decides_the_digits():
    x = np.random.default_rng(0).gamma(2, size=20)
    assert analyze(x, seed=4) == analyze(x, seed=4) != analyze(x, seed=5)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *(("mean", m) for m in ("percentile", "basic", "normal", "bca", "bootstrap_t")),
        ("sd", "bca"),
        ("sd", "guarded_t"),
        ("iqr", "expanded_bca"),
    ],
)
def test_monte_carlo_error_matches_the_spread_over_seeds(name, method):
    x = np.random.default_rng(3).lognormal(0, 0.7, 80)
    found = [
        analyze(x, name, methods=[method], resamples=1999, seed=seed).intervals[method]
        for seed in range(300)
    ]
    spread = np.std([interval.bounds for interval in found], axis=0)
    stated = np.array([(interval.lower_mc_error, interval.upper_mc_error) for interval in found])
    assert np.sqrt((stated**2).mean(axis=0)) == approx(spread, rel=0.3, abs=1e-3)


def awkward(rng, size):
    values = [
        rng.normal(size=size),
        rng.lognormal(0, 3, size),
        rng.integers(1, 3, size),
        rng.standard_cauchy(size),
        np.where(rng.random(size) < 0.15, rng.random(size), 0),
        1e9 + rng.integers(0, 4, size),
    ][rng.integers(6)]
    return values * rng.choice([1, 1, -1, 1e-90, 1e90])


@pytest.mark.parametrize("seed", range(12))
def test_awkward_data_get_a_sound_answer_or_a_reason(statistic, seed):
    rng = np.random.default_rng([seed, len(statistic), ord(statistic[1])])
    info, size = statistic_named(statistic), rng.choice([1, 2, 3, 4, 6, 9, 14, 30])
    x, other = awkward(rng, size), awkward(rng, size)
    if info.logarithmic:
        x, other = np.abs([x, other]) + 1e-95
    if statistic == "proportion":
        x, other = x > np.median(x), other > other[0]
    designs = [{}, {}, {"block": "auto"}, {"cluster": rng.integers(5, size=size)}]
    designs += [{"strata": rng.integers(3, size=size)}, {"detected": rng.random(size) < 0.7}]
    design = [*designs, {"baseline": other}][rng.integers(5 if info.paired else 7)]
    if info.paired:
        design["paired_with"] = other
    side = rng.choice(["two-sided", "upper", "lower"]).item()
    result = analyze(x, statistic, side=side, threshold=1, **design, **FAST)

    json.dumps(dataclasses.asdict(dataclasses.replace(result, replicates=None)), allow_nan=False)
    assert result.verdict and result.decision.reason
    if result.status != "ok":
        assert result.intervals == {} and result.notes[0].text
        return
    asked = {"two-sided": slice(2), "lower": slice(1), "upper": slice(1, 2)}[side]
    if not (result.has_note("percentile_not_bounded") or result.nondetects):
        assert np.isfinite(result.best.bounds[asked]).all()
    for interval in result.intervals.values():
        lower, upper = interval.bounds
        assert lower <= upper
        assert interval.reason or (lower < upper and np.isfinite(interval.bounds[asked]).all())


@pytest.mark.parametrize("seed", range(8))
def test_any_comparison_under_any_design_gets_a_sound_answer_or_a_reason(statistic, seed):
    rng = np.random.default_rng([seed, len(statistic), ord(statistic[1])])
    info, size = statistic_named(statistic), rng.choice([2, 3, 4, 6, 9, 14, 30])
    options = {
        "clusters": lambda: rng.integers(6, size=size) + 6 * rng.integers(2),
        "strata": lambda: rng.integers(2, size=size),
        "weights": lambda: rng.lognormal(0, 2, size),
        "counts": lambda: rng.integers(1, rng.choice([4, 10**6]), size),
    }
    matched = rng.random() < 0.3
    barred = {"weights": not info.weighable, "counts": matched}
    names = [name for name in options if rng.random() < 0.3 and not barred.get(name)]

    def side():
        x, y = (awkward(rng, size) + 0.0 for _ in range(2))
        x = 1.0 * (x > x[0]) if info.binary else np.abs(x) + 1e-95 if info.logarithmic else x
        return Sample(x, paired=y if info.paired else None, **{n: options[n]() for n in names})

    contrast = rng.choice([each for each in CONTRASTS.values() if each.suits(info)])
    group = Group(side(), baseline=side(), matched=matched, thresholds=(Threshold(1),))
    result = worded(stages.analyse(group, Question(info, contrast, resamples=199, detailed=False)))
    json.dumps(dataclasses.asdict(dataclasses.replace(result, replicates=None)), allow_nan=False)
    if result.status != "ok":
        assert result.notes[0].text
    elif not result.best.reason:
        assert np.isfinite(result.best.bounds).all()
        assert result.best.lower <= result.best.upper
