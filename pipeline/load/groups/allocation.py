"""Holding the arms' sizes against their planned shares: the test of the sample ratio."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np
import scipy

from ...errors import DataError
from ...manifest import Dataset
from ...model.messages import Note, note
from ...model.names import MEASURE, PERIOD
from ...model.samples import Floats, Group
from ..clean.labelling import LabelIndex, unknown_label
from ..notation import listed, quoted
from ..working_table import WorkingTable

_LEVEL = 0.001
_FEWEST_FOR_CHI_SQUARE = 5  # expected in each arm

Scope = tuple[tuple[str, str], ...]  # some of a group's labels, never its arm or its measure


def with_sample_ratios(data: WorkingTable, compared: list[Group], arms: list[Group]) -> list[Group]:
    """Note each mismatch on the source, and on the comparisons that it may have biased.

    Those are the ones that take in its rows and, unless a narrower mismatch accounts for it, the
    ones that lie within it.
    """
    mismatches = _mismatches(arms, data.keys)
    data.notes += mismatches.values()
    # A scope that takes in a mismatch gets the first such.
    enclosing: dict[Scope, Note] = {}
    for scope, mismatch in mismatches.items():
        enclosing |= {wide: mismatch for wide in _wider(scope, data.keys) if wide not in enclosing}
    result = []
    for group in compared:
        scope = _scope_of(group)
        wider = (wide for wide in _wider(scope, data.keys) if wide not in enclosing)
        unexplained = (mismatches[wide] for wide in wider if wide in mismatches)
        found = mismatches.get(scope) or enclosing.get(scope) or next(unexplained, None)
        notes = (found, *group.notes) if found and not group.silent else group.notes
        result.append(replace(group, notes=notes))
    return result


def _scope_of(group: Group) -> Scope:
    return tuple(label for label in [*group.labels.items()][:-1] if label[0] != MEASURE)


def _wider(scope: Scope, dataset: Dataset, *, by_period: bool = True) -> list[Scope]:
    """List the scopes that take in this one: all rows, its part of a split, and its series."""
    period = tuple(label for label in scope if dataset.period and label[0] == PERIOD)
    series = tuple(label for label in scope if label not in period)
    part = series[:1] if dataset.split else ()
    wider = [(), part, series, *([period, part + period] if by_period else [])]
    return [each for each in dict.fromkeys(wider) if each != scope]


def _mismatches(groups: list[Group], dataset: Dataset) -> dict[Scope, Note]:
    """Test all rows, each part of a split, each group of `by`, and each of its periods."""
    members = defaultdict(list)
    for group in groups:
        scope = _scope_of(group)
        for each in [*_wider(scope, dataset, by_period=False), scope]:
            members[each].append(group)
    shares = _planned(groups, dataset)
    # Clusters were what was allotted, if each lies in one arm.
    clusters = _clusters(groups) if dataset.cluster else set()
    clustered = bool(clusters) and len(clusters) == len({cluster for _, cluster in clusters})
    # Of two scopes with the same rows, the narrower names them better.
    distinct = {tuple(map(id, within)): scope for scope, within in members.items()}
    notes = {}
    for scope in sorted(distinct.values(), key=len):
        counts = _sizes(members[scope], clustered)
        sizes = {arm: counts[arm] for arm in shares}
        if _p_value(np.array([*sizes.values()], float), np.array([*shares.values()])) < _LEVEL:
            place = [label for _, label in scope]
            notes[scope] = note(
                "sample_ratio", place=place, sizes=sizes, shares=shares, clustered=clustered
            )
    return notes


def _planned(groups: list[Group], dataset: Dataset) -> dict[str, float]:
    """Return each arm's share. One without rows has lost them all, unless `where` left it out."""
    index = LabelIndex([group.key[-1] for group in groups], dataset.exact_labels)
    arms, shares = index.names, {}
    plan = dataset.allocation if isinstance(dataset.allocation, dict) else dict.fromkeys(arms, 1.0)
    for name, share in plan.items():
        if (found := index.find(name)) or dataset.compare not in dataset.where:
            shares[arms[found[0]] if found else name] = share
    if unplanned := [arm for arm in arms if arm not in shares]:
        title = [*groups[0].labels][-1]
        if unknown := [name for name in shares if name not in arms]:
            raise DataError(unknown_label("allocation", unknown[0], title, arms))
        raise DataError(
            f"`allocation` gives no share for {listed(unplanned)} in {quoted(title)}. Add one, or"
            " leave those rows out with `where`."
        )
    return {arm: share / sum(shares.values()) for arm, share in shares.items()}


def _clusters(groups: list[Group]) -> set[tuple[str, int]]:
    return {(g.key[-1], code) for g in groups for code in {*g.sample.columns["clusters"].tolist()}}


def _sizes(groups: list[Group], clustered: bool) -> Counter[str]:
    """Count each arm's clusters, or else its values of the measure that has most.

    A measure that only buyers have loses no visitors.
    """
    if clustered:
        return Counter(arm for arm, _ in _clusters(groups))
    by_measure: dict[str | None, Counter[str]] = defaultdict(Counter)
    for group in groups:
        by_measure[group.labels.get(MEASURE)][group.key[-1]] += group.sample.size
    return reduce(or_, by_measure.values())


def _p_value(sizes: Floats, shares: Floats) -> float:
    """Take Pearson's test or, for few, each arm's binomial tail with Bonferroni's correction."""
    total = int(sizes.sum())
    tests = len(sizes) if len(sizes) > 2 else 1
    if (expected := total * shares).min() >= _FEWEST_FOR_CHI_SQUARE:
        statistic = np.sum((sizes - expected) ** 2 / expected)
        return float(scipy.special.chdtrc(len(sizes) - 1, statistic))
    tails = scipy.special.bdtr([sizes, total - sizes], total, [shares, 1 - shares])
    return float(2 * tests * tails.min())
