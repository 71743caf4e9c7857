"""Ways of marking, naming and dating results that real exports use."""

import pytest

from bootreport.load import DataFile
from bootreport.load.infer.proposal import propose
from bootreport.manifest import Dataset

from .test_columns import RESULTS, VALUES, marks, table
from .test_laboratory import written

LIMITS = ("RL", marks("20.0", "1"))
SIZES = ["12.1", "363", "15.3", "459", "9.8", "294", "14.2", "426"]


@pytest.mark.parametrize(
    "columns",
    [
        [("mod", marks("LT", "EQ"))],
        [("relation", marks("'<'", "'='"))],
        [("info", marks("BLQ"))],
        [("LESS_THAN_YN", marks("Y", "N"))],
    ],
)
def test_marks_need_no_other_sign_of_a_laboratory(load, columns):
    assert written(load(table(("Lindane", VALUES), *columns), column="Lindane")) == RESULTS


@pytest.mark.parametrize(
    "columns",
    [
        [("comment", marks("not detected"))],
        [("outcome", marks("Non-Detect", "Detect"))],
        [("remark", marks("K"))],
        [("LindCen", marks("TRUE", "FALSE")), ("PCB", VALUES)],
        [("below_lod", marks("x"))],
        [("zz", marks("Y", "N")), LIMITS],
        [("censored", marks("1", "0"))],
    ],
)
def test_other_marks_take_the_line_that_the_message_gives(settled, columns):
    assert written(settled(table(("Lindane", VALUES), *columns), column="Lindane")) == RESULTS


def test_a_minus_sign_may_mark_the_limit(settled):
    cells = [cell.replace("<", "-") for cell in RESULTS.split()]
    assert written(settled(table(("x", cells), LIMITS), column="x")) == RESULTS


@pytest.mark.parametrize(
    "columns",
    [
        [("qualifier", marks("ZQ"))],
        [("below_lod", marks("x"))],
        [("zz", marks("Y", "N")), LIMITS],
        [("PbCen", marks("TRUE", "FALSE"))],
    ],
)
def test_what_may_mark_non_detects_is_not_passed_over(refusal, columns):
    assert f'"{columns[0][0]}"' in refusal(table(("x", VALUES), *columns), column="x")


def test_an_unknown_code_is_a_detect_if_named_or_over_its_limit(values):
    content = table(("x", VALUES), ("qualifier", marks("ZQ")))
    assert len(values(content, column="x", qualifier="qualifier")) == 10
    content = table(("x", VALUES), ("qualifier", marks("ZQ")), ("RL", ["0.5"]))
    assert len(values(content, column="x")) == 10


@pytest.mark.parametrize(
    ("title", "keys"),
    [("GREATER_THAN_YN", {}), ("cens", {"censored": "cens"}), ("event", {"detected": "event"})],
)
def test_flags_that_mean_more_than(load, title, keys):
    flags = marks("0", "1") if "detected" in keys else marks("1", "0")
    (group,) = load(table(("time", VALUES), (title, flags)), column="time", **keys).groups
    assert group.sample.detected is None
    assert group.sample.overrange.tolist() == marks(True, False)


@pytest.mark.parametrize(
    "content",
    ["x,units\n0.5,mgL\n", "x_mgL\n0.5\n", "x (mg/L) total\n0.5\n", "Pb (mg Pb/L)\n0.5\n",
     "parameter,x\nLead (mg/L),0.5\n", ",mg/L\nsite,x\nA,0.5\n"],
)  # fmt: skip
def test_units_are_never_relabelled(values, content):
    assert values(content, unit="ug/L") == [500]


def test_unknown_analytes_of_other_sizes_are_not_pooled(refusal, values):
    rest = ("result", SIZES), ("unit", ["ug/L"])
    assert '"Stoff"' in refusal(table(("Stoff", ["Blei", "Zink"]), *rest))
    assert len(values(table(("zone", ["north", "south"]), *rest))) == 8


def test_a_blank_date_or_a_second_column_hides_no_time(load):
    content = (
        "sampled,analysed,x\n2031-01-05,2031-04-01,1\n,2031-04-01,2\n2031-03-05,2031-04-01,4\n"
    )
    (group,) = load(content, column="x").groups
    days = group.sample.times.astype("datetime64[D]").astype(str)
    assert days.tolist() == ["2031-01-05", "2031-01-05", "2031-03-05"]


@pytest.mark.parametrize(
    "cells", ["3 -1 4 -2 4", "1000000004.1 1000000005.1 " * 2 + "1000000004.6"]
)
def test_a_last_value_may_be_the_sum_or_mean_by_chance(values, cells):
    assert values("x\n" + "\n".join(cells.split()) + "\n") == [*map(float, cells.split())]


def test_a_threshold_is_for_the_level_unless_a_contrast_is_named():
    keys = {"id": "a", "file": "a.csv", "period": "week", "threshold": 5}
    keys |= {"compare": "period", "baseline": "previous"}
    assert Dataset(**keys).compare is None
    assert Dataset(**keys, contrast="difference").compare == "period"


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("class,survived,Freq\na,yes,5\na,no,20\nb,yes,7\nb,no,9\n", {"count": "Freq"}),
        (
            "stratum,finalwt,x\na,10,1.5\na,10,2.5\nb,30,3.5\nb,30,6.5\n",
            {"weights": "finalwt", "strata": "stratum", "column": "x"},
        ),
        ("sex,Year birth,x\n1,1970,1.5\n2,1981,2.5\n2,1964,4.5\n", {"column": "x"}),
    ],
)
def test_init_reads_the_design(content, keys):
    (proposal,) = propose(DataFile.of("data.csv", content.encode()))
    assert (proposal.fault, proposal.keys | keys) == (None, proposal.keys)


def test_a_footnote_is_no_code_and_a_numbered_r_may_reject(load, refusal):
    content = "x,qualifier,detected\n1.5,{},Y\n2.5,,Y\n3.5,U,N\n"
    assert written(load(content.format("J+k"), column="x")) == "1.5 2.5 <3.5"
    assert '"R4"' in refusal(content.format("R4"), column="x")


def test_results_that_lost_their_signs_are_refused(refusal, settled):
    halves = [cell.replace("<20.0", "10") for cell in RESULTS.split()]
    assert 'column = "text"' in refusal(table(("x", halves), ("text", RESULTS.split())), column="x")
    zeros = [cell.replace("<20.0", "0") for cell in RESULTS.split()]
    assert written(settled(table(("x", zeros), LIMITS), column="x")) == RESULTS
    remarks = ("lab comment", marks("Result is below the method detection limit"))
    assert "lab comment" in refusal(table(("x", VALUES), remarks, ("MDL", ["1"])), column="x")


def test_a_concentration_is_not_given_to_values_in_an_unknown_unit(refusal):
    assert '"units"' in refusal(table(("x", VALUES), ("units", ["gpg"])), column="x", unit="mg/L")


def test_censoring_is_about_the_time_alone(values, refusal):
    content = table(("dose", VALUES), ("time", VALUES[::-1]), ("cens", marks("0", "1")))
    assert values(content, column="dose") == [*map(float, VALUES)]
    assert "larger than shown" in refusal(content, column="time")


def test_an_ignored_column_of_dates_is_no_time(load):
    loaded = load("day,x\n2031-01-05,1\n2031-02-05,2\n", column="x", ignore_columns=["day"])
    assert loaded.groups[0].sample.times is None
    assert "time" not in loaded.source.reading


def test_two_negatives_of_the_limit_are_enough_to_ask(settled, values):
    content = "result,MDL\n-1,1\n2,1\n3,1\n-1,1\n5,1\n"
    assert written(settled(content, column="result")) == "<1.0 2.0 3.0 <1.0 5.0"
    assert values(content + "-0.4,1\n", column="result") == [-1, 2, 3, -1, 5, -0.4]


def test_a_remark_of_under_the_limit_is_not_passed_over(settled):
    content = "result,unit,remark\n12,mg/kg,\n5,mg/kg,under the limit\n22,mg/kg,\n"
    assert written(settled(content)) == "12.0 <5.0 22.0"
