"""A sample of one sign keeps that sign, unless a threshold or a baseline shows that it need not."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze, report

PROFITS = [1.0, 5.0, 30.0]
STUDENT = stats.ttest_1samp(PROFITS, 0).confidence_interval()  # from -27 to 51
FROSTY = [9.1, 8.4, 6.6, 6.3, 4.4, 3.9, 2.1, 1.6, 0.3, 0.1]


def ask(values, *statistic, **keys):
    return analyze(values, *statistic, resamples=999, cross_check=False, **keys)


@pytest.mark.parametrize("method", ["guarded_t", "student_t"])
def test_a_concentration_stops_at_zero(method):
    assert ask(PROFITS, methods=method, threshold=20).best.lower == 0


def test_a_threshold_under_zero_leaves_students_limit_as_it_is():
    assert ask(PROFITS, methods="student_t", threshold=-5).best.bounds == approx(tuple(STUDENT))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("statistic", ["mean", "trimmed_mean", "total"])
def test_three_values_of_one_sign_show_nothing_across_zero(statistic, sign):
    result = ask(sign * np.array(PROFITS), statistic, threshold=-sign * 5, min_values=3)
    assert result.verdict == "inconclusive"


def test_a_lower_limit_does_not_meet_zero_by_stopping_there():
    assert ask(PROFITS, threshold=0, judge="lower", better="higher").standing == "missed"
    assert ask([0.2, 0.4, 2.9, 0.3], threshold=[0, 9], min_values=3).verdict == "inconclusive"


def test_a_baseline_under_zero_shows_that_the_group_can_be_there():
    losses = [-3, -2.5, -2.8, -3.1, -2.7]
    assert stats.ttest_ind(PROFITS, losses, equal_var=False).pvalue > 0.2
    assert ask(PROFITS, baseline=losses).effect == "unclear"


def test_twelve_positive_values_do_not_put_the_fifth_percentile_over_zero():
    values = np.random.default_rng(3).lognormal(size=12)  # 54% of samples miss a negative 5%
    assert ask(values, "p5", side="lower", threshold=0).verdict == "inconclusive"


def test_a_falling_line_may_cross_zero():
    assert stats.linregress(np.arange(-9, 1), FROSTY).intercept < 0
    assert ask(FROSTY, "latest", time=np.arange(10), threshold=0).verdict != "above"


def test_enough_positive_values_show_a_positive_mean():
    values = np.random.default_rng(3).lognormal(0, 2, 20)  # the sign test gives p = 2e-6
    assert ask(values, threshold=0).verdict == "above"


def test_nondetects_mark_a_concentration():
    result = ask([0.1, 0.1, 0.12, 0.2, 3.52], detected=[0, 0, 1, 1, 1], threshold=[0, 50])
    assert result.best.lower == 0


def test_groups_of_one_size_each_follow_their_own_threshold():
    table = pd.DataFrame({"x": 2 * PROFITS, "kind": 3 * ["lead"] + 3 * ["profit"]})
    keys = {"column": "x", "by": "kind", "threshold": {"lead": 20, "profit": -5}, "details": 0}
    lead, profit = report(table, **keys).results
    assert lead.best.lower == 0 and profit.best.lower < -5
