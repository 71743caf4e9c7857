"""A row for each analyte and a column for each sample, as laboratories send results."""

import pytest

from .test_laboratory import written

SHEET = [
    ["Soil results"],
    [None, None, "Sample", "S1", "S2", "S3", "S4"],
    [None, None, "Area", "North", None, "South", None],
    ["Analyte", "Unit", "Screening level"],
    ["Metals"],
    ["Lead", "mg/kg", 200, 31, 45, 410, "<20"],
    ["Benzene", "ug/kg", 1200, "<5", None, 7, 9],
    ["Tin", "mg/kg", "NS", 1, 2, 3, 4],
    [],
    ["NS: no standard"],
]
TEXT = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in SHEET)


@pytest.fixture(params=["text", "workbook"])
def content(request, xlsx):
    def merge(book):
        for cells in ("A1:G1", "D3:E3", "F3:G3"):
            book.active.merge_cells(cells)

    return TEXT if request.param == "text" else xlsx(merge, Soil=SHEET)


def test_each_cell_is_a_row_with_the_labels_beside_and_above_it(load, content):
    loaded = load(content, crosstab="D5", by=["Analyte", "Area"])
    assert [(*g.key, g.unit, *g.sample.values) for g in loaded.groups[:4]] == [
        ("Lead", "North", "mg/kg", 31, 45),
        ("Lead", "South", "mg/kg", 410, 20),
        ("Benzene", "North", "ug/kg", 5),
        ("Benzene", "South", "ug/kg", 7, 9),
    ]
    assert loaded.groups[1].sample.detected.tolist() == [True, False]
    assert loaded.groups[1].sample.names.tolist() == ["S3", "S4"]
    rows = loaded.source.rows
    assert (rows.used, [left.rows for left in rows.excluded]) == (11, [(5, 10), (7,)])


def test_the_screening_levels_are_thresholds_in_their_rows_unit(load, content):
    keys = {"crosstab": "D5", "by": ["Analyte"], "threshold": "screening level", "unit": "mg/kg"}
    found = [[t.value for t in group.thresholds] for group in load(content, **keys).groups]
    assert found == [[200], [1.2], []]


def test_two_levels_for_one_group_are_refused(refusal):
    assert "different levels" in refusal(
        "a,x,cap\nq,1,5\nq,2,6\n", column="x", by=["a"], threshold="cap"
    )


def test_analytes_are_not_pooled(refusal):
    assert 'by = ["Analyte"]' in refusal(TEXT, crosstab="D5")


def test_repeated_titles_give_each_result_its_qualifier_and_limit(load):
    content = (
        ",Sample,S1,,,S2,,,S3,,\n"
        "Analyte,Unit,Result,Q,RL,Result,Q,RL,Result,Q,RL\n"
        "Zinc,mg/kg,12,,1,,U,5,18,J,1\n"
    )
    assert written(load(content, crosstab="C3")) == "12.0 <5.0 18.0"
    assert written(load(content, crosstab="C3", where={"Sample": "S2"})) == "<5.0"


def test_a_left_column_without_a_title_is_the_measure(load):
    content = "Run;r1;r2;r3\nOrigin;Vale;Vale;Ridge\nFeO;1,5;2,5;4\nMgO;7;8;9\n"
    loaded = load(content, crosstab="B3", by=["measure"], where={"Origin": "Vale"}, rows="3:3")
    assert [(*group.key, *group.sample.values) for group in loaded.groups] == [("FeO", 1.5, 2.5)]


def test_measures_keep_their_own_units_and_are_not_pooled(settled):
    content = "Run,r1,r2\nFoo (mg/L),1,2\nBar (ug/L),5,6\n"
    groups = settled(content, crosstab="B2", unit="ug/L").groups
    assert [group.sample.values.tolist() for group in groups] == [[1000, 2000], [5, 6]]


def test_one_row_may_title_the_left_columns_and_name_the_samples(load):
    content = "Analyte,Unit,MW-1,MW-2\nLead,ug/L,1,2\nZinc,mg/L,3,4\n"
    groups = load(content, crosstab="C2", by=["Analyte"], where={"heading": "MW-2"}).groups
    assert [(g.unit, *g.sample.values) for g in groups] == [("ug/L", 2), ("mg/L", 4)]


def test_a_cell_beyond_the_results_is_refused(refusal):
    assert "no results from Z5" in refusal(TEXT, crosstab="Z5")
