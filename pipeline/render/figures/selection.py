"""Which figures a group or a set of results gets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ..views import ResultView, group_by
from . import distributions, dot_plots, interval_plots
from .captions import plotted
from .figure import WIDE, Figure

_SMALL = (320, 130)


def for_first_page(views: Sequence[ResultView], accent: str) -> list[Figure]:
    """The one picture of a group: its data, with the answer and the threshold."""
    view = next((each for each in views if each.result.decision), views[0])
    if (data := view.result.figure_data) is None or data.data is None:
        return []
    if view.contrast:
        pair = dot_plots.two_groups(view, accent), interval_plots.number_line([view], accent)
        size = (320, 220) if all(pair) else WIDE
        return [replace(each, size=size, up=each.up or "\xa0") for each in pair if each]
    if view.definition.paired and not view.definition.prepare:
        figure = dot_plots.pairs(views, accent)
    elif data.listed.sample.times is not None and not view.quantity.of_outcomes:
        figure = dot_plots.series(views, accent)
    else:
        alike = [v for v in views if v.definition.locates and plotted(v) == plotted(view)]
        figure = interval_plots.number_line(alike if view.definition.locates else [view], accent)
        return [figure] if figure else []
    return [replace(figure, size=WIDE)] if figure else []


def for_few_groups(groups: Sequence[Sequence[ResultView]], accent: str) -> list[Figure]:
    """The picture of each group, at half width and under its name."""
    return [
        replace(
            each,
            title=views[0].group.heading,
            caption="" if at else each.caption,
            size=_SMALL,
            alt=f"{views[0].group.heading}. {each.title}. {each.caption}",
        )
        for at, views in enumerate(groups)
        for each in for_first_page(views, accent)
    ]


def for_periods(histories: Sequence[Sequence[ResultView]], accent: str) -> list[Figure]:
    """A figure for each group's periods. Those with one threshold share a scale."""
    figures: list[Figure] = []
    for same in group_by(
        histories, lambda h: (h[0].scale_key, h[0].text.threshold or h[0].group.series)
    ):
        for history in same:
            figure = interval_plots.by_period(history, [*chain(*same)], accent, not figures)
            figures.append(replace(figure, size=WIDE if len(histories) == 1 else _SMALL))
    return figures


def for_many_groups(views: Sequence[ResultView], accent: str) -> list[Figure]:
    """A figure for each statistic, unit and threshold."""
    given = (view for view in views if view.result.estimate is not None)
    kinds = group_by(
        given, lambda view: (view.quantity.statistic, view.quantity.unit, view.text.threshold)
    )
    return [interval_plots.by_group(same, accent) for same in kinds]


def for_data(views: Sequence[ResultView], accent: str) -> list[Figure]:
    """The pictures of one group's data, each once however many statistics call for it."""
    measured = [view for view in views if not view.quantity.of_outcomes]
    figures: dict[object, Figure | None] = {"series": dot_plots.series(views, accent)}
    for view in measured:
        for key, make in (
            ("two groups", dot_plots.two_groups),
            ("pairs", lambda *_: dot_plots.pairs(measured, accent)),
            ("clusters", dot_plots.clusters),
            (("histogram", plotted(view)), distributions.data_histogram),
            (("Q-Q", plotted(view), view.definition.logarithmic), distributions.quantile_plot),
        ):
            figures[key] = figures.get(key) or make(view, accent)
    return [figure for figure in figures.values() if figure]
