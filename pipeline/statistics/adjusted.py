"""A difference in means or shares between rows that are alike in other columns."""

from dataclasses import replace

from ..bootstrap.regression import Regression
from .contrasts import DIFFERENCE

# The key `adjust` asks for it, so it has no name of its own in the catalogue.
ADJUSTED_DIFFERENCE = replace(
    DIFFERENCE,
    label="adjusted difference in {statistics}",
    subject="adjusted difference in the {subject}",
    formula="the coefficient of {group}, against {baseline}, in least squares on the group and the"
    " columns adjusted for, refitted in each resample",
    estimator=Regression,
    suits=lambda statistic: statistic.is_mean or statistic.binary,
    takes_blocks=False,
    of_pairs=None,
)
