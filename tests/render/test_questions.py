"""Reports from the whole pipeline, on each kind of question."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from bootreport.errors import DataError
from bootreport.render import display
from bootreport.render.sections import value_lists
from bootreport.render.sections.opening import opening
from bootreport.render.views import views_of
from bootreport.statistics import STATISTICS

RNG = np.random.default_rng(4)
DAYS = pd.date_range("2031-01-01", periods=100).strftime("%Y-%m-%d")
TABLE = {
    "x": RNG.lognormal(2, 0.4, 100).round(2),
    "y": RNG.normal(9, 1, 100).round(2),
    "won": np.tile([1, 0, 0, 0, 0, 1, 1, 1, 0, 0], 10),
    "arm": np.repeat(["old", "new"], 50),
}
LABORATORY = {
    "sample": [f"S{at}" for at in range(1, 11)],
    "result": ["<1", "<2", "2.5", "3", "3.1", "4", "4.4", "5", "6", "48"],
}
CLUMSY = re.compile(r"\bNone\b(?! of)|\bnan\b|\binf\b|\b(\w+) \1\b|\.\.|\b1 of the 1\b|\b1 values")


@pytest.mark.parametrize(
    ("name", "compared"),
    [(name, False) for name in (*STATISTICS, "p90")]
    + [(name, True) for name, each in STATISTICS.items() if not each.timed],
)
def test_every_statistic_is_worded_and_drawn(make, name, compared):
    definition = STATISTICS.get(name, STATISTICS["median"])
    keys = {"column": "won" if definition.binary else "x", "statistics": name, "by": "kind"}
    keys |= {"paired_with": "y"} if definition.paired else {}
    keys |= {"compare": "arm", "baseline": "old"} if compared else {}
    table = TABLE | {"kind": "k"} | ({"day": DAYS} if definition.timed else {})
    rendered = make.whole(table, **keys)
    brief = make.page(rendered.files["html"]).brief
    sentences = rendered.digest["headlines"][0]
    assert not CLUMSY.search(re.sub(r"[\d.,%−+]*\d%?", "#", sentences)), brief
    assert "95% confidence" in brief
    assert "_" not in brief
    assert "difference in the mean difference" not in brief


def test_a_share_is_a_percentage_with_its_count_and_has_no_quartiles(make):
    page = make.told(TABLE, column="won", statistics="proportion", threshold=0.25)
    assert "above the threshold of 25%. The estimate is 40.0% (40 of 100)." in page.brief
    assert ["won", "100", "40", "40.0%"] in page.rows
    assert "Q1" not in page.text
    assert "Q-Q" not in page.text


def test_money_has_its_sign_in_front(make):
    assert "from $1 to $9." in make.told({"x": range(1, 10)}, unit="$").brief


def test_a_scorecard_gives_both_sides_the_change_and_the_finding(make):
    table = {"arm": TABLE["arm"], "cost": np.r_[np.tile([9, 11], 25), np.tile([14, 16], 25)]}
    table["won"] = np.r_[np.arange(50) < 10, np.arange(50) < 40].astype(int)
    measures = [
        {"column": "won", "statistics": "proportion", "better": "higher"},
        {"column": "cost", "unit": "$", "better": "lower"},
    ]
    page = make.told(table, measure=measures, compare="arm", baseline="old")
    head, cost, won = page.rows[:3]
    assert head[:5] == ["Arm", "Measure", "Statistic", "old", "new"]
    assert won[1:5] == ["won", "Share", "20.0%\n10 of 50", "80.0%\n40 of 50"]
    assert (won[5], won[-1]) == ("+60.0 points\n+300%", "Better")
    assert (cost[5], cost[-1]) == ("+$5.00\n+50%", "Worse")
    assert "100 rows, 2 measures, 2 arms" in page.brief


def test_periods_give_the_latest_its_change_and_the_gaps(make):
    table = pd.DataFrame({"day": DAYS, "x": TABLE["y"] + 5 * (DAYS >= "2031-04")})
    table = table[~table.day.str.startswith("2031-02")]
    both = pd.concat([table.assign(site="A"), table.assign(site="B", x=TABLE["y"][:72])])
    page = make.told(both, column="x", time="day", period="month", by="site", threshold=12)
    for words in (
        "In April 2031 so far, ",
        "2031-04 is not complete: the data end on 10 April 2031.",
        "Since March 2031 there is a clear rise for A (+",
        "1 January to 10 April 2031",
        "There are no data for 2031-02. 2031-04 is not complete.",
    ):
        assert words in page.brief
    headings = [cell for row in page.rows for cell in row if cell.startswith("Change")]
    assert headings == ["Change since\n2031-03", "Change since\n2031-01"]  # February is empty
    assert sum(row[1:2] == ["2031-01"] for row in page.rows) == 2


def test_a_stratified_answer_says_what_population_it_is_about(make):
    brief = make.told(TABLE, column="x", strata="arm").brief
    assert "in a population with this sample’s mix of “arm”." in brief


def test_a_reviewer_gets_a_summary_references_and_every_value(make):
    page = make.told(LABORATORY, column="result", sample="sample", side="upper", list_data=True)
    assert any(row[1:5] == ["8 of 10", "2.5 to 48", "1 to 2", "S10"] for row in page.rows)
    head = next(row for row in page.rows if "95% UCL" in row)
    assert head[4:8] == ["95% UCL", "Maximum", "Method", "Normal fit"]
    assert any(row[1::2] == ["<1", "<2", "2.5"] and "S1" in row[0] for row in page.rows)
    assert "References" in page.text


def test_a_list_too_long_to_print_is_refused(make, monkeypatch):
    monkeypatch.setattr(value_lists, "MOST_PRINTED", 9)
    with pytest.raises(DataError, match="10 values, and the most is 9"):
        make.whole(LABORATORY, column="result", list_data=True)


def test_a_withheld_group_is_named_at_the_top(make):
    table = {"site": list("AAAABBBB"), "x": ["1", "2", "3", "4", "1", "2..5", "3", "4"]}
    page = make.told(table, column="x", by="site", threshold=9)
    assert "2..5" in page.brief.partition("Mean by group")[0]
    assert any(row[0] == "B" and row[-1] == "Withheld" for row in page.rows)


@pytest.mark.parametrize("threshold", [1e-320, 1e308, -1e308, 0])
@pytest.mark.parametrize("by", [[], ["arm"]])
def test_any_threshold_can_be_drawn(make, threshold, by):
    page = make.told(TABLE, column="x", by=by, threshold=threshold, methods=["percentile"])
    verdict = "Below" if threshold > 1 else "Above"
    assert page.brief.count(verdict) == (2 if by else 1)


def test_python_shows_a_short_text_some_html_and_a_figure(make):
    table = TABLE | {"arm": np.repeat(["<i>a</i>", "$5 to $10"], 50)}
    dataset, source, results = make.analysed(table, column="x", by="arm", threshold=20, unit="s")
    views = views_of(dataset, source, results)
    text = display.result_text(views[0])
    assert text.startswith(f"<i>a</i>: Mean {table['x'][:50].mean():.2f} s (95% confidence:")
    title, answer = display.report_text(views).splitlines()
    assert title == "made: 100 rows, 2 arms"
    assert answer.strip() == opening(views).plain_text
    for html in (display.result_html(views[0]), display.report_html(views)):
        assert "&lt;i&gt;a" in html
        assert "<style" not in html
    figure = display.result_figure(views[1])
    assert isinstance(figure, Figure)
    assert figure.axes[0].get_xlabel() == "x (s)"
    assert figure._repr_png_().startswith(b"\x89PNG")
    (axes,) = display.report_figure(views).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["$5 to $10", "<i>a</i>"]


def test_a_group_that_has_gone_silent_is_not_shown_as_clear(make):
    table = pd.DataFrame({"day": DAYS[:90], "x": TABLE["y"][:90]})
    both = pd.concat([table.assign(site="A"), table[:59].assign(site="B")])
    keys = {"column": "x", "time": "day", "period": "month", "by": "site", "better": "lower"}
    rendered = make.whole(both, threshold=12, **keys)
    page = make.page(rendered.files["html"])
    assert "In March 2031, there is no result for B (no data after 28 Feb" in page.brief
    assert [row[-1] for row in page.rows if row[:1] == ["B"]][:2] == ["No data", "Met"]
    assert rendered.digest["flags"]["attention"] == 1


def test_a_value_over_the_range_is_not_rounded_up(make):
    counts = ["816", "1011", "1553", "1986", *[">2419.6"] * 16]
    brief = make.told({"x": counts}, statistics=["mean", "median"], side="upper").brief
    assert "at least 2,419.6" in brief
    assert "2,420" not in brief
    assert "at least 2,203" in brief  # the mean of the numbers as written is 2,203.98
    assert "data give no upper limit" in brief
    assert not re.search(r"\bNone\b(?! of)", brief)


def test_a_computed_threshold_has_six_figures(make):
    assert "the threshold of 33.3333." in make.told({"x": TABLE["x"]}, threshold=100 / 3).brief


def test_a_period_just_begun_does_not_hide_the_bad_one_before_it(make):
    days = pd.date_range("2031-01-06", periods=16).strftime("%Y-%m-%d").repeat(12)
    level = np.repeat([5] * 7 + [20] * 7 + [5] * 2, 12)
    x = level + np.random.default_rng(1).normal(size=192)
    table = {"day": days, "x": x.round(2), "site": "A"}
    keys = {"column": "x", "period": "week", "threshold": 10, "better": "lower"}
    alone = make.whole(table, **keys)
    assert "(2031-W03) missed the threshold of 10." in make.page(alone.files["html"]).brief
    assert alone.digest["flags"]["attention"] == 1
    assert alone.digest["named"][0]["label"] == "Missed"
    both = pd.concat([pd.DataFrame(table), pd.DataFrame(table | {"site": "B", "x": x - level})])
    brief = make.told(both.reset_index(drop=True), by="site", **keys).brief
    assert "2031 (2031-W03), A (19.9" in brief
    assert ") missed the threshold of 10 for the average of “x”." in brief


def test_advice_on_the_manifest_is_for_the_terminal(make):
    sites = ["MW 1", "MW1"] * 25 + ["MW2"] * 50
    rendered = make.whole({"x": TABLE["x"], "site": sites}, column="x", by="site")
    page = make.page(rendered.files["html"])
    assert "were taken as one" in page.brief
    assert "exact_labels" not in page.text
    assert "exact_labels" in rendered.digest["advice"][0]


def test_the_list_of_values_has_rows_of_equal_length(make):
    page = make.told({"x": range(1, 11)}, list_data=True)
    assert [len(row) for row in page.rows[-5:]] == [6] * 5


def test_a_lone_group_links_to_no_page_of_its_own(make):
    page = make.told({"x": TABLE["x"], "site": "A"}, column="x", by="site", side="upper")
    links = {each["href"][1:] for each in page.all("a") if each["href"].startswith("#")}
    assert links <= {attributes.get("id") for _, attributes in page.elements}


def test_trends_are_counted_apart_from_the_levels_beside_them(make):
    table = {"site": np.repeat(list("ABCDEF"), 8), "year": np.tile(np.arange(8), 6)}
    table["x"] = np.tile([5.0, 7, 4, 6, 6.5, 4.5, 7.5, 5.5], 6)
    page = make.told(table, column="x", by="site", time="year", statistics=["trend", "latest"])
    assert "for all 6 results" in page.brief
