"""The sentences of an opening on several results: one entry for each finding."""

from typing import NamedTuple


class Template(NamedTuple):
    few: str
    many: str  # for more than are named; it has a {count}
    arm: str  # follows the name of an arm
    names_quantity: bool = False  # so its {names} need not


# Each may follow "In March 2031, ". No verb in them has to agree with the {names}.
FINDINGS = {
    "missed": Template(
        "{names} missed {threshold}.",
        "{count} missed {threshold}, most of all {names}.",
        "misses the threshold {on} {names}",
    ),
    "unsettled": Template(
        "the data do not settle whether {names} met {threshold}.",
        "for {count}, the data do not settle whether {threshold} was met. The most doubtful"
        " are {names}.",
        "is not settled {on} {names}",
    ),
    "met": Template(
        "{names} met {threshold}.",
        "{count} met {threshold}; the nearest to missing it is {first}.",
        "meets the threshold {on} {names}",
    ),
    "no_data": Template(
        "there are no data for {names}.",
        "there are no data for {count}, among them {names}.",
        "cannot be compared {on} {names}",
    ),
    "withheld": Template(
        "a fault in the data leaves no result for {names}.",
        "a fault in the data leaves no result for {count}, among them {names}.",
        "has no result {on} {names}, for a fault in the data",
    ),
    "too_few": Template(
        "there are too few values to judge {names}.",
        "there are too few values to judge {count}.",
        "is not judged {on} {names}, for too few values",
    ),
    "inconclusive": Template(
        "the data do not settle on which side of {threshold} the result lies for {names}.",
        "for {count}, the data do not settle on which side of {threshold} the result lies.",
        "is on no settled side of the threshold {on} {names}",
    ),
    "not_detected": Template(
        "nothing was detected for {names}.",
        "nothing was detected for {count}.",
        "has no detects {on} {names}",
    ),
    "side": Template(
        "the {quantity} is {word} {threshold} for {names}.",
        "the {quantity} is {word} {threshold} for {count}, among them {names}.",
        "is {word} the threshold {on} {names}",
        names_quantity=True,
    ),
    "effect": Template(
        "the {quantity} is {direction} for {names}{judged}.",
        "the {quantity} is {direction} for {count}{judged}, most of all for {names}.",
        "is {word} {on} {names}",
        names_quantity=True,
    ),
    "unclear": Template(
        "no {effect} has been shown for {names}, though one is not ruled out.",
        "no {effect} has been shown for {count}, though one is not ruled out.",
        "is not clearly different {on} {names}",
        names_quantity=True,
    ),
}
# In a comparison, a range is a test of equivalence.
EQUIVALENCE = {
    "met": "is equivalent {on} {names}",
    "missed": "is not equivalent {on} {names}",
    "unsettled": "is not shown to be equivalent {on} {names}",
}
_ALIKE = {"above": "side", "below": "side", "limit_too_high": "inconclusive"}
# The decision on an arm, by the first of these standings that any of its measures has.
ADOPTION = {
    "missed": "On this evidence it should not be adopted.",
    "no_data": "The evidence is not enough to adopt it.",
    "withheld": "The evidence is not enough to adopt it.",
    "unsettled": "The evidence is not yet enough to adopt it.",
    "too_few": "The evidence is not yet enough to adopt it.",
    "met": "On this evidence it can be adopted.",
}
RULES = {
    "estimate": "Each estimate itself is judged, with no margin for chance.",
    "upper": "Each result is judged by its {level} upper confidence limit.",
    "lower": "Each result is judged by its {level} lower confidence limit.",
}


def template_for(finding: str, has_threshold: bool) -> Template:
    if finding == "unsettled" and not has_threshold:
        return FINDINGS["unclear"]._replace(arm=FINDINGS[finding].arm)
    return FINDINGS.get(_ALIKE.get(finding, finding), FINDINGS["effect"])
