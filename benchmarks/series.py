"""Time Sen's slope with its interval beside scipy.stats.theilslopes, in CPU seconds.

python benchmarks/series.py [--sizes N ...]

The rows are in random order, and dated to the day over ten years or to the second. Ten million,
with `--sizes 10000000`, take about a minute in all.
"""

import argparse
import time
from functools import partial

import numpy as np
from scipy import stats
from timing import least_seconds

import bootreport

LARGEST_FOR_SCIPY = 10_000  # it then needs 2 GB


timed = partial(least_seconds, budget=0.5, clock=time.process_time)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 1000, 10**4, 10**6])
    rng = np.random.default_rng(0)
    bootreport.analyze(rng.random(1000), "trend", time=np.arange(1000))
    print("| Rows | Dated to the | `trend` | `latest` | SciPy |\n|--:|---|--:|--:|--:|")
    for size in parser.parse_args().sizes:
        seconds = rng.integers(3650 * 86_400, size=size)
        values = seconds / 1e8 + rng.lognormal(size=size)
        for label, unit in (("day", "D"), ("second", "s")):
            dates = seconds.astype("datetime64[s]").astype(f"datetime64[{unit}]")
            ours = partial(bootreport.analyze, values, methods="sen", time=dates)
            cells = [f"{timed(partial(ours, name)):.3g}" for name in ("trend", "latest")]
            peer = partial(stats.theilslopes, values, dates.astype(float))
            cells.append(f"{timed(peer):.3g}" if size <= LARGEST_FOR_SCIPY else "")
            print(f"| {size:,} | {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
