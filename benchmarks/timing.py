"""How the benchmarks time a call or a process."""

import os
import shutil
import subprocess
import time

# An installed program has its bytecode, so let a first run write it.
AS_INSTALLED = {key: text for key, text in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}


def has_r(setup):
    """Say whether R is installed and can run `setup`, which loads what a peer needs."""
    probe = ["Rscript", "-e", setup]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


def least_seconds(call, budget=0.2, clock=time.perf_counter):
    """Give the best of as many calls as fit in the budget."""
    times = []
    while sum(times) < budget:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)
