"""The manifest: its keys, and reading it from TOML."""

from .analysis_keys import AnalysisKeys
from .dataset import Dataset
from .reader import Manifest, read_keys, read_manifest
from .report_keys import ReportKeys
from .source_keys import SourceKeys

__all__ = [
    "AnalysisKeys",
    "Dataset",
    "Manifest",
    "ReportKeys",
    "SourceKeys",
    "read_keys",
    "read_manifest",
]
