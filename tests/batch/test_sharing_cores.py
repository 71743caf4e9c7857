"""Who gets which task and how many threads, with workers that only take workers."""

from types import SimpleNamespace

import pytest

from bootreport import stages
from bootreport.batch import runner
from bootreport.batch.executors import Executor, local
from bootreport.batch.outcome import Failure
from bootreport.load import read_file
from bootreport.manifest import read_manifest
from bootreport.stages import Stage, Task


class Listener(local.Worker):
    def __init__(self, scratch, cores):
        self.stages, self.task, self.threads, self.pipe = set(), None, 0, self

    def send(self, order):
        pass


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr(local, "Worker", Listener)

    def dispatch(cores, tasks, datasets=1):
        executor = local.LocalExecutor(cores, ("html", "json"))
        executor.submit(tasks)
        executor.warm_up(datasets)
        executor._scratch.cleanup()
        return executor._workers

    return dispatch


def analyses(*seconds):
    return [Task(Stage.ANALYSE, None, each) for each in seconds]


def threads(workers):
    return [worker.threads for worker in workers if worker.task.stage == Stage.ANALYSE]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [([60], [8]), ([60, 60], [4, 4]), ([0.1, 0.1, 60], [8]), ([60] * 3, [3, 3, 2])],
)
def test_long_analyses_share_the_cores_by_their_size(workers, seconds, expected):
    assert threads(workers(8, analyses(*seconds))) == expected


def test_a_short_analysis_takes_all_threads_and_leaves_the_other_cores_open(workers):
    started = workers(2, analyses(0.1))
    assert [(each.task.stage, each.threads) for each in started] == [
        (Stage.ANALYSE, 2),
        (Stage.RENDER, 1),
    ]


def test_many_analyses_get_a_core_each(workers):
    assert threads(workers(8, analyses(*[5] * 50))) == [1] * 8


@pytest.mark.parametrize("cores", [2, 3, 64])
def test_one_small_report_starts_a_worker_for_each_stage_on_a_free_core(workers, cores):
    started = workers(cores, [Task(Stage.LOAD, None, 0.01)])
    assert [worker.task.stage for worker in started] == [Stage.LOAD, Stage.RENDER, Stage.ANALYSE][
        :cores
    ]


@pytest.mark.parametrize(
    ("datasets", "is_command", "shares"), [(16, True, True), (15, True, False), (16, False, False)]
)
def test_the_command_imports_once_for_the_renderers_of_many_datasets(
    workers, monkeypatch, datasets, is_command, shares
):
    imported = []
    monkeypatch.setattr(local, "can_fork", lambda: True)
    monkeypatch.setattr(local, "is_own_process", lambda: is_command)
    monkeypatch.setattr(local, "choose_cache_folders", lambda: None)
    monkeypatch.setattr(local.render, "import_libraries", imported.append)
    started = workers(2, [Task(Stage.LOAD, None, 0.01)], datasets)
    assert bool(imported) == shares
    assert started[1].task.stage == (Stage.ANALYSE if shares else Stage.RENDER)


def test_a_stage_gets_help_once_its_tasks_have_waited_beside_an_idle_core(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(local, "Worker", Listener)
    monkeypatch.setattr(local, "time", SimpleNamespace(monotonic=lambda: clock[-1]))
    monkeypatch.setattr(local.connection, "wait", lambda *_: clock.append(clock[-1] + 0.5) or [])
    executor = local.LocalExecutor(2, ("json",))
    executor.submit(analyses(0.01, 0.01, 0.01))
    counts = [executor.wait() or len(executor._workers) for _ in range(5)]
    executor._scratch.cleanup()
    assert counts == [1, 1, 1, 1, 2]  # 1.2 s for its imports, and then as long again


def test_the_groups_of_one_dataset_become_several_tasks(project):
    project.write_groups("a", 600)
    project.write_manifest("a", a='by = ["site"]')
    [dataset] = read_manifest(project.manifest).datasets
    groups = stages.load(dataset, read_file(dataset.file)).groups
    tasks = next(stages.analysis_steps(dataset, groups, pictures=False))
    assert len(tasks) > 2
    assert [group.key for task in tasks for group in task.call.args[0]] == [g.key for g in groups]


def test_only_a_few_datasets_are_held_at_once(project, monkeypatch):
    entries = (f'[[dataset]]\nid = "{n}"\nfile = "a.csv"\n' for n in range(60))
    project.manifest.write_text("".join(entries))
    held = []

    class Refusing(Executor):
        cores = 2
        close = _dispatch = lambda self: None

        def wait(self):
            held.append(len(self.queue))
            self._finish(self.queue.pop(), Failure("no"))

    monkeypatch.setattr(runner, "_executor", lambda *options: Refusing())
    assert [dataset.error for dataset in project.run().datasets.values()] == ["no"] * 60
    assert max(held) <= 16
