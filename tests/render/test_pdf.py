import datetime
import io
import os
import pickle
import subprocess
import sys
from pathlib import Path

import matplotlib
import pikepdf
import pytest
from pypdf import PdfReader

from bootreport.manifest import Dataset
from bootreport.render import IndexEntry, Theme, render_index_pdf, render_report
from bootreport.render.formats import pdf


@pytest.fixture(scope="module")
def document(make):
    return make.pdf(title="Garden soil", theme=Theme(organisation="City Gardens"))


def test_page_one_stands_alone(document):
    text = " ".join(document.pages[0].extract_text().split())
    for words in (
        "Garden soil",
        "3.23 to 5.83",
        "assumes a shape",
        "Left out",
    ):
        assert words in text
    assert "The data" in document.pages[1].extract_text()


def test_pages_carry_a_header_and_their_number(document):
    last = document.pages[-1].extract_text()
    count = len(document.pages)
    assert count > 1
    assert all(
        words in last for words in (f"Page {count} of {count}", "Garden soil", "City Gardens")
    )


def test_it_is_tagged_bookmarked_and_has_its_fonts(document):
    assert document.root_object["/MarkInfo"]["/Marked"]
    assert b"pdfuaid" in document.root_object["/Metadata"].get_data()
    assert "The data" in [item.title for item in document.outline[1] if not isinstance(item, list)]
    for font in document.pages[0]["/Resources"]["/Font"].values():
        descriptor = font.get_object()["/DescendantFonts"][0].get_object()["/FontDescriptor"]
        assert "Source-Sans" in descriptor["/FontName"]
        assert "/FontFile2" in descriptor
    assert not document.pages[0].images  # figures are vectors


def test_paper_sizes(make, document):
    assert round(document.pages[0].mediabox.height) == 842
    assert round(make.pdf(theme=Theme(paper="Letter")).pages[0].mediabox.height) == 792


def test_a_date_comes_only_from_the_theme(make, document):
    assert document.metadata.creation_date is None
    dated = make.pdf(theme=Theme(date=datetime.date(2026, 3, 9)))
    assert "9 March 2026" in dated.pages[0].extract_text()


def test_a_missing_glyph_is_reported_every_time(make):
    for _ in range(2):
        (warning,) = make.render(title="Site \U000f1234", formats=("pdf",)).warnings
        assert "U+F1234" in warning
    assert make.render(formats=("pdf",)).warnings == ()


def test_a_file_that_a_template_points_at_is_not_read_and_is_reported(make, tmp_path):
    image = tmp_path / "outside.svg"
    image.write_text('<svg xmlns="http://www.w3.org/2000/svg"><text y="20">OUTSIDE</text></svg>')
    theme = Theme(
        templates={"report.html": f'<html lang="en"><img alt="x" src="{image.as_uri()}">'}
    )
    (warning,) = make.render(theme=theme, formats=("pdf",)).warnings
    assert "missing from the PDF" in warning
    assert "OUTSIDE" not in make.pdf(theme=theme).pages[0].extract_text()


def test_without_pango_the_other_formats_are_still_made(make, monkeypatch):
    monkeypatch.setattr(pdf, "engine", lambda: None)
    rendered = make.render(formats=("html", "pdf"))
    assert set(rendered.files) == {"html", "json"}
    assert "apt-get install libpango" in rendered.incomplete


def test_the_same_bytes_in_a_fresh_process_elsewhere_in_the_world(make, tmp_path):
    dataset = Dataset(id="soil", file=Path("soil.csv"), title="Søil ∰ ש")
    arguments = dataset, make.source, [make.result()], Theme(), ("html", "pdf")
    make.render(title="Another first", theme=Theme(accent="#aa0000"), formats=("pdf",))
    make.render(make.result(statistic="median"), title="ש ∰", formats=("pdf",))
    code = (
        "import locale, pickle, sys; from bootreport.render import render_report;"
        "locale.setlocale(locale.LC_ALL, '');"
        "sys.stdout.buffer.write(pickle.dumps(render_report(*pickle.load(sys.stdin.buffer))))"
    )
    abroad = {"LC_ALL": "C", "LANGUAGE": "tr", "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7"}
    abroad |= {"TMPDIR": str(tmp_path), "SOURCE_DATE_EPOCH": "86400"}
    output = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps(arguments), env=os.environ | abroad
    )
    assert pickle.loads(output) == render_report(*arguments)


def tagged_pages(reader):
    """Give the pages that the tree of tags refers to, checking that it leads back from each."""
    root = reader.root_object["/StructTreeRoot"]
    numbers = root["/ParentTree"]["/Nums"]
    parents = dict(zip(numbers[::2], numbers[1::2], strict=True))
    for page in reader.pages:
        marks = page.get_contents().get_data().count(b"/MCID")
        owners = parents[page["/StructParents"]].get_object()
        assert len(owners) == marks > 0
        assert {owner["/Pg"].indirect_reference for owner in owners} == {page.indirect_reference}
    trees = root["/K"][0]["/K"]
    return {reader.get_page_number(tree.get_object()["/Pg"]) for tree in trees}


def test_the_index_binds_each_brief_with_its_tags_and_a_bookmark(make):
    reports = {
        "fine": make.render(make.judged("A", "below", 50.0), title="Fine", formats=("pdf",)),
        "high": make.render(make.judged("A", "above", 2.0), title="High", formats=("pdf",)),
    }
    entries = [IndexEntry(k, "built", None, v.digest, ("pdf",)) for k, v in reports.items()]
    entries.append(IndexEntry("lost", "failed", "No such file."))
    arguments = entries, Theme(), {name: each.files["pdf"] for name, each in reports.items()}
    content = render_index_pdf(*arguments)
    assert content == render_index_pdf(*arguments)
    book = PdfReader(io.BytesIO(content))
    cover, first, second = (page.extract_text() for page in book.pages)
    assert cover.index("No such file.") < cover.index("High") < cover.index("Fine")
    assert (first[:4], second[:4]) == ("High", "Fine")
    assert "Page " not in cover + first + second
    marks = [(item.title, book.get_destination_page_number(item)) for item in book.outline[1]]
    assert marks == [("High", 1), ("Fine", 2)]
    links = [link.get_object()["/Dest"][0] for link in book.pages[0]["/Annots"]]
    assert links == [page.indirect_reference for page in book.pages[1:]]
    assert tagged_pages(book) == {0, 1, 2}
    with pikepdf.open(io.BytesIO(content)) as bound:  # a second root would hold a whole report
        kinds = [
            each.get("/Type") for each in bound.objects if isinstance(each, pikepdf.Dictionary)
        ]
    assert kinds.count("/StructTreeRoot") == 1
    assert b"pdfuaid" in book.root_object["/Metadata"].get_data()


def test_a_report_laid_out_in_parts_keeps_its_pages_tags_and_links(make, monkeypatch):
    results = [make.judged(f"Site {at}", "above", 2.0) for at in range(3)]
    whole = make.pdf(*results)
    monkeypatch.setattr(pdf, "_ELEMENTS_WHOLE", 0)
    monkeypatch.setattr(pdf, "_ELEMENTS_AT_ONCE", 1)
    rendered = make.render(*results, formats=("pdf",))
    assert rendered.warnings == ()
    parts = PdfReader(io.BytesIO(rendered.files["pdf"]))
    assert len(parts.pages) == len(whole.pages) == 5  # the brief, a page a group, the rest
    assert tagged_pages(parts) == set(range(5))
    for at, link in enumerate(parts.pages[0]["/Annots"][:3], 1):
        assert link.get_object()["/Dest"][0] == parts.pages[at].indirect_reference
        assert f"Page {at + 1}" in parts.pages[at].extract_text()
    assert "Site 2" in [item.title for item in parts.outline[1] if not isinstance(item, list)]


def test_a_very_long_word_is_broken_and_not_lost(make):
    word = "abc&" * 500
    text = "".join(page.extract_text() for page in make.pdf(introduction=word).pages)
    assert word in text.replace("\n", "").replace("\u200b", "").replace(" ", "")


def test_nobodys_matplotlib_settings_change_a_report(make):
    plain = make.render().files["html"]
    with matplotlib.rc_context({"lines.linestyle": ":", "path.snap": False, "font.weight": "bold"}):
        assert make.render().files["html"] == plain
        assert matplotlib.rcParams["font.weight"] == "bold"


def test_a_unit_does_not_break_at_its_slash(make):
    introduction = " ".join(f"{'i' * (at % 7)} milligrams/kilogram" for at in range(60))
    text = make.pdf(introduction=introduction).pages[0].extract_text()
    assert text.count("milligrams/kilogram") == 60


def test_a_brief_that_overruns_its_page_is_scaled_down_to_it(make):
    pages = make.pdf(introduction="\n\n".join(["A line of introduction."] * 24)).pages
    assert "Left out" in pages[0].extract_text()
    assert "Left out" not in pages[1].extract_text()


def test_loading_the_engine_gives_path_back(monkeypatch):
    monkeypatch.setenv("PATH", "/somewhere")
    pdf.import_engine()
    assert os.environ["PATH"] == "/somewhere"
