"""A share for every answer, and the overall result, as groups."""

import pytest

SURVEY = "site,q\nA,Car\nA,car\nA,Bus\nA,\nB,Car\nB,None\nB,NA\nB,None\n"
MONTHS = "site,day,x\nA,2031-01-05,1\nB,2031-01-09,2\nA,2031-02-03,4\nA,2031-02-28,8\n"


def samples(loaded):
    return {group.key: group.sample.values.tolist() for group in loaded.groups}


@pytest.mark.parametrize("keys", [{"success": "*"}, {"statistics": ["proportion"]}])
def test_each_group_gets_every_answer_the_commonest_first(load, keys):
    loaded = load(SURVEY, column="q", by=["site"], **keys)
    assert list(samples(loaded).items()) == [
        (("A", "Car"), [1, 1, 0]),
        (("A", "None"), [0, 0, 0]),
        (("A", "Bus"), [0, 0, 1]),
        (("B", "Car"), [1, 0, 0]),
        (("B", "None"), [0, 1, 1]),
        (("B", "Bus"), [0, 0, 0]),
    ]
    assert loaded.source.rows.used == 6


@pytest.mark.parametrize(
    ("cells", "keys", "found"),
    [
        ("yes no No", {}, [()]),
        ("yes no no maybe", {}, [("no",), ("yes",), ("maybe",)]),
        ("yes no maybe", {"missing": ["maybe"]}, [()]),
        ("yes no maybe", {"skip_unusable": True}, [()]),
        ("M F F", {}, [("F",), ("M",)]),
        ("1 2 2 99", {"success": "*", "missing": [99]}, [("2",), ("1",)]),
        ("* x", {"success": ["*"]}, [()]),
    ],
)
def test_what_counts_as_answers(load, cells, keys, found):
    table = "id,q\n" + "".join(f"r{at},{cell}\n" for at, cell in enumerate(cells.split()))
    assert list(samples(load(table, column="q", statistics=["proportion"], **keys))) == found


@pytest.mark.parametrize(
    ("cells", "keys"), [("1 0 1 oops", {}), ("yes no yse", {"threshold": 0.9, "better": "higher"})]
)
def test_a_stray_word_among_outcomes_stays_a_fault(refusal, cells, keys):
    table = "\n".join(["q", *cells.split()])
    assert cells.split()[-1] in refusal(table, column="q", statistics=["proportion"], **keys)


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        ("q\n" + "".join(f"word{at}\n" for at in range(201)), {}, "201 different answers"),
        (SURVEY.replace("site", "answer"), {"by": ["answer"]}, "Rename it"),
        (SURVEY, {"compare": "site", "baseline": "A", "better": "higher"}, "`better` cannot"),
        (SURVEY, {"sample": ["site"]}, "second answer for one sample"),
    ],
)
def test_answers_that_are_refused(refusal, table, keys, words):
    assert words in refusal(table, column="q", success="*", **keys)


def test_the_overall_result_comes_after_silent_groups(load):
    loaded = load(MONTHS, column="x", by=["site"], overall=True, time="day", period="month")
    assert list(samples(loaded).items())[-3:] == [
        (("B", "2031-02"), []),
        (("2031-01",), [1, 2]),
        (("2031-02",), [4, 8]),
    ]


def test_the_overall_result_can_be_silent_too(load):
    table = "site,day,x,y\nA,2031-01-05,1,7\nB,2031-01-09,2,9\nA,2031-02-28,4,\n"
    keys = {"by": ["site"], "overall": True, "time": "day", "period": "month"}
    last = load(table, column=["x", "y"], **keys).groups[-1]
    assert (last.labels, last.silent) == ({"measure": "y", "period": "2031-02"}, True)


@pytest.mark.parametrize(
    ("threshold", "levels"),
    [(0.5, [0.5] * 3), ({"A": 0.5}, [None] * 3), ({"Bus": 0.2}, [None, None, 0.2])],
)
def test_the_overall_result_takes_no_groups_threshold(load, threshold, levels):
    loaded = load(SURVEY, column="q", success="*", by=["site"], overall=True, threshold=threshold)
    assert [g.thresholds[0].value if g.thresholds else None for g in loaded.groups[-3:]] == levels


def test_a_bad_cell_in_any_group_withholds_the_overall_result(load):
    groups = load(MONTHS.replace(",2\n", ",oops\n"), column="x", by=["site"], overall=True).groups
    assert [bool(group.withheld) for group in groups] == [False, True, True]


def test_the_overall_result_is_not_counted_again_in_the_sample_ratio(load):
    # At 30 against 12, Pearson's p is over 0.001; at twice as many it is under.
    rows = (f"{'AB'[at % 2]},{'new' if at < 12 else 'old'},{at}\n" for at in range(42))
    keys = {"by": ["site"], "compare": "arm", "baseline": "old", "allocation": "equal"}
    loaded = load("site,arm,x\n" + "".join(rows), column="x", overall=True, **keys)
    assert "sample_ratio" not in [note.code for note in loaded.source.notes]


def test_the_overall_comparison_uses_rows_whose_group_has_no_baseline(load):
    table = "site,arm,x\nA,old,1\nA,new,2\nB,new,3\n"
    loaded = load(table, column="x", by=["site"], overall=True, compare="arm", baseline="old")
    assert samples(loaded) == {("A", "new"): [2], ("new",): [2, 3]}


def test_groups_without_data_are_listed_where_only_the_overall_comparison_has_numbers(load):
    table = "site,arm,day,x\nA,old,2031-01-05,1\nA,new,2031-02-05,2\nB,old,2031-02-06,3\n"
    keys = {"by": ["site"], "overall": True, "period": "month", "compare": "arm", "baseline": "old"}
    groups = load(table, column="x", **keys).groups
    assert [(*group.key, group.silent) for group in groups] == [
        ("A", "2031-02", "new", True),
        ("2031-02", "new", False),
    ]
