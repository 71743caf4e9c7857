"""ID.json, results.csv and index.html."""

import csv
import io
import json
import subprocess
import sys

import pytest

from bootreport.model.results import Interval
from bootreport.render import IndexEntry, Theme, render_index


def entry(make, *results, name="soil", status="built", **more):
    digest = json.loads(json.dumps(make.render(*results, formats=()).digest, sort_keys=True))
    return IndexEntry(name, status, digest=digest, formats=("html", "json"), **more)


def table(*entries):
    content = render_index(entries, Theme())["results.csv"]
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_json_has_the_promised_fields_and_is_strict(make):
    result = make.result(bias=float("nan"), intervals={"bca": Interval(3.234, float("inf"))})
    files = make.render(result, formats=()).files
    assert list(files) == ["json"]
    document = json.loads(files["json"], parse_constant=pytest.fail)
    assert document["format"] == 1
    assert document["rows"] == {
        "read": 57,
        "used": 55,
        "excluded": [{"reason": "no value", "count": 2, "rows": [4, 9], "unselected": False}],
    }
    (found,) = document["results"]
    promised = "group statistic n nondetects status summary estimate standard_error bias"
    promised += " beyond_margin intervals recommended verdict notes"
    assert set(promised.split()) <= set(found)
    assert {"figure_data", "replicates"}.isdisjoint(found)
    assert found["bias"] is None
    limits = {
        "lower": 3.234,
        "upper": None,
        "lower_mc_error": None,
        "upper_mc_error": None,
        "coverage": None,
        "reason": None,
    }
    assert limits.items() <= found["intervals"]["bca"].items()


def test_the_spreadsheet_has_a_row_for_each_interval_at_full_precision(make):
    empty = make.result(labels={"site": "B"}, status="too_few", intervals={}, recommended=None)
    rows = table(entry(make, make.judged("A", "above", unit="µg/L"), empty))
    assert [(row["by_site"], row["method"], row["recommended"], row["lower"]) for row in rows] == [
        ("A", "percentile", "FALSE", "3.131"),
        ("A", "bca", "TRUE", "3.234"),
        ("A", "land", "FALSE", "3.3"),
        ("B", "", "", ""),
    ]
    assert (rows[0]["unit"], rows[0]["verdict"], rows[0]["threshold"]) == ("µg/L", "above", "5.0")


@pytest.mark.parametrize("label", ["=SUM(A1)", "+1+1", "-2+3", "@x", "\t=1", " =1"])
def test_no_cell_is_a_formula(make, label):
    (row, *_) = table(entry(make, make.result(labels={label: label}, unit=label, estimate=-1.5)))
    assert row[f"by_{label}"] == row["unit"] == f"'{label}"
    assert row["group"].startswith("'")
    assert row["estimate"] == "-1.5"


@pytest.mark.parametrize(
    ("state", "status"),
    [
        ({"status": "failed", "error": "Bad row."}, "failed"),
        ({"status": "unchanged", "out_of_date": True}, "out_of_date"),
    ],
)
def test_old_numbers_are_not_passed_off_as_current(make, state, status):
    old = entry(make, make.judged("A", "below"), **state)
    (row,) = table(old)
    assert (row["status"], row["estimate"], row["upper"], row["verdict"]) == (status, "", "", "")
    text = make.page(render_index([old], Theme())["index.html"]).text
    assert "out of date" in text
    assert "Below" not in text


def test_the_index_shows_headline_verdict_status_and_links(make):
    entries = [
        entry(make, make.judged("A", "above"), name="a #1"),
        IndexEntry("b", "failed", "<b>Bad</b>"),
    ]
    page = make.page(render_index(entries, Theme())["index.html"])
    for words in (
        "missed the threshold of 5 mg/kg. The estimate is 4.22 mg/kg",
        "Missed",
        "Up to date",
        "1 failed",
        "<b>Bad</b>",
    ):
        assert words in page.text
    assert {link["href"] for link in page.all("a")} == {
        "results.csv",
        "results.xlsx",
        "a%20%231.html",
        "a%20%231.json",
    }


def test_the_index_imports_nothing_heavy():
    code = (
        "import sys; from bootreport.render import *;"
        "render_index([IndexEntry('a', 'failed')], Theme());"
        "print(sorted({'numba', 'scipy.special', 'weasyprint', 'PIL'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_index_leads_with_attention_counts_results_and_names_a_far_value(make):
    sites = [("above", 2.0, 9)] * 6 + [("too_few", 0.4, 1)]
    results = [
        make.judged(f"Site {at}", verdict, threshold, over, statistic=statistic)
        for at, (verdict, threshold, over) in enumerate(sites)
        for statistic in ("mean", "median")
    ]
    calm = entry(make, make.judged("A", "below", 50.0), name="calm")
    index = render_index([calm, entry(make, *results, name="wells")], Theme())["index.html"]
    first, _, rest = make.page(index).text.partition("The other reports")
    assert "Needs attention" in first
    assert "Missed: 12 Not settled: 2" in first
    assert "against 0.4 mg/kg. Reason for too_few. 1 of the 55 values is over" in first
    assert "the largest is 22.34 mg/kg" in first
    assert "calm" in rest
