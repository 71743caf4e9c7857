"""Whom a run tells how it is going."""

from pathlib import Path

from .outcome import DatasetOutcome


class Watcher:
    """Hears everything and does nothing. The command's subclasses print."""

    def waiting(self, folder: Path) -> None:
        """Another run holds the output folder."""

    def begun(self, datasets: int) -> None:
        """This run now holds it."""

    def working(self, shares: dict[str, float]) -> None:
        """These datasets are under way, and each is so far along."""

    def settled(self, name: str, outcome: DatasetOutcome) -> None:
        """A dataset has been built, has failed, or needs nothing."""
