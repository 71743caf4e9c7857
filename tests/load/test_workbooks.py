import datetime
import decimal
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

TABLE = [["site", "dose"], ["a", 1.5], ["b", 2.25]]


def parquet(**columns):
    pq.write_table(pa.table(columns), saved := io.BytesIO())
    return saved.getvalue()


def test_the_sheet_with_the_column_is_found(load, xlsx):
    about = [["Column", "Meaning"], ["dose", "What was given"], ["site", "Where"]]
    loaded = load(xlsx(About=about, Other=[["x"], [1]], Empty=[], Data=TABLE), column="dose")
    assert loaded.source.reading["sheet"] == "Data"
    assert loaded.groups[0].sample.values.tolist() == [1.5, 2.25]


def test_several_sheets_with_the_column_are_asked_about(values, refusal, xlsx):
    book = xlsx(**{"2020": TABLE, "2021": [["dose"], [7], [8]]})
    assert 'sheet = "2020"' in refusal(book, column="dose")
    assert values(book, column="dose", sheet=2021) == [7, 8]
    assert 'Did you mean "2021"' in refusal(book, sheet="20211")
    assert 'Did you mean "dose"' in refusal(book, column="dsoe")


def test_rows_keep_their_numbers_in_a_table_away_from_the_corner(load, xlsx):
    book = xlsx(Data=[[], [None, "Survey"], [], *([None, *row] for row in TABLE)])
    assert load(book).groups[0].sample.rows.tolist() == [5, 6]


def test_stored_numbers_are_no_matter_of_decimal_marks(values, xlsx):
    book = xlsx(Data=[["dose"], [1.234], ["2,5"], [" 3 "]])
    assert values(book) == values(book, decimal=",") == [1.234, 2.5, 3]


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("#DIV/0!", "#DIV/0!"),
        ("#N/A", "#N/A"),
        ("=B2*2", "NEVER CALCULATED"),
        (datetime.date(2026, 5, 1), "2026-05-01"),
        (True, "TRUE"),
    ],
)
def test_a_cell_that_is_no_number_fails(refusal, xlsx, cell, words):
    message = refusal(xlsx(Data=[*TABLE, ["c", cell]]), column="dose")
    assert "row 4" in message
    assert words in message


def test_an_error_cell_in_an_old_workbook_fails(refusal):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.write(0, 0, "dose")
    sheet.write(1, 0, 1.5)
    sheet.row(2).set_cell_error(0, 0x07)
    book.save(saved := io.BytesIO())
    assert 'row 3 ("#DIV/0!")' in refusal(saved.getvalue())


def test_labels_are_spelt_as_they_are_shown(load, xlsx):
    rows = [["year", "day", "dose"], [2020, datetime.date(2020, 5, 1), 1], [2021, "x", 2]]
    (group,) = load(xlsx(Data=rows), by=["year", "day"], where={"year": 2020}).groups
    assert group.labels == {"year": "2020", "day": "2020-05-01"}


def test_a_merged_label_belongs_to_all_its_rows(load, xlsx):
    rows = [["site", "dose"], ["a", 1], [None, 2], ["b", 3]]
    book = xlsx(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)
    assert [g.sample.values.tolist() for g in load(book, by=["site"]).groups] == [[1, 2], [3]]


def test_a_cell_in_the_far_corner_is_refused_before_the_sheet_is_filled(refusal, xlsx):
    book = xlsx(lambda book: book["Data"].cell(1_000_000, 16_000, "x"), Data=TABLE)
    assert "row 1000000" in refusal(book)


def test_damage_is_reported(refusal, xlsx):
    assert "workbook" in refusal(xlsx(Data=TABLE)[:-300])
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", "x\n1\n")
    assert "unpack" in refusal(saved.getvalue())
    assert "damaged" in refusal(parquet(x=[1.0])[:-20])


@pytest.mark.parametrize(
    "column",
    [
        pa.array([0.1, None, 2.0]),
        pa.array([0.1, float("nan"), 2.0], pa.float32()),
        pa.array([decimal.Decimal("0.1"), None, decimal.Decimal("2.0")]),
        pa.array(["0,1", None, "2"]),
        pa.array(["0.1", "", "2"], pa.large_string()),
        pa.array(["0.1", None, "2"]).dictionary_encode(),
    ],
    ids=lambda column: str(column.type),
)
def test_parquet_types(load, column):
    day = datetime.datetime(2026, 5, 1)
    loaded = load(parquet(x=column, day=[day] * 3, tags=[[1], [], None]), by=["day"])
    assert loaded.groups[0].sample.values.tolist() == [0.1, 2]
    assert loaded.groups[0].labels == {"day": "2026-05-01"}
    assert loaded.source.rows.read == 3


def test_parquet_infinity_and_truth_values(values, refusal):
    assert "row 3" in refusal(parquet(x=[1.0, float("inf")]))
    assert values(parquet(x=[True, False]), statistics=["proportion"]) == [1, 0]
    assert "empty" in refusal(parquet(x=pa.array([], pa.float64())))
