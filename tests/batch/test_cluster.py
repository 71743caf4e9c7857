"""Against a real Dask scheduler, which each test starts on the loopback address."""

import json
import os
import socket
import subprocess
import sys

import pytest
from distributed import Client

from bootreport.batch.executors import cluster as our_cluster

SCHEDULER = """
import asyncio, sys
from distributed import Scheduler
async def main():
    options = dict(dashboard=False, dashboard_address="127.0.0.1:0", scheduler_file=sys.argv[1])
    async with Scheduler(host="127.0.0.1", port=0, **options) as scheduler:
        await scheduler.finished()
asyncio.run(main())
"""
# The worker stands for another machine: to it, the folder that it is told of cannot be opened.
WORKER = """
import asyncio, sys
from distributed import Worker
address, hidden = sys.argv[1:]
def hide(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and str(arguments[0]).startswith(hidden):
        raise FileNotFoundError(arguments[0])
sys.addaudithook(hide)
async def main():
    options = dict(dashboard=False, dashboard_address="127.0.0.1:0", local_directory=".")
    async with Worker(address, host="127.0.0.1", nthreads=1, **options) as worker:
        await worker.finished()
asyncio.run(main())
"""


class Cluster:
    def __init__(self, folder, until):
        self.folder, self.processes = folder, []
        folder.mkdir()
        card = folder / "scheduler.json"
        self.scheduler = self._start(SCHEDULER, card)
        until(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def add_worker(self, hidden):
        return self._start(WORKER, self.address, hidden)

    def _start(self, code, *arguments):
        command = [sys.executable, "-c", code, *arguments]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path, until):
    started = Cluster(tmp_path / "cluster", until)
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(cluster, new_project, inline, until):
    here, there = new_project("here"), new_project("there")
    for project in (here, there):
        project.write_groups("c", 12)
        project.break_data("d")
        (project.folder / "logo.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'
        )
        project.write_manifest("abcd", top='[report]\nlogo = "logo.svg"', c='by = ["site"]')
    workers = {worker.pid: worker for worker in (cluster.add_worker(there.folder) for _ in "12")}
    here.run(formats="html,pdf")

    with Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        pids = client.run(os.getpid)
        run = there.start("--scheduler", cluster.address, formats="html,pdf")
        busy = until(lambda: [address for address, keys in client.processing().items() if keys])
        workers[pids[busy[0]]].kill()
    _, stderr = run.communicate(timeout=300)

    assert run.returncode == 1
    assert stderr.split()[:2] == ["failed", "d:"]
    assert all(line.startswith(" ") for line in stderr.splitlines()[1:])
    assert there.snapshot() == here.snapshot()


def test_a_cluster_without_workers_or_a_scheduler_does_not_hang(cluster, project, until):
    outcome = project.run(scheduler=cluster.address, wait=0)
    assert all("no workers" in dataset.error for dataset in outcome.datasets.values())

    project.out = project.folder / "second"
    hasty = "from bootreport.batch.executors import cluster; cluster._CONNECT_SECONDS = 3"
    run = project.start("--scheduler", cluster.address, before=hasty)
    until(project.out.exists)
    cluster.scheduler.kill()
    _, stderr = run.communicate(timeout=120)
    assert run.returncode == 1
    assert "Traceback" not in stderr
    assert [record["status"] for record in project.records().values()] == ["failed"] * 3


def test_a_worker_with_other_versions_refuses():
    assert "another version" in our_cluster._perform(None, "other").message


def test_no_scheduler_at_the_address(project, capsys, monkeypatch):
    monkeypatch.setattr(our_cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert project.command("--scheduler", address) == 2
    assert address in capsys.readouterr().err
    assert not project.out.exists()


def test_without_dask_the_remedy_is_named(project, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert project.command("--scheduler", "never-tried") == 2
    assert "pip install" in capsys.readouterr().err
