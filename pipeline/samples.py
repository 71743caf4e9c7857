"""What the load stage hands on: groups of numbers, with every row of the file accounted for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .results import Note

Floats: TypeAlias = "NDArray[np.float64]"
Ints: TypeAlias = "NDArray[np.int64]"
Bools: TypeAlias = "NDArray[np.bool_]"


@dataclass(frozen=True)
class Sample:
    """Finite values in file order. Every array has one entry for each value."""

    values: Floats  # a non-detect stands here as its limit
    rows: Ints | None = None  # as the user's editor numbers them; None outside a file
    paired: Floats | None = None
    detected: Bools | None = None  # None where every value is a detect
    clusters: Ints | None = None  # codes: equal for equal labels, not necessarily consecutive
    strata: Ints | None = None


@dataclass(frozen=True)
class Group:
    """The data behind one result for each statistic."""

    sample: Sample
    labels: dict[str, str] = field(default_factory=dict)  # `by` columns, then the `compare` one
    baseline: Sample | None = None
    baseline_label: str | None = None
    unit: str | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Exclusion:
    reason: str  # plain words, fit for a report
    count: int
    rows: tuple[int, ...]  # the first hundred


@dataclass(frozen=True)
class Rows:
    read: int
    used: int
    excluded: tuple[Exclusion, ...] = ()


@dataclass(frozen=True)
class Source:
    """A data file and how it was understood."""

    name: str  # without its folder, so that reports do not depend on where they were built
    sha256: str
    column: str  # as the file spells it
    rows: Rows
    reading: dict[str, str]  # in plain words, such as {"separator": "semicolon"}
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Loaded:
    source: Source
    groups: tuple[Group, ...]  # in order of appearance
