"""Data reduced to what the figures draw."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shapes:
    """Everything that one result's figures need."""
