"""Bootstrap confidence intervals, from a manifest of datasets to HTML and PDF reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import BootreportError, DataError, ManifestError

if TYPE_CHECKING:
    from .api import Analysis, Report, analyze, report
    from .batch import Outcome, OutputError, run

__version__ = "0.3.0"
__all__ = [
    "Analysis",
    "BootreportError",
    "DataError",
    "ManifestError",
    "Outcome",
    "OutputError",
    "Report",
    "analyze",
    "report",
    "run",
]

_HOMES = dict.fromkeys(("analyze", "report", "Analysis", "Report"), ".api") | dict.fromkeys(
    ("run", "Outcome", "OutputError"), ".batch"
)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and a rerun with nothing to do stay quick.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]
