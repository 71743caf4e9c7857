"""Adjusting a comparison for covariates, and saying what became of each."""

from dataclasses import replace

import numpy as np

from ..bootstrap.regression import LeastSquares, labels_of
from ..bootstrap.two_groups import joined
from ..model.messages import Note, note
from ..model.results import Covariate, Result
from ..model.samples import Group, Sample
from ..statistics.question import Question

_MOST_TERMS = 100  # besides the labels of the largest category
_EXACT = 1e-12  # of the values' range: residuals that are only rounding


def with_adjustment(result: Result, group: Group, question: Question) -> tuple[Result, Group]:
    """Return the group with its values as they would be at the covariates' means.

    That changes no refit's coefficient, and each side's mean is then its adjusted mean.
    Where there can be no such values, the result is unavailable.
    """
    assert result.comparison is not None
    samples = question.prepared(group)
    both = joined(samples, apart=False)
    if any(sample.censored for sample in group.samples):
        return _unavailable(result, note("censored_adjustment")), group
    labels_beside_largest = sum(sorted(codes.max() for codes in labels_of(both))[:-1])
    if len(both.columns.get("covariates", ())) + labels_beside_largest > _MOST_TERMS:
        return _unavailable(result, note("too_many_covariates", most=_MOST_TERMS)), group
    # In the order of the fit: categories, and then numbers.
    names = sorted(group.covariates, key=lambda name: group.covariates[name] == "number")
    columns = [*both.columns.get("categories", ()), *both.columns.get("covariates", ())]
    fit = LeastSquares(both)
    if not fit.estimable:
        alone = zip(names, columns, strict=True)
        deciding = [name for name, x in alone if _is_confounded(both, x, group.covariates[name])]
        return _unavailable(result, note("covariate_confounded", columns=deciding or names)), group
    if not question.statistic.binary and np.ptp(fit.residuals) < _EXACT * np.ptp(both.values):
        return _unavailable(result, note("covariate_exact")), group

    covariates, notes = [], []
    for name, kind in group.covariates.items():
        column, used = columns[names.index(name)], fit.used[names.index(name)]
        labels = len(np.unique(column)) if kind == "category" else None
        covariates.append(Covariate(name, kind, labels, used))
        first, second = column[both.in_group == 1], column[both.in_group == 0]
        if column.min() == column.max():
            notes.append(note("covariate_constant", column=name))
        elif not used:
            notes.append(note("covariate_redundant", caution=False, column=name))
        elif not labels and (first.min() > second.max() or second.min() > first.max()):
            notes.append(note("covariate_apart", column=name))
    comparison = replace(result.comparison, adjusted_for=tuple(covariates))
    result = result.updated(comparison=comparison, notes=(*notes, *result.notes))
    parts = np.split(fit.adjusted_values, [len(group.sample.values)])
    sample, baseline = (
        replace(side, values=side.values + (adjusted - prepared.values), observed=side.values)
        for side, prepared, adjusted in zip(group.samples, samples, parts, strict=True)
    )
    if _strata_are_blocks(both):
        sample, baseline = (replace(s, strata=None, stratum_sizes=None) for s in (sample, baseline))
    return result, replace(group, sample=sample, baseline=baseline)


def without_adjustment(group: Group) -> Group:
    sample, baseline = (replace(s, covariates=None, categories=None) for s in group.samples)
    return replace(group, sample=sample, baseline=baseline, covariates={})


def _strata_are_blocks(both: Sample) -> bool:
    """Say whether a trial's strata are adjusted for, and so need no design. A survey's still do."""
    if both.strata is None or both.weights is not None:
        return False
    strata = np.unique(both.strata, return_inverse=True)[1]
    return any(
        len(np.unique(codes * len(codes) + strata)) == codes.max() + 1 for codes in labels_of(both)
    )


def _unavailable(result: Result, why: Note) -> Result:
    return result.updated(status="unavailable", notes=(why, *result.notes))


def _is_confounded(both: Sample, column: np.ndarray, kind: str) -> bool:
    """Say whether one covariate alone tells the groups apart."""
    numbers, codes = (column[None], None) if kind == "number" else (None, column[None])
    return not LeastSquares(replace(both, covariates=numbers, categories=codes)).estimable
