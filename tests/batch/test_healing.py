"""Whatever befalls the output folder between runs, a later run puts it right."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from bootreport.cli import execute

pytestmark = pytest.mark.usefixtures("inline")


def estimates(project):
    rows = csv.DictReader(project.read("results.csv").splitlines())
    return {row["dataset"]: row["estimate"] and round(float(row["estimate"]), 6) for row in rows}


@pytest.mark.parametrize("mishap", ["none", "failure", "only", "removal"])
def test_files_stay_ours_once_the_hidden_folder_is_lost(project, mishap):
    project.run(formats="html")
    good = project.snapshot()
    shutil.rmtree(project.out / ".bootreport")
    if mishap == "failure":
        project.break_data("b")
    if mishap == "removal":
        project.write_manifest("ac")
    for _ in range(2):
        project.run(only="a" if mishap == "only" else ())
    if mishap == "failure":
        assert project.records()["b"]["out_of_date"]
        assert "b.html" in project.read("index.html")
    project.write_data("b", 100)
    project.write_manifest()
    outcome = project.run(formats="html")
    assert (outcome.ok, outcome.warnings) == (True, ())
    assert project.snapshot() == good


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: "[]",
        lambda text: '{"files": {"json": 3}}',
        lambda text: text.replace('"estimate":140.', '"estimate":990.'),
        lambda text: text.replace('"verdict":"above"', '"verdict":"below"'),
        lambda text: text.replace('"digest":{', '"digest":{"x":1,'),
        lambda text: json.dumps(json.loads(text)["record"]),
    ],
)
@pytest.mark.parametrize("first", [(), "a"])
def test_a_damaged_record_costs_one_rebuild_and_no_wrong_number(project, damage, first):
    project.write_manifest("ab", b="threshold = 100")
    project.run()
    record = project.out / ".bootreport" / "b.record"
    assert damage(record.read_text()) != record.read_text()
    record.write_text(damage(record.read_text()))
    (project.out / "results.csv").unlink()
    if first:
        assert project.built(only=first) == ""
        assert estimates(project) == {"a": 40.3, "b": ""}
    assert [project.built(), project.built()] == ["b", ""]
    assert estimates(project) == {"a": 40.3, "b": 140.3}
    assert project.run(fail_on="above").exit_status == 3


def test_the_record_of_another_dataset_is_not_believed(project):
    project.run()
    shutil.copy(project.out / ".bootreport/a.record", project.out / ".bootreport/b.record")
    assert project.built() == "b"


@pytest.fixture
def released(project):
    """A folder that version 0.1.0 wrote, in which b has failed since it was built."""
    shutil.copytree(Path(__file__).with_name("released"), project.folder, dirs_exist_ok=True)
    project.out = project.folder / "reports"
    return project


@pytest.mark.parametrize("hidden_part", [True, False])
def test_a_folder_of_the_first_release_is_taken_over(released, capsys, hidden_part):
    if not hidden_part:
        shutil.rmtree(released.out / ".bootreport")
    assert released.command() == 0
    assert capsys.readouterr().err == ""
    assert estimates(released) == {"a": 40.3, "b": 140.3}
    assert released.built() == ""
    assert execute(["clean", "--out", str(released.out)]) == 0
    assert list(released.out.iterdir()) == []


def test_what_the_first_release_built_stays_in_the_index_until_it_is_rebuilt(released):
    assert released.run(only="a").ok
    assert "oops" in released.records()["b"]["error"]
    assert "137.0 to 143.6" in released.read("index.html")
    assert estimates(released) == {"a": 40.3, "b": ""}


def test_a_report_of_the_first_release_may_be_deleted_and_left_unbuilt(released):
    for path in released.out.glob("a.*"):
        path.unlink()
    assert released.run(only="b").datasets["a"].answer is None


def test_a_workbook_that_the_user_saved_beside_the_reports_is_left_alone(released, capsys):
    (released.out / "results.xlsx").write_text("mine")
    for _ in range(2):
        assert released.command() == 0
        assert "results.xlsx is in the way" in capsys.readouterr().err
    execute(["clean", "--out", str(released.out)])
    assert released.read("results.xlsx") == "mine"


@pytest.fixture
def hold_open(monkeypatch):
    """As on Windows, where a file that a viewer has open cannot be replaced."""
    held, real = set(), Path.replace

    def replace(draft, target):
        if target.name in held:
            raise PermissionError(13, "Access is denied")
        return real(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    return held


@pytest.mark.parametrize("name", ["a.pdf", "a.json"])
def test_a_file_open_in_a_viewer_leaves_a_report_whole(project, hold_open, name):
    project.write_manifest("a")
    project.run(formats="html,pdf")
    before = project.snapshot()
    project.write_data("a", 500)
    hold_open.add(name)
    assert name in project.run(formats="html,pdf").datasets["a"].error
    assert project.snapshot()["a.json"] == before["a.json"]
    page = PdfReader(project.out / "a.pdf").pages[0].extract_text()
    assert "40.3" in page and "540.3" not in page
    assert "540.3" not in project.read("a.html")
    hold_open.clear()
    assert project.built(formats="html,pdf") == "a"
    assert "540.3" in project.read("a.html")


def test_an_open_workbook_holds_up_nothing_else(project, hold_open, capsys):
    project.run()
    project.write_data("a", 500)
    hold_open.add("results.xlsx")
    assert project.command() == 5
    assert "results.xlsx" in capsys.readouterr().err
    assert estimates(project)["a"] == 540.3
    before = project.snapshot()["results.xlsx"]
    hold_open.clear()
    assert project.run().ok
    assert project.snapshot()["results.xlsx"] != before


def test_numbers_of_other_data_do_not_pass_as_current_beside_a_page_that_is(project):
    project.run(formats="html")
    project.write_data("b", 500)
    project.run()
    project.write_data("b", 100)  # which b.html was made from, but not b.json
    assert project.run(only="a").datasets["b"].out_of_date
    assert estimates(project)["b"] == ""


@pytest.mark.parametrize("only", [(), "a"])
def test_the_index_does_not_link_to_a_page_that_a_kill_left_old(project, only):
    project.run(formats="html")
    old = (project.out / "b.html").read_bytes()
    project.write_data("b", 500)
    project.run(formats="html")
    (project.out / "b.html").write_bytes(old)
    assert project.run(only=only).datasets["b"].stale_files == ("b.html",)
    assert "b.html" not in project.read("index.html")


@pytest.mark.parametrize("name", ["x" * 300, "a\0", "../a", "b.csv"])
def test_an_edited_run_json_claims_no_file_that_cannot_be_ours(project, name):
    project.run()
    good = project.snapshot()
    last = json.loads(project.read("run.json"))
    last["files"].append(name)
    last["datasets"][name] = {"files": [f"{name}.json"]}
    (project.out / "run.json").write_text(json.dumps(last))
    assert project.run().ok
    assert project.snapshot() == good


@pytest.mark.parametrize("damage", [{"digest": 5}, {"digest": {"x": 1}}, {"error": [1]}])
def test_a_damaged_record_of_the_first_release_counts_as_lost(released, damage):
    record = released.out / ".bootreport/b.record"
    record.write_text(json.dumps(json.loads(record.read_text()) | damage))
    assert released.run(only="a").datasets["b"].out_of_date
    assert released.built() == "b"


def test_an_id_may_change_its_letter_case_where_file_names_have_none(project):
    project.write_manifest("a")
    project.run()
    if not (project.out / "A.json").exists():
        (project.out / "A.json").hardlink_to(project.out / "a.json")
    project.manifest.write_text(project.manifest.read_text().replace('id = "a"', 'id = "A"'))
    assert project.built() == "A"


@pytest.mark.parametrize(("out", "status"), [("", 2), ("a\0", 2), ("x" * 300, 5), ("~nobody9", 0)])
def test_run_and_clean_take_an_odd_folder_alike(project, monkeypatch, out, status):
    monkeypatch.chdir(project.folder)
    assert execute(["run", "--format", "json", "--out", out]) == status
    assert execute(["clean", "--out", out]) == status
