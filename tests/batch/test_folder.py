"""No file of the user's is lost, and none of ours is torn."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest

import bootreport
from bootreport.batch import OutputError
from bootreport.batch.folder import Folder
from bootreport.cli import execute
from bootreport.render.formats.notice import with_notice

pytestmark = pytest.mark.usefixtures("inline")


@pytest.mark.parametrize("name", ["results.csv", "a.json", "link.csv"])
def test_an_input_is_never_overwritten(project, name):
    data = project.folder / ("results.csv" if name == "link.csv" else name)
    shutil.copy(project.folder / "a.csv", data)
    (project.folder / "link.csv").symlink_to(data)
    project.manifest.write_text(f'[[dataset]]\nid = "a"\nfile = "{name}"')
    project.out = project.folder
    before = project.snapshot()
    with pytest.raises(bootreport.ManifestError, match="overwrite the input"):
        project.run(force=True)
    assert project.snapshot() == before


def test_an_earlier_output_used_as_input_is_not_overwritten(project):
    project.run()
    project.manifest.write_text('[[dataset]]\nid = "again"\nfile = "outputs/results.csv"')
    with pytest.raises(bootreport.ManifestError, match="overwrite the input"):
        project.run()


def test_reports_may_lie_beside_their_data(project):
    project.out = project.folder
    assert [project.built(), project.built()] == ["abc", ""]


@pytest.mark.parametrize("name", ["index.html", "results.csv", "run.json"])
def test_someone_elses_index_stops_the_run(project, name):
    project.out.mkdir()
    (project.out / name).write_text("mine")
    with pytest.raises(bootreport.ManifestError, match="did not write"):
        project.run(force=True)
    assert [path.name for path in project.out.iterdir()] == [name]
    assert project.read(name) == "mine"


def test_someone_elses_file_fails_its_dataset_alone(project):
    project.out.mkdir()
    (project.out / "b.json").write_text("mine")
    for _ in range(2):
        assert project.built(force=True) == "ac"
        assert "did not write" in project.records()["b"]["error"]
    assert project.read("b.json") == "mine"


def test_clean_deletes_only_what_bootreport_wrote(project):
    project.run()
    (project.out / "notes.txt").write_text("mine")
    (project.out / "b.json").write_text("edited")
    assert execute(["clean", "--out", str(project.out)]) == 0
    assert sorted(path.name for path in project.out.iterdir()) == ["b.json", "notes.txt"]


def test_clean_leaves_a_strange_folder_alone(project):
    (project.folder / "index.html").write_text("mine")
    assert execute(["clean", "--out", str(project.folder)]) == 0
    assert (project.folder / "index.html").read_text() == "mine"


def test_a_busy_folder_is_left_alone(project, capsys):
    with Folder(project.out).locked(0, print):
        assert project.command("--wait", "0") == 5
    assert "Another run" in capsys.readouterr().err
    assert not list(project.out.glob("[!.]*"))


def test_a_folder_that_cannot_be_made(project):
    project.out = project.folder / "a.csv" / "below"
    with pytest.raises(OutputError, match="Cannot write"):
        project.run()


class Killed(BaseException):
    """Nothing catches this, so it leaves the folder as a kill would."""


@pytest.mark.parametrize("first_run", [True, False])
@pytest.mark.parametrize(
    ("owner", "step", "fault"),
    [
        (os, "fsync", OSError(errno.ENOSPC, "No space left on device")),
        (Path, "replace", PermissionError(errno.EACCES, "Permission denied")),
        (Path, "replace", Killed()),
        (Path, "replace", KeyboardInterrupt()),
    ],
    ids=["full disk", "file held open", "kill", "ctrl-c"],
)
def test_a_fault_at_any_write_tears_nothing_and_heals(
    project, monkeypatch, owner, step, fault, first_run
):
    project.write_manifest("a", a='methods = ["percentile"]')
    project.run(formats="html")
    old = {} if first_run else project.snapshot()
    project.write_data("a", 5)
    project.run(formats="html")
    new = project.snapshot()
    real = getattr(owner, step)

    for moment in itertools.count():
        shutil.rmtree(project.out)
        (project.out / ".bootreport").mkdir(parents=True)
        for name, content in old.items():
            (project.out / name).write_bytes(content)
        calls = itertools.count()

        def faulty(*arguments, calls=calls, moment=moment):
            if next(calls) == moment:
                raise fault
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(owner, step, faulty)
            try:
                if project.run(formats="html").ok:
                    break
            except (OutputError, Killed, KeyboardInterrupt):
                pass
        left = project.snapshot()
        for name in ("a.html", "a.json"):
            whole = left.get(name) and with_notice(left[name], None)
            assert whole in (old.get(name), new[name])
        assert project.run(formats="html").ok
        assert project.snapshot() == new
    assert moment >= 5  # a record, two reports and at least two files for the batch
