"""What stands for no value in a column that is not a measurement."""

import datetime

import pytest

ARMS = {"column": "x", "compare": "arm", "baseline": "a"}


@pytest.mark.parametrize("query", [{}, {"query": "select * from data"}])
@pytest.mark.parametrize("key", ["cluster", "strata", "time"])
@pytest.mark.parametrize("gap", ["-99", "-99.0", "Unknown", "NA", "-"])
def test_a_gap_places_no_row_and_a_number_from_zero_does(values, key, gap, query):
    content = f"at,x\n0,1\n98,2\n99,3\n{gap},4\n{gap},5\n98,99\n"
    keys = {"column": "x", key: "at", "missing": [-99, 0, 99, "unknown"]}
    assert values(content, **keys, **query) == [1, 2, 3]


@pytest.mark.parametrize("gap", ["-99", "NA"])
def test_unknown_subjects_are_not_matched(load, gap):
    content = f"id,arm,x\nP1,a,1\nP1,b,2\n{gap},a,30\n{gap},b,90\nP2,a,3\nP2,b,5\n"
    (group,) = load(content, pair_by="id", missing=[-99], **ARMS).groups
    assert [side.values.tolist() for side in group.samples] == [[2, 5], [1, 3]]


def test_a_subject_is_not_lost_to_a_code_when_pairs_are_adjusted(load):
    content = "id,arm,z,x\n8,a,1,1\n8,b,2,2\n9,a,4,3\n9,b,3,5\n"
    (group,) = load(content, pair_by="id", adjust="z", missing=[9], **ARMS).groups
    assert group.sample.values.tolist() == [2, 5]


def test_a_code_is_no_side_unless_it_is_the_baseline(load):
    content, keys = "arm,x\na,1\nb,2\n-9,3\n", ARMS | {"missing": [-9]}
    assert [group.key for group in load(content, **keys).groups] == [("b",)]
    assert len(load(content, **keys | {"baseline": -9}).groups) == 2
    assert load(content, column="x", by="arm", missing=[-9]).groups[2].key == ("-9",)


def test_a_negative_number_among_others_is_a_time(values):
    keys = {"column": "x", "time": "t", "missing": [-1, -99]}
    assert values("t,x\n-2,1\n-1,2\n0,3\n-99,4\n", **keys) == [1, 2, 3]


@pytest.mark.parametrize("code", ["-99", "9999", "unknown", "1900-01-01"])
def test_a_code_among_dates_is_no_time(values, code):
    content = f"date,x\n2031-01-01,1\n{code},2\n2031-01-03,3\n"
    assert values(content, column="x", period="month", missing=[code]) == [1, 3]


@pytest.mark.parametrize("code", [-99, datetime.date(1999, 9, 9)])
def test_a_code_among_a_workbook_s_dates_is_no_time(values, xlsx, code):
    rows = [[datetime.date(2031, 1, 1), 1], [code, 2], [datetime.date(2031, 1, 3), 3]]
    content = xlsx(data=[["date", "x"], *rows])
    assert values(content, column="x", period="month", missing=[str(code)]) == [1, 3]


@pytest.mark.parametrize("key", ["cluster", "strata", "sample", "time", "count", "threshold"])
def test_a_listed_number_far_above_the_others_is_in_doubt(settled, key):
    keys = {"column": "x", key: "at", "missing": [999], "by": "g"}
    content = "g,at,x\na,5,1\nb,6,2\nb,999,3\n"
    assert [g.sample.values.tolist() for g in settled(content, **keys).groups] == [[1], [2]]


def test_a_code_is_in_no_doubt_where_the_value_is_missing_too(values):
    assert values("at,x\n5,1\n999,999\n", column="x", cluster="at", missing=[999]) == [1]


def test_a_level_is_a_level_though_missing_lists_it(load):
    content = "g,level,x\na,99,1\nb,50,2\nc,-99,3\nb,-99,4\n"
    loaded = load(content, column="x", by="g", threshold="level", missing=[99, -99])
    assert [[each.value for each in g.thresholds] for g in loaded.groups] == [[99], [50], []]
