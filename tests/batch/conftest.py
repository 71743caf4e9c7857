import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from textwrap import dedent

import pytest

import bootreport
from bootreport.batch import runner
from bootreport.batch.executors import Executor, perform
from bootreport.cli import execute

VALUES = [30, 37, 36, 43, 42, 43, 43, 46, 41, 42]  # their mean is 40.3


class Project:
    """A manifest of the datasets a, b and c, whose means are 40.3, 140.3 and 240.3."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "outputs"
        self.manifest = folder / "manifest.toml"
        self.started = []
        folder.mkdir()
        for number, name in enumerate("abc"):
            self.write_data(name, 100 * number)
        self.write_manifest()

    def write_data(self, name, shift):
        rows = "".join(f"{value + shift}\n" for value in VALUES)
        (self.folder / f"{name}.csv").write_text(f"value\n{rows}")

    def write_groups(self, name, groups):
        rows = (f"site {g},{value + 100 * g}\n" for g in range(groups) for value in VALUES)
        (self.folder / f"{name}.csv").write_text("site,value\n" + "".join(rows))

    def break_data(self, name):
        (self.folder / f"{name}.csv").write_text("value\n1\n2\noops\n4\n5\n")

    def write_manifest(self, names="abc", top="", **keys):
        entries = (
            f'[[dataset]]\nid = "{name}"\nfile = "{name}.csv"\n{keys.get(name, "")}\n'
            for name in names
        )
        defaults = '[defaults]\ncolumn = "value"\nresamples = 999\ncross_check = false\n'
        self.manifest.write_text(f"{top}\n{defaults}{''.join(entries)}", encoding="utf-8")

    def run(self, formats="json", **options):
        return bootreport.run(self.manifest, self.out, formats=formats, **options)

    def built(self, **options):
        """Run, and return the ids of what was built, joined."""
        datasets = self.run(**options).datasets
        return "".join(name for name in datasets if datasets[name].status == "built")

    def command(self, *options, formats="json"):
        return execute(self._arguments(options, formats))

    def start(self, *options, formats="json", before="", **popen):
        """Start the real command. `before` is code to run first, which forked workers inherit."""
        code = f"import os, signal, sys, time\n{dedent(before)}\nimport bootreport.__main__"
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        process = subprocess.Popen(
            [sys.executable, "-c", code, *self._arguments(options, formats)],
            **{"cwd": self.folder, "start_new_session": True, **streams, **popen},
        )
        self.started.append(process)
        return process

    def finish(self, *options, **keys):
        process = self.start(*options, **keys)
        stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def read(self, name):
        return (self.out / name).read_text(encoding="utf-8-sig")

    def records(self):
        return json.loads(self.read("run.json"))["datasets"]

    def estimate(self, name):
        return json.loads(self.read(f"{name}.json"))["results"][0]["estimate"]

    def snapshot(self):
        """Every file of the output folder, hidden ones too, but the one that holds the time."""
        return {
            str(path.relative_to(self.out)): path.read_bytes()
            for path in self.out.rglob("*")
            if path.is_file() and path.name != "run.json"
        }

    def _arguments(self, options, formats):
        return ["run", str(self.manifest), "--out", str(self.out), "--format", formats, *options]


@pytest.fixture
def new_project(tmp_path):
    projects = []

    def make(name):
        projects.append(Project(tmp_path / name))
        return projects[-1]

    yield make
    for process in (process for project in projects for process in project.started):
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@pytest.fixture
def project(new_project):
    return new_project("project")


class InlineExecutor(Executor):
    cores = 1

    def wait(self):
        if self.queue:
            task = self.queue.pop()
            self._finish(task, perform(task, threads=1))

    def _dispatch(self):
        pass

    def close(self):
        pass


@pytest.fixture
def inline(monkeypatch):
    """Do the real tasks in the test's own process, to spare each run a worker's imports."""
    monkeypatch.setattr(runner, "_executor", lambda *options: InlineExecutor())


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)
        return found

    return wait
