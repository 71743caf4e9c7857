"""What became of a trial's covariates, and whether its arms have the sizes planned."""

from .. import numbers
from ..text import listed, quoted, shortened
from .entry import Entry, Wording

_ARMS_NAMED = 6


def _confounded(columns: list[str]) -> str:
    return (
        f"The group can be told from {listed(map(quoted, columns))} alone, so no rows of the two"
        " groups are alike there, and the difference cannot be adjusted for that."
    )


def _sample_ratio(
    place: list[str], sizes: dict[str, int], shares: dict[str, float], clustered: bool
) -> str:
    total = sum(sizes.values())
    furthest = sorted(sizes, key=lambda arm: -abs(sizes[arm] / total - shares[arm]))[:_ARMS_NAMED]
    arms = [arm for arm in sizes if arm in furthest]
    places = int(min(abs(sizes[arms[0]] / total - shares[arms[0]]), 1) < 0.05)
    found = (
        f"{quoted(shortened(arm))} has {sizes[arm]:,}{' clusters' * (clustered and arm == arms[0])}"
        f" ({numbers.percent(sizes[arm] / total, places)})"
        for arm in arms
    )
    planned = [numbers.percent(shares[arm], places) for arm in arms]
    plan = f"{planned[0]} each" if len(set(planned)) == 1 else listed(planned)
    where = f" for {' · '.join(quoted(shortened(label)) for label in place)}" if place else ""
    return (
        f"The arms are not of the sizes planned{where}: {listed(found)}, where the plan was {plan}."
    )


SENTENCES: dict[str, Entry] = {
    "covariate_confounded": Wording(
        _confounded,
        author="Take it out of `adjust`. A column that only groups the rows belongs in `cluster`.",
    ),
    "covariate_exact": Wording(
        "The group and the columns to adjust for account for every value exactly, so nothing shows"
        " how far an adjusted difference may be off.",
        author="Name fewer columns in `adjust`, and none that the measure is computed from.",
    ),
    "censored_adjustment": Wording(
        "A difference cannot be adjusted where values are known only by a limit.",
        author="Remove `adjust`.",
    ),
    "too_many_covariates": Wording(
        "The columns to adjust for have over {most} numbers and labels, besides those of the"
        " largest category.",
        author="Name fewer in `adjust`.",
    ),
    "covariate_constant": Wording(
        lambda column: (
            f"{quoted(column)} is the same in every row of the two groups, so there was nothing in"
            " it to adjust for."
        ),
        general="A column to adjust for is the same in every row of the two groups.",
    ),
    "covariate_redundant": lambda column: (
        f"{quoted(column)} follows from the other columns adjusted for, and adds nothing to them."
    ),
    "covariate_apart": Wording(
        lambda column: (
            f"The two groups do not overlap in {quoted(column)}, so the adjusted difference holds"
            " only if one straight line in it holds for both."
        ),
        general="The two groups do not overlap in a column that was adjusted for.",
    ),
    "covariate_missing": lambda column, rows: (
        f"Rows with no value in {quoted(column)} cannot be adjusted, and were left out: {rows}."
    ),
    "not_simulated_adjusted": "Populations of single values would not imitate the adjustment.",
    "sample_ratio": Wording(
        _sample_ratio,
        general="The arms are not of the sizes planned, so the comparison may be biased.",
    ),
}
