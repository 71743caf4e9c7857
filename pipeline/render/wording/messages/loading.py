"""What was made of a file: its rows, columns, labels and dates."""

from ....load.notation import listed, quoted
from ....model.origins import Period
from ..text import capital, date, first_few
from .slots import Entry, Wording

_KEPT = {"mean": "their mean", "max": "the highest", "first": "the first"}


def _cells_left_out(measures: dict[str, dict[str, int]], empty: list[str]) -> str:
    parts = [
        f"{name} ({'; '.join(f'{count:,}, {reason}' for reason, count in reasons.items())})"
        for name, reasons in measures.items()
    ]
    lacking = f"There is no value to use for {listed(empty)}. " if empty else ""
    return f"{lacking}Cells left out, by measure: {', '.join(parts)}."


def _labels_merged(column: str, families: list[list[str]]) -> str:
    examples = "; ".join(listed(family, 4) for family in families[:4])
    return (
        f"Labels in {quoted(column)} that are one name or number in different spellings were"
        f" taken as one: {examples}{' and more' if len(families) > 4 else ''}."
    )


def _incomplete_period(period: Period, first: str, last: str) -> str:
    ends = f"end on {date(last)}" if last[:10] <= period.last else f"begin on {date(first)}"
    return f"{period.label} is not complete: the data {ends}."


def _hidden_rows(first: list[str], count: int) -> str:
    rows = f"Row {first[0]} is" if count == 1 else f"Rows {first_few(first, len(first), count)} are"
    return f"{rows} hidden or filtered out in the workbook. Hidden rows are read like any others."


SENTENCES: dict[str, Entry] = {
    # Rows.
    "withheld": lambda faults: " ".join(faults),
    "groups_withheld": lambda groups, faults: (
        f"No numbers are given for {listed(groups, 5)}. {' '.join(faults[:3])}"
    ),
    "cells_left_out": _cells_left_out,
    "unusable_rows": "Rows that could not be used were left out, as was asked. If they held"
    " unusually high or low values, the results are biased.",
    "hidden_rows": Wording(_hidden_rows, advice="To leave them out, delete them or use `where`."),
    "summary_rows": "Some values are the sums of those above them, and were used like any others:"
    " {rows}. If they are totals, the results are wrong.",
    "same_files": "{one} and {other} have the same rows, and both were used. If one is a copy,"
    " remove it.",
    "duplicates_merged": lambda rows, samples, columns, rule: (
        f"{rows:,} rows are duplicate results of {samples:,} of the samples, by"
        f" {listed(columns)}. Each counts once, with {_KEPT[rule]}; a detect beats a"
        " non-detect."
    ),
    "duplicates_unmatched": Wording(
        "Some rows are marked as duplicates, but no other row in use is of the same sample, so each"
        " counts as a sample of its own: {rows}.",
        advice="Some duplicates match no sample. Check `sample`.",
    ),
    "nothing_to_compare": "Some groups have only one side of the comparison, and were left out:"
    " {rows}.",
    "unmatched": "Values with no partner on the other side were left out: {rows}. If they differ"
    " from the rest, the result may be biased.",
    # Columns and labels.
    "columns_used": lambda reading: " ".join(
        f"{capital(aspect)}: {finding}." for aspect, finding in reading.items()
    ),
    "labels_merged": Wording(
        _labels_merged, advice="To keep spellings of a label apart, set exact_labels = true."
    ),
    "missing_labels": Wording(
        lambda column, rows, group: (
            f"Rows with nothing in {quoted(column)}"
            f" {f'form the group {group}' if group else 'were left out'}: {rows}."
        ),
        advice="If a label holds for the rows below it, repeat it in each.",
    ),
    "labels_filled": Wording(
        "Each label in {column:label} is written once, and was taken to hold for the empty cells"
        " below it.",
        advice="To leave empty labels empty, set exact_labels = true.",
    ),
    "absent_label": Wording(
        "No row has {labels:labels} in {column:label}, which was asked for. The column holds"
        " {held:labels}.",
        advice="A label that the manifest names is in no row. Check it.",
    ),
    "unknown_qualifier": Wording(
        "Values with the qualifiers {codes:labels} in {column:label} were used as detects.",
        advice="If a qualifier marks results that must not count, leave them out with `where`.",
    ),
    "pooled": Wording(
        "Results for {labels:labels} in {column:label} are pooled, as was asked.",
        advice="To keep pooled results apart, add their column to `by`.",
    ),
    # Thresholds and units.
    "no_threshold": "There is no threshold, so no verdict, for {names:labels}.",
    "unused_threshold": "The thresholds for {names:labels} were not used: the file has no such"
    " group.",
    "threshold_near_miss": Wording(
        lambda names: (
            "The file of thresholds has names that are nearly those of groups, and were not used:"
            f" {first_few([f'{quoted(name)} for {quoted(names[name])}' for name in names], 8)}."
        ),
        advice="Spell the names in the file of thresholds as the data do.",
    ),
    "unused_unit": Wording(
        "The units for {labels:labels} were not used: there is no such group.",
        advice="`unit` names a label that no group has. Check its spelling.",
    ),
    # Dates.
    "blank_tail": "There is no value after {last:date}, though the table goes on for {count:rows}.",
    "incomplete_period": _incomplete_period,
    "gaps_in_series": "The series has gaps ({rows}). The values on either side of a gap were"
    " resampled as neighbours, which can make the interval too narrow if gaps are many.",
}
