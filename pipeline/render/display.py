"""A result or a report as Python shows it: a few lines of text, a piece of HTML, a figure.

Only the last two import matplotlib, so that printing a result is quick.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import DataError
from .document import Paragraph
from .sections import cautions, facts, one_result, trial_design
from .sections.opening import opening
from .theme import Theme
from .views import ResultView, Views, by_urgency, current, histories, is_many, label_order
from .wording.controls import inert
from .wording.messages import for_author
from .wording.text import sentences

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .figures.figure import Figure as PageFigure

_MOST_SERIES, _MOST_ROWS, _MOST_DRAWN = 10, 30, 60


def result_text(view: ResultView) -> str:
    sizes = " and ".join(f"{side.result.n:,}" for side in view.sides)
    numbers = f"{one_result.headline(view)}, n = {sizes}" + (view.method and f", by {view.method}")
    line = sentences(
        view.group.heading and f"{view.group.heading}:",
        "" if view.empty else f"{numbers}.",
        f"Against {view.text.threshold}: {view.word.lower()}." if view.thresholds else "",
        f"{view.word}." if view.word and not view.thresholds else "",
    )
    obstacles = map(for_author, view.result.notes[: 0 if view.result.best else 1])
    lines = [trial_design.mismatches([view], True), line, *obstacles]
    return _text(lines, cautions.on_group([view]))


def report_text(views: Views) -> str:
    lines = [f"{views[0].title}: {facts.sample_in_words(views)}", *opening(views).paragraphs]
    return _text(lines, _cautions(views))


def _text(lines: Sequence[str], warnings: Sequence[Paragraph]) -> str:
    lines = [
        *filter(None, lines),
        *(sentences("Caution:", each.lead, each.text) for each in warnings),
    ]
    return inert("\n  ".join(lines).replace("\xa0", " "))


def _cautions(views: Views) -> list[Paragraph]:
    """Whoever calls from Python is the author, and gets the advice on the source too."""
    return cautions.on_source(views[0].source, for_author) + cautions.on_groups(current(views))


def result_html(view: ResultView) -> str:
    return report_html([view.as_current()], view.group.heading)


def report_html(views: Views, title: str | None = None) -> str:
    from .formats.pages import fill
    from .sections.result_tables import Tables

    tables = Tables(views, set(), Theme.accent).current_results(_MOST_ROWS) if views[1:] else []
    title = views[0].title if title is None else title
    parts = {"answer": opening(views), "cautions": _cautions(views), "tables": tables}
    return fill("display.html", Theme(), "notebook", title=title, **parts)


def result_figure(view: ResultView) -> Figure:
    """Draw the picture of the first page, beside the bootstrap distribution."""
    from .figures import selection
    from .figures.distributions import replicates_histogram

    chosen = selection.for_first_page([view], Theme.accent)
    return _figure([*chosen, replicates_histogram(view, Theme.accent)], view.group.heading)


def report_figure(views: Views) -> Figure:
    """Draw the picture of the first page; for many groups, their intervals."""
    from .figures import selection

    title, series = views[0].title, histories(sorted(views, key=label_order))
    if not is_many(views):
        return _figure(selection.for_first_page(views, Theme.accent), title)
    if len(series) < len(views) and len(series) <= _MOST_SERIES:
        return _figure(selection.for_periods(series, Theme.accent), title)
    drawn = by_urgency(views if len(views) <= _MOST_DRAWN else current(views))
    shown = sorted([view for view in drawn if not view.empty][:_MOST_DRAWN], key=label_order)
    title += f": {len(shown):,} of {len(views):,} results" if len(shown) < len(views) else ""
    return _figure(selection.for_many_groups(shown, Theme.accent), title)


def _figure(chosen: Sequence[PageFigure | None], title: str) -> Figure:
    from .figures import canvas

    if not (shown := [each for each in chosen if each]):
        raise DataError("There is nothing to draw: this result has no values or no estimate.")
    height = max(230, *(each.size[1] + 50 for each in shown))
    width = 560 if len(shown) == 1 else 340
    return canvas.as_figure([each.draw_with_titles for each in shown], (width, height), title)
