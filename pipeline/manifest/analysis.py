"""The keys that say what to estimate and how."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import StrictBool, StrictInt, WrapValidator, field_validator, model_validator

from ..errors import ManifestError
from ..model.results import Better, Judge, Side
from ..statistics import STATISTICS, Statistic, contrast_named, statistic_named
from ..statistics.contrasts import DIFFERENCE
from ..statistics.question import Question
from ..statistics.trimmed_mean import USUAL_TRIM
from ..statistics.user_function import FunctionName
from .keys import Keys

MOST_RESAMPLES = 10_000_000
_FEWEST_IN_A_TAIL = 2  # so that a limit is never simply the most extreme resample

# Validation would turn the name of a user's function into a plain string.
StatisticName = Annotated[
    str,
    WrapValidator(
        lambda name, validate: name if isinstance(name, FunctionName) else validate(name)
    ),
]


class AnalysisKeys(Keys):
    statistics: tuple[StatisticName, ...] = ("mean",)
    level: float = 0.95
    side: Side = "two-sided"
    resamples: int = 9999
    seed: int = 1
    methods: tuple[str, ...] | None = None
    recommend: str | None = None
    margin: float | None = None
    trim: float = USUAL_TRIM
    contrast: str = DIFFERENCE.name
    block: StrictInt | Literal["auto"] | None = None
    min_values: int = 8
    cross_check: StrictBool | None = None
    better: Better | None = None
    judge: Judge = "interval"
    simultaneous: StrictBool = False

    @property
    def good_side(self) -> Better | None:
        return self.better or ("lower" if self.side == "upper" else None)

    def definitions(self) -> list[Statistic]:
        return [statistic_named(name, self.trim) for name in self.statistics]

    def question(self, statistic: Statistic, compared: bool = False) -> Question:
        methods = self.methods
        if methods and self.recommend:
            from .methods import with_candidates

            methods = with_candidates(methods, self.recommend)
        return Question(
            statistic,
            contrast_named(self.contrast) if compared else None,
            level=self.level,
            side=self.side,
            resamples=self.resamples,
            seed=self.seed,
            block=self.block,
            methods=methods,
            recommend=self.recommend,
            margin=self.margin,
            min_values=self.min_values,
            better=self.good_side,
            judge=self.judge,
        )

    def check_design(
        self,
        *,
        paired: bool,
        compared: bool,
        cluster: bool,
        strata: bool,
        weighted: bool = False,
    ) -> None:
        """Raise ManifestError where these keys make no sense with the columns named."""
        questions = [self.question(each, compared) for each in self.definitions()]
        if self.block and (cluster or strata):
            raise ManifestError(
                "block resamples one series in its order, so it cannot go with cluster or strata."
                " Remove one of them."
            )
        for question in questions:
            _check_columns(question.statistic, paired, weighted)
            _check_contrast(question)
            if question.statistic.timed and (compared or cluster or strata):
                raise ManifestError(
                    f'"{question.statistic.name}" describes one series, so it cannot go with'
                    " compare, cluster or strata. Use by for a trend in each group."
                )
        if self.contrast != DIFFERENCE.name and not compared:
            raise ManifestError("contrast needs groups to compare: add compare and baseline.")
        if self.methods or self.recommend:
            from .methods import check_methods

            independent = not (cluster or strata or self.block or weighted)
            check_methods(self.methods or (), self.recommend, questions, independent)

    @model_validator(mode="before")
    @classmethod
    def _implied_by_judge(cls, keys: Any) -> Any:
        """A rule that names its own number needs that limit, and no least number of values."""
        if not isinstance(keys, dict) or (judge := keys.get("judge")) in (None, "interval"):
            return keys
        if judge in ("upper", "lower"):
            if keys.get("side", judge) not in (judge, "two-sided"):
                raise ValueError(f'judge = "{judge}" takes the {judge} limit. Remove `side`.')
            keys = keys | {"side": judge}
        return {"min_values": 1} | keys

    @field_validator("contrast")
    @classmethod
    def _known_contrast(cls, name: str) -> str:
        return contrast_named(name).name

    @field_validator("statistics")
    @classmethod
    def _known_statistics(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return known_statistics(names)

    @field_validator("methods")
    @classmethod
    def _known_methods(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if names is None:
            return None
        from .methods import known_method

        return _distinct(tuple(map(known_method, names)), "method")

    @field_validator("recommend")
    @classmethod
    def _known_method(cls, name: str | None) -> str | None:
        if name is None:
            return None
        from .methods import known_recommendation

        return known_recommendation(name)

    @field_validator("level")
    @classmethod
    def _usable_level(cls, level: float) -> float:
        if 0.5 <= level < 1:
            return level
        meant = level / 100 if 50 <= level < 100 else 1 - level if 0 < level < 0.5 else 0.95
        raise ValueError(
            f"The level must be at least 0.5 and under 1, not {level:g}."
            f" For {100 * meant:g}% confidence write {meant:g}."
        )

    @field_validator("resamples")
    @classmethod
    def _bearable_resamples(cls, resamples: int) -> int:
        if resamples > MOST_RESAMPLES:
            raise ValueError(f"{resamples:,} resamples are over the limit of {MOST_RESAMPLES:,}.")
        return resamples

    @field_validator("margin")
    @classmethod
    def _positive_margin(cls, margin: float | None) -> float | None:
        if margin is not None and margin <= 0:
            raise ValueError(f"The margin must be more than zero, not {margin:g}.")
        return margin

    @field_validator("trim")
    @classmethod
    def _usable_trim(cls, trim: float) -> float:
        if not 0 <= trim < 0.5:
            raise ValueError(f"trim is the share cut from each end, under 0.5; not {trim:g}.")
        return trim

    @field_validator("block", mode="before")
    @classmethod
    def _usable_block(cls, block: Any) -> Any:
        if block is None or block == "auto":
            return block
        if isinstance(block, bool) or not hasattr(block, "__index__") or block < 1:
            raise ValueError(f'block must be a whole number of rows or "auto", not {block!r}.')
        return int(block)

    @field_validator("min_values")
    @classmethod
    def _usable_minimum(cls, count: int) -> int:
        if count < 1:
            raise ValueError(f"min_values must be at least 1, not {count}.")
        return count

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        tail = self.question(STATISTICS["mean"]).tail
        if tail >= 0.5:
            raise ValueError("A one-sided bound needs a level over 0.5.")
        needed = fewest_resamples(tail)
        if self.resamples < needed:
            raise ValueError(
                f"{self.resamples} resamples cannot resolve a level of {100 * self.level:.10g}%:"
                f" it needs at least {needed}. Raise resamples or lower level."
            )
        return self


def known_statistics(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        statistic_named(name)
    return _distinct(names, "statistic")


def fewest_resamples(tail: float) -> int:
    return math.ceil(round(_FEWEST_IN_A_TAIL / tail, 3)) - 1


def _check_columns(statistic: Statistic, paired: bool, weighted: bool) -> None:
    if statistic.paired and not paired:
        raise ManifestError(f'"{statistic.name}" needs a second column: add paired_with.')
    if paired and not statistic.paired:
        of_pairs = ", ".join(name for name, each in STATISTICS.items() if each.paired)
        raise ManifestError(
            f'"{statistic.name}" is a statistic of one column, but paired_with names a second.'
            f" Remove paired_with, or choose statistics from {of_pairs}."
        )
    if weighted and not statistic.weighable:
        raise ManifestError(
            f'"{statistic.name}" cannot take weights. Choose another statistic, or remove weights.'
        )


def _check_contrast(question: Question) -> None:
    if (contrast := question.contrast) is None:
        return
    if not contrast.suits(question.statistic):
        raise ManifestError(
            f'The contrast "{contrast.name}" has no meaning for "{question.statistic.name}":'
            ' use contrast = "difference".'
        )
    if question.block and not contrast.takes_blocks:
        raise ManifestError(
            f'The contrast "{contrast.name}" cannot go with block. Remove one of them.'
        )


def _distinct(names: tuple[str, ...], noun: str) -> tuple[str, ...]:
    if not names:
        raise ValueError(f"Name at least one {noun}.")
    return tuple(dict.fromkeys(names))
