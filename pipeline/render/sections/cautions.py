"""The notes that could change a decision, in plain words and each with what to do."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...model.messages import Note
from ..wording.text import capital, first_few, listed, sentences
from ..wording.view import ResultView
from .parts import Remark
from .standing import natural, split

MOST_IN_BRIEF = 3  # of the cautions on many groups; the others stand under the whole table
_CLEAR_BY = 3  # a verdict that would stand with an interval so many times as wide is safe
_CLOSE = 1.5  # and one that would not stand at this width could be chance, among many
_KEY = re.compile(r"`\w+`|\b\w+ = [\w\"\[]")  # of the manifest, as messages write one


class _Wording(NamedTuple):
    general: str  # stands for the note's own text among many groups
    advice: str = ""  # unless that text gives it
    technical: bool = False  # its own text names a method or a test, and so goes in the evidence
    widens: bool = True  # the doubt is about how wide the interval should be


_WORDINGS = {
    "method_dependent": _Wording(
        "Another sound way to work out the limits gives a different verdict.",
        "Treat it as a close call, and collect more data if much rests on it.",
        technical=True,
        widens=False,
    ),
    "unsound_method": _Wording(
        "The data contradict what the method behind these limits assumes.",
        "Compare its limits with the others in the evidence before relying on them.",
        technical=True,
        widens=False,
    ),
    "method_replaced": _Wording(
        "The method that was asked for gives no limit here, so another was used.",
        "If that method is required, check that the substitute in the evidence is accepted.",
        technical=True,
        widens=False,
    ),
    "not_lognormal": _Wording(
        "This kind of average assumes a shape (lognormal) that the data do not have.",
        "Ask for the plain mean as well before relying on it.",
        technical=True,
    ),
    "small_sample": _Wording(
        "With so few values, any interval is rough.", "Collect more before relying on a close call."
    ),
    "quantile_beyond_sample": _Wording(
        "There are too few values to bound this percentile firmly.",
        "Collect more if much rests on it.",
        widens=False,
    ),
    "undefined_replicates": _Wording(
        "The estimate rests on so few distinct values that the interval may be too narrow.",
        "Treat a close call as unsettled.",
        technical=True,
    ),
    "autocorrelation": _Wording(
        "Neighbouring rows are alike, so the interval may be too narrow.",
        "That is no matter if they were only sorted; if they are a series, have their dates used.",
        technical=True,
    ),
    "influential_value": _Wording(
        "One value accounts for most of the uncertainty: check that it is right."
    ),
    "many_nondetects": _Wording(
        "Most values are non-detects, so the result leans on few measurements.",
        "Ask the laboratory for lower detection limits if the call is close.",
    ),
    "trend": _Wording(
        "The values have a trend, so the whole record does not stand for the present.",
        "Go by the present level, not by that of the whole record.",
        widens=False,
    ),
    "incomplete_period": _Wording(
        "The period is not complete.",
        "Wait for the rest before acting on a close call.",
        widens=False,
    ),
    "percentile_not_bounded": _Wording(
        "There are too few values to bound this percentile on one side.",
        "Collect more if much rests on it.",
        widens=False,
    ),
    "unknown_outcomes": _Wording(
        "A laboratory’s limit leaves some outcomes unknown.",
        "Ask for limits that lie clear of the cut-off.",
        widens=False,
    ),
    "overrange_mean": _Wording(
        "Values over the laboratory’s range leave the average with no upper limit.",
        "To bound it, have such samples diluted and measured again.",
        technical=True,
        widens=False,
    ),
    "lognormal_tails": _Wording(
        "Values known only by a limit were placed by the shape of the others.",
        "Ask for a wider measuring range if the call is close.",
        technical=True,
    ),
    "proucl_differs": _Wording(
        "ProUCL’s limit and bootreport’s own give different verdicts.",
        "Report both, and go by the more cautious where health is at stake.",
        widens=False,
    ),
    "proucl_silent": _Wording(
        "ProUCL’s rules suggest no limit, so bootreport’s own is used.",
        "Say so when you submit it.",
        widens=False,
    ),
    "extreme_statistic": _Wording(
        "Like a maximum, this statistic is bounded by the values seen, but the truth is not.",
        "Do not rely on that end of the interval.",
        technical=True,
        widens=False,
    ),
    "single_unit_strata": _Wording(
        "Some strata hold a single unit, so the interval is too narrow.",
        "Merge them with similar strata.",
        technical=True,
    ),
    "unmatched": _Wording(
        "", "If they differ from the rest, the result may be biased: check why.", widens=False
    ),
    "borderline": _Wording(
        "A limit is too close to call.", "More data would settle it.", technical=True, widens=False
    ),
}


def pressing(view: ResultView) -> list[Note]:
    """Those of a result's cautions that could change what is decided."""
    return [note for note in _notes(view) if note.caution and not _is_moot(note, view)]


def for_brief(views: Sequence[ResultView]) -> list[Remark]:
    """The cautions on one group."""
    return _once_each(views, [(view, in_plain_words(n)) for view in views for n in pressing(view)])


def for_evidence(views: Sequence[ResultView]) -> list[Remark]:
    """The notes on one group that its cautions leave unsaid."""
    unsaid = [
        (view, note.text)
        for view in views
        for note in _notes(view)
        if note not in pressing(view) or note.text not in in_plain_words(note)
        # That one only repeats the test of fit beside it.
        if note.code != "not_lognormal"
    ]
    return _once_each(views, unsaid)


def in_plain_words(note: Note) -> str:
    if (wording := _WORDINGS.get(note.code)) is None:
        return note.text
    return sentences(wording.general if wording.technical else note.text, wording.advice)


def without_keys(text: str, instead: str = "If in doubt, ask the report’s author.") -> str:
    """Leave out advice on the manifest, which the reader of a first page cannot act on."""
    first, *rest = re.split(r"(?<=\.) (?=[A-Z])", text)
    kept = [sentence for sentence in rest if not _KEY.search(sentence)]
    return sentences(first, *kept, instead if kept != rest else "")


def flags(view: ResultView) -> list[str]:
    """The codes of the cautions on a row. One with too few values needs no more said."""
    if view.result.best is None or view.result.verdict == "too_few":
        return []
    return list(dict.fromkeys(note.code for note in pressing(view)))


def letters(views: Sequence[ResultView]) -> dict[str, str]:
    codes = dict.fromkeys(code for view in views for code in flags(view))
    known = sorted(_WORDINGS, key=lambda code: (code != "proucl_differs", _WORDINGS[code].widens))
    ordered = sorted(codes, key=lambda code: known.index(code) if code in known else -1)
    return {code: chr(ord("a") + at) for at, code in enumerate(ordered)}


def for_groups(views: Sequence[ResultView]) -> list[Remark]:
    """The cautions on many groups, the weightiest first, each with its letter in the table."""
    if len({view.key for view in views}) == 1:
        return for_brief(views)
    remarks = []
    for code, letter in letters(views).items():
        flagged = [view for view in views if code in flags(view)]
        notes = [note for view in flagged for note in pressing(view) if note.code == code]
        names = list(dict.fromkeys(view.series_name for view in sorted(flagged, key=natural)))
        if len({note.text for note in notes}) == 1:
            text = in_plain_words(notes[0])
        elif wording := _WORDINGS.get(code):
            text = sentences(wording.general, wording.advice)
        else:
            text = f"In {names[0]}, for example: {notes[0].text}"
        which = first_few(names, 3)
        remarks.append(
            Remark(f"({letter}) {'Every group' if len(flagged) == len(views) else which}.", text)
        )
    return remarks


def multiplicity(views: Sequence[ResultView]) -> list[Remark]:
    """Warn where so many claims are made that one may well be wrong."""
    first = views[0]
    given = (view.result for view in views if view.result.best)
    claims = sum(
        bool(each.effect) or each.verdict in ("above", "below", "inconclusive") for each in given
    )
    if (
        not any(1 < _margin(view) < _CLOSE for view in views)
        or first.result.family > 1
        or claims * (1 - first.result.level) < 0.2
    ):
        return []
    expected = round(claims * (1 - first.result.level))
    risk = f"about {expected:,} intervals may" if expected > 1 else "one interval may"
    text = (
        f"The {first.level} holds for each alone, so {risk} miss by chance: confirm a close call."
    )
    return [Remark(f"{claims:,} separate checks.", text)]


def _notes(view: ResultView) -> tuple[Note, ...]:
    """Without an interval, the first note is the answer itself."""
    return view.result.notes[0 if view.result.status == "ok" else 1 :]


def _is_moot(note: Note, view: ResultView) -> bool:
    """A doubt about an interval's width cannot overturn a call that is far from close."""
    return note.code in _WORDINGS and _WORDINGS[note.code].widens and _margin(view) > _CLEAR_BY


def _margin(view: ResultView) -> float:
    """Say how many times as wide the interval would have to be to reach what it is held against."""
    result = view.result
    marks = view.marks or ([] if view.no_effect is None else [view.no_effect])
    if not marks or (estimate := result.estimate) is None or result.verdict == "too_few":
        return 0
    mark = min(marks, key=lambda mark: abs(mark - estimate))
    if (limit := view.bounds[mark > estimate]) is None:
        return 0
    return abs(mark - estimate) / abs(limit - estimate) if limit != estimate else math.inf


def _once_each(views: Sequence[ResultView], said: list[tuple[ResultView, str]]) -> list[Remark]:
    """Lead each text by the statistics that it concerns, unless it concerns them all."""
    remarks = []
    for same in split(said, lambda pair: pair[1]):
        names = dict.fromkeys(view.statistic for view, _ in same)
        lead = "" if len(names) == len(views) else f"{capital(listed(names))}."
        remarks.append(Remark(lead, same[0][1]))
    return remarks
