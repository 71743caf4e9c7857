"""What the analysis finds. Every number is a finite Python float or int, or None.

A `Result` is built up from `Described`, `Estimated`, `Judged` and `Checked`. Its fields stay
flat, and a function can ask for the part that it reads. The stages fill in messages, and leave the
fields of text beside them for `render.wording`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

from .messages import UNEXPORTED, Message, Note

if TYPE_CHECKING:
    from .figures import Band, FigureData
    from .samples import Floats

Side = Literal["two-sided", "upper", "lower"]
Better = Literal["lower", "higher"]
Family = Literal["normal", "lognormal", "gamma"]
Scheme = Literal["independent", "cluster", "strata", "block"]
Status = Literal["ok", "too_few", "constant", "not_detected", "unavailable"]
Judge = Literal["interval", "estimate", "upper", "lower"]
Level = float | tuple[float, float]  # a threshold: one number, or a range
Verdict = Literal[
    "below", "above", "within", "inconclusive", "too_few", "not_detected", "limit_too_high"
]
Standing = Literal["missed", "no_data", "withheld", "unsettled", "too_few", "met"]
Effect = Literal["lower", "higher", "unclear"]
CovariateKind = Literal["number", "category"]

_UNSOUND = ("outside_range", "broken_down")  # flaws that bar an interval from any say


def ends_of(level: Level) -> tuple[float, ...]:
    """Return a threshold's one number, or the two of its range."""
    return level if isinstance(level, tuple) else (level,)


@dataclass(frozen=True)
class Summary:
    """With non-detects these are Kaplan-Meier estimates, except the minimum and the maximum."""

    min: float
    q1: float
    median: float
    mean: float
    q3: float
    max: float
    sd: float | None
    p90: float
    below_limit: tuple[str, ...] = ()  # fields that are known only to lie below the value given
    above_limit: tuple[str, ...] = ()


@dataclass(frozen=True)
class Interval:
    """A limit is None where it is unbounded, undefined or not asked for."""

    lower: float | None
    upper: float | None
    lower_mc_error: float | None = None  # one standard error; None unless resampled
    upper_mc_error: float | None = None
    coverage: float | None = None  # share of simulated samples in which it held the truth
    reason: str | None = None  # its flaws in words: why a limit is missing or needs care
    rejected: bool = False  # the data contradict what the method assumes
    flaws: tuple[Message, ...] = field(default=(), metadata=UNEXPORTED)
    computed: bool = field(default=True, metadata=UNEXPORTED)  # if so, None means unbounded

    @property
    def bounds(self) -> tuple[float, float]:
        """Both limits, a missing one as an infinity."""
        return (
            -math.inf if self.lower is None else self.lower,
            math.inf if self.upper is None else self.upper,
        )

    @property
    def sound(self) -> bool:
        return not self.rejected and not any(flaw.code in _UNSOUND for flaw in self.flaws)


@dataclass(frozen=True)
class DesignSummary:
    scheme: Scheme = "independent"
    clusters: int | None = None
    strata: int | None = None  # may come with clusters, which are then resampled within strata
    block_length: int | None = None
    shared: bool = False  # both sides of a comparison are drawn together
    serial: bool = False  # the limits allow for dependence in time

    @property
    def independent(self) -> bool:
        return self.scheme == "independent"


@dataclass(frozen=True)
class Covariate:
    """How a column was adjusted for."""

    column: str
    kind: CovariateKind
    labels: int | None = None  # that a category has in the two groups
    used: bool = True  # False if it is constant, or follows from the others


@dataclass(frozen=True)
class Comparison:
    """The two sides of a contrast. The result's own `n` and `summary` are the other group's."""

    contrast: str
    baseline: str
    baseline_n: int
    baseline_summary: Summary
    baseline_estimate: float | None
    group_estimate: float | None
    baseline_nondetects: int = 0
    baseline_overrange: int = 0
    matched: bool = False  # each subject has a value on both sides
    adjusted_for: tuple[Covariate, ...] = ()  # with any, the two estimates are adjusted too


@dataclass(frozen=True)
class Fit:
    family: Family
    test: str  # in words
    p_value: float
    rejected: bool
    tested_by: Message | None = field(default=None, metadata=UNEXPORTED)


@dataclass(frozen=True)
class Influence:
    """The value whose removal would move the estimate most."""

    value: float
    row: int | None
    estimate_without: float
    drives: bool
    detected: bool = True
    sample: str | None = None  # its name


@dataclass(frozen=True)
class Checks:
    skewness: float | None = None
    fits: tuple[Fit, ...] = ()  # families that could be tested
    influence: Influence | None = None
    autocorrelation: float | None = None  # of neighbouring rows, extreme values drawn in


@dataclass(frozen=True)
class Coverage:
    """Shares of simulated samples; the first three add up to one."""

    held: float
    too_low: float  # the whole interval lay under the truth
    too_high: float
    error: float  # standard error of `held`


@dataclass(frozen=True)
class CoverageCheck:
    populations: tuple[str, ...] = ()  # in words
    samples: int = 0
    methods: dict[str, Coverage] = field(default_factory=dict)
    skipped: str | None = None  # in words
    simulated: tuple[Message, ...] = field(default=(), metadata=UNEXPORTED)
    skipped_for: Message | None = field(default=None, metadata=UNEXPORTED)


@dataclass(frozen=True)
class PeerInterval:
    lower: float | None
    upper: float | None
    agrees: bool | None  # within Monte Carlo error; None where SciPy gave no answer


@dataclass(frozen=True)
class Decision:
    """How a result stands to its threshold."""

    threshold: Level
    reason: str = ""  # its grounds, in words
    # What single values say is None where they cannot be held against the threshold.
    maximum: float | None = None  # the largest detected value
    exceedances: int | None = None  # detected values over the threshold
    limits_over: int | None = None  # non-detects whose limit is over the threshold
    lower: float | None = None  # the limits judged: both, even where one side was asked for
    upper: float | None = None
    dissenting: tuple[str, ...] = ()  # sound methods that would give another verdict
    source: str | None = None  # of the threshold
    shortfalls: int | None = None  # values known to be under the threshold
    judge: Judge = "interval"
    judged: float | None = None  # the one number that decided, under a rule that names one
    grounds: Message | None = field(default=None, metadata=UNEXPORTED)

    @property
    def ends(self) -> tuple[float, ...]:
        return ends_of(self.threshold)


@dataclass(frozen=True)
class Suggestion:
    """What ProUCL's rules choose, and what bootreport would have."""

    method: str | None  # None where the rules suggest nothing
    own_method: str
    path: tuple[Note, ...]  # each step taken, with its tests of fit
    own_verdict: Verdict | None = None


# The four parts are never instantiated, and `init=False` and the like shorten the import.
@dataclass(frozen=True, kw_only=True, init=False, repr=False, eq=False)
class Described:
    """Which statistic of which group, and what its data look like."""

    group: dict[str, str]
    statistic: str
    n: int
    nondetects: int
    overrange: int = 0
    summary: Summary  # all NaN where the group's numbers are withheld
    unit: str | None = None  # of the data
    effective_n: float | None = None  # how many independent values would be as precise
    paired_summary: Summary | None = None  # of the second column
    paired_unit: str | None = None
    design: DesignSummary = DesignSummary()
    comparison: Comparison | None = None
    last_time: str | None = None  # the date of its latest value
    of_answer: bool = field(default=False, metadata=UNEXPORTED)  # a share under `success = "*"`

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(self.group.values())


@dataclass(frozen=True, kw_only=True, init=False, repr=False, eq=False)
class Estimated(Described):
    """The estimate, its intervals, and the cautions that go with them."""

    status: Status  # unless ok there are no intervals, and the first note says why
    level: float
    side: Side
    resamples: int
    family: int = 1  # how many intervals the level holds for at once
    estimate: float | None = None
    estimate_range: tuple[float | None, float | None] | None = None  # under censoring
    bootstrap_mean: float | None = None
    standard_error: float | None = None
    bias: float | None = None
    beyond_margin: float | None = None
    undefined_replicates: int = 0
    geometric_sd: float | None = None  # where logarithms are used
    intervals: dict[str, Interval] = field(default_factory=dict)
    recommended: str | None = None
    recommendation: str | None = None  # the reason, in words
    chosen_for: Message | None = field(default=None, metadata=UNEXPORTED)
    proucl: Suggestion | None = None
    notes: tuple[Note, ...] = ()
    # The replicates that are defined, sorted.
    replicates: Floats | None = field(default=None, repr=False, compare=False, metadata=UNEXPORTED)

    @property
    def best(self) -> Interval | None:
        """The recommended interval."""
        return None if self.recommended is None else self.intervals[self.recommended]

    def has_note(self, code: str) -> bool:
        return any(note.code == code for note in self.notes)


@dataclass(frozen=True, kw_only=True, init=False, repr=False, eq=False)
class Judged(Estimated):
    """What the estimate means, against a threshold or against no effect."""

    verdict: Verdict | None = None
    decision: Decision | None = None
    effect: Effect | None = None  # against the value that means no effect, where there is one
    better: Better | None = None
    standing: Standing | None = None  # None where no side is better, and nothing is amiss
    current: bool = True  # False for a period that is only history
    attention: bool | None = None


@dataclass(frozen=True, kw_only=True, init=False, repr=False, eq=False)
class Checked:
    """Tests of the assumptions, and second opinions on the intervals."""

    checks: Checks | None = None
    coverage_check: CoverageCheck | None = None
    cross_check: dict[str, PeerInterval] = field(default_factory=dict)  # by SciPy
    censored_means: dict[str, float] = field(default_factory=dict)  # "ros" and "lognormal_mle"


@dataclass(frozen=True, kw_only=True)
class Result(Checked, Judged):
    """One statistic of one group, with the results and the figures that are shown beside it."""

    change: Result | None = None  # of a current period, from the last before it that has data
    latest: Result | None = None  # of an average with a clear trend: the present level
    plain_mean: Result | None = None  # beside a mean that assumes a shape which the data lack
    unadjusted: Result | None = None  # beside an adjusted difference, from the same rows
    detailed: bool = field(default=False, metadata=UNEXPORTED)  # analysed for full pages
    band: Band | None = field(default=None, repr=False, compare=False, metadata=UNEXPORTED)
    figure_data: FigureData | None = field(
        default=None, repr=False, compare=False, metadata=UNEXPORTED
    )

    def updated(self, **changes: Any) -> Result:
        """Do as `dataclasses.replace`, which is slow with so many fields."""
        assert changes.keys() <= _FIELDS
        copy = object.__new__(Result)
        vars(copy).update(vars(self), **changes)
        return copy


_FIELDS = {each.name for each in fields(Result)}
