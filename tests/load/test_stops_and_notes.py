"""The rarer ways in which a table stops a dataset, or earns a note."""

import pytest

from .test_groups import contents, thresholds
from .test_laboratory import written

PAIRS = {"column": "x", "compare": "arm", "baseline": "a", "pair_by": "who"}
MONTHS = "day,x\n2031-01-05,1\n2031-02-05,2\n2031-03-05,4\n"


@pytest.mark.parametrize(
    ("content", "keys", "words"),
    [
        ("x,unit,uom\n1,mg/L,ug/L\n2,mg/L,ug/L\n", {}, 'unit_column = "uom"'),
        ("arm,x,unit\na,1,m\nb,2,cm\n", {"compare": "arm", "baseline": "a"}, 'unit = "m"'),
        ("g,x,unit\na,1,m\nb,2,cm\n", {"by": ["g"], "overall": True}, "`overall` would pool"),
        ("who,arm,x\np,a,1\nq,b,2\n", PAIRS, "on both sides"),
        ("who,arm,x,w\np,a,1,2\np,b,2,3\n", PAIRS | {"weights": "w"}, "different weights"),
        ("day,period,x\n2031-01-05,am,1\n", {"period": "month"}, 'a column "period"'),
        ("x,y\n1,2\n", {"column": "*", "where": {"measure": {"not": ["x", "y"]}}}, "no measure"),
        ("a,b\np,q\n", {}, "No column holds numbers"),
        ("x\n", {"query": "from data"}, "empty below its header"),
        ("x,n\n1,9e15\n2,9e15\n", {"column": "x", "count": "n"}, "adds up to more"),
        ("x\n1.5\n(2.5)\n", {}, "minus sign"),
        (MONTHS, {"time_format": "%G-%m-%d"}, "`time_format`"),
        ("x,y,flag\n1.5,7.5,U\n2.5,8.5,\n", {"column": ["x", "y"]}, "a dataset of its own"),
    ],
)
def test_the_message_names_the_cause(refusal, content, keys, words):
    assert words in refusal(content, **keys)


@pytest.mark.parametrize(
    ("content", "keys", "code"),
    [
        ("site,type,x\nA,N,2\nB,FD,4\n", {"sample": ["site"]}, "duplicates_unmatched"),
        ("analyte,x\nLead,2\nZinc,4\n", {"where": {"analyte": ["Lead", "Zinc"]}}, "pooled"),
        ("g,x\na,1\n", {"by": ["g"], "unit": {"a": "m", "b": "s"}}, "unused_unit"),
    ],
)
def test_what_is_only_noted(load, content, keys, code):
    assert [note.code for note in load(content, **keys).source.notes] == [code]


@pytest.mark.parametrize(
    ("content", "keys", "expected"),
    [
        ("reportable_result,x (mg/L)\nYes,2\nNo,90\nYes,7\n", {}, "2.0 7.0"),
        ("site,dup,x (mg/L)\nA,N,2\nA,Y,4\nB,N,7\n", {}, "3.0 7.0"),
        ("site,type,x\nA,N,2\n,FD,4\nB,N,7\n", {"sample": ["site"]}, "2.0 7.0"),
    ],
)
def test_rows_that_are_no_samples_take_the_line_given(settled, content, keys, expected):
    assert written(settled(content, **keys)) == expected


def test_the_duplicates_of_a_pair_are_averaged_together(load):
    keys = {"column": "x", "paired_with": "y", "statistics": ["mean_difference"], "sample": ["id"]}
    (group,) = load("id,x,y\na,1,10\na,3,20\nb,5,40\n", **keys).groups
    assert (group.sample.values.tolist(), group.sample.paired.tolist()) == ([2, 5], [15, 40])


def test_the_second_column_of_a_pair_has_one_unit_in_a_group(refusal, settled):
    content = "arm,x,y,y unit\na,1,2,kg\nb,2,3000,g\na,3,5,kg\nb,4,7000,g\n"
    keys = {"column": "x", "paired_with": "y", "statistics": ["slope"]}
    for more in ({}, {"compare": "arm", "baseline": "a"}, {"by": ["arm"], "overall": True}):
        assert '"kg", "g"' in refusal(content, **keys, **more)
    pairs = [group.sample.paired.tolist() for group in settled(content, **keys).groups]
    assert pairs == [[2, 5], [3000, 7000]]


@pytest.mark.parametrize(
    ("content", "second"),
    [
        ("x (mg/L),y (mg/L)\n1,2\n2,3\n", [2000, 3000]),
        ("x,x unit,y,y unit\n1,mg/L,2,mg/L\n2000,ug/L,3000,ug/L\n", [2000, 3000]),
        ("x (mg/L),y (g/L)\n1,2\n2,3\n", [2, 3]),
    ],
)
def test_a_ratio_of_columns_in_one_unit_does_not_change_with_unit(load, content, second):
    titles = [title for title in content.split("\n")[0].split(",") if "unit" not in title]
    keys = {"column": titles[0], "paired_with": titles[1]}
    (group,) = load(content, statistics=["ratio_of_means"], unit="ug/L", **keys).groups
    assert (group.sample.values.tolist(), group.sample.paired.tolist()) == ([1000, 2000], second)


def test_a_measure_s_own_trials_are_the_units_of_a_survey(load):
    content = "area,kind,events,tries,w\na,p,1,5,2\na,q,2,6,2\nb,p,3,9,3\nb,q,1,4,3\n"
    keys = {"strata": "area", "weights": "w", "where": {"kind": "p"}}
    (group,) = load(content, measure={"column": "events", "trials": "tries"}, **keys).groups
    assert group.sample.stratum_sizes.tolist() == [11, 11, 13, 13]


def test_where_chooses_periods_and_numbers_in_any_spelling(load, values):
    loaded = load(MONTHS, period="month", where={"period": ["2031-02", "2031-03"]})
    assert contents(loaded) == [("2031-02", [2]), ("2031-03", [4])]
    assert values("dose;x\n0,5;1\n2;7\n", column="x", where={"dose": 0.5}) == [1]


@pytest.mark.parametrize(
    ("keys", "measures"),
    [
        ({"statistics": ["proportion"]}, {"paid"}),
        ({"success": "agree"}, {"q"}),
        ({"success": "*"}, {"paid", "q"}),
    ],
)
def test_every_column_means_those_that_fit_the_question(load, keys, measures):
    rows = (
        f"{at}.5,{'yes' if at % 3 else 'no'},{'agree' if at % 2 else 'no idea'}\n"
        for at in range(20)
    )
    loaded = load("x,paid,q\n" + "".join(rows), column="*", **keys)
    assert {group.labels["measure"] for group in loaded.groups} == measures


def test_a_level_in_a_column_holds_for_every_period(load):
    content = "day,x,level\n2031-01-05,1,6.5 to 8.5\n2031-02-05,2,6.5 to 8.5\n"
    assert (
        thresholds(load(content, column="x", period="month", threshold="level")) == [(6.5, 8.5)] * 2
    )
