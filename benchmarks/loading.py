"""Time loading beside pandas, and exit non-zero if a clean file is too slow.

Usage: python benchmarks/loading.py [--rows N] [--repeats N] [--only WORDS]

Each side is a whole process: `bootreport check`, which hashes the files, accounts for every row and
forms the groups, beside a script that only reads. Times are the least wall time of the repeats.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from timing import AS_INSTALLED

TARGET = 1.5  # times pandas, for a clean file
TARGET_ROWS = 5_000_000
READ = "pd.read_csv('data-0.csv')"


class Case(NamedTuple):
    name: str
    columns: dict
    keys: dict = {}  # noqa: RUF012
    peer: str = READ
    clean: bool = False
    files: int = 1
    separator: str = ","


def plain_cases(rows, rng):
    values = rng.lognormal(1, 1, rows)
    rounded = values.round(4)
    sites = pa.array([f"site {number}" for number in range(50)]).take(rng.integers(0, 50, rows))
    yield Case("one column, all digits", {"x": values}, clean=True)
    yield Case("one column, four decimals", {"x": rounded}, clean=True)
    yield Case("one column, whole numbers", {"x": (100 * values).astype(int)}, clean=True)
    yield Case("three columns", {"n": np.arange(rows), "site": sites, "x": rounded}, clean=True)
    yield Case("50 groups", {"site": sites, "x": rounded}, {"by": ["site"]})
    yield Case("1% missing", {"site": sites, "x": pa.array(rounded, mask=rng.random(rows) < 0.01)})
    commas = pc.replace_substring(pa.array(rounded).cast(pa.string()), ".", ",")
    peer = "pd.read_csv('data-0.csv', sep=';', decimal=',')"
    yield Case("decimal commas", {"site": sites, "x": commas}, peer=peer, separator=";")


def dated_cases(rows, rng):
    """Yield a year of data: twice the rows in one file, and a fiftieth of them in a file a day."""
    weekly = {"time": "at", "period": "week"}
    weeks = ".groupby(pd.Grouper(key='at', freq='W')).size()"
    peer = "pd.read_csv('data-0.csv', parse_dates=['at'])" + weeks

    def year(count, unit):
        seconds = np.linspace(0, 365 * 86400 - 1, count).astype("timedelta64[s]")
        times = (np.datetime64("2026-01-01") + seconds).astype(f"datetime64[{unit}]")
        return {"at": times, "x": rng.lognormal(1, 1, count).round(4)}

    yield Case("dates, by week", year(2 * rows, "D"), weekly, peer)
    yield Case("times to the second, by week", year(2 * rows, "s"), weekly, peer)
    peer = "pd.concat(pd.read_csv(f'data-{n}.csv', parse_dates=['at']) for n in range(365))" + weeks
    keys = weekly | {"file": "data-*.csv", "combine": True}
    yield Case("365 daily files, by week", year(rows // 50, "s"), keys, peer, files=365)


def write(case, folder):
    table = pa.table(case.columns)
    style = pyarrow.csv.WriteOptions(delimiter=case.separator, quoting_style="none")
    ends = np.linspace(0, len(table), case.files + 1).astype(int)
    for number in range(case.files):
        part = table[ends[number] : ends[number + 1]]
        pyarrow.csv.write_csv(part, folder / f"data-{number}.csv", write_options=style)
    keys = {"id": "benchmark", "file": "data-0.csv", "column": "x"} | case.keys
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    (folder / "manifest.toml").write_text(f"[[dataset]]\n{lines}")
    return len(table)


def seconds(arguments, folder):
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=AS_INSTALLED, check=True, capture_output=True)
    return time.perf_counter() - start


def least_of_each(case, folder, repeats):
    """The two take turns, so that a busy spell falls on both alike."""
    ours = ["-m", "bootreport", "check", "manifest.toml"]
    theirs = ["-c", f"import pandas as pd; {case.peer}"]
    rounds = [(seconds(ours, folder), seconds(theirs, folder)) for _ in range(repeats)]
    return np.min(rounds, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=TARGET_ROWS)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--only", default="", help="run the cases whose names hold these words")
    options = parser.parse_args()
    print("| File | Rows | bootreport | pandas | Ratio |\n|---" + "|--:" * 4 + "|")
    missed = False
    rng = np.random.default_rng(1)
    for cases in (plain_cases, dated_cases):
        for case in cases(options.rows, rng):
            if options.only not in case.name:
                continue
            with tempfile.TemporaryDirectory() as folder:
                rows = write(case, Path(folder))
                ours, theirs = least_of_each(case, folder, options.repeats)
            slow = case.clean and rows >= TARGET_ROWS and ours > TARGET * theirs
            missed |= bool(slow)
            remark = f", over the target of {TARGET}" if slow else ""
            cells = f"{rows:,} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f}{remark}"
            print(f"| {case.name} | {cells} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
