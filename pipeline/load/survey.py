"""A first look at a file that has no manifest yet: the datasets that its owner would write."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ..errors import DataError
from ..manifest import Dataset
from ..model.samples import Bools, Loaded
from .account import RowAccount, UnsettledError
from .clean import portal, titles
from .clean.columns import find_columns, wanted_by
from .clean.companions import Ownership
from .clean.contents import Contents, Role
from .clean.labels import Labels, combined_codes, read_labels
from .clean.samples import exclude_controls
from .clean.spelling import read_unit
from .clean.subjects import ANALYTE, subjects_of
from .clean.times import time_columns
from .clean.units import rescale, unit_labels
from .dataset import load
from .notation import Kind, is_measurement, listed, read_cell
from .sources.files import DataFile
from .sources.formats import open_document, read_table
from .sources.header import Wanted
from .sources.table import Table
from .sources.workbook import Workbook

_MOST_AMENDMENTS = 10
_FEWEST_IN_A_GROUP = 2  # on average, for a site to be worth a result of its own
_FURTHER_GROUPS = 1.5  # times as many, for a second column of places to be worth having
_MOST_GROUPS_OFFERED = 12


@dataclass
class Proposal:
    keys: dict[str, Any]
    offers: dict[str, Any] = field(default_factory=dict)  # keys that the owner may want
    fault: str | None = None  # what must be settled before it can be built
    remarks: list[str] = field(default_factory=list)


def survey(data_file: DataFile) -> list[Proposal]:
    """Propose a dataset for each table of a file that holds measurements or outcomes."""
    try:
        found = (_propose(Contents(table), keys, data_file) for keys, table in _tables(data_file))
        proposals = [proposal for proposal in found if proposal is not None]
        if not proposals:
            raise DataError("No column holds numbers. Check that this is the right file.")
    except DataError as error:
        raise DataError(f"{data_file.name}: {error}") from None
    return proposals


def _tables(data_file: DataFile) -> Iterator[tuple[dict[str, Any], Table]]:
    document = open_document(data_file)
    sheets = (
        [{"sheet": s} for s in document.sheets_with_numbers()]
        if isinstance(document, Workbook)
        else [{}]
    )
    for keys in sheets:
        # With a mark given, a doubt about it waits until there is a manifest to settle it in.
        yield keys, read_table(data_file, _trial(keys | {"decimal": "."}), Wanted(None))


def _propose(contents: Contents, keys: dict[str, Any], data_file: DataFile) -> Proposal | None:
    table = contents.table
    if not any(table.header):
        return _settled(Proposal(keys), data_file) if contents.numeric else None
    roles = portal.portal_columns(table)
    if portal.ESSENTIALS.keys() <= roles.keys():
        proposal, analyte = Proposal(keys | {"layout": "wqp"}), roles.get("analyte")
        by = [roles[role] for role in ("site", "analyte", "fraction") if role in roles]
        dates = [roles["date"]] if "date" in roles else []
    else:
        analytes = [at for at, subject in subjects_of(contents).items() if subject == ANALYTE]
        analyte = min(analytes, key=lambda at: _rank_as_name(contents, at), default=None)
        is_laboratory = bool(
            analytes or contents.laboratory or contents.having(Role.FLAGS, Role.CODES)
        )
        if (found := _with_measures(contents, keys, bool(analytes), is_laboratory)) is None:
            return None
        proposal = found
        by = _sites_and_analyte(contents, analyte) if is_laboratory else []
        dates = time_columns(table)
        dates = dates if len(dates) > 1 else []  # the only one needs no key
    if by:
        proposal.keys["by"] = [*map(table.name, by)]
    elif labels := [
        at for at in (*contents.places, *contents.having(Role.LABEL)) if _makes_groups(contents, at)
    ]:
        proposal.offers["by"] = [table.name(labels[0])]
    if dates:
        (proposal.keys if "layout" in proposal.keys else proposal.offers)["time"] = table.name(
            dates[0]
        )
    if proposal.fault is None:
        with suppress(DataError):  # the trial will tell
            _add_units(proposal, data_file, analyte)
        if _settled(proposal, data_file).fault and isinstance(proposal.keys.get("column"), list):
            with suppress(DataError):
                _without_doubts(proposal, data_file)
            _settled(proposal, data_file)
    return proposal


def _with_measures(
    contents: Contents, keys: dict[str, Any], is_long: bool, is_laboratory: bool
) -> Proposal | None:
    """A long table, with a row for each analyte, has one column of results."""
    table, header = contents.table, contents.table.header
    measured = [at for at in contents.having(Role.MEASUREMENT) if header.count(header[at]) == 1]
    measured = [at for at in measured if header[at]] or measured
    outcomes = [at for at in contents.having(Role.OUTCOME) if len(contents.texts(at)) > 1]
    design = {} if is_laboratory else _design(contents, len(measured) + len(outcomes))
    measured = [at for at in measured if at not in design.values()]
    keys = keys | {key: table.name(column) for key, column in design.items()}
    if is_laboratory:
        measured = [at for at in measured if not titles.is_depth(header[at])] or measured
        results = titles.results_among({at: header[at] for at in measured})
        if is_long or (results and titles.is_general(header[results[0]])):
            measured = results or measured
        outcomes = (
            [] if measured and (contents.laboratory or contents.having(Role.FLAGS)) else outcomes
        )
    if (measured or outcomes) and not (is_long and len(measured) > 1):
        return Proposal(keys | _measures(table, measured, outcomes))
    if not (names := [*map(table.name, measured or contents.numeric)]):
        return None
    fault = f"Which column holds the results? Set `column` to one of {listed(names, 40)}."
    return Proposal(keys, {"column": names[0]}, fault)


def _design(contents: Contents, measures: int) -> dict[str, int]:
    """Find a survey's weights, strata and clusters, or the counts of a table of frequencies."""
    found: dict[str, int] = {}
    for column in contents.columns:
        title = "".join(titles.words_of(contents.table.header[column]))
        is_numeric = column in contents.numeric
        if re.search(r"stra(t|ta|tum)?$", title) and title != "extra":
            found.setdefault("strata", column)
        elif title.endswith("psu"):
            found.setdefault("cluster", column)
        elif is_numeric and titles.is_sampling_weight(contents.table.header[column]):
            found.setdefault("weights", column)
        elif title == "freq" and measures > 1 and all(map(str.isdigit, contents.texts(column))):
            return {"count": column}
    weights = contents.table.header[found["weights"]] if "weights" in found else ""
    is_survey = len(found) > 1 or re.search(r"(?i)sampl|survey|design", weights)
    return found if weights and is_survey else {}


def _without_doubts(proposal: Proposal, data_file: DataFile) -> None:
    """Leave out the measures that another measure's signs or flags would only put in doubt."""
    dataset = _trial(proposal.keys)
    columns = find_columns(read_table(data_file, dataset, wanted_by(dataset)), dataset)
    ownership, roles = Ownership(columns, dataset), (Role.CODES, Role.FLAGS)
    companions = {name: ownership.companions(at) for name, at in columns.measures.items()}
    owned = {at for each in companions.values() for role in roles for at in each.of(role)}
    doubtful = [
        name
        for name, each in companions.items()
        if any(at in owned for role in roles for at in each.doubtful.get(role, ()))
    ]
    if doubtful and (rest := [name for name in proposal.keys["column"] if name not in doubtful]):
        proposal.keys["column"] = rest if len(rest) > 1 else rest[0]
        proposal.remarks.append(f"Left out, as the marks may be theirs too: {listed(doubtful)}.")


def _sites_and_analyte(contents: Contents, analyte: int | None) -> list[int]:
    """Take each column of places that divides the rows further, while groups stay worth having."""
    table = contents.table
    by = [] if analyte is None else [analyte]
    groups = np.zeros_like(table.rows) if analyte is None else table.cells(analyte).codes
    sites: list[int] = []
    for place in contents.places:
        finer = combined_codes([groups, table.cells(place).codes])
        divides = not sites or finer.max() + 1 >= _FURTHER_GROUPS * (groups.max() + 1)
        if divides and len(finer) >= _FEWEST_IN_A_GROUP * (finer.max() + 1):
            sites.append(place)
            groups = finer
    return sites + by


def _makes_groups(contents: Contents, column: int) -> bool:
    tally = contents.tally(column)
    return 1 < len(tally) <= min(_MOST_GROUPS_OFFERED, tally.total() / _FEWEST_IN_A_GROUP)


def _measures(table: Table, measured: list[int], outcomes: list[int]) -> dict[str, Any]:
    names = [*map(table.name, measured)]
    keys: dict[str, Any] = {"column": names[0] if len(names) == 1 else names} if names else {}
    shares = [{"column": table.name(at), "statistics": ["proportion"]} for at in outcomes]
    if len(shares) == 1 and not names:
        return shares[0]
    return keys | ({"measure": shares} if shares else {})


def _rank_as_name(contents: Contents, column: int) -> tuple[bool, int, int]:
    """Of the columns that say what was measured, a report is best served by full names."""
    texts = contents.texts(column)
    is_code = 2 * sum(any(map(str.isalpha, text)) for text in texts) < len(texts)
    is_code = is_code or titles.is_bookkeeping(contents.table.header[column])
    return is_code, -len(texts), column


def _add_units(proposal: Proposal, data_file: DataFile, analyte: int | None) -> None:
    """Convert each analyte to its commonest unit, and keep apart what does not convert."""
    dataset = _trial(proposal.keys)
    table = read_table(data_file, dataset, wanted_by(dataset))
    columns = find_columns(table, dataset)
    if len(columns.measures) > 1:
        return
    (value,) = columns.measures.values()
    companions = Ownership(columns, dataset).companions(value)
    account = RowAccount(table, skip_unusable=True)
    exclude_controls(account, columns)
    analytes = Labels("", [""], np.zeros_like(table.rows))
    if analyte is not None:
        analytes = read_labels(account, analyte, table.cells(analyte), exact=False)
        if words := _only_in_words(account, analytes, value):
            proposal.keys["where"] = {analytes.title: {"not": words}}
            proposal.remarks.append("`where` leaves out what is recorded in words.")
    if not (found := companions.of(Role.UNIT)):
        return
    units = unit_labels(table, found[0], companions, None)
    contents, texts = columns.contents, np.array(units.texts(), object)
    visit = [columns.portal["activity_name"]] if "activity_name" in columns.portal else []
    visit = visit or ([*contents.places[:1], *contents.dates[:1]] if contents.dates else [])
    visits = combined_codes([table.cells(at).codes for at in visit] or [table.rows])
    rows = pd.DataFrame({"analyte": analytes.codes, "unit": texts[units.codes], "visit": visits})
    rows = rows[account.kept & units.where(lambda unit: read_unit(unit).name)]
    targets, apart = {}, False
    for code, own in rows.groupby("analyte", sort=False):
        usual, *others = own["unit"].value_counts().index
        others = [unit for unit in others if read_unit(unit).key != read_unit(usual).key]
        alike = [unit for unit in others if _is_same_kind(unit, usual)]
        # The USGS gives one reading of flow twice, in feet and in metres.
        repeated = own["visit"][own["unit"].isin(alike)].isin(own["visit"][own["unit"] == usual])
        if alike and repeated.mean() < 0.9:
            targets[analytes.names[cast(int, code)]] = usual
        apart |= len(alike) < len(others) or (bool(alike) and repeated.mean() >= 0.9)
    if targets:
        proposal.keys["unit"] = min(targets.values()) if len(analytes.names) == 1 else targets
    if apart:
        proposal.keys["by"] = [*dataset.by, table.name(found[0])]


def _is_same_kind(unit: str, other: str) -> bool:
    same_basis = read_unit(unit).key[1] == read_unit(other).key[1]
    return same_basis and rescale(np.ones(1), unit, other) is not None


def _only_in_words(account: RowAccount, analytes: Labels, value: int) -> list[str]:
    """List what is never recorded as a number, such as the weather or an odour."""
    cells = account.table.cells(value)

    def occurs(rows: Bools) -> Bools:
        return np.bincount(analytes.codes[rows & account.kept], minlength=len(analytes.names)) > 0

    in_words = occurs(cells.where(lambda text: read_cell(text).kind == Kind.TEXT))
    in_words &= ~occurs(cells.where(is_measurement))
    return [analytes.names[code] for code in np.flatnonzero(in_words)]


def _settled(proposal: Proposal, data_file: DataFile) -> Proposal:
    """Try the keys, and add those that the faults suggest."""
    for _ in range(_MOST_AMENDMENTS):
        try:
            proposal.fault = None
            proposal.remarks += _remarks(load(_trial(proposal.keys), data_file))
        except DataError as error:
            proposal.fault = str(error)
            if isinstance(error, UnsettledError) and proposal.keys | error.keys != proposal.keys:
                proposal.keys |= error.keys
                continue
            if "time" in proposal.keys and "time_format" in proposal.fault:
                proposal.offers["time"] = proposal.keys.pop("time")
                continue
        break
    return proposal


def _remarks(loaded: Loaded) -> list[str]:
    withheld = [group.withheld for group in loaded.groups if group.withheld]
    if not withheld:
        return []
    first = withheld[0].values["faults"][0]
    return [
        f"Groups that will get no numbers: {len(withheld):,} of {len(loaded.groups):,}. {first}"
    ]


def _trial(keys: dict[str, Any]) -> Dataset:
    try:
        return Dataset.model_validate({"id": "trial", "file": "trial", **keys})
    except ValidationError as error:
        raise UnsettledError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
