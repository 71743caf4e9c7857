"""Time loading a CSV file beside pandas.read_csv, and exit non-zero if a clean one is too slow.

Usage: python benchmarks/loading.py [--rows N] [--repeats N]

Our time runs from the path to checked samples, and so includes hashing the file.
Times are the least CPU time of the repeats, with imports done beforehand.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bootreport.load import load_dataset, read_file
from bootreport.load.formats import forget_files
from bootreport.manifest import Dataset

TARGET = 1.5  # times pandas, for a clean file
TARGET_ROWS = 5_000_000


def cases(rows):
    """Yield a name, whether the file is clean, its columns, our keys and pandas' options."""
    rng = np.random.default_rng(1)
    values = rng.lognormal(1, 1, rows)
    rounded = values.round(4)
    sites = pa.array([f"site {number}" for number in range(50)]).take(rng.integers(0, 50, rows))
    yield "one column, all digits", True, {"x": values}, {}, {}
    yield "one column, four decimals", True, {"x": rounded}, {}, {}
    yield "one column, whole numbers", True, {"x": (100 * values).astype(int)}, {}, {}
    yield "three columns", True, {"n": np.arange(rows), "site": sites, "x": rounded}, {}, {}
    yield "50 groups", False, {"site": sites, "x": rounded}, {"by": ["site"]}, {}
    gaps = pa.array(rounded, mask=rng.random(rows) < 0.01)
    yield "1% missing", False, {"site": sites, "x": gaps}, {}, {}
    commas = pc.replace_substring(pa.array(rounded).cast(pa.string()), ".", ",")
    yield "decimal commas", False, {"site": sites, "x": commas}, {}, {"sep": ";", "decimal": ","}


def load(dataset):
    forget_files()
    return load_dataset(dataset, read_file(dataset.file))


def seconds(call, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=TARGET_ROWS)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    missed = False
    print(f"{f'{options.rows:,} rows':28}{'bootreport':>12}{'pandas':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for name, clean, columns, keys, peer_options in cases(options.rows):
            style = pyarrow.csv.WriteOptions(
                delimiter=peer_options.get("sep", ","), quoting_style="none"
            )
            pyarrow.csv.write_csv(pa.table(columns), path, write_options=style)
            dataset = Dataset(id="benchmark", file=path, column="x", **keys)
            ours = seconds(partial(load, dataset), options.repeats)
            theirs = seconds(partial(pd.read_csv, path, **peer_options), options.repeats)
            slow = clean and options.rows >= TARGET_ROWS and ours > TARGET * theirs
            missed |= slow
            remark = f"  over the target of {TARGET}" if slow else ""
            print(f"{name:28}{ours:>10.3f} s{theirs:>8.3f} s{ours / theirs:>8.2f}{remark}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
