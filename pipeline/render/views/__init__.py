"""A report's one list of labelled results, and the ways to pick from it and order it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from ...decide import attention
from ...manifest import Dataset
from ...model.names import ANSWER, MEASURE
from ...model.results import Result
from ...model.samples import Source
from ..wording import numbers
from ..wording.label_order import in_order
from ..wording.messages import worded, worded_source
from ..wording.text import plural_of, quoted
from .group import DOT, GroupName
from .view import ResultView

__all__ = ["ResultView"]

Item = TypeVar("Item")
Views = Sequence[ResultView]


def views_of(dataset: Dataset, source: Source, results: Sequence[Result]) -> list[ResultView]:
    """Put what the stages said into words, and give each result the keys of its measure."""
    source, title = worded_source(source), dataset.title or dataset.label or dataset.id
    measures = {result.group.get(MEASURE): result.group for result in results}
    by_measure = {name: dataset.for_group(labels) for name, labels in measures.items()}
    places = {}
    for column in max((result.group for result in results), key=len):
        given = (result.group.get(column, "") for result in results)
        ordered = measures if column == MEASURE else in_order(given)
        places[column] = {label: at for at, label in enumerate(ordered)}
    # A measure that has no answers lacks that label, and is no overall result for it.
    has_answers = any(result.of_answer for result in results)
    by = [column for column in places if not (column == ANSWER and has_answers)]
    views = []
    for result in results:
        keys, labels = by_measure[result.group.get(MEASURE)], result.group
        order = {column: at[labels.get(column, "")] for column, at in places.items()}
        group = GroupName(keys, source.span, result, order, [at for at in by if at not in labels])
        views.append(ResultView(keys, source, worded(result, source.parts), title, group))
    return views


def current(views: Views) -> list[ResultView]:
    """Leave out the periods that are only history."""
    return [view for view in views if view.result.current or view.result.attention]


def is_many(views: Views) -> bool:
    """Whether a report has a table of results: of groups, of periods or of comparisons."""
    return varies(views, lambda view: view.key) or (len(views) > 1 and bool(views[0].contrast))


def has_several_statistics(views: Views) -> bool:
    return len({view.key for view in views}) < len(views)


def stands_out(view: ResultView) -> bool:
    return attention.stands_out(view.result)


def label_order(view: ResultView) -> tuple[int, ...]:
    """Sorts results by their labels. Measures stay in the order in which they were given."""
    return tuple(view.group.places.values())


def by_urgency(views: Iterable[ResultView]) -> list[ResultView]:
    """Put the most pressing first. Overall results come straight after those that stand out."""
    ordered = sorted(views, key=lambda view: (attention.urgency(view.result), label_order(view)))
    if any(view.group.pooled for view in ordered):
        ordered.sort(key=lambda view: 0 if stands_out(view) else 1 if view.group.pooled else 2)
    return ordered


def group_by(items: Iterable[Item], key: Callable[[Item], object]) -> list[list[Item]]:
    """Gather items with equal keys, in order of first appearance."""
    parts: dict[object, list[Item]] = {}
    for item in items:
        parts.setdefault(key(item), []).append(item)
    return list(parts.values())


def varies(views: Views, aspect: Callable[[ResultView], object]) -> bool:
    return len(set(map(aspect, views))) > 1


def shared_unit(views: Views) -> str | None:
    """Give the unit of the results, or None if they differ in it."""
    units = {view.quantity.unit for view in views if not view.empty}
    return units.pop() if len(units) == 1 else None


def histories(views: Views) -> list[list[ResultView]]:
    """Give each statistic of each group, period by period."""
    series = group_by(views, lambda view: (view.group.series, view.result.statistic))
    return [sorted(each, key=lambda view: view.group.period or "") for each in series]


def with_shared_digits(
    views: Views, digits: Callable[[ResultView], numbers.Digits] = lambda view: view.text.digits
) -> list[ResultView]:
    """Give one precision to all the results that measure the same thing."""
    formats = {view: digits(view) for view in views}
    given = (v for v in views if v.result.estimate is not None or v.result.estimate_range)
    for same in group_by(given, lambda view: (view.scale_key, view.thresholds)):
        formats |= zip(same, numbers.aligned([formats[view] for view in same]), strict=True)
    # Only for an effect is it worth an extra figure to tell a limit from zero.
    return [
        view.with_digits(
            each if view.quantity.no_effect is not None else replace(each, landmarks=())
        )
        for view, each in formats.items()
    ]


class Names:
    """Names each of some results by what tells it from the others."""

    def __init__(self, views: Views) -> None:
        self.views = views
        self.one_quantity = not varies(views, lambda view: view.quantity.name)
        self._measure = None if varies(views, lambda view: view.group.measure) else MEASURE
        self._by_statistic = has_several_statistics(views)
        labels = [view.group.labels for view in views]
        columns = [at for at in views[0].group.spoken if len({each[at] for each in labels}) > 1]
        # What they are called together: "depots", where that one column tells them apart.
        by_one = len(columns) == 1 and not self._by_statistic
        self.plural = plural_of(columns) if by_one else "results"

    def of(self, view: ResultView, without: str | None = None) -> str:
        """Such as "Brook · “Waiting time”". The sentence may have one column's label already."""
        labels = view.group.without(self._measure, without)
        statistic = view.quantity.noun if self._by_statistic else ""
        return DOT.join(filter(None, [labels, statistic])) or quoted(view.quantity.variable)
