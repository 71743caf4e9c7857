"""A result or a report as Python shows it: a few lines of text, a piece of HTML, a figure.

Only the last two import matplotlib, so that printing a result is quick.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import DataError
from ..manifest import Dataset
from ..model.results import Result
from ..model.samples import Source
from .document import Paragraph
from .results import Views, by_urgency, current, histories, is_many, natural, views_of
from .sections import brief, cautions, sentences, studies
from .sections.opening import opening
from .theme import Theme
from .wording.controls import inert
from .wording.messages import for_author
from .wording.text import counted
from .wording.view import UNNAMED, ResultView

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .figures import exhibits

_MOST_LINES, _MOST_ROWS = 10, 30


def result_text(result: Result, dataset: Dataset, source: Source = UNNAMED) -> str:
    (view,) = views_of(dataset, source, [result])
    lines = [*_mismatches([view]), _line(view)]
    if result.best is None and result.notes:
        lines.append(f"  {for_author(view.result.notes[0])}")
    return _plain(lines, cautions.for_brief([view]))


def report_answer(dataset: Dataset, source: Source, results: Sequence[Result]) -> str:
    return opening(views_of(dataset, source, results)).plain_text


def report_text(dataset: Dataset, source: Source, results: Sequence[Result]) -> str:
    views = views_of(dataset, source, results)
    fit = len(views) <= _MOST_LINES
    shown = sorted(views, key=natural) if fit else _most_pressing(views, _MOST_LINES)
    lines = [f"{views[0].title}: {brief.sample_in_words(views)}"]
    lines += [f"  {line}" for line in (*_mismatches(views), *map(_line, shown))]
    if len(shown) < len(views):
        lines.append(f"  and {counted(len(views) - len(shown), 'more result')}")
    doubts = _on_source(views[0].source)
    return _plain(lines, doubts + ([] if is_many(views) else cautions.for_brief(views)))


def result_html(result: Result, dataset: Dataset, source: Source = UNNAMED) -> str:
    return _html(views_of(dataset, source, [result]), titled=False)


def report_html(dataset: Dataset, source: Source, results: Sequence[Result]) -> str:
    return _html(views_of(dataset, source, results), titled=True)


def result_figure(result: Result, dataset: Dataset, source: Source = UNNAMED) -> Figure:
    """The picture of the first page, beside the bootstrap distribution."""
    from .figures import exhibits

    views = views_of(dataset, source, [result])
    replicates = exhibits.of_replicates(views[0], Theme.accent)
    return _figure([*exhibits.for_brief(views, Theme.accent), replicates], views[0].heading)


def report_figure(dataset: Dataset, source: Source, results: Sequence[Result]) -> Figure:
    """The picture of the first page; for many groups, their intervals."""
    from .figures import exhibits

    views = views_of(dataset, source, results)
    if not is_many(views):
        return _figure(exhibits.for_brief(views, Theme.accent), views[0].title)
    series = histories(sorted(views, key=natural))
    if len(series) < len(views) and len(series) <= _MOST_LINES:
        return _figure(exhibits.of_periods(series, Theme.accent), views[0].title)
    shown = sorted(_most_pressing(views, 2 * _MOST_ROWS), key=natural)
    title = views[0].title
    if len(shown) < len(views):
        title += f": {len(shown):,} of {len(views):,} results"
    return _figure(exhibits.of_groups(shown, Theme.accent), title)


def _most_pressing(views: Views, count: int) -> list[ResultView]:
    # A caution names the groups that are withheld, and they have no numbers to show.
    chosen = by_urgency(views if len(views) <= count else current(views))
    return sorted(chosen, key=lambda view: view.finding == "withheld")[:count]


def _line(view: ResultView) -> str:
    result = view.result
    if view.empty:
        return f"{view.heading}: {view.word.lower()}."
    text = f"{sentences.headline(view)}, n = {result.n:,}"
    text += f" and {result.comparison.baseline_n:,}" if result.comparison else ""
    text += f", by {view.method}." if result.best else "."
    if result.decision:
        text += f" Against {view.threshold}: {view.word.lower()}."
    elif result.effect and result.comparison and result.best:
        text += f" {view.word}."
    return f"{view.heading}: {text}" if view.heading else text


def _mismatches(views: Views) -> list[str]:
    return list(filter(None, [studies.mismatches(views, whole=True)]))


def _on_source(source: Source) -> list[Paragraph]:
    """Whoever calls from Python is the author, and gets the advice too."""
    said = studies.mismatches_in(source.notes)
    doubts = (note for note in source.notes if note.caution and note not in said)
    return [Paragraph("", for_author(note)) for note in doubts]


def _plain(lines: Sequence[str], doubts: Sequence[Paragraph]) -> str:
    lines = [*lines, *(f"  Caution: {each.text}" for each in doubts)]
    return inert("\n".join(lines).replace("\xa0", " "))


def _html(views: Views, titled: bool) -> str:
    from .formats.pages import fill
    from .sections.tables import Tables

    views = views if titled else [views[0].of(replace(views[0].result, current=True))]
    return fill(
        "display.html",
        Theme(),
        "notebook",
        title=views[0].title if titled else views[0].heading,
        answer=opening(views),
        cautions=_on_source(views[0].source) + cautions.for_groups(current(views)),
        tables=Tables(views, set(), Theme.accent).of_current(_MOST_ROWS) if len(views) > 1 else [],
    )


def _figure(chosen: Sequence[exhibits.Figure | None], title: str) -> Figure:
    from .figures import canvas

    if not (shown := [each for each in chosen if each]):
        raise DataError("There is nothing to draw: this result has no values or no estimate.")
    height = max(230, *(each.size[1] + 50 for each in shown))
    width = 560 if len(shown) == 1 else 340
    return canvas.as_figure([each.draw_with_titles for each in shown], (width, height), title)
