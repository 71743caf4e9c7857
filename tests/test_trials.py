"""`adjust` and `allocation`. The reference values are printed by engine/references.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootreport
from bootreport import stages
from bootreport.bootstrap.designs import design_of
from bootreport.bootstrap.regression import Regression
from bootreport.errors import DataError, ManifestError
from bootreport.model.samples import Group, Sample
from bootreport.statistics import STATISTICS
from bootreport.statistics.contrasts import ADJUSTED_DIFFERENCE
from bootreport.statistics.question import Question

TRIAL = pd.read_csv(Path(__file__).parents[1] / "inputs/trial_generated.csv")
ROW = np.arange(len(TRIAL))
WEIGHTS = 1 + ROW % 5 + 2 * (TRIAL.arm == "coaching")
ARMS = {"column": "after", "compare": "arm", "baseline": "usual care", "resamples": 999}


def trial(added=None, **keys):
    return bootreport.report(TRIAL.assign(**added or {}), **ARMS | keys)


def robust(result):
    return [result.estimate, *result.intervals["robust_t"].bounds]


def codes(result):
    return [note.code for note in result.notes]


def saved(report, path):
    return report.save(path).read_text("utf-8").replace("\xa0", " ")


def answer(report, folder):
    return json.loads(saved(report, folder / "report.json"))["answer"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"adjust": "before"}, [-5.608978, -8.396068, -2.821888]),
        ({"adjust": ["before", "clinic"]}, [-5.628277, -8.02816, -3.228395]),
        ({"adjust": ["before", "clinic"], "strata": "clinic"}, [-5.628277, -8.02816, -3.228395]),
        (
            {"adjust": {"before": "number", "clinic": "auto", "bed": "category"}},
            [-5.148432, -7.396205, -2.900658],
        ),
        ({"adjust": "before", "count": "times"}, [-5.123408, -6.582468, -3.664347]),
        ({"adjust": "before", "success": {"above": 150}}, [-0.1870985, -0.3582756, -0.01592137]),
    ],
)
def test_agrees_with_lm_and_sandwich(keys, expected):
    added = {"times": WEIGHTS} if "count" in keys else {"bed": ROW % 9}
    (result,) = trial(added, **keys).results
    assert robust(result) == pytest.approx(expected, rel=1e-6)
    width = expected[2] - expected[1]
    assert result.best.bounds == pytest.approx(expected[1:], abs=0.07 * width)
    assert result.standard_error == pytest.approx(width / 4, rel=0.12)


@pytest.mark.parametrize(
    ("keys", "error", "limits"),
    [({}, 1.522577, (-8.15721, -2.089606)), ({"cluster": "ward"}, 1.460779, (-8.2565, -1.9903))],
)
def test_agrees_with_svyglm(keys, error, limits):
    added = {"w": WEIGHTS, "ward": ROW // 4}
    (result,) = trial(added, adjust="before", weights="w", strata="clinic", **keys).results
    assert result.estimate == pytest.approx(-5.123408, rel=1e-6)
    assert result.standard_error == pytest.approx(error, rel=0.1)
    lower, upper = result.best.bounds
    assert 1 <= (upper - lower) / (limits[1] - limits[0]) < 1.15  # it allows for leverage too


def test_clusters_get_about_the_cr2_error():
    (result,) = trial({"ward": ROW // 4}, adjust="before", cluster="ward").results
    estimate, _, upper = robust(result)
    assert stats.t.ppf(0.975, 19) < (upper - estimate) / 1.435526 < stats.t.ppf(0.975, 12)


def test_weights_that_differ_only_between_the_groups_still_count():
    weights = np.where(TRIAL.arm == "coaching", 9.0, 1.0)
    (result,) = trial({"w": weights}, adjust="before", weights="w").results
    x = np.column_stack([weights > 1, TRIAL.before, np.ones(80)]) * np.sqrt(weights)[:, None]
    assert result.estimate == pytest.approx(np.linalg.lstsq(x, TRIAL.after * weights**0.5)[0][0])


def test_large_counts_give_the_limits_of_their_rows():
    cells = pd.DataFrame(
        {"arm": [*"aabb"], "site": [*"xyxy"], "events": [90, 700, 260, 410], "n": [2000, 4000] * 2}
    )
    cells["n"] += [0, 0, 1000, -2000]
    rows = cells.loc[cells.index.repeat(cells.n)]
    rows = rows.assign(events=1 * (rows.groupby(level=0).cumcount() < rows.events))
    keys = {"column": "events", "compare": "arm", "baseline": "a", "adjust": "site"}
    (counted,) = bootreport.report(cells, trials="n", resamples=99, **keys).results
    (plain,) = bootreport.report(rows.drop(columns="n"), success=1, resamples=99, **keys).results
    assert robust(counted) == pytest.approx(robust(plain))
    assert counted.best.bounds == pytest.approx(plain.best.bounds)


@pytest.mark.parametrize("keys", [{"adjust": "pair"}, {"adjust": "age", "pair_by": "pair"}])
def test_pairs_as_blocks_give_the_paired_t_interval(keys):
    pair = TRIAL.groupby("arm").cumcount()
    (result,) = trial({"pair": "p" + pair.astype(str), "age": 30 + pair % 7}, **keys).results
    sides = (TRIAL.after[TRIAL.arm == arm] for arm in ("coaching", "usual care"))
    assert result.best.bounds == pytest.approx(stats.ttest_rel(*sides).confidence_interval())


def test_resamples_that_lose_every_block_raise_no_caution():
    rows = TRIAL.groupby("arm").head(5).assign(block=lambda own: own.groupby("arm").cumcount())
    (result,) = bootreport.report(rows, adjust={"block": "category"}, **ARMS).results
    assert result.undefined_replicates > 5
    assert [note.caution for note in result.notes if note.code == "undefined_replicates"] == [False]


def test_each_resample_is_a_refit_even_where_it_lacks_a_label():
    generator = np.random.default_rng(1)
    categories = np.array([ROW % 16, ROW // 30])
    in_group, before, values = 1.0 * (ROW % 3 == 0), *generator.normal(size=(2, 80))
    both = Sample(values, in_group=in_group, covariates=before[None] + 1e6, categories=categories)
    counts = generator.poisson(0.8, (40, 80))
    x = np.column_stack([in_group, before, *(np.eye(16)[codes] for codes in categories)])
    expected = [np.linalg.lstsq(x * root[:, None], values * root)[0][0] for root in counts**0.5]
    found = Regression(both, design_of(both), False).weighted(counts).values[0]
    assert found == pytest.approx(expected, abs=1e-8)


def test_a_small_skewed_group_gets_a_longer_upper_limit():
    generator = np.random.default_rng(2)
    added = {"after": generator.lognormal(size=80), "arm": np.where(ROW < 8, "new", "usual care")}
    (result,) = trial(added, adjust="before").results
    assert np.all(np.greater(result.best.bounds, result.intervals["robust_t"].bounds))


def test_clusters_stay_apart_whatever_their_codes():
    generator = np.random.default_rng(3)
    values, before = generator.lognormal(size=(2, 80))
    strata, in_group = ROW // 40, ROW % 40 < 14

    def limits(clusters):
        both = Sample(values, clusters=clusters, strata=strata, covariates=before[None])
        group = Group(
            both.take(in_group), baseline=both.take(~in_group), covariates={"before": "number"}
        )
        question = Question(STATISTICS["mean"], ADJUSTED_DIFFERENCE, resamples=199)
        return stages.analyse(group, question).intervals["adjusted_t"].bounds

    # A subgroup keeps the codes of the whole file, which can be larger than its number of rows.
    assert limits(ROW % 40 // 2 + 80 * (1 - strata)) == pytest.approx(limits(ROW // 2))


def test_refits_of_many_rows_and_columns_vary_as_a_difference_of_two_means_does():
    generator = np.random.default_rng(4)
    table = pd.DataFrame(generator.normal(size=(4000, 11)), columns=[*"abcdefghij", "after"])
    table["arm"] = np.where(np.arange(4000) % 2, "new", "usual care")
    (result,) = bootreport.report(table, **ARMS, adjust=[*"abcdefghij"]).results
    assert result.standard_error == pytest.approx(2 / 4000**0.5, rel=0.08)


def test_a_share_without_events_has_the_limits_of_the_counts():
    (result,) = trial(adjust="before", success={"above": 999}).results
    upper = stats.binomtest(0, 40).proportion_ci(method="wilson").high
    assert result.best.bounds == pytest.approx((-upper, upper))


def test_the_page_shows_adjusted_means_columns_and_the_plain_result(tmp_path):
    report = trial(adjust="before")
    (result,), (plain,) = report.results, trial().results
    sides = result.comparison.group_estimate, result.comparison.baseline_estimate
    assert sides == pytest.approx((143.958, 149.567), abs=1e-3)
    assert result.unadjusted.best.bounds == plain.best.bounds
    page = saved(report, tmp_path / "report.html")
    for words in ("adjusted average of “after” is 144.0", "“before” (as a number", "Without adj"):
        assert words in page
    page = saved(trial(adjust="before", by="clinic"), tmp_path / "report.html")
    assert "Unadjusted" in page and "Adjusted difference" in page


def test_each_measure_may_have_its_own_columns():
    measures = [{"column": "after"}, {"column": "before", "statistics": "median", "adjust": []}]
    first, second = trial(adjust="before", column=None, measure=measures).results
    assert first.estimate == pytest.approx(-5.608978)
    assert second.unadjusted is None and second.best


@pytest.mark.parametrize(
    ("other", "code"), [(7, "covariate_constant"), (TRIAL.before / 7.5, "covariate_redundant")]
)
def test_a_column_that_adds_nothing_changes_nothing(other, code):
    (result,) = trial({"other": other}, adjust=["before", "other"]).results
    assert robust(result) == pytest.approx([-5.608978, -8.396068, -2.821888], rel=1e-6)
    assert code in codes(result)
    assert [each.used for each in result.comparison.adjusted_for] == [True, False]


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ({"other": 5 * (TRIAL.arm == "coaching")}, "told from “other” alone"),
        ({"other": TRIAL.arm + TRIAL.clinic}, "told from “other” alone"),
        ({"other": TRIAL.after - TRIAL.before}, "account for every value"),
        ({"other": ROW % 2, "after": TRIAL.after.where(ROW > 3, "<130")}, "only by a limit"),
    ],
)
def test_what_cannot_be_adjusted_keeps_its_plain_result(added, words):
    (result,) = trial(added, adjust=["before", "other"]).results
    assert (result.status, result.estimate) == ("unavailable", None)
    assert words in result.notes[0].text and result.unadjusted.best


def test_groups_that_do_not_overlap_get_a_caution():
    added = {"before": TRIAL.before + 200 * (TRIAL.arm == "coaching")}
    assert "covariate_apart" in codes(trial(added, adjust="before").results[0])


def test_rows_without_a_covariate_are_left_out_of_both_results():
    added = {"before": TRIAL.before.where(ROW != 3), "clinic": TRIAL.clinic.where(ROW != 50)}
    report = trial(added, adjust=["before", "clinic"])
    assert report.source.rows.used == 78 and codes(report.source).count("covariate_missing") == 2
    means = TRIAL.drop([3, 50]).groupby("arm").after.mean()
    assert report.results[0].unadjusted.estimate == pytest.approx(-means.diff().iloc[1])


@pytest.mark.parametrize(("cell", "words"), [("lost", "numbers and text"), ("<90", "by a limit")])
def test_a_stray_cell_does_not_make_a_category(cell, words):
    with pytest.raises(DataError, match=words):
        trial({"before": TRIAL.before.where(ROW != 3, cell)}, adjust="before")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"adjust": "before", "statistics": "median"}, '"median" cannot be adjusted'),
        ({"adjust": "before", "contrast": "ratio"}, '"ratio" cannot be adjusted'),
        ({"adjust": "before", "compare": None, "baseline": None}, "`adjust` needs `compare`"),
        ({"adjust": "arm"}, "what is compared"),
        ({"adjust": "after"}, "what is measured"),
        ({"allocation": {"coaching": 1, "usual care": 0}}, "share above zero"),
        ({"adjst": "before"}, 'Did you mean "adjust"'),
        ({"blast_off": 1}, "not a key. Remove it"),
    ],
)
def test_keys_that_make_no_sense_are_refused(keys, words):
    with pytest.raises(ManifestError, match=words):
        trial(**keys)


def experiment(sizes, **keys):
    """Take the numbers of old and of new visits in each browser. The new ones are better."""
    rows = [
        (browser, arm, 10 + 5 * (arm == "new") + at * 7 % 5)
        for browser, both in sizes.items()
        for arm, size in zip(("old", "new"), both, strict=True)
        for at in range(size)
    ]
    frame = pd.DataFrame(rows, columns=["browser", "arm", "x"])
    usual = {"compare": "arm", "baseline": "old", "better": "higher", "allocation": "equal"}
    return bootreport.report(frame, column="x", resamples=199, **usual | keys)


@pytest.mark.parametrize("sizes", [(120, 75), (120, 74), (500, 401), (500, 400), (50, 50)])
def test_the_sample_ratio_is_pearsons_test(sizes, tmp_path):
    report, is_off = experiment({"Any": sizes}), stats.chisquare(sizes).pvalue < 0.001
    assert ("sample_ratio" in codes(report.results[0])) == is_off
    text = answer(report, tmp_path)
    assert text.startswith("The arms are not of the sizes planned") == is_off
    assert ("can be adopted" in text) != is_off
    assert report.results[0].attention == is_off
    for shown in (repr(report), repr(report.results[0]), report.results[0]._repr_html_()):
        assert (0 <= shown.find("not of the sizes planned") < shown.find("ifference")) == is_off


def test_a_rare_arm_is_tested_exactly():
    assert stats.chisquare([47, 3], [49.75, 0.25]).pvalue < 0.001
    assert stats.binomtest(3, 50, 0.005).pvalue > 0.001
    report = experiment({"Any": (47, 3)}, allocation={"old": 199, "new": 1})
    assert "sample_ratio" not in codes(report.source)


def test_each_group_is_tested_even_one_that_lost_a_whole_arm(tmp_path):
    report = experiment({"Blue": (900, 920), "Red": (60, 20), "Grey": (30, 0)}, by="browser")
    flagged = {r.group["browser"] for r in report.results if "sample_ratio" in codes(r)}
    text = answer(report, tmp_path)
    assert flagged == {"Red"} and "can be adopted" not in text
    assert text.index("“Red”: “old” has 60") < text.index("“Grey”") < text.index("Blue")


def test_an_overall_result_is_flagged_with_its_groups():
    report = experiment({"Blue": (900, 920), "Red": (60, 20)}, by="browser", overall=True)
    assert ["sample_ratio" in codes(result) for result in report.results] == [False, True, True]
    assert codes(report.source).count("sample_ratio") == 1


def test_a_group_is_tested_over_all_its_periods():
    rows = np.arange(800)
    site = np.where(rows % 2, "A", "B")
    arm = np.where((rows // 2 % 5 < 3) == (site == "A"), "old", "new")  # 60:40, and 40:60
    day = pd.Timestamp("2031-01-01") + pd.to_timedelta(rows // 7, "D")
    frame = pd.DataFrame({"site": site, "arm": arm, "day": day, "x": rows * 7 % 11})
    keys = {"compare": "arm", "baseline": "old", "allocation": "equal", "resamples": 199}
    report = bootreport.report(frame, column="x", by="site", time="day", period="month", **keys)
    found = [note.text for note in report.source.notes if note.code == "sample_ratio"]
    assert len(found) == 2 and "for “B”: “new” has 240" in found[0]


def test_small_losses_add_up_over_the_groups(tmp_path):
    report = experiment(dict.fromkeys("ABCDEF", (60, 40)), by="browser")
    assert all("sample_ratio" in codes(result) for result in report.results)
    assert answer(report, tmp_path).startswith(
        "The arms are not of the sizes planned: “old” has 360"
    )


def test_a_part_tells_only_of_its_own_arms(tmp_path):
    parts = experiment({"Blue": (90, 90), "Red": (160, 20)}, split="browser").parts
    assert "can be adopted" in answer(parts["Blue"], tmp_path)
    assert "“old” has 160" in answer(parts["Red"], tmp_path)


def test_clusters_are_counted_where_they_were_allotted():
    added = {"arm": np.where(ROW < 16, "new", "usual care")}
    added["ward"] = np.where(ROW < 16, ROW // 2, 100 + ROW // 8)
    assert "sample_ratio" in codes(trial(added, allocation="equal").source)
    assert "sample_ratio" not in codes(trial(added, allocation="equal", cluster="ward").source)


def test_a_plan_must_name_the_arms():
    with pytest.raises(DataError, match='Did you mean "coaching"'):
        trial(allocation={"usual care": 1, "coachng": 1})
