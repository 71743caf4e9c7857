"""A report for each label, and an overview."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import bootreport
from bootreport import stages
from bootreport.batch.executors import Executor
from bootreport.load import steps as loader

pytestmark = pytest.mark.usefixtures("inline")
LEVELS = {"North": 10, "Southmost": 7000, "West": 30}
SWING = np.tile([-1.0, 1, -0.5, 0.5, 0], 4)


def regions(levels=LEVELS):
    days = np.tile(pd.date_range("2131-03-05", periods=14).strftime("%Y-%m-%d"), 2)[:20]
    tables = [
        pd.DataFrame({"region": name, "shop": [f"{name[0]}1", f"{name[0]}2"] * 10, "day": days})
        .assign(value=level + SWING)
        for name, level in levels.items()
    ]  # fmt: skip
    return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)


@pytest.fixture
def pack(project):
    def run(table, keys="", formats="json", **options):
        table.to_csv(project.folder / "a.csv", index=False)
        project.write_manifest("a", a=f'split = "region"\ntitle = "Sales"\n{keys}')
        return project.run(formats, **options)

    return run


def built(outcome):
    return [name for name, dataset in outcome.datasets.items() if dataset.status == "built"]


def test_each_label_gets_its_numbers_from_one_reading(pack, project, monkeypatch):
    loads, load = [], loader.load
    monkeypatch.setattr(loader, "load", lambda *given: loads.append(1) or load(*given))
    assert built(pack(regions())) == ["a", "a-North", "a-Southmost", "a-West"]
    assert loads == [1]
    overview = json.loads(project.read("a.json"))["results"]
    for (name, level), whole in zip(LEVELS.items(), overview, strict=True):
        numbers = json.loads(project.read(f"a-{name}.json"))
        (result,) = numbers["results"]
        assert (numbers["title"], result["group"]) == (f"Sales: {name}", {})
        assert (result["estimate"], numbers["rows"]["read"]) == (pytest.approx(level), 20)
        best = result["recommended"]
        assert result["intervals"][best]["upper"] == whole["intervals"][best]["upper"]


def test_a_part_is_the_same_whatever_the_other_labels_hold(pack, project):
    keys = 'by = "shop"\nperiod = "week"\nlist_data = true\nsimultaneous = true\nbetter = "lower"\n'
    keys += 'where = {region = {not = "Abroad"}}\nthreshold = {North = 12, Southmost = 9000}'
    pack(regions(), keys, ["html", "pdf"])
    own = {name: content for name, content in project.snapshot().items() if "a-North." in name}
    pdf = " ".join(page.extract_text() for page in PdfReader(project.out / "a-North.pdf").pages)
    page = re.sub('src(set)?="data:[^"]*"', "", project.read("a-North.html"))
    for text in (pdf, page, project.read("a-North.json")):
        assert not re.search(r"Southmost|West\b|Abroad|\bS1\b|\b7,?000|\b9,?000|index\.html", text)

    other = regions({"Southmost": 5, "Abroad": 1, "Centre": 3, "North": 10})
    other.loc[0, "value"], other.loc[4, "region"] = None, "SOUTHMOST"
    outcome = pack(other, keys, ["html", "pdf"])
    assert built(outcome) == ["a", "a-Southmost", "a-Centre"]
    assert own.items() <= project.snapshot().items()


def test_a_rerun_builds_only_what_is_missing(pack, project):
    pack(regions())
    assert built(pack(regions())) == []
    (project.out / "a-West.json").unlink()
    assert built(pack(regions(), only="a-West")) == ["a", "a-West"]
    assert len(built(pack(regions(), force=True))) == 4


def test_a_vanished_label_is_flagged_until_its_files_are_deleted(pack, project):
    pack(regions(), formats="html")
    fewer = regions({"North": 10, "West": 30})
    for _ in range(2):
        outcome = pack(fewer, formats="html", fail_on="attention")
        assert (outcome.exit_status, outcome.datasets["a-Southmost"].out_of_date) == (3, True)
        assert "No row has its label any more" in project.read("a-Southmost.html")
        assert re.search("(?s)Needs attention.*Southmost.*The other", project.read("index.html"))
    assert pack(regions(), formats="html").ok
    assert "out of date" not in project.read("a-Southmost.html")
    pack(fewer, formats="html")
    for file in project.out.glob("a-Southmost.*"):
        file.unlink()
    assert pack(fewer, formats="html", fail_on="attention").ok


@pytest.mark.parametrize(
    "keys", ['period = "week"', 'period = "week"\nlast = 1', 'last = "3 days"']
)
def test_a_label_that_has_gone_silent_says_so_in_its_own_report(pack, project, keys):
    table = regions()
    outcome = pack(table[(table.region != "West") | (table.day < "2131-03-12")], keys, "html")
    assert outcome.datasets["a-West"].attention == 1
    assert "11 March 2131" in outcome.datasets["a-West"].answer
    assert not outcome.datasets["a-North"].attention


def test_a_bad_cell_withholds_only_its_own_label(pack):
    table = regions().astype({"value": str})
    table.loc[2, "value"] = "spilt"
    datasets = pack(table, formats="html").datasets
    assert datasets["a-West"].answer == "A fault in the data leaves no result."
    assert [name for name in datasets if datasets[name].withheld] == ["a", "a-West"]


def test_when_the_whole_fails_its_parts_say_so_without_its_error(pack, project):
    pack(regions(), formats="html")
    outcome = pack(regions({"A/B": 1, "A B.": 2, "North": 10}), formats="html")
    assert all(label in outcome.datasets["a"].error for label in ('"A/B"', '"A B."'))
    assert "out of date" in project.read("a-North.html")
    assert "A/B" not in project.read("a-North.html")
    assert built(pack(regions(), formats="html")) == []
    assert "out of date" not in project.read("a-North.html")


def test_no_part_is_written_unless_its_overview_is(pack, project, monkeypatch):
    real = stages.analyse_groups

    def analyse_groups(groups, dataset, **options):
        return 1 / 0 if dataset.split else real(groups, dataset, **options)

    monkeypatch.setattr(stages, "analyse_groups", analyse_groups)
    assert [dataset.status for dataset in pack(regions()).datasets.values()] == ["failed"] * 4
    assert not list(project.out.glob("a*"))


def test_a_part_takes_no_other_datasets_name(pack):
    other = '[[dataset]]\nid = "a-west"\nfile = "b.csv"'
    assert '"West" and "a-west"' in pack(regions(), other).datasets["a"].error


def test_python_gives_and_saves_the_parts(tmp_path):
    report = bootreport.report(regions(), column="value", split="region", resamples=999)
    assert [part.results[0].estimate for part in report.parts.values()] == [10, 7000, 30]
    report.save(tmp_path / "my pack.json")
    assert json.loads((tmp_path / "my pack-West.json").read_text())["title"] == "value: West"


def test_unchanged_parts_do_not_make_a_run_look_large(project, monkeypatch):
    regions().to_csv(project.folder / "a.csv", index=False)
    project.write_manifest("ab", a='split = "region"')
    project.run()
    expected = []
    monkeypatch.setattr(Executor, "warm_up", lambda self, datasets: expected.append(datasets))
    project.write_data("b", 5)
    assert built(project.run()) == ["b"]
    project.run(force=True)
    assert expected == [1, 5]  # a, its three parts and b
