"""What is said of a trial: what it was adjusted for, and whether its arms are as planned."""

from collections.abc import Iterator

from ...model.messages import Note
from ...model.results import Covariate
from ..document import Paragraph
from ..results import Views, split
from ..wording.text import are, counted, first_few, listed, quoted, sentences, shortened, with_unit
from ..wording.view import ResultView

_MOST_MISMATCHES = 2  # that get a sentence each


def mismatches_in(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    return tuple(note for note in notes if note.code == "sample_ratio")


def mismatches(views: Views, whole: bool) -> str:
    """Say where the arms' sizes contradict the plan: anywhere, or in one group's own rows."""
    if not (notes := mismatches_in(views[0].source.notes if whole else views[0].result.notes)):
        return ""
    others = [" · ".join(map(quoted, note.values["place"])) for note in notes[_MOST_MISMATCHES:]]
    return sentences(
        *(note.text for note in notes[:_MOST_MISMATCHES]),
        f"Nor are they for {first_few(others, 6)}." if others else "",
        "Chance hardly explains that (p\xa0<\xa00.001). Some may have been lost or counted twice,"
        " so the results that follow may be biased.",
    )


def has_mismatch(view: ResultView) -> bool:
    return bool(mismatches_in(view.source.notes))


def adjusted_for(views: Views) -> str:
    """Name the columns, for an answer that travels without its page."""
    given = [view for view in views if view.estimate]
    parts, said = split(given, lambda view: tuple(x.column for x in view.covariates)), []
    for same in parts:
        used = {each.column: None for view in same for each in view.covariates if each.used}
        if names := [quoted(shortened(column)) for column in used]:
            which = "comparison" if len(same) == 1 else "comparisons"
            measures = [*dict.fromkeys(quoted(view.variable) for view in same)]
            which += f" of {first_few(measures)}" if len(parts) > 1 else ""
            said.append(f"The {which} {are(len(same))} adjusted for {first_few(names, 6)}.")
    return sentences(*said)


def how_taken(views: Views) -> str:
    """Say how each column was taken, and what the adjusted estimates then are."""
    adjusted = [view for view in views if view.covariates and view.estimate]
    if not adjusted:
        return ""
    columns = split((each for view in adjusted for each in view.covariates), lambda x: x.column)
    return (
        f"For {listed(map(_taken, columns))}, by least squares. Each side’s adjusted"
        f" {listed(dict.fromkeys(view.noun for view in adjusted), 'or')} is what it would be if"
        " both were alike there, at the average of their rows together."
    )


def unadjusted(view: ResultView) -> Iterator[Paragraph]:
    if (result := view.result.unadjusted) is None or result.comparison is None:
        return
    plain, sides = view.of(result), result.comparison
    if not plain.estimate:
        return
    own, other = (
        with_unit(plain.side_digits(each), plain.own_unit)
        for each in (sides.group_estimate, sides.baseline_estimate)
    )
    limits = f" ({plain.level} confidence: {plain.limits})" if plain.limits else ""
    yield Paragraph(
        "Without adjustment.",
        f"The {plain.noun} is {own} for {plain.compared} and {other} for {plain.baseline}, a"
        f" difference of {with_unit(plain.estimate, plain.unit)}{limits}.",
    )


def _taken(same: list[Covariate]) -> str:
    """One column, in each comparison that has it."""
    name, labels = quoted(shortened(same[0].column)), {each.labels for each in same} - {None}
    how = "as a number, with one slope" if same[0].kind == "number" else "as a category"
    how += f" of {counted(labels.pop() or 0, 'label')}" if len(labels) == 1 else ""
    return f"{name} ({how}{'' if any(each.used for each in same) else '; it adds nothing'})"
