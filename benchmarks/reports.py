"""Time whole `bootreport` processes, with the full default report, beside bare baselines.

CPU time counts every worker. Memory is the peak of the largest process.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

BASELINES = Path(__file__).resolve().parent / "baselines"
BOOTREPORT = [sys.executable, "-m", "bootreport"]
CASES = ("one", "forty", "large", "rerun", "help", "html", "scale")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.megabytes:.0f}"


def cost_of(command):
    # An installed program has its bytecode, so let the first, untimed run write it.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command[:6]))} failed:\n{log.read().decode()}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def median_costs(commands, repeats):
    """The commands take turns, so that a busy spell falls on all of them alike."""
    rounds = [[astuple(cost_of(command)) for command in commands] for _ in range(repeats)]
    return [
        Cost(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    ]


class Workload:
    """Generated lognormal datasets of the given sizes, and the commands that report on them."""

    def __init__(self, folder, sizes):
        self.folder = folder
        self.files = [folder / f"d{number:03}.csv" for number in range(len(sizes))]
        folder.mkdir()
        draw = random.Random(1)
        for file, size in zip(self.files, sizes, strict=True):
            values = (f"{draw.lognormvariate(1, 0.8):.4f}\n" for _ in range(size))
            file.write_text("value\n" + "".join(values))
        entries = (f'[[dataset]]\nid = "{f.stem}"\nfile = "{f.name}"\n' for f in self.files)
        (folder / "manifest.toml").write_text(
            '[defaults]\nstatistics = ["lognormal_mean"]\n' + "".join(entries)
        )

    def ours(self, *options):
        manifest, out = self.folder / "manifest.toml", self.folder / "ours"
        return [*BOOTREPORT, "run", manifest, "--out", out, *options]

    def script(self, script):
        return [sys.executable, script, self.folder / "script", *self.files]

    def r_markdown(self, document):
        render = (
            "a <- commandArgs(TRUE); rmarkdown::render(a[1], params = list(file = a[2]),"
            " output_dir = a[3], intermediates_dir = tempdir(), quiet = TRUE)"
        )
        copy = shutil.copy(document, self.folder)
        return ["Rscript", "-e", render, copy, self.files[0], self.folder / "r"]


def has_r_markdown():
    probe = ["Rscript", "-e", "library(boot); stopifnot(rmarkdown::pandoc_available())"]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


def compare(work, ours, name, theirs, repeats):
    our, their = median_costs([ours, theirs], repeats)
    print(f"| {work} | {our} | {name} | {their} | {their.wall / our.wall:.2f}x |", flush=True)


def measure(options, scratch):
    sizes = random.Random(2).choices(range(20, 301), k=40)
    one = Workload(scratch / "one", [55])
    forty = Workload(scratch / "forty", sizes)
    large = Workload(scratch / "large", [50_000])
    pandas = ("import pandas", [sys.executable, "-c", "import pandas"])
    cases, repeats = options.cases or CASES, options.repeats
    for untimed in (one.ours(), large.ours(), one.script(options.script)):
        cost_of(untimed)  # fills the caches of bytecode, kernels and fonts

    print(f"Medians of {repeats} runs on {os.cpu_count()} cores; times in seconds.\n")
    print("| Work | Wall | CPU | MB | Baseline | Wall | CPU | MB | Speed-up |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
    for case, work, load in (
        ("one", "One small report", one),
        ("forty", "40 datasets of 20-300 values", forty),
        ("large", "One dataset of 50,000 values", large),
    ):
        if case in cases:
            compare(work, load.ours("--force"), "script", load.script(options.script), repeats)
    if "rerun" in cases:
        cost_of(forty.ours())
        compare("40 datasets, nothing changed", forty.ours(), *pandas, 3 * repeats)
    if "help" in cases:
        compare("`--help`", [*BOOTREPORT, "--help"], *pandas, 3 * repeats)
    if "html" in cases and has_r_markdown():
        html = one.ours("--force", "--format", "html")
        compare("One small report, HTML", html, "R Markdown", one.r_markdown(options.rmd), repeats)
    elif "html" in cases:
        print("| One small report, HTML | | | | skipped: no R with boot and rmarkdown | | | | |")
    if "scale" in cases:
        many = Workload(scratch / "many", sizes * 10)
        few, more = median_costs([forty.ours("--force"), many.ours("--force")], 1)
        print("\n| Datasets | Wall | CPU | MB | Wall for each |\n|--:|--:|--:|--:|--:|")
        print(f"| 40 | {few} | {few.wall / 40:.3f} |\n| 400 | {more} | {more.wall / 400:.3f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--script",
        type=Path,
        default=BASELINES / "report.py",
        help="a Python baseline, called with an output folder and then the CSV files",
    )
    parser.add_argument(
        "--rmd",
        type=Path,
        default=BASELINES / "report.Rmd",
        help="an R Markdown baseline, with the CSV file as its parameter `file`",
    )
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        measure(options, Path(scratch))


if __name__ == "__main__":
    main()
