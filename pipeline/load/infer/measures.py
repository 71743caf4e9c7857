"""Guesses at which columns were measured, and which only number or divide the rows."""

import re
from collections import Counter
from datetime import date

import numpy as np

from ...manifest.labels import folded
from ..notation import QUALIFIED, is_measurement, read_cell
from ..roles import titles
from ..roles.conventions import Profile, Role, probe

ARM = titles.words(
    "arm treatment treat trt group variant condition model algorithm algo method version dose"
    " genotype strain diet cohort scenario"
)
_COUNTER = titles.words(
    "iteration iter seed fold epoch step rank round order rep repeat repetition replicate run trial"
    " timestamp timestep frame seq sequence serial"
)
PERIODS = {"%Y": r"(19|20)\d\d", "%Y%m": r"(19|20)\d\d(0[1-9]|1[0-2])"}
_RESULT = re.compile(r"(?i)waarde|wert|valeur|valore?\b|r[eé]sulta|ergebnis|verdi\b|värde|rsana")


def measurements(profile: Profile) -> list[int]:
    found = [at for at in profile.having(Role.MEASUREMENT) if not _is_counter(profile, at)]
    found += [at for at in profile.having(Role.BOOKKEEPING) if _is_quantity(profile, at)]
    found = [at for at in sorted(found) if profile.share(at, is_measurement) > 0.5]
    uses = Counter(map(folded, header := profile.table.header))
    found = [
        at for at in found if header[at] not in ("", "n") and uses[folded(header[at])] == 1
    ] or found
    varying = [at for at in found if len(profile.tally(at)) > 1 and not is_factor(profile, at)]
    if 1 < len(varying) <= 8:
        varying = [at for at in varying if not _is_limit_of_another(profile, at, varying)]
    varying = varying or _only_look_like_years(profile)
    return varying or ([] if profile.having(Role.OUTCOME) else found)


def _only_look_like_years(profile: Profile) -> list[int]:
    """Find values such as a thickness near 2,000, for a table in which nothing else varies."""
    found = (at for at in profile.having(Role.MEASUREMENT) if not is_balanced(profile, at))
    found = (at for at in found if all(re.fullmatch(PERIODS["%Y"], x) for x in profile.texts(at)))
    return [at for at in found if max(map(int, profile.texts(at))) > date.today().year]


def outcomes(profile: Profile) -> list[int]:
    found = (at for at in profile.having(Role.OUTCOME) if len(profile.texts(at)) > 1)
    found = (at for at in found if not titles.has(profile.table.header[at], ARM | {"flag"}))
    return [at for at in found if not (is_balanced(profile, at) and measurements(profile))]


def is_balanced(profile: Profile, column: int) -> bool:
    """Tell levels that were set by design, and so are all equally frequent."""
    tally = profile.tally(column)
    return tally.total() >= 12 and min(tally.values()) >= max(0.95 * max(tally.values()), 3)


def is_factor(profile: Profile, column: int) -> bool:
    """Tell a few numbers that are the levels of a design."""
    tally, title = profile.tally(column), profile.table.header[column]
    is_few = len(profile.texts(column)) > 1 and len(tally) <= min(12, tally.total() / 3)
    is_whole = all(map(str.isdigit, profile.texts(column)))
    is_code = is_whole and (len(tally) == 2 or {*profile.texts(column)} <= {"1", "2", "3"})
    is_few = is_few and (is_whole or len(tally) <= 6)
    return is_few and (is_code or is_balanced(profile, column) or titles.has(title, ARM))


def _is_limit_of_another(profile: Profile, column: int, others: list[int]) -> bool:
    """Tell numbers that repeat, and that other results often equal and seldom fall under."""
    rows = probe(np.arange(len(profile.table.rows)))
    limits = profile.table.pick(column, rows).numbers()
    for other in others:
        values = profile.table.pick(other, rows).numbers()
        equal = (values == limits) & (values > 0)
        repeats = equal.sum() > max(2, len(rows) / 10) and len(np.unique(limits[equal])) <= 4
        is_coarser = len(profile.tally(column)) * 2 < len(profile.tally(other))
        if repeats and is_coarser and np.sum(values < limits) < 0.1 * np.sum(values > limits):
            return True
    return False


def result_among(profile: Profile, candidates: list[int]) -> int | None:
    """Find the results of a table with a row for each analyte, best with their signs."""
    header = profile.table.header
    called = [at for at in candidates if titles.is_result(header[at])]
    called = called or [at for at in candidates if titles.has(header[at], titles.RESULT)]
    called = called or [at for at in candidates if _RESULT.search(header[at])]
    signed = [
        at for at in candidates if any(read_cell(t).kind in QUALIFIED for t in profile.texts(at))
    ]
    likely = [at for at in called if at in signed] or called or signed
    likely = likely or (candidates if len(candidates) == 1 else [])
    return max(likely, key=lambda at: len(profile.texts(at)) > 1, default=None)


def signs_for_no_value(profile: Profile, measured: list[int]) -> list[str]:
    """List what stands among the numbers in place of one, such as ** or a colon."""
    texts = (text for column in measured for text in profile.texts(column))
    return [*dict.fromkeys(t for t in texts if re.fullmatch(r"[^\w<>≤≥]{1,4}|#N/A|\(?[xX]\)?", t))]


def survey_design(profile: Profile) -> dict[str, int]:
    """Find a survey's weights, strata and clusters, or the counts of a table of frequencies."""
    found: dict[str, int] = {}
    for column in profile.columns:
        title = "".join(titles.words_of(profile.table.header[column]))
        if re.search(r"stra(t|ta|tum)?$", title) and title != "extra":
            found.setdefault("strata", column)
        elif title.endswith("psu"):
            found.setdefault("cluster", column)
        elif column in profile.numeric and titles.is_sampling_weight(profile.table.header[column]):
            found.setdefault("weights", column)
        elif title == "freq" and all(map(str.isdigit, profile.texts(column))):
            return {"count": column}
    weights = profile.table.header[found["weights"]] if "weights" in found else ""
    is_survey = len(found) > 1 or re.search(r"(?i)sampl|survey|design", weights)
    return found if weights and is_survey else {}


def _is_quantity(profile: Profile, column: int) -> bool:
    """Tell a "Mach number" from a "Batch number" by its fractions."""
    title = profile.table.header[column]
    is_number = titles.has(title, titles.words("number num nr no"))
    has_fractions = profile.share(column, lambda text: read_cell(text).with_point % 1 > 0) > 0.5
    return is_number and has_fractions and not titles.has(title, titles.DESIGN)


def _is_counter(profile: Profile, column: int) -> bool:
    """Tell run numbers, serial numbers, years, coordinates and clock readings."""
    words, tally = titles.words_of(profile.table.header[column]), profile.tally(column)
    texts = [text.removesuffix(".0") for text in profile.texts(column)]
    numbers = np.array([read_cell(text).with_point for text in texts])
    if any(
        ((numbers > 1e9 * unit) & (numbers < 2.2e9 * unit)).all() for unit in (1, 1e3, 1e6, 1e9)
    ):
        return True  # the time since 1970
    if all(re.fullmatch("|".join(PERIODS.values()), text) for text in texts):
        return True
    if "id" in words:
        return True
    if words in (("x",), ("y",)) and numbers.min() > 10_000:
        return True  # on a map's grid
    if (
        words
        and (words[-1] in _COUNTER or words[-1].endswith(("nr", "code")))
        and "per" not in words
    ):
        return all(map(str.isdecimal, texts))
    if len(texts) < 4 or not all(map(str.isdecimal, texts)):
        return False
    counts = [tally[text] for text in profile.texts(column)]
    steps = np.diff(profile.table.pick(column, np.arange(min(tally.total(), 2_000))).numbers())
    in_order = np.sort(numbers) if is_balanced(profile, column) else numbers
    is_cycle = in_order[0] <= 1 and (np.diff(in_order) == 1).all()
    is_cycle = is_cycle and (max(counts) <= 2 * min(counts) or np.mean(steps == 1) > 0.8)
    is_serial = (
        max(counts) == 1 and len(texts) > 9 and len({*map(len, texts)}) == 1 and len(texts[0]) > 5
    )
    return bool(is_cycle or (is_serial and (np.diff(numbers) > 0).all()))
