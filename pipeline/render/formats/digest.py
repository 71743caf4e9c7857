"""The little that the index and results.csv need to know about a dataset, as plain JSON data."""

from collections.abc import Sequence
from typing import Any

from ..sections.index_entry import summary
from ..views import ResultView, Views


def digest_of(views: Views, answer: str, warnings: Sequence[str]) -> dict[str, Any]:
    numbers = [_numbers(view) for view in views]
    return summary(views, answer) | {"warnings": list(warnings), "results": numbers}


def _numbers(view: ResultView) -> dict[str, Any]:
    result = view.result
    decision, change = result.decision, result.change
    covariates = result.comparison.adjusted_for if result.comparison else ()
    return {
        "group": list(map(list, result.group.items())),
        "baseline": result.comparison and result.comparison.baseline,
        "contrast": result.comparison and result.comparison.contrast,
        "adjusted_for": "; ".join(each.column for each in covariates) or None,
        "statistic": result.statistic,
        "unit": "" if view.quantity.shift else view.quantity.unit,  # a share is of one here
        "n": result.n,
        "nondetects": result.nondetects,
        "status": result.status,
        "estimate": result.estimate,
        "standard_error": result.standard_error,
        "level": result.level,
        "side": result.side,
        "threshold": view.thresholds[0] if len(view.thresholds) == 1 else None,
        "threshold_low": view.thresholds[0] if len(view.thresholds) > 1 else None,
        "threshold_high": view.thresholds[1] if len(view.thresholds) > 1 else None,
        "judge": decision and decision.judge,
        "standing": result.standing,
        "current": result.current if view.group.period else None,
        "change_since": change and change.comparison and change.comparison.baseline,
        "verdict": result.verdict,
        "maximum": decision and decision.maximum,
        "exceedances": decision and decision.exceedances,
        "deciding_lower": decision and decision.lower,
        "deciding_upper": decision and decision.upper,
        "attention": result.attention,
        "overrange": result.overrange,
        "effective_n": result.effective_n,
        "threshold_source": decision and decision.source,
        "effect": result.effect,
        "change": change and change.estimate,
        "change_lower": change and change.best and change.best.lower,
        "change_upper": change and change.best and change.best.upper,
        "reason": None if result.intervals or not result.notes else result.notes[0].text,
        "notes": " ".join(dict.fromkeys(note.code for note in result.notes)),
        # In the order of spreadsheet.INTERVAL_COLUMNS; lists keep a large digest small.
        "intervals": [
            [
                name,
                name == result.recommended,
                interval.lower,
                interval.upper,
                interval.lower_mc_error,
                interval.upper_mc_error,
                interval.coverage,
                interval.rejected,
                interval.reason,
            ]
            for name, interval in result.intervals.items()
        ],
    }
