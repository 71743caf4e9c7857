"""The datasets that a file's owner would write, with a reason for each key."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import ValidationError

from ...errors import DataError
from ...manifest import Dataset
from ...model.samples import Loaded
from ..ambiguity import Ambiguity, AmbiguityError, Keys, extended, leaving_out
from ..clean.times import time_columns
from ..notation import Kind, is_measurement, listed, quoted, read_cell
from ..readers.files import DataFile
from ..readers.formats import open_document, read_table
from ..readers.json_files import JsonFile
from ..readers.text import TextFile
from ..readers.workbook import Workbook
from ..roles import portal, titles
from ..roles.conventions import Profile, Role
from ..roles.lookup import Columns, find_columns, wanted_by
from ..steps import load
from ..table import Record, Table
from .groups import GroupGuesser
from .layout import guess_layout
from .measures import measurements, outcomes, result_among, signs_for_no_value, survey_design

UNSETTLED = "?"  # in place of a column's name, so that the dataset does not run
_MOST_ROUNDS = 5


@dataclass
class Proposal:
    keys: Keys = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # by key
    offers: Keys = field(default_factory=dict)  # keys that the owner may want
    fault: str | None = None  # what must be settled before it can be built
    remarks: list[str] = field(default_factory=list)

    def add(self, keys: Keys, reason: str) -> None:
        self.keys = extended(self.keys, keys)
        for key in keys:
            earlier = (
                self.reasons[key].split("; ")
                if key in ("by", "where") and key in self.reasons
                else []
            )
            self.reasons[key] = "; ".join(dict.fromkeys([*earlier, reason]))

    @property
    def dataset(self) -> Dataset:
        try:
            return Dataset.model_validate({"id": "trial", "file": "trial", **self.keys})
        except ValidationError as error:
            raise DataError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def propose(data_file: DataFile) -> list[Proposal]:
    """Propose a dataset for each table of a file that holds measurements or outcomes."""
    try:
        tables = list(_tables(data_file))
    except DataError as error:
        raise DataError(f"{data_file.name}: {error}") from None
    proposals = []
    for proposal in tables:
        try:
            proposals += [proposal] if _describe(proposal, data_file) else []
        except DataError as error:
            proposal.add({"column": UNSETTLED}, "the table could not be read")
            proposals.append(replace(proposal, fault=str(error)))
    proposals = [each for each in proposals if "success" not in each.keys] or proposals
    if not proposals:
        raise DataError(
            f"{data_file.name}: No column holds numbers. Check that this is the right file."
        )
    return proposals


def _tables(data_file: DataFile) -> Iterator[Proposal]:
    document = open_document(data_file)
    grids: dict[str, Sequence[Record]]
    if isinstance(document, Workbook):
        grids = {
            name: document.grid(name)[:1000]
            for name in filter(document.is_visible.get, document.is_visible)
        }
        grids = {n: g for n, g in grids.items() if any(any(map(is_measurement, row)) for row in g)}
    elif isinstance(document, JsonFile) and len(document.tables) > 1:
        grids = dict.fromkeys(document.tables, ())
    else:
        grids = {"": document.grid() if isinstance(document, TextFile) else []}
    for sheet, grid in grids.items():
        proposal = Proposal()
        if sheet:
            proposal.add({"sheet": sheet}, "it holds numbers")
        if guess := guess_layout(grid[:1000]):
            proposal.add({guess[0]: guess[1]}, guess[2])
        yield proposal


def _describe(proposal: Proposal, data_file: DataFile) -> bool:
    """Name the measures and the groups. Give False for a table that has nothing to estimate."""
    table = _table(proposal, data_file)
    profile, roles = Profile(table), portal.portal_columns(table)
    if len(table.header) == 1 and not table.header[0]:
        _settle(proposal, data_file)
        return bool(profile.numeric)
    if portal.ESSENTIALS.keys() <= roles.keys():
        proposal.add({"layout": "wqp"}, "an export of the Water Quality Portal")
        by = [table.name(roles[role]) for role in ("site", "analyte", "fraction") if role in roles]
        proposal.add({"by": by}, "where, and what was measured")
        if "date" in roles:
            proposal.add({"time": table.name(roles["date"])}, "the day of sampling")
    elif not _add_measures(proposal, profile):
        return False
    if proposal.fault is None:
        # What ends the table or marks its non-detects must not be taken for a group.
        _settle(proposal, data_file, unless={"by", "unit", "sample", "unit_column"})
        columns = find_columns(table := _table(proposal, data_file), proposal.dataset)
        guesser = GroupGuesser(columns)
        for column, reason in ({} if columns.portal else guesser.by()).items():
            proposal.add({"by": [table.unique_name(column)]}, reason)
        if (subjects := guesser.cluster()) is not None and not {"cluster", "count"} & {
            *proposal.keys
        }:
            proposal.add({"cluster": table.name(subjects)}, "each has several rows")
        _add_for_analytes(proposal, columns, guesser.analyte())
        if len(dates := time_columns(table)) > 1 and "time" not in proposal.keys:
            proposal.offers["time"] = table.name(dates[0])
        elif not dates and not {"cluster", "count", "strata"} & {*proposal.keys}:
            proposal.add(guesser.series(), "each group has one row for each")
        _settle(proposal, data_file)
    return True


def _table(proposal: Proposal, data_file: DataFile) -> Table:
    """With a mark given, a doubt about it waits until there is a manifest to settle it in."""
    dataset = proposal.dataset.model_copy(update={"decimal": "."})
    return read_table(data_file, dataset, wanted_by(dataset))


def _add_measures(proposal: Proposal, profile: Profile) -> bool:
    table, measured, shares = profile.table, measurements(profile), outcomes(profile)
    if "crosstab" in proposal.keys:
        return True
    names = {at: table.unique_name(at) for at in profile.columns}
    likely = result_among(profile, measured)
    columns = Columns(profile, {names[at]: at for at in measured}, {}, {}, proposal.dataset)
    units = [at for at in profile.having(Role.UNIT) if len(profile.texts(at)) > 1]
    is_titled = likely is not None and titles.is_result(table.header[likely])
    is_long = GroupGuesser(columns).analyte() is not None or (
        is_titled and (units or columns.is_chemistry)
    )
    if measured and (is_long or (units and likely is not None)):
        if likely is None:
            proposal.add({"column": UNSETTLED}, "which holds the results?")
            proposal.fault = f"Set `column` to one of {listed([names[at] for at in measured], 40)}."
        else:
            proposal.add(
                {"column": names[likely]}, "the results, with a row for each thing measured"
            )
            if len(units) == 1 and not profile.findings[units[0]].clear:
                proposal.add({"unit_column": names[units[0]]}, "by its title")
        return True
    if columns.is_chemistry:
        shares = [] if measured else shares
        measured = [at for at in measured if "depth" not in titles.words_of(names[at])] or measured
    else:
        design = survey_design(profile)
        proposal.add({key: names[at] for key, at in design.items()}, "by its title")
        measured = [at for at in measured if at not in design.values()]
        if signs := signs_for_no_value(profile, measured):
            proposal.add({"missing": signs}, "in place of a number")
    if measured:
        proposal.add({"column": _one_or_all([names[at] for at in measured])}, "what was measured")
    if len(shares) == 1 and not measured:
        proposal.add({"column": names[shares[0]], "statistics": ["proportion"]}, "a yes or a no")
    elif shares:
        proposal.keys["measure"] = [
            {"column": names[at], "statistics": ["proportion"]} for at in shares
        ]
    elif not measured:
        return _add_answer(proposal, profile)
    return True


def _add_answer(proposal: Proposal, profile: Profile) -> bool:
    """Without a measurement, estimate the share of every answer, or ask."""
    for column in profile.having(Role.LABEL):
        if 1 < len(profile.texts(column)) <= min(7, len(profile.table.rows) / 3):
            proposal.add({"column": profile.table.unique_name(column)}, "nothing was measured")
            proposal.add({"success": "*"}, "a share for every answer")
            return True
    if names := [*map(profile.table.unique_name, profile.numeric)]:
        proposal.add({"column": UNSETTLED}, "no column looks like measurements")
        proposal.fault = f"Set `column` to one of {listed(names, 40)}."
    return bool(names)


def _add_for_analytes(proposal: Proposal, columns: Columns, analyte: int | None) -> None:
    """Leave out what is never a number, and take the table's own levels as thresholds."""
    profile, table = columns.profile, columns.profile.table
    if analyte is None or len(columns.measures) > 1 or columns.dataset.has_outcomes:
        return
    labels, cells = table.cells(analyte), table.cells(min(columns.measures.values()))
    in_words = labels.codes[cells.where(lambda text: read_cell(text).kind == Kind.TEXT)]
    if len(codes := np.setdiff1d(in_words, labels.codes[cells.where(is_measurement)])):
        words = [labels.texts()[code] for code in codes]
        proposal.add(leaving_out(table.unique_name(analyte), words), "these are recorded in words")
    levels = [at for at in profile.numeric if titles.has(table.header[at], titles.STANDARD)]
    beside = [at for at in profile.having(Role.MEASUREMENT)[:1] if at in columns.unused]
    if beside and columns.dataset.crosstab and not levels:
        proposal.offers["threshold"] = table.name(beside[0])
    elif levels and columns.is_chemistry:
        keys = {"threshold": table.name(levels[0]), "better": "lower"}
        if len(levels) > 1 or "crosstab" not in proposal.keys:
            proposal.offers |= keys
        else:
            proposal.add(keys, "the table's own screening levels")


def _settle(proposal: Proposal, data_file: DataFile, unless: Collection[str] = ()) -> None:
    """Load the dataset, and write down the likely answer to each tripwire."""
    for _ in range(_MOST_ROUNDS):
        before = proposal.keys.copy()
        try:
            proposal.fault = None
            loaded = load(proposal.dataset, data_file)
            if not unless:
                _review(proposal, loaded)
        except DataError as error:
            proposal.fault = str(error)
            for doubt in error.ambiguities if isinstance(error, AmbiguityError) else ():
                if not any(keys.keys() & unless for keys in doubt.answers.values()):
                    _answer(proposal, doubt)
            if "time" in proposal.keys and "time_format" in proposal.fault:
                proposal.offers["time"] = proposal.keys.pop("time")
        if proposal.keys == before:
            return


def _answer(proposal: Proposal, doubt: Ambiguity) -> None:
    if doubt.measure and _drop_measure(proposal, doubt.measure, doubt.finding):
        return
    if doubt.likely:
        reason = re.sub(r" \(row [^)]*\)", "", doubt.finding).partition(". ")[0].rstrip(".")
        proposal.add(next(iter(doubt.answers.values())), reason[0].lower() + reason[1:])


def _review(proposal: Proposal, loaded: Loaded) -> None:
    faults = [
        (g.labels.get("measure"), g.withheld.values["faults"][0])
        for g in loaded.groups
        if g.withheld
    ]
    dropped = [name for name, fault in faults if name and _drop_measure(proposal, name, fault)]
    if faults and not dropped:
        count = f"{len(faults):,} of {len(loaded.groups):,}"
        proposal.remarks.append(f"Groups that will get no numbers: {count}. {faults[0][1]}")


def _drop_measure(proposal: Proposal, name: str, why: str) -> bool:
    """Of several measures, leave out one that cannot be read as it stands."""
    names = proposal.keys.get("column")
    if not isinstance(names, list) or name not in names:
        return False
    proposal.keys["column"] = _one_or_all([other for other in names if other != name])
    proposal.remarks.append(f"{quoted(name)} is left out. {why}")
    return True


def _one_or_all(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names
