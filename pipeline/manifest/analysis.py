"""The old name of a module, until its importers have moved."""

from .analysis_keys import MOST_RESAMPLES as MOST_RESAMPLES
from .analysis_keys import AnalysisKeys as AnalysisKeys
from .analysis_keys import fewest_resamples as fewest_resamples
