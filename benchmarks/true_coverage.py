"""Measure the recommended interval beside the standard one: coverage, width, power and score.

python benchmarks/true_coverage.py [--share X] [--cells] [--level X] [WORD ...]

A study is run if its name holds any of the words. `--share` scales the number of samples.
"""

import argparse
import os
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from designs import ONE_SAMPLE, TWO_GROUPS, Design
from populations import GRID, OTHERS, SHAPES, Draw
from scipy import special
from scoring import HEADER, Figures, figures, row, summary
from standard import standard_limits

from bootreport import stages
from bootreport.bootstrap.streams import Stream
from bootreport.intervals.catalogue import METHODS, applicable
from bootreport.intervals.evidence import Evidence
from bootreport.model.samples import Group, Sample
from bootreport.statistics import CONTRASTS, STATISTICS, statistic_named
from bootreport.statistics.question import Question

HUGE = 2_000_000  # values from which a truth without a closed form is computed
RESAMPLES = 999
STACK = 100  # samples that are analysed at once, and share their draws
SIDES = ("two-sided", "upper")
COVERS = (93, 85)  # percent, on average and in the worst cell, for a method to be ranked by score


@dataclass(frozen=True)
class Cell:
    question: Question
    draw: Callable[[np.random.Generator, int], Group]  # a stack of so many samples
    truth: Callable[[], float]
    stacked: bool = True  # false where the data have a say in the design or the method


@dataclass(frozen=True)
class Study:
    cells: dict[str, Cell]
    samples: int  # in each cell
    rivals: tuple[str, ...] = ()  # methods shown beside the recommended and the standard one


def on_grid(name: str, populations: dict, sizes: tuple[int, ...] = (10, 20, 50)) -> dict[str, Cell]:
    statistic = statistic_named(name)

    def stack(draw: Draw, size: int, rng: np.random.Generator, count: int) -> Group:
        return Group(Sample(draw(rng, count * size).reshape(count, size).astype(float)))

    @cache
    def truth(draw: Draw, mean: float) -> float:
        if statistic.is_mean:
            return mean
        return statistic.scipy_form(draw(np.random.default_rng(0), HUGE), axis=0)

    return {
        f"{label}, n = {size}": Cell(
            Question(statistic), partial(stack, draw, size), partial(truth, draw, mean)
        )
        for label, (draw, mean) in populations.items()
        for size in sizes
    }


def sample_of(
    name: str, shape: str, scores: np.ndarray, others: np.ndarray, shift: float
) -> Sample:
    """The second column's scores have a correlation of 0.6 with the first's."""
    statistic = statistic_named(name.removesuffix(" of outcomes"))
    columns = [scores + shift, 0.6 * scores + 0.8 * others - 0.4][: 1 + statistic.paired]
    if statistic.binary or name.endswith("outcomes"):
        share = {"normal": 0.5, "exponential": 0.2, "lognormal": 0.05}[shape]
        columns = [1.0 * (column > special.ndtri(1 - share)) for column in columns]
    else:
        columns = [SHAPES[shape](column) for column in columns]
    return Sample(columns[0], paired=columns[1] if statistic.paired else None)


@cache
def population(name: str, shape: str, shift: float) -> list[np.ndarray]:
    scores = special.ndtri((np.arange(HUGE // 4) + 0.5) / (HUGE // 4))
    sample = sample_of(name, shape, scores, np.random.default_rng(0).permutation(scores), shift)
    prepare = statistic_named(name.removesuffix(" of outcomes")).prepare
    return list((prepare(sample) if prepare else sample).columns.values())


def under_design(name: str, design: Design, contrast: str | None = None) -> dict[str, Cell]:
    """A group's scores are 0.4 higher than its baseline's."""
    statistic = statistic_named(name.removesuffix(" of outcomes"))
    question = Question(statistic, contrast and CONTRASTS[contrast], **design.keys)

    def stack(shape: str, rng: np.random.Generator, count: int) -> Group:
        scores = design.scores(rng, count), (design.noise or design.scores)(rng, count)
        group, baseline = (
            replace(sample_of(name, shape, *scores, shift), **design.columns) for shift in (0.4, 0)
        )
        if design.in_group is None:
            return Group(group)
        sides = group.take(design.in_group), baseline.take(~design.in_group)
        return Group(sides[0], baseline=sides[1], matched=design.matched)

    def truth(shape: str) -> float:
        sides = [population(name, shape, shift) for shift in (0.4, 0)]
        values = [statistic.scipy_form(*columns, axis=0) for columns in sides]
        if statistic.summed:  # of a population as large as the rows stand for
            weights = design.columns.get(
                "weights", np.ones(design.scores(np.random.default_rng(0), 1).size)
            )
            rows = [slice(None)] if design.in_group is None else [design.in_group, ~design.in_group]
            values = [
                x.mean() * weights[kept].sum() for (x,), kept in zip(sides, rows, strict=False)
            ]
        if contrast == "hedges_g":
            shares = design.in_group.mean(), 1 - design.in_group.mean()
            return np.subtract(*values) / np.average([x.var() for (x,) in sides], 0, shares) ** 0.5
        return question.contrast.estimator.apply(*values) if contrast else values[0]

    stacked = design.keys.get("block") != "auto"
    question = replace(question, thorough=False)
    return {
        shape: Cell(question, partial(stack, shape), partial(truth, shape), stacked)
        for shape in SHAPES
    }


def design_studies() -> Iterator[tuple[str, Study]]:
    names = [name for name, statistic in STATISTICS.items() if not statistic.timed]
    names += ["p90", "mean_difference of outcomes", "ratio_of_means of outcomes"]
    for name in names:
        statistic = statistic_named(name.removesuffix(" of outcomes"))
        contrasts = [key for key, contrast in CONTRASTS.items() if contrast.suits(statistic)]
        for designs, kinds in ((ONE_SAMPLE, [None]), (TWO_GROUPS, contrasts)):
            for label, design in designs.items():
                if "weights" in design.columns and not statistic.weighable:
                    continue
                for kind in kinds:
                    cells = under_design(name, design, kind)
                    samples = 1000 if cells["normal"].stacked else 300
                    rivals = tuple(METHODS) if label in PLAIN else ()
                    yield f"{name} / {kind or 'alone'} / {label}", Study(cells, samples, rivals)


POSITIVE = {name: GRID[name] for name in GRID if name not in ("normal(10, 2)", "t(5)")}
PLAIN = ("independent", "equal groups", "unequal groups")
STUDIES = {
    "grid: mean": Study(on_grid("mean", GRID), 4000, tuple(METHODS)),
    "elsewhere: mean": Study(on_grid("mean", OTHERS, (7, 15, 35, 100)), 1000, tuple(METHODS)),
    "few: mean": Study(on_grid("mean", GRID, (3, 4, 5, 7)), 1000),
    **{
        f"grid: {name}": Study(on_grid(name, populations), 1000, tuple(METHODS))
        for populations, names in (
            (GRID, ("sd", "median", "p90", "iqr", "trimmed_mean")),
            (POSITIVE, ("cv", "geometric_mean", "lognormal_mean")),
        )
        for name in names
    },
    **dict(design_studies()),
}

# The estimates; and for each method the lower, the upper and the one-sided upper limits.
Found = tuple[np.ndarray, dict[str, np.ndarray]]


def stacked_limits(group: Group, question: Question, rivals: tuple[str, ...]) -> Found:
    evidence = Evidence.of(question, group)
    evidence = evidence.bootstrapped(Stream.named(question.seed), True, threads=1)
    one_sided = replace(evidence, question=replace(evidence.question, side="upper"))
    names = applicable(evidence)

    def both(limits: Callable[[Evidence], np.ndarray]) -> np.ndarray:
        return np.hstack([limits(evidence), limits(one_sided)[:, 1:]])

    def of(name: str) -> np.ndarray:
        return both(lambda asked: METHODS[name].limits(asked).values)

    found = {"recommended": of(names[0]), "standard": both(standard_limits)}
    return evidence.distribution.estimate[:, 0], found | {n: of(n) for n in names if n in rivals}


def single_limits(group: Group, question: Question, rivals: tuple[str, ...]) -> Found:
    """The same from the whole analysis of each sample in turn."""

    def row_of(sample: Sample | None, row: int) -> Sample | None:
        if sample is None:
            return None
        columns = {name: x[row] if x.ndim > 1 else x for name, x in sample.columns.items()}
        return Sample(**columns).take(slice(None))

    count, names = len(group.sample.values), ("recommended", "standard", *rivals)
    estimates, found = np.full(count, np.nan), np.full((len(names), count, 2, 2), np.nan)
    for at, side in np.ndindex(count, len(SIDES)):
        one = replace(group, sample=row_of(group.sample, at), baseline=row_of(group.baseline, at))
        asked = replace(question, side=SIDES[side], seed=question.seed + at)
        ((result, evidence),) = stages.estimate([one], asked, threads=1)
        if evidence:
            estimates[at] = result.estimate or 0
            others = [result.intervals[name].bounds for name in rivals]
            found[:, at, side] = [result.best.bounds, standard_limits(evidence)[0], *others]
    return estimates, dict(zip(names, found.reshape(-1, count, 4)[..., [0, 1, 3]], strict=True))


@np.errstate(all="ignore")
def measure(options: argparse.Namespace, name: str, label: str) -> dict[str, Figures]:
    study = STUDIES[name]
    cell = study.cells[label]
    rng = np.random.default_rng([options.seed, zlib.crc32(label.encode())])
    limits = stacked_limits if cell.stacked else single_limits
    question = replace(cell.question, level=options.level, resamples=RESAMPLES)
    estimates, parts = zip(
        *(
            limits(cell.draw(rng, STACK), replace(question, seed=STACK * part), study.rivals)
            for part in range(max(1, round(study.samples * options.share / STACK)))
        ),
        strict=True,
    )
    found = {
        method: np.vstack([part[method] for part in parts])
        for method in parts[0]
        if all(method in part for part in parts)
    }
    common = found["standard"], np.concatenate(estimates), cell.truth(), options.level
    return {method: figures(own, *common) for method, own in found.items()}


def rows(name: str, cells: list[dict[str, Figures]]) -> Iterator[str]:
    """Rank the methods that apply in every cell: first those that cover, by their score."""
    table = {m: [cell[m] for cell in cells] for m in cells[0] if all(m in cell for cell in cells)}

    def rank(method: str) -> tuple[bool, float]:
        mean, worst = summary(table[method]), min(cell.coverage for cell in table[method])
        return mean.coverage < COVERS[0] or worst < COVERS[1], mean.score

    recommended, standard, *rivals = table
    for method in (recommended, standard, *sorted(rivals, key=rank)):
        yield row(name, method, table[method])


def by_statistic(found: dict[str, list[dict[str, Figures]]]) -> Iterator[str]:
    """Pool each statistic's designs, and list the cells that cover under 90%."""
    pooled: dict[str, list[dict[str, Figures]]] = {}
    for name, cells in found.items():
        if len(parts := name.split(" / ")) == 3:
            pooled.setdefault(f"{parts[0]}, {parts[1]}", []).extend(cells)
    yield f"\n{HEADER}"
    for name, cells in pooled.items():
        yield from rows(name, [{m: cell[m] for m in ("recommended", "standard")} for cell in cells])
    yield "\nUnder 90%:"
    for name, cells in found.items():
        for label, cell in zip(STUDIES[name].cells, cells, strict=True):
            if (own := cell["recommended"]).coverage < 89.5 or own.upper < 89.5:
                yield f"    {name}, {label}: {own.coverage:.0f}, upper bound {own.upper:.0f}"


def matrix(found: dict[str, list[dict[str, Figures]]]) -> Iterator[str]:
    """Give the worst two-sided coverage of each statistic under each design."""
    worst: dict[str, dict[str, float]] = {}
    for name, cells in found.items():
        if len(parts := name.split(" / ")) == 3:
            own = worst.setdefault(parts[0], {})
            least = min(cell["recommended"].coverage for cell in cells)
            own[parts[2]] = min(own.get(parts[2], 100), least)
    for designs in (ONE_SAMPLE, TWO_GROUPS):
        if shown := [name for name in designs if any(name in own for own in worst.values())]:
            yield f"\n| Statistic | {' | '.join(shown)} |\n|---{'|--:' * len(shown)}|"
            for name, own in worst.items():
                cells = (f"{own[design]:.0f}" if design in own else "" for design in shown)
                yield f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", help="such as 'grid: mean', 'sd /' or '/ blocks'")
    parser.add_argument("--share", type=float, default=1, help="of the usual number of samples")
    parser.add_argument("--level", type=float, default=0.95)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--cells", action="store_true", help="also print every cell")
    options = parser.parse_args()
    names = [name for name in STUDIES if any(word in name for word in options.words or [""])]
    jobs = [(name, label) for name in names for label in STUDIES[name].cells]
    print(HEADER)
    found = {}
    with ProcessPoolExecutor(options.jobs) as pool:
        cells = pool.map(partial(measure, options), *zip(*jobs, strict=True))
        for name in names:
            found[name] = [next(cells) for _ in STUDIES[name].cells]
            print(*rows(name, found[name]), sep="\n", flush=True)
            for label, cell in zip(STUDIES[name].cells, found[name], strict=True):
                if options.cells:
                    print(row(f"{name}, {label}", "recommended", [cell["recommended"]]))
    print(*matrix(found), *by_statistic(found), sep="\n")


if __name__ == "__main__":
    main()
