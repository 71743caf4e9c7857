"""Settings that libraries read from the environment as they are imported."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")


def prepare_environment() -> None:
    """Call in a worker, before it imports anything heavy."""
    # The run shares out the cores itself. A library's own pool would crowd them.
    for pool in _THREAD_POOLS:
        os.environ[f"{pool}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # Where HarfBuzz cannot subset fonts, fontTools does, and stamps each with this or the time.
    os.environ["SOURCE_DATE_EPOCH"] = "0"
    # A notebook's backend may not be installed here, and matplotlib would refuse to load.
    os.environ.pop("MPLBACKEND", None)
    with suppress(OSError):
        cache = _cache_home()
        os.environ["XDG_CACHE_HOME"] = str(cache)  # fontconfig's
        os.environ["MPLCONFIGDIR"] = str(cache / "bootreport" / "matplotlib")


def _cache_home() -> Path:
    """The user's cache folder or, under a read-only home, a private one that outlasts the run."""
    with suppress(OSError, RuntimeError):
        usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        (usual / "bootreport").mkdir(parents=True, exist_ok=True)
        if os.access(usual, os.W_OK) and os.access(usual / "bootreport", os.W_OK):
            return usual
    if hasattr(os, "getuid"):
        spare = Path(tempfile.gettempdir(), f"bootreport-cache-{os.getuid()}")
        with suppress(OSError):
            spare.mkdir(mode=0o700, exist_ok=True)
            if spare.lstat().st_uid == os.getuid():  # anyone may have made a folder of that name
                return spare
    return Path(tempfile.mkdtemp(prefix="bootreport-cache-"))
