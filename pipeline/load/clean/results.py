"""One column of results, with what its metadata say: values and limits in one unit."""

from dataclasses import dataclass
from functools import reduce
from itertools import islice

import numpy as np

from ...model.samples import Bools, Floats
from ..ambiguity import ignoring
from ..notation import Kind, listed, quoted, read_cell
from ..readers.decimals import is_ambiguous, likely_mark, proven_mark
from ..roles import Metadata, Role, portal
from ..table import Cells, Table
from ..tripwires.nondetects import check_censoring, check_missing_code
from ..tripwires.totals import check_totals
from ..working_table import WorkingTable
from .censoring import Censoring
from .labelling import replaced_in, texts_in
from .numbers import MARK_NAMES, Numbers, read_numbers, refuse_unreadable
from .units import constant, convert, convertible, filled_from, limit_unit, stated_units

_SUMS_CHECKED = 3  # of a dataset's measures


@dataclass(frozen=True)
class Results:
    """Columns as long as the table."""

    values: Floats  # a value known only by a limit stands here as that limit
    below: Bools
    above: Bools
    units: Cells | None = None
    stated: Cells | None = None  # the units before they were converted


def read_results(
    data: WorkingTable, column: int, metadata: Metadata, targets: Cells | None
) -> Results:
    """Sort the kept rows into detects and limits, in the target units, and account for the rest."""
    numbers = read_numbers(data.table, column, data.keys, data.kept, measured=True)
    if numbers.decimal:
        data.reading["decimal mark"] = MARK_NAMES[numbers.decimal]
    if column in islice(data.columns.measures.values(), _SUMS_CHECKED):
        check_totals(data, column, numbers.values)
    censoring = Censoring(data, numbers, metadata)
    censoring.read_metadata()
    check_censoring(censoring)
    values, below, above = numbers.values, censoring.below, censoring.above
    is_censored = below.any() or above.any()
    in_words = above | (below & numbers.are(Kind.TEXT)) if is_censored else np.False_
    refuse_unreadable(data, numbers, ~in_words)
    data.exclude(numbers.are(Kind.MISSING) & ~(below | above), "missing value")
    check_missing_code(censoring)
    stated = stated_units(data, numbers, metadata, targets)
    if not is_censored:
        return Results(values, below, above, _to_units(censoring, {}, stated, targets), stated)
    below &= data.kept
    above &= data.kept
    values[below & (values <= 0)] = np.nan  # a zero stands in for "none found"
    limits = _limits(censoring)
    if stated and isinstance(data.keys.limit, float):
        stated = _with_unit_of_numbers(stated, data.kept, ~np.isnan(values))
    units = _to_units(censoring, limits, stated, targets)
    return Results(_with_limits(censoring, limits), below, above, units, stated)


def _with_unit_of_numbers(stated: Cells, kept: Bools, numbered: Bools) -> Cells:
    """Give rows without a number the unit of all the others. Their own may be a remark, or none."""
    units = texts_in(stated, kept & numbered)
    if len(units) != 1:
        return stated
    return replaced_in(stated, ~numbered, constant(units[0], len(kept)))


def _to_units(
    censoring: Censoring, limits: dict[int, Floats], stated: Cells | None, targets: Cells | None
) -> Cells | None:
    """Convert the values and their limits in place, and return each row's unit."""
    data, numbers, metadata = censoring.data, censoring.numbers, censoring.metadata
    of_limits = {at: limit_unit(data.table, at, metadata.limit_units) for at in limits}
    apart = {at: units for at, units in of_limits.items() if units}
    if stated is None and not apart:
        return targets or (constant(numbers.symbol, len(data.kept)) if numbers.symbol else None)
    sources = reduce(filled_from, apart.values(), stated or targets or constant("", len(data.kept)))
    if not data.columns.grouping.isdisjoint(metadata.of(Role.UNIT)):
        targets = convertible(sources, targets)
    units = convert(data, numbers.values, sources, targets, numbers.column)
    for at, given in limits.items():
        convert(data, given, filled_from(apart.get(at, sources), sources), units, at)
    return units


def _with_limits(censoring: Censoring, limits: dict[int, Floats]) -> Floats:
    """Return the values with each non-detect at its limit, and refuse those that have none."""
    data, numbers, column = censoring.data, censoring.numbers, censoring.numbers.column
    if isinstance(data.keys.limit, float):
        unsigned = np.isnan(numbers.values) | ~numbers.are(Kind.BELOW)
        limits[column] = np.where(censoring.below & unsigned, data.keys.limit, np.nan)
    values = reduce(np.fmax, limits.values(), numbers.values)  # under either, so under the larger
    remedy = "Give the limit, as in limit = 0.5, or name the column of limits with `limit`."
    if others := censoring.metadata.of(Role.LIMIT):
        remedy = f"Enter a limit above zero in {data.title(others[0])}, or give one `limit`."
    data.refuse(censoring.below & np.isnan(values), column, "a non-detect without a limit", remedy)
    reason, remedy = "a value over a limit that is not given", "Write the limit, as in >2400."
    data.refuse(censoring.above & np.isnan(values), column, reason, remedy)
    return values


def _limits(censoring: Censoring) -> dict[int, Floats]:
    """Read the limits of the rows that need one, by column; NaN for every other row."""
    numbers, metadata, keys = censoring.numbers, censoring.metadata, censoring.data.keys
    unknown = censoring.below & np.isnan(numbers.values)
    # "<0.5" states its limit. A bare number that is flagged may be a stand-in for it.
    needed = unknown | (censoring.below & numbers.are(Kind.NUMBER))
    if metadata.is_portal:
        needed |= censoring.above & np.isnan(numbers.values)
    if keys.decimal is None and numbers.decimal == ",":
        keys = keys.model_copy(update={"decimal": ","})
    limits = {}
    for column in metadata.of(Role.LIMIT):
        given = read_numbers(censoring.table, column, keys, needed, measured=True)
        limits[column] = np.where(needed & (given.values > 0), given.values, np.nan)
        if column == metadata.named.get("limit"):
            refuse_unreadable(censoring.data, given, unknown)
    if metadata.is_portal:
        return _of_the_right_type(censoring, limits)
    if keys.limit is not None:
        return limits
    _check_halves(censoring, limits, needed & ~unknown)
    return _by_convention(censoring, limits, unknown) if unknown.any() else {}


def _of_the_right_type(censoring: Censoring, limits: dict[int, Floats]) -> dict[int, Floats]:
    """Keep the Portal's detection limits and, of two, the one at which the result was cut."""
    named = censoring.metadata.named
    roles = [role for role in ("limit", "second_limit") if {role, f"{role}_type"} <= named.keys()]
    types = {named[role]: censoring.table.cells(named[f"{role}_type"]) for role in roles}
    levels = {at: kinds.where(portal.CENSORING_LEVEL.search) for at, kinds in types.items()}
    for column, kinds in types.items():
        unfit = kinds.where(portal.NO_DETECTION_LIMIT.search)
        unfit |= censoring.below & kinds.where(portal.UPPER_LIMIT.search)
        for other, is_level in levels.items():
            unfit |= is_level & ~levels[column] & ~np.isnan(limits[other])
        limits[column][unfit] = np.nan
    return limits


def _check_halves(censoring: Censoring, limits: dict[int, Floats], numbered: Bools) -> None:
    """Stop where the non-detects' numbers are half of a limit that `limit` does not name."""
    values = censoring.numbers.values[numbered]
    if len(values) and not any((given[numbered] == values).any() for given in limits.values()):
        for column, given in limits.items():
            if np.isclose(given[numbered], 2 * values).mean() > 0.9:
                name = censoring.table.name(column)
                finding = f"The non-detects' numbers are half the limits in {quoted(name)}."
                answers = {"If they stand in for those": {"limit": name}, "If not": ignoring(name)}
                censoring.data.ask("limit", finding, answers)


def _limit_in_line(table: Table, numbers: Numbers) -> float | None:
    """Return the limit in the lines under the header, if they give just one and it is clear."""
    cells = [*table.detection_limits.get(numbers.column, {}).values()]
    entries = [*map(read_cell, cells)]
    mark = proven_mark(entries) or numbers.decimal or likely_mark(table, numbers.column, cells)
    stated = {entry.value(mark) for entry in entries}
    is_clear = mark or not any(map(is_ambiguous, entries))
    return min(stated) if is_clear and len(stated) == 1 and min(stated) > 0 else None


def _by_convention(
    censoring: Censoring, limits: dict[int, Floats], unknown: Bools
) -> dict[int, Floats]:
    """Return the limits of non-detects that have no number, where the table gives just one."""
    data, table, numbers = censoring.data, censoring.table, censoring.numbers
    finding = f"Some non-detects have no number ({data.name(unknown)})"
    if not limits:
        if names := [*map(table.name, censoring.metadata.uncertain[Role.LIMIT])]:
            answers = {f"If {quoted(n)} holds their limits": {"limit": n} for n in names[:5]}
            measure = table.name(numbers.column)
            data.ask("limit", f"{finding}.", answers, likely=len(names) == 1, measure=measure)
        if (limit := _limit_in_line(table, numbers)) is not None:
            data.record("detection limits", "the line under the header")
            return {numbers.column: np.where(unknown, limit, np.nan)}
    limits = {at: np.where(unknown, given, np.nan) for at, given in limits.items()}
    limits = {at: given for at, given in limits.items() if not np.isnan(given).all()}
    stacked = [*limits.values()]
    if len(limits) > 1 and (np.fmax.reduce(stacked) > np.fmin.reduce(stacked)).any():
        # A laboratory reports down to the highest limit under which it gives no detect.
        detects = np.where(data.kept & ~censoring.qualified, numbers.values, np.nan)
        under = {at: np.sum(detects < table.cells(at).numbers()) for at in limits}
        likeliest = sorted(limits, key=lambda at: (under[at], -np.nansum(limits[at])))
        names = [*map(table.name, likeliest)]
        answers = {f"If they lie under {quoted(name)}": {"limit": name} for name in names}
        finding += f", and {listed(names)} give them different limits."
        data.ask("limit", finding, answers)
    for column in limits:
        data.record("detection limits", f"column {data.title(column)}")
    return limits
