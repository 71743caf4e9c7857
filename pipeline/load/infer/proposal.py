"""The datasets that a file's owner would write, with a reason for each key."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from pydantic import ValidationError

from ...errors import DataError
from ...manifest import Dataset
from ...model.names import MEASURE
from ..ambiguity import Ambiguity, AmbiguityError, Keys, extended, leaving_out
from ..caps import HEAD_ROWS
from ..clean.times import time_columns
from ..notation import Kind, is_measurement, listed, quoted, read_cell
from ..readers.file_types import open_document, read_table
from ..readers.files import DataFile
from ..readers.text import TextFile
from ..readers.workbook import Workbook
from ..roles import portal, titles
from ..roles.conventions import Profile, Role
from ..roles.lookup import Columns, find_columns, table_spec
from ..steps import load
from ..table import Record, Table
from .guess_groups import GroupGuesser, analyte_column
from .guess_layout import guess_layout
from .guess_measures import measurements, outcomes, result_among, signs_for_no_value, survey_design

UNSETTLED = "?"  # in place of a column's name, so that the dataset does not run
_MOST_ROUNDS = 5
_PROPORTION: Keys = {"statistics": ["proportion"]}


@dataclass
class Proposal:
    keys: Keys = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # by key
    fault: str | None = None  # what must be settled before it can be built
    remarks: list[str] = field(default_factory=list)  # on measures that are left out

    def add(self, keys: Keys, reason: str) -> None:
        self.keys = extended(self.keys, keys)
        for key in keys:
            earlier = self.reasons.get(key, reason).split("; ") if key in ("by", "where") else []
            self.reasons[key] = "; ".join(dict.fromkeys([*earlier, reason]))

    def ask_for_column(self, reason: str, names: list[str]) -> None:
        self.add({"column": UNSETTLED}, reason)
        self.fault = f"Set `column` to one of {listed(names, 40)}."

    def drop_measure(self, name: str | None, reason: str) -> bool:
        """Of several measures, leave out one that cannot be read; or return False."""
        names = self.keys.get("column")
        if not isinstance(names, list) or name is None or name not in names:
            return False
        self.keys["column"] = _one_or_all([other for other in names if other != name])
        self.remarks.append(f"{quoted(name)} is left out. {reason}")
        return True

    @property
    def dataset(self) -> Dataset:
        try:
            return Dataset.model_validate({"id": "trial", "file": "trial", **self.keys})
        except ValidationError as error:
            raise DataError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def propose(data_file: DataFile) -> list[Proposal]:
    """Propose a dataset for each table of a file that holds measurements or outcomes."""
    proposals = []
    for sheet, grid in _grids(data_file).items():
        proposal = Proposal()
        proposal.add({"sheet": sheet} if sheet else {}, "it holds numbers")
        proposal.add(*guess_layout(grid))
        try:
            if _describe(proposal, data_file):
                proposals.append(proposal)
        except DataError as error:
            proposal.add({"column": UNSETTLED}, "the table could not be read")
            proposals.append(replace(proposal, fault=str(error)))
    if not proposals:
        raise DataError("No column holds numbers. Check that this is the right file.")
    return [each for each in proposals if "success" not in each.keys] or proposals


def _grids(data_file: DataFile) -> dict[str, Sequence[Record]]:
    """Give the first rows of each table, by its sheet. A typed source has no layout to guess."""
    document = open_document(data_file)
    if isinstance(document, Workbook):
        visible = (sheet for sheet, is_visible in document.is_visible.items() if is_visible)
        grids = {sheet: document.grid(sheet)[:HEAD_ROWS] for sheet in visible}
        return {s: grid for s, grid in grids.items() if any(map(is_measurement, chain(*grid)))}
    if isinstance(document, dict) and len(document) > 1:
        return dict.fromkeys(document, ())
    return {"": document.grid() if isinstance(document, TextFile) else ()}


def _describe(proposal: Proposal, data_file: DataFile) -> bool:
    """Name the measures and the groups. Give False for a table that has nothing to estimate."""
    table = _table(proposal, data_file)
    profile, roles = Profile(table), portal.portal_columns(table)
    if table.header == [""]:
        _settle(proposal, data_file)
        return bool(profile.numeric)
    if portal.ESSENTIALS.keys() <= roles.keys():
        proposal.add({"layout": "wqp"}, "an export of the Water Quality Portal")
        by = [table.name(roles[role]) for role in ("site", "analyte", "fraction") if role in roles]
        proposal.add({"by": by}, "where, and what was measured")
        if "date" in roles:
            proposal.add({"time": table.name(roles["date"])}, "the day of sampling")
    elif "crosstab" not in proposal.keys:
        _add_measures(proposal, profile)
        if not proposal.keys.keys() & {"column", "measure"}:
            return False
    if proposal.fault is None:
        # What ends the table or marks its non-detects must not be taken for a group.
        _settle(proposal, data_file, unless={"by", "unit", "sample", "unit_column"})
        _add_groups(proposal, find_columns(_table(proposal, data_file), proposal.dataset))
        _settle(proposal, data_file)
    return True


def _table(proposal: Proposal, data_file: DataFile) -> Table:
    """Read with a decimal point, so that an unclear mark waits until there is a manifest."""
    dataset = proposal.dataset.model_copy(update={"decimal": "."})
    return read_table(data_file, dataset, table_spec(dataset))


def _add_measures(proposal: Proposal, profile: Profile) -> None:
    table, name = profile.table, profile.table.unique_name
    measured = measurements(profile)
    shares = outcomes(profile, measured)
    result = result_among(profile, measured)
    columns = Columns(profile, {name(at): at for at in measured}, {}, {}, proposal.dataset)
    units = [at for at in profile.having(Role.UNIT) if len(profile.texts(at)) > 1]
    has_analytes = bool(measured) and analyte_column(columns) is not None
    is_titled = result is not None and titles.is_result(table.header[result])
    if result is not None and (has_analytes or units or (is_titled and columns.is_chemistry)):
        proposal.add({"column": name(result)}, "the results, with a row for each thing measured")
        if len(units) == 1 and not profile.findings[units[0]].clear:
            proposal.add({"unit_column": name(units[0])}, "by its title")
        return
    if has_analytes:
        proposal.ask_for_column("which holds the results?", [*map(name, measured)])
        return
    if columns.is_chemistry and measured:
        shares = []
        measured = [at for at in measured if "depth" not in titles.words_of(name(at))] or measured
    else:
        design = survey_design(profile)
        proposal.add({key: name(at) for key, at in design.items()}, "by its title")
        measured = [at for at in measured if at not in design.values()]
        if signs := signs_for_no_value(profile, measured):
            proposal.add({"missing": signs}, "in place of a number")
    most = min(7, len(table.rows) / 3)
    answers = [at for at in profile.having(Role.LABEL) if 1 < len(profile.texts(at)) <= most]
    if len(shares) == 1 and not measured:
        proposal.add({"column": name(shares.pop())} | _PROPORTION, "a yes or a no")
    elif measured:
        proposal.add({"column": _one_or_all([*map(name, measured)])}, "what was measured")
    elif answers and not shares:
        proposal.add({"column": name(answers[0]), "success": "*"}, "a share for every answer")
    elif profile.numeric and not shares:
        proposal.ask_for_column("no column looks like measurements", [*map(name, profile.numeric)])
    if shares:
        proposal.keys["measure"] = [{"column": name(at)} | _PROPORTION for at in shares]


def _add_groups(proposal: Proposal, columns: Columns) -> None:
    table, guesser = columns.profile.table, GroupGuesser(columns)
    for column, reason in ({} if columns.portal else guesser.by()).items():
        proposal.add({"by": [table.unique_name(column)]}, reason)
    if not proposal.keys.keys() & {"cluster", "count"}:
        proposal.add(guesser.cluster(), "each has several rows")
    analyte = analyte_column(columns)
    if analyte is not None and len(columns.measures) == 1 and not columns.dataset.has_outcomes:
        _add_for_analytes(proposal, columns, analyte)
    if not time_columns(table) and not proposal.keys.keys() & {"cluster", "count", "strata"}:
        proposal.add(guesser.series(), "each group has one row for each")


def _add_for_analytes(proposal: Proposal, columns: Columns, analyte: int) -> None:
    """Leave out what is never a number, and take the table's own levels as thresholds."""
    profile, table = columns.profile, columns.profile.table
    labels, cells = table.cells(analyte), table.cells(*columns.measures.values())
    in_words = labels.codes[cells.where(lambda text: read_cell(text).kind == Kind.TEXT)]
    if len(codes := np.setdiff1d(in_words, labels.codes[cells.where(is_measurement)])):
        words = [labels.texts()[code] for code in codes]
        proposal.add(leaving_out(table.unique_name(analyte), words), "these are recorded in words")
    levels = [at for at in profile.numeric if titles.has(table.header[at], titles.STANDARD)]
    if len(levels) == 1 and columns.is_chemistry and "crosstab" in proposal.keys:
        keys = {"threshold": table.name(levels[0]), "better": "lower"}
        proposal.add(keys, "the table's own screening levels")


def _settle(proposal: Proposal, data_file: DataFile, unless: Collection[str] = ()) -> None:
    """Load the dataset, and write each tripwire's likely answer, `unless` it has these keys."""
    for _ in range(_MOST_ROUNDS):
        before = proposal.keys.copy()
        proposal.fault = None
        try:
            groups = load(proposal.dataset, data_file).groups
            withheld = {g.labels.get(MEASURE): g.withheld for g in groups if g.withheld}
            for measure, note in () if unless else withheld.items():
                proposal.drop_measure(measure, note.values["faults"][0])
        except DataError as error:
            proposal.fault = str(error)
            for ambiguity in error.ambiguities if isinstance(error, AmbiguityError) else ():
                if not any(keys.keys() & unless for keys in ambiguity.answers.values()):
                    _answer(proposal, ambiguity)
        if proposal.keys == before:
            return


def _answer(proposal: Proposal, ambiguity: Ambiguity) -> None:
    if not proposal.drop_measure(ambiguity.measure, ambiguity.finding) and ambiguity.likely:
        reason = re.sub(r" \(row [^)]*\)", "", ambiguity.finding).partition(". ")[0].rstrip(".")
        proposal.add(next(iter(ambiguity.answers.values())), reason[0].lower() + reason[1:])


def _one_or_all(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names
