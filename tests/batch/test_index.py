"""The files that cover all datasets, and the notice on a report that is left behind."""

import csv
import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from bootreport.batch import index
from bootreport.render.formats import workbook

pytestmark = [
    pytest.mark.usefixtures("inline"),
    pytest.mark.filterwarnings("ignore:The default load_merged_cells"),  # as pandas calls calamine
]

# By R: t.test(c(30, 37, 36, 43, 42, 43, 43, 46, 41, 42), conf.level = 0.9)
STUDENT_90 = pytest.approx((37.59413, 43.00587), abs=1e-5)
UPPER_LIMIT = 'side = "upper"\nrecommend = "student_t"\nthreshold = 50\n'


def sheets(project, engine="calamine"):
    return pd.read_excel(project.out / "results.xlsx", sheet_name=None, engine=engine)


def bound_text(project):
    return " ".join(page.extract_text() for page in PdfReader(project.out / "index.pdf").pages)


@pytest.mark.parametrize("engine", ["calamine", "openpyxl"])
def test_the_workbook_has_a_row_for_each_result_and_the_rows_of_the_csv(project, engine):
    project.write_groups("b", 3)
    project.break_data("c")
    project.write_manifest(a=UPPER_LIMIT, b='by = ["site"]')
    project.run()
    summary, intervals = sheets(project, engine).values()
    assert list(summary.dataset) == list("abbbc")
    assert list(summary.estimate[:4]) == pytest.approx([40.3, 40.3, 140.3, 240.3])
    first, failed = summary.iloc[0], summary.iloc[4]
    assert (first.deciding_lower, first.deciding_upper) == STUDENT_90
    assert (first.upper, first.method, first.verdict) == (
        first.deciding_upper,
        "student_t",
        "below",
    )
    assert (failed.status, "oops" in failed.reason) == ("failed", True)
    table = pd.read_csv(project.out / "results.csv")
    assert list(intervals) == list(table)
    pd.testing.assert_frame_equal(intervals.select_dtypes(float)[["lower"]], table[["lower"]])
    assert list(intervals.method.dropna()) == list(table.method.dropna())


@pytest.mark.parametrize("label", ["=1+1", '<b>&amp;, "c"', "_x0041_", "007"])
def test_text_stays_text_in_both_tables(project, label):
    project.write_manifest("a", a=f"unit = '{label}'")
    project.run()
    row = next(csv.DictReader(io.StringIO(project.read("results.csv"))))
    assert row["unit"] == label.replace("=", "'=")
    book = openpyxl.load_workbook(project.out / "results.xlsx")
    cells = dict(zip((cell.value for cell in book.active[1]), book.active[2], strict=True))
    assert (cells["unit"].data_type, cells["n"].data_type) == ("s", "n")
    assert (
        pd.read_excel(project.out / "results.xlsx", engine="calamine", dtype=str).unit[0] == label
    )


def test_every_cell_names_its_place(project):
    """The format lets it go unsaid, but Gnumeric then shows an empty sheet."""
    project.run()
    sheet = zipfile.ZipFile(project.out / "results.xlsx").read("xl/worksheets/sheet2.xml")
    assert sheet.count(b"</c>") == len(re.findall(rb'<c r="[A-Z]+\d+"', sheet)) > 100


def test_control_characters_are_spelled_out(project):
    project.write_manifest("a", a='unit = "g\\u001b[2J\\u0000\\u202e"')
    project.run()
    spelled = "g\\x1b[2J\\x00\\u202e"
    assert next(csv.DictReader(io.StringIO(project.read("results.csv"))))["unit"] == spelled
    assert sheets(project)["Summary"].unit[0] == spelled


def test_rows_beyond_a_sheet_go_on_in_the_next(project, monkeypatch):
    monkeypatch.setattr(workbook, "_MAX_ROWS", 2)
    project.run()
    found = sheets(project)
    assert [list(found[name].dataset) for name in ("Summary", "Summary 2")] == [["a", "b"], ["c"]]


def test_the_bound_briefs_follow_the_reports(project, monkeypatch):
    project.write_manifest("ab")
    project.run(formats="pdf")
    assert "140.3" in bound_text(project)
    with monkeypatch.context() as patch:
        patch.setattr(index, "render_index_pdf", None)  # an idle rerun must not need it
        assert project.run(formats="pdf").ok
    before = project.snapshot()
    (project.out / "index.pdf").unlink()
    (project.out / "b.pdf").write_text("cut short")
    assert project.run(formats="pdf", only="a").ok
    assert project.built(formats="pdf") == "b"
    assert project.snapshot() == before
    project.break_data("b")
    project.run(formats="pdf")
    assert "oops" in bound_text(project)
    project.write_data("a", 5)
    project.write_data("b", 5)
    assert "index.pdf" not in project.run(formats="json").files
    assert not (project.out / "index.pdf").exists()


def test_a_report_says_so_while_its_dataset_fails(project):
    project.write_manifest("a")
    project.run(formats="html")
    good = project.snapshot()
    project.break_data("a")
    for _ in range(2):
        project.run(formats="html")
        assert project.read("a.html").count("Not a finite number") == 1
    (project.folder / "a.csv").unlink()
    project.run()
    assert "oops" not in project.read("a.html")
    assert "does not exist" in project.read("a.html")
    project.write_data("a", 0)
    assert project.built(formats="html") == ""
    assert project.snapshot() == good
