"""Holding the arms' sizes against their planned shares: the test of the sample ratio."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..model.messages import Note, note
from ..model.origins import PERIOD
from ..model.samples import Floats, Group
from .account import RowAccount
from .clean.labelling import LabelIndex, unknown_label
from .groups import Subset
from .notation import listed, quoted

_LEVEL = 0.001
_FEWEST_FOR_CHI_SQUARE = 5  # expected in each arm

Place = tuple[tuple[str, str], ...]  # a group's labels, without its arm and its measure


def with_sample_ratios(
    groups: list[Group], subsets: Sequence[Subset], account: RowAccount, dataset: Dataset
) -> list[Group]:
    """A mismatch is a note on the source, and on the results that it may have biased."""
    if dataset.allocation is None:
        return groups
    notes = _mismatches(subsets, [*subsets[0].labels][-1], dataset)
    account.notes += notes.values()

    def noted(group: Group) -> Group:
        found = _bearing_on(_place_of(group.labels), notes)
        return replace(group, notes=(found, *group.notes)) if found else group

    return list(map(noted, groups))


def _place_of(labels: dict[str, str]) -> Place:
    return tuple(label for label in [*labels.items()][:-1] if label[0] != MEASURE)


def _bearing_on(place: Place, notes: dict[Place, Note]) -> Note | None:
    """Give a mismatch within these rows, or else a wider one that no group accounts for."""
    if place in notes:
        return notes[place]
    own, places = set(place), {each: set(each) for each in notes}
    for each, labels in places.items():
        if labels > own or (labels < own and not any(labels < x for x in places.values())):
            return notes[each]
    return None


def _places(subsets: Sequence[Subset], dataset: Dataset) -> dict[Place, list[Subset]]:
    """Gather each group, also over all periods; each part of a split; and, first, the whole."""
    places: dict[Place, list[Subset]] = {}
    for subset in subsets:
        own = _place_of(subset.labels)
        series = tuple(label for label in own if not (dataset.period and label[0] == PERIOD))
        for place in dict.fromkeys([(), own[:1] if dataset.split else (), series, own]):
            places.setdefault(place, []).append(subset)
    # Of two places with the same rows, the narrower names them better.
    distinct = {tuple(map(id, own)): place for place, own in places.items()}
    return {place: places[place] for place in sorted(distinct.values(), key=len)}


def _mismatches(subsets: Sequence[Subset], title: str, dataset: Dataset) -> dict[Place, Note]:
    shares = _planned([*dict.fromkeys(each.labels[title] for each in subsets)], title, dataset)
    clustered, notes = _allots_clusters(subsets, title), {}
    for place, own in _places(subsets, dataset).items():
        sizes = [_size([s for s in own if s.labels[title] == arm], clustered) for arm in shares]
        if _p_value(np.array(sizes, float), np.array([*shares.values()])) < _LEVEL:
            notes[place] = note(
                "sample_ratio",
                place=[label for _, label in place],
                sizes=dict(zip(shares, sizes, strict=True)),
                shares=shares,
                clustered=clustered,
            )
    return notes


def _planned(arms: list[str], title: str, dataset: Dataset) -> dict[str, float]:
    """An arm of the plan that has no rows has lost them all, unless `where` left it out."""
    if not isinstance(dataset.allocation, dict):
        return dict.fromkeys(arms, 1 / len(arms))
    index, shares = LabelIndex(arms, dataset.exact_labels), {}
    for name, share in dataset.allocation.items():
        if (found := index.find(name)) or dataset.compare not in dataset.where:
            shares[arms[found[0]] if found else name] = share
    if unplanned := [arm for arm in arms if arm not in shares]:
        if unknown := [name for name in shares if name not in arms]:
            raise DataError(unknown_label("allocation", unknown[0], title, arms))
        raise DataError(
            f"`allocation` gives no share for {listed(unplanned)} in {quoted(title)}. Add one, or"
            " leave those rows out with `where`."
        )
    return {arm: share / sum(shares.values()) for arm, share in shares.items()}


def _allots_clusters(subsets: Sequence[Subset], title: str) -> bool:
    """Clusters were what was allotted, if each lies in one arm."""
    if subsets[0].sample.clusters is None:
        return False
    arms = {subset.labels[title] for subset in subsets}
    each = (_size([s for s in subsets if s.labels[title] == arm], True) for arm in arms)
    return sum(each) == _size(subsets, True)


def _size(subsets: Sequence[Subset], clustered: bool) -> int:
    """Count by the measure with most values: one that only buyers have loses no visitors."""
    if clustered:
        return len({code for each in subsets for code in each.sample.columns["clusters"].tolist()})
    sizes: dict[str, int] = {}
    for subset in subsets:
        sizes[subset.measured.name] = sizes.get(subset.measured.name, 0) + subset.sample.size
    return max(sizes.values(), default=0)


def _p_value(sizes: Floats, shares: Floats) -> float:
    """Take Pearson's test or, for few, each arm's binomial tail with Bonferroni's correction."""
    total, tests = int(sizes.sum()), len(sizes) if len(sizes) > 2 else 1
    if (expected := total * shares).min() >= _FEWEST_FOR_CHI_SQUARE:
        return float(
            scipy.special.chdtrc(len(sizes) - 1, np.sum((sizes - expected) ** 2 / expected))
        )
    tails = scipy.special.bdtr([sizes, total - sizes], total, [shares, 1 - shares])
    return float(2 * tests * tails.min())
