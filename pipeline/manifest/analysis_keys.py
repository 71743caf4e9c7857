"""The keys that say what to estimate and how."""

import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainValidator, StrictBool, model_validator

from ..model.results import Better, Judge, Side
from ..statistics import Statistic, contrast_named, statistic_named
from ..statistics.contrasts import DIFFERENCE
from ..statistics.question import Question
from ..statistics.trimmed_mean import USUAL_TRIM
from .keys import Count, Keys, Listed

MOST_RESAMPLES = 10_000_000
_FEWEST_IN_A_TAIL = 2  # so that a limit is never simply the most extreme resample


def fewest_resamples(tail: float) -> int:
    return math.ceil(round(_FEWEST_IN_A_TAIL / tail, 3)) - 1


def _known_statistic(name: object) -> str:
    """Return the name itself, because that of a user's function carries its definition."""
    name = name if isinstance(name, str) else str(name)
    statistic_named(name)
    return name


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names:
        raise ValueError("Name at least one.")
    return tuple(dict.fromkeys(names))


Statistics = Annotated[
    Listed[Annotated[str, PlainValidator(_known_statistic)]], AfterValidator(_distinct)
]


class AnalysisKeys(Keys):
    statistics: Statistics = ("mean",)
    level: float = Field(
        default=0.95,
        ge=0.5,
        lt=1,
        description="Give from 0.5 to under 1. For 95% confidence write 0.95.",
    )
    side: Side = "two-sided"
    resamples: int = Field(
        default=9999,
        le=MOST_RESAMPLES,
        description="Give a whole number, up to the limit of 10,000,000.",
    )
    seed: int = 1
    methods: Annotated[Listed[str], AfterValidator(_distinct)] | None = None
    recommend: str | None = Field(default=None, min_length=1)
    margin: float | None = Field(default=None, gt=0)
    trim: float = Field(default=USUAL_TRIM, ge=0, lt=0.5)
    contrast: Annotated[str, AfterValidator(lambda name: contrast_named(name).name)] = (
        DIFFERENCE.name
    )
    block: Count | Literal["auto"] | None = Field(
        default=None, description='Give a whole number of rows, or "auto".'
    )
    min_values: int = Field(default=8, ge=1)
    cross_check: StrictBool | None = None
    better: Better | None = None
    judge: Judge = "interval"
    simultaneous: StrictBool = False

    @property
    def good_side(self) -> Better | None:
        return self.better or ("lower" if self.side == "upper" else None)

    def definitions(self) -> list[Statistic]:
        return [statistic_named(name, self.trim) for name in self.statistics]

    def question(self, statistic: Statistic, compared: bool = False, **more: Any) -> Question:
        methods = self.methods
        if methods and self.recommend:
            from .method_checks import with_candidates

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
            **more,
        )

    @model_validator(mode="before")
    @classmethod
    def _implied_by_judge(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Judging a limit sets `side`, and any rule but `interval` lifts `min_values`."""
        if (judge := keys.get("judge")) in (None, "interval"):
            return keys
        if judge in ("upper", "lower"):
            if keys.get("side", judge) not in (judge, "two-sided"):
                raise ValueError(f'judge = "{judge}" takes the {judge} limit. Remove `side`.')
            keys = keys | {"side": judge}
        return {"min_values": 1} | keys
