"""The manifest: its keys, and reading it from TOML."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from .analysis import AnalysisKeys
from .presentation import PresentationKeys, ReportKeys
from .source import SourceKeys


class Dataset(SourceKeys, AnalysisKeys, PresentationKeys):
    """One report."""

    id: str


@dataclass(frozen=True)
class Manifest:
    path: Path
    report: ReportKeys
    datasets: tuple[Dataset, ...]


def read_manifest(path: Path) -> Manifest:
    """Read and validate a manifest. Paths come back absolute, and file patterns expanded."""
    tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    folder = path.resolve().parent
    datasets = (
        Dataset(**{**tables.get("defaults", {}), **keys, "file": folder / keys["file"]})
        for keys in tables["dataset"]
    )
    return Manifest(path, ReportKeys(**tables.get("report", {})), tuple(datasets))
