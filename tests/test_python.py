"""`bootreport.report`, and results as a notebook meets them."""

import inspect
import json
import pickle
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import stats

import bootreport

RNG = np.random.default_rng(2)
FRAME = pd.DataFrame(
    {"site": np.repeat([f"S{n}" for n in range(12)], 10), "x": RNG.gamma(4, 2, 120)}
)
AFTER = pd.Series(RNG.normal(12, 3, 15), index=[f"p{n}" for n in range(15)])
BEFORE = AFTER - RNG.normal(2, 1, 15)


def spread(x, axis=-1):
    return np.abs(x - x.mean(axis, keepdims=True)).mean(axis)


@pytest.fixture(scope="module")
def report():
    keys = {"by": "site", "statistics": ["mean", spread], "threshold": 14, "details": 1}
    return bootreport.report(FRAME, column="x", resamples=999, **keys)


def test_a_frame_gives_a_row_for_each_result(report):
    frame = report.to_frame()
    assert list(frame) == ["site", "statistic", "n", "estimate", "lower", "upper", "verdict"]
    expected = FRAME.groupby("site", sort=False)["x"].agg(["mean", lambda x: spread(x.to_numpy())])
    assert frame["estimate"].to_numpy() == approx(expected.to_numpy().ravel())
    assert frame["verdict"].notna().tolist() == [True, False] * 12


def test_results_are_those_of_analyze(report):
    for result in report.results[::2]:
        values = FRAME["x"][FRAME["site"] == result.group["site"]]
        alone = bootreport.analyze(values, threshold=14, resamples=999, cross_check=False)
        assert (result.best.bounds, result.verdict) == (alone.best.bounds, alone.verdict)
        assert np.array_equal(result.replicates, alone.replicates)


def test_a_path_gives_what_the_command_does(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "m.toml").write_text('[[dataset]]\nid = "report"\nfile = "a.csv"\nby = "site"\n')
    bootreport.run(tmp_path / "m.toml", tmp_path / "out", formats=["json"], jobs=1)
    report = bootreport.report(tmp_path / "a.csv", id="report", by="site")
    saved = report.save(tmp_path / "own.json")
    assert saved.read_bytes() == (tmp_path / "out/report.json").read_bytes()


def test_your_own_function_reaches_every_format(report, tmp_path):
    pages = pypdf.PdfReader(report.save(tmp_path / "a.pdf")).pages
    assert "spread" in " ".join(page.extract_text() for page in pages)
    assert "spread" in report.save(tmp_path / "a.HTML").read_text("utf-8")
    assert json.loads(report.save(tmp_path / "a.json").read_bytes())["results"][1]["statistic"] == (
        "spread()"
    )
    sheet = openpyxl.load_workbook(report.save(tmp_path / "a.xlsx")).worksheets[0]
    assert any("spread()" in row for row in sheet.values)
    with pytest.raises(bootreport.ManifestError, match=r"\.pdf"):
        report.save(tmp_path / "a.docx")


def test_results_print_briefly_and_plot(report):
    for shown in (
        report,
        report.results[-1],
        bootreport.analyze(AFTER),
        bootreport.analyze([1, 2]),
    ):
        assert len(repr(shown)) < 1500
        assert "<" in shown._repr_html_()
        assert isinstance(shown.plot(), Figure)
    assert len(repr(bootreport.analyze(AFTER))) < 400


def test_a_result_can_be_stored_even_if_its_function_cannot():
    result = bootreport.analyze(AFTER, lambda x: x.mean(), resamples=199)
    stored = pickle.loads(pickle.dumps(result))
    assert (stored, repr(stored)) == (result, repr(result))


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        (FRAME, {"colum": "x"}, 'Did you mean "column"'),
        (FRAME, {"column": "y"}, "no column"),
        ([1, 2, 3], {}, "DataFrame or a path"),
    ],
)
def test_a_bad_call_says_what_is_wrong(data, keys, words):
    with pytest.raises(bootreport.BootreportError, match=words):
        bootreport.report(data, **keys)


@pytest.mark.parametrize(
    "second", [BEFORE, BEFORE.sort_values(), BEFORE.to_numpy(), BEFORE.add_prefix("other ")]
)
def test_series_are_paired_by_their_index(second):
    result = bootreport.analyze(AFTER, "mean_difference", paired_with=second, methods="student_t")
    assert result.best.bounds == approx(tuple(stats.ttest_rel(AFTER, BEFORE).confidence_interval()))


@pytest.mark.parametrize(
    "second", [BEFORE.rename({"p3": "q3"}), BEFORE.add_prefix("other ").sort_values()]
)
def test_series_whose_rows_are_in_doubt_are_refused(second):
    with pytest.raises(bootreport.DataError, match="different indexes"):
        bootreport.analyze(AFTER, "mean_difference", paired_with=second)


@pytest.mark.parametrize("call", ["analyze", "report", "run"])
def test_every_parameter_is_documented(call):
    function = getattr(bootreport, call)
    headings = " ".join(line for line in inspect.getdoc(function).splitlines() if line[:1] != " ")
    assert [name for name in inspect.signature(function).parameters if name not in headings] == []


def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "docs/example.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"text/html", "image/png"} <= {kind for each in outputs for kind in each.get("data", ())}
    assert (tmp_path / "servers.pdf").read_bytes().startswith(b"%PDF")


def test_a_save_that_fails_keeps_the_old_report(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError("No space left on device")

    (path := tmp_path / "a.json").write_text("old")
    report = bootreport.report(pd.DataFrame({"x": [1.0, 2, 4, 7]}), resamples=999)
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        report.save(path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.json", "old")]
