"""Bootstrap confidence intervals, from a manifest of datasets to HTML and PDF reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import BootreportError, DataError, ManifestError, OutputError

if TYPE_CHECKING:
    from .api import Analysis, Report, analyze, report
    from .batch import Outcome, run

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


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and a rerun with nothing to do stay quick.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = ".batch" if name in ("run", "Outcome") else ".api"
    globals()[name] = getattr(import_module(home, __name__), name)
    return globals()[name]
