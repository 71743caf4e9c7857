"""Measure the true coverage of `bootreport.analyze`, its choice of interval included.

python benchmarks/true_coverage.py [--samples N] [--seed N] [--cells] [STUDY ...]
"""

import argparse
import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from populations import GRID, OTHERS, Draw
from scipy import signal

import bootreport

LEVEL = 0.95
HUGE = 4_000_000  # values from which a truth without a closed form is computed
Arguments = Callable[[np.random.Generator, int], dict[str, Any]]


@dataclass(frozen=True)
class Study:
    """Populations by name, each as a maker of arguments for `analyze` and a true value."""

    cells: dict[str, tuple[Arguments, Callable[[], float]]]
    shown: tuple[str, ...]
    share: float  # of --samples, for each cell
    sizes: tuple[int, ...] = (10, 20, 50)
    options: dict[str, Any] = field(default_factory=dict)


def huge(draw: Draw) -> np.ndarray:
    return draw(np.random.default_rng(0), HUGE)


def plain(populations: dict, truth: Callable[[np.ndarray], float] | None = None) -> dict:
    return {
        name: (
            lambda rng, n, draw=draw: {"values": draw(rng, n)},
            lambda draw=draw, mean=mean: truth(huge(draw)) if truth else mean,
        )
        for name, (draw, mean) in populations.items()
    }


def correlated(draw: Draw, rng: np.random.Generator, n: int) -> dict[str, Any]:
    x = draw(rng, n)
    return {"values": x, "paired_with": 0.6 * x + 0.8 * draw(rng, n)}


def two_groups(draw: Draw, rng: np.random.Generator, n: int) -> dict[str, Any]:
    return {"values": 1.5 * draw(rng, n), "baseline": draw(rng, n)}


def censored(share: float) -> dict:
    """Half of the populations have one detection limit, and half three."""

    def arguments(draw: Draw, limits: np.ndarray, rng: np.random.Generator, n: int) -> dict:
        x, limit = draw(rng, n), rng.choice(limits, n)
        return {"values": np.maximum(x, limit), "detected": x >= limit}

    cells = {}
    for name, (draw, mean) in POSITIVE.items():
        for label, spread in (("one limit", [1]), ("three limits", [0.5, 1, 1.5])):
            limits = np.quantile(draw(np.random.default_rng(0), 100_000), share * np.array(spread))
            cells[f"{name}, {label}"] = (partial(arguments, draw, limits), lambda m=mean: m)
    return cells


def series(rng: np.random.Generator, n: int, **design: Any) -> dict[str, Any]:
    return {"values": signal.lfilter([1], [1, -0.8], rng.normal(size=n + 100))[100:], **design}


def clustered(rng: np.random.Generator, n: int, declared: bool) -> dict[str, Any]:
    plots = np.arange(n) // 10
    values = rng.normal(size=n // 10)[plots] + rng.normal(size=n)
    return {"values": values, "cluster": plots if declared else None}


def at_zero(arguments: Arguments) -> dict:
    return {"normal": (arguments, lambda: 0.0)}


def lognormal_mean(x: np.ndarray) -> float:
    return float(np.exp(np.log(x).mean() + np.log(x).var() / 2))


POSITIVE = {name: GRID[name] for name in GRID if name not in ("normal(10, 2)", "t(5)")}
FOR_MEANS = ("student_t", "percentile", "bca", "bootstrap_t", "guarded_t")
STUDIES = {
    "mean": Study(plain(GRID), FOR_MEANS, 1),
    "mean-elsewhere": Study(plain(OTHERS), FOR_MEANS, 0.125, (7, 15, 35, 100)),
    "median": Study(plain(GRID, np.median), ("bca",), 0.125, options={"statistic": "median"}),
    "p90": Study(
        plain(GRID, lambda x: np.quantile(x, 0.9)), ("bca",), 0.125, options={"statistic": "p90"}
    ),
    "sd": Study(plain(GRID, np.std), ("bca",), 0.125, options={"statistic": "sd"}),
    "lognormal_mean": Study(
        plain(POSITIVE, lognormal_mean), ("bca",), 0.125, options={"statistic": "lognormal_mean"}
    ),
    "correlation": Study(
        {name: (partial(correlated, draw), lambda: 0.6) for name, (draw, _) in GRID.items()},
        ("bca",),
        0.125,
        options={"statistic": "correlation"},
    ),
    "difference": Study(
        {
            name: (partial(two_groups, draw), lambda mean=mean: 0.5 * mean)
            for name, (draw, mean) in GRID.items()
        },
        ("bca",),
        0.125,
    ),
    "censored-20": Study(censored(0.2), ("student_t",), 0.125, (15, 40)),
    "censored-50": Study(censored(0.5), ("student_t",), 0.125, (15, 40)),
    "series-ignored": Study(at_zero(series), ("bca",), 0.5, (200,)),
    "series-in-blocks": Study(at_zero(partial(series, block="auto")), ("bca",), 0.5, (200,)),
    "clusters-ignored": Study(at_zero(partial(clustered, declared=False)), ("bca",), 0.5, (200,)),
    "clusters-resampled": Study(at_zero(partial(clustered, declared=True)), ("bca",), 0.5, (200,)),
}


def measure(job: tuple[str, str, int, str, int, int]) -> dict[str, tuple[float, float]]:
    """Give each method's coverage in one cell, and its median width over BCa's."""
    name, cell, size, side, samples, seed = job
    study = STUDIES[name]
    arguments, truth = study.cells[cell]
    true_value = truth()
    rng = np.random.default_rng([seed, size, zlib.crc32(f"{name} {cell}".encode())])
    held, widths = defaultdict(list), defaultdict(list)
    for sample in range(samples):
        # The cross-check has no say in the result, and would double the time.
        result = bootreport.analyze(
            **arguments(rng, size), **study.options, side=side, seed=sample, cross_check=False
        )
        if result.status != "ok":
            continue
        usual = np.ptp(result.intervals["bca"].bounds)
        for method in (*study.shown, "recommended"):
            lower, upper = result.intervals[
                result.recommended if method == "recommended" else method
            ].bounds
            held[method].append(lower <= true_value <= upper)
            widths[method].append((upper - lower) / usual if 0 < usual < np.inf else np.inf)
    return {method: (100 * np.mean(held[method]), np.median(widths[method])) for method in held}


def rows(name: str, options: argparse.Namespace, pool: ProcessPoolExecutor) -> Iterator[str]:
    study = STUDIES[name]
    samples = round(options.samples * study.share)
    cells = [(cell, size) for cell in study.cells for size in study.sizes]
    for side in options.sides:
        jobs = [(name, *cell, side, samples, options.seed) for cell in cells]
        found = list(pool.map(measure, jobs))
        for method in found[0]:
            coverage, width = np.array([cell[method] for cell in found]).T
            miss = np.abs(coverage - 100 * LEVEL).mean()
            widths = f"{np.median(width):.2f} / {width.mean():.2f}" if side == "two-sided" else ""
            yield (
                f"| {name} | {side} | {samples} | {method} | {miss:.2f} | {coverage.mean():.1f}"
                f" | {coverage.min():.1f} | {widths} |"
            )
        if options.cells:
            for (cell, size), own in zip(cells, found, strict=True):
                yield f"    {cell}, n = {size}: {own['recommended'][0]:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", help=f"of {', '.join(STUDIES)} (default: all)")
    parser.add_argument("--samples", type=int, default=2000, help="in a cell of the main study")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--sides", nargs="+", default=["two-sided", "upper"])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cells", action="store_true", help="also print every cell")
    options = parser.parse_args()
    print("| Study | Side | Samples a cell | Method | Mean miss | Mean | Worst | Width / BCa's |")
    print("|---|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.studies or STUDIES:
            for row in rows(name, options, pool):
                print(row, flush=True)


if __name__ == "__main__":
    main()
