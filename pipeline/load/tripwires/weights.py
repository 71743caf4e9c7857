"""A survey's rows stand for different numbers of units; its plain mean is then wrong."""

import re

from ..account import RowAccount
from ..doubts import Doubt, ignoring
from ..notation import quoted, read_cell
from ..roles import titles
from ..roles.named import Columns
from .pooling import mixed_labels


def check_weights(account: RowAccount, columns: Columns) -> None:
    contents, table, dataset = columns.contents, account.table, columns.dataset
    if dataset.weights or not (dataset.strata or dataset.cluster):
        return
    for column in filter(columns.unused.__contains__, contents.numeric):
        numbers = [read_cell(text).with_point for text in contents.texts(column)]
        if len(numbers) < 2 or not min(numbers) >= 0:
            continue
        name, strata = table.name(column), columns.find(dataset.strata)
        by_stratum = strata is not None and not mixed_labels(
            table.cells(column), account.kept, table.cells(strata).codes
        )
        repeats = strata is not None or 2 * len(numbers) <= contents.tally(column).total()
        is_fraction = min(numbers) >= 1 and any(100 * number % 1 > 1e-6 for number in numbers)
        if (
            titles.is_sampling_weight(name)
            or (repeats and re.fullmatch(r"(?i)(w|wts?|weights?)[\W\d_]*", name))
            or (by_stratum and is_fraction and not titles.is_bookkeeping(name))
        ):
            finding = f"{quoted(name)} looks like sampling weights, which the results need."
            answers = {"If it is": {"weights": name}, "If not": ignoring(name)}
            account.doubt("weights", Doubt(finding, answers, likely=False))
