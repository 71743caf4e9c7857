"""Small groups that are alike, worked on together. Each gets the digits that it would alone."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..bootstrap.designs import MANY_UNITS
from ..bootstrap.streams import Stream
from ..model.samples import Group, Sample
from ..statistics.question import Question
from .evidence import Evidence

_PLAIN = {"values", "rows", "names", "times"}
_REPLICATES_AT_ONCE = 160_000  # with more, a stack's arrays leave the processor's cache


class Stack(NamedTuple):
    whole: Evidence
    rows: dict[int, Evidence]  # each sample's own, by its place among the groups

    def bootstrapped(self, studentized: bool, threads: int | None) -> Stack:
        whole = self.whole.bootstrapped(
            Stream.named(self.whole.question.seed), studentized, threads
        )
        if len(self.rows) == 1:
            return Stack(whole, dict.fromkeys(self.rows, whole))
        rows = zip(self.rows.items(), whole.distribution.rows(), strict=True)
        return Stack(whole, {at: replace(own, resampled=row) for (at, own), row in rows})


def alike(asked: Sequence[tuple[Group, Question]]) -> Iterator[list[int]]:
    """Gather the places of the groups that can go in one stack."""
    kinds: dict[Hashable, list[int]] = {}
    for at, (group, question) in enumerate(asked):
        kinds.setdefault(_kind(group, question) or at, []).append(at)
    for places in kinds.values():
        step = max(1, _REPLICATES_AT_ONCE // asked[places[0]][1].resamples)
        yield from (places[start : start + step] for start in range(0, len(places), step))


def stacks(rows: Mapping[int, Evidence]) -> Iterator[Stack]:
    """Stack the evidence of groups that are alike, except those whose design was widened."""
    together = {at: own for at, own in rows.items() if not own.designs[0].summary.serial}
    if len(together) < 2:
        together = {}
    yield from (Stack(own, {at: own}) for at, own in rows.items() if at not in together)
    if together:
        sample = Sample.stacked([own.samples[0] for own in together.values()])
        yield Stack(replace(next(iter(together.values())), samples=(sample,)), together)


def _kind(group: Group, question: Question) -> Hashable:
    sample = group.sample
    if group.withheld or question.contrast or question.block or question.statistic.user_defined:
        return None
    if not (0 < sample.size < MANY_UNITS and _PLAIN.issuperset(sample.columns)):
        return None
    return question, sample.size, sample.values.min() > 0  # the sign decides which methods apply
