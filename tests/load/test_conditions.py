"""A file's own words for non-detects, one limit for all, and tripwires that come together."""

import pytest

from .test_laboratory import written

DETECTS = [12.1, 15.3, 9.8, 14.2, 11.7]
FRENCH = "valeur,etat,seuil\n" + "".join(f"{x},mesuré,1\n" for x in DETECTS)
FRENCH += "20,sous le seuil,20\n" * 3
KNOWN = "12.1 15.3 9.8 14.2 11.7 <20.0 <20.0 <20.0"


@pytest.mark.parametrize(
    "keys",
    [
        {"censored": {"etat": "Sous le seuil"}},
        {"censored": {"etat": {"not": "mesuré"}}},
        {"detected": {"etat": ["mesuré"]}},
        {"censored": {"seuil": {"above": 5}, "valeur": {"at_most": 20}}},
    ],
)
def test_a_condition_marks_the_non_detects(load, keys):
    assert written(load(FRENCH, column="valeur", **keys)) == KNOWN


@pytest.mark.parametrize("stand_in", ["20", "10"])
def test_a_label_whose_values_follow_a_limit_stops_the_dataset(settled, stand_in):
    content = FRENCH.replace("20,sous", f"{stand_in},sous")
    assert written(settled(content, column="valeur")) == KNOWN
    assert "<" not in written(settled(content, answer=1, column="valeur"))


def test_two_labels_may_follow_two_limits(settled):
    rows = [f"{x},ok,0.5,2" for x in DETECTS] + ["0.5,onder a,0.5,2", "2,onder b,0.5,2"] * 3
    loaded = settled("x,wat,a,b\n" + "\n".join(rows) + "\n", column="x")
    assert written(loaded).count("<") == 6


def test_a_misspelt_label_is_refused(refusal):
    assert "Did you mean" in refusal(FRENCH, column="valeur", censored={"etat": "sous le seul"})


def test_one_limit_serves_all_rows_in_the_datasets_unit(load):
    content = "x (mg/L),outcome\n0.6,Detected\n0,Not detected\n,Not detected\n<0.1,Not detected\n"
    assert written(load(content, limit=500, unit="ug/L")) == "600.0 <500.0 <500.0 <100.0"


def test_the_files_own_word_may_stand_in_the_value(load, refusal):
    content = "x\n1.5\nn.n.\n2.5\nn.n.\n"
    assert 'censored = { x = "n.n." }' in refusal(content)
    assert "skip_unusable" not in refusal(content)
    assert written(load(content, censored={"x": "n.n."}, limit=1)) == "1.5 <1.0 2.5 <1.0"


def test_units_that_are_not_known_are_not_pooled(settled):
    content = "x,unit\n" + "0.3,share\n27,Ct\n" * 4
    assert [group.unit for group in settled(content).groups] == ["share", "Ct"]


def test_all_tripwires_come_in_one_run_and_keep_the_manifests_own_keys(settled):
    content = (
        "well,day,type,analyte,x,unit\n"
        "A,d1,N,Lead,2,ug/L\nA,d2,N,Lead,0.004,mg/L\nA,d2,FD,Lead,6,ug/L\nA,d3,N,Lead,-999,ug/L\n"
        "A,d1,N,Zinc,30,ug/L\nA,d1,FB,Zinc,1,ug/L\nB,d1,N,Lead,9,ug/L\n"
        "\nChecked on,,,,20310404,\n"
    )
    loaded = settled(content, column="x", by=["well"], where={"well": {"not": "B"}})
    assert [(*g.key, *g.sample.values) for g in loaded.groups] == [
        ("A", "Lead", 2, 5),
        ("A", "Zinc", 30),
    ]


def test_a_duplicate_joins_the_sample_that_it_names_as_its_parent(settled):
    content = "code,type,parent,x (mg/L)\nC1,N,,10\nC2,N,,20\nC3,N,,30\nD1,FD,C2,24\n"
    assert written(settled(content)) == "10.0 22.0 30.0"


@pytest.mark.parametrize("stand_in", ["", "0"])
def test_a_label_may_stand_for_the_empty_values(settled, stand_in):
    content = FRENCH.replace("20,sous", f"{stand_in},sous")
    assert written(settled(content, column="valeur")) == KNOWN


def test_parents_that_every_row_has_are_a_key_like_any_other(values):
    content = "well,parent,x\nA,1,10\nA,1,20\nB,1,70\n"
    assert values(content, column="x", sample=["well", "parent"]) == [15, 70]
