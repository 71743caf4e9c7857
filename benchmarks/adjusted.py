"""Time an adjusted difference at 13,000 rows, beside R's boot with lm.fit.

Times are CPU seconds on one core, for 9,999 resamples. bootreport's is that of a whole `report`,
with every interval and the unadjusted result. R's is scaled up from 199 resamples.
"""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import has_r, least_seconds

import bootreport

ROWS = 13_000
JOBS = {
    "A baseline": ["x0"],
    "A baseline and 4 regions": ["x0", "region"],
    "A baseline and 10 sites": ["x0", "site"],
    "Ten numbers": [f"x{at}" for at in range(10)],
    "A baseline, 10 sites and 50 blocks": ["x0", "site", "block"],
}
IN_R = """
d <- read.csv(commandArgs(TRUE)[1]); y <- d$y
x <- model.matrix(reformulate(c("arm", commandArgs(TRUE)[-1])), d)
refit <- function(rows, i) lm.fit(x[i, ], y[i])$coefficients[2]
cat(sum(system.time(boot::boot(y, refit, 199, strata = factor(d$arm)))[1:2]) * 9999 / 199)
"""


def trial() -> pd.DataFrame:
    generator = np.random.default_rng(0)
    columns = {f"x{at}": generator.normal(size=ROWS) for at in range(10)}
    for name, count in {"arm": 2, "region": 4, "site": 10, "block": 50}.items():
        columns[name] = [f"{name} {label}" for label in generator.integers(count, size=ROWS)]
    return pd.DataFrame(columns).assign(y=lambda rows: rows.x0 + generator.lognormal(size=ROWS))


def time_boot(path: Path, columns: list[str]) -> float | None:
    if not has_r("library(boot)"):
        return None
    command = ["Rscript", "-e", IN_R.strip().replace("\n", "; "), path, *columns]
    one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output(command, env=one_core))


def main() -> None:
    frame = trial()
    keys = {"column": "y", "compare": "arm", "baseline": "arm 0", "threads": 1}
    print("| Adjusted for | bootreport | R boot | Lead |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "trial.csv", index=False)
        for name, columns in JOBS.items():
            call = partial(bootreport.report, frame, adjust=columns, **keys)
            call(resamples=99)  # compiles
            ours = least_seconds(call, clock=time.process_time)
            theirs = time_boot(path, columns)
            peer = f"{theirs:.1f} | {theirs / ours:.0f}x" if theirs else "skipped: no R with boot |"
            print(f"| {name} | {ours:.2f} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
