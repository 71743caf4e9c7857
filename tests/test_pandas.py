"""Series and DataFrames as people hold them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx
from scipy import signal, stats

import bootreport

DAYS = pd.date_range("2031-01-06", periods=60, freq="7D")
X = 20 + signal.lfilter([1], [1, -0.8], np.random.default_rng(3).normal(size=60))
FRAME = pd.DataFrame({"site": ["a", "b"] * 30, "x": X})
QUICK = {"resamples": 199, "cross_check": False}


@pytest.mark.parametrize(
    "index",
    [
        DAYS,
        DAYS.tz_localize("Europe/Berlin"),
        DAYS.to_period("D"),
        DAYS.to_period("W"),
        pd.Index(DAYS.date),
    ],
)
def test_an_index_of_dates_is_the_time(index):
    series = pd.Series(X, index)
    expected = stats.theilslopes(X, np.arange(60) * 7 / 365.25).slope
    trend = bootreport.analyze(series, "trend")
    assert trend.estimate == approx(expected)
    assert "per year" in repr(trend)
    assert bootreport.report(series, statistics="trend").results[0].estimate == approx(expected)
    mean = bootreport.analyze(series, **QUICK)
    assert mean.effective_n < 30
    assert mean.best.bounds == bootreport.report(series, **QUICK).results[0].best.bounds


def test_two_dated_series_are_compared_as_in_a_table():
    frame = FRAME.set_index(DAYS)
    first, second = frame["x"][:30], frame["x"][30:]
    table = frame.assign(site=np.repeat(["a", "b"], 30))
    (expected,) = bootreport.report(table, compare="site", baseline="a", **QUICK).results
    assert bootreport.analyze(second, baseline=first, **QUICK).best.bounds == expected.best.bounds
    assert bootreport.analyze(second, baseline=X[:30], **QUICK).effective_n is None


def test_times_with_a_gap_are_still_numbers():
    result = bootreport.analyze(X, "trend", time=[None, *range(1, 60)])
    assert result.estimate == approx(stats.theilslopes(X[1:]).slope)


def test_unnamed_levels_are_called_as_pandas_calls_them():
    stacked = pd.concat({"a": pd.Series(X, DAYS), "b": pd.Series(2 * X, DAYS)})
    report = bootreport.report(stacked, by="level_0", **QUICK)
    assert report.to_frame()["estimate"].tolist() == approx([X.mean(), 2 * X.mean()])
    assert report.source.span.column == "level_1"


def test_a_frame_is_taken_as_it_is_and_its_total_is_pointed_out():
    frame = FRAME[["x"]].copy()
    frame.loc["Total"] = frame.sum()
    report = bootreport.report(frame, **QUICK)
    assert (report.results[0].n, report.results[0].estimate) == (61, approx(2 * X.sum() / 61))
    assert [(note.code, note.caution) for note in report.source.notes] == [("summary_rows", True)]


@pytest.mark.parametrize("dtype", ["m8[s]", "m8[ns]", pd.ArrowDtype(pa.duration("ms"))])
@pytest.mark.parametrize(("unit", "expected"), [(None, 9000), ("h", 2.5)])
def test_durations_are_seconds_unless_a_unit_is_named(dtype, unit, expected):
    waits = pd.Series(pd.to_timedelta([1, 2, None, 3, 4], "h")).astype(dtype)
    (result,) = bootreport.report(waits, unit=unit, **QUICK).results
    assert (result.estimate, result.unit) == (approx(expected), unit or "s")


def test_a_column_of_several_levels_is_named_by_its_tuple():
    wide = FRAME.assign(row=np.arange(60) // 2).pivot(index="row", columns="site")
    one = bootreport.report(wide, column=("x", "b"), **QUICK)
    both = bootreport.report(wide, column=wide.columns, **QUICK)
    assert [each.estimate for each in one.results + both.results] == approx(
        [X[1::2].mean(), X[::2].mean(), X[1::2].mean()]
    )


def test_an_arrow_table_and_a_series_of_thresholds():
    levels = pd.Series({"b": 100, "a": 1})
    report = bootreport.report(pa.table(FRAME), by="site", threshold=levels, **QUICK)
    assert report.to_frame()["verdict"].tolist() == ["above", "below"]


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        (FRAME, {"by": FRAME["site"]}, "names of columns"),
        (FRAME, {"success": lambda x: x > 20}, "no function"),
        (FRAME, {"where": {"site": {"not": str.isupper}}}, "no function"),
        (FRAME.groupby("site"), {}, "`by`"),
        (FRAME, {"file": "other.csv"}, "other data"),
    ],
)
def test_habits_from_pandas_get_advice(data, keys, words):
    with pytest.raises(bootreport.ManifestError, match=words):
        bootreport.report(data, **keys)


def test_a_single_precision_value_at_the_threshold_is_not_over_it():
    result = bootreport.analyze(np.float32([0.1] * 20 + [0.05, 0.2]), "median", threshold=0.1)
    assert (result.estimate, result.decision.exceedances) == (0.1, 1)
    assert result.verdict != "above"


def test_a_threshold_in_percent_gets_no_verdict():
    with pytest.raises(bootreport.ManifestError, match="more than any proportion"):
        bootreport.analyze(X > 20, "proportion", threshold=5)


def test_a_result_is_shown_with_the_names_of_its_series():
    heart, body = pd.Series(X, name="heart"), pd.Series(X**2, name="body")
    shown = bootreport.analyze(heart, "slope", paired_with=body, **QUICK)._repr_html_()
    assert "slope of “heart” on “body”" in shown
    assert "“”" not in bootreport.analyze(X, "slope", paired_with=X**2, **QUICK)._repr_html_()


def test_a_weighted_share_is_not_shown_as_a_count():
    assert "of 60" in bootreport.analyze(X > 20, "proportion", **QUICK)._repr_html_()
    assert "of 60" not in bootreport.analyze(X > 20, "proportion", weights=X)._repr_html_()


def test_showing_and_saving_a_report_resample_nothing(tmp_path, monkeypatch):
    report = bootreport.report(FRAME, by="site", **QUICK)
    monkeypatch.delattr(bootreport.stages, "estimate")
    assert "60 rows, 2 sites" in repr(report)
    assert "<table" in report._repr_html_()
    assert "n = 30" in repr(report.results[0])
    assert report.save(tmp_path / "a.json").exists()


@pytest.mark.parametrize("form", [pd.Series, list, lambda times: [t.isoformat() for t in times]])
def test_times_with_a_zone_are_taken_by_their_local_clock(form):
    local = DAYS + pd.Timedelta(hours=23)
    result = bootreport.analyze(X, "trend", time=form(local.tz_localize("America/New_York")))
    assert result.last_time == str(local[-1])


def test_a_parts_checksum_covers_its_non_detects():
    def checksums(first):
        frame = FRAME.assign(x=[first, *map(str, X[1:])])
        parts = bootreport.report(frame, column="x", split="site", **QUICK).parts
        return [part.source.sha256 for part in parts.values()]

    (a, b), (censored_a, same_b) = checksums("5"), checksums("<5")
    assert (a == censored_a, b == same_b) == (False, True)
