"""What was made of a file, its rows and its dates."""

from ....model.origins import Period
from ..text import counted, date
from .entry import Entry, Wording


def _hidden_rows(first: list[str], count: int) -> str:
    if count == 1:
        return f"Row {first[0]} is hidden in the workbook, and was read like any other."
    more = f" and {count - len(first):,} more" if count > len(first) else ""
    return (
        f"{count:,} rows are hidden or filtered out in the workbook ({', '.join(first)}{more}), and"
        " were read like any others."
    )


def _incomplete_period(period: Period, first: str, last: str) -> str:
    extent = f"end on {last}" if last[:10] <= period.last else f"begin on {first}"
    return (
        f"{period.label} is not complete: the data {extent}. It may not stand for the whole period."
    )


SENTENCES: dict[str, Entry] = {
    "blank_tail": lambda count, last: (
        f"There is no value after {date(last)}, though the table goes on for"
        f" {counted(count, 'row')}."
    ),
    "hidden_rows": Wording(
        _hidden_rows,
        author="To leave hidden rows out, delete them or use `where`.",
    ),
    "incomplete_period": _incomplete_period,
    "summary_rows": (
        "Some values are the sums of those above them, and were used like any others: {rows}. If"
        " they are totals, the results are wrong."
    ),
    "same_files": (
        "{one} and {other} have the same rows, and both were used. If one is a copy, remove it."
    ),
}
