"""One definition for each statistic and contrast.

Any module here that lists `DEFINITIONS` adds them to the catalogue. A manifest is checked against
it on every run, so these modules leave Numba and SciPy's subpackages to be imported on first use.
"""

import pkgutil
import re
from importlib import import_module

from ..errors import ManifestError, did_you_mean
from .definitions import Contrast, Statistic
from .percentiles import percentile
from .trimmed_mean import TRIMMED_MEAN, USUAL_TRIM, trimmed_mean
from .user_function import FunctionName

__all__ = ["CONTRASTS", "STATISTICS", "Contrast", "Statistic", "contrast_named", "statistic_named"]

_DEFINITIONS = [
    definition
    for module in pkgutil.iter_modules(__path__)
    for definition in getattr(import_module(f".{module.name}", __name__), "DEFINITIONS", ())
]
STATISTICS = {each.name: each for each in _DEFINITIONS if isinstance(each, Statistic)}
CONTRASTS = {each.name: each for each in _DEFINITIONS if isinstance(each, Contrast)}


def statistic_named(name: str, trim: float = USUAL_TRIM) -> Statistic:
    """Look up a listed statistic, or define a percentile such as `p90` or `p99.5`."""
    if isinstance(name, FunctionName):
        return name.definition
    if name == TRIMMED_MEAN.name:
        return trimmed_mean(trim)
    if name in STATISTICS:
        return STATISTICS[name]
    if (match := re.fullmatch(r"p(\d+(?:\.\d+)?)", name)) is None:
        known = [*sorted(STATISTICS), "p90"]
        raise ManifestError(
            f'"{name}" is not a statistic.{did_you_mean(name, known)}'
            f" Choose from {', '.join(known)} (any percentile)."
        )
    if not 0 < float(match[1]) < 100:
        raise ManifestError(f'"{name}" is not a percentile: choose one between p0 and p100.')
    return percentile(name, float(match[1]))


def contrast_named(name: str) -> Contrast:
    if name not in CONTRASTS:
        raise ManifestError(
            f'"{name}" is not a contrast.{did_you_mean(name, CONTRASTS)}'
            f" Choose from {', '.join(CONTRASTS)}."
        )
    return CONTRASTS[name]
