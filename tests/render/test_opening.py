"""Each kind of opening holds its names and its numbers, and leads with what was missed."""

import re

import numpy as np
import pandas as pd
import pytest

import bootreport

SWING = np.tile([-1.0, 1, -0.5, 0.5, 0], 2)  # ten values around zero
LOWER = {"threshold": 24, "better": "lower"}


def groups(column="depot", spread=1, **means):
    values = np.concatenate([mean + spread * SWING for mean in means.values()])
    return {"x": values, column: np.repeat(list(means), 10)}


@pytest.fixture
def answer(make):
    def of(table, **keys):
        keys = keys if "measure" in keys else {"column": "x"} | keys
        return make.whole(table, formats=(), details=0, **keys).digest["headlines"][0]

    return of


def test_what_was_missed_comes_first_then_what_is_unsettled(answer):
    assert answer(groups(North=18, West=24.25, Airport=30), by="depot", unit="h", **LOWER) == (
        "Airport (30.00 h) missed the threshold of 24 h for the average of “x”. The data do not"
        " settle whether West (24.25 h, above the threshold) met the threshold of 24 h. North"
        " (18.00 h) met the threshold of 24 h."
    )


@pytest.mark.parametrize(
    ("column", "noun"),
    [("depot", "depots"), ("Exposure_area", "exposure areas"), ("beachID", "beaches"),
     ("county name", "counties"), ("Gebiet", "groups"), ("smoke", "groups")],
)  # fmt: skip
def test_many_are_counted_by_their_own_noun_and_the_worst_are_named(answer, column, noun):
    table = groups(column, **{f"S{at}": 21 + 2 * at for at in range(9)})
    assert answer(table, by=column, **LOWER).startswith(
        f"7 of the 9 {noun} missed the threshold of 24 for the average of “x”, most of all"
        " S8 (37.00), S7 (35.00) and S6 (33.00)."
    )


def test_a_rule_shows_the_number_that_decided(answer, make):
    keys = {"judge": "upper", "recommend": "student_t", "threshold": 10.2}
    upper = 10 + 1.8331 * np.std(SWING, ddof=1) / np.sqrt(10)  # Student's t on 9, from tables
    assert answer({"x": 10 + SWING}, **keys).startswith(
        "The 95% upper limit of the average of “x” missed the threshold of 10.2. That limit is"
        f" {upper:.2f}."
    )
    said = answer(groups(A=10, B=5), by="depot", **keys)
    assert said.startswith(f"A ({upper:.2f}) missed the threshold of 10.2 for the 95% upper limit")
    assert "The 95% upper confidence limit is held" in make.told({"x": SWING}, **keys).brief


def test_a_measure_is_quoted_and_a_share_gives_its_result(answer):
    table = {"delay": np.r_[np.full(82, 5), np.full(18, 40)] + np.tile(SWING, 10)}
    on_time = {
        "label": "On time",
        "success": {"at_most": 15},
        "better": "higher",
        "threshold": 0.95,
    }
    late = {"label": "Departure delay", "better": "lower", "threshold": 30}
    said = answer(table, measure=[{"column": "delay"} | each for each in (late, on_time)])
    assert said.startswith(
        "The share for “On time” (“delay” is at most 15) missed the threshold of 95%: 82.0%."
    )
    assert "The average of “Departure delay” met the threshold of 30: 11.3." in said


@pytest.mark.parametrize(
    ("load", "clause", "decision"),
    [
        (160, "missed the threshold of 50 on “Load” (+60.00", "should not be adopted"),
        (
            150,
            "may or may not meet the threshold of 50 on “Load” (+50.00",
            "not yet enough to adopt it",
        ),
        (110, "met the threshold of 50 on “Load” (+10.00", "can be adopted"),
    ],
)
def test_an_arm_has_its_gain_its_guardrail_and_a_decision(answer, load, clause, decision):
    table = groups("arm", old=100, new=119) | {"load": groups(old=100, new=load)["x"]}
    measures = [
        {"column": "x", "label": "Sales", "better": "higher"},
        {"column": "load", "label": "Load", "better": "lower", "threshold": 50},
    ]
    said = answer(table, measure=measures, compare="arm", baseline="old")
    assert said.startswith("Against “old”, “new” ")
    assert all(words in said for words in ("better on “Sales” (+19.00, or +19%)", clause, decision))


def test_a_guardrail_without_data_is_no_pass(make):
    table = groups("arm", old=100, new=119) | {"load": [*(100 + SWING), *[None] * 10]}
    measures = [{"column": "x", "better": "higher"}, {"column": "load", "better": "lower"}]
    digest = make.whole(table, (), measure=measures, compare="arm", baseline="old").digest
    assert (
        "cannot be judged on “load” (no data). The evidence is not enough" in digest["headlines"][0]
    )
    assert digest["flags"] == {"attention": 1}


def test_a_group_of_blanks_is_named_where_groups_are_judged(answer):
    table = groups(A=5, B=np.nan)
    assert answer(table, by="depot", **LOWER).startswith(
        "There is no result for B (no data). A (5.00) met the threshold of 24 for the average"
    )
    assert "B" not in answer(table, by="depot")


def test_a_group_without_a_threshold_is_named(make):
    page = make.told(groups(A=5, B=6), column="x", by="depot", threshold={"A": 9})
    assert 'There is no threshold, so no verdict, for "B".' in page.brief


def test_too_few_values_come_with_their_estimate_and_the_threshold(answer):
    table = {name: column[:13] for name, column in groups(A=5, B=6).items()}
    said = answer(table, by="depot", **LOWER)
    assert "too few values to judge B (5.83) against the threshold of 24" in said
    assert "A (5.00) met the threshold of 24" in said


def test_measures_that_share_a_label_are_still_told_apart(answer):
    table = {"lead": 30 + SWING, "zinc": 31 + SWING}
    said = answer(table, column=list(table), label="Metal", **LOWER)
    assert said.startswith("“zinc” (31.00) and “lead” (30.00) missed the threshold of 24")


def test_a_range_in_a_comparison_is_equivalence(answer):
    said = answer(
        groups(Old=5, Same=5, Other=9), compare="depot", baseline="Old", threshold=[-2, 2]
    )
    assert "Other is not equivalent on “x” (+4.00, or +80%, above the range of −2 to 2)" in said
    assert "Same is equivalent" in said
    assert "adopt" not in said


def test_of_many_arms_the_best_are_named_and_all_that_can_be_adopted(answer):
    table = groups("arm", **{f"V{at}": 10 + 2 * at for at in range(8)})
    said = answer(table, compare="arm", baseline="V0", better="higher")
    assert "is better for all 7 arms, most of all V7 (+14.00" in said
    assert "V1, V2, V3, V4, V5, V6 and V7 can be adopted" in said


def test_the_answer_keeps_the_trend_that_could_reverse_it(answer):
    table = {"x": np.linspace(0, 36, 40) + np.tile(SWING, 4), "day": np.arange(40)}
    said = answer(table, time="day", judge="estimate", **LOWER)
    assert "the values have a trend, so this may not hold for the present." in said


def test_a_limit_that_falls_short_of_the_level_gives_its_own_confidence(answer):
    keys = {"statistics": "p95", "side": "upper", "recommend": "order_statistic"}
    said = answer({"x": np.arange(1.0, 21)}, **keys)
    assert (
        f"With {int(100 * (1 - 0.95**20))}% confidence, the true 95th percentile is at most 20"
        in said
    )


def test_the_table_to_submit_gives_the_confidence_that_a_limit_reached(make):
    keys = {"statistics": "p95", "side": "upper", "recommend": "order_statistic"}
    page = make.told({"x": np.arange(1.0, 21)}, **keys)
    assert any(cell.endswith("(only 64%)") for row in page.rows for cell in row)  # 1 - 0.95²⁰


def test_a_page_on_one_measure_decides_nothing_about_its_arm(make):
    table = groups("arm", old=100, new=119) | {"cost": groups(old=5, new=9)["x"]}
    measures = [{"column": "x", "better": "higher"}, {"column": "cost", "better": "lower"}]
    page = make.told(table, measure=measures, compare="arm", baseline="old")
    assert re.findall(r"\w+ be adopted", page.text) == ["not be adopted"]


def test_a_site_against_its_background_is_not_adopted(answer):
    assert "adopt" not in answer(groups(Up=5, Down=9), compare="depot", baseline="Up", side="upper")


def test_an_arm_without_an_interval_is_not_called_alike(answer):
    table = {name: column[:21] for name, column in groups(Old=5, New=5, Lone=9).items()}
    text = answer(table, compare="depot", baseline="Old")
    assert "New is not clearly different" in text and "Lone cannot be judged" in text


def test_nothing_detected_gives_the_limits(answer):
    table = {"x": ["<1"] * 8 + ["<10"] * 8, "well": np.repeat(["MW-1", "MW-2"], 8)}
    said = answer(table, by="well", side="upper", threshold=5)
    assert said.startswith(
        "The data do not settle whether MW-2 (nothing detected, with limits up to 10) met"
    )
    assert "MW-1 (nothing detected, with limits up to 1) met the threshold of 5" in said


def test_a_label_that_could_pass_for_words_is_quoted(answer):
    said = answer(groups(**{"no": 30, "North and South": 31, "7": 32}), by="depot", **LOWER)
    assert said.startswith("Depot 7 (32.00), “North and South” (31.00) and “no” (30.00) missed")
    assert answer(groups("pH", **{"7": 32, "8": 5}), by="pH", **LOWER).startswith("pH 7 (32.00)")


def test_a_failed_lognormal_assumption_brings_the_plain_mean(make):
    values = np.r_[np.full(3, 0.01), 10 + np.tile(SWING, 4)]
    page = make.told({"x": values}, statistics="lognormal_mean")
    assert re.search(rf"Without assuming a shape\. Mean {values.mean():.2f} \(95%", page.brief)
    assert any(row[0] == "Geometric SD of the data" for row in page.rows)


def test_proucls_caveat_stands_once_and_its_advice_on_no_page(make):
    rng = np.random.default_rng(2)
    table = {"x": rng.lognormal(0, 1.5, 36), "site": np.repeat(list("ABCD"), 9)}
    rendered = make.whole(table, column="x", by="site", side="upper", recommend="proucl")
    text = make.page(rendered.files["html"]).text
    assert text.count("How ProUCL’s rules chose") == 4
    assert text.count("ProUCL was not run") == 1
    assert "when you submit" not in text
    assert any("when you submit" in advice for advice in rendered.digest["advice"])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.random.default_rng(1).lognormal(0, 1.5, 30), "have a longer tail of high values"),
        (np.tile(SWING, 20) + np.linspace(-1, 1, 200), "lie nearly symmetrically"),
    ],
)
def test_the_histogram_and_the_table_of_methods_are_read_out(make, values, words):
    text = make.told({"x": values}, resamples=9999).text
    assert f"The resampled estimates {words}" in text
    assert re.search(r"methods that the data do not reject put the lower limit between", text)


def test_an_influential_value_is_named_by_its_own_files_row(tmp_path):
    (tmp_path / "a1.csv").write_text("x\n" + "".join(f"{10 + x}\n" for x in SWING))
    (tmp_path / "a2.csv").write_text("x\n10.2\n9.9\n500\n10.4\n")
    (result,) = bootreport.report(tmp_path / "a*.csv", combine=True, column="x").results
    assert any("(row 4 of a2.csv)" in note.text for note in result.notes)


@pytest.mark.parametrize(("level", "labels"), [(9, ["6", "9"]), (6.1, ["6"])])
def test_each_statistics_threshold_is_named_and_drawn(make, level, labels):
    table = {"x": np.tile([1.0, 7, 3, 10, 4], 8)}
    keys = {"statistics": ["mean", "p90"], "threshold": {"mean": 6, "p90": level}}
    brief = make.told(table, better="lower", **keys).brief
    assert "Single values against 6. 16 of the 40" in brief
    assert f"Single values against {level}." in brief
    (axes,) = bootreport.report(pd.DataFrame(table), **keys).plot().axes
    dashed = [line.get_xdata()[0] for line in axes.lines if line.is_dashed()]
    assert dashed == [6, level]
    assert re.findall(r"Threshold (\S+)", " ".join(x.get_text() for x in axes.texts)) == labels


def test_an_arm_by_group_names_its_measure_and_counts_no_overall_result_as_a_group(answer):
    table = {
        "x": np.tile(10 + SWING, 12),
        "arm": np.tile(np.repeat(["Old", "New"], 10), 6),
        "depot": np.repeat(list("ABCDEF"), 20),
    }
    said = answer(table, compare="arm", baseline="Old", by="depot", overall=True)
    assert said.startswith("Against Old on the average of “x”, New is not clearly different for")
    assert said.endswith(", and is not clearly different for all 6 depots.")
