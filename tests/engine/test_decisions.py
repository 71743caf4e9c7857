"""Which side is good, what is too close to call, and what several groups do to each other."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze, stages
from bootreport.decide.planning import planned
from bootreport.manifest import Dataset
from bootreport.model.messages import note
from bootreport.model.samples import Group, Sample, Threshold

FAST = {"cross_check": False, "resamples": 1999}
HIGH = [19.9, 29.6, 18.7, 24.2]  # aldicarb in EPA's Unified Guidance, against a limit of 7
MANY = np.random.default_rng(1).normal(10, 1, 40)


def results(groups, **keys):
    dataset = Dataset(id="a", **FAST, **keys)
    return stages.analyse_groups(planned(groups, dataset), dataset, pictures=False)


@pytest.mark.parametrize(
    ("threshold", "better", "verdict", "attention"),
    [
        (7, None, "above", None),
        (70, None, "too_few", None),
        (7, "lower", "above", True),
        (70, "lower", "too_few", False),
        (25, "lower", "too_few", True),
        (70, "higher", "below", True),
        (7, "higher", "too_few", False),
        (19, "higher", "too_few", True),
    ],
)
def test_few_values_guard_only_the_good_side(threshold, better, verdict, attention):
    result = analyze(HIGH, threshold=threshold, better=better, **FAST)
    assert (result.verdict, result.attention) == (verdict, attention)


@pytest.mark.parametrize(
    ("keys", "attention"),
    [
        ({"threshold": 20, "side": "upper"}, False),
        ({"threshold": MANY.mean(), "side": "upper"}, True),
        ({"threshold": 20, "side": "upper", "better": "higher"}, True),
        ({"threshold": 20, "side": "lower"}, None),
        ({"side": "upper"}, None),
        ({"baseline": MANY - 2, "better": "higher"}, False),
        ({"baseline": MANY - 2, "better": "lower"}, True),
        ({"baseline": MANY[::-1], "better": "lower"}, True),
        ({"baseline": MANY - 2}, None),
    ],
)
def test_attention_unless_shown_to_be_on_the_good_side(keys, attention):
    assert analyze(MANY, **keys, **FAST).attention is attention


def test_a_non_detect_that_may_be_on_the_bad_side_needs_attention():
    for limit, attention in ((1, False), (50, True)):
        result = analyze([2, 3, 4, limit], detected=[1, 1, 1, 0], threshold=40, better="lower")
        assert (result.verdict, result.attention) == ("too_few", attention)


def test_a_limit_at_the_threshold_is_borderline():
    keys = {"methods": ["percentile"], "resamples": 999}
    exact = analyze(MANY, methods=["percentile"], resamples=999_999, seed=7).best.upper
    result = analyze(MANY, threshold=exact, **keys)
    assert (result.verdict, result.resamples) == ("inconclusive", 15_999)
    assert result.has_note("borderline")
    assert analyze(MANY, threshold=exact + 1, **keys).resamples == 999


def test_no_two_seeds_give_opposite_verdicts():
    keys = {"methods": ["percentile"], "resamples": 999}
    exact = analyze(MANY, methods=["percentile"], resamples=999_999, seed=7).best.upper
    # One and a half Monte Carlo errors of 999 resamples, so that about one seed in 15 would differ.
    error = np.sqrt(0.025 * 0.975 / 999) / stats.norm.pdf(1.96) * stats.sem(MANY)
    for shift, verdict in ((1.5, "below"), (-1.5, "inconclusive")):
        found = [analyze(MANY, threshold=exact + shift * error, seed=s, **keys) for s in range(40)]
        assert {result.verdict for result in found} == {verdict}


def test_a_limit_at_no_effect_is_borderline():
    keys = {"methods": ["percentile"], "baseline": MANY[:20]}
    lower = analyze(MANY[20:], resamples=999_999, seed=7, **keys).best.lower
    result = analyze(MANY[20:] - lower, resamples=999, **keys)
    assert (result.effect, result.verdict) == ("unclear", None)
    assert result.has_note("borderline")


def test_digits_depend_on_the_data_and_the_seed_alone():
    groups = [Group(Sample(MANY), {"site": name}) for name in ("draft", "final")]
    expected = analyze(MANY, **FAST)
    for result in results(groups, by=("site",)):
        assert {name: found.bounds for name, found in result.intervals.items()} == {
            name: found.bounds for name, found in expected.intervals.items()
        }


@pytest.mark.parametrize(
    ("statistic", "threshold", "verdict"),
    [
        ("mean", 20, "inconclusive"),  # a skipped row may have held anything
        ("mean", 5, "above"),  # but hardly less than zero
        ("mean", 9.55, "inconclusive"),
        ("median", 20, "below"),
        ("p90", 20, "inconclusive"),
        ("sd", 20, "inconclusive"),
    ],
)
def test_skipped_rows_leave_no_verdict_that_they_could_overturn(statistic, threshold, verdict):
    keys = {"sample": Sample(MANY), "thresholds": (Threshold(threshold),)}
    whole, skipping = results([Group(**keys), Group(**keys, skipped=2)], statistics=(statistic,))
    assert whole.verdict in ("below", "above")
    assert skipping.verdict == verdict


def test_a_withheld_group_has_no_numbers_and_no_all_clear():
    group = Group(Sample(MANY), thresholds=(Threshold(20),), withheld=note("no_interval"))
    (result,) = results([group], side="upper")
    assert (result.status, result.estimate, result.intervals) == ("unavailable", None, {})
    assert (result.standing, result.verdict, result.attention) == ("withheld", None, True)
    assert result.decision.maximum is None


def test_simultaneous_intervals_share_the_chance_of_a_miss():
    parts = np.split(MANY, 4)
    groups = [Group(Sample(part), {"site": str(at)}) for at, part in enumerate(parts)]
    found = results(groups, by=("site",), simultaneous=True)
    for result, part in zip(found, parts, strict=True):
        expected = stats.ttest_1samp(part, 0).confidence_interval(1 - 0.05 / 4)
        assert result.intervals["student_t"].bounds == approx(tuple(expected))
        assert (result.level, result.family) == (0.95, 4)


def test_a_threshold_that_names_a_statistic_wins():
    thresholds = (Threshold(20), Threshold(5, "p90", "A rule"), Threshold(9, "sd"))
    found = results([Group(Sample(MANY), thresholds=thresholds)], statistics=("mean", "p90", "sd"))
    assert [(result.verdict, result.decision.source) for result in found] == [
        ("below", None),
        ("above", "A rule"),
        ("below", None),
    ]


@pytest.mark.parametrize("statistic", ["mean", "p90"])
def test_one_low_detect_among_non_detects_needs_no_attention(statistic):
    values = np.append(np.ones(19), 2.5)
    result = analyze(values, statistic, detected=values > 1, side="upper", threshold=410)
    assert (result.verdict, result.attention) == ("too_few", False)


def test_a_tail_percentile_of_long_tailed_data_holds_on_both_sides():
    rng, truth = np.random.default_rng(8), np.exp(stats.norm.ppf(0.99))
    keys = {"methods": ["interpolated", "lognormal_tolerance"], "resamples": 199}
    groups = [Group(Sample(rng.lognormal(size=200))) for _ in range(300)]
    found = stages.analyse_groups(groups, Dataset(id="a", statistics=("p99",), **keys))
    assert np.mean([result.best.lower <= truth <= result.best.upper for result in found]) > 0.93
