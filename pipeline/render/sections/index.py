"""What the index says of a report."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..wording.phrases import VERDICTS
from ..wording.text import sentences
from ..wording.view import ResultView
from . import answers, brief, overview
from .names import short_name
from .standing import (
    STANDINGS,
    anchor,
    current,
    overtaken,
    split,
    standing,
    stands_out,
    tone,
    urgency,
)

_MOST_NAMED = 5


def summary(views: Sequence[ResultView]) -> dict[str, Any]:
    """Give plain JSON data. A group counts once, by the most pressing of its results."""
    latest = current(views)
    groups = [min(group, key=urgency) for group in split(latest, lambda view: view.key)]
    groups.sort(key=urgency)
    many = overview.is_many(views)
    verdicts = Counter(view.result.verdict for view in groups)
    judged = any(view.result.verdict or view.result.effect or view.withheld for view in groups)
    pressing = [view for view in groups if stands_out(view)]
    # A period that has only begun must not hide a worse one that is complete.
    earlier = sorted(overtaken(latest), key=urgency)
    earlier = [same[0] for same in split(earlier, lambda view: view.series)]
    pressing = sorted(pressing + earlier, key=urgency)
    # One far value says more than a close call, so it is named however many those are.
    far = [view for view in pressing if standing(view) == "exceeded" and answers.times_over(view)]
    # Nor do groups without numbers crowd out those that are past a threshold.
    named = [view for view in pressing if standing(view) != "unclear"]
    named = sorted(named, key=lambda view: view.withheld)[:_MOST_NAMED]
    named += [view for view in far[:_MOST_NAMED] if view not in named]
    return {
        "title": views[0].title,
        "sample": brief.sample_in_words(views),
        "headlines": [finding.sentence for finding in overview.findings(latest)]
        if many
        else list(map(_in_brief, views)),
        "verdicts": [[verdict, verdicts[verdict]] for verdict in VERDICTS if verdicts[verdict]],
        "groups": len(groups),
        "tally": [
            [tone(same[0]), STANDINGS[standing(same[0])], len(same)]
            for same in split(groups if judged else [], standing)
        ],
        "attention": len(
            {v.series for v in groups + earlier if v.result.attention or v.withheld or v.lapsed}
        ),
        "pressing": [
            {
                "name": short_name(view, latest)
                + (f", in {view.period}" if view in earlier and view.series else ""),
                "anchor": anchor(view.key),
                "tone": tone(view),
                "label": STANDINGS[standing(view)],
                "text": _in_brief(view),
            }
            for view in (named if many else [])
        ],
        "notable": len(pressing),
    }


def _in_brief(view: ResultView) -> str:
    result, decision = view.result, view.result.decision
    if view.withheld or (decision and result.status == "not_detected"):
        return answers.answer(view)
    since = f"No data since {view.period}." if view.lapsed else ""
    against = f", against {view.threshold}" if decision else ""
    few = decision is not None and standing(view) in ("exceeded", "fell_short")
    return sentences(
        since,
        f"{answers.headline(view, deciding=True)}{against}.",
        answers.grounds(view) if result.best and result.verdict == "inconclusive" else "",
        answers.single_values(view, decision) if decision and few else "",
        f"{answers.headline(view.latest, deciding=True)}." if view.latest else "",
    )
