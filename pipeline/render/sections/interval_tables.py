"""Tables of numbers: every method's interval side by side, and SciPy's beside ours."""

from collections.abc import Iterable

from ...intervals.catalogue import METHODS
from ...model.results import CoverageCheck, Interval
from ..document import Column, PageTable, Paragraph
from ..figures.canvas import text_width
from ..wording import numbers
from ..wording.text import listed, sentences
from ..wording.view import ResultView

_STUB, _ROOM, _PADDING = 109, 551, 9  # pixels on paper


def across(
    corner: str,
    stubs: tuple[str, ...],
    columns: dict[str, tuple[str, ...]],
    marked: str | None = None,
    factor: str = "",
) -> list[PageTable]:
    """Lay columns side by side, in as few tables of even size as will fit the page."""
    # A power of ten that all the cells share is written once, at the head of each row.
    scaled = [cell for column in columns.values() for cell in column if "×" in cell]
    if factor and all(cell.count("×") == cell.count(factor) for cell in scaled):
        rows = zip(stubs, *columns.values(), strict=True)
        stubs = tuple(
            f"{stub} ({factor.strip()})" if any(factor in cell for cell in row) else stub
            for stub, *row in rows
        )
        columns = {
            name: tuple(cell.replace(factor, "") for cell in column)
            for name, column in columns.items()
        }
    widest = max((text_width(cell, 11.7) for each in columns.values() for cell in each), default=0)
    room, names = max(1, min(8, int(_ROOM / (_PADDING + widest)))), list(columns)
    count = -(-len(names) // room)
    each = -(-len(names) // max(count, 1))
    width = _ROOM // max(each, min(room, 6)) - _PADDING  # so that short tables line up
    tables = []
    for part in (names[at * each : (at + 1) * each] for at in range(count)):
        used = [at for at in range(len(stubs)) if any(columns[name][at] for name in part)]
        made = [Column(corner, [stubs[at] for at in used], style="label")]
        for name in part:
            cells = [columns[name][at] for at in used]
            made.append(Column(name, cells, style="marked" if name == marked else "number"))
        tables.append(PageTable("", made, "numbers", widths=[_STUB, *[width] * len(part)]))
    return tables


def side_by_side(view: ResultView) -> list[PageTable]:
    """One table where the methods fit; else the bootstraps, then the classical ones."""
    result = view.result
    cells = {name: _interval_cells(view, name) for name in result.intervals}
    stubs = tuple(next(iter(cells.values()), ()))

    def tables(corner: str, names: Iterable[str]) -> list[PageTable]:
        columns = {_heading(view, name): tuple(cells[name].values()) for name in names}
        marked = result.recommended and _heading(view, result.recommended)
        return across(corner, stubs, columns, marked, view.digits.factor)

    whole = tables("Method", cells)
    if len(whole) == 1:
        return whole
    classical = [name for name in cells if not METHODS[name].resampled]
    resampled = [name for name in cells if name not in classical]
    return tables("Bootstrap", resampled) + tables("Classical", classical)


def reading(view: ResultView) -> str:
    """Say what the side-by-side table shows: how far the methods agree, and where ours lies."""
    result, digits = view.result, view.digits
    sound = [each for each in result.intervals.values() if each.sound and each.computed]
    if len(sound) < 2 or result.best is None:
        return ""
    spans, outer = [], []
    for side, pick in (("lower", min), ("upper", max)):
        limits = [x for each in sound if (x := getattr(each, side)) is not None]
        if limits:
            ends = dict.fromkeys([digits(min(limits)), digits(max(limits))])
            place = "between {} and {}" if len(ends) > 1 else "at {}"
            spans.append(f"the {side} limit {place.format(*ends)}")
            outer.append(len(ends) > 1 and getattr(result.best, side) == pick(limits))
    if not spans:
        return ""
    decision = result.decision if result.verdict in ("above", "below", "within") else None
    return sentences(
        f"The {len(sound)} methods that the data do not reject put {listed(spans)}.",
        "The recommended one is the most cautious of them." if all(outer) else "",
        "All of them give the same verdict."
        if decision and not decision.dissenting and _all_judged(view)
        else "",
    )


def _all_judged(view: ResultView) -> bool:
    """A method that is conservative by design has no say in whether a verdict is disputed."""
    conservative = any(METHODS[name].conservative for name in view.result.intervals)
    return view.dataset.judge != "estimate" and not conservative


def _heading(view: ResultView, name: str, tick: bool = True) -> str:
    """With a dagger where the data reject the method, and a tick where it is recommended."""
    dagger = "\xa0†" * view.result.intervals[name].rejected
    short = view.method_label(name).replace("Kaplan-Meier ", "KM\xa0")
    return short + dagger + "\xa0✓" * (tick and name == view.result.recommended)


def _interval_cells(view: ResultView, method: str) -> dict[str, str]:
    result, interval = view.result, view.result.intervals[method]
    cells = _limit_cells(view, interval.lower, interval.upper, interval.computed)
    cells["Monte Carlo error"] = _monte_carlo(view, interval)
    coverage = result.coverage_check and result.coverage_check.methods.get(method)
    cells["Held, in simulation"] = numbers.percent(coverage.held, 1) if coverage else ""
    cells["Too low / too high"] = ""
    if coverage and result.side == "two-sided":
        cells["Too low / too high"] = f"{100 * coverage.too_low:.1f} / {coverage.too_high:.1%}"
    return cells


def _limit_cells(
    view: ResultView, lower: float | None, upper: float | None, computed: bool
) -> dict[str, str]:
    side, digits = view.result.side, view.digits
    absent = "unbounded" if computed else "not available"
    cells = {}
    if side != "upper":
        cells["Lower"] = absent if lower is None else digits(lower)
    if side != "lower":
        cells["Upper"] = absent if upper is None else digits(upper)
    if side == "two-sided":
        cells["Width"] = digits.loose(None if lower is None or upper is None else upper - lower)
    else:
        limit, estimate = upper if side == "upper" else lower, view.result.estimate
        distance = None if limit is None or estimate is None else abs(limit - estimate)
        cells["Width from estimate"] = digits.loose(distance)
    return cells


def _monte_carlo(view: ResultView, interval: Interval) -> str:
    by_side = {"lower": interval.lower_mc_error, "upper": interval.upper_mc_error}
    errors = [error for side, error in by_side.items() if view.result.side in (side, "two-sided")]
    if all(error is None for error in errors):
        return ""
    return " / ".join(map(view.digits.error, errors))


def interval_remarks(view: ResultView) -> list[Paragraph]:
    result = view.result
    concerns: dict[str, list[str]] = {}
    for name, interval in result.intervals.items():
        fallback = "The data contradict what it assumes." if interval.rejected else None
        if reason := interval.reason or fallback:
            concerns.setdefault(reason, []).append(_heading(view, name, tick=False))
    remarks = [Paragraph(f"{listed(labels)}:", reason) for reason, labels in concerns.items()]
    if result.best and 0 in (result.best.lower_mc_error, result.best.upper_mc_error):
        text = "A limit without Monte Carlo error was set by a formula, and not by the resamples."
        remarks.append(Paragraph(f"{view.method}:", text))
    if check := result.coverage_check:
        remarks.append(
            Paragraph("No simulation.", check.skipped)
            if check.skipped
            else Paragraph("Comparison of methods.", _coverage(check))
        )
    return remarks


def _coverage(check: CoverageCheck) -> str:
    error = max((coverage.error for coverage in check.methods.values()), default=0.0)
    return (
        f"Each was tried on {check.samples:,} samples of this size, simulated from"
        f" {listed(check.populations or ['fitted populations'])} (simulation error up to"
        f" {100 * error:.1f} points)."
    )


def cross_check(view: ResultView) -> list[PageTable]:
    columns: dict[str, tuple[str, ...]] = {}
    stubs: tuple[str, ...] = ()
    for name, peer in view.result.cross_check.items():
        cells = _limit_cells(view, peer.lower, peer.upper, peer.agrees is not None)
        cells["Agrees"] = {True: "yes", False: "NO", None: numbers.MISSING}[peer.agrees]
        columns[view.method_label(name)], stubs = tuple(cells.values()), tuple(cells)
    return across("SciPy", stubs, columns, factor=view.digits.factor)


def cross_check_finding(view: ResultView) -> str:
    result = view.result

    def named(agrees: bool | None) -> list[str]:
        return [
            view.method_label(name)
            for name, peer in result.cross_check.items()
            if peer.agrees is agrees
        ]

    parts = []
    if named(False):
        parts.append(f"For {listed(named(False))}, the two differ by more than Monte Carlo error.")
    if named(True):
        which = (
            "every method"
            if len(named(True)) == len(result.cross_check) > 1
            else listed(named(True))
        )
        parts.append(f"The two agree within Monte Carlo error for {which}.")
    if named(None):
        parts.append(f"There is nothing to compare for {listed(named(None))}.")
    return " ".join(parts)
