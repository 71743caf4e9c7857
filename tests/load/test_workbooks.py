import datetime
import decimal
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt

from bootreport.load import DataFile
from bootreport.load.extent.header import TableSpec
from bootreport.load.readers.file_types import read_table
from bootreport.manifest import SourceKeys
from bootreport.render.wording.messages import worded_notes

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


def test_empty_rows_move_neither_a_merged_label_nor_a_row_number(load, refusal, xlsx):
    rows = [["site", "dose"], ["a", 1], [], [], ["b", 2], [], [None, 3], ["c", 4]]
    book = xlsx(lambda book: book["Data"].merge_cells("A5:A7"), Data=rows)
    groups = load(book, by=["site"]).groups
    assert [group.sample.values.tolist() for group in groups] == [[1], [2, 3], [4]]
    assert 'row 6 ("oops")' in refusal(
        xlsx(Data=[*rows[:5], ["b", "oops"], rows[-1]]), column="dose"
    )


def test_a_cell_in_the_far_corner_is_refused_before_the_sheet_is_filled(refusal, xlsx):
    book = xlsx(lambda book: book["Data"].cell(1_000_000, 16_000, "x"), Data=TABLE)
    assert "row 1000000" in refusal(book)


def test_damage_is_reported(refusal, xlsx):
    assert "workbook" in refusal(xlsx(Data=TABLE)[:-300])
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


def test_an_unused_column_in_an_unknown_time_zone_does_no_harm(values):
    stamps = pa.array([0, 1], pa.timestamp("s", "Mars/Olympus"))
    assert values(parquet(x=[1.5, 2.5], at=stamps), column="x") == [1.5, 2.5]


def table_of(content):
    return read_table(DataFile.of("book", content), SourceKeys(), TableSpec("dose", ("year",)))


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (0.1234, "0%", "12.34%"),
        (-0.07, "0.0%;[Red]-0.0%", "-7%"),
        (12.5, '0.0"%"', "12.5%"),
        (0.25, '"<"0.0', "<0.25"),
        (2419.6, r"\>\ #,##0", "> 2419.6"),
        (5, '0.0" U"', "5 U"),
        (0.25, '"<"0.0" mg/L"', "<0.25"),
        (0.25, '"< "0.0"µg m-3"', "< 0.25"),
        (5, '0.0" ug/L U"', "5  U"),
        (5, '0.0" U/L"', 5),
        (-0.5, '0.0;"<"0.0', "<0.5"),
        (0, '0.0;-0.0;"ND"', "ND"),
        (0.002, '[<0.01]"<0.01";0.00', "<0.01"),
        (0.3, '[<0.01]"<0.01";0.00', 0.3),
        (-3, "[<0]General;General", -3),
        (4, '0" units"', 4),
        (4, '"R"0.00', 4),
    ],
)
def test_a_format_that_changes_the_meaning_is_read(xlsx, value, code, expected):
    book = xlsx(
        lambda book: setattr(book["Data"]["A2"], "number_format", code),
        Data=[["dose"], [value], [1]],
    )
    assert table_of(book).record(0) == [expected]


def test_an_old_workbook_shows_its_formats_and_hidden_rows():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.write(0, 0, "dose")
    sheet.write(1, 0, 0.5, xlwt.easyxf(num_format_str='"<"0.0'))
    sheet.write(2, 0, 0.125, xlwt.easyxf(num_format_str="0.00%"))
    sheet.row(2).hidden = True
    book.save(saved := io.BytesIO())
    table = table_of(saved.getvalue())
    assert (table.top(0), table.percent) == (["<0.5", "12.5%"], {0})
    assert table.notes[0].values == {"first": ["3"], "count": 1}


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", content)
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
    return saved.getvalue()


def ods_row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def ods_cell(text, value=None, kind="float", more=""):
    typed = '"string"' if value is None else f'"{kind}" office:value="{value}"'
    start = f"<table:table-cell office:value-type={typed} {more}>"
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


def test_an_ods_file_shows_its_formats_merged_cells_and_hidden_rows():
    year = ods_cell("2031", 2031, more='table:number-rows-spanned="2"')
    share = ods_cell("13%", 0.125, "percentage")
    table = table_of(
        ods(
            ods_row(ods_cell("year"), ods_cell("dose")),
            ods_row(year, ods_cell("&lt;0,5", 0.5)),
            ods_row("<table:covered-table-cell/>", share, more='table:visibility="filter"'),
        )
    )
    assert table.records(slice(None)) == [(2031, "<0.5"), (2031, "12.5%")]
    assert [note.code for note in table.notes] == ["hidden_rows"]


@pytest.mark.parametrize("columns", [40, 16_000])
def test_a_far_cell_of_an_ods_file_is_refused_before_the_sheet_is_filled(refusal, columns):
    gap = f'<table:table-cell table:number-columns-repeated="{columns}"/>'
    rows = [ods_row(ods_cell("dose")), ods_row(gap, more='table:number-rows-repeated="999998"')]
    assert "row 1000000" in refusal(ods(*rows, ods_row(gap, ods_cell("x"))))


def test_hidden_rows_are_used_and_pointed_out(load, xlsx):
    book = xlsx(lambda book: setattr(book["Data"].row_dimensions[3], "hidden", True), Data=TABLE)
    source = load(book).source
    assert source.rows.used == 2
    assert worded_notes(source.notes)[0].text.startswith("Row 3 is hidden")


def test_a_merged_number_is_a_label_of_each_row_but_only_one_measurement(xlsx):
    def merge(book):
        book["Data"].merge_cells("A2:A3")
        book["Data"].merge_cells("B2:B3")

    table = table_of(xlsx(merge, Data=[["year", "dose"], [2031, 1.5], [None, None], [2032, 2]]))
    assert table.records(slice(None)) == [(2031, 1.5), (2031, ""), (2032, 2)]


def test_the_zeros_that_a_script_stores_for_its_formulas_are_no_results(refusal, values):
    def written(*result):
        with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["dose", 1.5])
            sheet.write_formula(2, 0, "=A2*2", None, *result)
            sheet.write_formula(3, 0, "=A2*4", None, 6)
        return saved.getvalue()

    assert "calculated" in refusal(written()).lower()
    assert values(written(3)) == [1.5, 3, 6]
