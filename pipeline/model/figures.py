"""Data reduced to what the pages show: a few hundred numbers, however large the sample."""

from __future__ import annotations

from dataclasses import dataclass

from .samples import Bools, Floats, Group, Times

Range = tuple[float, float]


@dataclass(frozen=True)
class Histogram:
    edges: Floats
    densities: Floats  # per unit, or per factor of ten where the bins are logarithmic
    p90: float
    logarithmic: bool = False
    discrete: bool = False  # one bin for each possible value
    censored: Floats | None = None  # the part of each density that stands at a laboratory's limit
    outside: int = 0  # values too far out to be drawn


@dataclass(frozen=True)
class Points:
    x: Times
    y: Floats
    total: int  # before thinning
    hollow: Bools | None = None  # known only by a laboratory's limit


@dataclass(frozen=True)
class Band:
    """A fitted line, with its confidence limits at each `x`."""

    x: Times
    middle: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class QuantilePlot:
    points: Points  # normal scores across, sorted values up
    line: tuple[float, float]  # intercept and slope, through the quartiles
    logarithmic: bool  # the values are natural logarithms


@dataclass(frozen=True)
class DotColumns:
    """Clusters or strata, numbered across from zero in order of stratum and then of mean."""

    points: Points
    names: tuple[str, ...]  # of the columns, where they are known
    strata: tuple[tuple[str, int], ...]  # each one's name, and how many clusters it holds
    total: int  # columns, before thinning


@dataclass(frozen=True)
class Extent:
    """What a reviewer's summary says of a sample."""

    detects: Range | None
    detection_limits: Range | None
    largest: str | None  # the sample that holds the largest detect
    largest_row: int | None


@dataclass(frozen=True)
class FigureData:
    """Every result has the first two. The rest are for those that get full pages."""

    listed: Group  # with only the rows that the report lists
    extent: Extent
    data: Histogram | None = None
    differences: bool = False  # `data` and `quantiles` are of the differences within pairs
    replicates: Histogram | None = None
    quantiles: QuantilePlot | None = None
    sides: tuple[Points, ...] = ()  # evenly spaced values: the group's, then its baseline's
    pairs: Points | None = None  # the second column across, the first up
    band: Band | None = None  # over the pairs or the series
    series: tuple[Points, ...] = ()  # time, or position in the file, across; as `sides`
    columns: DotColumns | None = None
