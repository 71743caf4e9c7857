from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from bootreport.statistics import STATISTICS, statistic_named

HERE = Path(__file__).parent

# Each statistic as NumPy and SciPy compute it, along the last axis.
PLAIN = {
    "mean": lambda x: x.mean(-1),
    "median": lambda x: np.median(x, -1),
    "p90": lambda x: np.quantile(x, 0.9, -1),
    "iqr": lambda x: np.quantile(x, 0.75, -1) - np.quantile(x, 0.25, -1),
    "sd": lambda x: x.std(-1, ddof=1),
    "variance": lambda x: x.var(-1, ddof=1),
    "cv": lambda x: x.std(-1, ddof=1) / abs(x.mean(-1)),
    "geometric_mean": lambda x: stats.gmean(x, -1),
    "lognormal_mean": lambda x: np.exp(np.log(x).mean(-1) + np.log(x).var(-1) / 2),
    "trimmed_mean": lambda x: stats.trim_mean(x, 0.1, -1),
    "proportion": lambda x: x.mean(-1),
    "mean_difference": lambda x, y: (x - y).mean(-1),
    "ratio_of_means": lambda x, y: x.mean(-1) / y.mean(-1),
    "correlation": lambda x, y: stats.pearsonr(x, y, axis=-1).statistic,
    "slope": lambda x, y: ((x * y).mean(-1) - x.mean(-1) * y.mean(-1)) / y.var(-1),
    "spearman": lambda x, y: PLAIN["correlation"](*stats.rankdata([x, y], axis=-1)),
}


@pytest.fixture(params=[*(name for name, each in STATISTICS.items() if not each.timed), "p90"])
def statistic(request):
    return request.param


@pytest.fixture
def plain(statistic):
    own = partial(statistic_named(statistic).scipy_form, axis=-1)
    return PLAIN.get(statistic, own)


@pytest.fixture
def columns(statistic):
    """Make skewed data that suit the statistic, as arguments of `analyze`."""

    def make(size, seed=0):
        rng = np.random.default_rng(seed)
        x = rng.lognormal(1, 0.6, size)
        if statistic == "proportion":
            return {"values": (x > 3).astype(float)}
        if statistic_named(statistic).paired:
            return {"values": x, "paired_with": 0.5 * x + rng.gamma(3, 1, size)}
        return {"values": x}

    return make


@pytest.fixture
def public():
    """Read the columns of a published data set."""

    def read(name):
        (path,) = (
            path
            for folder in (HERE / "data", HERE.parents[1] / "inputs")
            if (path := folder / f"{name}.csv").exists()
        )
        return np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)

    return read
