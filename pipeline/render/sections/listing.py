"""The values themselves: under each row in a browser, and in full at the end with `list_data`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import DataError
from ...figure_data import MOST_LISTED
from ...model.samples import Sample
from ..wording import numbers
from ..wording.text import counted, shortened, titled
from ..wording.view import ResultView
from .standing import natural, split

MAX_LISTED = 50_000
_ACROSS = 3
_ROWS_AT_ONCE = 150


@dataclass(frozen=True)
class DataList:
    title: str  # empty where it continues the one before
    head: tuple[str, str]
    rows: list[list[tuple[str, str]]]  # several of (which sample, its value) side by side


def first_values(view: ResultView) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Give a heading and the records under it, for each side."""
    for name, sample, total in _sides(view):
        shown = sample.take(slice(MOST_LISTED))
        lead = "Values" if shown.size >= total else f"The first {shown.size:,} of {total:,} values"
        lead = titled(f"{lead} of {name}" if view.contrast else lead, view.result.unit)
        yield lead, list(_records(shown, view))


def data_lists(views: Sequence[ResultView]) -> list[DataList]:
    samples = {}  # by name, since several groups share a baseline
    for view, *_ in split(sorted(views, key=natural), lambda view: view.key):
        for side, sample, total in _sides(view):
            labels = view.labels | ({view.dataset.compare or "": side} if view.contrast else {})
            name = " · ".join(labels.values()) or view.variable
            samples[f"{titled(name, view.result.unit)}: {counted(total, 'value')}"] = sample, view
    if (count := sum(len(sample.values) for sample, _ in samples.values())) > MAX_LISTED:
        raise DataError(
            f"list_data would print {count:,} values, and the most is {MAX_LISTED:,}. Remove it,"
            " or select fewer rows with `where`."
        )
    lists = []
    for title, (sample, view) in samples.items():
        records = list(_records(sample, view))
        records += [("", "")] * (-len(records) % _ACROSS)  # PDF/UA wants rows of equal length
        rows = [records[at : at + _ACROSS] for at in range(0, len(records), _ACROSS)]
        head = "Sample", "Value" if sample.paired is None else f"Value / {view.second}"
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            lists.append(DataList("" if at else title, head, rows[at : at + _ROWS_AT_ONCE]))
    return lists


def _moment(time: np.datetime64 | float) -> str:
    if isinstance(time, np.datetime64):
        return str(np.datetime_as_string(time.astype("M8[s]"), unit="auto")).replace("T", " ")
    return numbers.exact(time).replace(",", "")


def _sides(view: ResultView) -> Iterator[tuple[str, Sample, int]]:
    result = view.result
    if result.shapes is None or view.withheld:
        return
    yield view.compared, result.shapes.listed.sample, result.n
    if result.comparison and (baseline := result.shapes.listed.baseline):
        yield view.baseline, baseline, result.comparison.baseline_n


def _records(sample: Sample, view: ResultView) -> Iterator[tuple[str, str]]:
    """Give each row as the words that identify it, and its value as it was used."""
    columns = {
        name: column if name == "times" else column.tolist()
        for name, column in sample.columns.items()
    }
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        value = "<" if not row.get("detected", True) else ">" if row.get("overrange") else ""
        value += _as_recorded(row["values"])
        if "paired" in row:
            value += f" / {_as_recorded(row['paired'])}"
        if "counts" in row:
            value += f", {counted(row['counts'], 'time')}"
        if "weights" in row:
            value += f", weight {_as_recorded(row['weights'])}"
        which = [shortened(str(row["names"]), 40)] if "names" in row else []
        which += [_moment(row["times"])] if "times" in row else []
        which += [view.row(row["rows"])] if "rows" in row else []
        yield ", ".join(which), value


def _as_recorded(value: float) -> str:
    return f"{value:.12g}".replace("-", "−")
