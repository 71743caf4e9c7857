"""Coverage, width and interval score of an adjusted difference, beside HC3 (CR3 for clusters).

Run `python benchmarks/adjusted_coverage.py [SAMPLES]`.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np
from scipy import stats
from scoring import HEADER, figures, row

from bootreport import stages
from bootreport.intervals.catalogue import METHODS
from bootreport.model.samples import Group, Sample
from bootreport.statistics import STATISTICS
from bootreport.statistics.contrasts import ADJUSTED_DIFFERENCE
from bootreport.statistics.question import Question


class Trial(NamedTuple):
    sizes: tuple[int, int]  # the group's, and the baseline's
    outcome: str = "normal"
    scatter: float = 1.0  # of the group, over the baseline's
    share: float = 0.0  # of events in the baseline
    blocks: int = 0
    cluster: int = 0  # rows in each
    weighted: bool = False
    correlation: float = 0.6  # of the covariate with the outcome, on the normal scale


STUDIES = {
    "Normal, equal groups": [Trial((n, n)) for n in (8, 20, 100)],
    "Normal, unequal groups": [
        Trial(sizes, scatter=scatter) for sizes in ((8, 80), (20, 60)) for scatter in (0.5, 2)
    ],
    "Skewed, equal groups": [Trial((n, n), kind) for n in (15, 60) for kind in ("gamma", "log")],
    "Skewed, unequal groups": [
        Trial(sizes, kind, correlation=correlation)
        for sizes, correlation in (((8, 80), 0.2), ((30, 270), 0.6))
        for kind in ("gamma", "log")
    ],
    "Shares": [
        Trial(sizes, "share", share=share)
        for sizes in ((30, 30), (20, 180))
        for share in (0.05, 0.3)
    ],
    "Blocks": [
        Trial((12, 12), blocks=6),
        Trial((12, 12), blocks=12),
        Trial((30, 60), "log", blocks=10),
    ],
    "Clusters or weights": [
        Trial((40, 40), cluster=5),
        Trial((40, 160), "log", cluster=10),
        Trial((40, 40), weighted=True),
    ],
}


def draw(trial: Trial, generator: np.random.Generator) -> Sample:
    """Draw both groups, joined. The true difference is zero."""
    size = sum(trial.sizes)
    in_group, before = np.repeat([1.0, 0.0], trial.sizes), generator.normal(size=size)
    noise = generator.normal(size=size)
    clusters = np.arange(size) // trial.cluster if trial.cluster else None
    if clusters is not None:
        noise = 0.87 * noise + 0.5 * generator.normal(size=size)[clusters]
    noise *= np.sqrt(1 - trial.correlation**2) * np.where(in_group, trial.scatter, 1)
    score = trial.correlation * before + noise
    values = {
        "normal": score,
        "gamma": stats.gamma.ppf(stats.norm.cdf(score), 2),
        "log": np.exp(score),
        "share": 1.0 * (stats.norm.cdf(score) < trial.share),
    }[trial.outcome]
    blocks = np.arange(size) % trial.blocks if trial.blocks else None
    return Sample(
        values if blocks is None else values + blocks,
        in_group=in_group,
        clusters=clusters,
        weights=generator.lognormal(0, 0.7, size) if trial.weighted else None,
        covariates=(np.exp(before) if trial.outcome == "log" else before)[None],
        categories=None if blocks is None else blocks[None],
    )


def standard(both: Sample) -> tuple[float, float, float]:
    """Give the estimate, the HC3 or CR3 error and the usual degrees of freedom."""
    size = len(both.values)
    labels = np.zeros(size, int) if both.categories is None else both.categories[0]
    roots = np.ones(size) if both.weights is None else np.sqrt(both.weights)
    x = np.column_stack([both.in_group, *both.covariates, np.eye(labels.max() + 1)[labels]])
    x, y = x * roots[:, None], both.values * roots
    inverse = np.linalg.pinv(x)
    rest, residuals = np.eye(size) - x @ inverse, y - x @ (inverse @ y)
    if both.clusters is None:
        shifts, freedom = inverse[0] * residuals / rest.diagonal(), size - x.shape[1]
    else:
        units = [both.clusters == each for each in np.unique(both.clusters)]
        shifts = [inverse[0, at] @ np.linalg.solve(rest[at][:, at], residuals[at]) for at in units]
        freedom = len(units) - 1
    return inverse[0] @ y, np.linalg.norm(shifts), freedom


def measure(trial: Trial, samples: int) -> dict[str, object]:
    generator = np.random.default_rng(1)
    statistic = STATISTICS["proportion" if trial.share else "mean"]
    shown = ("adjusted_wilson" if trial.share else "adjusted_t", "robust_t")
    # None of these limits is read from the resamples.
    question = Question(statistic, ADJUSTED_DIFFERENCE, resamples=79, methods=shown, thorough=False)
    kinds = {"block": "category"} if trial.blocks else {}
    limits, estimates = {name: np.full((samples, 3), np.nan) for name in (*shown, "HC3")}, []
    for at in range(samples):
        both = draw(trial, generator)
        own, other = (replace(both, in_group=None).take(both.in_group == side) for side in (1, 0))
        group = Group(own, baseline=other, covariates=kinds | {"before": "number"})
        _, evidence = stages.estimate([group], question, threads=1)[0]
        if evidence:
            one_sided = replace(evidence, question=replace(evidence.question, side="upper"))
            with np.errstate(all="ignore"):
                for name in shown:
                    found = [METHODS[name].limits(each).values[0] for each in (evidence, one_sided)]
                    limits[name][at] = [*found[0], found[1][1]]
        estimate, error, freedom = standard(both)
        limits["HC3"][at] = estimate + error * stats.t.ppf([0.025, 0.975, 0.95], freedom)
        estimates.append(estimate)
    return {
        name: figures(own, limits["HC3"], np.array(estimates), 0.0, 0.95)
        for name, own in limits.items()
    }


def main() -> None:
    samples = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(HEADER)
    with ProcessPoolExecutor() as pool:
        for study, trials in STUDIES.items():
            cells = list(pool.map(measure, trials, repeat(samples)))
            for name in cells[0]:
                print(row(study, name, [cell[name] for cell in cells]), flush=True)


if __name__ == "__main__":
    main()
