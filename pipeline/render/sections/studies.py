"""Moved to trial_design."""

from .trial_design import mismatches_in

__all__ = ["mismatches_in"]
