import csv
import os
import shutil

import pytest

from bootreport.batch import fingerprint, plan

pytestmark = pytest.mark.usefixtures("inline")


def csv_rows(project, name):
    rows = csv.reader(project.read("results.csv").splitlines())
    return [row for row in rows if row[0] == name]


def test_a_first_run_builds_everything(project):
    outcome = project.run()
    assert outcome.ok
    assert [project.estimate(name) for name in "abc"] == pytest.approx([40.3, 140.3, 240.3])
    assert {path.name for path in project.out.glob("[!.]*")} == {
        *("a.json", "b.json", "c.json", "index.html", "results.csv", "results.xlsx", "run.json")
    }
    assert [(r["status"], r["error"]) for r in project.records().values()] == [("built", None)] * 3


def test_a_rerun_leaves_reports_alone(project):
    project.run()
    before = (project.out / "a.json").stat()
    assert project.built() == ""
    assert {record["status"] for record in project.records().values()} == {"unchanged"}
    assert (project.out / "a.json").stat().st_mtime_ns == before.st_mtime_ns
    assert project.built(force=True) == "abc"


def test_a_rerun_gives_the_same_index_and_table(project):
    project.run()
    before = project.snapshot()
    project.run()
    assert project.snapshot() == before


def test_timestamps_count_for_nothing(project):
    project.run()
    data = project.folder / "b.csv"
    before = data.stat()
    os.utime(project.folder / "a.csv", (2e9, 2e9))
    project.write_data("b", 200)
    os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert data.stat().st_size == before.st_size
    assert project.built() == "b"
    assert project.estimate("b") == pytest.approx(240.3)


@pytest.mark.parametrize("key", ["level = 0.9", "seed = 7", 'title = "New"', "threshold = 3"])
def test_a_setting_rebuilds_its_dataset_alone(project, key):
    project.run()
    project.write_manifest(c=key)
    assert project.built() == "c"


def test_comments_order_and_place_of_the_manifest_rebuild_nothing(project, new_project):
    project.run()
    project.write_manifest("cab", top="# a comment")
    moved = new_project("moved")
    shutil.copytree(project.folder, moved.folder, dirs_exist_ok=True)
    assert moved.built() == ""


def test_the_logo_the_templates_and_the_date_count(project, monkeypatch):
    logo, style = project.folder / "logo.svg", project.folder / "look" / "custom.css"
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="9"/>'
    style.parent.mkdir()
    style.write_text("p {}")
    logo.write_text(drawing.format(8))
    project.write_manifest("a", top='[report]\nlogo = "logo.svg"\ntemplates = "look"')
    assert [project.built(), project.built()] == ["a", ""]
    logo.write_text(drawing.format(9))
    assert project.built() == "a"
    style.write_text("h1 {}")
    assert project.built() == "a"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    assert [project.built(), project.built()] == ["a", ""]


def test_another_version_of_a_library_rebuilds_everything(project, monkeypatch):
    project.run()
    monkeypatch.setattr(fingerprint.metadata, "version", lambda name: "999")
    monkeypatch.setattr(plan, "program_hash", fingerprint.program_hash.__wrapped__)
    assert project.built() == "abc"


def test_missing_and_damaged_outputs_are_made_again(project):
    project.run()
    before = project.snapshot()
    (project.out / "a.json").unlink()
    (project.out / "c.json").write_text("{")
    (project.out / "results.csv").unlink()
    assert project.built() == "ac"
    assert project.snapshot() == before


def test_each_format_is_tracked_apart(project):
    project.write_manifest("a")
    assert [project.built(), project.built(formats="html"), project.built()] == ["a", "a", ""]
    project.write_data("a", 5)
    assert project.run().datasets["a"].stale_files == ("a.html",)
    assert "a.html" not in project.read("index.html")
    assert project.built(formats="html") == "a"
    assert "a.html" in project.read("index.html")


def test_only_leaves_the_rest_whole(project):
    project.run()
    before = csv_rows(project, "b")
    project.write_data("a", 5)
    assert project.built(only="a") == "a"
    assert before and csv_rows(project, "b") == before
    assert "c.json" in project.read("index.html")
    assert list(project.records()) == ["a", "b", "c"]


def test_only_marks_what_it_left_behind(project):
    project.run()
    project.write_data("b", 5)
    assert project.run(only="a").ok
    assert [record["out_of_date"] for record in project.records().values()] == [False, True, False]
    assert project.built() == "b"


def test_only_remembers_a_failure_without_repeating_it(project):
    project.break_data("b")
    project.run()
    outcome = project.run(only=["a", "c"])
    assert outcome.ok
    assert "oops" in outcome.datasets["b"].error


def test_only_on_a_new_folder_lists_what_it_built(project):
    assert list(project.run(only="b").datasets) == ["b"]


def test_a_dataset_taken_out_of_the_manifest_keeps_its_files(project):
    project.run()
    project.write_manifest("ac")
    project.run()
    assert not csv_rows(project, "b")
    assert (project.out / "b.json").exists()
    project.write_manifest("abc")
    assert project.built() == ""


def test_a_failure_keeps_the_last_good_report_and_marks_it(project):
    project.run()
    good, current = project.read("b.json"), csv_rows(project, "b")
    project.break_data("b")
    project.write_data("c", 5)
    for _ in range(2):
        assert project.run().exit_status == 1
        record = project.records()["b"]
        assert (record["status"], record["out_of_date"]) == ("failed", True)
        assert "row 4" in record["error"].lower()
    assert project.read("b.json") == good
    assert project.estimate("c") == pytest.approx(45.3)
    assert "out of date" in project.read("index.html").lower()
    assert not any(row in current for row in csv_rows(project, "b"))

    project.write_data("b", 100)
    assert project.run().ok
    assert csv_rows(project, "b") == current


def test_a_broken_index_template_leaves_no_old_index_behind(project, capsys):
    project.run()
    (project.folder / "look").mkdir()
    (project.folder / "look" / "index.html").write_text("{{ entries[0].nonsense }}")
    project.write_manifest("a", top='[report]\ntemplates = "look"')
    for _ in range(2):
        assert project.command() == 5
        assert "nonsense" in capsys.readouterr().err
    assert "b.json" not in project.read("index.html")
    assert list(project.records()) == ["a"]
