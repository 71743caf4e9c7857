"""Every method's interval side by side with the others and with SciPy's, and what that shows."""

from ..document import Cells, Column, PageTable, Paragraph, Row, columns_of
from ..views import ResultView, group_by
from ..wording import numbers
from ..wording.messages.methods import method_label
from ..wording.text import listed


def side_by_side(view: ResultView) -> PageTable:
    methods, best = view.result.intervals, view.result.recommended
    columns = columns_of(_cells(view, name) for name in methods)
    return PageTable("", columns, "numbers", [Row(shaded=name == best) for name in methods])


def _label(view: ResultView, method: str) -> str:
    """Name a method, with a dagger where the data reject it."""
    rejected = view.result.intervals[method].rejected
    return method_label(view.result, method) + ("\xa0†" if rejected else "")


def _cells(view: ResultView, method: str) -> Cells:
    result, digits, interval = view.result, view.text.digits, view.result.intervals[method]
    sides = ("lower", "upper") if result.side == "two-sided" else (result.side,)
    limits = [getattr(interval, side) for side in sides]
    absent = "unbounded" if interval.computed else "not available"
    tick = "\xa0✓" if method == result.recommended else ""
    cells: Cells = {Column("Method", style="label"): _label(view, method) + tick}
    for side, limit in zip(sides, limits, strict=True):
        cells[side.capitalize()] = absent if limit is None else digits(limit)
    one, other = limits if len(sides) == 2 else (limits[0], result.estimate)
    width = None if one is None or other is None else abs(other - one)
    cells["Width" if len(sides) == 2 else "Width from estimate"] = digits.loose(width)
    errors = [getattr(interval, f"{side}_mc_error") for side in sides]
    resampled = any(error is not None for error in errors)
    cells["Monte Carlo error"] = " / ".join(map(digits.error, errors)) if resampled else ""

    tried = result.coverage_check and result.coverage_check.methods.get(method)
    cells["Held, in simulation"] = numbers.percent(tried.held, 1) if tried else ""
    misses = f"{100 * tried.too_low:.1f} / {tried.too_high:.1%}" if tried else ""
    cells["Too low / too high"] = misses if len(sides) == 2 else ""

    peer = result.cross_check.get(method)
    by_scipy = [digits(getattr(peer, side)) for side in sides] if peer else []
    cells["By SciPy"] = "not available" if peer and peer.agrees is None else " to ".join(by_scipy)
    return cells


def agreement(view: ResultView) -> str:
    """Say how far the methods agree."""
    result, digits = view.result, view.text.digits
    sound = [each for each in result.intervals.values() if each.sound and each.computed]
    spans = []
    for side in ("lower", "upper"):
        limits = [getattr(each, side) for each in sound if getattr(each, side) is not None]
        if limits:
            low, high = digits(min(limits)), digits(max(limits))
            place = f"at {low}" if low == high else f"between {low} and {high}"
            spans.append(f"the {side} limit {place}")
    if len(sound) < 2 or not spans:
        return ""
    return f"The {len(sound)} methods that the data do not reject put {listed(spans)}."


def remarks(view: ResultView) -> list[Paragraph]:
    """Give what stands under the table: the methods' flaws, and how the methods were checked."""
    result, found = view.result, []
    if any(x.lower_mc_error or x.upper_mc_error for x in result.intervals.values()):
        text = "how far a limit would typically move with other resamples."
        found.append(Paragraph("Monte Carlo error:", text))
    flaws = {name: each.reason for name, each in result.intervals.items() if each.reason}
    for same in group_by(flaws, flaws.get):
        found.append(Paragraph(f"{listed(_label(view, name) for name in same)}:", flaws[same[0]]))
    if (check := result.coverage_check) and check.skipped:
        found.append(Paragraph("No simulation.", check.skipped))
    elif check:
        error = max((coverage.error for coverage in check.methods.values()), default=0.0)
        text = (
            f"Each was tried on {check.samples:,} samples of this size, simulated from"
            f" {listed(check.populations or ['fitted populations'])} (simulation error up to"
            f" {100 * error:.1f} points). That is not the chance that an interval here holds,"
            " since a sample that lacks its tail looks safe in it."
        )
        found.append(Paragraph("Comparison of methods.", text))
    checked = []
    for agrees, text in (
        (False, "For {}, the two differ by more than Monte Carlo error."),
        (True, "On draws of its own, it agrees within Monte Carlo error for {}."),
    ):
        if names := [name for name, peer in result.cross_check.items() if peer.agrees is agrees]:
            checked.append(text.format(listed(method_label(result, name) for name in names)))
    return [*found, Paragraph("Checked against SciPy.", " ".join(checked))] if checked else found
