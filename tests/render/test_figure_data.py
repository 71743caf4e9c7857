import numpy as np
import pytest
from scipy import stats

from bootreport.model.results import DesignSummary, Interval
from bootreport.model.samples import Group, Sample

RNG = np.random.default_rng(2)
HARD = {
    "normal": RNG.normal(size=200),
    "skewed": RNG.lognormal(0, 3, 200),
    "outlier": np.append(RNG.normal(size=99), -1e6),
    "counts": RNG.poisson(2, 80).astype(float),
    "rounded": RNG.normal(50, 20, 500).round(),
    "binary": np.array([0.0] * 19 + [1.0]),
    "constant": np.full(9, 5.1),
    "constant to rounding": np.array([0.1 + 0.2, 0.3, 0.3]),
    "zeros": np.zeros(5),
    "offset": 1e9 + RNG.normal(size=30),
    "barely apart": 1e15 + RNG.integers(0, 60, 300).astype(float),
    "huge": RNG.normal(size=30) * 1e110,
    "tiny": RNG.normal(size=30) * 1e-200,
    "one": np.array([3.0]),
    "large": RNG.gamma(2, size=300_000),
}


@pytest.mark.parametrize("name", HARD)
def test_a_histogram_is_a_density_that_accounts_for_every_value(make, name):
    values = HARD[name]
    result = make.result(Group(Sample(values)))
    shape = result.figure_data.data
    edges = np.log10(shape.edges) if shape.logarithmic else np.array(shape.edges)
    assert np.diff(edges) @ shape.densities + shape.outside / len(values) == pytest.approx(1)
    assert shape.outside <= len(values) / 10
    assert shape.p90 == pytest.approx(np.quantile(values, 0.9))
    assert len(edges) < 70
    assert len(make.render(result).files["html"]) < 66_000


def test_a_long_tail_gets_a_logarithmic_axis_and_counts_get_a_bar_each(make):
    assert make.result(Group(Sample(HARD["skewed"]))).figure_data.data.logarithmic
    counts = make.result(Group(Sample(HARD["counts"]))).figure_data.data
    assert counts.densities == pytest.approx(np.bincount(HARD["counts"].astype(int)) / 80)


def test_the_quantile_plot_of_a_lognormal_statistic_shows_logarithms_at_blom_scores(make):
    values = HARD["skewed"][:20]
    points = make.result(
        Group(Sample(values)), statistic="lognormal_mean"
    ).figure_data.quantiles.points
    assert points.y == pytest.approx(np.sort(np.log(values)))
    assert points.x == pytest.approx(stats.norm.ppf((np.arange(1, 21) - 0.375) / 20.25))


def test_thinning_keeps_the_extremes(make):
    values = HARD["large"]
    figure_data = make.result(
        Group(Sample(values, paired=-values)), design=DesignSummary("block")
    ).figure_data
    for points in (*figure_data.series, figure_data.pairs, figure_data.quantiles.points):
        assert len(points.y) <= 404
        assert (min(points.y), max(points.y)) == (values.min(), values.max())


def test_non_detects_are_kept_apart(make):
    sample = Sample(np.array([5.0, 1.0, 2.0, 1.0]), detected=np.array([True, False, True, False]))
    figure_data = make.result(Group(sample)).figure_data
    assert figure_data.quantiles.points.hollow.tolist() == [True, True, False, False]
    assert np.diff(figure_data.data.edges) @ figure_data.data.censored == pytest.approx(0.5)


@pytest.mark.parametrize("column", ["weights", "counts"])
def test_a_row_is_drawn_as_often_as_it_counts(make, column):
    values, times = np.array([1.0, 2.0, 3.0, 4.0] * 5), np.array([7, 1, 1, 1] * 5)
    figure_data = make.result(Group(Sample(values, **{column: times}))).figure_data
    assert figure_data.data.densities == pytest.approx([0.7, 0.1, 0.1, 0.1])
    assert np.mean(figure_data.sides[0].y == 1) == pytest.approx(0.7)


def test_clusters_are_drawn_within_their_strata(make):
    clusters = np.repeat([0, 1, 2, 3], 2)
    sample = Sample(np.repeat([9.0, 1.0, 5.0, 3.0], 2), clusters=clusters, strata=clusters // 2)
    group = Group(sample, stratum_names=("north", "south"), cluster_names=tuple("abcd"))
    columns = make.result(group).figure_data.columns
    assert columns.names == ("b", "a", "d", "c")
    assert columns.strata == (("north", 2), ("south", 2))


def test_the_band_of_a_slope_is_that_of_least_squares(make):
    x = RNG.uniform(0, 10, 55)
    y = 1 + 2 * x + RNG.normal(size=55)
    fit, t = stats.linregress(x, y), stats.t.ppf(0.975, 53)
    limits = Interval(fit.slope - t * fit.stderr, fit.slope + t * fit.stderr)
    keys = {"statistic": "slope", "estimate": fit.slope, "intervals": {"bca": limits}}
    band = make.result(Group(Sample(y, paired=x)), **keys).figure_data.band
    error = fit.stderr * np.sqrt(x.var() + (band.x - x.mean()) ** 2)
    assert band.upper == pytest.approx(fit.intercept + fit.slope * band.x + t * error)


def test_the_band_of_a_bent_series_opens_smoothly_to_the_limits_of_its_last_level(make):
    years = np.arange(80)
    values = 100 + np.abs(years - 55) / 4 + np.random.default_rng(0).normal(0, 0.5, 80)
    keys = {"column": "x", "time": "year", "statistics": "latest"}
    (result,) = make.analysed({"year": years, "x": values}, **keys)[2]
    band = result.figure_data.band
    assert (band.lower[-1], band.upper[-1]) == pytest.approx(result.best.bounds)
    assert result.best.lower < 106 < result.best.upper
    widths = band.upper - band.lower
    assert (np.diff(widths[len(widths) // 2 + 1 :]) > 0).all()
    assert np.abs(np.diff(widths)).max() < 0.1 * widths.max()
