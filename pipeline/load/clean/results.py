"""One column of results, with what its metadata say: values and limits in one unit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from itertools import islice

import numpy as np

from ...manifest import Dataset
from ...model.samples import Bools, Floats
from ..account import RowAccount
from ..ambiguity import Ambiguity, ignoring
from ..notation import Kind, listed, quoted, read_cell
from ..roles import portal
from ..roles.conventions import Role
from ..roles.lookup import Columns
from ..roles.ownership import Metadata
from ..table import Cells
from ..tripwires.censoring import CensoringChecks
from ..tripwires.totals import check_totals
from .censoring import Censoring, CensoringReader
from .checks import check_missing_code
from .numbers import Numbers, mark_name, read_numbers, refuse_unreadable
from .units import constant, convert, filled_from, limit_unit, stated_units, within_reach

_SUMS_CHECKED = 3  # of a dataset's measures


@dataclass(frozen=True)
class Results:
    """Columns as long as the table."""

    values: Floats  # a value known only by a limit stands here as that limit
    below: Bools
    above: Bools
    units: Cells | None


def read_results(
    account: RowAccount,
    column: int,
    metadata: Metadata,
    columns: Columns,
    dataset: Dataset,
    targets: Cells | None,
) -> Results:
    """Sort the kept rows into detects and limits, in the target units, and account for the rest."""
    numbers = read_numbers(account.table, column, dataset, account.kept)
    if mark := mark_name(numbers):
        account.reading["decimal mark"] = mark
    if column in islice(columns.measures.values(), _SUMS_CHECKED):
        check_totals(account, columns, column, numbers.values)
    marks = CensoringReader(account, numbers, metadata, columns).read(dataset)
    CensoringChecks(account, numbers, marks, metadata, columns, dataset).check()
    refuse_unreadable(account, numbers, ~(marks.above | (marks.below & numbers.are(Kind.TEXT))))
    account.exclude(numbers.are(Kind.MISSING) & ~marks.any, "missing value")
    values, limits = numbers.values, {}
    if is_bounded := marks.below.any() or marks.above.any():
        marks.below &= account.kept
        marks.above &= account.kept
    check_missing_code(account, values, marks.below, column, dataset)
    units = stated_units(account, numbers, metadata, targets)
    if is_bounded:
        values[marks.below & (values <= 0)] = np.nan  # a zero stands in for "none found"
        limits = _limits(account, numbers, marks, metadata, dataset)
    own_units = {at: own for at in limits if (own := limit_unit(account.table, metadata, at))}
    if units is None and own_units:
        units = targets or constant("", len(values))
    if units is not None:
        stated = reduce(filled_from, own_units.values(), units)
        if not columns.grouping.isdisjoint(metadata.of(Role.UNIT)):
            targets = within_reach(stated, targets)
        values, units = convert(account, values, stated, targets, column)
        for at, given in limits.items():
            own = filled_from(own_units[at], stated) if at in own_units else stated
            limits[at] = convert(account, given, own, units, at)[0]
    if isinstance(dataset.limit, float) and is_bounded:
        unsigned = np.isnan(values) | ~numbers.are(Kind.BELOW)
        limits[column] = np.where(marks.below & unsigned, dataset.limit, np.nan)
    for given in limits.values():
        values = np.fmax(values, given)  # whichever is the true limit, the larger holds

    if is_bounded:
        unknown = np.isnan(values)
        remedy = "Give the limit, as in limit = 0.5, or name the column of limits with `limit`."
        if given_in := [*limits, *metadata.of(Role.LIMIT)]:
            name = quoted(account.table.name(given_in[0]))
            remedy = f"Enter a limit above zero in {name}, or give one for all, as in limit = 0.5."
        reason = "a non-detect without a limit"
        account.refuse(marks.below & unknown, column, reason, remedy)
        reason = "a value over a limit that is not given"
        account.refuse(marks.above & unknown, column, reason, "Write the limit, as in >2400.")
    if units is None and (targets or numbers.symbol):
        units = targets or constant(numbers.symbol, len(values))
    return Results(values, marks.below, marks.above, units)


def _limits(
    account: RowAccount, numbers: Numbers, marks: Censoring, metadata: Metadata, dataset: Dataset
) -> dict[int, Floats]:
    """Read the limits of the rows that need one, by column; NaN for every other row."""
    table, values, named = account.table, numbers.values, metadata.named
    unknown = marks.below & np.isnan(values)
    # "<0.5" states its own limit. A bare number that is flagged may be a stand-in for it.
    flagged = marks.below & numbers.are(Kind.NUMBER)
    if dataset.decimal is None and numbers.mark == ",":
        dataset = dataset.model_copy(update={"decimal": ","})
    over = marks.above & np.isnan(values) & ("condition" in named)
    limits = {}
    for column in metadata.of(Role.LIMIT):
        needed = unknown | flagged | over
        given = read_numbers(table, column, dataset, needed)
        limits[column] = np.where(needed & (given.values > 0), given.values, np.nan)
        if "limit" in named and column == named["limit"]:
            refuse_unreadable(account, given, unknown)
    if "condition" in named:
        return _by_portal_type(account, limits, marks, named)
    if dataset.limit is not None:
        return limits
    if not limits and unknown.any() and (others := metadata.doubtful.get(Role.LIMIT)):
        names = [*map(table.name, others)]
        finding = f"Some non-detects have no number ({account.name(unknown)})."
        answers = {f"If {quoted(name)} holds their limits": {"limit": name} for name in names[:5]}
        value = table.name(numbers.column)
        account.trip("limit", Ambiguity(finding, answers, likely=len(names) == 1, measure=value))
    if not limits and (line := table.detection_limits.get(numbers.column)):
        stated = {read_cell(cell).with_point for cell in line.values()}
        if len(stated) == 1 and unknown.any():
            account.record("detection limits", "the line under the header")
            return {numbers.column: np.where(unknown & (min(stated) > 0), min(stated), np.nan)}
    return _unasked(account, limits, values, unknown, flagged, marks)


def _by_portal_type(
    account: RowAccount, limits: dict[int, Floats], marks: Censoring, named: dict[str, int]
) -> dict[int, Floats]:
    """A limit counts if it is of the right kind; of two, the one at which the result was cut."""
    types = {
        named[key]: account.table.cells(named[f"{key}_type"])
        for key in ("limit", "second_limit")
        if {key, f"{key}_type"} <= named.keys()
    }
    levels = {at: kinds.where(portal.CENSORING_LEVEL.search) for at, kinds in types.items()}
    for column, kinds in types.items():
        unfit = kinds.where(portal.NO_DETECTION_LIMIT.search)
        unfit |= marks.below & kinds.where(portal.UPPER_LIMIT.search)
        for other, is_level in levels.items():
            unfit |= is_level & ~levels[column] & ~np.isnan(limits[other])
        limits[column][unfit] = np.nan
    return limits


def _unasked(
    account: RowAccount,
    limits: dict[int, Floats],
    values: Floats,
    unknown: Bools,
    flagged: Bools,
    marks: Censoring,
) -> dict[int, Floats]:
    """Unnamed limits serve only the non-detects that have no number."""
    numbered = flagged & ~unknown
    if numbered.any() and not any((given == values)[numbered].any() for given in limits.values()):
        for column, given in limits.items():
            if np.isclose(given, 2 * values)[numbered].mean() > 0.9:
                name = account.table.name(column)
                finding = f"The non-detects' numbers are half the limits in {quoted(name)}."
                answers = {"If they stand in for those": {"limit": name}, "If not": ignoring(name)}
                account.trip("limit", Ambiguity(finding, answers))
    needed = {
        column: np.where(unknown, given, np.nan)
        for column, given in limits.items()
        if not np.isnan(given[unknown]).all()
    }
    stacked = np.array(list(needed.values()))
    if len(needed) > 1 and (np.fmax.reduce(stacked) > np.fmin.reduce(stacked)).any():
        names = _likeliest_first(account, list(needed), values, marks)
        finding = (
            f"Some non-detects have no number ({account.name(unknown)}), and {listed(names)} give"
            " them different limits."
        )
        answers = {f"If they lie under {quoted(name)}": {"limit": name} for name in names}
        account.trip("limit", Ambiguity(finding, answers))
    for column in needed:
        account.record("detection limits", f"column {quoted(account.table.name(column))}")
    return needed


def _likeliest_first(
    account: RowAccount, columns: list[int], values: Floats, marks: Censoring
) -> list[str]:
    """A laboratory reports down to the highest limit under which it gives no detect."""
    detects = account.kept & ~marks.any

    def rank(column: int) -> tuple[int, float]:
        limits = account.table.cells(column).numbers()
        return int(np.sum(detects & (values < limits))), -np.nansum(limits[marks.below])

    return [*map(account.table.name, sorted(columns, key=rank))]
