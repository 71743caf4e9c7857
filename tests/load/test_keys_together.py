"""Where two keys meet: each column is read with its own units and flags, whatever names it."""

import pytest

from bootreport import DataError

ARMS = {"column": "after", "compare": "arm", "baseline": "a", "adjust": "before"}
# Two wells whose laboratories report in different units.
WELLS = "well,result,unit\nA,4,ug/L\nA,20,ug/L\nB,0.005,mg/L\nB,0.03,mg/L\n"
SHARED = "arm,before,after,unit\na,1,2,kg\nb,3,5,kg\na,2000,4000,g\nb,1500,1750,g\n"


def all_values(loaded):
    return [group.sample.values.tolist() for group in loaded.groups]


def covariates(loaded):
    (group,) = loaded.groups
    return [sample.covariates[0].tolist() for sample in group.samples]


def test_a_column_to_adjust_for_is_brought_to_one_unit(load, refusal):
    content = "arm,after,before,before unit\na,1,2,kg\nb,2,3000,g\na,3,5000,g\nb,4,7,kg\n"
    assert covariates(load(content, **ARMS)) == [[3, 7], [2, 5]]
    assert '"kg", "mL"' in refusal(content.replace(",g\n", ",mL\n"), **ARMS)


def test_na_is_no_category_to_adjust_for_but_a_minus_is(load):
    content = "arm,after,before\na,1,+\nb,2,+\na,3,-\nb,4,-\na,5,NA\nb,6,NA\n"
    (group,) = load(content, **ARMS).groups
    assert [sample.values.tolist() for sample in group.samples] == [[2, 4], [1, 3]]


@pytest.mark.parametrize(
    ("last", "expected"), [("-999,", "missing = [-999]"), ("6,U", "known only by a limit")]
)
def test_a_column_to_adjust_for_has_no_codes_or_limits(refusal, last, expected):
    content = f"arm,after,before,before flag\na,1,2,\nb,2,3,J\na,3,5,\nb,4,{last}\n"
    assert expected in refusal(content, **ARMS)


def test_the_flags_of_a_column_to_adjust_for_are_not_given_to_the_values(refusal):
    content = "arm,after,before,qualifier\na,1.5,2.5,\nb,2,3,U\na,3,5,\nb,4,6,\n"
    assert "may mark non-detects" in refusal(content, **ARMS)


@pytest.mark.parametrize("step", [1, -1])
def test_the_duplicates_of_a_column_to_adjust_for_are_averaged(load, step):
    rows = ["s,a,1,2\n", "s,a,3,4\n", "t,b,5,10\n", "t,b,7,20\n"][::step]
    loaded = load("id,arm,after,before\n" + "".join(rows), sample="id", **ARMS)
    assert covariates(loaded) == [[15], [3]]


@pytest.mark.parametrize("statistic", ["mean_difference", "ratio_of_means", "correlation"])
def test_a_pair_is_never_converted_by_half(load, refusal, statistic):
    keys = {"column": "after", "paired_with": "before", "statistics": statistic, "unit": "kg"}
    assert "`unit_column`" in refusal(SHARED, **keys)
    (group,) = load(SHARED, unit_column="unit", **keys).groups
    assert [each.tolist() for each in group.sample.variables] == [[2, 5, 4, 1.75], [1, 3, 2, 1.5]]


@pytest.mark.parametrize("names", [("x (kg)", "y"), ("y", "x (kg)")])
def test_a_difference_needs_the_unit_of_both_columns_to_convert_one(load, refusal, names):
    keys = {"column": names[0], "paired_with": names[1], "statistics": "mean_difference"}
    assert '"y" states no unit' in refusal("x (kg),y\n1,2\n3,5\n", unit="g", **keys)
    assert load("x (kg),y\n1,2\n3,5\n", unit="kg", **keys).groups


def test_a_column_to_adjust_for_may_share_the_units_of_the_values(load, refusal):
    assert '"before" states no unit' in refusal(SHARED, unit="kg", **ARMS)
    ages = SHARED.replace("2000", "2").replace("1500", "1.5")
    assert covariates(load(ages, unit="kg", **ARMS)) == [[3, 1.5], [1, 2]]


@pytest.mark.parametrize(("first", "second"), [("result", "pH"), ("lead", "flow (cfs)")])
def test_the_units_of_the_values_do_not_convert_what_they_are_held_against(load, first, second):
    content = f"{second},{first},unit\n7,4,ug/L\n8,20,ug/L\n6.5,0.005,mg/L\n8.5,0.03,mg/L\n"
    keys = {"paired_with": second, "statistics": "slope", "unit": "ug/L", "unit_column": "unit"}
    (group,) = load(content, column=first, **keys).groups
    assert [each.tolist() for each in group.sample.variables] == [[4, 20, 5, 30], [7, 8, 6.5, 8.5]]


def test_bounds_on_the_values_are_in_the_file_s_unit(load, refusal, values):
    keys = {"by": "well", "where": {"result": {"below": 10}}}
    assert '"mg/L" or in "ug/L"' in refusal(WELLS, unit="ug/L", column="result", **keys)
    keys["where"] = {"result": {"below": 0.01}, "well": "B"}
    assert all_values(load(WELLS, unit="ug/L", column="result", **keys)) == [[5]]
    assert load(WELLS, column="result", by="well", where={"result": {"above": 0}}).groups
    titled = {"column": "x (mg/L)", "where": {"x (mg/L)": {"below": 2}}}
    assert values("x (mg/L)\n1\n3\n", unit="ug/L", **titled) == [1000]


@pytest.mark.parametrize("bound", [{"below": 100}, {"at_least": 0, "at_most": 100}])
def test_bounds_on_the_values_keep_the_non_detects_within_them(load, bound):
    content = "result,qualifier,RL\n,U,2\n7,,2\n900,,2\n3,U,3\n"
    (group,) = load(content, column="result", where={"result": bound}).groups
    assert group.sample.values.tolist() == [2, 7, 3]
    assert group.sample.detected.tolist() == [False, True, False]


def test_a_flagged_limit_does_not_pass_a_bound_as_if_it_were_measured(refusal):
    content, where = "x,lead,lead qualifier\n1,7,\n2,5,U\n", {"lead": {"above": 3}}
    for column in ("x", "lead"):
        assert "Not known to be above 3" in refusal(content, column=column, where=where)


def test_a_bounded_column_has_one_unit_and_no_codes(refusal, values):
    content = "x,depth,depth unit\n1,2,m\n2,6,ft\n"
    keys = {"column": "x", "where": {"depth": {"at_most": 3}}}
    assert '"ft" or in "m"' in refusal(content, **keys)
    assert "missing = [-999]" in refusal("x,depth\n1,2\n2,-999\n", **keys)
    assert values("x,depth\n1,2\n2,-999\n", column="x", where={"depth": {"above": 0}}) == [1]


def test_the_bounds_of_success_are_in_one_unit(load, refusal):
    keys = {"by": "well", "success": {"above": 10}}
    assert '"mg/L" or in "ug/L"' in refusal(WELLS, **keys)
    assert all_values(load(WELLS, unit="ug/L", **keys)) == [[0, 1], [0, 1]]
    wide, names = "a (mg/L),b (ug/L)\n1,20\n", ["a (mg/L)", "b (ug/L)"]
    assert "Say which" in refusal(wide, column=names, success={"above": 10})
    measures = [{"column": name, "success": {"above": 10}} for name in names]
    assert all_values(load(wide, measure=measures)) == [[0], [1]]


def test_a_share_in_percent_does_not_convert_the_values(load, refusal):
    keys = {"success": {"above": 10}, "unit": "%", "threshold": 25}
    (group,) = load("lead (ug/L)\n4\n20\n", **keys).groups
    assert (group.sample.values.tolist(), group.thresholds[0].value) == ([0, 1], 0.25)
    assert "fraction of one" in refusal("lead (mg/kg)\n4\n20\n", **keys)


def test_success_meets_every_part_of_its_condition(values):
    assert values("x\n3\n8\n99\n", success={"above": 5, "not": 99}) == [0, 1, 0]


def test_one_limit_is_in_one_unit(load, refusal):
    content = WELLS + "A,ND,ug/L\nB,ND,mg/L\n"
    assert "`limit` may be in" in refusal(content, by="well", limit=2)
    assert all_values(load(content, by="well", limit=2, unit="ug/L")) == [[4, 20, 2], [5, 30, 2]]


def test_a_table_of_units_knows_the_label_that_where_chose(values):
    content, units = "analyte,result,unit\nLead,0.5,mg/L\nIron,2,mg/L\n", {"Lead": "ug/L"}
    assert values(content, by="unit", where={"analyte": "Lead"}, unit=units) == [500]


def test_a_sample_s_duplicates_are_one_unit_of_a_survey(load):
    content = "id,area,x,w\np,a,1,2\np,a,3,2\nq,a,5,2\nr,b,7,3\ns,b,9,3\ns,b,9,3\nt,b,4,3\n"
    (group,) = load(content, column="x", sample="id", strata="area", weights="w").groups
    assert group.sample.stratum_sizes.tolist() == [2, 2, 3, 3, 3]


@pytest.mark.parametrize(
    "keys",
    [
        {"qualifier": "Lead Q"},
        {"censored": {"Lead Q": "U"}},
        {"limit": "Lead MDL"},
        {"unit_column": "Lead unit"},
    ],
)
def test_a_key_that_names_one_measure_s_column_leaves_the_others_their_own(load, keys):
    content = (
        "Lead,Lead Q,Lead MDL,Lead unit,Zinc,Zinc Q,Zinc MDL,Zinc unit\n"
        "1,U,1,mg/L,30,,4,ug/L\n2.5,,1,mg/L,,U,4,ug/L\n"
    )
    loaded = load(content, column=["Lead", "Zinc"], unit="ug/L", **keys)
    assert all_values(loaded) == [[1000, 2500], [30, 4]]
    assert [g.sample.detected.tolist() for g in loaded.groups] == [[False, True], [True, False]]


def test_a_column_of_units_does_not_relabel_a_measure_that_states_its_own(load):
    content, names = "result,unit,Temp (°C)\n1.5,mg/L,12\n", ["result", "Temp (°C)"]
    assert [g.unit for g in load(content, column=names, unit_column="unit").groups] == [
        "mg/L",
        "°C",
    ]


def test_clusters_that_are_numbered_within_strata_are_counted_apart(load):
    rows = (f"s{s},{plot},{'a' if plot else 'b'},{s}.5\n" for s in range(30) for plot in range(4))
    keys = {"column": "y", "compare": "arm", "baseline": "a", "strata": "block", "cluster": "plot"}
    loaded = load("block,plot,arm,y\n" + "".join(rows), allocation="equal", **keys)
    assert [len({*side.clusters}) for side in loaded.groups[0].samples] == [30, 90]
    assert [note.values["sizes"] for note in loaded.source.notes] == [{"a": 90, "b": 30}]


LONG = "well,analyte,result,unit\nA,Lead,4,ug/L\nB,Lead,6,ug/L\nA,Zinc,20,ug/L\nB,Zinc,30,ug/L\n"


def test_overall_pools_analytes_only_on_purpose(load, refusal, settled):
    keys = {"by": ["well", "analyte"], "overall": True}
    assert '`overall` would pool "Lead", "Zinc"' in refusal(LONG, **keys)
    assert all_values(settled(LONG, **keys))[-1] == [4, 6, 20, 30]
    assert all_values(load(LONG, by="analyte", overall=True))[-1] == [4, 6, 20, 30]
    assert all_values(load(LONG, where={"analyte": "Lead"}, **keys))[-1] == [4, 6]


@pytest.mark.parametrize(
    "keys",
    [
        {"success": {"above": 5}},
        {"success": {"above": 5}, "statistics": "total"},
        {"statistics": "cv"},
        {"compare": "well", "baseline": "A", "contrast": "ratio"},
    ],
)
def test_a_concentration_is_no_threshold_for_what_has_no_unit(refusal, tmp_path, keys):
    (levels := tmp_path / "levels.csv").write_text("analyte,threshold,unit\nLead,0.01,mg/L\n")
    assert "has no unit" in refusal(LONG, by="analyte", threshold=str(levels), **keys)


def test_a_misspelt_label_does_not_leave_its_values_in_another_unit(refusal):
    assert 'Did you mean "Lead"?' in refusal(LONG, by="analyte", unit={"Leed": "mg/L"})


def test_a_measure_goes_by_its_name_without_the_unit(load, tmp_path):
    (levels := tmp_path / "levels.csv").write_text("well,analyte,threshold\nA,Zinc,500\n,Lead,5\n")
    content, names = "well,Lead (mg/L),Zinc (ug/L)\nA,0.5,20\n", ["Lead (mg/L)", "Zinc (ug/L)"]
    for threshold in (str(levels), {"Lead": 5, "Zinc": 500}):
        loaded = load(content, column=names, by="well", unit={"Lead": "ug/L"}, threshold=threshold)
        assert all_values(loaded) == [[500], [20]]
        assert [group.thresholds[0].value for group in loaded.groups] == [5, 500]


def test_the_dataset_s_threshold_is_not_in_a_measure_s_own_unit(load, refusal):
    keys, measure = {"unit": "ug/L", "threshold": 100}, {"column": "x (mg/L)", "unit": "mg/L"}
    assert '"ug/L", "mg/L"' in refusal("x (mg/L)\n1\n", measure=measure, **keys)
    assert load("x (mg/L)\n1\n", measure=measure | {"threshold": 0.1}, **keys).groups


def test_a_column_of_levels_may_change_between_periods(load):
    content, keys = "date,x,target\n2030-05-01,1,10\n2031-05-01,2,{}\n", {"period": "year"}
    for later, expected in (("8", [10, 8]), ("", [10, 10])):
        loaded = load(content.format(later), threshold="target", **keys)
        assert [group.thresholds[0].value for group in loaded.groups] == expected


def test_a_sample_that_says_yes_and_no_is_not_half_an_event(refusal, values):
    content = "id,r\na,no\na,yes\nb,no\n"
    keys = {"column": "r", "sample": "id", "success": "yes", "statistics": "total"}
    assert "second answer" in refusal(content, **keys)
    assert values(content, duplicates="max", **keys) == [1, 0]


@pytest.mark.parametrize("keys", [{"success": {"below": 0.99}}, {"where": {"up": {"below": 0.99}}}])
def test_a_small_bound_on_cells_in_percent_is_in_doubt(refusal, xlsx, keys):
    def in_percent(book):
        for cell in book["data"]["A"][1:]:
            cell.number_format = "0.0%"

    content = xlsx(in_percent, data=[["up"], [0.97], [0.995]])
    assert "0.99% or 99%" in refusal(content, column="up", **keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"success": {"above": 5}},
        {"statistics": "cv"},
        {"compare": "well", "baseline": "A", "contrast": "ratio"},
    ],
)
def test_one_threshold_without_a_unit_serves_values_in_any_units(load, keys):
    content = LONG.replace("0,ug/L", "0,mg/kg")
    loaded = load(content, by="analyte", threshold=0.5, **keys)
    assert [group.thresholds[0].value for group in loaded.groups] == [0.5, 0.5]


def test_a_file_s_level_goes_by_any_label_that_a_group_s_rows_share(load, tmp_path):
    rows = "land use,analyte,threshold,notes\nHomes,Lead,5,new\nWorks,Lead,50,old\nWorks,Zinc,9,\n"
    (levels := tmp_path / "levels.csv").write_text(rows)
    content = (
        "well,analyte,land use,notes,result\nA,Lead,Homes,old,1.5\nA,Lead,,old,2\n"
        "A,Zinc,Homes,,4\nB,Lead,Works,new,3\nB,Zinc,Works,,7\n"
    )
    loaded = load(content, by=["well", "analyte"], threshold=str(levels))
    found = [[level.value for level in group.thresholds] for group in loaded.groups]
    assert found == [[5], [], [50], [9]]


def test_a_withheld_group_shows_its_level_in_its_own_unit(load, tmp_path):
    (levels := tmp_path / "levels.csv").write_text("analyte,threshold,unit\nLead,0.01,mg/L\n")
    loaded = load(LONG.replace("6,", "#REF!,"), by="analyte", threshold=str(levels))
    assert loaded.groups[0].withheld
    assert loaded.groups[0].thresholds[0].value == 10


def test_weights_have_one_unit_and_are_averaged_over_duplicates(load, refusal):
    content, keys = "id,x,area,area unit\na,1,1,ha\na,3,9,ha\nb,5,2,ha\n", {"weights": "area"}
    assert load(content, sample="id", **keys).groups[0].sample.weights.tolist() == [5, 2]
    assert '"ha", "m2"' in refusal(content.replace("2,ha", "20000,m2"), **keys)


def test_a_bound_that_marks_non_detects_is_in_one_unit(refusal):
    assert "`censored` may be" in refusal(
        WELLS, column="result", unit="ug/L", censored={"result": {"at_most": 4}}
    )


def test_one_limit_is_in_the_dataset_s_unit_also_under_a_bound_in_the_file_s(values, refusal):
    in_mg = "result,unit\nND,mg/L\n0.004,mg/L\n0.02,mg/L\n"
    keys = {"column": "result", "unit": "ug/L", "limit": 2, "where": {"result": {"below": 0.01}}}
    assert values(in_mg, **keys) == [2, 4]
    in_ug = "result,unit\nND,ug/L\n4,ug/L\n20,ug/L\n"
    keys = {"column": "result", "unit": "mg/L", "limit": 0.002, "where": {"result": {"above": 1}}}
    assert "Not known to be above 1" in refusal(in_ug, **keys)


SPLIT = "id,lab,x\na,P,1\na,Q,3\nb,P,10\nc,Q,20\nd,P,5\n"
OVERALL = {"column": "x", "by": "lab", "sample": "id", "overall": True}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [[1, 10, 5], [3, 20], [2, 10, 20, 5]]),
        ({"duplicates": "max"}, [[1, 10, 5], [3, 20], [3, 10, 20, 5]]),
        ({"success": {"above": 2.5}}, [[0, 1, 1], [1, 1], [0, 1, 1, 1]]),
    ],
)
def test_a_sample_in_two_groups_counts_once_overall(load, keys, expected):
    loaded = load(SPLIT, **OVERALL, **keys)
    assert all_values(loaded) == expected
    assert loaded.source.rows.used == 5


def test_a_sample_in_two_groups_is_one_subject_overall(load):
    rows = "a,P,u,1\na,Q,u,3\nb,P,u,4\nc,P,u,6\na,P,v,2\nb,P,v,7\nc,P,v,9\n"
    keys = {"compare": "arm", "baseline": "u", "pair_by": "id"}
    loaded = load("id,lab,arm,x\n" + rows, **OVERALL, **keys)
    assert [group.baseline.values.tolist() for group in loaded.groups] == [[1, 4, 6], [2, 4, 6]]
    assert loaded.source.rows.used == 7


@pytest.mark.parametrize(
    ("content", "by", "apart", "together"),
    [
        (SPLIT.replace("lab", "well"), "well", [1, 3, 10, 20, 5], [2, 10, 20, 5]),
        ("id,farm,x\n1,P,1\n2,P,2\n1,Q,3\n2,Q,6\n", "farm", [1, 2, 3, 6], [2, 4]),
    ],
)
def test_names_that_may_start_anew_in_each_group_are_in_doubt(
    settled, content, by, apart, together
):
    keys = OVERALL | {"by": by}
    assert [all_values(settled(content, at, **keys))[-1] for at in (0, 1)] == [apart, together]


@pytest.mark.parametrize("query", [{}, {"query": "select * from data"}])
@pytest.mark.parametrize(("key", "field"), [("count", "counts"), ("weights", "weights")])
def test_a_code_for_missing_values_is_a_count_like_any_other(load, key, field, query):
    content = "x,n\n1,99\n2,50\n99,4\n3,0\n4,-9\n"
    keys = {"column": "x", key: "n", "missing": [99, 0, -9], "skip_unusable": True}
    (group,) = load(content, **keys, **query).groups
    assert (group.sample.values.tolist(), group.sample.columns[field].tolist()) == (
        [1, 2],
        [99, 50],
    )


def test_a_code_for_missing_values_is_a_number_of_trials_like_any_other(load):
    (group,) = load("x,n\n9,99\n5,50\n", column="x", trials="n", missing=[99]).groups
    assert group.sample.counts.tolist() == [9, 90, 5, 45]


def test_a_code_far_above_the_other_weights_is_in_doubt(refusal, values):
    content, keys = "x,w\n1,2\n2,9999\n3,4\n", {"column": "x", "weights": "w"}
    assert "far above" in refusal(content, missing=[9999], skip_unusable=True, **keys)
    assert values(content, where={"w": {"not": 9999}}, **keys) == [1, 3]


@pytest.mark.parametrize("last", [{"last": "10 days"}, {"last": 1, "period": "month"}])
@pytest.mark.parametrize("gap", ["", "-999"])
def test_last_counts_back_from_a_value_of_the_measures_that_are_kept(load, last, gap):
    content = (
        "date,a,a qualifier,b,b qualifier\n2029-12-01,9,,1,\n2030-01-01,1,U,2,\n"
        f"2030-01-02,2,,3,J\n2030-02-01,{gap},,3,U\n"
    )
    loaded = load(content, column=["a", "b"], where={"measure": "a"}, missing=[-999], **last)
    assert all_values(loaded)[0] == [1, 2]


def test_last_counts_back_from_a_non_detect_without_a_number(values):
    content = "date,a,qualifier\n2030-01-01,1,\n2030-02-01,,U\n"
    assert values(content, column="a", limit=0.5, last="10 days") == [0.5]


RATIO = {"paired_with": "y", "statistics": "ratio_of_means", "unit": "g"}


def test_a_ratio_needs_to_know_of_both_columns_to_convert_one(load, refusal):
    content = "x (kg),y\n1,2\n3,5\n"
    assert '"y" states no unit' in refusal(content, column="x (kg)", **RATIO)
    (group,) = load(content, column="x (kg)", ignore_columns="y", **RATIO).groups
    assert [each.tolist() for each in group.sample.variables] == [[1000, 3000], [2, 5]]


def test_units_that_cancel_in_one_row_cancel_in_all(load):
    (group,) = load("x,x unit,y,y unit\n1,kg,2,kg\n3000,g,5,kg\n", column="x", **RATIO).groups
    assert [each.tolist() for each in group.sample.variables] == [[1000, 3000], [2000, 5000]]


@pytest.fixture
def levels_by_well(load, tmp_path):
    def levels(rows, content="well,result\nA,1.5\nB,2.5\n", **keys):
        (path := tmp_path / "levels.csv").write_text(f"well,analyte,threshold\n{rows}")
        loaded = load(content, by="well", threshold=str(path), **keys)
        return [[level.value for level in group.thresholds] for group in loaded.groups]

    return levels


def test_a_title_or_a_label_names_the_analyte_for_a_file_of_levels(levels_by_well):
    rows = "A,Zinc,500\nB,Lead,5\n"
    assert levels_by_well(rows, label="Lead concentration") == [[], [5]]
    assert levels_by_well(rows, "well,zinc_result\nA,1.5\nB,2.5\n") == [[500], []]
    wide = "well,lead conc,zinc conc\nA,1.5,2.5\n"
    assert levels_by_well(rows, wide, column=["lead conc", "zinc conc"]) == [[], [500]]
    assert levels_by_well(rows + "A,,7\n", label="Copper") == [[7], []]
    assert levels_by_well("A,Lead,4\nB,Lead,5\n") == [[4], [5]]


@pytest.mark.parametrize(
    ("rows", "content"),
    [
        ("A,Zinc,500\nB,Lead,5\n", "well,result\nA,1.5\n"),
        ("A,Zinc,500\nA,,5\n", "well,result\nA,1.5\n"),
        ("A,Zinc,500\n", "well,copper\nA,1.5\n"),
        ("A,Zinc,500\n", "well,analyte,result\nA,Copper,1.5\n"),
    ],
)
def test_no_analyte_is_held_against_another_s_level(levels_by_well, rows, content):
    with pytest.raises(DataError, match="Say with `label`"):
        levels_by_well(rows, content)


@pytest.mark.parametrize("key", ["strata", "cluster"])
def test_samples_that_are_numbered_within_the_design_are_in_doubt(settled, key):
    content, keys = "id,part,x\n1,N,1\n2,N,3\n3,N,4\n1,S,5\n", {"column": "x", "sample": "id"}
    found = [all_values(settled(content, at, **keys, **{key: "part"})) for at in (0, 1)]
    assert found == [[[1, 3, 4, 5]], [[3, 3, 4]]]


def test_na_names_no_sample(values):
    assert values("id,x\n1,1\n1,2\nNA,3\nNA,40\n", column="x", sample="id") == [1.5, 3, 40]
    coded = "id,x\n9,1\n9,2\n-9,3\n-9,40\n"
    assert values(coded, column="x", sample="id", missing=[9, -9]) == [1.5, 3, 40]
    content = "id,parent,x\na,NA,1\nb,NA,5\nd,a,3\n"
    assert values(content, column="x", sample=["id", "parent"]) == [2, 5]


def test_last_counts_back_from_a_whole_pair(values):
    content = "date,x,y\n2030-01-01,1,2\n2030-01-02,2,5\n2030-02-01,3,\n"
    keys = {"paired_with": "y", "statistics": "mean_difference", "last": "10 days"}
    assert values(content, column="x", **keys) == [1, 2]


def test_the_trend_of_a_measure_that_is_left_out_needs_no_time(values):
    measures = [{"column": "a"}, {"column": "b", "statistics": "trend"}]
    assert values("a,b\n1,2\n4,3\n", measure=measures, where={"measure": "a"}) == [1, 4]


def test_no_fraction_is_held_against_another_s_level(load, tmp_path):
    (path := tmp_path / "levels.csv").write_text(
        "analyte,fraction,threshold\nLead,Total,50\nZinc,,9\n"
    )
    content = "analyte,fraction,result\nLead,Dissolved,1.5\nZinc,Dissolved,2.5\n"
    loaded = load(content, by="analyte", threshold=str(path))
    assert [[level.value for level in group.thresholds] for group in loaded.groups] == [[], [9]]


@pytest.mark.parametrize(
    ("ours", "label", "theirs", "other"),
    [
        ("medium", "Water", "medium", "Soil"),
        ("matrix", "Water", "medium", "Soil"),
        ("matrix", "WG", "applies to", "Soil"),
        ("land use", "Homes", "Land_Use", "Works"),
    ],
)
@pytest.mark.parametrize("role", ["none", "by", "where", "strata"])
def test_no_level_holds_for_another_medium_or_land_use(
    load, refusal, tmp_path, ours, label, theirs, other, role
):
    content = f"analyte,{ours},result,unit\nLead,{label},1.5,mg/L\nLead,{label},2.5,mg/L\n"
    roles = {"by": ["analyte", ours], "where": {ours: label}, "strata": ours}
    keys = {"by": "analyte", "threshold": str(path := tmp_path / "levels.csv")}
    keys |= {role: roles[role]} if role in roles else {}
    path.write_text(f"analyte,{theirs},threshold\nLead,{other},400\n")
    assert f'"{other}"' in refusal(content, **keys)
    path.write_text(f"analyte,{theirs},threshold\nLead,{other},400\nLead,,5\n")
    assert [level.value for level in load(content, **keys).groups[0].thresholds] == [5]
    path.write_text(f"analyte,notes,threshold\nLead,{other},400\n")
    assert [level.value for level in load(content, **keys).groups[0].thresholds] == [400]
