"""A survey's rows stand for different numbers of units; its plain mean is then wrong."""

import re

from ..ambiguity import Ambiguity, ignoring
from ..notation import quoted, read_cell
from ..roles import titles
from ..working_table import WorkingTable
from .pooling import mixed_labels


def check_weights(data: WorkingTable) -> None:
    """Stop a design that has no `weights` for a column that looks like them."""
    columns, profile, table, dataset = data.columns, data.columns.profile, data.table, data.keys
    if dataset.weights or not (dataset.strata or dataset.cluster):
        return
    for column in columns.unused_numbers:
        numbers = [read_cell(text).with_point for text in profile.texts(column)]
        if len(numbers) < 2 or not min(numbers) >= 0:
            continue
        name, strata = table.name(column), columns.find(dataset.strata)
        by_stratum = strata is not None and not mixed_labels(
            data, column, table.cells(strata).codes
        )
        repeats = strata is not None or 2 * len(numbers) <= profile.tally(column).total()
        is_fraction = min(numbers) >= 1 and any(100 * number % 1 > 1e-6 for number in numbers)
        if (
            titles.is_sampling_weight(name)
            or (repeats and re.fullmatch(r"(?i)(w|wts?|weights?)[\W\d_]*", name))
            or (by_stratum and is_fraction and not titles.is_bookkeeping(name))
        ):
            finding = f"{quoted(name)} looks like sampling weights, which the results need."
            answers = {"If it is": {"weights": name}, "If not": ignoring(name)}
            data.trip("weights", Ambiguity(finding, answers, likely=False))
