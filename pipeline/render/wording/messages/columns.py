"""What was made of a table's columns, labels and groups."""

from ....load.notation import listed, quoted
from .entry import Entry, Wording

_FAULTS_SHOWN = 3
_RULES = {"mean": "their mean", "max": "the highest", "first": "the first"}
_USES = {
    "qualifiers": "non-detects and rejected results are as marked in {}",
    "detects marked in": "non-detects are as marked in {}",
    "values over a limit": "values over a limit from {}",
    "non-detects": "non-detects are marked by {}",
    "detection limits": "detection limits are from {}",
    "units": "units are from {}",
    "empty dates": "an empty date was taken from {}",
    "units converted": "values were converted from {}",
}


def _groups_withheld(groups: list[str], faults: list[str]) -> str:
    shown = faults[:_FAULTS_SHOWN]
    more = ["Each group's faults stand with its results."] if len(faults) > len(shown) else []
    return " ".join([f"No numbers are given for {listed(groups, 5)}.", *shown, *more])


def _columns_used(reading: dict[str, str]) -> str:
    text = "; ".join(_USES[aspect].format(finding) for aspect, finding in reading.items())
    return f"{text[0].upper()}{text[1:]}."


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
        f"Labels in {quoted(column)} that are one name or number in different spellings were taken"
        f" as one: {examples}{' and more' if len(families) > 4 else ''}."
    )


def _missing_labels(column: str, rows: str, group: str | None) -> str:
    fate = f"form the group {group}" if group else "were left out"
    return f"Rows with nothing in {quoted(column)} {fate}: {rows}."


def _absent_label(key: str, column: str, labels: list[str], held: list[str]) -> str:
    return (
        f"No row has {listed(labels)} in {quoted(column)}, which was asked for. The column holds"
        f" {listed(held, 8)}."
    )


def _duplicates_merged(rows: int, samples: int, columns: list[str], rule: str) -> str:
    count = "one sample" if samples == 1 else f"{samples:,} samples"
    return (
        f"{rows:,} rows are duplicate results of {count}, by {listed(columns)}. Each sample counts"
        f" once, with {_RULES[rule]}; a detect beats a non-detect."
    )


def _near_miss(names: dict[str, str]) -> str:
    pairs = [f"{quoted(name)} for {quoted(label)}" for name, label in names.items()]
    return (
        f"The file of thresholds has names that are nearly those of groups, and were not used:"
        f" {', '.join(pairs[:8])}."
    )


SENTENCES: dict[str, Entry] = {
    "withheld": lambda faults: " ".join(faults),
    "groups_withheld": _groups_withheld,
    "columns_used": _columns_used,
    "cells_left_out": _cells_left_out,
    "labels_merged": Wording(
        _labels_merged,
        author="To keep spellings of a label apart, set exact_labels = true.",
    ),
    "missing_labels": Wording(
        _missing_labels,
        author="If a label holds for the rows below it, repeat it in each.",
    ),
    "labels_filled": Wording(
        lambda column: (
            f"Each label in {quoted(column)} is written once, and was taken to hold for the"
            " empty cells"
            " below it."
        ),
        author="To leave empty labels empty, set exact_labels = true.",
    ),
    "absent_label": Wording(
        _absent_label,
        author="A label that the manifest names is in no row. Check it.",
    ),
    "unusable_rows": (
        "Rows that could not be used were left out, as was asked. If they held unusually"
        " high or low values, the results are biased."
    ),
    "unknown_qualifier": Wording(
        lambda column, codes: (
            f"Values with the qualifiers {listed(codes)} in {quoted(column)} were used as detects."
        ),
        author="If a qualifier marks results that must not count, leave them out with `where`.",
    ),
    "pooled": Wording(
        lambda column, labels: (
            f"Results for {listed(labels, 6)} in {quoted(column)} are pooled, as was asked."
        ),
        author="To keep pooled results apart, add their column to `by`.",
    ),
    "duplicates_merged": _duplicates_merged,
    "duplicates_unmatched": (
        Wording(
            "Some rows are marked as duplicates, but no other row in use is of the same sample,"
            " so each"
            " counts as a sample of its own: {rows}.",
            author="Some duplicates match no sample. Check `sample`.",
        )
    ),
    "nothing_to_compare": (
        "Some groups have only one side of the comparison, and were left out: {rows}."
    ),
    "unmatched": Wording(
        lambda rows, count: (
            f"{'One value has' if count == 1 else f'{count:,} values have'} no partner on the other"
            f" side, and {'was' if count == 1 else 'were'} left out: {rows}."
        ),
        reader="If they differ from the rest, the result may be biased.",
    ),
    "gaps_in_series": (
        "The series has gaps ({rows}). The values on either side of a gap were resampled as"
        " neighbours, which can make the interval too narrow if gaps are many."
    ),
    "no_threshold": lambda names: f"There is no threshold, so no verdict, for {listed(names, 40)}.",
    "unused_threshold": lambda names: (
        f"The thresholds for {listed(names)} were not used: the file has no such group."
    ),
    "threshold_near_miss": Wording(
        _near_miss,
        author="Spell the names in the file of thresholds as the data do.",
    ),
    "unused_unit": Wording(
        lambda labels: f"The units for {listed(labels)} were not used: there is no such group.",
        author="`unit` names a label that no group has. Check its spelling.",
    ),
}
