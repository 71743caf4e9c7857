"""What a run says of a report, and what `--fail-on` finds in it: from its digest and the clock."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from ..errors import ManifestError
from ..manifest import Dataset
from ..manifest.time_keys import start_of
from ..render.wording.text import date, first_few
from .outcome import VANISHED, DatasetOutcome


def refuse_without_good_side(datasets: Iterable[Dataset]) -> None:
    """Raise ManifestError for a threshold without `better`, which could never need attention."""
    for dataset in datasets:
        for keys in dataset.each_measure():
            if keys.threshold is None or keys.good_side:
                continue
            table = keys.threshold if isinstance(keys.threshold, dict) else {"": keys.threshold}
            if not all(isinstance(level, tuple) for level in table.values()):  # a range has one
                raise ManifestError(
                    f'--fail-on attention cannot judge the dataset "{dataset.id}": its threshold'
                    ' has no good side. Add better = "lower" or better = "higher".'
                )


def with_findings(
    outcome: DatasetOutcome, digest: Any, fail_on: tuple[str, ...], now: datetime
) -> DatasetOutcome:
    """Add what a current report found, and a line for each result that `fail_on` names."""
    if outcome.vanished:
        said = f"{VANISHED} If that is as it should be, delete its files."
        return replace(outcome, warnings=(said,), alerts=(said,) if "attention" in fail_on else ())
    if outcome.out_of_date or not outcome.files:
        return outcome
    named = [each for each in digest["named"] if set(each["flags"]).intersection(fail_on)]
    alerts = [f"{each['name']}: {each['label'].lower()}. {each['text']}" for each in named]
    listed = Counter(flag for each in named for flag in each["flags"])
    if any(digest["flags"].get(flag, 0) > listed[flag] for flag in fail_on):
        alerts.append("There are more, in the report.")
    too_old = _too_old(digest, now) if "attention" in fail_on else None
    results = digest["results"]
    judged = [result["attention"] for result in results if result["attention"] is not None]
    return replace(
        outcome,
        verdicts=dict(Counter(result["verdict"] for result in results if result["verdict"])),
        attention=sum(judged) if judged else None,
        withheld=tuple(digest["withheld"]),
        warnings=tuple(digest["warnings"]),
        answer=digest["headlines"][0],
        alerts=tuple(line.replace("\xa0", " ") for line in filter(None, [too_old, *alerts])),
        too_old=too_old,
        advice=tuple(digest["advice"]),
    )


def _too_old(digest: Any, now: datetime) -> str | None:
    """Return a message if the latest value of any series is older than `max_age`."""
    if not (limit := digest["age_limit"]):
        return None
    zone = ZoneInfo(digest["timezone"]) if digest["timezone"] else None
    start = start_of(limit, now.astimezone(zone).replace(tzinfo=None))
    # A value from exactly so many days ago is not yet older than that.
    oldest = start.isoformat(" ", "seconds") if "hour" in limit else start.date().isoformat()
    old = [(name, last) for name, last in digest["last_times"] if last < oldest]
    if not old:
        return None
    if len(old) == len(digest["last_times"]):
        which = f"the latest value is from {date(max(last for _, last in old))}"
    else:
        which = first_few([f"{name} (last value on {date(last)})" for name, last in old], 200)
    return f"The data are more than {limit} old: {which}."
