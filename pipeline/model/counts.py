"""Rows that each stand for several equal values."""

from dataclasses import replace

import numpy as np

from ..errors import DataError
from .samples import Sample

MAX_EXPANDED = 10_000_000

# Up to either size, plain rows cost no more than their counts do, and every method can take them.
_FEW_VALUES = 5000
_FEW_REPEATS = 100
_ORIGINS = {"rows", "names", "counts"}  # columns in which equal rows may differ


def cheapest_form(sample: Sample, expand: bool = False) -> Sample:
    """Expand counts to a row for each value if those are few or needed, or else merge equal rows.

    Expanded rows keep a count of one, to show that their order means nothing.
    """
    if (counts := sample.counts) is None:
        return sample
    if not expand and sample.size > _FEW_VALUES:
        merged = _merged(sample)
        if sample.size > min(_FEW_REPEATS * len(merged.values), MAX_EXPANDED):
            return merged
    elif sample.size > MAX_EXPANDED:
        raise DataError(
            f"The counts add up to {sample.size:,}. Blocks, trends and your own function need a row"
            f" for each, and take at most {MAX_EXPANDED:,}."
        )
    rows = np.arange(len(counts)).repeat(counts)
    return replace(sample.take(rows), counts=np.ones_like(rows))


def _merged(sample: Sample) -> Sample:
    assert sample.counts is not None
    columns = (column for name, column in sample.columns.items() if name not in _ORIGINS)
    keys = [key for column in columns for key in np.atleast_2d(column)]
    order = np.lexsort(keys[::-1])
    starts = run_starts(*(key[order] for key in keys))
    return replace(sample.take(order[starts]), counts=np.add.reduceat(sample.counts[order], starts))


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """Return the rows that differ from the one before in any column, and the first."""
    changes = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return np.flatnonzero(np.append(True, changes))
