"""What became of a trial's covariates, and whether its arms have the sizes planned."""

from ..numbers import percent
from ..text import listed, quoted, shortened
from .slots import Entry, Wording

_ARMS_NAMED = 6


def _sample_ratio(
    place: list[str], sizes: dict[str, int], shares: dict[str, float], clustered: bool
) -> str:
    found = {arm: size / sum(sizes.values()) for arm, size in sizes.items()}
    furthest = sorted(sizes, key=lambda arm: -abs(found[arm] - shares[arm]))[:_ARMS_NAMED]
    arms = [arm for arm in sizes if arm in furthest]
    decimals = 1 if abs(found[arms[0]] - shares[arms[0]]) < 0.05 else 0
    unit = " clusters" if clustered else ""
    counts = [
        f"{quoted(shortened(arm))} has {sizes[arm]:,}{unit} ({percent(found[arm], decimals)})"
        for arm in arms
    ]
    planned = [percent(shares[arm], decimals) for arm in arms]
    plan = f"{planned[0]} each" if len(set(planned)) == 1 else listed(planned)
    where = f" for {' · '.join(quoted(shortened(label)) for label in place)}" if place else ""
    return (
        f"The arms are not of the sizes planned{where}: {listed(counts)}, where the plan was"
        f" {plan}."
    )


SENTENCES: dict[str, Entry] = {
    "covariate_confounded": Wording(
        lambda columns: (
            f"The group can be told from {listed(map(quoted, columns))} alone, so no rows of the"
            " two groups are alike there, and the difference cannot be adjusted for that."
        ),
        advice="Take it out of `adjust`. A column that only groups the rows belongs in `cluster`.",
    ),
    "covariate_exact": Wording(
        "The group and the columns to adjust for account for every value exactly, so nothing shows"
        " how far an adjusted difference may be off.",
        advice="Name fewer columns in `adjust`, and none that the measure is computed from.",
    ),
    "censored_adjustment": Wording(
        "A difference cannot be adjusted where values are known only by a limit.",
        advice="Remove `adjust`.",
    ),
    "too_many_covariates": Wording(
        "The columns to adjust for have over {most} numbers and labels, besides those of the"
        " largest category.",
        advice="Name fewer in `adjust`.",
    ),
    "covariate_constant": Wording(
        "“{column}” is the same in every row of the two groups, so there was nothing in it to"
        " adjust for.",
        general="A column to adjust for is the same in every row of the two groups.",
    ),
    "covariate_redundant": "“{column}” follows from the other columns adjusted for, and adds"
    " nothing to them.",
    "covariate_apart": Wording(
        "The two groups do not overlap in “{column}”, so the adjusted difference holds only if"
        " one straight line in it holds for both.",
        general="The two groups do not overlap in a column that was adjusted for.",
    ),
    "covariate_missing": "Rows with no value in “{column}” cannot be adjusted, and were left"
    " out: {rows}.",
    "sample_ratio": Wording(
        _sample_ratio,
        general="The arms are not of the sizes planned, so the comparison may be biased.",
    ),
}
