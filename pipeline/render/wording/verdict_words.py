"""The words for each finding, alone and in a sentence, and for the rules that lead to it."""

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
    "low_end": "Against the low end of a range, the other limit is held.",
}


# What is said of a quantity, or of an arm. Any other finding is its own word: "is higher".
PREDICATES = {
    "missed": "missed {threshold}",
    "met": "met {threshold}",
    "unsettled": "may or may not meet {threshold}",
    "too_few": "has too few values to be judged against {threshold}",
    "above": "is above {threshold}",
    "below": "is below {threshold}",
    "not_detected": "is below {threshold}",
    "inconclusive": "is not clearly above or below {threshold}",
    "limit_too_high": "is not clearly above or below {threshold}",
    "no_data": "cannot be judged",
    "withheld": "cannot be judged",
}
# Whole sentences on groups or on one quantity, where a side of the threshold is the better.
SENTENCES = {
    "missed": "{who} missed {threshold}",
    "met": "{who} met {threshold}",
    "unsettled": "the data do not settle whether {who} met {threshold}",
    "too_few": "there are too few values to judge {who} against {threshold}",
    "no_data": "there is no result for {who}",
    "withheld": "there is no result for {who}",
}
# In a comparison, a range is a test of equivalence.
EQUIVALENCE = {
    "met": "equivalent",
    "missed": "not equivalent",
    "unsettled": "not shown to be equivalent",
}


def word_for(finding: str) -> str:
    return _WORDS.get(finding, finding.replace("_", " ").capitalize())
