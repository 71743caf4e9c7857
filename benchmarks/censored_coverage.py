"""The coverage studies of censored values, tolerance limits and ProUCL's rules.

It takes the arguments of true_coverage.py.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from designs import ONE_SAMPLE, TWO_GROUPS
from populations import GRID, OTHERS
from true_coverage import POSITIVE, STUDIES, Cell, Study, main, on_grid, under_design

from bootreport.model.samples import Group, Sample

# The shares of the population under the detection limits, and the share over the range.
CENSORING = {
    "20% under": ([0.2], 0),
    "50% under": ([0.5], 0),
    "20% under three limits": ([0.1, 0.2, 0.3], 0),
    "50% under three limits": ([0.25, 0.5, 0.75], 0),
    "20% under and 10% over": ([0.2], 0.1),
    "30% over": ([0], 0.3),
}
UNDER = [kind for kind, (_, over) in CENSORING.items() if not over]
UNSEEN = {
    name: OTHERS[name]
    for name in ("Weibull(0.85)", "Rayleigh", "F(5, 10)", "log-logistic(4)", "log-uniform")
}


def censored(cells: dict[str, Cell], under: list[float], over: float) -> dict[str, Cell]:
    @cache
    def limits(label: str) -> np.ndarray:
        values = cells[label].draw(np.random.default_rng(0), 2000).sample.values
        return np.quantile(values, [*under, 1 - over])

    def draw(label: str, rng: np.random.Generator, count: int) -> Group:
        def censor(sample: Sample) -> Sample:
            values, (*lowest, highest) = sample.values, limits(label)
            low, high = rng.choice(lowest, values.shape), highest if over else np.inf
            flags = {"detected": values >= low, "overrange": values > high}
            return replace(sample, values=values.clip(low, high), **flags).take(slice(None))

        group = cells[label].draw(rng, count)
        baseline = group.baseline and censor(group.baseline)
        return replace(group, sample=censor(group.sample), baseline=baseline)

    return {label: replace(cell, draw=partial(draw, label)) for label, cell in cells.items()}


def whole(cells: dict[str, Cell], **keys: object) -> dict[str, Cell]:
    """Run the whole analysis on each sample, since the data have a say in the method."""
    return {
        label: replace(cell, question=replace(cell.question, **keys), stacked=False)
        for label, cell in cells.items()
    }


def studies() -> dict[str, Study]:
    found, sizes = {}, (8, 15, 40)
    for name, kinds in (("mean", UNDER), ("geometric_mean", CENSORING), ("median", CENSORING)):
        for kind in kinds:
            cells = censored(on_grid(name, POSITIVE | UNSEEN, sizes), *CENSORING[kind])
            found[f"censored: {name}, {kind}"] = Study(cells, 1000)
        kind = "20% under three limits" if name == "mean" else "20% under and 10% over"
        for designs, contrasts in ((ONE_SAMPLE, [None]), (TWO_GROUPS, ["difference", "ratio"])):
            for label, design in designs.items():
                for contrast in contrasts:
                    cells = censored(under_design(name, design, contrast), *CENSORING[kind])
                    if all(cell.stacked for cell in cells.values()):
                        title = f"censored designs: {name} / {contrast or 'alone'} / {label}"
                        found[title] = Study(cells, 500)
    scant = censored(on_grid("geometric_mean", POSITIVE, (15,)), [0.8], 0)
    found["censored: geometric_mean, 80% under"] = Study(whole(scant), 400)

    percentiles = whole(on_grid("p95", GRID | OTHERS, (12, 30)))
    found["tolerance: p95"] = Study(percentiles, 300, ("interpolated",))
    percentiles = censored(on_grid("p95", POSITIVE, (12, 30)), *CENSORING["50% under three limits"])
    found["tolerance: p95, 50% under three limits"] = Study(
        whole(percentiles), 300, ("interpolated", "lognormal_tolerance")
    )

    rules = {"recommend": "proucl", "thorough": False}
    found["proucl: mean"] = Study(whole(on_grid("mean", GRID), **rules), 600, ("guarded_t",))
    means = censored(on_grid("mean", POSITIVE, (15, 40)), *CENSORING["20% under three limits"])
    found["proucl: mean, 20% under three limits"] = Study(
        whole(means, **rules), 400, ("guarded_t",)
    )
    return found


STUDIES.clear()
STUDIES.update(studies())

if __name__ == "__main__":
    main()
