"""The pipeline: load, summarize, bootstrap, intervals, decide, render.

The first functions are the stages. Below them, those that end in `_steps` yield a dataset's work
as tasks, which the batch hands to its workers and `run` does in turn.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from itertools import chain
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from . import render
from .bootstrap import draws
from .decide import findings, planning
from .decide.attention import detailed_groups
from .decide.cautions import check_assumptions
from .decide.findings import Draft, conclude
from .decide.obstacles import obstacle_in_replicates
from .figure_data import figure_data_of
from .intervals.evaluate import intervals_of
from .intervals.stacks import stackable, stacks
from .load import DataFile, load_dataset
from .manifest import Dataset
from .model.results import Result
from .model.samples import Group, Loaded, Source
from .statistics.question import Question
from .summarize.describe import summarize

# Rough costs in seconds on one core. They steer the order of work and never change a result.
_PER_RESULT = 0.001
_PER_DETAILED_RESULT = 0.1
_PER_RESAMPLED_VALUE = 1e-9
_PER_BYTE_READ = 5e-8
_PER_FORMAT = {"json": 0.0, "html": 0.06, "pdf": 0.25}
_PER_ANALYSE_TASK = 0.25


def load(dataset: Dataset, data_file: DataFile) -> Loaded:
    loaded = load_dataset(dataset, data_file)
    return replace(loaded, groups=planning.planned(loaded.groups, dataset, loaded.source.span))


@np.errstate(all="ignore")  # what is undefined shows as NaN, and is reported in words
def estimate(groups: Sequence[Group], question: Question, threads: int | None) -> list[Draft]:
    """Summarize, bootstrap, intervals: for one group, or for several that are alike."""
    descriptions = summarize(groups)
    drafts = [
        findings.start_result(*each, question) for each in zip(groups, descriptions, strict=True)
    ]

    for stack in stacks({at: draft.evidence for at, draft in enumerate(drafts) if draft.evidence}):
        if stack.whole.can_resample:
            stack = stack.bootstrapped(planning.needs_errors(question), threads)

        obstacles = {at: obstacle_in_replicates(evidence) for at, evidence in stack.rows.items()}
        if not all(obstacles.values()):
            checks = check_assumptions(stack)
            intervals = intervals_of(stack.whole, [each.fits for each in checks])

        for row, (at, evidence) in enumerate(stack.rows.items()):
            result = drafts[at].result
            if obstacle := obstacles[at]:
                drafts[at] = findings.without_interval(result, evidence, obstacle)
            else:
                drafts[at] = findings.with_intervals(result, evidence, intervals[row], checks[row])
    return drafts


@np.errstate(all="ignore")
def decide(draft: Draft, group: Group, question: Question, threads: int | None) -> Result:
    """Judge a draft. That may take more resamples, or the estimate of a related question."""

    def estimate_one(other_group: Group, other_question: Question) -> Draft:
        return estimate([other_group], other_question, threads)[0]

    return conclude(draft, group, question, estimate_one)


def analyse(group: Group, question: Question, threads: int | None = None) -> Result:
    return decide(estimate([group], question, threads)[0], group, question, threads)


def analyse_groups(
    groups: Sequence[Group],
    dataset: Dataset,
    threads: int | None = None,
    *,
    detailed: bool = False,
    pictures: bool = True,
) -> list[Result]:
    """Return a result for each group and statistic. It keeps its figures' data, not replicates."""
    pairs = planning.questions_for(groups, dataset, detailed)
    results = {}
    for places in stackable(pairs):
        together, question = [pairs[at][0] for at in places], pairs[places[0]][1]
        drafts = estimate(together, question, threads)
        for at, group, draft in zip(places, together, drafts, strict=True):
            result, figure_data = decide(draft, group, question, threads), None
            if pictures:
                figure_data = figure_data_of(group, result, question.detailed, dataset.list_data)
            results[at] = result.updated(replicates=None, figure_data=figure_data)
    return [results[at] for at in range(len(pairs))]


class Stage(IntEnum):
    """The kinds of task. Each needs libraries of its own."""

    LOAD = 0
    ANALYSE = 1
    RENDER = 2


@dataclass(frozen=True, eq=False)
class Task:
    """It carries all that it needs, so it runs alike here and on a cluster."""

    stage: Stage
    call: Callable[..., Any]
    seconds: float = 0.25  # a rough cost on one core

    def run(self, threads: int | None) -> Any:
        return self.call(threads=threads) if self.stage == Stage.ANALYSE else self.call()


_Value = TypeVar("_Value")
# Steps yield the tasks that can run side by side, and receive their values in the same order.
Steps: TypeAlias = Generator[list[Task], list[Any], _Value]


def run(steps: Steps[_Value], threads: int | None = None) -> _Value:
    """Do the tasks of some steps in this process."""
    try:
        tasks = next(steps)
        while True:
            tasks = steps.send([task.run(threads) for task in tasks])
    except StopIteration as end:
        return cast(_Value, end.value)


def load_steps(dataset: Dataset, data: DataFile | Loaded) -> Steps[Loaded]:
    if isinstance(data, DataFile):  # a part of a split dataset comes loaded
        [data] = yield [Task(Stage.LOAD, partial(load, dataset, data), _PER_BYTE_READ * data.size)]
    return data


def analysis_steps(
    dataset: Dataset, groups: Sequence[Group], pictures: bool
) -> Steps[list[Result]]:
    found = yield list(_analysis_tasks(dataset, groups, detailed=False, pictures=pictures))
    results = {(result.key, result.statistic): result for result in chain(*found)}

    # The groups that get full pages are analysed again, for their figures and checks.
    wanted = set(detailed_groups(list(results.values()), dataset.details))
    wanted -= {result.key for result in results.values() if result.detailed}
    if again := [group for group in groups if group.key in wanted]:
        found = yield list(_analysis_tasks(dataset, again, detailed=True, pictures=pictures))
        results |= {(result.key, result.statistic): result for result in chain(*found)}
    return list(results.values())


def render_steps(
    dataset: Dataset,
    source: Source,
    results: Sequence[Result],
    theme: render.Theme,
    formats: tuple[str, ...],
) -> Steps[render.Rendered]:
    """Make the HTML and the PDF."""
    call = partial(render.render_pages, dataset, source, results, theme, formats)
    [pages] = yield [Task(Stage.RENDER, call, sum(_PER_FORMAT[name] for name in formats))]
    return cast(render.Rendered, pages)


def _analysis_tasks(
    dataset: Dataset, groups: Sequence[Group], *, detailed: bool, pictures: bool
) -> Iterator[Task]:
    """Hand out the groups in order, as many to a task as make it worth sending."""
    call = partial(analyse_groups, dataset=dataset, detailed=detailed, pictures=pictures)
    start, seconds = 0, 0.0
    for end, group in enumerate(groups, 1):
        rows = sum(len(sample.values) for sample in group.samples)
        each = _PER_DETAILED_RESULT if detailed or group.alone else _PER_RESULT
        each += _PER_RESAMPLED_VALUE * rows * dataset.resamples
        seconds += each * len(dataset.statistics)
        if seconds >= _PER_ANALYSE_TASK or end == len(groups):
            yield Task(Stage.ANALYSE, partial(call, groups[start:end]), seconds)
            start, seconds = end, 0.0


def warm_ups(formats: tuple[str, ...]) -> list[Task]:
    """Return tasks that only import the libraries of the later stages, the slowest first."""
    pages = [] if formats == ("json",) else [Task(Stage.RENDER, partial(render.warm_up, formats))]
    return [*pages, Task(Stage.ANALYSE, _import_scipy)]


def prepare_for_many_analyses(threads: int | None) -> None:
    import scipy.stats  # noqa: F401

    draws.warm_up()


def _import_scipy(threads: int | None) -> None:
    import scipy.special  # noqa: F401
