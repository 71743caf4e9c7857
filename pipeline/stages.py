"""The pipeline: load, summarize, bootstrap, intervals, render.

The batch runs these steps as tasks on its workers, and the Python calls run them in turn.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .decide import findings, questions
from .decide.assumptions import check_assumptions
from .decide.censoring import can_resample
from .decide.conclusion import conclude
from .decide.findings import Draft
from .decide.obstacles import obstacle_in_replicates
from .decide.standing import detailed_groups
from .intervals.catalogue import intervals_of
from .intervals.stacks import alike, stacks
from .load import DataFile, load_dataset
from .manifest import Dataset
from .model.effort import ALL_CORES, Effort
from .model.results import Result
from .model.samples import Group, Loaded, Sample
from .render import render_report
from .render.shapes import shapes_of
from .statistics import STATISTICS
from .statistics.question import Question
from .summarize.describe import summarize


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
            stack = stack.bootstrapped(questions.needs_errors(question), effort)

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
            shapes = shapes_of(group, result, dataset, question.detailed) if pictures else None
            results[at] = findings.without_replicates(result, shapes)
    return [results[at] for at in range(len(asked))]


def run(dataset: Dataset, data_file: DataFile, effort: Effort) -> tuple[Loaded, list[Result]]:
    """Take one dataset as far as `render`: every group, then those that get full pages again."""
    loaded = load(dataset, data_file)
    results = analyse_groups(loaded.groups, dataset, effort)
    again = to_detail(loaded.groups, dataset, results)
    return loaded, merged(results, analyse_groups(again, dataset, effort, detailed=True))


def to_detail(groups: Sequence[Group], dataset: Dataset, results: Sequence[Result]) -> list[Group]:
    """Give the groups that get full pages and have not been analysed for them."""
    done = {result.key for result in results if result.detailed}
    wanted = set(detailed_groups(results, dataset.details)) - done
    return [group for group in groups if group.key in wanted]


def merged(results: Sequence[Result], detailed: Sequence[Result]) -> list[Result]:
    fuller = {(result.key, result.statistic): result for result in detailed}
    return [fuller.get((result.key, result.statistic), result) for result in results]


def warm_up() -> None:
    """Load the compiled kernel of the commonest analysis."""
    question = Question(STATISTICS["mean"], resamples=99, methods=("percentile",), thorough=False)
    analyse(Group(Sample(np.arange(3.0))), question)
