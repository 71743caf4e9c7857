"""What a report's sentences, keys and figures claim is what its numbers say."""

import base64
import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

from bootreport import render
from bootreport.manifest import Dataset
from bootreport.model.messages import message
from bootreport.model.results import Interval
from bootreport.render import display
from bootreport.render.figures import artists, canvas, fonts, selection, strips
from bootreport.render.figures.artists import Guide
from bootreport.render.figures.distributions import draw_histogram
from bootreport.render.figures.figure import Figure
from bootreport.render.figures.scales import AxisScale
from bootreport.render.figures.svg import FONT_SIZE
from bootreport.render.sections.group_pages import GroupPages
from bootreport.render.sections.result_tables import Tables
from bootreport.render.views import views_of

SWING = np.tile([-1.0, 1, -0.5, 0.5, 0], 2)  # ten values around zero


def around(*means):
    return np.concatenate([mean + SWING for mean in means])


def test_a_label_that_is_a_number_is_not_read_as_a_count(make):
    table = {"x": around(9, 5, 1), "dose": np.repeat([0.5, 1, 2], 10)}
    page = make.told(table, column="x", by="dose", threshold=5, details=0)
    assert "threshold of 5 for dose 1 (5.00" in page.brief
    assert "below the threshold of 5 for dose 2 (1.00)" in page.brief
    page = make.told(table, column="x", compare="dose", baseline="1", threshold=2, details=0)
    assert "Against dose 1, dose 0.5 is above the threshold of 2 on “x” (+4.00" in page.brief


def test_the_range_of_estimates_counts_groups_without_an_interval(make):
    table = {"x": [*around(3, 4, 5, 6, 7), *[0] * 10], "site": np.repeat(list("ABCDEF"), 10)}
    brief = make.told(table, column="x", by="site", details=0).brief
    assert "runs from 0.00 for F to 7.00 for E" in brief


def test_groups_with_too_few_values_add_up(make):
    results = [make.judged(f"S{at}", "too_few", exceedances=at < 2) for at in range(7)]
    assert "to judge 5 of the 7 sites against the threshold of 5 mg/kg" in make.html(*results).brief


def test_measures_that_are_said_to_have_their_own_scale_have_it(make):
    table = {"a_mm": around(3, 9), "b_mm": around(303, 309), "c_g": around(3, 9)}
    keys = {"column": list(table), "by": "site", "details": 0}
    page = make.told(table | {"site": np.repeat(["A", "B"], 10)}, **keys)
    assert "the scales differ" in page.brief
    marks = [each["src"] for each in page.all("img") if each["alt"].startswith("Mean")]
    drawings = (base64.b64decode(mark.partition(",")[2]).decode() for mark in marks)
    dots = [float(re.search(r'cx="([\d.]+)', drawing)[1]) for drawing in drawings]
    assert max(dots[:3]) < 25 < 75 < min(dots[3:])  # in percent of the width


def test_a_report_saved_alone_sends_nobody_to_other_files(make):
    table = {"x": around(3, 4), "site": np.repeat(["A", "B"], 10)}
    analysed = make.analysed(table, column="x", by="site", side="upper", details=0)
    for alone in (True, False):
        made = render.render_pages(*analysed, render.Theme(), ["html"], alone).files["html"]
        assert (b"results.xlsx" in made) is not alone


def test_a_plot_of_many_groups_says_what_it_shows_and_overprints_nothing(make):
    results = [make.judged(f"S{at}", "above", 3.0, side="upper") for at in range(70)]
    figure = display.report_figure(views_of(Dataset(id="a", file="a.csv"), make.source, results))
    assert figure.get_suptitle() == "a: 60 of 70 results"
    (axes,) = figure.axes
    assert axes.get_title("left") == "One-sided 95% limits"
    title = next(each for each in axes.findobj(Text) if each.get_text() == axes.get_title("left"))
    assert axes.texts[0].get_window_extent().y1 <= title.get_window_extent().y0


@pytest.mark.parametrize("share", [0.02, 0.2, 0.75, 0.98])
def test_the_label_of_a_line_stays_within_a_narrow_figure(make, share):
    shape = make.result().figure_data.data
    value = np.interp(share, [0, 1], shape.edges[[0, -1]])
    marks = [Guide("percentile", value, "90th percentile 1,234.5")]
    drawn = canvas.as_svg(lambda axes: draw_histogram(axes, shape, marks, "#123456"), (160, 105))
    middle = float(re.search(r' x="([\d.]+)"[^>]*>90th', drawn)[1])
    half = fonts.text_width(marks[0].label, FONT_SIZE) / 2
    assert half <= middle <= 160 - half


@pytest.mark.parametrize("count", range(1, 9))
def test_every_figure_of_the_data_has_a_place_of_its_size(make, monkeypatch, count):
    figures = [Figure(None, str(at), "") for at in range(count)]
    monkeypatch.setattr(selection, "for_data", lambda *_: figures)
    views = views_of(Dataset(id="a", file="a.csv"), make.source, [make.result()])
    blocks = GroupPages(views, "#123456", True).data.blocks
    rows = [each for each in blocks if each.kind == "beside"]
    assert all(len(row.blocks) == row.slots for row in rows)
    widths = [x.size[0] * row.slots for row in rows for x in row.blocks if x.kind == "figure"]
    assert widths == pytest.approx([640] * count, abs=2)


def test_rows_that_were_not_selected_are_not_left_out(make):
    days = np.arange("2031-01-01", "2031-01-31", dtype="datetime64[D]").astype(str)
    table = {"x": [*around(3, 4, 5)[:-1], None], "site": np.tile(["A", "B"], 15), "day": days}
    page = make.told(table, column="x", where={"site": "B"}, time="day", since="2031-01-11")
    assert "Rows where “site” is B, from 11 January 2031: 10 of 30." in page.brief
    assert "Left out 1 of 10 selected rows (10%): missing value." in page.brief
    assert "Not selected: Before 2031-01-11: 5 rows" in page.text


def test_withheld_groups_are_neither_empty_nor_clear(make):
    values = around(*[3] * 12).astype(str)
    values[:100:10] = "spilt"
    table = {"x": values, "site": np.repeat([f"S{at}" for at in range(12)], 10)}
    analysed = make.analysed(table, column="x", by="site", threshold=9, side="upper", details=0)
    page = make.page(render.render_pages(*analysed, render.Theme(), ["html"]).files["html"])
    assert "no result for 10 of the 12 sites, among them S0 (a fault in the data)" in page.brief
    assert "S10 (3.00) and S11 (3.00) met the threshold of 9" in page.brief
    assert next(row for row in page.rows if row[0] == "S0")[1] == ""
    views = views_of(*analysed)
    assert "no result for 10 of the 12 sites" in display.report_text(views)
    assert display.result_text(views[0]).startswith("S0: Against 9: withheld.\n")
    assert display.result_text(views[10]).startswith("S10: Mean 3.0")


@pytest.mark.parametrize("pixels", [70, 105, 140, 300])
def test_the_labels_of_a_ruler_stand_apart(pixels):
    drawn = strips.ruler(AxisScale(40, 530), pixels)
    ends, labels = [], r'x="([\d.]+)%" y="10" text-anchor="(\w+)"[^>]*>(\d+)'
    for at, anchor, label in re.findall(labels, drawn):
        width = fonts.text_width(label, FONT_SIZE)
        left = float(at) / 100 * pixels - width * ["start", "middle", "end"].index(anchor) / 2
        ends.append((left, left + width))
    assert len(ends) > 1
    assert all(after[0] - before[1] > 5 for before, after in itertools.pairwise(sorted(ends)))


def test_an_interval_that_clears_the_threshold_says_why_it_settles_nothing(make):
    close = make.judged("A", "inconclusive", 3.233)
    close = replace(close, decision=replace(close.decision, grounds=message("too_close")))
    made = make.render(close, make.judged("B", "below", 50.0))
    assert "too close to the threshold" in made.digest["named"][0]["text"]
    views = views_of(Dataset(id="a", file="a.csv"), make.source, [close])
    (table,) = Tables(views, set(), "#123456").all_periods(None)
    assert "A: A confidence limit is too close" in table.key


def test_the_index_names_a_group_over_its_threshold_however_many_are_withheld(make):
    values = around(*[3] * 7).astype(str)
    values[:60:10] = "spilt"
    table = {"x": values, "site": np.repeat(list("ABCDEFG"), 10)}
    made = make.whole(table, formats=(), column="x", by="site", threshold=1, side="upper")
    assert [each["name"] for each in made.digest["named"]] == list("GABCDEF")


def test_the_first_page_draws_the_fitted_line_whichever_statistic_comes_first(make):
    x = np.arange(30.0)
    table = {"y": 2 * x + np.sin(x), "x": x}
    page = make.told(table, column="y", paired_with="x", statistics=["correlation", "slope"])
    assert "The solid line is the fitted line" in page.brief


def test_a_value_over_the_measuring_range_is_not_taken_for_the_largest(make):
    table = {"x": [*map(str, around(2)), "3", "12", ">100"], "site": ["A"] * 10 + ["B"] * 3}
    page = make.told(table, column="x", by="site", threshold=10, better="lower", details=0)
    assert "from only 3 values, one over 100)" in page.brief
    limits = {"bca": Interval(None, 30.0)}
    for overrange, cell in ((0, "30.00*"), (1, "30.00")):
        rows = make.html(make.result(side="upper", intervals=limits, overrange=overrange)).rows
        assert any(cell in row and "Lead" in row for row in rows)


def test_a_reference_line_stays_within_its_plot():
    def draw(axes):
        canvas.frame(axes, AxisScale(-2, 2), AxisScale(0, 10))
        artists.line(axes, [-2, 2], [-10, 30], clip_on=True, color="#123456")

    ends = re.search(r'd="M\S+ (\S+)L\S+ (\S+)"[^>]*#123456', canvas.as_svg(draw, (160, 105)))
    assert all(10 < float(y) < 95 for y in ends.groups())
