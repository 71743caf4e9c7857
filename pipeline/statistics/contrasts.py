"""A group's estimate minus, or over, its baseline's."""

import math
from dataclasses import replace

import numpy as np

from ..bootstrap.regression import Regression
from ..bootstrap.two_groups import Operation
from .definitions import LOG, Contrast

DIFFERENCE = Contrast(
    "difference",
    label="difference in {statistics}",
    formula="{formula}, for {group} minus the same for {baseline}",
    link="minus",
    no_effect=0.0,
    estimator=Operation(np.subtract, lambda group, baseline: (1.0, -1.0)),
    scipy_form=lambda form: lambda x, y, axis: form(x, axis=axis) - form(y, axis=axis),
    bounds=lambda bounds: (bounds[0] - bounds[1], bounds[1] - bounds[0]),
    keeps_unit=True,
    of_pairs="mean_difference",
    adjustable=True,
)

RATIO = Contrast(
    "ratio",
    label="ratio of {statistics}",
    formula="{formula}, for {group} over the same for {baseline}",
    link="over",
    no_effect=1.0,
    estimator=Operation(np.divide, lambda a, b: (1 / b, -a / b / b)),
    scipy_form=lambda form: lambda x, y, axis: form(x, axis=axis) / form(y, axis=axis),
    bounds=lambda bounds: (0 if bounds[0] >= 0 else -math.inf, math.inf),
    scale=LOG,
    of_pairs="ratio_of_means",
    suits=lambda statistic: not statistic.is_correlation,
)

# The difference between rows that are alike in other columns. The key `adjust` selects it, so it
# is not in the catalogue.
ADJUSTED_DIFFERENCE = replace(
    DIFFERENCE,
    label="adjusted difference in {statistics}",
    formula="the coefficient of {group}, against {baseline}, in least squares on the group and the"
    " columns adjusted for, refitted in each resample",
    estimator=Regression,
    suits=lambda statistic: statistic.is_mean or statistic.binary,
    takes_blocks=False,
    of_pairs=None,
    adjusted=True,
)

DEFINITIONS = (DIFFERENCE, RATIO)
