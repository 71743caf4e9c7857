"""The guides and the words that several figures share."""

from ...model.figures import Points
from ..views import ResultView
from ..wording.text import sentences, titled
from .artists import Guide
from .scales import AxisScale


def guides_of(view: ResultView) -> list[Guide]:
    """Give the lines for no effect and for the threshold. A range is labelled at its high end."""
    guides = (
        [] if view.quantity.no_effect is None else [Guide("reference", view.quantity.no_effect)]
    )
    for end in view.thresholds:
        label = f"Threshold {view.text.bare_threshold}" if end == view.thresholds[-1] else ""
        guides.append(Guide("threshold", end, label))
    return guides


def on_guides(view: ResultView, scale: AxisScale) -> str:
    words = (
        f"The thin grey line is no {view.quantity.effect}."
        if scale.holds(view.quantity.no_effect)
        else ""
    )
    if view.thresholds and not any(map(scale.holds, view.thresholds)):
        return sentences(words, f"The threshold, {view.text.threshold}, is far off this scale.")
    return words


def on_dots(*samples: Points) -> str:
    hollow = any(points.hollow is not None and points.hollow.any() for points in samples)
    return "Open dots stand at a laboratory’s limit." if hollow else ""


def on_thinning(points: Points) -> str:
    drawn = len(points.y)
    return f"{drawn:,} of {points.total:,} values are drawn." if drawn < points.total else ""


def plotted(view: ResultView) -> str:
    """Name the values of a group."""
    return (
        f"{view.quantity.variable} minus {view.quantity.second}"
        if view.definition.prepare
        else view.quantity.variable
    )


def axis_title(name: str, unit: str | None, logarithmic: bool) -> str:
    return titled(name, unit) + (", logarithmic scale" if logarithmic else "")
