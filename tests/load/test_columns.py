"""A column is used where a convention gives it a role, and stops the dataset where in doubt."""

import random
from collections import Counter

import pytest

from bootreport import DataError

from .test_laboratory import written

RESULTS = "2.1 <20.0 3.4 1.2 <20.0 4.8 <20.0 2.9 <20.0 1.7"
VALUES = [cell.lstrip("<") for cell in RESULTS.split()]
PLAIN = " ".join(VALUES)


def marks(below, other=""):
    return [below if cell.startswith("<") else other for cell in RESULTS.split()]


def table(*columns):
    """Join (title, cells) pairs; a shorter list of cells is repeated."""
    count = max(len(cells) for _, cells in columns)
    rows = ([cells[row % len(cells)] for _, cells in columns] for row in range(count))
    return "\n".join(",".join(row) for row in [[title for title, _ in columns], *rows]) + "\n"


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("anything", marks("<")),
        ("anything", marks("<LOD")),
        ("anything", marks("ND", "=")),
        ("anything", ["J", *marks("U")[1:]]),
        ("Q", marks("U")),
        ("Lab Flag", marks("UJ", "B")),
        ("remark", marks("Not detected")),
        ("Qualifier", marks("U*")),
        ("QFLAG", marks("Q")),
        ("x.censored", marks("TRUE", "FALSE")),
        ("x_nd", marks("1", "0")),
        ("DETECT_FLAG", marks("N", "Y")),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_marks_are_used_wherever_they_stand(load, title, cells, order):
    loaded = load(table(*[(title, cells), ("site", ["A"]), ("x", VALUES)][::order]), column="x")
    assert written(loaded) == RESULTS
    assert title in str(loaded.source.notes[-1].values["reading"])


@pytest.mark.parametrize(
    "others",
    [
        [("c", ["U", "", "", ""])],
        [("c", ["ND", "D"])],
        [("c", marks("R"))],
        [("c", marks("1", "0")), ("unit", ["mg/L"])],
        [("c", marks("2", "1")), ("MDL", ["20"])],
        [("y", ["7", "8", "9"]), ("site", ["A"]), ("c", ["<", "", "", ""])],
    ],
)
def test_a_doubt_names_the_column_and_both_ways_out(load, refusal, others):
    content = table(("x", VALUES), *others)
    message = refusal(content, column="x")
    assert 'ignore_columns = ["c"]' in message and (
        "qualifier =" in message or "censored =" in message
    )
    assert written(load(content, column="x", ignore_columns=["c"])) == PLAIN


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("sex", ["M", "F", "U", ""]),
        ("age", ["<18", "18-65", ">65"]),
        ("income", ["<50k", ">50k"]),
        ("state", ["ND", "SD", "MN", "NE"]),
        ("state", ["ND"]),
        ("country", ["US", "UK", ""]),
        ("party", ["D", "R"]),
        ("hand", ["L", "R", ""]),
        ("grade", ["A", "B", "C", "U"]),
        ("size", ["S", "M", "L", "M/L"]),
        ("status", ["Accepted", "Rejected", "Duplicate"]),
        ("unit", ["ICU", "Ward 3"]),
        ("unit", ["A", "B", "C"]),
        ("season", ["wet", "dry"]),
        ("material", ["Copper", "Lead", "Iron"]),
        ("Kitchen Qual", ["Gd", "TA", "Ex"]),
        ("fraud_detected", marks("0", "1")),
        ("virus test", ["Detected", "Not detected"]),
        ("flag", ["R", "G", "B"]),
        ("premium", marks("1", "0")),
    ],
)
def test_ordinary_labels_are_only_labels(load, title, cells):
    loaded = load(table(("x", VALUES), (title, cells)), column="x", unit="days")
    assert (written(loaded), loaded.source.notes) == (PLAIN, ())


def test_the_unit_of_a_quantity_is_not_that_of_its_price(values, refusal):
    assert "unit_column" in refusal("length,width,unit\n1,2,m\n30,40,cm\n", column="length")
    content = "item,quantity,unit,price\nrice,2,kg,3.5\nsalt,500,g,1.5\n"
    assert values(content, column="price") == [3.5, 1.5]
    assert values(content, column="quantity", unit="g") == [2000, 500]
    assert values("unit,price\nkg,3.5\ng,1.5\n", unit="$") == [3.5, 1.5]


@pytest.mark.parametrize(
    "header", ["r00530,p00530,r00608,p00608", "remark,p00530,remark2,p00608", ",p00530,,p00608"]
)
def test_each_sign_goes_with_the_value_after_it(load, header):
    content = f"{header}\n<,1.5,,5.5\n,2.5,<,6.5\n"
    assert written(load(content, column="p00530")) == "<1.5 2.5"
    assert written(load(content, column="p00608")) == "5.5 <6.5"


def test_repeated_titles_go_with_the_value_before_them(load):
    content = "Lead,Q,MRL,Zinc,Q,MRL\n,U,1,9.5,,5\n2.5,,1,,U,5\n"
    for keys in ({}, {"limit": "MRL", "qualifier": "Q"}):
        assert written(load(content, column="Lead", **keys)) == "<1.0 2.5"
        assert written(load(content, column="Zinc", **keys)) == "9.5 <5.0"


def test_the_marks_of_a_long_table_are_about_its_result(load):
    content = "analyte,depth,sign,result,unit\nLead,0.5,<,2,mg/kg\nLead,1.5,,7,mg/kg\n"
    assert written(load(content, column="result")) == "<2.0 7.0"
    depth = load(content, column="depth", unit="m", ignore_columns=["sign", "unit"])
    assert (written(depth), depth.groups[0].unit) == ("0.5 1.5", "m")


def test_unfiltered_is_no_qualifier(load):
    content = table(("result", VALUES), ("Q", marks("U")), ("PARAMETER_FILTERED", ["U", "U", ""]))
    assert written(load(content, column="result")) == RESULTS


def test_a_validator_overrules_the_laboratory(load):
    content = "x,lab_qualifier,validator_qualifier\n1,U,\n2,,U\n3,R,J\n4,,R\n5,,\n"
    assert written(load(content, column="x")) == "<1.0 <2.0 3.0 5.0"


def test_codes_that_are_not_known_cannot_be_qualifiers(refusal):
    content = table(("x", VALUES), ("status", marks("2", "1")))
    assert '"status"' in refusal(content, column="x", qualifier="status")


def test_a_code_whose_values_are_the_limits_marks_non_detects(settled):
    content = table(("x", VALUES), ("qualifier", marks("Z")), ("lmqnt", ["20"]))
    assert written(settled(content, column="x")) == RESULTS


def test_an_unnamed_limit_serves_only_where_it_is_needed(load, settled):
    assert written(load("x,q,RL\n,U,2\n1,U,5\n7,,2\n", column="x")) == "<2.0 <1.0 7.0"
    assert written(settled("x,q,RL\n1,U,2\n2.5,U,5\n7,,2\n", column="x")) == "<2.0 <5.0 7.0"
    assert written(settled("x,q,MDL,RL\n,U,1,2\n7,,1,2\n", column="x")) == "<2.0 7.0"
    assert written(settled("x,q,MDL,RL\n,U,1,2\n1.5,J,1,2\n", column="x")) == "<1.0 1.5"
    assert written(load("x (mg/L),RL (ug/L)\nND,2\n7,2\n")) == "<0.002 7.0"


@pytest.mark.parametrize(
    "title", ["Lead (mg/L)", "Lead [MG/L]", "Lead, mg/l", "lead_mg_l", "Lead.mg.per.L"]
)
def test_a_unit_in_the_title_is_converted(load, refusal, title):
    content = f'"{title}"\n0.042\n'
    assert written(load(content, unit="ug/L")) == "42.0"
    assert "does not convert" in refusal(content, unit="mg/kg")


def test_the_end_of_a_title_counts_as_a_unit_only_where_it_fits(values):
    assert values("latency_ms\n1500\n", unit="s") == [1.5]
    assert values("latency_ms\n1500\n", unit="ticks") == [1500]
    assert values("wait_min\n90\n", unit="hours") == [90]


def test_a_capital_m_is_mega_only_where_the_sizes_agree(values):
    assert values("x,unit\n12,mS/cm\n15,MS/CM\n", unit="uS/cm") == [12000, 15000]
    assert values("x,unit\n12,g\n15000,MG\n", unit="g") == [12, 15]
    assert values("x,unit\n1200,kg/m3\n1.5,Mg/m3\n", unit="kg/m3") == [1200, 1500]


def test_units_by_group(load):
    content = "what,x,unit\nLead,1,ug/L\nLead,0.002,mg/L\nLevel,3,m\n"
    groups = load(content, by=["what"], unit={"lead": "ug/L"}).groups
    assert [(g.unit, *g.sample.values) for g in groups] == [("ug/L", 1, 2), ("m", 3)]


def test_grouping_by_unit_keeps_non_detects_with_their_detects(load):
    content = "x,unit,MDL,MDL unit\n3,ug/L,1,ug/L\nND,,0.001,mg/L\n4,mg/kg,1,mg/kg\n"
    groups = load(content, column="x", by=["unit"], unit="ug/L").groups
    assert [(*g.key, *g.sample.values) for g in groups] == [("ug/L", 3, 1), ("mg/kg", 4)]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("param_name", ["A1", "B2"]),
        ("c", ["Nickel", "Sulfate"]),
        ("CAS", ["71-43-2", "108-88-3"]),
        ("c", ["Total", "Dissolved"]),
        ("Total_or_Filtered", ["T", "F"]),
        ("c", ["Groundwater", "Surface water"]),
        ("c", ["as N", "as NO3"]),
        ("basis", ["wet", "dry"]),
    ],
)
def test_different_things_are_pooled_only_on_request(load, refusal, title, cells):
    content = table(("x", VALUES), ("unit", ["mg/L"]), (title, cells))
    assert f'by = ["{title}"]' in refusal(content)
    assert len(load(content, by=[title]).groups) == 2
    assert written(load(content, ignore_columns=[title])) == PLAIN


def test_units_that_do_not_convert_are_kept_apart(settled):
    groups = settled("c,x,unit\nin,1,ms\nout,2,MB\nin,3,ms\nout,4,MB\n").groups
    assert [(group.unit, *group.sample.values) for group in groups] == [("ms", 1, 3), ("MB", 2, 4)]


def test_the_lower_case_codes_of_the_usgs_reject_nothing(load):
    content = "remark_cd,result_va,val_qual_tx,dqi_cd\n<,1.5,d,R\n,2.5,r,R\n,3.5,k,R\n"
    assert written(load(content)) == "<1.5 2.5 3.5"


def test_blanks_and_spikes_are_no_samples(values, settled):
    content = (
        "site,sample_type,x (ug/L)\nA,N,4\nA,FB,0.1\nTrip Blank,N,0.2\nBlank Creek,N,6\nA,MS,90\n"
    )
    assert written(settled(content)) == "4.0 6.0"
    assert values(content, where={"sample_type": "FB"}) == [0.1]


PORTAL = (
    "Result_Characteristic,Result_ResultDetectionCondition,Result_Measure,Result_MeasureUnit,"
    "Result_MeasureQualifierCode,DetectionLimit_TypeA,DetectionLimit_MeasureA,"
    "DetectionLimit_MeasureUnitA,DetectionLimit_TypeB,DetectionLimit_MeasureB,"
    "DetectionLimit_MeasureUnitB\n"
)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (",2,ug/L,J-R,,,,,,", "2.0"),
        (",2,ug/L,UDQ,,,,,,", "2.0"),
        (",2,ug/L,H;BQL,,,,,,", "<2.0"),
        (",2,ug/L,GT,,,,,,", ">2.0"),
        ("Trace,,,,Lower Quantitation Limit,2,ug/L,,,", "<2.0"),
        ("Not Detected,,,,Method Detection Level,1,ug/L,Reporting limit,0.002,mg/L", "<2.0"),
        ("Not Detected,,,,Censoring level,1,ug/L,Reporting limit,2,ug/L", "<1.0"),
        ("Not Detected,,,,Upper Quantitation Limit,500,ug/L,Reporting limit,2,ug/L", "<2.0"),
    ],
)
def test_the_portal_is_read_by_its_own_codes(load, row, expected):
    assert written(load(f"{PORTAL}Lead,,5,ug/L,,,,,,,\nLead,{row}\n")) == f"5.0 {expected}"


# A laboratory table with a known answer, its ways of marking, and other titles for each column.
TITLES = {
    "result": ["result", "Conc", "Lead", "analysis_result"],
    "sign": ["Prefix", "lt", "remark_cd"],
    "qualifier": ["Q", "Lab_Qualifier", "flag", "code"],
    "detected": ["detected", "DETECT_FLAG", "hit"],
    "unit": ["Units", "uom", "default_unit"],
    "limit": ["RL", "reporting_limit", "EQL"],
    "dilution": ["dilution", "DF"],
    "depth": ["depth", "Top"],
    "analyte": ["analyte", "param_name", "determinand.label"],
    "site": ["well", "location"],
}


def laboratory_table(rng):
    marking, blank = rng.choice(["sign", "qualifier", "detected"]), rng.random() < 0.3
    rows, known = [], []
    for _ in range(24):
        limit, is_below = rng.choice([2, 5]), rng.random() < 0.35
        micrograms = limit if is_below else round(rng.uniform(6, 60), 2)
        unit, scale = rng.choice([("ug/L", 1), ("mg/L", 1000)])
        codes = {"sign": ("", "<"), "qualifier": (rng.choice(["", "", "J"]), "U"), "detected": "YN"}
        row = {
            "result": "" if is_below and blank else f"{micrograms / scale:.10g}",
            marking: codes[marking][is_below],
            "unit": unit,
            "limit": f"{limit / scale:.10g}",
            "dilution": rng.choice(["1", "2", "10"]),
            "depth": f"{rng.uniform(0.5, 9):.1f}",
            "site": rng.choice(["MW-1", "MW-2"]),
        }
        rows.append(row | {"analyte": "Lead"})
        known.append(f"{'<' if is_below else ''}{float(micrograms)}")
    if rng.random() < 0.2:
        rows.append(rows[0] | {"analyte": "Zinc"})
    return rows, " ".join(known)


def test_shuffled_and_renamed_columns_give_the_same_result_or_a_refusal(load):
    rng, outcomes = random.Random(11), Counter()
    for _ in range(300):
        rows, known = laboratory_table(rng)
        order = rng.sample(list(rows[0]), len(rows[0]))
        titles = {
            role: rng.choice(TITLES[role]) if rng.random() < 0.6 else f"field {rng.random():.4f}"
            for role in order
        }
        content = table(*((titles[role], [row[role] for row in rows]) for role in order))
        try:
            loaded = load(content, column=titles["result"], unit="ug/L")
        except DataError:
            outcomes["refused"] += 1
            continue
        assert written(loaded) == known, content
        outcomes["read"] += 1
    assert outcomes["read"] > 60


def test_a_column_of_yes_and_no_is_pointed_to_proportion(load):
    with pytest.raises(DataError, match=r'statistics = \["proportion"\]'):
        load("id,late\n1,True\n2,False\n3,True\n", column="late")
