"""Values known only by a limit, against SciPy's Kaplan-Meier and censored fits."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze, report, stages
from bootreport.bootstrap.designs import design_of
from bootreport.bootstrap.streams import Stream
from bootreport.intervals.catalogue import METHODS
from bootreport.intervals.evidence import Evidence
from bootreport.model.samples import Group, Sample, Threshold
from bootreport.render.wording.messages import worded
from bootreport.render.wording.messages.methods import method_label
from bootreport.statistics import CONTRASTS, statistic_named
from bootreport.statistics.nondetects import mean_pseudo_values, pseudo_logs
from bootreport.statistics.question import Question

BACTERIA = "<1 21.3 48 >2419.6 88.2 35 >2419.6 60.2 110 >2419.6 44.1 25.9"


def written(text, **columns):
    cells = text.split()
    values = np.array([float(cell.lstrip("<>")) for cell in cells])
    signs = np.array([cell[0] for cell in cells])
    return Sample(values, detected=signs != "<", overrange=signs == ">", **columns).take(
        slice(None)
    )


def between(values, low, high, **columns):
    flags = {"detected": values >= low, "overrange": values > high}
    return Sample(np.clip(values, low, high), **flags, **columns).take(slice(None))


def ask(sample, name="mean", threshold=None, baseline=None, contrast="difference", **keys):
    thresholds = () if threshold is None else (Threshold(threshold),)
    compared = None if baseline is None else CONTRASTS[contrast]
    question = Question(statistic_named(name), compared, resamples=999, **keys)
    return worded(stages.analyse(Group(sample, baseline=baseline, thresholds=thresholds), question))


def lognormal_fit(sample):
    logs, over = np.log(sample.values), sample.overrange
    data = stats.CensoredData(
        logs[sample.detected & ~over], left=logs[~sample.detected], right=logs[over]
    )
    return stats.norm.fit(data)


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


def test_a_percentile_among_the_nondetects_is_bounded_and_not_invented():
    result = ask(written("<1 " * 11 + "2 3"), "median", threshold=10)
    assert (result.estimate, result.estimate_range, result.verdict) == (None, (None, 1), "below")
    assert "median" in result.summary.below_limit


def test_a_percentile_among_the_values_over_a_limit():
    result = ask(written(">200 " * 11 + "2 3"), "median", threshold=100)
    assert (result.estimate, result.estimate_range, result.verdict) == (None, (200, None), "above")
    assert result.best.upper is None


def test_a_percentile_among_several_limits_is_kaplan_meiers():
    values, detected = censored(2)
    curve = stats.ecdf(stats.CensoredData(-values[detected], right=-values[~detected] + 1e-9)).cdf
    expected = -curve.quantiles[curve.probabilities > 0.5][0]
    assert analyze(values, "median", detected=detected).estimate == approx(expected)


def test_a_median_that_no_limit_touches_is_exact():
    x = np.random.default_rng(0).lognormal(size=40)
    result = ask(between(x, 0.4, 3), "median")
    assert (result.estimate, result.estimate_range) == (approx(np.median(x)), None)
    assert result.intervals["order_statistic"].bounds == tuple(
        stats.quantile_test(x).confidence_interval()
    )
    assert {"mean", "max"} <= set(result.summary.above_limit) <= {"p90", "mean", "max"}


@pytest.mark.parametrize("name", ["sd", "iqr", "lognormal_mean", "trimmed_mean"])
@pytest.mark.parametrize(("sign", "words"), [("<", "non-detects"), (">", "values over a limit")])
def test_other_statistics_say_that_they_cannot(name, sign, words):
    result = ask(written(f"{sign}5 3 4 8 9 12"), name)
    assert (result.status, result.estimate) == ("unavailable", None)
    assert words in result.notes[0].text


def test_kaplan_meier_gamma_and_land_limits_are_those_that_proucl_prints(public):
    values, detected = public("oahu_arsenic")
    result = analyze(values, detected=detected, side="upper")
    uppers = [result.intervals[name].upper for name in ("gamma", "gamma_adjusted", "land")]
    assert uppers == approx([1.246, 1.27, 1.155], abs=0.003)
    assert method_label(result, "gamma_adjusted") == "Adjusted gamma (Kaplan-Meier)"
    assert method_label(analyze(values), "land") == "Land"


def test_the_mean_of_amounts_has_no_negative_limit():
    assert ask(written("<2 2.5 3 14 40")).best.lower >= 0


def test_the_lower_limit_allows_for_nondetects_being_zero():
    """The true mean is 5.25 if they are, and Kaplan-Meier's is 10.25."""
    x = np.append(np.zeros(200), np.linspace(10, 11, 200))
    for design in ({}, {"strata": np.arange(400) % 2}, {"clusters": np.arange(400) % 50}):
        assert 4.5 < ask(between(x, 10, 99, **design)).best.lower < 5.25
    compared = ask(Sample(np.linspace(7, 8, 50)), baseline=between(x, 10, 99))
    assert compared.best.upper > 7.5 - 5.25


@pytest.mark.parametrize(
    "design", [{}, {"clusters": np.arange(12) // 2}, {"weights": np.arange(1.0, 13)}]
)
def test_a_mean_with_a_value_over_a_limit_can_be_above_and_never_below(design):
    sample = written("137 174 >1000 248 285 >1000 359 396 >1000 470 507 >1000", **design)
    result = ask(sample, threshold=1e9)
    assert result.estimate_range == (
        approx(np.average(sample.values, weights=sample.weights)),
        None,
    )
    assert {found.upper for found in result.intervals.values()} == {None}
    assert (result.verdict, ask(sample, threshold=50).verdict) == ("inconclusive", "above")


def test_means_with_values_over_a_limit_in_a_comparison():
    high, low = written("50 61 72 55 68 >80 59 66"), written("5 7 6 9 8 4 7 6")
    assert (ask(high, baseline=low).effect, ask(high, baseline=low).best.upper) == ("higher", None)
    assert (ask(low, baseline=high).effect, ask(low, baseline=high).best.lower) == ("lower", None)
    assert ask(low, baseline=high, contrast="ratio").best.lower == 0
    assert ask(written("5 7 6 9 8 4 7 >9"), baseline=written("50 61 72 55 68")).effect == "unclear"
    assert ask(high, baseline=high).status == "unavailable"


@pytest.mark.parametrize(
    ("name", "lower"), [("mean", 1000), ("geometric_mean", 2000), ("median", 2000)]
)
def test_values_that_are_all_over_a_limit_exceed_a_lower_threshold(name, lower):
    result = ask(written(">2000 " * 10), name, threshold=126)
    assert (result.verdict, result.best.bounds) == ("above", (approx(lower), np.inf))


def test_a_geometric_mean_of_nearly_all_nondetects_is_below_a_higher_threshold():
    result = ask(written("<10 " * 11 + "20"), "geometric_mean", threshold=126)
    assert (result.verdict, result.estimate) == ("below", None)
    assert result.estimate_range == (None, approx(stats.gmean([10] * 11 + [20])))


def test_a_geometric_mean_is_open_on_a_side_where_most_values_are_unseen():
    assert ask(written("<8 " * 12 + "8.5 9 9.5"), "geometric_mean").best.lower == 0
    assert ask(written(">8 " * 12 + "6.5 7 7.5"), "geometric_mean").best.upper is None


def test_a_few_nondetects_widen_a_geometric_mean_only_a_little(public):
    values, detected = public("epa09_manganese")
    logs = np.log(values)
    mean, sd = stats.norm.fit(stats.CensoredData(logs[detected == 1], left=logs[detected == 0]))
    plain = np.exp(stats.t.interval(0.95, 24, mean, sd / 5))
    lower, upper = analyze(values, "geometric_mean", detected=detected).best.bounds
    assert 0.76 * plain[0] < lower < plain[0] and upper == approx(plain[1], rel=0.1)


def test_the_geometric_mean_is_that_of_the_lognormal_fit():
    result = ask(written(BACTERIA), "geometric_mean", threshold=126, side="upper")
    assert result.estimate == approx(np.exp(lognormal_fit(written(BACTERIA))[0]), rel=1e-4)
    assert (result.overrange, result.verdict) == (3, "inconclusive")


@pytest.mark.parametrize("name", ["mean", "geometric_mean", "p75"])
def test_whole_weights_and_counts_give_the_estimate_of_repeated_rows(name):
    values, detected = censored(3, 30)
    times = np.random.default_rng(1).integers(1, 5, 30)
    repeated = analyze(values.repeat(times), name, detected=detected.repeat(times), resamples=99)
    counted = analyze(values, name, detected=detected, count=times, resamples=99)
    weighted = analyze(values, name, detected=detected, weights=times, resamples=99)
    assert counted.estimate == approx(repeated.estimate)
    assert counted.summary.mean == approx(repeated.summary.mean) == weighted.summary.mean
    assert weighted.estimate == approx(repeated.estimate, rel=0.1 if name == "p75" else 1e-9)


@pytest.mark.parametrize(
    "pseudo_values",
    [lambda sample: mean_pseudo_values(sample).values, lambda sample: pseudo_logs(sample)[1][0]],
)
def test_pseudo_values_say_how_the_estimate_moves_with_a_row(pseudo_values):
    values, detected = censored(5, 20)
    weights = np.random.default_rng(0).uniform(1, 3, 20)

    def estimate(weights):
        found = pseudo_values(Sample(values, detected=detected, weights=weights))
        return np.average(found, weights=weights), found

    mean, found = estimate(weights)
    slopes = [(estimate(weights + 1e-6 * row)[0] - mean) / 1e-6 for row in np.eye(20)]
    assert weights.sum() * np.array(slopes) == approx(found - mean, abs=1e-4)


def test_unknown_outcomes_count_against_each_limit():
    result = ask(written("1 " * 4 + "0 " * 12 + "<1 " * 4), "proportion")
    assert (result.estimate, result.estimate_range) == (0.25, approx((0.2, 0.4)))
    assert result.best.bounds == approx(
        (stats.binomtest(4, 20).proportion_ci().low, stats.binomtest(8, 20).proportion_ci().high)
    )
    assert ask(written("<1 " * 10), "proportion", threshold=0.1).best.bounds == (0, 1)


@np.errstate(all="ignore")
def limits_of(name, sample, method="guarded_t", side="two-sided"):
    question = Question(statistic_named(name), side=side, resamples=199)
    evidence = Evidence.of(question, Group(sample)).bootstrapped(Stream(1), True, threads=1)
    return METHODS[method].limits(evidence).values


def test_the_upper_limit_of_a_skewed_mean_with_nondetects_holds():
    x = np.random.default_rng(0).lognormal(0, 1.5, (1000, 12))
    assert (
        limits_of("mean", between(x, 0.68, np.inf), side="upper")[:, 1] < np.exp(1.125)
    ).mean() < 0.11


def test_a_mean_with_nondetects_is_no_wider_than_a_short_tail_needs():
    x = np.random.default_rng(0).exponential(size=(600, 15))
    lower, upper = limits_of("mean", between(x, 0.357, np.inf)).T
    assert ((lower < 1) & (upper > 1)).mean() > 0.95 and np.median(upper - lower) < 1.7


def test_a_percentile_against_a_side_of_only_nondetects():
    table = pd.DataFrame({"well": ["up"] * 9 + ["down"] * 8, "x": ["<1"] * 9 + [*range(10, 18)]})
    keys = {"column": "x", "compare": "well", "baseline": "up", "statistics": "median"}
    (result,) = report(table, **keys).results
    assert result.effect == "higher" and result.estimate_range == (12.5, 13.5)


def test_a_concentration_has_no_negative_limit():
    values, keys = [0.1, 0.1, 0.12, 0.2, 3.52], {"recommend": "student_t", "threshold": 0.11}
    result = analyze(values, detected=[0, 0, 1, 1, 1], **keys)
    assert result.best.lower == result.decision.lower == 0


@pytest.mark.parametrize(("shape", "truth"), [(1, np.exp(-np.euler_gamma)), (None, 1)])
def test_the_geometric_mean_holds_with_both_kinds(shape, truth):
    rng = np.random.default_rng(0)
    x = rng.gamma(shape, size=(600, 40)) if shape else rng.lognormal(size=(600, 40))
    lower, upper = limits_of("geometric_mean", between(x, 0.5, 3)).T
    assert ((lower < truth) & (truth < upper)).mean() > 0.92


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *(("mean", method) for method in ("guarded_t", "land", "gamma")),
        ("geometric_mean", "guarded_t"),
        ("p90", "gamma_tolerance"),
    ],
)
def test_a_row_of_a_stack_has_the_digits_that_it_has_alone(name, method):
    x = np.random.default_rng(0).lognormal(size=(5, 20))
    alone = [limits_of(name, between(row, 0.7, np.inf), method)[0] for row in x]
    assert np.array_equal(limits_of(name, between(x, 0.7, np.inf), method), alone)


@pytest.mark.parametrize(
    ("values", "broken"),
    [
        ([310, 340, 355], {"gamma", "gamma_adjusted"}),
        ([1, 4, 9, 60], {"land"}),
        ([3, 4, 5, 7, 9, 12], set()),
    ],
)
def test_a_method_that_has_broken_down_does_not_dissent(values, broken):
    result = analyze(values, side="upper", threshold=3 * max(values), min_values=3)
    flaws = {name: [flaw.code for flaw in found.flaws] for name, found in result.intervals.items()}
    found = {name for name in flaws if "broken_down" in flaws[name]}
    assert broken <= found and bool(found) == bool(broken)
    assert found.isdisjoint(result.decision.dissenting)


def test_a_single_detect_gives_no_interval():
    result = analyze([1] * 9 + [7], detected=[0] * 9 + [1], threshold=5)
    assert (result.status, result.verdict, result.decision.exceedances) == ("too_few", "too_few", 1)


@pytest.mark.parametrize("sensitive", [0.5, 0.004])
def test_a_large_kaplan_meier_bootstrap_is_that_of_recomputing_each_resample(sensitive):
    """With few sensitive measurements, a handful of values stand for all the non-detects."""
    generator = np.random.default_rng(4)
    values, limits = generator.lognormal(size=1500), np.full(1500, 2.5)
    limits[: int(1500 * sensitive)] = 0.3
    sample = Sample(np.maximum(values, limits)[None], detected=(values >= limits)[None])
    estimator = statistic_named("mean").estimator(sample, design_of(sample), True)
    counts = generator.multinomial(1500, np.full(1500, 1 / 1500), 2000)
    exact, quick = estimator.weighted(counts), estimator.replicates(Stream(1), 2000, 1)
    estimate = estimator.estimate()
    pivots = [(each.values - estimate.values) / each.errors for each in (exact, quick)]
    for first, second in ((exact.values, quick.values), pivots):
        assert stats.ks_2samp(first[0], second[0]).pvalue > 1e-3
    shifts = estimator.weighted(1 - np.eye(1500, dtype=np.int64)).values - estimate.values
    found = estimator.jackknife().values - estimate.values
    assert found == approx(shifts, abs=0.01 * np.abs(shifts).max())
