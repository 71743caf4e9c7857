"""The benchmarks run, also without a peer that is not installed."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from bootreport.statistics import STATISTICS

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize(
    ("rscript", "seconds"),
    [(None, None), ("exit 1", None), ("echo 2.5", 2.5)],
    ids=["no R", "R without boot", "R with boot"],
)
def test_r_boot_is_timed_only_where_it_is_installed(tmp_path, monkeypatch, rscript, seconds):
    if rscript:
        (tmp_path / "Rscript").write_text(f"#!/bin/sh\n{rscript}\n")
        (tmp_path / "Rscript").chmod(0o755)
    monkeypatch.syspath_prepend(BENCHMARKS)
    time_boot = runpy.run_path(str(BENCHMARKS / "adjusted.py"))["time_boot"]
    monkeypatch.setenv("PATH", str(tmp_path))
    assert time_boot(tmp_path / "trial.csv", ["x0"]) == seconds


def test_the_coverage_of_every_statistic_can_be_measured():
    script = [sys.executable, BENCHMARKS / "true_coverage.py", "alone / clusters"]
    table = subprocess.check_output([*script, "--share=0", "--jobs=1"], text=True)
    rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    coverage = {row[0]: float(row[2]) for row in rows if row[1:2] == ["recommended"]}
    for name in (name for name, statistic in STATISTICS.items() if not statistic.timed):
        assert coverage[f"{name} / alone / clusters"] > 80
