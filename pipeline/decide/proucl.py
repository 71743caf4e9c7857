"""ProUCL 5.2's choice of a limit for a mean or a percentile. docs/proucl.md has the rules."""

from collections.abc import Callable
from dataclasses import replace

from ..intervals import PROUCL
from ..intervals.evaluate import is_usable
from ..intervals.evidence import Evidence
from ..model.counts import MAX_EXPANDED, cheapest_form
from ..model.messages import Note, message, note
from ..model.numerics import relative_logs
from ..model.results import Family, Result, Suggestion
from ..model.samples import Floats, Sample
from ..summarize.gamma_fit import gamma_shape
from ..summarize.goodness_of_fit import MOST_TESTED, gamma_tests, lilliefors, shapiro_wilk

_FEWEST_TO_TEST: dict[Family, int] = {"normal": 3, "gamma": 4, "lognormal": 3}
_FEWEST_IF_NOT_NORMAL = 10
_SAID_ELSEWHERE = ("family_rejected", "short_of_level")


def with_suggestion(result: Result, evidence: Evidence) -> Result:
    """Make ProUCL's choice the headline, in place of the recommendation so far."""
    question, sample, ours = evidence.question, evidence.sample, str(result.recommended)
    # A median is no tolerance limit, and a family's would put the mean in its place.
    tolerance = question.statistic.probability not in (None, 0.5) and question.side != "two-sided"
    if question.recommend != PROUCL or not (question.statistic.is_plain_mean or tolerance):
        return result
    too_many = evidence.has_counts and sample.size > MAX_EXPANDED
    if question.contrast or too_many or not evidence.independent or sample.overrange is not None:
        method, path = None, [note("proucl_out_of_scope", caution=False)]
    else:
        method, path = _path(cheapest_form(sample, expand=True), tolerance)
    if method and not is_usable(method, result.intervals[method], question.side):
        path.append(note("proucl_no_limit", caution=False, flaws=result.intervals[method].flaws))
        method = None
    notes = [note("proucl_silent")] if method is None else []
    if not tolerance and (question.side, question.tail) != ("upper", 1 - 0.95):
        path.append(note("proucl_other_level", caution=False))
    path.append(note("proucl_second_hand", caution=False))
    if method:
        # ProUCL's own tests take the place of ours.
        flaws = tuple(f for f in result.intervals[method].flaws if f.code not in _SAID_ELSEWHERE)
        notes += [note("unsound_method", method=method, flaws=flaws)] if flaws else []
        result = result.updated(recommended=method, chosen_for=message("proucl_choice"))
    return result.updated(proucl=Suggestion(method, ours, (*path,)), notes=(*notes, *result.notes))


def judge_with_proucl(result: Result, judge: Callable[[Result], Result]) -> Result:
    """Judge the result and, where ProUCL's rules chose its headline, bootreport's limit too."""
    judged, suggestion = judge(result), result.proucl
    if suggestion is None or judged.verdict is None:
        return judged
    verdict = judge(result.updated(recommended=suggestion.own_method)).verdict
    notes = judged.notes if verdict == judged.verdict else (note("proucl_differs"), *judged.notes)
    return replace(judged, proucl=replace(suggestion, own_verdict=verdict), notes=notes)


def _path(sample: Sample, tolerance: bool) -> tuple[str | None, list[Note]]:
    """Test the detects against each family in turn, and apply the rule of the first that fits."""
    size, censored = sample.size, sample.detected is not None
    detects = sample.values[sample.detected] if censored else sample.values
    path, shape, log_sd = [], None, None
    rule: tuple[str | None, str] = "order_statistic" if tolerance else "student_t", "no_fit"
    if detects.min() > 0:
        shape, log_sd = float(gamma_shape(detects)), float(relative_logs(detects)[1].std(ddof=1))
    for family, fewest in _FEWEST_TO_TEST.items():
        few = len(detects) < fewest
        if few or (family != "normal" and shape is None):
            path.append(note("proucl_untested", caution=False, family=family, few=few))
        else:
            path.append(_test(family, detects, shape or 0, censored))
        if path[-1].values.get("fits"):
            for_mean = _rule_for_mean(family, size, len(detects), shape or 0, log_sd or 0)
            rule = (f"{family}_tolerance", "first_fit") if tolerance else for_mean
            break
        if size < _FEWEST_IF_NOT_NORMAL and not tolerance:
            rule = None, "small"
            break
    facts = {"size": size, "censored": censored, "shape": shape, "log_sd": log_sd}
    return rule[0], [
        *path,
        note("proucl_rule", caution=False, method=rule[0], case=rule[1], **facts),
    ]


def _test(family: Family, detects: Floats, shape: float, censored: bool) -> Note:
    """Run a family's two tests, of which it is enough to pass either."""
    p_value = squares = None
    if family == "gamma":
        level, (squares, distance) = 0.05, gamma_tests(detects, shape)
        passes = squares[0] <= squares[1]
    else:
        level, scores = (0.01, detects) if family == "normal" else (0.1, relative_logs(detects)[1])
        distance = lilliefors(scores, level)
        p_value = float(shapiro_wilk(scores)) if len(scores) <= MOST_TESTED else None
        passes = p_value is not None and p_value >= level
    return note(
        "proucl_test",
        caution=False,
        family=family,
        level=level,
        detects=len(detects) if censored else None,
        p_value=p_value,
        squares=squares,
        distance=distance,
        fits=passes or distance[0] <= distance[1],
    )


def _rule_for_mean(
    family: Family, size: int, detects: int, shape: float, log_sd: float
) -> tuple[str | None, str]:
    """Return the method that the rules suggest, if any, and the case that applies."""
    censored, wide = detects < size, log_sd >= 1.5
    if family == "normal":
        return "student_t", "normal"
    if family == "gamma":
        if censored and size < 15 and ((detects - 3) * shape + 2 / 3) / detects <= 1:
            return "bootstrap_t", "gamma_skewed"
        if size < 50:
            return "gamma_adjusted", "gamma_few"
        if censored or shape >= 0.5:
            return "gamma", "gamma_many"
        return "gamma_adjusted", "gamma_many_skewed"
    if censored:
        if size >= 75:
            return "land", "lognormal_many"
        return (None, "lognormal_few_wide") if wide else ("student_t", "lognormal_few")
    if size > 1001:
        return None, "lognormal_huge"
    return ("student_t", "lognormal_wide") if size < 28 and wide else ("land", "lognormal")
