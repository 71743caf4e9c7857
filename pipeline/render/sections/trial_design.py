"""What is said of a trial: what it was adjusted for, and whether its arms are as planned."""

from ...model.messages import Note
from ...model.results import Covariate
from ..views import ResultView, Views, group_by
from ..wording.text import are, counted, first_few, listed, quoted, sentences, shortened

_MOST_MISMATCHES = 2  # that get a sentence each


def mismatches_in(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    return tuple(note for note in notes if note.code == "sample_ratio")


def mismatches(views: Views, whole: bool) -> str:
    """Say where the arms' sizes contradict the plan: anywhere, or in one group's rows."""
    if not (notes := mismatches_in(views[0].source.notes if whole else views[0].result.notes)):
        return ""
    others = [" · ".join(map(quoted, note.values["place"])) for note in notes[_MOST_MISMATCHES:]]
    return sentences(
        *(note.text for note in notes[:_MOST_MISMATCHES]),
        f"Nor are they for {first_few(others, 6)}." if others else "",
        "Chance hardly explains that (p\xa0<\xa00.001). Some may have been lost or counted twice,"
        " so the results that follow may be biased.",
    )


def adjusted_for(views: Views) -> str:
    """Name the columns, for an answer that travels without its page."""
    given = [view for view in views if view.result.estimate is not None]
    parts, said = group_by(given, lambda view: tuple(x.column for x in _covariates(view))), []
    for same in parts:
        used = dict.fromkeys(x.column for view in same for x in _covariates(view) if x.used)
        if names := [quoted(shortened(column)) for column in used]:
            which = "comparison" if len(same) == 1 else "comparisons"
            measures = [*dict.fromkeys(quoted(view.quantity.variable) for view in same)]
            which += f" of {first_few(measures)}" if len(parts) > 1 else ""
            said.append(f"The {which} {are(len(same))} adjusted for {first_few(names, 6)}.")
    return sentences(*said)


def how_adjusted(views: Views) -> str:
    """Say how each column was taken, and what the adjusted estimates then are."""
    if not (given := [v for v in views if _covariates(v) and v.result.estimate is not None]):
        return ""
    columns = group_by((each for view in given for each in _covariates(view)), lambda x: x.column)
    return (
        f"For {listed(map(_how_taken, columns))}, by least squares. Each side’s adjusted"
        f" {listed(dict.fromkeys(view.quantity.noun for view in given), 'or')} is what it would be"
        " if both were alike there, at the average of their rows together."
    )


def _how_taken(same: list[Covariate]) -> str:
    """Describe one column, from each comparison that has it."""
    name, labels = quoted(shortened(same[0].column)), {each.labels for each in same} - {None}
    how = "as a number, with one slope" if same[0].kind == "number" else "as a category"
    how += f" of {counted(labels.pop() or 0, 'label')}" if len(labels) == 1 else ""
    return f"{name} ({how}{'' if any(each.used for each in same) else '; it adds nothing'})"


def _covariates(view: ResultView) -> tuple[Covariate, ...]:
    return view.result.comparison.adjusted_for if view.result.comparison else ()
