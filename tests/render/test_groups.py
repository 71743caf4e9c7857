"""What a report on many groups says."""

import re
from dataclasses import replace

import pytest

from bootreport import render
from bootreport.decide.attention import detailed_groups
from bootreport.model.messages import Note, note
from bootreport.model.results import Interval
from bootreport.render.sections import report
from bootreport.render.wording.label_order import in_order


@pytest.fixture(scope="module")
def results(make):
    return [
        make.judged("Clean", "below", 50.0),
        make.judged("Sparse", "too_few"),
        make.judged("Sparse and high", "too_few", 0.4, exceedances=2),
        make.judged("Unsure", "inconclusive", notes=(Note("method_dependent", "It differs."),)),
        make.judged("High 10", "above", 1.0),
        make.judged("High 9", "above", 3.0),
        make.result(labels={"site": "Free"}),
    ]


@pytest.fixture(scope="module")
def metals(make):
    kinds = [("Lead", "above", 2.0), ("Zinc", "below", 50.0)]
    return [
        replace(make.judged("", verdict, threshold), group={"site": f"S{site}", "metal": metal})
        for site in range(13)
        for metal, verdict, threshold in kinds
    ]


def ids(page):
    return [attributes["id"] for _, attributes in page.elements if "id" in attributes]


def test_rows_go_by_verdict_and_then_in_natural_order(make, results):
    sites = {result.group["site"] for result in results}
    found = [row[0] for row in make.html(*results).rows]
    assert [name for name in found if name in sites][:7] == [
        "High 9", "High 10", "Sparse and high", "Unsure", "Free", "Sparse", "Clean",
    ]  # fmt: skip


def test_the_opening_names_what_needs_attention(make, results):
    brief = make.html(*results, details=0).brief
    for words in (
        "High 10 (4.22 mg/kg, above 1 mg/kg) and High 9 (4.22 mg/kg",
        "do not settle whether “Sparse and high” (4.22 mg/kg, above 0.4 mg/kg",
        "up to 22.34 mg/kg) and Unsure (4.22 mg/kg, below 5 mg/kg) met the threshold.",
        "Unsure. Another sound way",
        "on a scale of its multiples",
    ):
        assert words in brief


def test_a_row_shows_the_maximum_and_the_exceedances(make, results):
    row = next(row for row in make.html(*results).rows if row[0].startswith("Sparse and high"))
    assert row[-4:] == ["0.4", "22.34", "2", "Not settled"]


@pytest.mark.parametrize(("details", "shown"), [(None, 4), (0, 0), (2, 2), ("all", 7)])
def test_details_are_bounded_and_every_link_has_one_target(make, results, details, shown):
    page = make.html(*results, details=details)
    assert len(page.all("section")) == shown
    assert len(detailed_groups(results, details)) == shown
    assert len(set(ids(page))) == len(ids(page))
    assert {a["href"][1:] for a in page.all("a") if a["href"][0] == "#"} <= set(ids(page))


def test_a_group_keeps_its_anchor_whatever_the_data(make, results):
    odd = [make.judged(name, "below", 50.0) for name in ("A b", "A+b", "a b", "A~20b", "Å/b")]
    before = {name for name in ids(make.html(*results, *odd)) if name.startswith("group-")}
    after = [replace(result, attention=not result.attention) for result in (*odd, *results)]
    assert len(before) == 12
    assert before <= set(ids(make.html(*after[::-1])))


def test_a_huge_table_is_cut_and_says_so(make, results, monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 4)
    assert "3 more, none more pressing" in make.html(*results).text
    assert "more pressing" not in make.html(*results, details="all").text


def test_without_thresholds_the_wording_is_general(make):
    results = [
        make.result(labels={"it": name}, estimate=x)
        for name, x in zip("abcde", (4.0, 5.0, 4.2, 4.3, 4.4), strict=True)
    ]
    text = make.html(*results, details=0).text
    assert re.search("runs from 4.00 mg/kg for “a” .* to 5.00 mg/kg for “b”", text)
    assert "threshold" not in text
    assert "detect" not in text


@pytest.mark.parametrize(
    ("better", "standings", "tones"),
    [(None, (None, None), ["neutral"] * 2), ("higher", ("met", "missed"), ["bad", "good"])],
)
def test_colour_follows_which_side_is_better(make, better, standings, tones):
    results = [
        make.judged(verdict, verdict, better=better, standing=each, attention=None)
        for verdict, each in zip(("above", "below"), standings, strict=True)
    ]
    page = make.html(*results)
    cells = [cell["class"] for cell in page.all("td") if "verdict" in cell.get("class", "")]
    assert cells == [f"verdict {tone}" for tone in tones]
    assert page.rows[1][-1] == ("Missed" if better else "Above")


def test_a_column_has_one_precision_and_one_sided_limits_are_no_interval(make):
    results = [
        make.judged(name, "below", 900.0, side="upper", estimate=x, standard_error=x / 8)
        for name, x in (("a", 4.218), ("b", 47.31), ("c", 475.6))
    ]
    results = [replace(r, intervals={"bca": Interval(None, 1.3 * r.estimate)}) for r in results]
    head, *rows = make.html(*results).rows[:4]
    assert head[2:5] == ["Estimate", "95% lower limit", "95% upper limit"]
    assert [row[2] for row in rows] == ["4.2", "47.3", "475.6"]


def test_two_labels_have_their_own_columns_and_a_grid(make, metals):
    page = make.html(*metals, details=0)
    assert ["Site", "Lead (threshold 2 mg/kg)", "Zinc (threshold 50 mg/kg)"] in page.rows
    assert ["S12", "✗ 4.22", "✓ 4.22"] in page.rows
    assert any(row[:3] == ["S12", "Zinc", "55"] for row in page.rows)
    assert (
        "13 of the 26 results missed the threshold of 2 mg/kg" in page.brief
        and ", most of all S0 · Lead" in page.brief
    )


def test_the_brief_is_one_page_and_the_table_heading_repeats(make):
    results = [make.judged(f"Site {at}", "below", 50.0) for at in range(70)]
    first, *rest = (page.extract_text() for page in make.pdf(*results, details=0).pages)
    assert "All 70 sites met the threshold of 50 mg/kg" in first
    assert "Left out" in first
    with_rows = [text for text in rest if "Met\n" in text]
    assert len(with_rows) > 1
    assert all("Estimate" in text for text in with_rows)


@pytest.mark.parametrize("statistics", [2, 4])
def test_the_brief_stays_on_one_page_with_several_statistics(make, metals, statistics):
    names = ["mean", "median", "p90", "geometric_mean", "trimmed_mean"][:statistics]
    results = [replace(result, statistic=name) for result in metals[:6] for name in names]
    first = make.pdf(*results, details=0, theme=render.Theme(paper="Letter")).pages[0]
    assert "Left out" in first.extract_text()


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("low,mid,high", "low,mid,high"),
        ("Sept.,February,dec,APR", "February,APR,Sept.,dec"),
        ("Sun,Sat,Thur,Fri", "Thur,Fri,Sat,Sun"),
        ("May,Abe,June", "May,Abe,June"),
        ("Site C,Site A,Site B", "Site A,Site B,Site C"),
        ("MW-10,,Spring,MW-2", "MW-2,MW-10,Spring,"),
        ("0.5,-1,10,-20,.25", "-20,-1,.25,0.5,10"),
        ("mm,ll,kk,jj,ii,hh,gg,ff,ee,dd,cc,bb,aa", "aa,bb,cc,dd,ee,ff,gg,hh,ii,jj,kk,ll,mm"),
    ],
)
def test_labels_are_in_the_order_that_a_reader_expects(given, shown):
    assert in_order(given.split(",") * 2) == shown.split(",")


def test_the_grid_and_the_table_share_that_order(make):
    groups = [{"dose": d, "day": day} for d in ("low", "mid", "high") for day in ("Fri", "Mon")]
    rows = make.html(*(make.result(labels=each, notes=()) for each in groups), details=0).rows
    at = rows.index(["Dose", "Mon", "Fri"])
    assert [row[0] for row in rows[at + 1 : at + 4]] == ["low", "mid", "high"]
    assert [row[:2] for row in rows[1:4]] == [["low", "Mon"], ["low", "Fri"], ["mid", "Mon"]]


def test_a_caution_names_all_its_groups_under_a_long_table(make):
    results = [make.judged(f"S{at}", "above", 3.0, side="upper") for at in range(60)]
    flagged = [
        replace(each, notes=(note("method_dependent", methods=["basic"]),)) for each in results[:9]
    ]
    page = make.html(*flagged, *results[9:], details=0)
    assert "S4 and 4 more." in page.brief
    assert "S6, S7 and S8." in page.text
