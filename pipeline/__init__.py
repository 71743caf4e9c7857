"""Bootstrap confidence intervals, from a manifest of datasets to HTML and PDF reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import BootreportError, DataError, ManifestError

if TYPE_CHECKING:
    from .api import analyze
    from .batch import Outcome, OutputError, run

__version__ = "0.1.0"
__all__ = [
    "BootreportError",
    "DataError",
    "ManifestError",
    "Outcome",
    "OutputError",
    "analyze",
    "run",
]

_HOMES = {"analyze": ".api", "run": ".batch", "Outcome": ".batch", "OutputError": ".batch"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and a rerun with nothing to do stay quick.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]
