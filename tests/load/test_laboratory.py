import numpy as np
import pytest

from bootreport.render.wording.messages import sentence

WQP_HEADER = (
    "ActivityTypeCode,CharacteristicName,ResultMeasureValue,ResultMeasure/MeasureUnitCode,"
    "MeasureQualifierCode,ResultDetectionConditionText,"
    "DetectionQuantitationLimitMeasure/MeasureValue,"
    "DetectionQuantitationLimitMeasure/MeasureUnitCode,ResultStatusIdentifier\n"
)


def written(loaded):
    """Spell the only group's results as a laboratory would."""
    (group,) = loaded.groups
    sample = group.sample
    signs = np.full(len(sample.values), "")
    signs[[] if sample.detected is None else ~sample.detected] = "<"
    signs[[] if sample.overrange is None else sample.overrange] = ">"
    return " ".join(map("{}{!r}".format, signs, sample.values.tolist()))


@pytest.mark.parametrize(
    "cell", ["<0.5", "< 0.5", "≤0.5", "0.5 U", "0.5U", "0.5 UJ", "<0.5 U", "ND (0.5)", "ND<0.5"]
)
def test_a_non_detect_with_its_limit(load, cell):
    assert written(load(f"x\n{cell}\n1.2 J\n3\n")) == "<0.5 1.2 3.0"
    assert written(load(f"x\n{cell}\n1.2 J\n3\n".replace(".", ","))) == "<0.5 1.2 3.0"


@pytest.mark.parametrize("cell", ["ND", "n.d.", "BDL", "<LOD", "< MDL", "Not detected", "BPQL"])
def test_a_non_detect_takes_the_limit_column(load, refusal, cell):
    assert written(load(f"x,rl\n{cell},0.5\n3,\n", limit="rl")) == "<0.5 3.0"
    message = refusal(f"x,rl\n3,1\n{cell},\n", limit="rl")
    assert "row 3" in message
    assert "without a limit" in message


@pytest.mark.parametrize(
    ("no", "yes"), ["01", "NY", ("FALSE", "true"), ("ND", "D"), ("0.0", "1.0")]
)
def test_a_detected_column(load, no, yes):
    assert written(load(f"x,f\n0.5,{no}\n3,{yes}\n,\n", detected="f")) == "<0.5 3.0"


def test_a_censored_column_means_the_opposite(load, refusal):
    content = "x,Censored\n0.5,TRUE\n3,FALSE\n"
    assert written(load(content, censored="censored")) == "<0.5 3.0"
    assert 'censored = "Censored"' in refusal(content, detected="censored")


def test_flags_that_the_manifest_does_not_name_are_never_passed_over(load, refusal):
    assert written(load("x,Detected\n0.5,0\n3,1\n", column="x")) == "<0.5 3.0"
    for content in ("x,Censored\n0.5,TRUE\n3,FALSE\n", "x,y,detected\n0.5,7,N\n3,8,Y\n"):
        assert "censored = {" in refusal(content, column="x")
        assert written(load(content, column="x", ignore_flags=True)) == "0.5 3.0"
    assert written(load("x,detected\n0.5,0\n3,1\n", column="x", ignore_flags=True)) == "0.5 3.0"


@pytest.mark.parametrize("content", ["x,censored\n0.5,1\n3,\n", "x,detected\n0.5,N\n3,D\n"])
def test_unnamed_flags_need_not_be_a_yes_and_a_no(refusal, content):
    assert "censored = {" in refusal(content, column="x")


def test_a_likely_code_for_no_value_is_not_used_unasked(values, refusal):
    content = "x\n1.5\n-999\n2.5\n"
    assert "row 3" in refusal(content) and "missing = [-999]" in refusal(content)
    assert values(content, missing=[-999]) == [1.5, 2.5]
    assert values(content, missing=[]) == [1.5, -999, 2.5]
    assert values("x\n-80\n-99\n") == [-80, -99]


def test_the_analytes_of_a_portal_export_are_not_pooled(load, refusal):
    content = (
        "CharacteristicName,ResultDetectionConditionText,ResultMeasureValue,"
        "ResultMeasure/MeasureUnitCode\nLead,,1,ug/L\nZinc,,30,ug/L\n"
    )
    assert 'by = ["CharacteristicName"]' in refusal(content, layout="wqp")
    assert len(load(content, layout="wqp", by=["CharacteristicName"]).groups) == 2


def test_flags_that_say_nothing_or_contradict_the_cell(refusal):
    assert "row 3" in refusal("x,f\n1,1\n2,\n", column="x", detected="f")
    assert "row 3" in refusal("x,f\n1,1\n2,7\n", column="x", detected="f")
    assert "row 2" in refusal("x,f\n<1,1\n2,1\n", column="x", detected="f")


def test_the_flag_column_of_proucl_is_found(load):
    content = "Lead,D_Lead,Zinc,d_zinc\n0.5,0,7,1\n3,1,2,0\n,,9,1\n"
    assert written(load(content, column="lead")) == "<0.5 3.0"
    assert written(load(content, column="Zinc")) == "7.0 <2.0 9.0"
    assert written(load("Lead,D_Lead\n0.5,0\n3,1\n")) == "<0.5 3.0"


def test_qualifiers(load):
    content = 'x,q\n1,U\n2,J\n3,uj\n900,R\n4,"J,B"\n5,<\nlost,R\n6,NA\n'
    loaded = load(content, column="x", qualifier="q")
    assert written(loaded) == "<1.0 2.0 <3.0 4.0 <5.0 6.0"
    assert loaded.source.rows.excluded[0].rows == (5, 8)
    assert not loaded.source.notes


def test_an_unknown_qualifier_is_pointed_out(load):
    (note,) = load("x,q\n1,U\n2,SUS\n", qualifier="q").source.notes
    assert '"SUS"' in sentence(note)


def test_columns_called_qualifier_and_unit_are_not_passed_over(load, refusal):
    content = "x,Qualifier,Units\n1,U,ug/L\n0.002,,mg/L\n"
    assert written(load(content, unit="ug/L")) == "<1.0 2.0"
    assert "units differ" in refusal(content)


def test_a_stand_in_gives_way_to_the_limit(load):
    content = "x,q,rl\n0,U,1\n0.5,U,1\n,U,1\n2,U,1\n<0.2,U,1\n0.7,J,1\n,,1\n"
    loaded = load(content, column="x", qualifier="q", limit="rl")
    assert written(loaded) == "<1.0 <1.0 <1.0 <2.0 <0.2 0.7"


def test_unusable_rows_are_left_out_on_request(load, refusal):
    content = "x\n1\n>2419.6\noops\n2\n"
    assert "row 4" in refusal(content) and "skip_unusable" in refusal(content)
    loaded = load(content, skip_unusable=True)
    assert written(loaded) == "1.0 >2419.6 2.0"
    assert [left.rows for left in loaded.source.rows.excluded] == [(4,)]
    assert loaded.source.notes[0].caution


@pytest.mark.parametrize("cell", ["ND", "<0", "<seuil"])
def test_a_non_detect_is_never_skipped(refusal, cell):
    content = f"x\n1\n{cell}\noops\n2\n"
    assert "skip_unusable" not in refusal(content)
    assert "row 3" in refusal(content, skip_unusable=True)


@pytest.mark.parametrize(
    ("cell", "unit", "target", "expected"),
    [
        (0.0034, "mg/L", "ug/L", 3.4),
        (0.0034, "MG/L", "µg/l", 3.4),
        (0.0034, "Mg/l", "UG/L", 3.4),
        (170, "ng/L", "mcg/L", 0.17),
        (2, "ppm", "ug/kg", 2000),
        (2, "ppb", "mg/kg", 0.002),
        (2, "mg/kg dry", "ug/kg dry", 2000),
        (2, "mg/l as N", "ug/L as N", 2000),
        (2, "mg/m3", "ug/m³", 2000),
        (212, "deg F", "deg C", 100),
        (1500, "ms", "s", 1.5),
        (7, "MPN/100mL", "MPN/100mL", 7),
    ],
)
def test_units_convert_without_rounding_noise(values, cell, unit, target, expected):
    assert values(f"x,u\n{cell},{unit}\n", column="x", unit_column="u", unit=target) == [expected]


def test_limits_are_converted_too(load):
    content = "x,rl,u\nND,0.005,mg/L\n<0.002,,mg/L\n5,1,ug/L\n"
    assert written(load(content, limit="rl", unit_column="u", unit="ug/L")) == "<5.0 <2.0 5.0"


@pytest.mark.parametrize("unit", ["mg/kg", "ppm", "NTU", "", "mg/L as N", "9**9**9", "(("])
def test_a_unit_that_does_not_convert_fails(refusal, unit):
    assert "row 3" in refusal(f"x,u\n1,ug/L\n2,{unit}\n", column="x", unit_column="u", unit="ug/L")


def test_without_a_target_each_group_keeps_its_unit(load, refusal):
    content = "a,x,u\nLead,1,ug/L\nLead,2,µg/l\nIron,3,mg/L\npH,7,None\n"
    groups = load(content, by=["a"], unit_column="u").groups
    assert [group.unit for group in groups] == ["ug/L", "mg/L", None]
    assert '"mg/L" in row 4' in refusal(content, unit_column="u", ignore_columns=["a"])


@pytest.mark.parametrize("keys", [{"layout": "wqp"}, {}, {"column": "ResultMeasureValue"}])
def test_water_quality_portal(load, keys):
    content = WQP_HEADER + (
        "Sample-Routine,Lead,1.5,ug/L,,,0.5,ug/L,Final\n"
        "Sample-Routine,Lead,,,,Not Detected,0.002,mg/L,Final\n"
        "Sample-Routine,Lead,,ug/L,,Present Below Quantification Limit,0.5,ug/L,Final\n"
        "Sample-Routine,Lead,0.3,ug/L,,Present Below Quantification Limit,0.5,ug/L,Final\n"
        "Sample-Routine,Lead,BDL,mg/L,U,,0.001,,Final\n"
        "Sample-Routine,Lead,170,ng/L,,Not Detected at Detection Limit,20,ng/L,Final\n"
        "Sample-Routine,Lead,1.6,ug/L,J,,,,Final\n"
        "Quality Control Sample-Field Blank,Lead,0.1,ug/L,,,,,Final\n"
        "Sample-Routine,Lead,99,ug/L,,,,,Rejected\n"
        "Sample-Routine,Lead,,,,Not Reported,1,ug/L,Final\n"
    )
    loaded = load(content, unit="ug/L", **keys)
    assert written(loaded) == "1.5 <2.0 <0.5 0.3 <1.0 <0.17 1.6"
    assert [left.rows for left in loaded.source.rows.excluded] == [(9,), (10,), (11,)]
    blanks = {"ActivityTypeCode": "Quality Control Sample-Field Blank"}
    assert written(load(content, where=blanks, **keys)) == "0.1"


def test_portal_results_above_the_range_are_kept(load, refusal):
    lead = "Sample-Routine,Lead,1,ug/L,,,,,Final\n"
    above = "Sample-Routine,Lead,,,,Present Above Quantification Limit,9,ug/L,Final\n"
    assert written(load(WQP_HEADER + lead + above, layout="wqp")) == "1.0 >9.0"
    assert "ResultMeasureValue" in refusal("x\n1\n", layout="wqp")


def test_the_manifest_may_give_a_limit_another_meaning(load):
    assert written(load("x\n12 U\n7 U\n", unit="U")) == "12.0 7.0"
    assert written(load("x\n1.5\n<0\n<2\n", missing=["<0"])) == "1.5 <2.0"


@pytest.mark.parametrize("code", [-200, -9, 999.9, 9999])
def test_a_repeated_value_far_from_all_others_may_be_a_code(values, refusal, settled, code):
    measured = [at / 10 for at in range(1, 21)]
    content = "x\n" + "\n".join(map(str, [code, *measured, code, code])) + "\n"
    assert f"missing = [{code}]" in refusal(content)
    assert settled(content).groups[0].sample.values.tolist() == measured
    assert values(content, missing=[]).count(code) == 3


@pytest.mark.parametrize(
    "column",
    [
        [-200, *range(20)],  # once
        [9, 29, 99, 999] * 5,  # a list of prices
        [-200, -200, -200, -90, *range(20)],  # among other losses
    ],
)
def test_a_far_value_that_is_unlike_a_code_is_data(values, column):
    assert values("x\n" + "\n".join(map(str, column)) + "\n") == column


@pytest.mark.parametrize("other", ["MPN/100 ml", "checked"])
def test_a_gap_beside_a_remark_on_detection_is_not_dropped(load, refusal, other):
    remark = "Result below detection limit"
    content = f"count,Units or Notes\n4,{other}\n,{remark}\n440,{other}\n12,{other}\n"
    assert "speaks of non-detects (row 3)" in refusal(content, column="count")
    keys = {"column": "count", "censored": {"Units or Notes": remark}, "limit": 2}
    (group,) = load(content, **keys).groups
    assert group.sample.values.tolist() == [4, 2, 440, 12]
    assert group.sample.detected.tolist() == [True, False, True, True]


def test_signs_go_with_the_values_whose_titles_start_alike(load):
    content = "chla_hi,chla_symbol,tss_hi,tss_symbol\n1,<,7,\n3,,4,<\n5,,9,\n"
    for column, detected in (("chla_hi", [False, True, True]), ("tss_hi", [True, False, True])):
        assert load(content, column=column).groups[0].sample.detected.tolist() == detected
