"""Measure coverage where time is known, and how often a flat series loses its verdict to a trend.

python benchmarks/series_coverage.py [--samples N] [WORD ...]

A setting is run if its name holds any of the words. The standard method takes no account of time.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special, stats
from scoring import HEADER, Figures, figures, row
from standard import standard_limits

from bootreport import stages
from bootreport.decide.trend import trend_in
from bootreport.model.samples import Group, Sample, Threshold
from bootreport.statistics import CONTRASTS, statistic_named
from bootreport.statistics.question import Question

Draw = Callable[[np.random.Generator], Sample]  # of standard normal values, with their times


def wandering(rng: np.random.Generator, times: np.ndarray, correlation: float) -> np.ndarray:
    values = rng.normal(size=len(times))
    for at, kept in enumerate(correlation ** np.diff(times), 1):
        values[at] = kept * values[at - 1] + np.sqrt(1 - kept**2) * values[at]
    return values


def series(size: int, correlation: float, rows: int = 1, share: float = 1, uneven: bool = False):
    """So many times with `rows` each. `share` of the variance wanders, and the rest is noise."""

    def draw(rng: np.random.Generator) -> Sample:
        times = np.cumsum(rng.exponential(size=size) if uneven else np.ones(size))
        slow = wandering(rng, times, correlation).repeat(rows)
        values = np.sqrt(share) * slow + np.sqrt(1 - share) * rng.normal(size=size * rows)
        return Sample(values, times=times.repeat(rows))

    return draw


def seasonal(rng: np.random.Generator) -> Sample:
    times = np.arange(1.0, 37)
    wave = np.sin(2 * np.pi * (times / 12 + rng.random()))
    return Sample(wave + rng.normal(size=36) / np.sqrt(2), times=times)


def stamped(rng: np.random.Generator) -> Sample:
    sample = series(10, 0, 40, 0.2)(rng)
    return replace(sample, times=sample.times + rng.random(400))


SERIES: dict[str, Draw] = {
    **{f"{size} independent": series(size, 0) for size in (12, 24)},
    **{f"{size} at 0.5": series(size, 0.5) for size in (12, 24, 365)},
    **{f"{size} at 0.8": series(size, 0.8) for size in (24, 100)},
    "40 at 0.5, uneven gaps": series(40, 0.5, uneven=True),
    "100 at 0.9, half noise": series(100, 0.9, share=0.5),
    "36 seasonal": seasonal,
    "7 days of 30, a fifth by day": series(7, 0, 30, 0.2),
    "10 days of 40, timed, a fifth by day": stamped,
}


def under_falling_limits(sample: Sample) -> Sample:
    limits = np.array([2, 1, 0.3])[(2.99 * sample.times / sample.times.max()).astype(int)]
    values = np.exp(sample.values)
    return replace(sample, values=np.maximum(values, limits), detected=values > limits)


def mapped(function: Callable) -> Callable[[Sample], Sample]:
    return lambda sample: replace(sample, values=function(sample.values))


def sloping(function: Callable) -> Callable[[Sample], Sample]:
    """Add a line that rises by three over the record, to nothing at its last time."""
    return lambda sample: replace(
        sample, values=function(sample.values) + 3 * (sample.times / sample.times.max() - 1)
    )


# The statistic, what is done to the series, and the truth.
ASKED = {
    "mean": ("mean", mapped(np.positive), 0),
    "lognormal mean": ("mean", mapped(np.exp), np.exp(0.5)),
    "median": ("median", mapped(np.exp), 1),
    "p90": ("p90", mapped(np.positive), special.ndtri(0.9)),
    "proportion": ("proportion", mapped(lambda x: 1.0 * (x > 1)), special.ndtr(-1)),
    "sd": ("sd", mapped(np.positive), 1),
    "difference": ("mean", mapped(np.positive), 0),
    "mean with non-detects": ("mean", under_falling_limits, np.exp(0.5)),
    "trend": ("trend", mapped(np.positive), 0),
    "trend with non-detects": ("trend", under_falling_limits, 0),
    "latest": ("latest", sloping(np.positive), 0),
    "lognormal latest": ("latest", sloping(np.exp), 1),
}


def limits(samples: list[Sample], question: Question) -> list[float]:
    """Give the estimate, the recommended limits and the standard ones."""
    group = Group(samples[0], baseline=samples[1] if question.contrast else None)
    ((result, evidence),) = stages.estimate([group], question, threads=1)
    if result.best is None:
        return [np.nan] * 5
    usual = standard_limits(evidence)[0] if evidence else least_squares(samples[0], question)
    return [result.estimate, *result.best.bounds, *usual]


def least_squares(sample: Sample, question: Question) -> np.ndarray:
    """Give the limits of the line's slope, or of its level at the last time."""
    fit = stats.linregress(sample.times - sample.times.max(), sample.values)
    t = stats.t.ppf([0.025, 0.975], sample.size - 2)
    if question.statistic.locates:
        return fit.intercept + t * fit.intercept_stderr
    return fit.slope + t * fit.stderr


@np.errstate(all="ignore")
def measure(asked: str, draw: Draw, count: int) -> list[Figures]:
    """Give the figures of the recommended and of the standard method, for two-sided limits."""
    name, change, truth = ASKED[asked]
    statistic, rng = statistic_named(name), np.random.default_rng(2027)
    contrast, found = CONTRASTS.get(asked), []
    methods = ("interpolated", "bonett", "guarded_t", "clopper_pearson", "sen")
    for seed in range(count):
        samples = [change(draw(rng)).take(slice(None)) for _ in range(1 + bool(contrast))]
        question = Question(
            statistic, contrast, resamples=499, seed=seed, methods=methods, thorough=False
        )
        found.append(limits(samples, question))
    table = np.array(found, float)
    own, usual = table[:, [1, 2, 2]], table[:, [3, 4, 4]]
    return [
        figures(each, usual, table[:, 0], truth, 0.95)._replace(upper=np.nan)
        for each in (own, usual)
    ]


def verdicts_lost(draw: Draw, count: int) -> float:
    """Give the share of "below" that a trend overrules, at the threshold where it is greatest."""
    rng, thresholds, lost = np.random.default_rng(2027), np.arange(1, 13) / 4, np.zeros(12)
    question = Question(statistic_named("mean"), side="upper", resamples=499, thorough=False)
    for sample in (draw(rng) for _ in range(count)):
        for index, value in enumerate(thresholds if trend_in(sample).direction else ()):
            result = stages.analyse(Group(sample, thresholds=(Threshold(value),)), question)
            lost[index] += result.best.upper < value and result.has_note("trend")
    return 100 * lost.max() / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", help="such as 'trend /', 'lost' or '/ 24 at'")
    parser.add_argument("--samples", type=int, default=500)
    options = parser.parse_args()
    print(HEADER)
    for asked in (*ASKED, "verdicts lost"):
        cells = []
        for label, draw in SERIES.items():
            if not any(word in f"[{asked} / {label}]" for word in options.words or [""]):
                continue
            if asked in ASKED:
                cells.append(measure(asked, draw, options.samples))
                print(row(f"{asked} / {label}", "recommended", cells[-1][:1]), flush=True)
            else:
                print(f"| {asked} / {label} | {verdicts_lost(draw, options.samples):.1f} |")
        for method, own in zip(("recommended", "standard"), zip(*cells, strict=True), strict=False):
            print(row(asked, method, own))


if __name__ == "__main__":
    main()
