"""The columns of the tables of results. A function of a result gives its row's cells by heading."""

import math
from collections.abc import Callable, Sequence

from ..document import Cells, Column, columns_of
from ..views import ResultView, Views, varies, with_shared_digits
from ..wording import numbers
from ..wording.text import capital, with_unit
from . import row_plots
from .one_result import amount_of, events_of

_NONDETECTS = Column("ND", key="ND: non-detects.")
_EFFECTIVE = Column("Eff. n", key="Eff. n: the number of independent values that say as much.")
_NOW = Column("Now", key="“Now” is the present level, where a trend makes the average misleading.")
_UNADJUSTED = Column(
    "Unadjusted", key="Where a row has an unadjusted difference, its other numbers are adjusted."
)


def of_results(views: Views, colour: str, histories: Sequence[Views] = ()) -> list[Column]:
    """Give each estimate with its limits; with `histories`, also its change and its history."""
    shared, is_comparison = with_shared_digits(views), bool(views[0].contrast)
    columns = where_varied(views, "Statistic", lambda view: capital(view.quantity.noun))
    if is_comparison:
        columns += _comparisons(shared)
    else:
        columns += where_varied(views, "Unit", lambda view: view.quantity.unit)
        columns += columns_of(sizes(v) | {"Estimate": v.text.estimate_in_cell} for v in shared)
    columns += columns_of(map(limits, shared))
    if histories:
        columns += [*thresholds(views), _changes(views), row_plots.histories(histories, colour)]
    else:
        columns += [row_plots.intervals(views, colour), *thresholds(views)]
        if all(view.quantity.judges_values for view in views):
            columns += columns_of(map(_single_values, views))
    return [*columns, *columns_of(map(_beside, shared)), findings(views)]


def where_varied(views: Views, heading: str, cell: Callable[[ResultView], str]) -> list[Column]:
    """Give a column only if the rows differ in it. What they share stands in the table's title."""
    differ = varies([view for view in views if not view.empty], cell)
    return [Column(heading, list(map(cell, views)), "text")] if differ else []


def sizes(view: ResultView) -> Cells:
    result, effective = view.result, round(view.result.effective_n or view.result.n)
    # A withheld group's rows were not counted, which is not to say that it has none.
    return {
        "n": {"withheld": "", "no_data": "0"}.get(view.finding, f"{result.n:,}"),
        "Yes": view.text.events(result.estimate),
        _NONDETECTS: f"{result.nondetects:,}" if result.nondetects else "",
        _EFFECTIVE: f"{effective:,}" if effective < result.n else "",
    }


def number(view: ResultView, value: float | None) -> str:
    """Write a number that is on the scale of the estimate."""
    return "" if value is None else "no\xa0limit" if math.isinf(value) else view.text.digits(value)


def shortfall(view: ResultView) -> str:
    """Give what follows a limit that is known to fall short of the level in its heading."""
    return "" if view.text.confidence == view.text.level else f" (only {view.text.confidence})"


def limits(view: ResultView) -> Cells:
    result, level = view.result, view.text.level
    key = f"The {level} holds for {'all rows at once' if result.family > 1 else 'each row alone'}."
    if result.side == "two-sided":
        cell = view.text.limits or ("no limits" if result.best else "")
        return {Column(f"{level} interval", key=key): cell + shortfall(view)}
    # Each is one-sided, so the two together are no interval of that level.
    cells: Cells = {}
    for side, limit in zip(("lower", "upper"), view.bounds, strict=True):
        heading, decides = f"{level}\xa0{side} limit", side == view.rule
        cell = "" if limit is None else number(view, limit) + shortfall(view)
        cells[Column(heading, (), "marked" if decides else "number", key)] = cell
    return cells


def thresholds(views: Views) -> list[Column]:
    cells = [view.text.bare_threshold for view in views]
    return [Column("Threshold", [cell or "none" for cell in cells])] if any(cells) else []


def findings(views: Views) -> Column:
    heading = "Verdict" if any(view.thresholds for view in views) else "Finding"
    words = [view.word.removesuffix(" values").replace(" ", "\xa0") for view in views]
    return Column(heading, words, "verdict", tones=[v.tone if v.word else "" for v in views])


def extreme(view: ResultView, low: bool) -> str:
    value, sign = view.extreme(low)
    return "" if view.empty else sign + numbers.measured(value, view.text.data_digits)


def _single_values(view: ResultView) -> Cells:
    """Give the worst value and how many are on the bad side; of a range, both extremes."""
    decision, low = view.result.decision, view.result.better == "higher"
    if len(view.thresholds) > 1:
        return {"Min": extreme(view, low=True), "Max": extreme(view, low=False)}
    count = decision and (decision.shortfalls if low else decision.exceedances)
    return {
        "Min" if low else "Max": extreme(view, low),
        "Values under" if low else "Values over": "" if count is None else f"{count:,}",
    }


def _comparisons(views: Views) -> list[Column]:
    """Give both sides of each comparison, and the change from one to the other."""

    def heading(name: Callable[[ResultView], str], otherwise: str) -> str:
        return otherwise if varies(views, name) else name(views[0])

    def side_cell(side: ResultView, view: ResultView) -> str:
        estimate, n = side.result.estimate, f"{side.result.n:,}"
        amount = numbers.MISSING if estimate is None else amount_of(side)
        events = events_of(side, view)
        size = f"{events}\xa0of\xa0{n}" if events else f"n\xa0=\xa0{n}"
        return "" if view.empty else f"{amount}\n{size}"

    def change(view: ResultView) -> str:
        amount = with_unit(view.text.signed(view.text.estimate_in_cell), view.quantity.short_unit)
        return view.text.estimate and f"{amount}\n{view.text.relative_change}".strip()

    compared, baseline = zip(*([side_cell(x, v) for x in v.sides] for v in views), strict=True)
    kind = heading(lambda view: capital(view.quantity.short_name), "Difference")
    return [
        Column(heading(lambda view: view.group.baseline_cell, "Baseline"), baseline),
        Column(heading(lambda view: view.group.compared_cell, "Compared"), compared),
        Column(kind, list(map(change, views))),
    ]


def _beside(view: ResultView) -> Cells:
    """Give the results that stand beside the one that was asked for."""
    latest, plain = view.result.latest, view.result.unadjusted and view.of(view.result.unadjusted)
    if plain and view.text.estimate:
        plain = plain.with_digits(view.text.digits)
    return {
        _NOW: number(view, latest.estimate) if latest else "",
        _UNADJUSTED: _with_limits(plain) if plain else "",
    }


def _with_limits(view: ResultView) -> str:
    interval = view.text.limits and f"\n({view.text.limits})"
    return view.text.signed(view.text.estimate_in_cell) + interval


def _changes(views: Views) -> Column:
    given = {v: v.change for v in views if v.change and v.change.result.estimate is not None}
    usual, cells = max((step.group.baseline_cell for step in given.values()), default=""), {}
    for view, step in zip(given, with_shared_digits(list(given.values())), strict=True):
        arrow = {"higher": "↑\xa0", "lower": "↓\xa0"}.get(str(step.result.effect), "")
        since = step.group.baseline_cell
        cells[view] = arrow + _with_limits(step) + ("" if since == usual else f"\nsince {since}")
    key = f"A change has its {views[0].text.level} interval, and an arrow if it is clear."
    if any(step.result.has_note("same_season") for step in given.values()):
        key += " It is between the same parts of the two years."
    return Column(f"Change since\n{usual}", [cells.get(view, "") for view in views], key=key)
