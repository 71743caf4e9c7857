"""Values that the statistics cannot take, and signs that the data are not what they seem."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...manifest import Dataset
from ...model.samples import Bools, Floats, Group
from ..account import RowAccount
from ..ambiguity import Ambiguity, Keys
from ..notation import quoted

_USUAL_CODES = (-99999.0, -9999.0, -999.9, -999.0, -99.0)


def refuse_outside_domain(account: RowAccount, values: Floats, column: int, keys: Dataset) -> None:
    for statistic in keys.definitions():
        remedy = (
            'Give each row its outcome, say with `success` what counts, or choose "mean".'
            if statistic.binary
            else "If it is a non-detect, write it with its limit, as in <0.5; otherwise choose a"
            " statistic such as the mean or the median."
        )
        reason = f"the {statistic.label} needs {statistic.domain.words}"
        account.refuse(~statistic.domain.admits(values), column, reason, remedy)


def check_missing_code(
    account: RowAccount, values: Floats, below: Bools, column: int, dataset: Dataset
) -> None:
    lowest = np.fmin.reduce(values, initial=np.inf, where=account.kept.all() or account.kept)
    if lowest in _USUAL_CODES and dataset.missing != ():
        coded = account.kept & (values == lowest)
        others = np.fmin.reduce(values, initial=np.inf, where=account.kept & ~coded)
        if (coded & ~below).any() and lowest / 3 < others:
            finding = (
                f"The value {lowest:g} in {quoted(account.table.name(column))}"
                f" ({account.name(coded)}) looks like a code for no value."
            )
            code = int(lowest) if lowest.is_integer() else float(lowest)
            answers: dict[str, Keys] = {"If it is": {"missing": [code]}}
            answers |= {} if dataset.missing else {"If it was measured": {"missing": []}}
            account.trip(("missing", code), Ambiguity(finding, answers))


def note_gaps(account: RowAccount, gaps: Bools, groups: Sequence[Group]) -> None:
    """Warn where blocks join values that were not neighbours in the series."""
    samples = [sample for group in groups for sample in (group.sample, group.baseline) if sample]
    spans = [each.rows[[0, -1]] for each in samples if each.rows is not None and len(each.rows)]
    rows = account.table.rows
    inside = gaps & (rows > min(span[0] for span in spans)) & (rows < max(s[1] for s in spans))
    if inside.any():
        account.note("gaps_in_series", rows=account.name(inside))
