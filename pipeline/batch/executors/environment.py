"""Settings of a whole process. They are for the command and its workers, not for a caller."""

import gc
import os
from contextlib import suppress
from pathlib import Path

_THREAD_POOLS = ("OPENBLAS", "MKL", "BLIS", "NUMEXPR")
_REUSED_BYTES = 16_000_000
_is_own = False


def claim_process() -> None:
    """Set up the command's own process. Call before NumPy is imported."""
    global _is_own
    _is_own = True
    _limit_thread_pools()
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # or it reads every installed package's metadata
    tune_memory()


def is_own_process() -> bool:
    return _is_own


def _limit_thread_pools() -> None:
    """Call before NumPy is imported. A run shares out the cores, and pools would crowd them."""
    for pool in _THREAD_POOLS:
        os.environ[f"{pool}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"


def prepare_environment(cores: int = 1) -> None:
    """Call in a worker, before it imports anything heavy."""
    _limit_thread_pools()
    os.environ["OMP_NUM_THREADS"] = str(cores)  # Arrow parses a large file on so many
    # Where HarfBuzz cannot subset fonts, fontTools does, and stamps each with this or the time.
    os.environ["SOURCE_DATE_EPOCH"] = "0"
    choose_cache_folders()


def choose_cache_folders() -> None:
    with suppress(OSError):
        caches = _cache_home()
        os.environ["XDG_CACHE_HOME"] = str(caches)  # fontconfig and Numba look here
        os.environ["MPLCONFIGDIR"] = str(caches / "matplotlib")


def tune_memory() -> None:
    """Look for garbage rarely, and never among what exists now: most of what imports make lives."""
    gc.freeze()
    gc.set_threshold(250_000, 3, 3)
    # Once glibc has freed a block, it reuses memory for those up to that size; see mallopt(3).
    # Otherwise each temporary array comes fresh from the system, a page fault at a time.
    bytes(_REUSED_BYTES)


def _cache_home() -> Path:
    """Return the user's cache folder or, if that is read-only, a private one that lasts."""
    import tempfile

    with suppress(OSError, RuntimeError):
        usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        usual.mkdir(parents=True, exist_ok=True)
        if os.access(usual, os.W_OK):
            return usual
    if hasattr(os, "getuid"):
        spare = Path(tempfile.gettempdir(), f"bootreport-cache-{os.getuid()}")
        with suppress(OSError):
            spare.mkdir(mode=0o700, exist_ok=True)
            if spare.lstat().st_uid == os.getuid():  # anyone may have made a folder of that name
                return spare
    return Path(tempfile.mkdtemp(prefix="bootreport-cache-"))
