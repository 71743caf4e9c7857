"""Obstacles, cautions, and the reasons for a recommendation or a verdict."""

from ..text import date
from .slots import Entry, Wording, method_named

_POSITIONS = {
    "below": "The upper confidence limit is under the {}.",
    "above": "The lower confidence limit is over the {}.",
    "within": "Both confidence limits lie within the {}.",
}


def _limits(position: str, ranged: bool) -> str:
    if position in _POSITIONS:
        return _POSITIONS[position].format("range" if ranged else "threshold")
    level = "An end of the range" if ranged else "The threshold"
    return f"{level} lies between the confidence limits."


def _too_few(unit: str = "", count: int = 0, fewest: int = 0, compared: bool = False) -> str:
    if not unit:
        return "No stratum has two units to resample, so no variation can be seen."
    where = "one group has" if compared else "there is" if count == 1 else "there are"
    return f"An interval needs at least {fewest} {unit}s, and {where} only {count}."


def _undefined_replicates(count: int = 0, total: int = 0) -> str:
    if not total:
        return "The statistic is undefined in most resamples, so they give no interval."
    return f"In {count:,} of the {total:,} resamples the statistic is undefined. They are left out."


def _influential_value(label: str, row: str | None, sample: str | None) -> str:
    where = f" (sample {sample})" if sample else "" if row is None else f" (row {row})"
    return f"One value{where} accounts for most of the uncertainty in the {label}. It was kept."


SENTENCES: dict[str, Entry] = {
    # Why there is no interval.
    "too_few": _too_few,
    "constant": "{resampled:So many values are equal that every resample gives the same estimate|"
    "The values do not vary, so they say nothing about how others might}.",
    "undefined_estimate": "The statistic is undefined for these data: it divides by zero or is too"
    " large.",
    "undefined_replicates": Wording(
        _undefined_replicates,
        general="The estimate rests on so few distinct values that the interval may be too narrow."
        " Treat a close call as unsettled.",
        technical=True,
        about_width=True,
    ),
    "depends_on_order": Wording(
        "The statistic depends on the order of the values, which resampling them"
        " one by one destroys.",
        advice="For a statistic of a series, set `block`.",
    ),
    "resamples_miss_estimate": "Every resample lies on one side of the estimate, as happens for a"
    " count of distinct values. The bootstrap gives no interval for such a statistic.",
    "no_interval": "No method gives a finite limit for these data.",
    # Cautions.
    "missing_values": "{count:,} of the {total:,} entries of {name} were missing and left out.",
    "small_sample": Wording(
        "With so few {unit}s, any interval is rough: they can miss the extremes altogether.",
        about_width=True,
    ),
    "quantile_beyond_sample": Wording(
        "It takes {needed:,} values to bound the {label} at this confidence, and there are"
        " {count:,}. The truth may lie beyond every value seen, so the interval rests on an"
        " assumption about what was not seen.",
        general="There are too few values to bound this percentile firmly.",
    ),
    "extreme_statistic": "Like a maximum, this statistic is bounded on one side by the values seen,"
    " but the truth is not. Do not rely on that end of the interval.",
    "unstable_ratio": "The denominator may be zero, so the true ratio may be far outside any"
    " interval shown.",
    "negative_baseline": "The baseline is negative, so a smaller ratio means higher values. Better"
    " and worse are said of the values.",
    "single_unit_strata": Wording(
        "Some strata hold a single unit, whose variation is unseen, so the interval is too narrow.",
        about_width=True,
    ),
    "not_lognormal": Wording(
        "The data do not look lognormal (Shapiro-Wilk test of the logarithms, {p_value:p})."
        " {assumed:The lognormal mean assumes that they are, so it may differ from the true"
        " average|Methods that assume so are not used for the answer}.",
        general="This kind of average assumes a shape (lognormal) that the data do not have.",
        advice='The data are not lognormal. Consider statistics = "mean".',
        technical=True,
        about_width=True,
    ),
    "influential_value": Wording(
        _influential_value,
        general="One value accounts for most of the uncertainty.",
        advice="One value accounts for most of an interval's width. Check that it is right.",
        about_width=True,
    ),
    "autocorrelation": Wording(
        "Neighbouring rows are correlated, yet were treated as independent. If they are a series in"
        " time or space, a positive correlation makes the intervals too narrow.",
        general="Neighbouring rows are alike, so the interval may be too narrow."
        " That is no matter if they were only sorted.",
        advice='Neighbouring rows are alike. If they are a series, set `time`, or block = "auto".',
        technical=True,
        about_width=True,
    ),
    "method_dependent": Wording(
        "The verdict depends on the method: it would differ under {methods:methods}.",
        general="Another sound way to work out the limits gives a different verdict."
        " Treat it as a close call.",
        technical=True,
    ),
    "borderline": "A confidence limit is too close to call.",
    # The recommendation.
    "best_ranked": lambda method: method_named(method).merit,
    "specified": "It is the method that was specified for this analysis.",
    "only_method": "It is the only method that was asked for.",
    "method_replaced": "The method that was asked for gives no limit here, so another was used.",
    "unsound_method": Wording(
        "{method:method} needs care. {flaws}",
        general="The data contradict what the method behind these limits assumes.",
        technical=True,
    ),
    # The verdict.
    "limits": _limits,
    "rule": lambda judge, position, number: (
        f"The {'estimate itself' if judge == 'estimate' else f'{judge} confidence limit'} is"
        f" {position} the threshold."
    ),
    "range_kept": "At neither end does the limit that is judged pass the range.",
    "estimate_open": "Values known only by a limit leave the estimate on either side of the"
    " threshold.",
    "no_baseline_data": lambda last_time: (
        f"The baseline's latest value is from {date(last_time)}."
        if last_time
        else "The baseline has no value to use."
    ),
    "no_data": lambda last_time: (
        f"The latest value is from {date(last_time)}." if last_time else "There is no value to use."
    ),
    "no_limits": "{obstacle}",
    "nothing_detected": "Nothing was detected, and no detection limit is over the threshold.",
    "limit_too_high": "Nothing was detected, but a detection limit is over the threshold.",
    "too_few_to_judge": "An all-clear needs at least {fewest} values{blind:, not counting"
    " non-detects whose limit is over the threshold|}.",
    "too_close": "A confidence limit is too close to the threshold to say on which side it lies.",
    "denominator_may_be_zero": "The denominator may be zero, so the ratio has no firm limits.",
    "percentile_unbounded": "There are too few values to bound this percentile on that side.",
    "period_open": "A total of part of a period does not settle that of the whole.",
    "other_limit": "The effect is shown by the one-sided limit on the other side.",
    "skipped_rows": "{count:rows} could not be used, and could overturn the result.",
}
