"""Every statistic and design against resampling written out in NumPy and SciPy."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze
from bootreport.bootstrap.designs import SEGMENT
from bootreport.bootstrap.kernels import splitmix

B = 9999
QUICK = {"methods": ["percentile"]}


def assert_same_distribution(ours, theirs):
    step = 1e-9 * np.std(theirs)  # so that rounding does not split tied replicates
    assert stats.ks_2samp(np.round(ours / step + 0.3), np.round(theirs / step + 0.3)).pvalue > 1e-3


def rows(size, count=B, seed=5):
    return np.random.default_rng(seed).integers(size, size=(count, size))


def bootknife(size):
    """Draw all of a resample from what is left when one row is set aside."""
    omitted = np.random.default_rng(size).integers(size, size=(B, 1))
    return (
        omitted + 1 + np.random.default_rng([size, 1]).integers(size - 1, size=(B, size))
    ) % size


def test_the_generator_is_splitmix64():
    # The first outputs of Vigna's reference implementation for the seed 1234567.
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert splitmix(np.uint64(1234567), np.arange(3)).tolist() == expected


@pytest.mark.parametrize("size", [12, 41])
def test_independent_rows(statistic, plain, columns, size):
    data = columns(size)
    result = analyze(statistic=statistic, **data, **QUICK)
    assert result.estimate == approx(plain(*data.values()), rel=1e-12)
    assert_same_distribution(result.replicates, plain(*(x[rows(size)] for x in data.values())))


def test_strata(statistic, plain, columns):
    data = columns(30)
    order = np.argsort(data["values"] + np.random.default_rng(1).normal(size=30))
    members = np.split(order, [7, 18])
    labels = np.empty(30, object)
    for name, member in zip("cab", members, strict=True):
        labels[member] = name
    drawn = np.hstack([member[bootknife(len(member))] for member in members])
    result = analyze(statistic=statistic, **data, strata=labels, **QUICK)
    assert result.design.strata == 3
    assert result.estimate == approx(plain(*data.values()))
    assert_same_distribution(result.replicates, plain(*(x[drawn] for x in data.values())))


def test_clusters_of_unequal_size(statistic, plain, columns):
    data = columns(60)
    labels = np.random.default_rng(2).permutation(np.arange(60) ** 2 // 300)
    members = [np.flatnonzero(labels == label) for label in range(12)]
    drawn = (np.concatenate([members[label] for label in row]) for row in rows(12, 1200))
    theirs = np.array([plain(*(x[row] for x in data.values())) for row in drawn])
    result = analyze(statistic=statistic, **data, cluster=labels, **QUICK)
    assert result.design.clusters == 12
    assert result.estimate == approx(plain(*data.values()))
    assert_same_distribution(result.replicates, theirs)


def test_circular_blocks(statistic, plain, columns):
    data = columns(47)
    order = np.argsort(np.sin(data["values"]))  # makes neighbours alike
    data = {name: x[order] for name, x in data.items()}
    drawn = ((rows(47)[:, :10, None] + np.arange(5)) % 47).reshape(B, -1)[:, :47]
    result = analyze(statistic=statistic, **data, block=5, **QUICK)
    assert result.estimate == approx(plain(*data.values()))
    assert_same_distribution(result.replicates, plain(*(x[drawn] for x in data.values())))


@pytest.mark.parametrize(("contrast", "apply"), [("difference", np.subtract), ("ratio", np.divide)])
@pytest.mark.parametrize("name", ["mean", "median", "sd"])
def test_groups_against_a_baseline(name, contrast, apply):
    function = {"mean": np.mean, "median": np.median, "sd": stats.tstd}[name]
    x, y = np.split(np.random.default_rng(3).gamma(4, size=50), [14])
    result = analyze(x, name, baseline=y, contrast=contrast, **QUICK)
    assert result.estimate == approx(apply(function(x), function(y)))
    theirs = apply(function(x[rows(14)], axis=-1), function(y[rows(36, seed=6)], axis=-1))
    assert_same_distribution(result.replicates, theirs)


def test_welch_interval_against_scipy():
    x, y = np.split(np.random.default_rng(3).normal(size=50) * np.repeat([4, 1], [9, 41]), [9])
    expected = stats.ttest_ind(x, y, equal_var=False).confidence_interval()
    assert analyze(x, baseline=y).intervals["student_t"].bounds == approx(expected)


@pytest.mark.parametrize("size", [SEGMENT // 2, 3 * SEGMENT + 5])
@pytest.mark.parametrize("decimals", [0, 9])  # some segments then hold only one or two values
def test_a_sample_of_several_segments_has_the_exact_bootstrap_error(size, decimals):
    # Sorted, so that any fault in sharing the draws among segments shows.
    x = np.sort(np.random.default_rng(4).exponential(size=size)).round(decimals)
    result = analyze(x, **QUICK)
    exact = x.std() / np.sqrt(len(x))
    assert result.standard_error == approx(exact, rel=0.025)
    assert abs(result.bias) < 4 * exact / np.sqrt(B)


def test_the_median_of_a_large_sample_has_the_exact_bootstrap_distribution():
    size = 100_001
    replicates = analyze(np.arange(size), "median", **QUICK).replicates
    found = stats.kstest(replicates, lambda k: stats.binom.sf(size // 2, size, (k + 1) / size))
    assert found.pvalue > 1e-3


@pytest.mark.parametrize("size", [25, 1200])
def test_bca_against_scipy(statistic, plain, columns, size):
    data = columns(size)
    resamples = 19_999 if size < 100 else 1999
    result = analyze(statistic=statistic, **data, methods=["bca"], resamples=resamples)
    theirs = stats.bootstrap(
        list(data.values()),
        lambda *x, axis: plain(*x),
        paired=True,
        n_resamples=resamples,
        rng=np.random.default_rng(1),
    ).confidence_interval
    ours = result.intervals["bca"]
    slack = 5 * np.array([ours.lower_mc_error, ours.upper_mc_error]) + 1e-12
    if statistic == "proportion":
        slack += 1 / size  # SciPy splits ties by their rounding
    assert np.all(np.abs(np.subtract(ours.bounds, theirs)) <= slack)


def test_the_cross_check_agrees(statistic, columns):
    checked = analyze(statistic=statistic, **columns(40)).cross_check
    # A total is resampled as a survey, which SciPy cannot do.
    assert set(checked) == (set() if statistic == "total" else {"percentile", "basic", "bca"})
    assert False not in {peer.agrees for peer in checked.values()}


def test_a_nan_from_scipy_is_no_disagreement():
    checked = analyze([3, 7, 11, 14, 18, 21, 21, 26, 33, 40, 52, 75], "median").cross_check
    assert (checked["bca"].agrees, checked["percentile"].agrees) == (None, True)


def test_bootstrap_t_against_pivots_written_out():
    x = np.random.default_rng(7).gamma(2, size=20)
    drawn = x[rows(20, 200_000)]
    pivots = (drawn.mean(1) - x.mean()) / stats.sem(drawn, axis=1)
    expected = x.mean() - np.quantile(pivots, [0.975, 0.025]) * stats.sem(x)
    result = analyze(x, methods=["bootstrap_t"], resamples=199_999)
    assert result.intervals["bootstrap_t"].bounds == approx(expected, rel=0.006)


@pytest.mark.parametrize("design", [{}, {"block": 4}, {"cluster": np.arange(30) // 3}])
@pytest.mark.parametrize("function", [np.mean, lambda x: sum(x) / len(x)])
def test_an_own_function_is_resampled_like_a_listed_one(function, design):
    x = np.random.default_rng(8).gamma(2, size=30)
    own = analyze(x, function, resamples=1999, **design, **QUICK)
    assert own.estimate == approx(x.mean())
    assert_same_distribution(own.replicates, analyze(x, **design, **QUICK).replicates)


def test_an_own_function_of_pairs():
    x, y = np.random.default_rng(9).normal(size=(2, 30))
    result = analyze(x, lambda a, b: np.polyfit(b, a, 1)[0], paired_with=y, resamples=499)
    assert result.estimate == approx(stats.linregress(y, x).slope)
    assert result.intervals[result.recommended].lower < result.estimate
    assert "own function" in result.coverage_check.skipped


@pytest.mark.parametrize("size", [100, 2000, 40_000])
def test_resampled_counts_of_events_are_binomial(size):
    events = np.arange(size) % 10 < 3
    counts = analyze(events, "proportion", methods=["percentile"]).replicates * size
    assert counts == approx(counts.round())
    for share in (0.05, 0.5, 0.95):
        count = stats.binom.ppf(share, size, 0.3)
        assert np.mean(counts < count + 0.5) == approx(stats.binom.cdf(count, size, 0.3), abs=0.015)


def test_a_third_value_late_in_the_data_is_resampled_too():
    values = np.append(np.arange(1000) % 2, 100)
    found = analyze(values, methods=["normal"])
    assert found.standard_error == approx(values.std() / len(values) ** 0.5, rel=0.03)


@pytest.mark.parametrize("name", ["mean", "sd", "correlation"])
def test_the_methods_asked_for_change_no_replicate(name):
    x, y = np.random.default_rng(2).gamma(2, size=(2, 47))
    pairs = {"paired_with": y} if name == "correlation" else {}
    bare, studentized = (analyze(x, name, **pairs, methods=[m]) for m in ("bca", "bootstrap_t"))
    assert np.array_equal(bare.replicates, studentized.replicates)
