import pytest

from bootreport.render.wording.description import describe
from bootreport.render.wording.messages import sentence

WELLS = "well,metal,year,x\nB,Lead,2020,1\nA,Lead,2021,2\nB,Zinc,2020,3\nB,Lead,2021,4\n"


def contents(loaded):
    return [(*group.labels.values(), group.sample.values.tolist()) for group in loaded.groups]


def thresholds(loaded):
    return [group.thresholds[0].value if group.thresholds else None for group in loaded.groups]


def test_groups_come_in_order_of_appearance(load):
    assert contents(load(WELLS, column="x", by=["well", "metal"])) == [
        ("B", "Lead", [1, 4]),
        ("A", "Lead", [2]),
        ("B", "Zinc", [3]),
    ]


def test_labels_stay_text(load):
    loaded = load("plot,x\n007,1\n7,2\nNA,3\n,4\n", by=["plot"])
    assert contents(loaded) == [("007", [1]), ("7", [2]), ("NA", [3]), ("(blank)", [4])]


def test_spellings_are_merged_with_a_note_unless_they_are_meant(load):
    content = "well,x\nmw 1,1\nMW1,2\n MW1 ,3\n"
    loaded = load(content, by=["well"])
    assert contents(loaded) == [("MW1", [1, 2, 3])]
    assert '"mw 1", "MW1"' in sentence(loaded.source.notes[0])
    assert contents(load(content, by=["well"], exact_labels=True)) == [
        ("mw 1", [1]),
        ("MW1", [2, 3]),
    ]


def test_where(load, values, refusal):
    assert values(WELLS, where={"year": 2020, "metal": ["lead", "Zinc"]}) == [1, 3]
    assert values("year,x\n2020.0,1\n2021.0,2\n", where={"year": 2020}) == [1]
    assert values("plot,x\n007,1\n7,2\n", where={"plot": 7}) == [2]
    assert values("a,x\nq,1.5\nr,oops\nr,2;5\n", where={"a": "q"}) == [1.5]
    (left,) = load(WELLS, column="x", where={"well": "B"}).source.rows.excluded
    assert (left.reason, left.rows) == ('well is not "B"', (3,))
    assert 'Did you mean "Lead"' in refusal(WELLS, column="x", where={"metal": ["Zinc", "Laed"]})


def test_every_absent_column_is_reported_at_once(refusal):
    message = refusal(WELLS, column="x", by=["wel"], cluster="yaer")
    assert 'Did you mean "well"' in message
    assert 'Did you mean "year"' in message


def test_thresholds(load):
    keys = {"column": "x", "by": ["well", "metal"]}
    assert thresholds(load(WELLS, threshold=5, **keys)) == [5, 5, 5]
    assert thresholds(load(WELLS, threshold={"lead": 2.5, "Zinc": 9}, **keys)) == [2.5, 2.5, 9]
    filtered = load(WELLS, threshold={"Lead": 2.5, "Zinc": 9}, where={"year": 2021}, **keys)
    assert (thresholds(filtered), filtered.source.notes) == ([2.5, 2.5], ())


def test_no_threshold_key_passes_in_silence(load, refusal):
    keys = {"column": "x", "by": ["well", "metal"]}
    assert 'Did you mean "Lead"' in refusal(WELLS, threshold={"Laed": 2, "Zinc": 9}, **keys)
    assert '"Pb"' in refusal(WELLS, threshold={"Pb": 2}, **keys)
    assert "different levels" in refusal(WELLS, threshold={"Lead": 2, "B": 9}, **keys)
    loaded = load(WELLS, threshold={"Pb": 2, "Zinc": 9}, **keys)
    assert thresholds(loaded) == [None, None, 9]
    unused, lacking = loaded.source.notes
    assert ('"Pb"' in sentence(unused), '"Lead"' in sentence(lacking), unused.caution) == (
        True,
        True,
        True,
    )


def test_each_other_group_meets_the_baseline(load, refusal):
    content = "dose,x\n5,1\n0,2\n10,3\n0,4\n,9\n"
    loaded = load(content, compare="dose", baseline=0)
    assert contents(loaded) == [("5", [1]), ("10", [3])]
    assert {(g.baseline_label, *g.baseline.values) for g in loaded.groups} == {("0", 2, 4)}
    assert (loaded.source.rows.read, loaded.source.rows.used) == (5, 4)
    assert '"control"' in refusal(content, compare="dose", baseline="control")
    assert "compared" in refusal("g,x\na,1\n", compare="g", baseline="a")


def test_a_comparison_within_groups_accounts_for_those_with_one_side(load):
    loaded = load(WELLS, column="x", by=["metal"], compare="well", baseline="A")
    assert contents(loaded) == [("Lead", "B", [1, 4])]
    assert (loaded.source.rows.used, loaded.source.rows.excluded[0].rows) == (3, (4,))


def test_pairs_stay_together(load, refusal):
    sample = (
        load("x,y\n1,10\n2,\n,30\n4,40\n", column="x", paired_with="y", statistics="slope")
        .groups[0]
        .sample
    )
    assert (sample.values.tolist(), sample.paired.tolist()) == ([1, 4], [10, 40])
    for row in ("<2,3", "2,<3", "2,oops"):
        assert "row 3" in refusal(
            f"x,y\n1,10\n{row}\n", column="x", paired_with="y", statistics="slope"
        )


def test_clusters_and_strata(load):
    sample = load(WELLS, column="x", cluster="well", strata="year").groups[0].sample
    assert (sample.clusters == sample.clusters[0]).tolist() == [True, False, True, False]
    assert len({*sample.clusters}) == 3  # well B in two strata is two clusters
    assert (sample.strata == sample.strata[0]).tolist() == [True, False, True, False]


def test_values_that_a_statistic_cannot_take(values, refusal):
    message = refusal("x\n1\n0\n-2\n", statistics=["geometric_mean"], skip_unusable=True)
    assert all(words in message for words in ("positive", "row 3", "row 4"))
    assert "row 3" in refusal("x\n1\n0.5\n", statistics=["proportion"])
    assert values("a,x\nq,Yes\nr,no\ns,1\n", column="x", statistics=["proportion"]) == [1, 0, 1]


def test_a_gap_inside_a_series_is_noted(load):
    (note,) = load("t,x\na,1\nb,\nc,3\n", block=2).source.notes
    assert "row 3" in sentence(note)
    assert not load("t,x\na,\nb,2\nc,3\nd,\n", block=2).source.notes
    assert not load("t,x\na,1\nb,\nc,3\n").source.notes


def test_description(load):
    lines = describe(load("Title\nsite;x\na;1,5\na;<0,5\nb;\nb;12\n", by=["site"], unit="mg"))
    assert lines == [
        "file: data.csv",
        "column: x",
        "encoding: UTF-8",
        "separator: semicolon",
        "header row: 2",
        "decimal mark: comma",
        "rows: 4 read, 3 used",
        "left out: 1, missing value (row 5)",
        "groups: 2, of 1 to 2 values",
        "range: 0.5 to 12 mg, with 1 non-detect at its limit",
    ]


def test_numeric_labels_match_as_numbers_but_versions_do_not(load, values):
    doses = "dose,x\n1,1.5\n1.0,2.5\n0.50,3.5\n"
    assert contents(load(doses, column="x", by=["dose"])) == [("1", [1.5, 2.5]), ("0.50", [3.5])]
    assert values(doses, column="x", where={"dose": [1, 0.5]}) == [1.5, 2.5, 3.5]
    assert len(load("v,x\n1.1,1\n1.9,2\n1.10,3\n", column="x", by=["v"]).groups) == 3


def test_a_label_written_once_holds_for_the_rows_below(load):
    content = "site,plot,x\nA,p,1\n,,2\n,q,3\n,,4\nB,p,5\n,,6\n"
    assert contents(load(content, by=["site", "plot"])) == [
        ("A", "p", [1, 2]),
        ("A", "q", [3, 4]),
        ("B", "p", [5, 6]),
    ]
    sparse = load("offer,x\nA,1\n,2\n,3\nA,4\n,5\n", by=["offer"])
    assert contents(sparse) == [("A", [1, 4]), ("(blank)", [2, 3, 5])]


def test_a_bad_cell_spoils_only_its_group(load, refusal):
    content = "site,x\nA,1\nB,2\nB,oops\nA,3\nC,bad\n"
    loaded = load(content, by=["site"])
    assert contents(loaded) == [("A", [1, 3]), ("B", []), ("C", [])]
    assert 'row 4 ("oops")' in sentence(loaded.groups[1].withheld)
    assert '"B", "C". Not a finite number in "x": row 4' in sentence(loaded.source.notes[0])
    assert (loaded.source.rows.read, loaded.source.rows.used) == (5, 2)
    assert [group.skipped for group in load(content, by=["site"], skip_unusable=True).groups] == [
        0,
        1,
    ]
    assert "row 4" in refusal(content, compare="site", baseline="B")


def test_each_period_meets_the_last_before_it_that_has_values(load):
    content = "day,x\n2031-05-02,5\n2031-01-09,1\n2031-02-09,2\n2031-04-09,4\n"
    loaded = load(content, period="month", compare="period", baseline="previous")
    assert [(*group.key, group.baseline_label) for group in loaded.groups] == [
        ("2031-02", "2031-01"),
        ("2031-04", "2031-02"),
        ("2031-05", "2031-04"),
    ]


def test_each_group_has_only_its_own_clusters(load):
    first, second = load(WELLS, column="x", by=["metal"], cluster="well").groups
    assert (first.cluster_names, first.sample.clusters.tolist()) == (("B", "A"), [0, 1, 0])
    assert (second.cluster_names, second.sample.clusters.tolist()) == (("B",), [0])


def test_thresholds_by_statistic(load):
    levels = {"Lead": {"p97.5": 3}, "mean": 2}
    keys = {"column": "x", "by": ["metal"], "statistics": ["mean", "p97.5"], "threshold": levels}
    found = [
        {t.statistic: t.value for t in group.thresholds} for group in load(WELLS, **keys).groups
    ]
    assert found == [{"mean": 2, "p97.5": 3}, {"mean": 2}]


def test_the_threshold_of_a_share_is_a_share(load, refusal):
    keys = {"statistics": ["proportion"], "threshold": 5}
    assert thresholds(load("x\n0\n1\n", unit="%", **keys)) == [0.05]
    assert 'unit = "%"' in refusal("x\n0\n1\n", **keys)


def test_one_threshold_cannot_be_in_two_units(refusal):
    content = "site,x,unit\nA,1,ug/L\nB,2,mg/L\n"
    assert '"ug/L", "mg/L"' in refusal(content, by=["site"], threshold=10)


TWO_UNITS = "Lead (mg/L),Zinc (ug/L),a,b\n1.5,20.5,2,50\n2.5,30.5,2,50\n"


def test_a_column_of_levels_is_in_the_unit_of_its_own_measure(load):
    measures = [
        {"column": "Lead (mg/L)", "threshold": "a"},
        {"column": "Zinc (ug/L)", "threshold": "b"},
    ]
    assert thresholds(load(TWO_UNITS, measure=measures)) == [2, 50]
    assert thresholds(load(TWO_UNITS, measure=measures, unit="ug/L")) == [2000, 50]


@pytest.mark.parametrize("step", [1, -1])
def test_levels_beside_two_units_take_neither(load, refusal, step):
    keys = {"column": ["Lead (mg/L)", "Zinc (ug/L)"][::step], "threshold": "b"}
    assert "Say with `unit`" in refusal(TWO_UNITS, **keys)
    assert thresholds(load(TWO_UNITS, unit="ug/L", **keys)) == [50, 50]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"statistics": ["sd", "mean"]}, 50),
        ({"statistics": ["sd"]}, 18),
        ({"statistics": ["variance"]}, 32.4),
        ({"statistics": ["cv"]}, 10),
        ({"statistics": ["total"], "success": {"above": 60}}, 10),
        ({"compare": "arm", "baseline": "a"}, 18),
        ({"compare": "arm", "baseline": "a", "contrast": "ratio"}, 10),
    ],
)
def test_a_level_is_converted_as_its_estimate_is(load, keys, expected):
    content = "arm,x (°C),level\na,11.5,10\na,12,10\nb,17,10\nb,21,10\n"
    loaded = load(content, column="x (°C)", unit="°F", threshold="level", **keys)
    assert thresholds(loaded) == [pytest.approx(expected)]


def test_thresholds_from_a_file(load, refusal, tmp_path):
    levels = tmp_path / "levels.csv"
    keys = {"column": "x", "by": ["well", "metal"], "unit": "ug/L", "threshold": str(levels)}
    levels.write_text(
        "Substance,Well,Threshold,Unit,Source\nlead,,0.01,mg/L,Rule 1\nLead,A,5,,\nZink,,9,,\n"
    )
    loaded = load(WELLS, **keys)
    assert thresholds(loaded) == [10, 5, None]
    assert loaded.groups[0].thresholds[0].source == "Rule 1"
    near, lacking = map(sentence, loaded.source.notes)
    assert ('"Zink" for "Zinc"' in near, "Zinc" in lacking) == (True, True)
    levels.write_text("metal,threshold,unit\nLead,5,mg/kg\n")
    assert '"mg/kg"' in refusal(WELLS, **keys)
    levels.write_text("metal,threshold\nLead,5\nZinc,high\n")
    assert "levels.csv: Row 3" in refusal(WELLS, **keys)


def test_two_columns_with_one_title_are_two_labels(load):
    loaded = load("site,x,site\nA,1,p\nB,2,p\n", column="x", by=["column 1", "column 3"])
    assert contents(loaded) == [("A", "p", [1]), ("B", "p", [2])]


@pytest.mark.parametrize("key", ["cluster", "strata"])
def test_na_among_numbered_units_is_no_unit_of_its_own(values, key):
    table = "unit,x\n{},1\n{},2\nNA,3\nNA,4\n"
    assert values(table.format(1, 2), column="x", **{key: "unit"}) == [1, 2]
    assert values(table.format("EU", "APAC"), column="x", **{key: "unit"}) == [1, 2, 3, 4]


def test_one_and_a_thousand_are_not_pooled_where_the_comma_is_the_decimal_mark(settled, refusal):
    content = "dose;x\n1;1,5\n1.000;7,5\n1;2,5\n"
    assert "may be different numbers" in refusal(content, column="x", where={"dose": 1})
    found = settled(content, column="x", by=["dose"])
    assert contents(found) == [("1", [1.5, 2.5]), ("1.000", [7.5])]
    found = settled(content.replace(",", "."), 1, column="x", by=["dose"])
    assert contents(found) == [("1", [1.5, 7.5, 2.5])]


METALS = (
    "well,analyte,fraction,result\nA,Lead,Total,1\nA,Zinc,Total,2\nB,Lead,Total,3\nB,Zinc,Total,4\n"
)


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        (METALS, {"where": {"analyte": "Lead"}}),
        ("well,parameter,result\nA,Lead,1\nB,Lead,3\n", {}),
        ("well,Lead,Zinc\nA,1,2\nB,3,4\n", {"column": "Lead"}),
    ],
)
def test_a_file_s_level_for_another_analyte_is_not_used(load, tmp_path, content, keys):
    (levels := tmp_path / "levels.csv").write_text("well,analyte,threshold\nA,Zinc,500\n,Lead,5\n")
    assert thresholds(load(content, by="well", threshold=str(levels), **keys)) == [5, 5]
    levels.write_text("analyte,threshold\nZinc,500\nLead,5\n")
    loaded = load(content, by="well", overall=True, threshold=str(levels), **keys)
    assert thresholds(loaded) == [5, 5, 5]


def test_a_file_s_level_goes_by_the_fraction_that_a_group_has(load, tmp_path):
    rows = "analyte,fraction,threshold\nLead,Total,5\nLead,Dissolved,2\nZinc,Dissolved,90\n"
    (levels := tmp_path / "levels.csv").write_text(rows)
    keys = {"by": "analyte", "threshold": str(levels)}
    loaded = load(METALS, **keys)
    assert thresholds(loaded) == [5, None]
    assert "no_threshold" in [note.code for note in loaded.source.notes]
    assert thresholds(load(METALS.replace("Zinc,Total", "Zinc,Dissolved"), **keys)) == [5, 90]


@pytest.mark.parametrize("name", ["standard", "Action level", "Limit"])
def test_a_column_of_levels_may_have_its_own_column_of_units(load, name):
    content = f"result,unit,{name},{name} units\n7,ug/L,0.01,mg/L\n9,ug/L,0.01,mg/L\n"
    assert thresholds(load(content, column="result", threshold=name)) == [10]


def test_one_level_in_two_units_is_no_disagreement(load, refusal):
    content, keys = "result,unit,level\n7,ug/L,10\n0.009,mg/L,0.01\n", {"threshold": "level"}
    assert thresholds(load(content, unit="ug/L", **keys)) == [10]
    assert "different" in refusal(content.replace("0.01\n", "10\n"), unit="ug/L", **keys)


def test_measures_in_two_units_may_each_set_the_same_number(load):
    measures = [{"column": name, "threshold": 10.0} for name in ("Lead (mg/L)", "Zinc (ug/L)")]
    assert thresholds(load(TWO_UNITS, measure=measures)) == [10, 10]


def test_a_count_is_no_threshold_for_the_share_beside_it(load, refusal):
    keys = {"success": {"above": 1}, "statistics": ["proportion", "total"]}
    assert "more than any proportion" in refusal("x\n1\n2\n", threshold=5, **keys)
    assert thresholds(load("x\n1\n2\n", threshold={"total": 5}, **keys)) == [5]
