"""The manual's recipes run and give what it says, its links hold, and its reference is complete."""

import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import bootreport
from bootreport.cli import execute
from bootreport.intervals.catalogue import METHODS
from bootreport.manifest import Dataset, ReportKeys
from bootreport.statistics import CONTRASTS, STATISTICS

ROOT = Path(__file__).parents[1]
PATHS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in PATHS}


def blocks(language, *names):
    text = "".join(PAGES[name] for name in names or PAGES)
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def write_examples(folder):
    """Write what `init` does, and each file that the manual shows after its name."""
    shutil.copytree(ROOT / "inputs", folder, dirs_exist_ok=True)
    shown = re.findall(r"`(\S+)`:\n\n```(?:csv|jinja)\n(.*?)```", "".join(PAGES.values()), re.S)
    for name, text in shown:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Build every recipe. Those that hold only datasets share a run, which saves starting one."""
    folder = tmp_path_factory.mktemp("recipes")
    write_examples(folder)
    plain = [recipe for recipe in blocks("toml") if set(tomllib.loads(recipe)) == {"dataset"}]
    others = [recipe for recipe in blocks("toml") if recipe not in plain]
    outputs = {}
    for number, manifest in enumerate(["".join(plain), *others]):
        path, out = folder / f"{number}.toml", folder / f"outputs-{number}"
        path.write_text(manifest, encoding="utf-8")
        formats = ["html" if "templates =" in manifest else "json"]
        outcome = bootreport.run(path, out, formats=formats, jobs=1)
        assert outcome.exit_status == 0, [each.error for each in outcome.datasets.values()]
        outputs |= {file.name: file for file in out.iterdir()}
    return outputs


def test_the_recipes_give_what_the_manual_says(built):
    def results(name):
        return json.loads(built[f"{name}.json"].read_text("utf-8"))["results"]

    def headline(name):
        result = results(name)[0]
        interval = result["intervals"][result["recommended"]]
        return result["estimate"], interval["lower"], interval["upper"]

    for recipe in blocks("toml"):
        assert all(results(dataset["id"]) for dataset in tomllib.loads(recipe)["dataset"])

    first_report, comparisons = (
        " ".join(PAGES[name].split()) for name in ("first-report.md", "comparisons.md")
    )
    mean, lower, upper = headline("soil-lead")
    assert f"is {mean:.2f} mg/kg" in first_report
    assert f"between {lower:.2f} and {upper:.2f}" in first_report
    change, lower, upper = headline("coaching")
    assert f"{-change:.1f} mmHg lower" in comparisons
    assert f"{-upper:.1f} to {-lower:.1f}" in comparisons

    assert {each["group"]["beach"]: each["standing"] for each in results("beaches")} == {
        "North Cove": "met",
        "Town Beach": "unsettled",
        "Mill Creek": "missed",
    }
    assert [each["group"]["depot"] for each in results("deliveries") if each["attention"]] == [
        "Airport"
    ]
    assert results("soil")[0]["n"] == 4
    assert {"pack.json", "pack-North.json", "pack-Harbour.json", "pack-Airport.json"} <= set(built)
    page = built["branded.html"].read_text("utf-8")
    assert "Draft for review: 55 samples." in page
    assert ".draft { border: 1px solid #1b6b4a" in page


@pytest.mark.parametrize(
    ("page", "recipe", "statuses"),
    [("first-report.md", "first-report.md", [0, 0]), ("scheduling.md", "verdicts.md", [3])],
)
def test_commands_run(page, recipe, statuses, folder):
    (folder / "manifest.toml").write_text(blocks("toml", recipe)[0], encoding="utf-8")
    lines = "".join(blocks("sh", page)).splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines]
    cheaply = ["--format", "json", "--jobs", "1"]
    assert [execute(each + cheaply if "run" in each else each) for each in commands] == statuses


@pytest.mark.parametrize("number", range(len(blocks("python", "python.md"))))
def test_python_runs(number, folder, capsys):
    (folder / "manifest.toml").write_text(blocks("toml", "first-report.md")[0], encoding="utf-8")
    exec(blocks("python", "python.md")[number], {})
    assert capsys.readouterr().out


def test_every_key_statistic_and_method_is_described():
    keys = [*Dataset.model_fields, *ReportKeys.model_fields]
    assert [key for key in keys if f"`{key}`" not in PAGES["manifest.md"]] == []
    assert [
        name
        for name in (*STATISTICS, *CONTRASTS, *METHODS)
        if f"`{name}`" not in PAGES["methods.md"]
    ] == []


def test_every_field_of_the_json_is_described(built):
    report, run = (
        json.loads(built[name].read_text("utf-8")) for name in ("wells.json", "run.json")
    )
    result = report["results"][0]
    fields = [*report, *result, *result["decision"], *run, *next(iter(run["datasets"].values()))]
    assert [field for field in fields if f"`{field}`" not in PAGES["outputs.md"]] == []


def test_every_block_is_described():
    templates = "".join(path.read_text("utf-8") for path in ROOT.glob("templates/*.html"))
    names = set(re.findall(r"{% block (\w+)", templates))
    assert {name for name in names if f"`{name}`" not in PAGES["templates.md"]} == set()


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"\(.*?\)|[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


@pytest.mark.parametrize("path", [*PATHS, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / name if name else path
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert [
        path.name for path in PATHS[1:] if f"(docs/{path.name})" not in PAGES["README.md"]
    ] == []


def test_the_recipe_for_a_statistic_takes_one_file(folder, monkeypatch):
    (code,) = blocks("python", "architecture.md")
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
