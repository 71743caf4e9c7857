"""Resampling: statistics, designs, kernels and the jackknife."""

from .distribution import Distribution
from .resampling import bootstrap, estimate, layouts_for
from .streams import Stream

__all__ = ["Distribution", "Stream", "bootstrap", "estimate", "layouts_for"]
