"""Small groups of one size, analysed together for speed. Each gets the digits it would alone."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..bootstrap.designs import MANY_UNITS
from ..bootstrap.streams import Stream
from ..model.samples import Group, Sample
from ..statistics.question import Question
from .evidence import Evidence, may_cross_zero

_STACKABLE_COLUMNS = {"values", "rows", "names", "times"}
_REPLICATES_AT_ONCE = 160_000  # with more, a stack's arrays leave the processor's cache


class Stack(NamedTuple):
    whole: Evidence
    rows: dict[int, Evidence]  # of each sample, by its place among the groups

    def bootstrapped(self, studentized: bool, threads: int | None = 1) -> "Stack":
        whole = self.whole.bootstrapped(
            Stream.named(self.whole.question.seed), studentized, threads
        )
        if len(self.rows) == 1:
            return Stack(whole, dict.fromkeys(self.rows, whole))
        rows = zip(self.rows.items(), whole.distribution.rows(), strict=True)
        return Stack(whole, {at: replace(row, resampled=found) for (at, row), found in rows})


def stackable(analyses: Sequence[tuple[Group, Question]]) -> Iterator[list[int]]:
    """Yield the places of groups that can go in one stack."""
    kinds: dict[Hashable, list[int]] = {}
    for at, (group, question) in enumerate(analyses):
        kind = _kind(group, question)
        kinds.setdefault(at if kind is None else kind, []).append(at)
    for places in kinds.values():
        step = max(1, _REPLICATES_AT_ONCE // analyses[places[0]][1].resamples)
        yield from (places[start : start + step] for start in range(0, len(places), step))


def stacks(rows: Mapping[int, Evidence]) -> Iterator[Stack]:
    """Stack the evidence of groups that are alike. One that depends on time stays alone."""
    yield from (Stack(row, {at: row}) for at, row in rows.items() if row.serial)
    if together := {at: row for at, row in rows.items() if not row.serial}:
        whole, *others = together.values()
        if others:
            sample = Sample.stacked([row.sample for row in together.values()])
            whole = replace(whole, samples=(sample,))
        yield Stack(whole, together)


def _kind(group: Group, question: Question) -> Hashable:
    """Return what the groups of a stack must share, or None for one that cannot be stacked."""
    sample = group.sample
    if group.withheld or question.contrast or question.block or question.statistic.user_defined:
        return None
    if not (0 < sample.size < MANY_UNITS and _STACKABLE_COLUMNS.issuperset(sample.columns)):
        return None
    return question, sample.size, sample.values.min() > 0, may_cross_zero(group)
