"""Several measures, outcomes, counts, weights, pairs and duplicates."""

import pytest
from pydantic import ValidationError

from bootreport.manifest import Dataset
from bootreport.render.wording.messages import sentence

from .test_groups import contents
from .test_laboratory import written

WIDE = (
    "id,site,Lead (mg/L),D_Lead,Zinc (ug/L),year\n"
    "1,A,0.5,0,7.5,2020\n2,A,1.5,1,,2021\n3,B,2.5,1,9.5,2021\n"
)


def only(loaded):
    (group,) = loaded.groups
    return group


@pytest.mark.parametrize("column", ["*", ["Lead (mg/L)", "Zinc (ug/L)"]])
def test_each_measure_has_its_own_flags_unit_and_gaps(load, column):
    loaded = load(WIDE, column=column, by=["site"], unit="ug/L")
    assert contents(loaded) == [
        ("A", "Lead (mg/L)", [500, 1500]),
        ("A", "Zinc (ug/L)", [7.5]),
        ("B", "Lead (mg/L)", [2500]),
        ("B", "Zinc (ug/L)", [9.5]),
    ]
    assert [group.sample.censored for group in loaded.groups] == [True, False, False, False]
    assert (loaded.source.rows.read, loaded.source.rows.used) == (3, 3)
    assert "Zinc (ug/L) (1, missing value)" in sentence(loaded.source.notes[-1])


def test_measure_is_a_label_like_any_other(load):
    content = "a,b,c\n1.5,4.5,7.5\n2.5,,8.5\n"
    assert contents(load(content, column="*", where={"measure": {"not": "b"}})) == [
        ("a", [1.5, 2.5]),
        ("c", [7.5, 8.5]),
    ]
    group = only(
        load(content, column=["a", "b"], compare="measure", baseline="a", threshold={"b": 3})
    )
    assert (group.sample.values.tolist(), group.baseline.values.tolist()) == ([4.5], [1.5, 2.5])
    assert group.thresholds[0].value == 3


def test_a_measure_takes_the_place_of_the_datasets_keys(load):
    keys = {
        "unit": "ms",
        "threshold": 40,
        "measure": [
            {"column": "ms", "label": "Latency"},
            {"column": "ms", "label": "Slow", "success": {"above": 50}, "threshold": 0.1},
        ],
    }
    latency, slow = load("ms\n20\n70\n", **keys).groups
    assert (latency.unit, latency.thresholds[0].value) == ("ms", 40)
    assert (slow.unit, slow.thresholds[0].value, slow.sample.values.tolist()) == (None, 0.1, [0, 1])
    assert Dataset(id="a", **keys).for_group(slow.labels).statistics == ("proportion",)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"measure": [{"column": "a"}, {"column": "a"}]}, "own `label`"),
        ({"measure": [{"column": "a", "by": "b"}]}, "stand above"),
        ({"measure": [{"column": "a", "statistics": "meen"}]}, 'Did you mean "mean"'),
        ({"success": "yes", "statistics": ["mean"]}, "proportion"),
        ({"where": {"depth": {"atmost": 3}}}, 'Did you mean "at_most"'),
        ({"pair_by": "id"}, "`compare`"),
        ({"duplicates": "max"}, "`sample`"),
    ],
)
def test_keys_that_make_no_sense(keys, words):
    with pytest.raises(ValidationError, match=words):
        Dataset(id="a", **keys)


def test_ranges_and_not_in_where(values, refusal):
    content = "site,depth,x\nA,0,1.5\nA,3,2.5\nA,3.5,3.5\nB,1,4.5\nA,,5.5\nA,<1,6.5\nB,deep,7.5\n"
    where = {"depth": {"at_most": 3}, "site": {"not": "B"}}
    assert values(content, column="x", where=where) == [1.5, 2.5, 6.5]
    assert 'row 8 ("deep")' in refusal(content, column="x", where={"depth": {"below": 3}})
    assert "row 7" in refusal(content, column="x", where=where | {"depth": {"above": 0.5}})


def test_a_category_as_the_outcome(load, values, refusal):
    content = "id,answer\n1,Agree\n2,strongly agree\n3,None\n4,\n5,agree\n"
    assert values(content, column="answer", success=["agree", "Strongly agree"]) == [1, 1, 0, 1]
    assert values(content, column="answer", success={"not": "none"}) == [1, 1, 0, 1]
    assert '"Agree"' in refusal(content, column="answer", success="agre")
    never = load(content, column="answer", success="disagree")
    assert written(never) == "0.0 0.0 0.0 0.0"
    assert 'No row has "disagree"' in sentence(never.source.notes[0])


@pytest.mark.parametrize(
    ("success", "expected"),
    [
        ({"above": 5}, "0.0 0.0 <1.0 1.0 1.0 <1.0"),
        ({"at_least": 5}, "1.0 0.0 <1.0 1.0 1.0 <1.0"),
        ({"below": 5}, "0.0 1.0 <1.0 0.0 0.0 <1.0"),
    ],
)
def test_a_limit_that_straddles_the_cut_off_leaves_the_outcome_open(load, success, expected):
    assert written(load("x\n5\n<5\n<10\n8\n>5\n>2\n", success=success)) == expected


def test_counts_and_trials(load):
    loaded = load("x,n\n1.5,3\n2.5,0\n3.5,40000000\n", count="n")
    assert only(loaded).sample.counts.tolist() == [3, 40_000_000]
    assert loaded.source.rows.excluded[0].reason == "a count of zero"
    sample = only(load("k,n\n2,5\n0,4\n0,0\n", column="k", trials="n")).sample
    assert (sample.values.tolist(), sample.counts.tolist()) == ([1, 0, 0], [2, 3, 4])


@pytest.mark.parametrize(
    ("key", "cell"),
    [("weights", cell) for cell in ("-1", "", "heavy", "<1", "inf")]
    + [("count", cell) for cell in ("-1", "2.5", "1e30")]
    + [("trials", cell) for cell in ("1", "2.5", "")],
)
def test_a_bad_weight_or_count_names_its_row(refusal, key, cell):
    assert "row 3" in refusal(f"x,n\n1,4\n2,{cell}\n3,5\n", column="x", **{key: "n"})


@pytest.mark.parametrize("title", ["pw", "WTMEC2YR", "sampling_weight", "weight", "c"])
def test_unnamed_weights_stop_a_survey(load, refusal, title):
    content = f"zone,x,{title}\na,1,44.21\na,2,44.21\nb,3,15.125\nb,4,15.125\n"
    assert f'weights = "{title}"' in refusal(content, column="x", strata="zone")
    group = only(load(content, column="x", strata="zone", weights=title))
    assert (group.sample.weights[0], group.stratum_names) == (44.21, ("a", "b"))
    assert only(load(content, column="x", strata="zone", ignore_columns=[title])).sample.size == 4
    assert only(load(content, column="x")).sample.weights is None


def test_a_body_weight_is_no_sampling_weight(values):
    content = "litter,x,weight\na,1,4.2\na,2,3.9\nb,3,5.1\nb,4,4.4\n"
    assert values(content, column="x", cluster="litter") == [1, 2, 3, 4]


def test_pairs_in_long_form(load, refusal):
    content = "who,when,x\nA,pre,1\nB,pre,2\nC,pre,3\nB,post,20\nA,post,10\nD,post,40\n"
    keys = {"compare": "when", "baseline": "pre", "pair_by": "who"}
    loaded = load(content, **keys)
    group = only(loaded)
    assert (group.sample.values.tolist(), group.baseline.values.tolist()) == ([20, 10], [2, 1])
    assert group.matched and loaded.source.rows.excluded[0].rows == (4, 7)
    assert 'row 6 ("A"), row 8 ("A")' in refusal(content + "A,post,12\n", **keys)
    merged = load(content + "A,post,12\n", sample=["who"], **keys)
    assert (only(merged).sample.values.tolist(), merged.source.rows.used) == ([20, 11], 5)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("mean", "3.0 7.0 <2.0 >55.0"),
        ("max", "4.0 7.0 <5.0 >100.0"),
        ("first", "2.0 7.0 <5.0 10.0"),
    ],
)
def test_each_sample_counts_once(load, rule, expected):
    content = "id,x\na,2\na,4\nb,<20\nb,7\nc,<5\nc,<2\nd,10\nd,>100\n"
    loaded = load(content, sample=["id"], duplicates=rule)
    assert (written(loaded), loaded.source.rows.used) == (expected, 8)
    assert only(loaded).sample.names.tolist() == ["a", "b", "c", "d"]


def test_a_fault_names_the_sample(refusal):
    assert 'row 3 ("oops", sample "b")' in refusal("id,x\na,2\nb,oops\nc,3\n", sample=["id"])


@pytest.mark.parametrize(
    "content",
    [
        "site,type,x\nA,N,2\nA,FD,4\nB,N,7\n",
        "site,sample_id,x (mg/L)\nA,A-1,2\nA,A-1-DUP,4\nB,B-1,7\n",
        "site,CollectionReplicate,x (mg/L)\nA,1,2\nA,2,4\nB,1,7\n",
    ],
)
def test_marked_duplicates_never_count_in_silence(values, refusal, content):
    column = content.split("\n")[0].split(",")[-1]
    assert 'sample = ["site"]' in refusal(content, column=column)
    assert values(content, column=column, sample=["site"]) == [3, 7]


def test_the_portals_replicates_join_the_sample_of_their_site_and_day(load):
    content = (
        "MonitoringLocationIdentifier,ActivityStartDate,ActivityTypeCode,ResultMeasureValue,"
        "ResultMeasure/MeasureUnitCode,ResultDetectionConditionText\n"
        "A,2031-01-01,Sample-Routine,2,mg/L,\n"
        "A,2031-01-01,Quality Control Sample-Field Replicate,4,mg/L,\n"
        "A,2031-01-02,Sample-Routine,7,mg/L,\n"
        "A,2031-01-02,Sample-Routine,8,mg/L,\n"
    )
    loaded = load(content)
    assert written(loaded) == "3.0 7.0 8.0"
    assert (loaded.source.notes[0].code, loaded.source.notes[0].caution) == (
        "duplicates_merged",
        True,
    )


def test_a_value_over_a_limit_is_never_skipped(load, refusal):
    assert written(load("x\n3\n>200\noops\n", skip_unusable=True)) == "3.0 >200.0"
    assert "row 3" in refusal("x\n3\nTNTC\n", skip_unusable=True)


@pytest.mark.parametrize(("given", "expected"), [("total", "total"), ("median", "proportion")])
def test_a_measure_that_counts_keeps_the_dataset_s_statistic_if_that_can(given, expected):
    measure = {"column": "bought", "success": "yes"}
    dataset = Dataset(id="a", file="a.csv", statistics=given, measure=measure)
    assert dataset.for_group({"measure": "bought"}).statistics == (expected,)
