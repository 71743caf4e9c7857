"""Guesses at which columns were measured, and which only number or divide the rows."""

import re
from collections import Counter
from datetime import date

import numpy as np

from ...model.names import folded
from ...model.samples import Floats
from ..notation import is_measurement, read_cell
from ..roles import titles
from ..roles.conventions import Profile, Role

ARM = titles.words(
    "arm treatment treat trt group variant condition model algorithm algo method version dose"
    " genotype strain diet cohort scenario"
)
_COUNTER = titles.words(
    "iteration iter seed fold epoch step rank round order rep repeat repetition replicate run trial"
    " timestamp timestep frame seq sequence serial inst institution centre center clinic"
)
PERIODS = {"%Y": r"(19|20)\d\d", "%Y%m": r"(19|20)\d\d(0[1-9]|1[0-2])"}
_RESULT = re.compile(r"(?i)waarde|wert|valeur|valore?\b|r[eé]sulta|ergebnis|verdi\b|värde|rsana")


def measurements(profile: Profile) -> list[int]:
    """List the columns of numbers that vary, and neither number the rows nor divide them."""
    header, uses = profile.table.header, Counter(map(folded, profile.table.header))
    found = [at for at in profile.having(Role.MEASUREMENT) if not _is_counter(profile, at)]
    found += [at for at in profile.having(Role.BOOKKEEPING) if _is_quantity(profile, at)]
    found = [at for at in sorted(found) if profile.share(at, is_measurement) > 0.5]
    titled = [at for at in found if header[at] not in ("", "n") and uses[folded(header[at])] == 1]
    found = titled or found
    varying = [at for at in found if len(profile.tally(at)) > 1 and not is_factor(profile, at)]
    return varying or ([] if profile.having(Role.OUTCOME) else found)


def outcomes(profile: Profile, measured: list[int]) -> list[int]:
    """List the columns of yes and no that are not a design's."""
    found = (at for at in profile.having(Role.OUTCOME) if len(profile.texts(at)) > 1)
    found = (at for at in found if not titles.has(profile.table.header[at], ARM | {"flag"}))
    return [at for at in found if not (measured and is_balanced(profile, at))]


def is_balanced(profile: Profile, column: int) -> bool:
    """Tell levels that were set by design, and so are all about equally frequent."""
    tally = profile.tally(column)
    share = 0.9 if len(tally) > 3 else 0.95  # fewer levels are more often even by chance
    return tally.total() >= 12 and min(tally.values()) >= max(share * max(tally.values()), 3)


def is_factor(profile: Profile, column: int) -> bool:
    """Tell a few numbers that are the levels of a design."""
    tally, texts = profile.tally(column), profile.texts(column)
    is_whole = all(map(str.isdigit, texts))
    if len(texts) < 2 or len(tally) > min(12 if is_whole else 6, tally.total() / 3):
        return False
    is_code = is_whole and (len(tally) == 2 or {*texts} <= {"1", "2", "3"})
    return is_code or is_balanced(profile, column) or titles.has(profile.table.header[column], ARM)


def result_among(profile: Profile, candidates: list[int]) -> int | None:
    """Find the results of a table with a row for each analyte, best with their signs."""
    header = profile.table.header
    called = [at for at in candidates if titles.is_result(header[at])]
    called = called or [at for at in candidates if titles.has(header[at], titles.RESULT)]
    called = called or [at for at in candidates if _RESULT.search(header[at])]
    signed = [at for at in candidates if at in profile.with_signs]
    likely = [at for at in called if at in signed] or called or signed
    if not likely and len(candidates) == 1:
        return candidates[0]
    return max(likely, key=lambda at: len(profile.texts(at)) > 1, default=None)


def signs_for_no_value(profile: Profile, measured: list[int]) -> list[str]:
    """List what stands among the numbers in place of one, such as ** or a colon."""
    texts = (text for column in measured for text in profile.texts(column))
    return [*dict.fromkeys(t for t in texts if re.fullmatch(r"[^\w<>≤≥]{1,4}|#N/A|\(?[xX]\)?", t))]


def survey_design(profile: Profile) -> dict[str, int]:
    """Find a survey's weights, strata and clusters, or the counts of a table of frequencies."""
    found: dict[str, int] = {}
    for column, title in ((at, profile.table.header[at]) for at in profile.columns):
        joined = titles.joined(title)
        if re.search(r"stra(t|ta|tum)?$", joined):
            found.setdefault("strata", column)
        elif joined.endswith("psu"):
            found.setdefault("cluster", column)
        elif column in profile.numeric and titles.is_sampling_weight(title):
            found.setdefault("weights", column)
        elif joined == "freq" and all(map(str.isdigit, profile.texts(column))):
            return {"count": column}
    weights = profile.table.header[found["weights"]] if "weights" in found else ""
    is_survey = len(found) > 1 or re.search(r"(?i)sampl|survey|design", weights)
    return found if weights and is_survey else {}


def _is_quantity(profile: Profile, column: int) -> bool:
    """Tell a "Mach number" from a "Batch number" by its fractions."""
    words = {*titles.words_of(profile.table.header[column])}
    has_fractions = profile.share(column, lambda text: read_cell(text).with_point % 1 > 0) > 0.5
    return (
        bool(words & {"number", "num", "nr", "no"}) and has_fractions and not words & titles.DESIGN
    )


def _is_counter(profile: Profile, column: int) -> bool:
    """Tell ids, run numbers, years, coordinates and clock readings, by their title or values."""
    words = titles.words_of(profile.table.header[column]) or ("",)
    texts = [text.removesuffix(".0") for text in profile.texts(column)]
    numbers = np.array([read_cell(text).with_point for text in texts])
    is_epoch = any(((numbers > t) & (numbers < 2.2 * t)).all() for t in (1e9, 1e12, 1e15, 1e18))
    if is_epoch or "id" in words or (words in (("x",), ("y",)) and numbers.min() > 10_000):
        return True
    if not all(map(str.isdecimal, texts)):
        return False
    if "per" not in words and (words[-1] in _COUNTER or words[-1].endswith(("nr", "code"))):
        return True
    if all(re.fullmatch("|".join(PERIODS.values()), text) for text in texts):
        return numbers.max() <= date.today().year or numbers.min() > 10_000 or _counts_up(numbers)
    in_order = np.sort(numbers) if is_balanced(profile, column) else numbers
    is_serial = len(texts) == profile.tally(column).total() > 9 and numbers.min() > 100_000
    return (numbers.min() <= 1 and _counts_up(in_order)) or (
        is_serial and all(np.diff(numbers) > 0)
    )


def _counts_up(distinct: Floats) -> bool:
    return len(distinct) > 3 and bool((np.diff(distinct) == 1).all())
