"""The keys that say what to estimate and how."""

from typing import Literal

from ..results import Side
from .keys import Keys


class AnalysisKeys(Keys):
    statistics: tuple[str, ...] = ("mean",)
    level: float = 0.95
    side: Side = "two-sided"
    resamples: int = 9999
    seed: int = 1
    methods: tuple[str, ...] | None = None
    recommend: str | None = None
    margin: float | None = None
    trim: float = 0.1
    contrast: Literal["difference", "ratio"] = "difference"
    block: int | Literal["auto"] | None = None
    min_values: int = 8
    cross_check: bool | None = None

    def check_design(self, *, paired: bool, compared: bool, cluster: bool, strata: bool) -> None:
        """Raise ManifestError where these keys make no sense with the columns that were named."""
