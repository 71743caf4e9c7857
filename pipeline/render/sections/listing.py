"""The values themselves: under each row in a browser, and in full at the end with `list_data`."""

from collections.abc import Iterator

from ...errors import DataError
from ...figure_data import MOST_LISTED
from ...model.origins import spelt
from ...model.samples import Sample
from ..document import Block, Column, PageTable, Paragraph, Values
from ..results import Views, natural, split
from ..wording.text import counted, shortened, titled
from ..wording.view import ResultView

MAX_LISTED = 50_000
_ACROSS = 3
_AT_ONCE = 450  # values in one table


def first_values(view: ResultView, folded: bool = False) -> Iterator[Values]:
    for name, sample, total in _sides(view):
        shown = sample.take(slice(MOST_LISTED))
        lead = "Values" if shown.size >= total else f"The first {shown.size:,} of {total:,} values"
        lead = titled(f"{lead} of {name}" if view.contrast else lead, view.result.unit)
        yield Values(lead, list(_records(shown, view)), folded)


def data_lists(views: Views) -> list[Block]:
    groups = (view for view in views if not view.pooled)
    samples = {}  # by name, since several groups share a baseline
    for view, *_ in split(sorted(groups, key=natural), lambda view: view.key):
        for side, sample, total in _sides(view):
            labels = view.labels | ({view.dataset.compare or "": side} if view.contrast else {})
            name = " · ".join(filter(None, labels.values())) or view.variable
            samples[f"{titled(name, view.result.unit)}: {counted(total, 'value')}"] = sample, view
    if (count := sum(len(sample.values) for sample, _ in samples.values())) > MAX_LISTED:
        raise DataError(
            f"list_data would print {count:,} values, and the most is {MAX_LISTED:,}. Remove it,"
            " or select fewer rows with `where`."
        )
    merged = (note for note in views[0].source.notes if note.code == "duplicates_merged")
    lists: list[Block] = [
        Paragraph("", f"{x.text} Only that value is listed.", "note") for x in merged
    ]
    for title, (sample, view) in samples.items():
        records = list(_records(sample, view))
        records += [("", "")] * (-len(records) % _ACROSS)  # PDF/UA wants rows of equal length
        head = "Value" if sample.paired is None else f"Value / {view.second}"
        for at in range(0, len(records), _AT_ONCE):
            columns = []
            for place in range(at, at + _ACROSS):
                which, values = zip(*records[place : at + _AT_ONCE : _ACROSS], strict=True)
                columns += [Column("Sample", which, style="text"), Column(head, values)]
            lists.append(
                PageTable("" if at else title, columns, "values", widths=[140, 66] * _ACROSS)
            )
    return lists


def _sides(view: ResultView) -> Iterator[tuple[str, Sample, int]]:
    result = view.result
    if result.shapes is None or view.empty:
        return
    yield view.compared_label, result.shapes.listed.sample, result.n
    if result.comparison and (baseline := result.shapes.listed.baseline):
        yield view.baseline_label, baseline, result.comparison.baseline_n


def _records(sample: Sample, view: ResultView) -> Iterator[tuple[str, str]]:
    """Give each row as the words that identify it, and its value as it was used."""
    columns = {
        name: column if name == "times" else column.tolist()
        for name, column in sample.columns.items()
        if column.ndim == 1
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
        which += [spelt(row["times"])] if "times" in row else []
        which += [view.row(row["rows"])] if "rows" in row else []
        yield ", ".join(which), value


def _as_recorded(value: float) -> str:
    return f"{value:.12g}".replace("-", "−")
