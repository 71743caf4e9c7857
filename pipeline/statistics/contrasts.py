"""A group's estimate minus, or over, its baseline's."""

import math

import numpy as np

from ..bootstrap.two_groups import Operation
from .definitions import LOG, Contrast

DIFFERENCE = Contrast(
    "difference",
    label="difference in {statistics}",
    subject="difference in the {subject}",
    formula="{formula}, for {group} minus the same for {baseline}",
    link="minus",
    no_effect=0.0,
    estimator=Operation(np.subtract, lambda group, baseline: (1.0, -1.0)),
    scipy_form=lambda form: lambda x, y, axis: form(x, axis=axis) - form(y, axis=axis),
    bounds=lambda bounds: (bounds[0] - bounds[1], bounds[1] - bounds[0]),
    keeps_unit=True,
    of_pairs="mean_difference",
)

RATIO = Contrast(
    "ratio",
    label="ratio of {statistics}",
    subject="ratio of the {subject}",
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

DEFINITIONS = (DIFFERENCE, RATIO)
