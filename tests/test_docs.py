"""The manual's examples run, and its reference is complete."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import bootreport
from bootreport.intervals.catalogue import METHODS
from bootreport.manifest import Dataset, ReportKeys
from bootreport.statistics import CONTRASTS, STATISTICS

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def examples(language, pages=PAGES):
    return [
        pytest.param(code, id=f"{name}-{number}")
        for name in pages
        for number, code in enumerate(re.findall(rf"```{language}\n(.*?)```", PAGES[name], re.S))
    ]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "inputs", tmp_path / "inputs"))
    return Path()


@pytest.mark.parametrize("manifest", examples("toml"))
def test_a_manifest_runs_on_the_example_data(manifest, folder):
    (folder / "manifest.toml").write_text(manifest, encoding="utf-8")
    (folder / "house").mkdir()
    for example in examples("jinja"):
        (code,) = example.values
        (folder / "house" / re.match(r"{# house/(\S+)", code)[1]).write_text(code)
    outcome = bootreport.run("manifest.toml", formats=["html"], jobs=1)
    assert {dataset.status for dataset in outcome.datasets.values()} == {"built"}
    if "templates =" in manifest:
        assert "Draft for review" in (folder / "outputs/soil-lead.html").read_text("utf-8")


@pytest.mark.parametrize("code", examples("python", ["README.md", "python.md"]))
def test_python_runs(code, folder, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def test_every_key_statistic_and_method_is_described():
    keys = [*Dataset.model_fields, *ReportKeys.model_fields]
    assert [key for key in keys if f"`{key}`" not in PAGES["manifest.md"]] == []
    assert [
        name
        for name in (*STATISTICS, *CONTRASTS, *METHODS)
        if f"`{name}`" not in PAGES["methods.md"]
    ] == []


def test_every_block_is_described():
    templates = "".join(path.read_text("utf-8") for path in ROOT.glob("templates/*.html"))
    blocks = set(re.findall(r"{% block (\w+)", templates))
    assert {block for block in blocks if f"`{block}`" not in PAGES["templates.md"]} == set()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    folder = ROOT if name == "README.md" else ROOT / "docs"
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[name])
    assert [target for target in targets if not (folder / target).exists()] == []


def test_the_recipe_for_a_statistic_takes_one_file(folder, monkeypatch):
    (code,) = examples("python", ["architecture.md"])[0].values
    module = {"__package__": "bootreport.statistics"}
    exec(code, module)
    monkeypatch.setitem(STATISTICS, "rms", *module["DEFINITIONS"])
    report = bootreport.report("soil_lead.csv", statistics="rms", label="Lead", unit="mg/kg")
    lead = np.loadtxt("soil_lead.csv", skiprows=1)
    rms = np.linalg.norm(lead) / np.sqrt(len(lead))
    assert report.results[0].estimate == pytest.approx(rms)
    page = report.save("rms.html").read_text("utf-8")
    assert "root mean square of “Lead”" in page
    assert float(re.search(r"“Lead” is ([\d.]+)\smg/kg", page)[1]) == pytest.approx(rms, abs=0.05)
