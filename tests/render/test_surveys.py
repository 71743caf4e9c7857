"""Reports with a share for every answer, and with an overall result."""

import base64
import json
import re
from urllib.parse import unquote

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bootreport
from bootreport.render.wording.label_order import in_order

TRAVEL = np.repeat(["Car", "Walk", "Bus", "Car", "Walk", "Ferry"], [30, 15, 5, 10, 35, 5])
TABLE = pd.DataFrame(
    {
        "depot": np.repeat(["North", "South"], 50),
        "arm": np.tile(["old", "new"], 50),
        "travel": TRAVEL,
        "x": np.repeat([10, 20], 50) + np.tile([-2, -1, 0, 1, 2], 20),
    }
)


@pytest.fixture
def made(tmp_path):
    def made(kind, table=TABLE, **keys):
        path = bootreport.report(table, resamples=199, **keys).save(tmp_path / f"r.{kind}")
        return json.loads(path.read_bytes()) if kind == "json" else path.read_text("utf-8")

    return made


def bars(page):
    """Give the length of each bar on the page, as a share of its picture's width."""
    found = re.findall(r'src="data:image/svg\+xml([^,]*),([^"]*)"', page)
    drawn = (base64.b64decode(x).decode() if "base64" in how else unquote(x) for how, x in found)
    pattern = r"x1=.([\d.]+)%. x2=.([\d.]+)%[^>]*stroke-width=.12\b"
    return [float(ends[2]) - float(ends[1]) for svg in drawn if (ends := re.search(pattern, svg))]


def test_one_question_opens_with_its_shares_over_their_bars(made):
    # The limits are those of R's binom.test.
    assert made("json", column="travel", success="*")["answer"] == (
        "The share of answers to “travel” is 50.0% for “Walk” (95% confidence: 39.8 to 60.2), 40.0%"
        " for “Car” (30.3 to 50.3), 5.0% for “Bus” (1.6 to 11.3) and 5.0% for “Ferry”"
        " (1.6 to 11.3)."
    )
    page = made("html", column="travel", success="*")
    lengths = np.array(bars(page))
    assert lengths / lengths[0] == pytest.approx([1, 0.8, 0.1, 0.1], abs=0.01)
    assert "100 rows, 4 answers" in page


def test_many_groups_have_a_grid_of_shares_and_a_bar_for_each(made):
    table = TABLE.assign(depot=[f"Depot {at % 10}" for at in range(100)])
    page = made("html", table, column="travel", success="*", by="depot", overall=True)
    assert '<table class="groups grid"' in page
    assert len(bars(page)) > 22
    assert "100 rows, 10 depots" in page


def test_groups_are_told_by_the_answer_in_which_they_differ_most(made):
    keys = {"column": "travel", "success": "*", "by": "depot"}
    gap = r"The share .* differs most in “Walk”, from 30.0% for North \(.*\) to 70.0% for South"
    assert re.match(gap, made("json", **keys)["answer"])
    overall = "The share of answers to “travel” for all depots together is 50.0% for “Walk”.*"
    assert re.match(overall + gap, made("json", overall=True, **keys)["answer"])


@pytest.mark.parametrize(
    ("threshold", "start"),
    [(30, "All depots together (15.00) met"), (17, "South (20.00) missed")],
)
def test_the_overall_result_leads_unless_a_group_missed(made, threshold, start):
    keys = {"by": "depot", "overall": True, "threshold": threshold, "better": "lower"}
    assert made("json", column="x", **keys)["answer"].startswith(start)


def test_an_arm_is_adopted_on_its_overall_result(made):
    table = TABLE.assign(x=TABLE.x + 8 * (TABLE.arm == "new"))
    table.loc[:5, "depot"], table.loc[:5, "x"] = "East", [10, 11, 14, 12, 9, 13]
    keys = {"by": "depot", "compare": "arm", "baseline": "old", "better": "higher"}
    assert "not yet enough" in made("json", table, column="x", **keys)["answer"]
    assert "can be adopted" in made("json", table, column="x", overall=True, **keys)["answer"]


def test_results_that_lack_labels_in_every_format(tmp_path):
    measures = [{"column": "x"}, {"column": "travel", "success": "*"}]
    found = bootreport.report(TABLE, measure=measures, by="depot", overall=True, simultaneous=True)
    frame = found.to_frame()
    assert list(frame.columns[:4]) == ["depot", "measure", "answer", "statistic"]
    assert frame.depot.isna().tolist() == [False] * 10 + [True] * 5
    assert (found.results[10].group, found.results[10].family) == ({"measure": "x"}, 15)
    sheet = openpyxl.load_workbook(found.save(tmp_path / "r.xlsx"))["Summary"]
    last = dict(zip(next(sheet.values), list(sheet.values)[-1], strict=True))
    assert (last["by_depot"], last["by_answer"], last["estimate"]) == (None, "Ferry", 0.05)
    assert "Overall" in found.save(tmp_path / "r.html").read_text("utf-8")


def test_a_part_has_its_own_overall_result_and_no_other_parts_answers():
    keys = {"split": "depot", "by": "arm", "overall": True, "resamples": 199}
    north = bootreport.report(TABLE, column="travel", success="*", **keys).parts["North"]
    overall = {result.key: result.estimate for result in north.results if "arm" not in result.group}
    assert overall == pytest.approx({("Car",): 0.6, ("Walk",): 0.3, ("Bus",): 0.1})


def test_a_rating_scale_keeps_its_order():
    scale = ["Strongly agree", "Agree", "Neutral", "Disagree", "Strongly disagree", "Don't know"]
    assert in_order(sorted(scale)) == scale
    assert in_order(["Walk", "Don't travel", "Bus"]) == ["Walk", "Don't travel", "Bus"]
