"""A report's one list of labelled results, and the ways to pick from it and order it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote_plus

from ..decide import standing
from ..model.origins import ANSWER
from ..model.results import Result
from ..model.samples import Source
from .wording import numbers
from .wording.messages import worded, worded_source
from .wording.order import in_order
from .wording.text import noun_of, quoted
from .wording.view import MEASURE, ResultView

if TYPE_CHECKING:
    from ..manifest import Dataset

Item = TypeVar("Item")
Views = Sequence[ResultView]
_DOT = "\xa0· "


def views_of(dataset: Dataset, source: Source, results: Sequence[Result]) -> list[ResultView]:
    """Put what the stages said into words, and give each result the keys of its measure."""
    source, title = worded_source(source), dataset.title or dataset.label or dataset.id
    measures = {result.group.get(MEASURE): result.group for result in results}
    keys = {name: dataset.for_group(labels) for name, labels in measures.items()}
    places, has_answers = {}, any(result.of_answer for result in results)
    for column in max((result.group for result in results), key=len):
        given = (result.group.get(column, "") for result in results)
        labels = measures if column == MEASURE else in_order(given)
        places[column] = {label: at for at, label in enumerate(labels)}
    return [
        ResultView(
            keys[result.group.get(MEASURE)],
            source,
            worded(result, source.parts),
            title,
            {column: at[result.group.get(column, "")] for column, at in places.items()},
            tuple(c for c in places if c not in result.group and not (c == ANSWER and has_answers)),
        )
        for result in results
    ]


def current(views: Views) -> list[ResultView]:
    """Leave out the periods that are only history."""
    return [view for view in views if view.result.current or view.result.attention]


def is_many(views: Views) -> bool:
    """Whether a report has a table of results: of groups, of periods or of comparisons."""
    return len({view.key for view in views}) > 1 or (len(views) > 1 and bool(views[0].contrast))


def stands_out(view: ResultView) -> bool:
    return standing.stands_out(view.result)


def natural(view: ResultView) -> tuple[int, ...]:
    """Sorts results by their labels. Measures stay in the order in which they were given."""
    return tuple(view.places.values())


def by_urgency(views: Iterable[ResultView]) -> list[ResultView]:
    """Overall results come straight after those that stand out."""
    ordered = sorted(views, key=lambda view: (standing.urgency(view.result), natural(view)))
    if any(view.pooled for view in ordered):
        ordered.sort(key=lambda view: (not stands_out(view), not (stands_out(view) or view.pooled)))
    return ordered


def split(items: Iterable[Item], key: Callable[[Item], object]) -> list[list[Item]]:
    """Gather items with equal keys, in order of first appearance."""
    parts: dict[object, list[Item]] = {}
    for item in items:
        parts.setdefault(key(item), []).append(item)
    return list(parts.values())


def varies(views: Views, aspect: Callable[[ResultView], object]) -> bool:
    return any(aspect(view) != aspect(views[0]) for view in views)


def histories(views: Views) -> list[list[ResultView]]:
    """Each statistic of each group, period by period."""
    series = split(views, lambda view: (view.series, view.result.statistic))
    return [sorted(each, key=lambda view: view.period or "") for each in series]


def shared_digits(
    views: Views, own: Callable[[ResultView], numbers.Digits] = lambda view: view.digits
) -> list[numbers.Digits]:
    """One precision for all the rows that measure the same thing."""
    formats = {view: own(view) for view in views}
    given = (view for view in views if view.estimate)
    for same in split(given, lambda view: (view.measured, view.marks)):
        formats |= zip(same, numbers.aligned([own(view) for view in same]), strict=True)
    # Only for an effect is it worth an extra figure to tell a limit from zero.
    return [replace(formats[v], landmarks=()) if v.no_effect is None else formats[v] for v in views]


class Names:
    """Names some results by what tells them apart."""

    def __init__(self, views: Views) -> None:
        self._views = views
        self._one_measure = not varies(views, lambda view: view.measure)
        self.one_quantity = not varies(views, lambda view: view.quantity)
        self._one_series = not varies(views, lambda view: view.series)
        self._by_statistic = len({view.key for view in views}) < len(views)

    @property
    def nouns(self) -> tuple[str, str]:
        """Their own noun and its plural, where one column tells them apart: "depot", "depots"."""
        views = self._views
        columns = [at for at in views[0].names if len({view.labels[at] for view in views}) > 1]
        if len(columns) != 1 or self._by_statistic:
            return "result", "results"
        return noun_of(columns[0]) or ("group", "groups")

    def of(self, view: ResultView, arm: bool = True, measure: bool = True) -> str:
        """For a sentence, which may name the side compared or what was measured itself."""
        apart = (MEASURE, None if arm else view.dataset.compare)
        whose = _DOT.join(name for column, name in view.names.items() if column not in apart)
        if not measure:
            return whose
        what = [] if self._one_measure else [view.names[MEASURE]]
        what += [f"({view.noun})" if what else f"the {view.noun}"] * self._by_statistic
        return " for ".join(filter(None, [" ".join(what), whose])) or quoted(view.variable)

    def in_table(self, view: ResultView) -> str:
        columns = [at for at in view.names if at != MEASURE or not self._one_measure]
        labels = [] if self._one_series else [view.tags[column] for column in columns]
        return _DOT.join([*labels, view.noun] if self._by_statistic else labels)


def anchor(labels: Iterable[str]) -> str:
    """Name a place after its labels alone, so that a saved link survives new data."""
    quoted = (quote_plus(label, errors="replace").replace("~", "%7E") for label in labels)
    return "group-" + "/".join(quoted).replace("%", "~")
