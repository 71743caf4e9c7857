import os

import pytest

# Tests run side by side, one to a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def _no_date_from_outside(monkeypatch):
    """Packaging tools set this, and it would put a date in every report."""
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
