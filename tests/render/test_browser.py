"""The pages in a real browser, on a phone and on a desk."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image

from bootreport.intervals.catalogue import METHODS
from bootreport.model.results import Interval
from bootreport.render import IndexEntry, Theme, render_index
from bootreport.render.figures.svg import data_uri
from bootreport.render.formats.notice import with_notice

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
HOUSE = """{% extends "bootreport/report.html" %}
{% block introduction %}<img id="map" src="{{ asset('map.png') }}" alt="Map">{% endblock %}
{% block footer %}<p id="footer">Signed</p>{% endblock %}"""


def picture(colour, width):
    made = io.BytesIO()
    Image.new("RGB", (width, 40), colour).save(made, "PNG")
    return data_uri(made.getvalue(), "image/png")


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).reshape(-1, 3)


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def site(make, tmp_path_factory):
    rng = np.random.default_rng(7)
    rows = [
        (f"W {well}", metal, round(value, 2))
        for well in range(1, 13)
        for metal in ("Lead", "Zinc")
        for value in ([7.25] if well == 12 else rng.normal(30 if well == 2 else 4, 0.5, 9))
    ]
    table = dict(zip(("well", "metal", "x"), zip(*rows, strict=True), strict=True))
    wells = make.whole(table, id="wells", by=["well", "metal"], threshold=10, side="upper")
    wide = make.result(intervals=dict.fromkeys(METHODS, Interval(3.0, 6.0, coverage=0.9)))
    single = make.render(wide, make.result(statistic="median"), title="Unbroken" * 12)
    groups = make.render(
        make.judged("A long name " * 9, "above"), make.judged("B" * 90, "below", 50.0)
    )
    house = Theme(
        accent="#c00000",
        logo=picture("#d02020", 60),
        assets={"map.png": picture("#2040d0", 3000)},
        templates={"report.html": HOUSE},
    )
    housed = make.render(make.judged("A", "below", 50.0), make.judged("B", "above"), theme=house)
    entry = IndexEntry("wells", "built", None, wells.digest, ("html", "json"))
    folder = tmp_path_factory.mktemp("pages")
    for name, content in {
        "wells.json": wells.files["json"],
        "wells.html": wells.files["html"],
        "single.html": single.files["html"],
        "house.html": housed.files["html"],
        "groups.html": groups.files["html"],
        "index.html": render_index([entry], Theme())["index.html"],
    }.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def visit(browser, site):
    """Open a page, and see at the end that it asked for nothing else and raised no complaint."""
    pages, complaints = [], []

    def open_page(name, width=1280, script=True, **options):
        size = {"width": width, "height": 800}
        page = browser.new_page(viewport=size, java_script_enabled=script, **options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on(
            "request",
            lambda r: r.is_navigation_request() or r.url[:5] == "data:" or complaints.append(r.url),
        )
        page.goto(f"{site.as_uri()}/{name}")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


@pytest.mark.parametrize("width", [360, 840, 1280])
@pytest.mark.parametrize("name", ["single", "groups", "wells", "house", "index"])
def test_a_page_fits(visit, name, width):
    page = visit(f"{name}.html", width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.mark.parametrize("width", [375, 640])
def test_on_a_narrow_screen_every_cell_and_verdict_is_in_view(visit, width):
    page = visit("wells.html", width)
    page.locator("summary").last.click()
    outside = """[...document.querySelectorAll("td, th, img, p")].filter(each => {
        const box = each.getBoundingClientRect();
        return box.width && (box.left < 0 || box.right > innerWidth + 0.5)
    }).map(each => each.outerHTML.slice(0, 80))"""
    assert page.evaluate(outside) == []
    assert all(cell.is_visible() for cell in page.locator("td.verdict").all())


def test_every_link_leads_somewhere(visit, site):
    for name in ("index.html", "wells.html"):
        for address in set(visit(name).evaluate("[...document.links].map(a => a.href)")):
            file, _, anchor = address.removeprefix(f"{site.as_uri()}/").partition("#")
            assert file in ("results.xlsx", "results.csv") or (site / file).exists()
            assert anchor in ("", "find") or f'id="{anchor}"' in (site / file).read_text(
                encoding="utf-8"
            )


def test_from_the_index_to_a_group_and_back_to_its_row(visit):
    page = visit("index.html")
    page.get_by_role("link", name="W 2").first.click()
    assert page.locator("h2:target").inner_text().startswith("W 2")
    page.locator("section:has(:target)").get_by_text("Back to the table").click()
    assert "Missed" in page.locator("tr:target").inner_text()
    page.get_by_text("All reports").click()
    assert page.url.endswith("index.html")


def test_a_row_opens_without_a_script_even_with_no_interval(visit):
    row = visit("wells.html", script=False).locator('[id="group-W+12/Zinc"]')
    assert "7.25 row" not in row.inner_text()
    row.locator("summary").click()
    assert "at least 3 values" in row.inner_text()
    assert "7.25" in row.locator(".records").inner_text()


def test_a_saved_link_opens_its_row(visit):
    assert visit("wells.html#group-W+3/Zinc").locator("tr:target .records").is_visible()


def test_a_long_table_sorts_filters_and_keeps_its_header(visit):
    page = visit("wells.html")
    table = page.locator('table:has([id="group-W+3/Zinc"])')
    table.get_by_role("button", name="Estimate").click()
    cells = table.locator('tr:visible td[data-label="Estimate"]')
    values = [float(text) for text in cells.all_inner_texts()]
    assert len(values) == 24
    assert values == sorted(values)
    table.locator("tr").last.scroll_into_view_if_needed()
    page.evaluate("y => scrollBy(0, y)", table.bounding_box()["y"] + 200)
    assert table.locator("thead th").first.bounding_box()["y"] == pytest.approx(0, abs=1)
    table.locator("xpath=preceding-sibling::input[1]").fill("zinc missed")
    assert cells.count() == 1
    table.locator("xpath=preceding-sibling::input[1]").fill("zin w 12")
    assert cells.count() == 1


def test_a_column_sorts_by_the_first_number_of_each_cell(visit):
    cells = {"−$1,250.5\n+3%": -1250.5, "≤0.25": 0.25, "1.5\xa0×\xa010⁻⁷": 1.5e-7, "12 of 40": 12}
    page = visit("wells.html")
    assert page.evaluate("cells => cells.map(numberIn)", list(cells)) == list(cells.values())
    assert page.evaluate("isNaN(numberIn('no limit'))")


def test_a_dark_scheme_is_followed(visit):
    page = visit("wells.html", color_scheme="dark")
    shades = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L"))
    assert np.median(shades) < 60
    assert shades.max() > 180


def test_a_failed_dataset_says_so_at_the_top(visit, site):
    kept = (site / "wells.html").read_bytes()
    marked = with_notice(with_notice(kept, "Old."), "No <b>file</b>.")
    assert with_notice(marked, None) == kept
    (site / "failed.html").write_bytes(marked)
    for address in ("failed.html", "failed.html#group-W+9/Zinc"):
        alert = visit(address).get_by_role("alert")
        assert alert.inner_text().endswith("No <b>file</b>.")
        assert 0 <= alert.bounding_box()["y"] < 40


def test_the_filter_finds_labels_counts_them_and_survives_back(visit):
    page = visit("wells.html")
    page.get_by_role("link", name="Find a result").click()
    page.keyboard.type("well W 4")  # 4 is also most rows' estimate, and 9 their size
    count = page.locator("output").first
    assert count.inner_text() == "2 of 24 rows"
    page.get_by_text("All reports").click()
    page.go_back()
    assert page.locator("#find").input_value() == "well W 4"
    assert count.inner_text() == "2 of 24 rows"


def test_a_link_to_a_hidden_row_scrolls_to_it_clear_of_the_header(visit):
    page = visit("wells.html")
    page.locator("#find").fill("W 1")
    page.locator('.grid a[href="#group-W+5/Zinc"]').click()
    row = page.locator("tr:target")
    row.wait_for()
    header = page.locator("table:has(tr:target) thead th").first.bounding_box()
    assert header["y"] + header["height"] <= row.bounding_box()["y"] < 400


def test_focus_never_hides_under_the_header(visit):
    page = visit("wells.html")
    table = page.locator('table:has([id="group-W+3/Zinc"])')
    page.set_viewport_size({"width": 1280, "height": 300})
    table.locator("summary").last.focus()
    for _ in range(15):
        page.keyboard.press("Shift+Tab")
        header = table.locator("thead th").first.bounding_box()
        assert page.locator(":focus").bounding_box()["y"] >= header["y"] + header["height"]


def test_a_single_sample_opens_to_its_values(visit, make, site):
    (site / "one.html").write_bytes(make.whole({"x": [3.25, 4, 5, 6]}).files["html"])
    page = visit("one.html", script=False)
    page.locator("summary").click()
    assert "3.25" in page.locator(".records").inner_text()


@pytest.mark.parametrize(("width", "media"), [(375, "screen"), (840, "screen"), (700, "print")])
def test_no_word_is_broken(visit, width, media):
    page = visit("wells.html", width)
    page.emulate_media(media=media)
    broken = """() => [...document.querySelectorAll("th, td")].flatMap(cell => {
        const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), found = [];
        while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) found.push(word[0]);
        }
        return found;
    })"""
    assert page.evaluate(broken) == []


def test_a_house_keeps_its_logo_and_footer_in_the_dark_and_good_news_is_not_red(visit):
    page = visit("house.html", color_scheme="dark")
    assert np.median(pixels(page.locator(".logo")), axis=0).tolist() == [0xD0, 0x20, 0x20]
    assert np.ptp(pixels(page.locator("#footer"))) > 150
    met = pixels(visit("house.html").locator("tr:has(.verdict.good)")).astype(int)
    assert (met[:, 0] - met[:, 1]).max() < 100


def test_a_wide_interval_keeps_to_one_line_on_a_groups_page(make, site, visit):
    table = {"x": 1e6 + 1e4 * np.arange(20), "well": np.repeat(["A", "B"], 10)}
    (site / "wide.html").write_bytes(make.whole(table, by="well", details=2).files["html"])
    numbers = visit("wide.html").locator(".detail .tile b")
    heights = [number.bounding_box()["height"] for number in numbers.all()]
    assert max(heights) == pytest.approx(min(heights), abs=1)
