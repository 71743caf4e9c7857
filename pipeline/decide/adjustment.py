"""Adjusting a comparison for covariates, and saying what became of each."""

from dataclasses import replace

import numpy as np

from ..bootstrap.least_squares import MOST_TERMS, LeastSquares, count_terms, labels_of
from ..bootstrap.two_groups import joined
from ..model.messages import Note, note
from ..model.results import Covariate, Result
from ..model.samples import Group, Sample
from ..statistics.question import Question

_EXACT = 1e-12  # of the values' range: residuals that are only rounding


def with_adjustment(result: Result, group: Group, question: Question) -> tuple[Result, Group]:
    """Return the group with its values as they would be at the covariates' means.

    That changes no refit's coefficient, and each side's mean is then its adjusted mean.
    Where there can be no such values, the result is unavailable.
    """
    assert result.comparison is not None
    samples = question.prepared(group)
    both = joined(samples, apart=False)
    # The names in the order of the fit: categories, and then numbers.
    names = sorted(group.covariates, key=lambda name: group.covariates[name] == "number")
    if any(sample.censored for sample in group.samples):
        return _unavailable(result, note("censored_adjustment")), group
    if count_terms(both) > MOST_TERMS:
        return _unavailable(result, note("too_many_covariates", most=MOST_TERMS)), group
    fit, alone = LeastSquares(both), dict(zip(names, _one_by_one(both), strict=True))
    if not fit.estimable:
        deciding = [name for name in names if not LeastSquares(alone[name]).estimable]
        return _unavailable(result, note("covariate_confounded", columns=deciding or names)), group

    if not question.statistic.binary and np.ptp(fit.residuals) < _EXACT * np.ptp(both.values):
        return _unavailable(result, note("covariate_exact")), group

    used = dict(zip(names, fit.used, strict=True))
    covariates = tuple(
        Covariate(name, kind, _count_labels(alone[name]), used[name])
        for name, kind in group.covariates.items()
    )
    notes = (_note_on(each, alone[each.column]) for each in covariates)
    result = replace(
        result,
        comparison=replace(result.comparison, adjusted_for=covariates),
        notes=(*filter(None, notes), *result.notes),
    )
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
    return replace(result, status="unavailable", notes=(why, *result.notes))


def _one_by_one(both: Sample) -> list[Sample]:
    """Return the rows with each covariate alone."""
    bare = replace(both, covariates=None, categories=None)
    return [
        replace(bare, **{field: column[None]})
        for field in ("categories", "covariates")
        for column in both.columns.get(field, ())
    ]


def _count_labels(alone: Sample) -> int | None:
    return next((int(codes.max()) + 1 for codes in labels_of(alone)), None)


def _note_on(covariate: Covariate, alone: Sample) -> Note | None:
    (column,) = alone.columns["categories" if covariate.labels else "covariates"]
    if column.min() == column.max():
        return note("covariate_constant", column=covariate.column)
    if not covariate.used:
        return note("covariate_redundant", caution=False, column=covariate.column)
    group, baseline = column[alone.second == 1], column[alone.second == 0]
    if not covariate.labels and (group.min() > baseline.max() or baseline.min() > group.max()):
        return note("covariate_apart", column=covariate.column)
    return None
