import gzip

import pytest

from bootreport.load import DataFile
from bootreport.load.extent.header import TableSpec
from bootreport.load.readers import file_types
from bootreport.load.readers.file_types import read_table
from bootreport.manifest import SourceKeys

DOSES = [1.5, 2.25, 10.0]
SAVED = {
    "one column with decimal commas": "dose\n1,5\n2,25\n10\n",
    "one column, quoted": '"dose"\n"1,5"\n"2,25"\n"10"\n',
    "semicolons": "site;dose\na;1,5\nb;2,25\nc;10\n",
    "commas in the labels of a semicolon file": "site, name;dose\na, x;1,5\nb, y;2,25\nc, z;10\n",
    "excel's sep line": "sep=;\nsite;dose\na;1,5\nb;2,25\nc;10\n",
    "bars": "site|dose\na|1.5\nb|2.25\nc|10",
    "markdown": "| site | dose |\n|---|---|\n| a | 1.5 |\n| b | 2.25 |\n| c | 10 |\n",
    "spaces": "site dose\na 1.5\nb 2.25\nc 10\n",
    "aligned": "  site name  dose\n  North Bay   1.5\n  South Bay  2.25\n  Cove         10\n",
    "write.table": '"site" "dose"\n"1" "a" 1.5\n"2" "b b" 2.25\n"3" "c" 10\n',
    "write.csv": '"","site","dose"\n"1","a",1.5\n"2","b",2.25\n"3","c",10\n',
    "savetxt": "# dose\n1.5e+00\n2.25e+00\n1.0e+01\n",
    "old mac line endings": "site,dose\ra,1.5\rb,2.25\rc,10\r",
    "doubled carriage returns": "dose\r\r\n1.5\r\r\n2.25\r\r\n10\r\r\n",
    "dos end of file": "dose\r\n1.5\r\n2.25\r\n10\r\n\x1a",
    "title that is the column's name": "Dose\n\nsite,dose\na,1.5\nb,2.25\nc,10\n",
    "padded title in the same column": "Dose,\ndose,site\n1.5,a\n2.25,b\n10,c\n",
    "title over one column": "Dose in the trial\n\ndose\n1,5\n2,25\n10\n",
    "metadata": "Measured,dose\nYear,2020\n\nsite,dose\na,1.5\nb,2.25\nc,10\n",
    "title with an odd quote": 'Cores of 6" depth\nsite,dose\na,1.5\nb,2.25\nc,10\n',
    "comments": "# made today, by us\nsite,dose\na,1.5\n# a pause\nb,2.25\nc,10\n",
    "blank rows": "\n\nsite,dose\n\na,1.5\n,\nb,2.25\n\nc,10\n\n\n",
    "trailing separators": "site,dose\na,1.5,\nb,2.25,,\nc,10\n",
    "remarks that rows stop short of": "site,dose,note\na,1.5\nb,2.25,wet\nc,10\n",
    "space before quotes": 'site, dose\n"a, b", "1.5"\n"c", "2.25"\n"d", "10"\n',
    "cell of several lines": 'note,dose\n"wet,\ncold, dark",1.5\nb,2.25\nc,10\n',
    "row of units": "site,dose\n,mg/kg\na,1.5\nb,2.25\nc,10\n",
    "row struck out": "site,dose\na,1.5\n# z,999\nb,2.25\nc,10\n",
    "labels that start with a hash": "site,dose\n#a,1.5\n#b,2.25\n#c,10\n",
    "limits under the header": "site,dose\nUnits,mg\nMDL,0.5\nGuideline,400\na,1.5\nb,2.25\nc,10\n",
    "field widths": "# USGS\nsite\tdose\n5s\t12n\na\t1.5\nb\t2.25\nc\t10\n",
    "more headings": "day,dose\nWhen,How much\n2031-01-01,1.5\n2031-01-02,2.25\n2031-01-03,10\n",
    "addresses": 'at,dose\n"1 Road\nTown, 12345",1.5\n"2 Road\nTown, 12345",2.25\nc,10\n',
    "row names": '"dose"\n"r1" 1.5\n"r2" 2.25\n"r3" 10\n',
    "joined files with units": "site,dose\n,mg\na,1.5\nsite,dose\n,mg\nb,2.25\nc,10\n",
    "joined files": "site,dose\na,1.5\nsite,dose\nb,2.25\nc,10\n",
    "footnote": "site,dose\na,1.5\nb,2.25\nc,10\nSource: our laboratory\n",
    "footnote under the values": "dose\n1.5\n2.25\n10\n\nMeasured by the county\n",
    "kept as text": 'site,dose\na,\'1.5\nb,"=""2.25"""\nc,+10\n',
    "full-width digits": "dose\n１．５\n２.２５\n１０\n",
    "currency": "site,dose\na,$1.50\nb,$2.25\nc,$10\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_saved_gives_the_clean_values(values, form):
    assert values(SAVED[form], column="dose") == DOSES


@pytest.mark.parametrize("form", SAVED)
def test_the_only_numeric_column_needs_no_name(values, form):
    assert values(SAVED[form]) == DOSES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(load, encoding, pack):
    content = pack("Ort;Blei µg/L\nKöln;1,5\nKöln;2\n".encode(encoding))
    (group,) = load(content, column="blei μg/l", by=["Ort"]).groups
    assert (group.labels, group.sample.values.tolist()) == ({"Ort": "Köln"}, [1.5, 2])


def test_a_named_encoding_is_obeyed_and_checked(load, refusal):
    content = "site,x\nŁódź,1\n".encode("cp1250")
    assert load(content, by=["site"], encoding="cp1250").groups[0].labels == {"site": "Łódź"}
    assert "row 2" in refusal(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('a,x\nq,"1,500.25"\nr,"12,000,000"\n', [1500.25, 12e6]),
        ("a;x\nq;1.500,25\nr;12.000\n", [1500.25, 12000]),
        ("a;x\nq;1 500,25\nr;12\u202f000\n", [1500.25, 12000]),
        ("a;x\nq;1'500.25\nr;−2\n", [1500.25, -2]),
        ('a,x\nq,"1,23,456"\nr,7\n', [123456, 7]),
        ("a;x\nq;1,250\nr;0,125\n", [1.25, 0.125]),
        ("a;x\nq;1,5E-3\nr;2\n", [0.0015, 2]),
        ("x\n1.250\n2.500\n", [1.25, 2.5]),
        ("y;x\n0,5;1,250\n0,7;2,500\n", [1.25, 2.5]),
        ("y;x\n0,5;1.250\n0,7;2.500\n", [1250, 2500]),
        ('y,x\n0.5,"1,250"\n0.7,"2,500"\n', [1250, 2500]),
        ('a,x\nq,950\nr,"2,500"\n', [950, 2500]),
        ("# t x\n1 2.5\n2 3.5\n", [2.5, 3.5]),
    ],
)
def test_marks_and_grouping(values, content, expected):
    assert values(content, column="x") == expected


@pytest.mark.parametrize(
    "content",
    [
        "x\n1,250\n2,500\n",
        "a;x\nq;1.250\nr;2.500\n",
        'a,x\nq,"1,250"\nr,"2,500"\n',
        "v;x\n1.2;1,250\n1.3;2,500\n",
        "v\tx\n1,2\t1.250\n1,3\t2.500\n",
    ],
)
def test_a_mark_that_could_be_either_is_asked_for(values, refusal, content):
    assert "decimal" in refusal(content, column="x")
    both = [values(content, column="x", decimal=mark) for mark in ".,"]
    assert sorted(both) == [[1.25, 2.5], [1250, 2500]]


@pytest.mark.parametrize(
    ("cell", "code", "kept"),
    [("9.999", 9999, []), ("9,999", 9.999, []), ("9,999", 9999, [9.999]), ("-9.000", -9, [])],
)
def test_a_code_for_no_value_is_read_with_the_mark_of_its_column(values, cell, code, kept):
    assert values(f"a;x\nq;1,125\nr;{cell}\ns;2\nt;0,5\n", missing=[code]) == [1.125, *kept, 2, 0.5]


@pytest.mark.parametrize(
    ("first", "cell", "limit"),
    [("2,5", "1,250", 1.25), ("2,5", "0,5", 0.5), ("2", "0,5", 0.5), ("2.5", "1.250", 1.25)],
)
def test_a_line_of_limits_is_read_with_the_mark_of_its_column(values, first, cell, limit):
    assert values(f"a;x\nMDL;{cell}\nq;{first}\nr;ND\ns;4\n", column="x")[1] == limit


def test_a_line_of_limits_with_an_unclear_mark_gives_none(refusal):
    assert "without a limit" in refusal("a\tx\nMDL\t1,250\nq\t2\nr\tND\ns\t4\n", column="x")


def test_the_mark_may_show_only_far_down(values):
    assert values("a;x\n" + "q;7\n" * 1500 + "q;1.250\nq;0,5\n")[-2:] == [1250, 0.5]
    assert values("a;x\n" + "q;1,250\n" * 1500 + "q;0,5\n")[-2:] == [1.25, 0.5]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,x\nq,1\nr,1.2.3\ns,two\n", ['row 3 ("1.2.3")', 'row 4 ("two")']),
        ("a,x\nq,1.5\nr,inf\n", ["row 3", "inf"]),
        ("a,x\nq,1.5\nr,1e999\n", ["row 3", "1e999"]),
        ("a,x\nq,1.5\nr,1_000\n", ["row 3"]),
        ("a,x\nq,1\nr,0x1F\n", ["row 3"]),
        ("a,x\nq,1\nr,10²\n", ["row 3"]),
        ("a,x\nq,1\nr,2024-01-03\n", ["row 3"]),
        ("a,x\nq,1\nr,3-5\n", ["row 3"]),
        ("a,x\nq,1\nr,(3.5)\n", ["row 3", "minus"]),
        ("x\n1\n#DIV/0!\n2\n#N/A\n", ["row 3", "row 5", "spreadsheet error"]),
        ("x\n1\n2\ntoo numerous to count\n", ["row 4"]),
        ("a;x\nq;1,5\nr;2,5\ns;3.5\n", ["row 4", "3.5", "decimal"]),
        ("a,x\nq,0.1\nr,0.2\ns,30%\n", ["row 4", "30%"]),
        ("a,x\nq,$1\nr,$2\ns,€3\n", ["row 4"]),
        ("a,x\nq,1,5\nr,2,25\n", ["row 2", "q,1,5", "decimal comma"]),
        ("a,x,\nq,1,5\nr,2,25\n", ["row 2", "decimal comma"]),
        ("a,x\nq,1\nr\ns,2\n", ["row 3", "fit"]),
        ("a,x\nq,1\ns,2\nr", ["row 4", "fit"]),
        ("a,x,note\nq,12.1,ok\nr,15.3,ok\ns,1", ["row 4", "cut short"]),
        ('"a","x"\n"q","12.1"\n"r","15.3"\n"s","1', ["row 4", "cut short"]),
        ("a,x,y\nq,TNTC,TNTC\nr,1,2\ns,3,4\n", ["row 2"]),
        ("w,x,y\n1,2,3\n4,5\n6,7,8\n", ["row 3", "fit"]),
        ("w x y\n1 2 a\n4 5\n6 7 b\n8 9 c\n", ["row 3", "fit"]),
        ('x,a\n1,"b\n2,c\n3,d\n', ["row 2", "quote"]),
        ('x,a\n1,b\n2,"\n3,"\n4,c\n', ["row 3", "quote"]),
        ("a,x\nq,1\nr,2\n\nb,y\ns,3\n", ["row 5"]),
        ("x,a,x\n1,q,2\n", ["1 and 3", "Rename"]),
        ("a,x\n", ["empty"]),
        (" \n\n", ["empty"]),
        ("a,x\nq,\nr,NA\n", ["No row", "missing value: 2"]),
        ("a,X (mg)\nq,1\n", ['Did you mean "X (mg)"']),
        ("1.5\n2.5\n", ["no header", "Leave `column` out"]),
        ("<html><table><tr><td>x", ["web page"]),
        (bytes(range(256)), ["neither text"]),
        (gzip.compress(b"x\n1\n2\n" * 50, mtime=0)[:-12], ["damaged"]),
    ],
)
def test_what_cannot_be_read_is_named(refusal, content, words):
    message = refusal(content, column="x")
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("u,v\n1,2\n3,4\n", ['"u", "v"', "column ="]),
        ("n,dose\n1,5 mg\n2,7 mg\n", ['"n", "dose"']),
        ("1,5\n2,25\n3,75\n", ["one number or two"]),
        ("100 250\n300 400\n", ["one number or two"]),
        ("1.5\n2.5\noops\n3.5\n4.5\n", ["row 3"]),
        ("1.5x\n2.5\n3.5\n", ["row 1"]),
        ("ND\n2.5\n3.5\n", ["row 1", "limit"]),
        ("a,1.5\nb,2.5\nc,3.5\n", ["header"]),
        ("a,1.5\nb,2.5\nc,oops\nd,3.5\n", ["header"]),
    ],
)
def test_without_a_column_nothing_is_guessed(refusal, content, words):
    message = refusal(content)
    assert all(word in message for word in words), message


def test_one_column_needs_no_header(load, values):
    loaded = load("1.5\n2.25\n10\n")
    assert loaded.groups[0].sample.rows.tolist() == [1, 2, 3]
    assert values("  1,5\n  2,25\n 10\n") == DOSES
    assert values("1,5\n2,25\n", decimal=",") == DOSES[:2]


def test_a_comma_in_the_only_header_is_no_separator(values):
    assert values("Lead, mg/kg\n1,5\n2,25\n", column="Lead, mg/kg") == DOSES[:2]


def test_every_row_is_accounted_for_under_its_own_number(load):
    loaded = load(
        "Title\n\nsite,x\na,1\nb,\n\nc,n/a\n# later\nd,4\ne,-999\nTotal,5\n", missing=[-999]
    )
    rows = loaded.source.rows
    assert (rows.read, rows.used) == (7, 2)
    assert loaded.groups[0].sample.rows.tolist() == [4, 9]
    assert sorted(left.rows for left in rows.excluded) == [(5, 7, 10), (8,), (11,)]
    assert loaded.source.reading["header row"] == "3"


def test_an_empty_line_among_single_values_is_a_missing_one(load):
    rows = load("x\n1\n\n2\n\n\n").source.rows
    assert (rows.read, rows.used, rows.excluded[0].rows) == (3, 2, (3,))


def test_only_the_first_hundred_rows_are_listed(load):
    (left,) = load("a,x\nq,1\n" + "r,\n" * 250).source.rows.excluded
    assert (left.count, left.rows) == (250, tuple(range(3, 103)))


def test_a_shared_symbol_becomes_the_unit(load, values):
    (group,) = load("x\n12%\n7.5 %\n").groups
    assert (group.sample.values.tolist(), group.unit) == ([12, 7.5], "%")
    assert values("x\n12 mg\n7.5\n", unit="mg") == [12, 7.5]
    assert values("x\n$3.00\n($1.50)\n$2.25-\n") == [3, -1.5, -2.25]


def test_messages_cannot_drive_the_terminal(refusal):
    assert "\x1b" not in refusal("a,x\nq,1\nr,\x1b[2J\n" + "s,2\n" * 500, column="x")


def test_the_lines_under_a_header_give_units_and_detection_limits():
    content = (
        b"Sample,Lead,Zinc\nUnits,(mg/kg),ug/kg\nMDL,0.5,2\nGuideline,400,\nS0,12.1,3\nS1,9,4\n"
    )
    table = read_table(DataFile.of("a.csv", content), SourceKeys(), TableSpec("Lead"))
    assert table.rows.tolist() == [5, 6]
    assert table.units == {1: "mg/kg", 2: "ug/kg"}
    assert table.detection_limits == {1: {"MDL": "0.5"}, 2: {"MDL": "2"}}


@pytest.mark.parametrize(
    "lines",
    [
        "Units,,mg\nNEPM HIL A,,300\nLOR,,0.5\n",
        "MDL,,0.5\nGuideline,,300\n",
    ],
)
def test_lines_of_criteria_under_a_header_are_no_data(values, lines):
    body = "".join(f"S{n},2031-01-0{n},{n}.5\n" for n in range(1, 8))
    assert values(f"sample,day,x\n{lines}{body}", column="x") == [n + 0.5 for n in range(1, 8)]


@pytest.mark.parametrize(
    ("content", "header"),
    [
        (
            "state,area,jobs\nWA,Ames,**\nOR,Bend,**\nID,Ely,30\nUT,Moab,40\n",
            ["state", "area", "jobs"],
        ),
        ("site,dose\nUnits,mg\na,1.5\nb,2\n", ["site", "dose"]),
        ("a,b,c\n" + "yes,no,old\n" * 90 + "no,no,old\nno,no,7\n", ["a", "b", "c"]),
        ("Source,Id,City,Zone\nNSRDB,7,-,2\nhour,x\n" + "1,2.5\n" * 40, ["hour", "x"]),
    ],
)
def test_the_header_is_found_without_a_name_to_look_for(content, header):
    table = read_table(DataFile.of("a.csv", content.encode()), SourceKeys(), TableSpec(None))
    assert table.header == header


@pytest.mark.parametrize(
    "content",
    [
        'Title\n\n"Two\nlines"\nsite,x\nA,1.250\nB,2e1\nA,-3\n007,4\n',
        "site,x\nA,1\nB,2\n\nA,<3\nB,\nA,NaN\nB,4\n",
        "site,x\nA,1\nB,2\nA,3\nB,4\n# a remark\nA,5\n",
        "site,x\nA,1.5\nB,2\nA,3\nB,4\nA,NaN\nTotal,10.5\n",
        "site;x\nA;1,5\nB;2\nA;3,250\n",
        'x,site\n1,A\n,B\n\n,\n"",A\n2,B\n3,A\n,\n\n',
        "site,x\nA,1\nA,\nA,2\nB,3\nB,4\nTotal,10\n",
    ],
)
def test_a_large_file_is_read_as_a_small_one_is(load, monkeypatch, content):
    def read(**keys):
        loaded = load(content, **keys)
        samples = [
            (each.labels, each.sample.values.tolist(), each.sample.rows.tolist())
            for each in loaded.groups
        ]
        return samples, loaded.source.rows

    small = read(column="x"), read(column="x", by=["site"])
    file_types._cache.clear()
    monkeypatch.setattr("bootreport.load.readers.delimited._LARGE", 0)
    assert (read(column="x"), read(column="x", by=["site"])) == small


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_may_change_far_down(load, monkeypatch, ending):
    monkeypatch.setattr(file_types, "HEAD_BYTES", 10)
    (group,) = load(f"site,x\na,1\nb,2{ending}c,4{ending}Source: us{ending}", column="x").groups
    assert (group.sample.values.tolist(), group.sample.rows.tolist()) == ([1, 2, 4], [2, 3, 4])


@pytest.mark.parametrize("last, value", [("4", 4), ("<4", 4), ("1e2", 100)])
@pytest.mark.parametrize("header", ["x\n", ""])
def test_a_large_single_column_needs_no_name(values, monkeypatch, header, last, value):
    monkeypatch.setattr("bootreport.load.readers.delimited._LARGE", 0)
    assert values(f"{header}1.5\n\n2\n3.25\n{last}\n") == [1.5, 2, 3.25, value]


def test_an_empty_line_in_a_large_single_column_is_a_missing_value(load, monkeypatch):
    monkeypatch.setattr("bootreport.load.readers.delimited._LARGE", 0)
    loaded = load("x\n1\n\n2\n3\n\n\n", column="x")
    assert loaded.groups[0].sample.rows.tolist() == [2, 4, 5]
    assert [(left.reason, left.rows) for left in loaded.source.rows.excluded] == [
        ("missing value", (3,))
    ]
