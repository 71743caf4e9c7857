"""The values themselves: under each row in a browser, and in full at the end with `list_data`."""

from collections.abc import Iterator

from ...errors import DataError
from ...figure_data import MOST_LISTED
from ...model.origins import spelt
from ...model.samples import Sample
from ..document import Block, Column, PageTable, Paragraph, Values
from ..views import ResultView, Views, label_order
from ..wording.text import counted, shortened, titled

MOST_PRINTED = 50_000
_ACROSS = 3
_AT_ONCE = 450  # values in one table


def first_values(view: ResultView, folded: bool = False) -> Iterator[Values]:
    for side, sample in _samples(view):
        shown, total = sample.take(slice(MOST_LISTED)), side.result.n
        lead = "Values" if shown.size >= total else f"The first {shown.size:,} of {total:,} values"
        lead += f" of {side.group.compared_cell}" if view.contrast else ""
        yield Values(titled(lead, view.result.unit), list(_records(shown, view)), folded)


def every_value(views: Views) -> list[Block]:
    groups = sorted((view for view in views if not view.group.pooled), key=label_order)
    # By their labels, since several statistics share a sample and several groups a baseline.
    samples = {side.key: (side, sample) for view in groups for side, sample in _samples(view)}
    if (count := sum(len(sample.values) for _, sample in samples.values())) > MOST_PRINTED:
        raise DataError(
            f"list_data would print {count:,} values, and the most is {MOST_PRINTED:,}. Remove it,"
            " or select fewer rows with `where`."
        )
    merged = (note.text for note in views[0].source.notes if note.code == "duplicates_merged")
    blocks: list[Block] = [Paragraph("", f"{x} Only that value is listed.", "note") for x in merged]
    for view, sample in samples.values():
        name = titled(view.group.heading or view.quantity.variable, view.result.unit)
        title, records = f"{name}: {counted(view.result.n, 'value')}", list(_records(sample, view))
        records += [("", "")] * (-len(records) % _ACROSS)  # PDF/UA wants rows of equal length
        head = "Value" if sample.paired is None else f"Value / {view.quantity.second}"
        for at in range(0, len(records), _AT_ONCE):
            columns = []
            for place in range(at, at + _ACROSS):
                which, values = zip(*records[place : at + _AT_ONCE : _ACROSS], strict=True)
                columns += [Column("Sample", which, style="text"), Column(head, values)]
            widths = [140, 66] * _ACROSS
            blocks.append(PageTable("" if at else title, columns, "values", widths=widths))
    return blocks


def _samples(view: ResultView) -> Iterator[tuple[ResultView, Sample]]:
    if view.result.figure_data and not view.empty:
        yield from zip(view.sides, view.result.figure_data.listed.samples, strict=False)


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
        value += f" / {_as_recorded(row['paired'])}" if "paired" in row else ""
        value += f", {counted(row['counts'], 'time')}" if "counts" in row else ""
        value += f", weight {_as_recorded(row['weights'])}" if "weights" in row else ""
        which = [shortened(str(row["names"]), 40)] if "names" in row else []
        which += [spelt(row["times"])] if "times" in row else []
        which += [view.row_name(row["rows"])] if "rows" in row else []
        yield ", ".join(which), value


def _as_recorded(value: float) -> str:
    return f"{value:.12g}".replace("-", "−")
