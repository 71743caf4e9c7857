"""Time whole `bootreport` processes, with the full default report, beside bare baselines.

CPU time counts every worker. Memory is the peak of the largest process. The exit status is 1
where a target is missed.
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

from timing import AS_INSTALLED, has_r

BASELINES = Path(__file__).resolve().parent / "baselines"
BOOTREPORT = [sys.executable, "-m", "bootreport"]
USUAL_CASES = ("one", "first", "forty", "large", "groups", "rerun", "help", "html", "memory")
CASES = (*USUAL_CASES, "details", "scale", "split")  # these take about a minute each
MAX_MEGABYTES = 500
CACHES = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")


class FirstRun(list):
    """A command that finds no compiled kernels and no list of fonts, as in a new container."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.megabytes:.0f}"


def cost_of(command):
    if "--force" in command:  # or an index that comes out the same would not be made again
        shutil.rmtree(command[command.index("--out") + 1], ignore_errors=True)
    with tempfile.TemporaryFile() as log, tempfile.TemporaryDirectory() as empty:
        caches = dict.fromkeys(CACHES, empty) if isinstance(command, FirstRun) else {}
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, env=AS_INSTALLED | caches)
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


class Grouped(Workload):
    """One dataset of so many lognormal groups of 16, each judged against a threshold."""

    def __init__(self, folder, groups, keys=""):
        self.folder, self.files = folder, [folder / "sites.csv"]
        folder.mkdir()
        draw = random.Random(1)
        rows = (f"S{n // 16},{draw.lognormvariate(1, 0.8):.4f}\n" for n in range(16 * groups))
        self.files[0].write_text("site,value\n" + "".join(rows))
        (folder / "manifest.toml").write_text(
            '[[dataset]]\nid = "sites"\nfile = "sites.csv"\ncolumn = "value"\nby = ["site"]\n'
            f"threshold = 8\n{keys}\n"
        )

    def loop(self):
        return self.script(BASELINES / "groups.py")


class Pack(Workload):
    """The datasets of a workload as one file, split by region."""

    def __init__(self, folder, workload):
        self.folder = folder
        folder.mkdir()
        rows = (f"{f.stem},{x}\n" for f in workload.files for x in f.read_text().split()[1:])
        (folder / "all.csv").write_text("region,value\n" + "".join(rows))
        (folder / "manifest.toml").write_text(
            '[[dataset]]\nid = "pack"\nfile = "all.csv"\ncolumn = "value"\nsplit = "region"\n'
            'statistics = ["lognormal_mean"]\n'
        )


def compare(work, ours, name, theirs, repeats, target=None):
    """Print a row of the table, and yield what it misses."""
    our, their = median_costs([ours, theirs], repeats)
    lead = their.wall / our.wall
    print(f"| {work} | {our} | {name} | {their} | {lead:.2f}x | {target or ''} |", flush=True)
    if target and lead < target:
        yield f"{work}: {lead:.2f} times as fast as the {name}, for a target of {target}"


def measure(options, scratch):
    """Print the tables, and yield each target that is missed."""
    sizes = random.Random(2).choices(range(20, 301), k=40)
    one = Workload(scratch / "one", [55])
    forty = Workload(scratch / "forty", sizes)
    large = Workload(scratch / "large", [50_000])
    pandas = ("import pandas", [sys.executable, "-c", "import pandas"])
    cases, repeats = options.cases or USUAL_CASES, options.repeats
    for untimed in (one.ours(), large.ours(), one.script(options.script)):
        cost_of(untimed)  # fills the caches of bytecode, kernels and fonts

    print(f"Medians of up to {repeats} runs on {os.cpu_count()} cores; times in seconds.\n")
    print("| Work | Wall | CPU | MB | Baseline | Wall | CPU | MB | Speed-up | Target |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|--:|")
    for case, work, load, runs, target in (
        ("one", "One small report", one, repeats, 1.5),
        ("forty", "40 datasets of 20-300 values", forty, repeats, 3),
        ("large", "One dataset of 50,000 values", large, 1, None),
    ):
        if case in cases:
            script = load.script(options.script)
            yield from compare(work, load.ours("--force"), "script", script, runs, target)
    if "first" in cases:
        for work, load in (("One small report", one), ("50,000 values", large)):
            warm = load.ours("--force")
            yield from compare(f"{work}, empty caches", FirstRun(warm), "warm", warm, repeats)
    if "groups" in cases:
        load = Grouped(scratch / "groups", 3000)
        ours, work = load.ours("--force", "--format", "json"), "3,000 groups of 16, JSON"
        yield from compare(work, ours, "SciPy loop", load.loop(), repeats, 1.5)
    if "split" in cases:
        apart = Workload(scratch / "apart", (sizes * 3)[:100])
        ours, work = Pack(scratch / "pack", apart).ours("--force"), "100 parts and their overview"
        yield from compare(work, ours, "100 datasets", apart.ours("--force"), repeats)
    if "rerun" in cases:
        cost_of(forty.ours())
        yield from compare("40 datasets, nothing changed", forty.ours(), *pandas, repeats)
    if "help" in cases:
        yield from compare("`--help`", [*BOOTREPORT, "--help"], *pandas, repeats)
    if "html" in cases and has_r("library(boot); stopifnot(rmarkdown::pandoc_available())"):
        ours, theirs = one.ours("--force", "--format", "html"), one.r_markdown(options.rmd)
        yield from compare("One small report, HTML", ours, "R Markdown", theirs, repeats)
    elif "html" in cases:
        print("| One small report, HTML | | | | skipped: no R with boot and rmarkdown | | | | | |")

    alone = []
    if "memory" in cases:
        load = Grouped(scratch / "memory", 10_000)
        alone.append(("10,000 groups of 16, JSON", load.ours("--format", "json")))
    if "details" in cases:
        alone.append(("10,000 groups of 16, HTML and PDF", Grouped(scratch / "pdf", 10_000).ours()))
        load = Grouped(scratch / "details", 200, 'details = "all"')
        alone.append(("200 groups, each with full pages", load.ours()))
    if "scale" in cases:
        alone.append(("400 datasets", Workload(scratch / "many", sizes * 10).ours()))
    if alone:
        print("\n| Work | Wall | CPU | MB |\n|---|--:|--:|--:|")
    for work, command in alone:
        cost = cost_of(command)
        print(f"| {work} | {cost} |", flush=True)
        if cost.megabytes > MAX_MEGABYTES:
            yield f"{work}: {cost.megabytes:.0f} MB, for a target of {MAX_MEGABYTES}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", help=f"{', '.join(CASES)} (default: all but the last three)"
    )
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
        missed = list(measure(options, Path(scratch)))
    if missed:
        sys.exit("\n".join(["\nMissed:", *missed]))


if __name__ == "__main__":
    main()
