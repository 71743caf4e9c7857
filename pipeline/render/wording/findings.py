"""The words for each finding: alone, in a sentence on one result, and in one on several."""

from typing import NamedTuple

from ..document import Tone

# Nothing is good or bad unless a side is known to be better, so a tone follows the standing.
TONES: dict[str | None, Tone] = {
    "missed": "bad",
    "withheld": "bad",
    "no_data": "unsure",
    "unsettled": "unsure",
    "too_few": "quiet",
    "met": "good",
    None: "neutral",
}
_WORDS = {"unsettled": "Not settled", "too_few": "Too few values", "estimated": ""}
NO_INTERVAL = {
    "too_few": "too few values",
    "constant": "no variation",
    "not_detected": "nothing detected",
    "unavailable": "not available",
}
RULES = {
    "interval": "A verdict needs the {level} confidence limits to lie wholly on one side of the"
    " threshold.",
    "estimate": "The estimate itself is held against the threshold, with no margin for chance.",
    "upper": "The {level} upper confidence limit is held against the threshold.",
    "lower": "The {level} lower confidence limit is held against the threshold.",
    "range": "A range is met only where the {level} confidence limits lie within it.",
}


class Phrases(NamedTuple):
    """Each may follow "In March 2031, ". No verb in them has to agree with the {names}."""

    one: str  # on a result that stands alone
    few: str
    many: str  # on more than are named; it has a {count}
    arm: str  # follows the name of an arm


_PHRASES = {
    "missed": Phrases(
        "The {subject} misses {threshold}.",
        "{names} missed {threshold}.",
        "{count} missed {threshold}, most of all {names}.",
        "misses the threshold",
    ),
    "unsettled": Phrases(
        "It is not settled whether the {subject} meets {threshold}.",
        "the data do not settle whether {names} met {threshold}.",
        "for {count}, the data do not settle whether {threshold} was met. The most doubtful"
        " are {names}.",
        "is not settled",
    ),
    "met": Phrases(
        "The {subject} meets {threshold}.",
        "{names} met {threshold}.",
        "{count} met {threshold}; the nearest to missing it is {first}.",
        "meets the threshold",
    ),
    "no_data": Phrases(
        "There are no data{place}.",
        "there are no data for {names}.",
        "there are no data for {count}, among them {names}.",
        "cannot be compared",
    ),
    "withheld": Phrases(
        "A fault in the data leaves no result{place}.",
        "a fault in the data leaves no result for {names}.",
        "a fault in the data leaves no result for {count}, among them {names}.",
        "has a fault in its data",
    ),
    "too_few": Phrases(
        "There are too few values to judge the {subject} against {threshold}.",
        "there are too few values to judge {names}.",
        "there are too few values to judge {count}.",
        "has too few values to be judged",
    ),
    "inconclusive": Phrases(
        "It is not settled on which side of {threshold} the {subject} lies.",
        "the data do not settle on which side of {threshold} the result lies for {names}.",
        "for {count}, the data do not settle on which side of {threshold} the result lies.",
        "is on no settled side of the threshold",
    ),
    "not_detected": Phrases(
        "The {subject} is below {threshold}.",
        "nothing was detected for {names}.",
        "nothing was detected for {count}.",
        "has no detects",
    ),
    "above": Phrases(
        "The {subject} is {word} {threshold}.",
        "the {quantity} is {word} {threshold} for {names}.",
        "the {quantity} is {word} {threshold} for {count}, among them {names}.",
        "is {word} the threshold",
    ),
    "effect": Phrases(
        "",
        "the {quantity} is {direction} for {names}{judged}.",
        "the {quantity} is {direction} for {count}{judged}, most of all for {names}.",
        "is {word}",
    ),
    "unclear": Phrases(
        "No {effect} has been shown, though one is not ruled out.",
        "no {effect} has been shown for {names}, though one is not ruled out.",
        "no {effect} has been shown for {count}, though one is not ruled out.",
        "is not clearly different",
    ),
}
_PHRASES |= {"below": _PHRASES["above"], "limit_too_high": _PHRASES["inconclusive"]}
# In a comparison, a range is a test of equivalence.
EQUIVALENCE = {
    "met": "equivalent",
    "missed": "not equivalent",
    "unsettled": "not shown to be equivalent",
}


def word_for(finding: str) -> str:
    return _WORDS.get(finding, finding.replace("_", " ").capitalize())


def phrases_for(finding: str, has_threshold: bool = True) -> Phrases:
    if finding == "unsettled" and not has_threshold:
        return _PHRASES["unclear"]._replace(arm=_PHRASES[finding].arm)
    return _PHRASES.get(finding, _PHRASES["effect"])
