"""Why an interval is missing or needs care, and how the methods were checked."""

from ....model.results import Result
from ....statistics import STATISTICS
from .slots import Entry, Wording, method_named

_POPULATIONS = {
    "normal": "a normal distribution",
    "gamma": "a gamma distribution",
    "lognormal": "a lognormal distribution",
    "empirical": "the data's own shape with its tails extended",
    "outcomes": "zeros and ones in about the shares observed",
}
_TESTED = {"normal": "", "lognormal": " of the logarithms", "gamma": " of the gamma scores"}
_MORE_OF = {
    "value": "",
    "cluster": " Further values help most if they come from new clusters.",
    "block": " Further values help most if they make the record longer.",
    "time": " Further values help most if they come from new times, over a longer record.",
}


def method_label(result: Result, name: str) -> str:
    """Name a method as it was used for this result."""
    method, other = method_named(name), result.comparison
    nondetects = result.nondetects or (other and other.baseline_nondetects)
    if method.assumes and name.endswith("_tolerance") and (nondetects or result.overrange):
        return f"{method.label} (censored fit)"
    statistic = STATISTICS.get(result.statistic)
    if nondetects and statistic and statistic.is_mean and result.standard_error is not None:
        return f"{method.label} (Kaplan-Meier)"
    return method.label


def _shapiro_wilk(family: str, drawn: int | None) -> str:
    part = f", on {drawn:,} values drawn at random" if drawn else ""
    return f"Shapiro-Wilk{_TESTED[family]}{part}"


def _percentile_not_bounded(
    label: str, needed: int, size: int, worth: int, compared: bool, unit: str
) -> str:
    where = "one group has" if compared else "there are"
    design = f", which for this purpose count as {worth:,}" if worth < size else ""
    return (
        f"It would take about {needed:,} values{' in each group' if compared else ''} to bound the"
        f" {label} at this confidence, and {where} {size:,}{design}. The truth may lie beyond"
        f" every value seen, so the interval is left open on that side.{_MORE_OF[unit]}"
    )


SENTENCES: dict[str, Entry] = {
    "needs_measured_values": "This method cannot allow for values known only by a limit here.",
    "needs_error_formula": "This method needs a formula for the standard error, and this design"
    " has none.",
    "needs_one_sample": "This method does not compare groups.",
    "needs_independent_values": "This method needs independent values of equal weight.",
    "needs_positive_values": "This method needs values that are all more than zero.",
    "too_little_variation": "The data vary too little for this method.",
    "tied_limits": "So many values are tied that both limits fall on the same one.",
    "unbounded": "The data do not bound a limit of this method.",
    "outside_range": "A limit lies outside the values that this statistic can take.",
    "family_rejected": "It assumes a {family} population, which these data contradict.",
    "broken_down": "It has broken down on these data: a limit is many times further out than"
    " Chebyshev's cautious bound.",
    "resamples_stop_short": "No resample goes beyond the values seen, and this percentile may.",
    "unbounded_pivot": "Too many resamples hold a single repeated value, so a limit is unbounded.",
    "resamples_on_one_side": "Every resample fell on one side of the estimate.",
    "past_the_last_resample": "The correction reaches past the most extreme resample, so the"
    " interval may be too narrow.",
    "percentile_not_bounded": Wording(
        _percentile_not_bounded,
        general="There are too few values to bound this percentile on one side.",
    ),
    "beyond_sample": "There are too few values for any of them to bound this percentile.",
    "short_of_level": "There are too few values for the confidence that was asked for, so the most"
    " extreme one stands as the limit, with a confidence of only {reached:.1%}.",
    "fitted_percentile": "The estimate is the percentile of the fitted {family} distribution, on"
    " which the limits rest too.",
    "stops_at_zero": "No value is negative, so the lower limit stops at zero.",
    "extrapolated": "A limit lies at or past the most extreme value, and assumes an exponential"
    " tail.",
    "among_nondetects": "The lower limit falls among the non-detects, where only zero bounds it.",
    "shapiro_wilk": _shapiro_wilk,
    "population": lambda shape: _POPULATIONS[shape],
    "not_simulated_own_function": "The statistic is your own function, which may be too slow to"
    " simulate.",
    "not_simulated_design": "Populations of independent values would not imitate this sampling"
    " design.",
    "not_simulated_size": "At this sample size and level a useful number of simulations would take"
    " too long.",
}
