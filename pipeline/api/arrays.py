"""`bootreport.analyze`: one statistic of values that are already in Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import stages
from ..bootstrap.compiled import always_compile
from ..decide.planning import question_for
from ..errors import ManifestError
from ..manifest import AnalysisKeys, Dataset
from ..manifest.conflicts import analysis_conflicts
from ..manifest.faults import validated
from ..manifest.reader import keys_from_python
from ..manifest.values import read_level
from ..model.results import Better, Judge, Level, Side, ends_of
from ..model.samples import Threshold
from ..render.views.view import UNNAMED
from ..statistics import CONTRASTS
from ..statistics.user_function import name_functions
from .analysis import NO_DATASET, Analysis
from .inputs import group_from

_COLUMNS = ("paired_with", "cluster", "strata", "detected", "weights", "count", "time")
_KEYS = tuple(AnalysisKeys.model_fields)


def analyze(
    values: ArrayLike,
    statistic: str | Callable[..., Any] = "mean",
    level: float = 0.95,
    side: Side = "two-sided",
    resamples: int = 9999,
    seed: int = 1,
    methods: Sequence[str] | None = None,
    *,
    recommend: str | None = None,
    margin: float | None = None,
    trim: float = 0.1,
    paired_with: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
    contrast: str = "difference",
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    block: int | Literal["auto"] | None = None,
    detected: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    count: ArrayLike | None = None,
    time: ArrayLike | None = None,
    threshold: float | Sequence[float] | None = None,
    better: Better | None = None,
    judge: Judge = "interval",
    min_values: int | None = None,
    cross_check: bool | None = None,
    threads: int | None = None,
) -> Analysis:
    """Estimate a statistic, with confidence intervals and a recommendation among them.

    Every array has an entry for each of `values`. Series are matched by their index, and other
    arrays by position. A row with a missing entry is left out, with a note; but a missing weight
    or count is an error.

    Parameters
    ----------
    values : list, array or Series
        The measurements. A non-detect stands as its detection limit.
    statistic : str or function
        A name such as "mean", "median", "p95", "proportion", "slope" or "trend". Or a function
        that makes a number of one array, or of two with `paired_with`; if it takes `axis`, it gets
        many resamples at once.
    level : float
        The confidence level, from 0.5 to under 1.
    side : "two-sided", "upper" or "lower"
        Which limits to give.
    resamples : int
        How many to draw. More are drawn where a limit is too close to call.
    seed : int
        With the data, it decides every digit.
    methods : list of str, optional
        The intervals to compute; by default, all that apply. With a single one the comparison of
        methods and the cross-check are skipped, which is the fast way to run many analyses.
    recommend : str, optional
        The method of the headline interval, or "proucl" for ProUCL's choice.
    margin : float, optional
        Also give the chance that the estimate is off by more than this.
    trim : float
        The share that "trimmed_mean" cuts from each end.
    paired_with : array, optional
        The second column, for a statistic of pairs.
    baseline : array, optional
        The values of a second, independent group, of any length. It goes with no other array.
    contrast : "difference", "ratio" or "hedges_g"
        How `values` are held against `baseline`.
    cluster, strata : array, optional
        Labels of groups that are resampled whole, and of groups that are resampled apart.
    block : int or "auto", optional
        For a series in row order, the length of the blocks that are resampled.
    detected : array of bool, optional
        False where the value is only a detection limit.
    weights : array, optional
        Sampling or area weights.
    count : array of int, optional
        How many times each row occurred.
    time : array, optional
        Dates or numbers. They serve "trend" and "latest", and allow for serial dependence. By
        default, the index of `values` if that holds dates.
    threshold : float or (low, high), optional
        The level or the range against which a verdict is given. For a proportion, a share of one.
    better : "lower" or "higher", optional
        Which side is the good one. `side="upper"` implies "lower".
    judge : "interval", "estimate", "upper" or "lower"
        What is held against the threshold. A one-sided limit sets `side`.
    min_values : int, optional
        The fewest values for a verdict on the good side; by default 8 if `judge` is "interval".
    cross_check : bool, optional
        Repeat the intervals with SciPy; by default, up to 1,000 values.
    threads : int, optional
        The most threads to use; by default, all cores. It changes no digit.

    Returns
    -------
    Analysis
        The fields of a result in the JSON, with `best`, `replicates`, `to_frame` and `plot`.
        Unless its `status` is "ok", it has no intervals.

    Raises
    ------
    ManifestError
        If the arguments make no sense together.
    DataError
        If the values cannot be analysed.
    """
    arguments = locals()
    columns = {name: arguments[name] for name in _COLUMNS}
    given = [name for name, column in columns.items() if column is not None]
    if baseline is not None and given:
        raise ManifestError(
            f"baseline cannot go with {given[0]} here: use bootreport.report with compare."
        )
    name, second = _name_of(values), None
    if paired_with is not None:
        name, second = name or "values", _name_of(paired_with) or "paired_with"
    keys = keys_from_python({key: arguments.get(key) for key in _KEYS})
    given = given if baseline is None else ["compare"]
    identity = repr((keys, given, second, id(statistic)))
    dataset = _checked(_Settings(identity, statistic, keys, given, second))
    (definition,) = dataset.definitions()
    is_share = definition.binary and CONTRASTS[dataset.contrast].keeps_unit
    thresholds = () if threshold is None else (Threshold(_level(threshold, is_share)),)
    group = group_from(values, baseline, columns, definition, thresholds)

    always_compile()  # callers loop over this function
    thorough = dataset.methods is None or len(dataset.methods) > 1
    question = question_for(
        group, dataset, definition, detailed=thorough, cross_check=thorough, thorough=thorough
    )
    result = stages.analyse(group, question, threads)
    return Analysis.of(result, group, dataset, replace(UNNAMED, column=name) if name else UNNAMED)


@dataclass(frozen=True)
class _Settings:
    """The arguments that are not data. A loop of calls has them checked only once."""

    identity: str  # the rest as text, since they may not be hashable
    statistic: object = field(compare=False)
    keys: dict[str, Any] = field(compare=False)
    given: list[str] = field(compare=False)  # the keys of the columns that are set
    paired_with: str | None = field(compare=False)


@lru_cache(maxsize=4)
def _checked(settings: _Settings) -> Dataset:
    names = name_functions([settings.statistic], settings.paired_with is not None)
    keys = validated(AnalysisKeys, settings.keys | keys_from_python({"statistics": names}))
    if conflicts := list(analysis_conflicts(keys, settings.given)):
        raise ManifestError("\n".join(conflicts))
    return NO_DATASET.model_copy(update=vars(keys) | {"paired_with": settings.paired_with})


def _name_of(column: object) -> str:
    name = getattr(column, "name", None)
    return name if isinstance(name, str) else ""


def _level(threshold: Any, is_share: bool) -> Level:
    try:
        level = read_level(
            float(threshold) if np.ndim(threshold) == 0 else [float(end) for end in threshold]
        )
    except (TypeError, ValueError):
        raise ManifestError(
            f"threshold must be a finite number, or a range from low to high, not {threshold!r}."
        ) from None
    if is_share and max(map(abs, ends_of(level))) > 1:
        raise ManifestError(
            f"The threshold {Threshold(level)} is more than any proportion. Write 5% as 0.05."
        )
    return level
