"""The columns that say what was measured, and whose results must therefore not be pooled."""

import re

import numpy as np
import pandas as pd

from ...model.samples import Ints
from ..sources.table import Cells
from . import titles
from .contents import MOST_CODES, PROBED_ROWS, Contents, Role
from .labels import combined_codes
from .spelling import kind_of_unit

ANALYTE = "analyte"
_OTHER_SIZE = 10  # times as large, for a median
_CAS_NUMBER = re.compile(r"\d{2,7}-\d\d-\d")
_SUBSTANCE = re.compile(
    r"\b(alumin\w+|antimony|arsenic|barium|beryllium|boron|cadmium|calcium|chromium|cobalt|copper"
    r"|iron|lead|magnesium|manganese|mercury|nickel|potassium|selenium|silver|sodium|uranium|zinc"
    r"|\w*(chlor|fluor|brom|sulf|sulph|nitr|phosph|benz|ammoni|methyl)\w+"
    r"|\w{3,}(enes?|azine|amine|enol|thrin|thion|fos|dane)|\w*(ethane|drin)"
    r"|ph|tss|tds|bod|cod|toc|pf[a-z]{2,4}|turbidity|conductance|conductivity|alkalinity|oxygen"
    r"|temperature|coli\w*|pm ?(10|2\.?5)|no[23x]|so[24]|nh[34]|o3|ozone)\b"
    r"|^(as|cd|cr|cu|fe|hg|mn|ni|pb|se|zn)$",
    re.IGNORECASE,
)
# Labels that make results incomparable: by the word in a title, and by the labels themselves.
_SUBJECTS = {
    "fraction": (
        frozenset({"fraction", "filtered", "dissolved", "filtration"}),
        re.compile(r"(?i)total( recoverable)?|(dissolved|(un)?filtered|suspended|particulate).*"),
    ),
    "medium": (
        frozenset({"matrix", "matrx", "media", "medium", "material"}),
        re.compile(
            r"(?i)(ground|surface|pore|waste|sea|fresh)? ?water|soil|sediment|air|tissue|biota"
            r"|w[gs]|s[oe]"
        ),
    ),
    "basis": (frozenset({"basis"}), re.compile(r"(?i)(dry|wet|lipid)[ -]?(weight|wt\.?)|[dw]w")),
    "speciation": (frozenset({"speciation"}), re.compile(r"(?i)as [a-z][a-z\d]{0,5}")),
}


def subjects_of(contents: Contents) -> dict[int, str]:
    """Say of each such column whether it names the analyte, its fraction, the medium and so on."""
    labels = contents.having(Role.LABEL, Role.OUTCOME)
    found = {at: subject for at in labels if (subject := _subject(contents, at))}
    for column in contents.having(Role.BOOKKEEPING):
        if titles.has(contents.table.header[column], titles.ANALYTE):
            found[column] = ANALYTE
    if ANALYTE not in found.values():
        for column in contents.having(Role.LABEL):
            if column not in found and _tells_results_apart(contents, column):
                return found | {column: ANALYTE}
    return found


def _subject(contents: Contents, column: int) -> str | None:
    title = contents.table.header[column]
    if titles.has(title, titles.COMMENT | titles.UNIT | titles.PLACE | {"group", "pargroup"}):
        return None
    if _names_analytes(contents, column):
        return ANALYTE
    if contents.laboratory and {"T", "D"} <= {*contents.texts(column)} <= {"T", "D", "N"}:
        return "fraction"
    for subject, (words, label) in _SUBJECTS.items():
        named, fits = titles.has(title, words), contents.share(column, label.fullmatch) > 0.8
        if named + fits + contents.laboratory > 1 or (fits and subject != "medium"):
            return subject
    return None


def _names_analytes(contents: Contents, column: int) -> bool:
    header, texts = contents.table.header, contents.texts(column)[:MOST_CODES]
    title, laboratory = header[column], contents.laboratory
    if titles.has(title, titles.CAS) and contents.share(column, _CAS_NUMBER.fullmatch) > 0.5:
        return True
    substances = sum(bool(_SUBSTANCE.search(text)) for text in texts)
    chemistry = substances > 1 and 3 * substances >= len(texts)
    if chemistry and laboratory:
        return True
    has_units = any(contents.findings[at].clear for at in contents.having(Role.UNIT))
    has_result = has_units or any(titles.has(header[at], titles.RESULT) for at in contents.numeric)
    if titles.has(title, titles.ANALYTE) and not titles.has(title, titles.CLASS):
        return chemistry or has_result or laboratory
    return titles.may_name_analytes(title, laboratory or has_units) and (chemistry or has_result)


def _tells_results_apart(contents: Contents, column: int) -> bool:
    """Tell labels that decide the unit or the size, or of which each sample has one of each."""
    table, title = contents.table, contents.table.header[column]
    is_likely = contents.laboratory or titles.may_name_analytes(title, laboratory=False)
    is_likely |= titles.has(title, titles.ANALYTE) or contents.share(column, _SUBSTANCE.search) == 1
    if not (is_likely or contents.having(Role.UNIT)):
        return False
    rows = np.arange(min(len(table.rows), PROBED_ROWS))
    labels = table.pick(column, rows)
    samples = [at for at in contents.columns if titles.names_samples(table.header[at])]
    if column in (*contents.places, *contents.dates, *samples) or contents.is_sample_type(column):
        return False
    if not 1 < len(labels.distinct) <= len(rows) / 2 or not all(labels.texts()):
        return False
    if is_likely and not titles.has(title, titles.DESIGN) and _sizes_differ(contents, labels, rows):
        return True
    if not contents.having(Role.UNIT):
        return False
    units = table.pick(contents.having(Role.UNIT)[0], rows)
    kinds = np.unique(list(map(kind_of_unit, units.texts())), return_inverse=True)[1][units.codes]
    if kinds.any() and combined_codes([labels.codes, kinds]).max() == labels.codes.max():
        return True
    visit = samples[:1] or (
        contents.places and contents.dates and [contents.places[0], contents.dates[0]]
    )
    if not (visit and contents.laboratory):
        return False
    visits = combined_codes([table.pick(at, rows).codes for at in visit])
    results = combined_codes([visits, labels.codes]).max() + 1
    return bool(results >= 0.9 * len(rows) and results >= 1.5 * (visits.max() + 1))


def _sizes_differ(contents: Contents, labels: Cells, rows: Ints) -> bool:
    """Tell labels under which results that name no substance are of wholly different sizes."""
    header = {at: contents.table.header[at] for at in contents.having(Role.MEASUREMENT)}
    results = titles.results_among(header) or [*header]
    if len(results) != 1 or _SUBSTANCE.search(" ".join(titles.words_of(header[results[0]]))):
        return False
    values = pd.Series(contents.table.pick(results[0], rows).numbers())
    sizes = values.where(values > 0).groupby(labels.codes).agg(["count", "min", "median", "max"])
    sizes = sizes[sizes["count"] > 2]
    apart = sizes["min"].max() > sizes["max"].min()
    return bool(apart and sizes["median"].max() >= _OTHER_SIZE * sizes["median"].min())
