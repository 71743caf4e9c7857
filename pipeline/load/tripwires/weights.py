"""A survey's rows stand for different numbers of units; its plain mean is then wrong."""

import re

from ..ambiguity import ignoring
from ..notation import quoted, read_cell
from ..roles import titles
from ..working_table import WorkingTable
from .pooling import mixed_labels


def check_weights(data: WorkingTable) -> None:
    """Stop a design that has no `weights` for a column that looks like them."""
    profile = data.columns.profile
    strata = data.columns.find(data.keys.strata)
    if data.keys.weights or not (data.keys.strata or data.keys.cluster):
        return
    for column in data.columns.unused_numbers:
        name = data.table.name(column)
        numbers = [read_cell(text).with_point for text in profile.texts(column)]
        if len(numbers) < 2 or not min(numbers) >= 0:
            continue
        # A body weight differs from row to row. A stratum's weight is one long fraction.
        repeats = strata is not None or 2 * len(numbers) <= profile.tally(column).total()
        is_weight = repeats and bool(re.fullmatch(r"(?i)(w|wts?|weights?)[\W\d_]*", name))
        is_fraction = min(numbers) >= 1 and any(100 * number % 1 > 1e-6 for number in numbers)
        if strata is not None and is_fraction and not (is_weight or titles.is_bookkeeping(name)):
            is_weight = not mixed_labels(data, column, data.table.cells(strata).codes)
        if is_weight or titles.is_sampling_weight(name):
            finding = f"{quoted(name)} looks like sampling weights, which the results need."
            answers = {"If it is": {"weights": name}, "If not": ignoring(name)}
            data.ask("weights", finding, answers, likely=False)
