"""Where a table starts and ends: the keys `header` and `rows`, and what asks for them."""

import pandas as pd
import pytest
from pydantic import ValidationError

from bootreport import DataError
from bootreport.load import load_dataset, read_source
from bootreport.manifest import Dataset

TWO_ROWS = (
    "Results of 2031,,,\n,,Tot-P,Tot-N\nCounty,Station,µg/l,µg/l\nAgder,a,1.5,20\nOslo,b,2.5,30\n"
)
FIRST = "month,fund\n" + "".join(f"m{n},{x}\n" for n, x in enumerate([1.5, 2.5, 7, 3, 8, 6, 4.5]))
FUNDS = [1.5, 2.5, 7, 3, 8, 6, 4.5]


def contents(loaded):
    return [(*group.key, *group.sample.values.tolist()) for group in loaded.groups]


def test_the_rows_of_a_header_are_joined(load, refusal):
    loaded = load(TWO_ROWS, header=[2, 3], column="tot-p", by=["County"], unit="ng/L")
    assert contents(loaded) == [("Agder", 1500), ("Oslo", 2500)]
    assert contents(load(TWO_ROWS, header=[2, 3], column="Tot-N µg/l")) == [(20, 30)]
    assert "3 and 4" in refusal(TWO_ROWS, header=[2, 3], column="µg/l")


def test_names_in_two_rows_ask_for_both(settled):
    assert len(settled(TWO_ROWS, column="Tot-P", by=["County"]).groups) == 2


def test_an_upper_title_spans_the_columns_that_it_tells_apart(values):
    content = ",Before,,After,\nid,Weight,Pulse,Weight,Pulse\na,70,60,68,58\nb,80,65,77,61\n"
    assert values(content, header=[1, 2], column="After Pulse") == [58, 61]


def test_titles_may_be_numbers_or_be_absent(values, refusal):
    years = "state,2019,2020\nOhio,1.5,2\nUtah,3,4\n"
    assert "header = 1" in refusal(years, column="*")
    assert values(years, header=1, column="2020") == [2, 4]
    assert values("a,1.5,7\nb,2.5,8\n", header=0, column="column 2") == [1.5, 2.5]


@pytest.mark.parametrize(
    "second",
    [
        "\nBy year\nyear,fund\n2029,150\n2030,160\n",
        "year,fund\n2029,150\n2030,160\n",
        "\nyear,yield\n2029,150\n2030,160\n",
        "\nPrinted by the office, 2031\n",
        "\nMoyenne générale,4.6\nÉcart,2.4\n",
    ],
)
@pytest.mark.parametrize("skip", [False, True])
def test_what_follows_a_table_is_never_joined_to_it(settled, second, skip):
    assert contents(settled(FIRST + second, column="fund", skip_unusable=skip)) == [(*FUNDS,)]


def test_uneven_rows_are_judged_like_the_others(load, refusal):
    content = "site,day,x\na,1,1.5\n# dry, so no sample, none, at all\nb,2,2.5\nc,3,4\nTotal,8\n"
    rows = load(f"{content}Source: the county\n", column="x").source.rows
    assert (rows.used, [left.rows for left in rows.excluded]) == (3, [(3, 7), (6,)])
    content = "site,day,x\na,1\nb,2,2.5\nc,3,4\nd,4,1,5\n"
    assert 'row 2 ("a,1"), row 5 ("d,4,1,5")' in refusal(content, column="x")
    assert contents(load(content, column="x", rows="3:4")) == [(2.5, 4)]
    assert "row 2" in refusal("site,day,x\n,mg/L\na,1,1.5\nb,2,2.5\n", column="x")


def test_rows_choose_among_stacked_tables(load, values):
    content = FIRST + "\nfund,year\n150,2029\n160,2030\n"
    assert values(content, column="fund", rows="11:") == [150, 160]
    rows = load(content, column="fund", rows="2:8").source.rows
    assert (rows.used, rows.excluded[0].reason, rows.excluded[0].count) == (
        7,
        "outside rows 2:8",
        3,
    )


def test_rows_that_are_passed_over_say_nothing_of_the_others(load, values):
    assert values("a,x\nq,1\nr,2\nq,1\nr,2\n", column="x", rows="4:") == [1, 2]
    content = "a,x\nUnits,mg/L\nq,1\n\nb,x\nr,2\n"
    assert values(content, column="x", rows="6:", unit="ug/L") == [2]


def test_a_second_table_is_found_far_down(values):
    content = "a,x\n" + "q,1\n" * 3000 + "\nx,b\n5,r\n6,r\n"
    assert values(content, column="x", rows="3004:") == [5, 6]


def test_a_gap_between_like_rows_is_no_end(values):
    assert values(FIRST + "\nm9,2\n", column="fund") == [*FUNDS, 2]


def test_the_title_of_a_section_is_likelier_than_an_end(settled):
    content = FIRST + "\nSouth,\n" + FIRST.partition("\n")[2]
    assert contents(settled(content, column="fund")) == [(*FUNDS, *FUNDS)]


def test_a_title_and_the_same_header_start_another_table(settled):
    assert contents(settled(FIRST + "\nSouth,\n" + FIRST, column="fund")) == [(*FUNDS,)]


def test_a_second_row_of_titles_is_no_respondent(settled):
    answers = "".join(f"{910 + n},{'Yes' if n % 3 else 'No'},{'FM'[n % 2]}\n" for n in range(9))
    content = f"id,Do you cycle?,Gender\n,Response,Response\n{answers}"
    assert settled(content, column="Do you cycle?", success="Yes").source.rows.used == 9


@pytest.mark.parametrize("lines", ["MDL,,0.5\nClass GA Standard,,300\n", "Units,,mg\nWHO,,300\n"])
def test_a_line_of_levels_is_no_sample(settled, lines):
    body = "".join(f"S{n},2031-01-0{n},{n}.5\n" for n in range(1, 8))
    loaded = settled(f"sample,day,x\n{lines}{body}", column="x")
    assert contents(loaded) == [tuple(n + 0.5 for n in range(1, 8))]


def test_labels_are_not_filled_down_across_a_gap(settled):
    content = "crop,x\nA,1\n,2\n,3\nB,4\n,5\n,6\n\n,7\n,8\n,9\n"
    loaded = settled(content, by=["crop"])
    assert contents(loaded) == [("A", 1), ("(blank)", 2, 3, 5, 6, 7, 8, 9), ("B", 4)]


def test_a_typed_source_is_taken_as_it_is():
    sites = ["Units", "# 4", None, None, None, None, None, "Total"]
    frame = pd.DataFrame({"site": sites, "x": [1.0, 2, 3, 4, 5, 6, 7, 9]})
    dataset = Dataset(id="test", column="x", by=["site"])
    assert contents(load_dataset(dataset, read_source(dataset, frame))) == [
        ("Units", 1),
        ("# 4", 2),
        ("(blank)", 3, 4, 5, 6, 7),
        ("Total", 9),
    ]


@pytest.mark.parametrize(
    "keys",
    [
        {"rows": "9:5"},
        {"rows": "five"},
        {"header": 3, "rows": "2:"},
        {"header": [0, 1]},
        {"crosstab": "5D"},
        {"crosstab": "D5", "header": 1},
    ],
)
def test_keys_that_name_no_place_are_refused(keys):
    with pytest.raises(ValidationError):
        Dataset(id="test", **keys)


def test_other_dates_after_a_gap_are_another_table(settled):
    months = "".join(f"20310{n},{n}.5\n" for n in range(1, 8))
    years = "".join(f"202{n},{n}0\n" for n in range(1, 8))
    assert settled(f"when,x\n{months}\n{years}", column="x").source.rows.used == 7


def test_one_files_end_is_not_offered_for_the_others(tmp_path):
    (tmp_path / "a.csv").write_text(FIRST + "\nPrinted by the office, 2031\n")
    (tmp_path / "b.csv").write_text("month,fund\n" + "".join(f"k{n},{n}.25\n" for n in range(20)))
    dataset = Dataset(id="test", file=tmp_path / "*.csv", combine=True, column="fund")
    with pytest.raises(DataError, match=r"a\.csv: The table may end above row 10") as caught:
        load_dataset(dataset, read_source(dataset))
    assert '"2:8"' not in str(caught.value)


def test_a_last_line_that_says_end_is_no_data(values):
    assert values("day,x\nMon,1\nTue,2\nWed,3\n\n\nEnd\n", column="x") == [1, 2, 3]
