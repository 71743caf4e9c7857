"""A Python caller's lists, arrays and Series, made into the samples that a file would give."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import DataError, ManifestError
from ..model.messages import Note, note
from ..model.samples import Bools, Floats, Group, Ints, Sample, Threshold, Times, stratum_sizes
from ..statistics import Statistic

_OFFSET = r"(\d[T ]\d[\d:.]*) ?(?:Z|[+-][\d:]+)$"  # from UTC, after a time of day


def group_from(
    values: Any,
    baseline: Any,
    columns: dict[str, Any],
    statistic: Statistic,
    thresholds: tuple[Threshold, ...],
) -> Group:
    """Make a group. Without `time`, dates in the index are the times, if each side has them."""
    dates, baseline_dates = _dates_in_index(values), _dates_in_index(baseline)
    if columns["time"] is None and (baseline is None or baseline_dates is not None):
        columns = columns | {"time": dates}
    if statistic.timed and columns["time"] is None:
        raise ManifestError(f'"{statistic.name}" needs the time of each value: add time.')
    sample, notes = _sample({"values": values, **columns}, statistic)
    if baseline is None:
        return Group(sample, thresholds=thresholds, notes=notes)
    times = None if dates is None else baseline_dates
    other, more = _sample({"baseline": baseline, "time": times}, statistic)
    return Group(sample, baseline=other, thresholds=thresholds, notes=notes + more)


def _sample(arguments: dict[str, Any], statistic: Statistic) -> tuple[Sample, tuple[Note, ...]]:
    """Make a sample of named columns, the values first, with a note on any rows left out."""
    first = next(iter(arguments))
    if arguments[first] is None:
        raise DataError(f"{first} holds no numbers.")
    given = _aligned({name: data for name, data in arguments.items() if data is not None})
    columns = {name: _READERS.get(name, _numbers)(name, data) for name, data in given.items()}
    values = columns[first]
    missing = np.zeros(len(values), bool)
    for name, column in columns.items():
        if len(column) != len(values):
            raise DataError(f"{name} has {len(column)} entries, but {first} has {len(values)}.")
        missing |= column < 0 if column.dtype.kind == "i" else np.isnan(column)
    rule = f"the {statistic.label} needs {statistic.domain.words}"
    _refuse(first, values, ~(statistic.domain.admits(values) | missing), rule)

    kept = ~missing
    for name in columns.keys() & {"weights", "count"}:
        kept &= columns[name] > 0
    if not kept.any():
        raise DataError(f"{first} holds no numbers.")
    flags = columns.get("detected")
    sample = Sample(
        values,
        paired=columns.get("paired_with"),
        detected=None if flags is None or flags.all() else flags != 0,
        clusters=columns.get("cluster"),
        strata=columns.get("strata"),
        weights=columns.get("weights"),
        counts=columns.get("count"),
        times=columns.get("time"),
    )
    if (sample.is_survey or statistic.summed) and not kept.all():
        design = (columns[name] >= 0 for name in columns.keys() & {"strata", "cluster", "count"})
        known = np.logical_and.reduce([np.ones_like(kept), *design])
        sizes = stratum_sizes(sample.strata, sample.clusters, columns.get("count"), known)
        sample = replace(sample, stratum_sizes=sizes)
    sample = sample if kept.all() else sample.take(kept)
    if sample.counts is not None:
        sample = replace(sample, counts=sample.counts.astype(np.int64))
    if not missing.any():
        return sample, ()
    count, total = int(missing.sum()), len(values)
    return sample, (note("missing_values", caution=False, count=count, total=total, name=first),)


def _dates_in_index(values: Any) -> Any:
    """Return the index of a Series or a DataFrame, if it has a date for every row."""
    if not _has_index(values):
        return None
    index = values.index
    dated = index.inferred_type in ("datetime64", "datetime", "date", "period")
    return index if dated and not index.hasnans else None


def _has_index(data: object) -> bool:
    pandas = sys.modules.get("pandas")  # a caller who has not imported it has no Series
    return pandas is not None and isinstance(data, pandas.Series | pandas.DataFrame)


def _aligned(arguments: dict[str, Any]) -> dict[str, Any]:
    """Match Series by their index. Only rows that share no label go by position."""
    series = {name: data for name, data in arguments.items() if _has_index(data)}
    first = next(iter(series), "")
    for name, data in series.items():
        index, other = series[first].index, data.index
        if other.equals(index) or len(other) != len(index):
            continue
        shared = other.isin(index)
        if shared.all() and other.is_unique:
            arguments = arguments | {name: data.loc[index]}
        elif shared.any() or not np.array_equal(other.argsort(), index.argsort()):
            raise DataError(
                f"{name} and {first} have different indexes, so it is not clear which rows belong"
                " together. Give them the same index, or pass .to_numpy() to match by position."
            )
    return arguments


def _numbers(name: str, data: Any) -> Any:
    pandas = sys.modules.get("pandas")
    try:
        if np.ma.isMaskedArray(data):
            data = np.ma.filled(data.astype(float), np.nan)
        array = np.asarray(data if hasattr(data, "__len__") else list(data))
        if array.dtype.kind == "O" and pandas:
            array = np.where(pandas.isna(array), np.nan, array)
        if array.dtype.kind == "m":
            raise TypeError("divide durations by their unit, such as pandas.Timedelta(hours=1)")
        if array.dtype.kind not in "biufO":
            raise TypeError(f"not {array.dtype.name.rstrip('0123456789')}")
        if array.dtype == np.float32:
            from ..load.readers.arrow import as_doubles  # slow to import

            array = as_doubles(array.ravel()).reshape(array.shape)
        numbers: Floats = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(
            f"{name} must be a list, array or Series of numbers: {error}."
            ' For a table, groups or text such as "<0.5", use bootreport.report.'
        ) from None
    if numbers.ndim != 1 and numbers.shape[1:] != (1,):
        raise DataError(f"{name} must be one column of numbers, not of shape {numbers.shape}.")
    numbers = numbers.reshape(-1)
    _refuse(name, numbers, np.isinf(numbers), "every value must be finite")
    return numbers


def _flags(name: str, data: Any) -> Any:
    numbers = _numbers(name, data)
    wrong = (numbers != 0) & (numbers != 1) & ~np.isnan(numbers)
    _refuse(name, numbers, wrong, "it takes True or False")
    return numbers


def _weights(name: str, data: Any) -> Any:
    numbers = _numbers(name, data)
    _refuse(name, numbers, ~(numbers >= 0), "each must be a number of zero or more")
    return numbers


def _counts(name: str, data: Any) -> Any:
    numbers = _weights(name, data)
    _refuse(name, numbers, (numbers % 1 != 0) | (numbers > 2**53), "each must be a whole number")
    return numbers


def _codes(name: str, labels: Any) -> Ints:
    import pandas as pd  # slow to import, and needed for labels alone

    if np.ndim(labels) != 1:
        raise DataError(f"{name} must hold a label for each value.")
    codes: Ints = pd.factorize(pd.Series(labels))[0]
    return codes


def _times(name: str, data: Any) -> Times:
    """Dates are taken by the local clock, and a period as its start, as in a table."""
    if not hasattr(data, "tz") and np.asarray(data).dtype.kind in "biufm":
        return np.asarray(_numbers(name, data))
    import pandas as pd

    try:
        times = pd.Series(data)
        if pd.api.types.infer_dtype(times) in ("integer", "floating", "mixed-integer-float"):
            return np.asarray(_numbers(name, times))
        if isinstance(times.dtype, pd.PeriodDtype):
            times = times.dt.start_time
        if times.dtype.kind != "M":
            times = times.astype("string").str.replace(_OFFSET, r"\1", regex=True)
        dates = pd.to_datetime(times, format="ISO8601")
    except (TypeError, ValueError, OverflowError):
        raise DataError(
            f"{name} must hold numbers, dates, or text such as 2026-03-31. Convert other text with"
            " pandas.to_datetime."
        ) from None
    return np.asarray(dates.dt.tz_localize(None))


_READERS = {
    "cluster": _codes,
    "strata": _codes,
    "detected": _flags,
    "weights": _weights,
    "count": _counts,
    "time": _times,
}


def _refuse(name: str, values: Floats, wrong: Bools, rule: str) -> None:
    if wrong.any():
        position = int(wrong.argmax())
        raise DataError(f"{name}[{position}] is {values[position]:g}, but {rule}.")
