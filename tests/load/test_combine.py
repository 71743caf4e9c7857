import os
import re
import sys

import numpy as np
import pytest

from bootreport import DataError
from bootreport.load import load_dataset, read_source, source_paths
from bootreport.load.extent.header import TableSpec
from bootreport.load.readers.file_types import read_table
from bootreport.manifest import Dataset


@pytest.fixture
def dataset(tmp_path):
    folder = tmp_path / "exports [2031]"
    folder.mkdir()

    def dataset(files, **keys):
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        keys = {"file": "day-*", "column": "x", "combine": True} | keys
        return Dataset.model_validate({"id": "test", **keys}, context=folder)

    return dataset


def table_of(dataset):
    return read_table(read_source(dataset), dataset, TableSpec(dataset.column))


def column(table, name):
    return [table.record(at)[table.find(name)] for at in range(len(table.rows))]


def test_each_file_is_read_in_its_own_dialect_and_each_row_is_traced(dataset, xlsx):
    files = {
        "day-1.csv": "site,x\na,1.5\nb,2.25\nTotal,3.75\n",
        "day-2.csv": "Export\n\nX;Site;note\n1,250;c;wet\n0,5;d;\n".encode("utf-16"),
        "day-3.csv": "site,x\n",
        "day-10.xlsx": xlsx(Data=[["x", "site"], [7.5, "e"]]),
    }
    table = table_of(dataset(files))
    assert list(map(float, column(table, "x"))) == [1.5, 2.25, 1.25, 0.5, 7.5]
    assert column(table, "site") == list("abcde")
    assert column(table, "file")[1:3] == ["day-1.csv", "day-2.csv"]
    names = [table.row_name(at) for at in (1, 2, 4)]
    assert names == ["3 of day-1.csv", "4 of day-2.csv", '2 of day-10.xlsx, sheet "Data"']
    assert [each.rows for each in table.left_out] == [[4]]


def test_a_file_that_hides_its_decimal_mark_follows_its_like(dataset):
    files = {"day-1": "a,x\nq,1.5\n", "day-2": "a;x\nq;1,250\n"}
    with pytest.raises(DataError, match="not clear in day-2"):
        table_of(dataset(files))
    assert column(table_of(dataset({"day-3": "a;x\nq;2,5\n"})), "x") == ["1.5", "1.250", "2.5"]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("site,y\nb,2\n", 'no column "x" in day-2'),
        ("", "day-2: The file is empty"),
    ],
)
def test_a_file_that_does_not_go_with_the_others_is_named(dataset, second, words):
    with pytest.raises(DataError, match=words):
        table_of(dataset({"day-1": "site,x\n,mg/L\na,1\n", "day-2": second}))


def values_of(dataset):
    return load_dataset(dataset, read_source(dataset)).groups[0].sample.values.tolist()


@pytest.mark.parametrize("fraction", ["", "25"])
def test_a_label_is_the_same_under_either_decimal_mark(dataset, fraction):
    first, second = (f"3.{fraction}".rstrip("."), f"4,{fraction}".rstrip(","))
    files = {"day-1": f"dose,x\n0.5,{first}\n2,7\n", "day-2": f"dose;x\n0,5;{second}\n2;8\n"}
    expected = [3.25, 4.25] if fraction else [3, 4]
    assert values_of(dataset(files, by=["dose"])) == expected
    assert values_of(dataset(files, where={"dose": 0.5})) == expected
    assert values_of(dataset(files, where={"dose": {"not": "0,5"}})) == [7, 8]


def test_a_range_is_held_against_each_files_own_decimal_mark(dataset):
    files = {"day-1": "depth,x\n0.5,1.5\n4.5,9.5\n", "day-2": "depth;x\n1,250;3,5\n4,125;4,5\n"}
    assert values_of(dataset(files, where={"depth": {"at_most": 3}})) == [1.5, 3.5]


def test_ids_with_a_point_stay_alike_in_a_file_with_decimal_commas(dataset):
    files = {"day-1": "plot,x\n1.1,1.5\n12.001,2.5\n", "day-2": "plot;x\n1.1;3,5\n12.001;4,5\n"}
    assert values_of(dataset(files, sample=["plot"])) == [2.5, 3.5]


@pytest.mark.parametrize("second", ["site,x\n,ug/L\nb,2\n", "site,x,unit\nb,2,ug/L\n"])
def test_each_file_has_its_own_unit(dataset, second):
    files = {"day-1": "site,x\n,mg/L\na,1\n", "day-2": second}
    assert values_of(dataset(files, unit="ug/L")) == [1000, 2]
    with pytest.raises(DataError, match="units differ"):
        values_of(dataset(files))


def test_a_header_of_two_rows_gives_each_file_its_unit(dataset):
    files = {"day-1": "site,x\nname,mg/L\na,1\n", "day-2": "site,x\nname,ug/L\nb,2\n"}
    assert values_of(dataset(files, header=[1, 2], unit="ug/L")) == [1000, 2]


def test_a_label_is_not_filled_down_into_another_file(dataset):
    files = {"day-1": "site,x\na,1\n,2\n,3\nb,4\n,5\n,6\n", "day-2": "site,x\n,7\n,9\n"}
    with pytest.raises(DataError, match="row 2 of day-2"):
        values_of(dataset(files, by=["site"]))


def test_titles_that_differ_in_case_keep_their_units(dataset):
    files = {"day-1": "x (mW)\n1\n", "day-2": "x (MW)\n2\n"}
    assert values_of(dataset(files, column="x (mW)", unit="W")) == [0.001, 2e6]


@pytest.mark.parametrize("first", ["site,x\n,ng/L\na,4000\n", "site,x,unit\na,4000,ng/L\n"])
def test_a_unit_is_not_lent_to_another_file(dataset, first):
    files = {"day-1": first, "day-2": "site,x\nb,30\n"}
    for keys in ({"unit": "ug/L"}, {"by": ["site"]}, {"unit": "ug/L", "skip_unusable": True}):
        with pytest.raises(DataError, match=r"no unit in day-2.*day-1"):
            values_of(dataset(files, **keys))
    assert values_of(dataset(files, unit="ng/L")) == [4000, 30]


def test_percentages_are_not_mixed_with_plain_numbers(dataset, xlsx):
    def in_percent(book):
        book["Data"]["A2"].number_format = book["Data"]["A3"].number_format = "0%"

    files = {"day-1": xlsx(in_percent, Data=[["x"], [0.12], [0.25]]), "day-2": "x\n0\n13%\n"}
    assert values_of(dataset(files)) == [12, 25, 0, 13]
    with pytest.raises(DataError, match="unlike the others"):
        values_of(dataset({"one": xlsx(in_percent, Data=[["x"], [0.1], [0.2], [0.4]])}, file="one"))
    with pytest.raises(DataError, match=r"percent in day-1.*plain numbers in day-3"):
        values_of(dataset({"day-3": xlsx(Data=[["x"], [0.14]])}, by=["file"], unit="%"))


def log(days, stamp=None):
    """Two samples a day, whose values follow from the day."""
    rows = [
        f"2031-03-{day:02},S{day}{n},{(37 * day + 11 * n) % 100 / 10 + 1:.1f}"
        + (f",{stamp}" if stamp else "")
        for day in days
        for n in (0, 1)
    ]
    return "\n".join(["date,id,x" + ",exported" * bool(stamp), *rows, ""])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (log(range(1, 6)), log(range(1, 6))),
        (log(range(1, 6)), log(range(1, 6)).replace("4.7", "9.9")),
        (log(range(1, 6)), log(range(5, 9)).replace(",", ";").replace(".6", ".60")),
        (log(range(1, 6)), log(range(1, 9))),
        (log(range(1, 6), "2031-04-01"), log(range(4, 9), "2031-04-08")),
        (log(range(1, 6)), log(range(4, 9), "2031-04-08")),
        ("date,x\n2031-03-01,1\n2031-03-02,1\n", "date,x\n2031-03-02,1\n2031-03-03,1\n"),
        (log(range(11, 16)), re.sub(r"(\d{4})-0(\d)-(\d\d)", r"\2/\3/\1", log(range(14, 19)))),
        ("x\n1\n2\n", "x\n1\n2\n"),
        ("x\n" + "\n".join(map(str, range(30))), "x\n" + "\n".join(map(str, range(50)))),
    ],
    ids=range(10),
)
def test_rows_that_were_sent_twice_stop_the_dataset(dataset, first, second):
    with pytest.raises(DataError, match=r"day-1 and day-2 have \d+ rows? in common"):
        values_of(dataset({"day-1": first, "day-2": second}))


def test_each_remedy_for_an_overlap_gives_its_count(dataset):
    files = {"day-1": log(range(1, 6)), "day-2": log(range(4, 9))}
    with pytest.raises(DataError, match=r'(?s)4 rows.*sample = \["date", "id"\]'):
        values_of(dataset(files))
    assert len(values_of(dataset(files, sample=["date", "id"]))) == 16
    once = "(select distinct * exclude (file) from data)"
    with pytest.raises(DataError, match=re.escape(once)):
        values_of(dataset(files, query="select distinct * from data"))
    assert len(values_of(dataset(files, query=f"select x from {once}"))) == 16
    assert len(values_of(dataset(files, ignore_columns=["file"]))) == 20


def test_a_copy_that_forms_its_own_group_is_pointed_out(dataset):
    keys = dataset(dict.fromkeys(["day-1", "day-2"], "x\n1\n2\n"), by=["file"])
    assert [n.code for n in load_dataset(keys, read_source(keys)).source.notes] == ["same_files"]


@pytest.mark.parametrize("levels", [2, 5, 30, 1000])
@pytest.mark.parametrize("label", ["A", "plot {}", "2031-03-{:02}"])
def test_rows_that_are_equal_by_chance_all_count(dataset, levels, label):
    scores = np.random.default_rng(levels).integers(levels, size=(6, 20))
    files = {
        f"day-{day}": "key,x\n" + "".join(f"{label.format(n)},{x}\n" for n, x in enumerate(own, 1))
        for day, own in enumerate(scores)
    }
    assert values_of(dataset(files)) == scores.ravel().tolist()


def test_sheets_are_combined_by_pattern_or_by_list(dataset, xlsx):
    sheets = {"Notes": [["Counts by the county"]], "May": [["x"], [1]], "June": [["x"], [2], [3]]}
    files = {"book.xlsx": xlsx(**sheets)}
    table = table_of(dataset(files, file="book.xlsx", sheet="*"))
    assert (column(table, "x"), column(table, "sheet")) == ([1, 2, 3], ["May", "June", "June"])
    assert column(table_of(dataset(files, file="book.xlsx", sheet=["june", "May"])), "x") == [
        2,
        3,
        1,
    ]


def test_a_hidden_sheet_with_the_column_is_asked_about(dataset, xlsx):
    hide = lambda book: setattr(book["Old"], "sheet_state", "hidden")  # noqa: E731
    files = {"book.xlsx": xlsx(hide, New=[["x"], [1]], Old=[["x"], [2]])}
    with pytest.raises(DataError, match='"Old" is hidden'):
        table_of(dataset(files, file="book.xlsx", sheet="*"))


def test_the_fingerprint_follows_the_files_as_they_arrive(dataset):
    with pytest.raises(DataError, match="matches no file"):
        read_source(dataset({}))
    keys = dataset({"day-1": "x\n1\n"})
    before = read_source(keys).fingerprint
    assert read_source(dataset({"other": "x\n9\n"})).fingerprint == before
    dataset({"day-2": "x\n2\n"})
    assert read_source(keys).fingerprint != before
    assert [path.name for path in source_paths(keys)] == ["day-1", "day-2"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_latin_1_file_name_becomes_text(dataset):
    table = table_of(dataset({os.fsdecode(b"day-K\xf6ln"): "x\n1\n"}))
    assert column(table, "file") == ["day-Köln"]
