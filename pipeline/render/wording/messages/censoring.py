"""What is said of values known only by a limit, of tolerance limits, and of ProUCL's rules."""

from ..numbers import p_relation
from .slots import Entry, Wording, method_named

_SCALES = {"normal": "values", "lognormal": "logarithms", "gamma": "cube roots"}
_CASES = {
    "normal": "For normal data",
    "small": "For fewer than 10 values that are not shown to be normal",
    "first_fit": "For the first family that fits",
    "no_fit": "Where no family fits",
    "gamma_skewed": "For fewer than 15 values whose detects are gamma with a corrected shape of at"
    " most 1",
    "gamma_few": "For fewer than 50 gamma values (here {size})",
    "gamma_many": "For 50 or more gamma values (here {size:,}, with a shape of {shape:.3g})",
    "gamma_many_skewed": "For gamma values with a shape under 0.5 (here {shape:.3g})",
    "lognormal": "For lognormal values (here {size:,}, with a log-sd of {log_sd:.3g})",
    "lognormal_wide": "For fewer than 28 lognormal values with a log-sd of 1.5 or more (here"
    " {log_sd:.3g})",
    "lognormal_huge": "For more than 1,001 lognormal values",
    "lognormal_many": "For 75 or more lognormal values",
    "lognormal_few": "For fewer than 75 lognormal values with a log-sd under 1.5 (here"
    " {log_sd:.3g})",
    "lognormal_few_wide": "For fewer than 75 lognormal values with a log-sd of 1.5 or more (here"
    " {log_sd:.3g})",
}


def _test(
    family: str,
    level: float,
    detects: int | None,
    p_value: float | None,
    squares: tuple[float, float] | None,
    distance: tuple[float, float],
    fits: bool,
) -> str:
    def against(name: str, statistic: float, critical: float) -> str:
        return f"{name} {statistic:.3f} (critical value {critical:.3f})"

    tests = [against("Kolmogorov-Smirnov" if squares else "Lilliefors", *distance)]
    if squares:
        tests.insert(0, against("Anderson-Darling", *squares))
    elif p_value is not None:
        tests.insert(0, f"Shapiro-Wilk {p_relation(p_value)}")
    subject = f"The {detects:,} detects" if detects else "The values"
    finding = "pass as" if fits else "are not"
    return f"{subject} {finding} {family} at the {level:.0%} level: {'; '.join(tests)}."


def _rule(method: str | None, case: str, **facts: float | None) -> str:
    choice = f"the {method_named(method).label} limit" if method else "no limit"
    return f"{_CASES[case].format(**facts)}, the rules suggest {choice}."


SENTENCES: dict[str, Entry] = {
    # Why there is no interval, or no limit.
    "not_detected": "Every value{compared: of the compared group|} is a non-detect.",
    "censored_statistic": "No interval for the {label} can allow for"
    " {over:values over a limit|non-detects}.",
    "too_few_detects": "An interval needs at least two different measured values.",
    "too_few_measured": "This method needs at least two different measured values.",
    "open_on_both_sides": "Values known only by a limit leave the answer open in both directions.",
    "open_ended": "A value known only by a limit could be any distance beyond it, so one side has"
    " no limit.",
    "not_simulated_overrange": "No population can imitate these values known only by a limit.",
    # Cautions.
    "many_nondetects": Wording(
        "Most values are non-detects, so the result leans on few measurements.", about_width=True
    ),
    "overrange_mean": "Values over the laboratory's range count as that limit, so the average is at"
    " least what is shown. To bound it from above, they must be diluted and measured again.",
    "lognormal_tails": Wording(
        "Values known only by a limit were placed by a lognormal fit to all of the data. The"
        " confidence limits allow for a longer tail than that.",
        about_width=True,
    ),
    "median_for_geometric_mean": "Almost nothing was measured, so the limits are those of the"
    " median, which is the geometric mean of a lognormal population.",
    "unknown_outcomes": Wording(
        "For {count:,} of the {total:,} values, a laboratory's limit leaves it unknown on which"
        " side of the cut-off they lie. The confidence limits allow for either.",
        general="A laboratory’s limit leaves some outcomes unknown.",
    ),
    "censored_shapiro_wilk": lambda family: (
        f"Shapiro-Wilk of the {_SCALES[family]}, with censored ones filled in from the fit"
    ),
    # Tolerance limits.
    "family_tail": "A limit lies past the most extreme value, and assumes a {family} tail.",
    "family_fits": "There are too few values for any of them to bound this percentile. A {family}"
    " distribution fits them, and of those that do it gives the most cautious limit.",
    "heavier_than_family": "There are too few values for any of them to bound this percentile. A"
    " {family} distribution fits them, but their own tail looks longer, and this limit follows it.",
    # ProUCL's rules.
    "proucl_choice": "It is what the rules of EPA's ProUCL 5.2 suggest for these data.",
    "proucl_test": _test,
    "proucl_untested": "The {family} fit cannot be tested:"
    " {few:there are too few detects|not every value is more than zero}.",
    "proucl_rule": _rule,
    "proucl_out_of_scope": "The rules are for one sample of independent, unweighted"
    " values, with none over the laboratory's range.",
    "proucl_no_limit": "That method gives no limit here. {flaws}",
    "proucl_other_level": "The rules were made for a 95% upper limit, and are applied here to the"
    " limits that were asked for.",
    "proucl_second_hand": "ProUCL was not run. These rules come second-hand, from accounts of its"
    " Technical Guide (EPA/600/R-22/190). They give the choice that the Guide prints for"
    " its examples 2-2 and 2-4, and have not been checked on data with non-detects.",
    "proucl_silent": Wording(
        "ProUCL's rules suggest no limit for these data, so bootreport's own is used.",
        advice="ProUCL's rules suggest no limit for some data. Say so when you submit the report.",
    ),
    "proucl_differs": "ProUCL's choice of limit and bootreport's own give different verdicts. Go by"
    " the more cautious where health is at stake.",
}
