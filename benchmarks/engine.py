"""Time a BCa interval from 9,999 resamples for every statistic and design, beside other tools.

python benchmarks/engine.py [--sizes N ...] [--peers NAME ...] [--memory] [JOB ...]

Each time is the best of as many calls as fit in a fifth of a second, after compiling and importing.
On large samples the slow peers draw fewer resamples and skip BCa's jackknife, and their times are
scaled up. Unless jobs are named, it also times what non-detects add to a default analysis. The exit
status is 1 if a target is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from timing import AS_INSTALLED, least_seconds

import bootreport
from bootreport import stages
from bootreport.model.samples import Group, Sample
from bootreport.statistics import CONTRASTS, statistic_named
from bootreport.statistics.question import Question

RESAMPLES = 9999
FEWER_RESAMPLES = 99
LARGE = 1000
CELLS_IN_A_BATCH = 2_000_000  # SciPy is fastest, and fits in memory, in batches
LEADS_OVER_FOOSTRAP = {73: 1.5, 13_000: 3}
FURTHER_TURNS = 4
LEAD_WITH_AVX_512 = 4  # at the larger size
# Both tools draw a share as one binomial number, so only the fixed costs of their calls differ.
WITHOUT_TARGET = {"proportion"}
MOST_FOR_NONDETECTS = 2  # times the same analysis without them
# The peak does not depend on the number of resamples, and 9,999 would be 10¹¹ draws.
PEAK = """
import resource, sys, time, numpy as np, bootreport
values = np.random.default_rng(0).lognormal(size=10_000_000)
start = time.perf_counter()
bootreport.analyze(values, sys.argv[1], resamples=999, methods=["bca"])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Job:
    """Our keywords, and the same work as each peer's user would put it."""

    keys: dict
    function: Callable | None = None  # of `samples`, with an axis
    samples: tuple = ()
    paired: bool = False
    foostrap: dict = field(default_factory=dict)
    r: str | None = None  # of x, y and the rows i
    survey: str | None = None  # of a design d with the columns x and y


def mean_log(x, axis):
    return np.log(x).mean(axis)


def lognormal_mean(x, axis):
    logs = np.log(x)
    return np.exp(logs.mean(axis) + logs.var(axis) / 2)


def correlation(x, y, axis):
    x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
    return (x * y).sum(axis) / np.sqrt((x * x).sum(axis) * (y * y).sum(axis))


def spearman(x, y, axis):
    return correlation(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis)


def ratio(x, y, axis):
    return x.mean(axis) / y.mean(axis)


def slope(y, x, axis):
    x = x - x.mean(axis, keepdims=True)
    return (x * y).sum(axis) / (x * x).sum(axis)


def cohens_d(x, y, axis):
    return (x.mean(axis) - y.mean(axis)) / np.sqrt((x.var(axis) + y.var(axis)) / 2)


def weighted_median(x, w, axis):
    return np.quantile(x, 0.5, axis, weights=w, method="inverted_cdf")


def midrange(x, axis=None):
    return (x.min(axis) + x.max(axis)) / 2


def jobs(size):
    rng = np.random.default_rng(size)
    x = rng.lognormal(1, 0.8, size)
    y = x + rng.gamma(2, 2, size)
    events = (x > 4).astype(float)
    plots, halves = np.arange(size) // 5, np.arange(size) % 2
    totals = (np.bincount(plots, x), np.bincount(plots).astype(float))

    weights, counts = rng.uniform(1, 9, size), rng.integers(1, 20, size)
    survey = {"values": x, "weights": weights, "strata": plots % 3}

    def alone(name, function, **peers):
        return Job({"values": x, "statistic": name}, function, (x,), **peers)

    def pairs(name, function, **peers):
        keys = {"values": x, "statistic": name, "paired_with": y}
        return Job(keys, function, (x, y), paired=True, **peers)

    def quantile(name, q):
        foostrap = {"statistic": "quantile", "q": q}
        return alone(name, partial(np.quantile, q=q), foostrap=foostrap, r=f"quantile(x[i], {q})")

    return {
        "mean": alone("mean", np.mean, foostrap={"statistic": "mean"}, r="mean(x[i])"),
        "sd": alone("sd", partial(np.std, ddof=1), foostrap={"statistic": "std"}, r="sd(x[i])"),
        "variance": alone("variance", partial(np.var, ddof=1)),
        "cv": alone("cv", lambda x, axis: x.std(axis, ddof=1) / x.mean(axis)),
        "geometric_mean": alone("geometric_mean", lambda x, axis: np.exp(mean_log(x, axis))),
        "lognormal_mean": alone("lognormal_mean", lognormal_mean),
        "proportion": Job(
            {"values": events, "statistic": "proportion"},
            np.mean,
            (events,),
            foostrap={"statistic": "mean"},
        ),
        "median": quantile("median", 0.5),
        "p90": quantile("p90", 0.9),
        "iqr": alone("iqr", lambda x, axis: np.ptp(np.quantile(x, [0.25, 0.75], axis), axis=0)),
        "trimmed_mean": alone("trimmed_mean", partial(stats.trim_mean, proportiontocut=0.1)),
        "own function": alone(midrange, midrange),
        "mean_difference": pairs("mean_difference", lambda x, y, axis: (x - y).mean(axis)),
        "ratio_of_means": pairs("ratio_of_means", ratio, foostrap={"statistic": "ratio"}),
        "correlation": pairs("correlation", correlation, foostrap={"statistic": "pearson"}),
        "spearman": pairs("spearman", spearman),
        "two groups": Job(
            {"values": x, "baseline": y},
            lambda x, y, axis: x.mean(axis) - y.mean(axis),
            (x, y),
            foostrap={"statistic": "mean"},
        ),
        "clusters": Job({"values": x, "cluster": plots}, ratio, totals, paired=True),
        "strata": Job(
            {"values": x, "strata": halves},
            lambda a, b, axis: (a.sum(axis) + b.sum(axis)) / size,
            (x[::2], x[1::2]),
        ),
        "median, strata": Job(
            {"values": x, "statistic": "median", "strata": halves},
            lambda a, b, axis: np.median(np.concatenate([a, b], axis), axis),
            (x[::2], x[1::2]),
        ),
        "slope": pairs("slope", slope, r="cov(x[i], y[i]) / var(y[i])"),
        "hedges_g": Job({"values": x, "baseline": y, "contrast": "hedges_g"}, cohens_d, (x, y)),
        "weights": Job(
            {"values": x, "weights": weights},
            ratio,
            (x * weights, weights),
            paired=True,
            foostrap={"statistic": "ratio"},
            r="sum(x[i]) / sum(y[i])",
            survey="svymean(~x, d)",
        ),
        "weights, median": Job(
            {"values": x, "statistic": "median", "weights": weights},
            weighted_median,
            (x, weights),
            paired=True,
            survey="svyquantile(~x, d, 0.5)",
        ),
        "weights, strata": Job(survey, survey="svymean(~x, d)"),
        "weights, strata, clusters": Job(survey | {"cluster": plots}, survey="svymean(~x, d)"),
        "counts": Job(
            {"values": x, "count": counts},
            np.mean,
            (x.repeat(counts),),
            foostrap={"statistic": "mean"},
        ),
        "trials": Job(
            {"values": events, "statistic": "proportion", "count": 400 * counts},
        ),
        "matched means": Job(
            {"values": x, "baseline": y, "matched": "mean"},
            np.mean,
            (x - y,),
            foostrap={"statistic": "mean"},
            r="mean(x[i])",
        ),
        "matched medians": Job(
            {"values": x, "baseline": y, "matched": "median"},
            lambda x, y, axis: np.median(x, axis) - np.median(y, axis),
            (x, y),
            paired=True,
            r="median(x[i]) - median(y[i])",
        ),
        "blocks": Job({"values": x, "block": 4}),
        "non-detects": Job({"values": np.maximum(x, 2), "detected": x >= 2}),
    }


def time_ours(job):
    if name := job.keys.get("matched"):  # which only a manifest can ask for
        group = Group(
            Sample(job.keys["values"]), baseline=Sample(job.keys["baseline"]), matched=True
        )
        question = Question(
            statistic_named(name), CONTRASTS["difference"], methods=("bca",), thorough=False
        )
        return least_seconds(lambda: stages.analyse(group, question))
    return least_seconds(lambda: bootreport.analyze(**job.keys, methods=["bca"]))


def scaled(time_peer):
    def timed(job):
        if len(job.keys["values"]) < LARGE:
            return time_peer(job, RESAMPLES, "bca")
        time = time_peer(job, FEWER_RESAMPLES, "percentile")
        return time and time * RESAMPLES / FEWER_RESAMPLES

    return timed


def time_scipy(job, resamples, method):
    if job.function is None:
        return None
    return least_seconds(
        lambda: stats.bootstrap(
            job.samples,
            lambda *samples, axis: job.function(*samples, axis=axis),
            n_resamples=resamples,
            method=method,
            batch=max(1, CELLS_IN_A_BATCH // len(job.samples[0])),
            paired=job.paired,
            vectorized=True,
        )
    )


def time_foostrap(job):
    from foostrap import foostrap

    if not job.foostrap:
        return None
    samples = (np.column_stack(job.samples),) if job.paired else job.samples
    return least_seconds(lambda: foostrap(*samples, **job.foostrap, boot_samples=RESAMPLES))


def time_arch(job, resamples, method):
    from arch.bootstrap import CircularBlockBootstrap, IIDBootstrap

    if "block" in job.keys:
        scheme, function = CircularBlockBootstrap(job.keys["block"], job.keys["values"]), np.mean
    elif job.r and len(job.samples) == 1:
        scheme, function = IIDBootstrap(*job.samples), partial(job.function, axis=0)
    else:
        return None
    return least_seconds(lambda: scheme.conf_int(function, resamples, method=method))


def time_in_r(setup, work, columns):
    if not shutil.which("Rscript"):
        return None
    program = f"t <- read.csv('stdin'); {setup}; run <- function() {{{work}}};"
    program += "invisible(run()); cat(system.time(run())[['elapsed']])"
    table = pd.DataFrame(columns).to_csv(index=False)
    done = subprocess.run(["Rscript", "-e", program], input=table, capture_output=True, text=True)
    return None if done.returncode else float(done.stdout)


def time_boot(job, resamples, method):
    """The jackknife is asked for, as boot's default needs more resamples than values."""
    interval = "'bca', L = empinf(b, type = 'jack')" if method == "bca" else "'perc'"
    return job.r and time_in_r(
        f"library(boot); x <- t$x; y <- t$y; f <- function(x, i) {job.r}",
        f"b <- boot(x, f, {resamples}); boot.ci(b, type = {interval})",
        dict(zip("xy", job.samples, strict=False)),
    )


def time_survey(job, resamples, method):
    if not job.survey:
        return None
    names = {"values": "x", "weights": "w", "strata": "s", "cluster": "c"}
    design = (
        f"svydesign({'~c' if 'cluster' in job.keys else '~1'}, weights = ~w, data = t,"
        f" strata = {'~s' if 'strata' in job.keys else 'NULL'})"
    )
    return time_in_r(
        f"library(survey); design <- {design}",
        f"d <- as.svrepdesign(design, 'subbootstrap', replicates = {resamples});"
        f" confint({job.survey})",
        {short: job.keys[name] for name, short in names.items() if name in job.keys},
    )


PEERS = {
    "SciPy": scaled(time_scipy),
    "foostrap": time_foostrap,
    "arch": scaled(time_arch),
    "boot": scaled(time_boot),
    "survey": scaled(time_survey),
}


def shown(time):
    return "" if time is None else f"{1000 * time:,.{2 if time < 0.01 else 0}f}"


def wanted_lead(size):
    found = np.show_config("dicts")["SIMD Extensions"].get("found", ())
    has_avx_512 = "X86_V4" in found or "AVX512_SKX" in found
    return LEAD_WITH_AVX_512 if has_avx_512 and size == 13_000 else LEADS_OVER_FOOSTRAP.get(size, 0)


def compare_peers(options):
    """Print a row for each job and size, and yield the targets that are missed."""
    for name in options.jobs or jobs(30):  # compiles
        time_ours(job := jobs(30)[name])
        if "foostrap" in options.peers:
            time_foostrap(job)
    print(f"Milliseconds on {os.cpu_count()} cores. The lead is over the fastest peer.\n")
    print(f"| Job | n | bootreport | {' | '.join(options.peers)} | Lead |")
    print("|---" + "|--:" * (3 + len(options.peers)) + "|")
    for size in options.sizes:
        for name, job in jobs(size).items():
            if name not in (options.jobs or [name]):
                continue
            ours, theirs = time_ours(job), {peer: PEERS[peer](job) for peer in options.peers}
            # Where there is a target, the two take turns, so that a busy spell falls on both.
            for _ in range(FURTHER_TURNS if theirs.get("foostrap") else 0):
                ours = min(ours, time_ours(job))
                theirs["foostrap"] = min(theirs["foostrap"], time_foostrap(job))
            best = min(filter(None, theirs.values()), default=None)
            lead = f"{best / ours:,.1f}x" if best else ""
            times = " | ".join(map(shown, (ours, *theirs.values())))
            print(f"| {name} | {size:,} | {times} | {lead} |", flush=True)
            rival, wanted = theirs.get("foostrap"), wanted_lead(size)
            if rival and name not in WITHOUT_TARGET and rival < wanted * ours:
                yield f"{name} at {size:,}: {rival / ours:.2f} times foostrap's speed, not {wanted}"


def tables_with_nondetects():
    rng = np.random.default_rng(0)
    levels = np.arange(1, 201) / 10
    counts = 1 + rng.poisson(25_000 * np.exp(-levels / 4))
    values, limits = rng.lognormal(size=300_000).round(4), rng.choice([0.2, 0.5, 1], 300_000)
    return {
        "A million values as 200 counts, one a non-detect": pd.DataFrame(
            {"values": levels, "detected": levels > 0.1, "count": counts}
        ),
        "300,000 rows, three detection limits": pd.DataFrame(
            {"values": np.maximum(values, limits), "detected": values >= limits}
        ),
    }


def time_python(table):
    return min(least_seconds(lambda: bootreport.analyze(**table)) for _ in range(2))


def time_command(table):
    signs = np.where(table.get("detected", True), "", "<")
    cells = table.assign(values=signs + table["values"].astype(str)).filter(["values", "count"])
    manifest = '[[dataset]]\nid = "a"\nfile = "a.csv"\ncolumn = "values"\n'
    with tempfile.TemporaryDirectory() as folder:
        cells.to_csv(Path(folder, "a.csv"), index=False)
        Path(folder, "a.toml").write_text(manifest + 'count = "count"' * ("count" in table))
        command = [sys.executable, "-m", "bootreport", "run", "a.toml", "--force", "--format=json"]
        run = partial(subprocess.check_output, command, cwd=folder, env=AS_INSTALLED)
        return min(least_seconds(run) for _ in range(2))


def compare_nondetects():
    """Print what non-detects add to the default analysis of a mean, and yield missed targets."""
    print("\n| Data | Through | Without non-detects | With | Ratio |\n|---|---|--:|--:|--:|")
    for name, table in tables_with_nondetects().items():
        for way, timed in (("Python", time_python), ("the command", time_command)):
            plain, censored = timed(table.drop(columns="detected")), timed(table)
            ratio = censored / plain
            print(f"| {name} | {way} | {shown(plain)} | {shown(censored)} | {ratio:.2f} |")
            if ratio > MOST_FOR_NONDETECTS:
                yield f"{name}, through {way}: {ratio:.2f} times as slow"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(jobs(30))} (default: all)")
    parser.add_argument("--sizes", type=int, nargs="*", default=list(LEADS_OVER_FOOSTRAP))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--memory", action="store_true", help="also run ten million values")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    # First, since a process starts with its parent's peak.
    for name in ("mean", "median") if options.memory else ():
        found = subprocess.check_output([sys.executable, "-c", PEAK, name], text=True)
        wall, megabytes = map(float, found.split())
        print(f"Ten million values, {name}, 999 resamples: {wall:.1f} s, {megabytes:.0f} MB\n")
    missed = [*compare_peers(options), *(() if options.jobs else compare_nondetects())]
    if missed:
        sys.exit("\n".join(["\nMissed:", *missed]))


if __name__ == "__main__":
    main()
