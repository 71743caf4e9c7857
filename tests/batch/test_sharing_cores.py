"""Who gets which task and how many threads, with workers that only take orders."""

from dataclasses import replace

import pytest

from bootreport.batch.executors import local
from bootreport.batch.executors.worker import Order, WarmUp
from bootreport.batch.flow import build
from bootreport.batch.outcome import Failure
from bootreport.batch.plan import Job
from bootreport.load import read_file
from bootreport.manifest import read_manifest
from bootreport.model.effort import Effort
from bootreport.stages import Analyse, Load

FORMATS = ("html", "json")


class Listener(local._Worker):
    def __init__(self, scratch, cores):
        self.stages, self.order, self.pipe = set(), None, self

    def send(self, order):
        pass


@pytest.fixture
def orders(monkeypatch):
    monkeypatch.setattr(local, "_Worker", Listener)

    def dispatch(cores, tasks):
        executor = local.LocalExecutor(cores, FORMATS)
        for task in tasks:
            executor.submit(task)
        executor._dispatch()
        executor._scratch.cleanup()
        return [worker.order for worker in executor._workers]

    return dispatch


def analyses(*seconds):
    return [Analyse(None, (), False, False, each) for each in seconds]


def threads(orders):
    return [order.threads for order in orders if isinstance(order, Order)]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [([60], [8]), ([60, 60], [4, 4]), ([0.1, 0.1, 60], [8]), ([60] * 3, [3, 3, 2])],
)
def test_long_analyses_share_the_cores_by_their_size(orders, seconds, expected):
    assert threads(orders(8, analyses(*seconds))) == expected


def test_many_analyses_get_a_core_each(orders):
    assert threads(orders(8, analyses(*[5] * 50))) == [1] * 8


@pytest.mark.parametrize("cores", [2, 3, 64])
def test_one_small_report_starts_a_worker_for_each_stage_on_a_free_core(orders, project, cores):
    load = Load(None, read_file(project.folder / "a.csv"))
    stages = [Order(load, 1), WarmUp(1, FORMATS), WarmUp(2, FORMATS)]
    assert orders(cores, [load]) == stages[:cores]


def test_the_groups_of_one_dataset_become_several_tasks(project):
    project.write_groups("a", 60)
    project.write_manifest("a", a='by = ["site"]')
    [dataset] = read_manifest(project.manifest).datasets
    groups = Load(dataset, read_file(dataset.file)).run(Effort()).groups
    tasks = list(Analyse.split(dataset, groups, detailed=True, pictures=False))
    assert len(tasks) > 4
    assert [group.labels for task in tasks for group in task.groups] == [g.labels for g in groups]


def test_only_a_few_datasets_are_held_at_once(project):
    dataset, data = read_manifest(project.manifest).datasets[0], read_file(project.folder / "a.csv")
    first = Job(dataset, data, "")
    jobs = (replace(first, dataset=dataset.model_copy(update={"id": str(n)})) for n in range(400))

    class Refusing(list):
        cores, submit = 2, list.append

        def news(self):
            held.append(len(self))
            return [(self.pop(), Failure("no"))]

    held = []
    assert len(list(build(jobs, None, FORMATS, Refusing(), lambda shares: None))) == 400
    assert max(held) <= 16
