"""The pipeline: load, summarize, bootstrap, intervals, render.

`sequence` yields a dataset's tasks in order. The batch hands them to its workers, and `run` does
them in turn. Each task carries all that it needs, so it runs alike here and on a cluster.
"""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .decide import findings, questions
from .decide.assumptions import check_assumptions
from .decide.censoring import can_resample
from .decide.conclusion import conclude
from .decide.findings import Draft
from .decide.obstacles import obstacle_in_replicates
from .decide.standing import detailed_groups
from .figure_data import shapes_of
from .intervals.catalogue import intervals_of
from .intervals.stacks import alike, stacks
from .load import DataFile, load_dataset
from .manifest import Dataset
from .model.effort import ALL_CORES, Effort
from .model.results import Result
from .model.samples import Group, Loaded, Sample, Source
from .render import Rendered, Theme, render_pages, render_report
from .statistics import STATISTICS
from .statistics.question import Question
from .summarize.describe import summarize

# Rough costs in seconds on one core. They steer the order of work and never change a result.
_PER_RESULT = 0.001
_PER_DETAILED_RESULT = 0.03
_PER_RESAMPLED_VALUE = 1e-9
_PER_BYTE_READ = 5e-8
_PER_FORMAT = {"json": 0.0, "html": 0.06, "pdf": 0.25}
_PER_ANALYSE_TASK = 0.25

# Neither WeasyPrint nor the drawing code is safe in threads, and a Dask worker may have several.
RENDERING = threading.Lock()


class Product(NamedTuple):
    loaded: Loaded
    results: list[Result]
    pages: Rendered | None  # None unless HTML or a PDF was asked for


def sequence(
    dataset: Dataset,
    data: DataFile | Loaded,
    theme: Theme,
    formats: tuple[str, ...],
    pictures: bool,
) -> Generator[Sequence[Task], list[Any], Product]:
    """Yield the tasks that can run side by side, and receive their values in the same order.

    A part of a split dataset comes already loaded.
    """
    [loaded] = [data] if isinstance(data, Loaded) else (yield [Load(dataset, data)])
    parts = yield list(Analyse.split(dataset, loaded.groups, detailed=False, pictures=pictures))
    results = {(result.key, result.statistic): result for result in chain(*parts)}

    # The groups that get full pages are analysed again, for their figures and checks.
    wanted = set(detailed_groups(list(results.values()), dataset.details))
    wanted -= {result.key for result in results.values() if result.detailed}
    again = [group for group in loaded.groups if group.key in wanted]
    parts = yield list(Analyse.split(dataset, again, detailed=True, pictures=pictures))
    results |= {(result.key, result.statistic): result for result in chain(*parts)}

    pages, found = None, list(results.values())
    if {"html", "pdf"}.intersection(formats):
        [pages] = yield [Render(dataset, loaded.source, found, theme, formats)]
    return Product(loaded, found, pages)


def run(dataset: Dataset, data: DataFile | Loaded, effort: Effort) -> Product:
    """Take one dataset as far as `render`, in this process."""
    steps = sequence(dataset, data, Theme(), formats=(), pictures=True)
    try:
        tasks = next(steps)
        while True:
            tasks = steps.send([task.run(effort) for task in tasks])
    except StopIteration as end:
        product: Product = end.value
        return product


def load(dataset: Dataset, data_file: DataFile) -> Loaded:
    loaded = load_dataset(dataset, data_file)
    return replace(loaded, groups=questions.planned(loaded.groups, dataset, loaded.source.span))


@np.errstate(all="ignore")  # what is undefined shows as NaN, and is reported in words
def estimate(groups: Sequence[Group], question: Question, effort: Effort) -> list[Draft]:
    """Summarize, bootstrap, intervals: for one group, or for several that are alike."""
    descriptions = summarize(groups)
    found = [findings.screened(*each, question) for each in zip(groups, descriptions, strict=True)]

    for stack in stacks({at: own for at, (_, own) in enumerate(found) if own}):
        if can_resample(stack.whole):
            stack = stack.bootstrapped(questions.needs_errors(question), effort.threads)

        obstacles = {at: obstacle_in_replicates(own) for at, own in stack.rows.items()}
        if not all(obstacles.values()):
            checks = check_assumptions(stack)
            intervals = intervals_of(stack.whole, [each.fits for each in checks])

        for row, (at, own) in enumerate(stack.rows.items()):
            if obstacle := obstacles[at]:
                found[at] = findings.without_interval(found[at].result, own, obstacle)
            else:
                found[at] = findings.with_intervals(
                    found[at].result, own, intervals[row], checks[row]
                )
    return found


@np.errstate(all="ignore")
def decide(draft: Draft, group: Group, question: Question, effort: Effort) -> Result:
    quiet = Effort(effort.threads)
    return conclude(draft, group, question, lambda other, asked: estimate([other], asked, quiet)[0])


render = render_report


def analyse(group: Group, question: Question, effort: Effort = ALL_CORES) -> Result:
    return decide(estimate([group], question, effort)[0], group, question, effort)


def analyse_groups(
    groups: Sequence[Group],
    dataset: Dataset,
    effort: Effort = ALL_CORES,
    *,
    detailed: bool = False,
    pictures: bool = True,
) -> list[Result]:
    """Give a result for each group and statistic, with its figures' data for its replicates."""
    asked = questions.asked_of(groups, dataset, detailed)
    results, batches = {}, list(alike(asked))
    for index, places in enumerate(batches):
        together, question = [asked[at][0] for at in places], asked[places[0]][1]
        found = estimate(together, question, effort.part(index, len(batches)))
        for at, group, draft in zip(places, together, found, strict=True):
            result = decide(draft, group, question, effort)
            shapes = (
                shapes_of(group, result, question.detailed, dataset.list_data) if pictures else None
            )
            results[at] = findings.without_replicates(result, shapes)
    return [results[at] for at in range(len(asked))]


def warm_up() -> None:
    """Load the compiled kernel of the commonest analysis."""
    question = Question(STATISTICS["mean"], resamples=99, methods=("percentile",), thorough=False)
    analyse(Group(Sample(np.arange(3.0))), question)


class Task(ABC):
    stage: ClassVar[int]  # its place in the pipeline

    @property
    @abstractmethod
    def seconds(self) -> float:
        """A rough cost on one core."""

    @abstractmethod
    def run(self, effort: Effort) -> object: ...


@dataclass(frozen=True, eq=False)
class Load(Task):
    dataset: Dataset
    data_file: DataFile

    stage = 0

    @property
    def seconds(self) -> float:
        return 0.005 + _PER_BYTE_READ * self.data_file.size

    def run(self, effort: Effort) -> Loaded:
        return load(self.dataset, self.data_file)


@dataclass(frozen=True, eq=False)
class Analyse(Task):
    dataset: Dataset
    groups: Sequence[Group]
    detailed: bool
    pictures: bool
    cost: float

    stage = 1

    @classmethod
    def split(
        cls, dataset: Dataset, groups: Sequence[Group], *, detailed: bool, pictures: bool
    ) -> Iterator[Analyse]:
        """Hand out the groups in order, as many to a task as make it worth sending."""
        start, cost = 0, 0.0
        for end, group in enumerate(groups, 1):
            rows = sum(len(sample.values) for sample in group.samples)
            each = _PER_DETAILED_RESULT if detailed or group.alone else _PER_RESULT
            each += _PER_RESAMPLED_VALUE * rows * dataset.resamples
            cost += each * len(dataset.statistics)
            if cost >= _PER_ANALYSE_TASK or end == len(groups):
                yield cls(dataset, groups[start:end], detailed, pictures, cost)
                start, cost = end, 0.0

    @property
    def seconds(self) -> float:
        return self.cost

    def run(self, effort: Effort) -> list[Result]:
        return analyse_groups(
            self.groups, self.dataset, effort, detailed=self.detailed, pictures=self.pictures
        )


@dataclass(frozen=True, eq=False)
class Render(Task):
    """Make a report's HTML and PDF."""

    dataset: Dataset
    source: Source
    results: Sequence[Result]
    theme: Theme
    formats: tuple[str, ...]

    stage = 2

    @property
    def seconds(self) -> float:
        return sum(_PER_FORMAT[name] for name in self.formats)

    def run(self, effort: Effort) -> Rendered:
        with RENDERING:
            return render_pages(self.dataset, self.source, self.results, self.theme, self.formats)
