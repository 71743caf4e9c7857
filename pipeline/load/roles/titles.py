"""The words by which a column's title states its role."""

import re
from functools import lru_cache

from ..clean.unit_names import unit_in_title

Words = frozenset[str]


def words(text: str) -> Words:
    return frozenset(text.split())


QUALIFIER = words("qualifier qualifiers qual quals qflag parvq")
REMARK = QUALIFIER | words("q flag flags remark remarks rmk sign prefix operator modifier letter")
REVIEWED = words("validator validation validated interpreted final review reviewed reviewer dv")
DETECT = words("detect detected detects detection det uncen uncensored quantified")
CENSORED = words("cen cens censor censored censoring")
NON_DETECT = CENSORED | words("nondetect nondetects nd bdl lt blod blq bloq bql")
NEGATION = words("non not below under less")
UNIT = words("unit units uom einheit unité unidad eenheid")
RESULT = words("result results res value val va conc concentration measurement reading parval")
ANALYTE = words(
    "analyte determinand parameter param parm constituent characteristic contaminant pollutant"
    " parlabel"
)
PLACE = words("site well station location loc point facility pws pwsid statn stn borehole mloc")
NAMING = words("id identifier no num number code notation name label nm monitoring sys")
PARENT = words("parent")
COMMENT = words("comment comments note notes remark remarks method")
MONEY = words("price cost revenue sales spend spent fee")
STANDARD = words("threshold standard guideline criterion criteria mcl rsl screening")
DURATION = words("time days weeks months years duration survival tenure age")
_SURE_LIMIT = words("mdl mrl pql eql lod loq lloq llod lor rdl idl mql crql lrl")
LIMIT = _SURE_LIMIT | words("rl dl ql lq sql limit limits repdl labdl")
# Other languages' words for a limit, which are enough for a tripwire to ask.
LIMIT_ABROAD = re.compile(
    r"(?i)seuil|(nachweis|bestimmungs|detec?k?ti\w+|rapport\w+)[- ]?gr|l[ií]mite.*(d[eé]tec|uanti)"
)
_LIMIT_KIND = words("detection detect det reporting report rep quantitation quantification quant")
ROLE = REMARK | DETECT | NON_DETECT | NEGATION | UNIT | LIMIT | words("d code greater")
# Words that do not make a title about some other thing.
GENERAL = (ROLE | _LIMIT_KIND | REVIEWED | RESULT | ANALYTE) | words(
    "lab laboratory data sample method name label notation text type condition yn of is analysis"
    " analytical measure default reported original minimum practical level than qa qc tx left field"
    " column col"
)
_IDENTIFIER = words(
    "id ids identifier no nr num number code key index idx row year yr month day hour week quarter"
    " date datetime timestamp zip zipcode postcode fips huc cas notation replicate rep batch seqn"
    " pwsid"
)
_BOOKKEEPING = words(
    "lat latitude lon long lng longitude easting northing utm coord coordinate dilution unnamed"
    " dilfac logtime"
)
DESIGN = PLACE | words(
    "plot sample subject group block trial run participant patient storm df pair visit visitnum"
    " sex gender race ethnicity diet arm cohort zone season psu stratum strata cluster birth of"
)


@lru_cache(maxsize=2**16)
def words_of(title: str) -> tuple[str, ...]:
    """Split "ResultQualCode" into lower-case words, without any unit."""
    if unit := unit_in_title(title)[0]:
        title = " ".join(title.split()).replace(unit, " ")
    title = re.sub(r"^r(?=\d{5}$)", "remark p", title)  # the USGS's r00530 is about p00530
    spaced = re.sub(
        r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-z])(?=[A-Z][a-z])", " ", title
    )
    found = re.findall(r"[^\W\d_]+|\d+", spaced.lower())
    is_code = title.endswith(("_cd", ".cd"))  # and not cadmium
    return (*found[:-1], "code") if is_code and {*found} & (ROLE | DESIGN | ANALYTE) else (*found,)


def joined(title: str) -> str:
    return "".join(words_of(title))


def has(title: str, wanted: Words) -> bool:
    return not wanted.isdisjoint(words_of(title))


@lru_cache(maxsize=8)  # every measure of a wide table asks the same
def columns_with(header: tuple[str, ...], wanted: Words) -> list[int]:
    return [at for at, title in enumerate(header) if has(title, wanted)]


def subject_of(title: str) -> Words:
    """Return the words that say what a column is about, such as "lead" in "Lead lab qualifier"."""
    found = frozenset(words_of(title)) - GENERAL
    return frozenset() if all(word.isdigit() and len(word) < 3 for word in found) else found


def is_result(title: str) -> bool:
    return has(title, RESULT) and not subject_of(title)


def is_limit(title: str) -> bool:
    """Return True for "Lead MDL" or "RL", but not "credit limit" or "upper detection limit"."""
    named = has(title, words("limit limits level")) and has(title, _LIMIT_KIND)
    short = has(title, LIMIT - {"limit", "limits"}) and not subject_of(title)
    return (named or short or has(title, _SURE_LIMIT)) and not has(title, words("upper time"))


def flag_meaning(found: Words) -> bool | None:
    """Return whether a yes under these words means a detect; None if they do not tell."""
    is_negated = found & NEGATION and found & (DETECT | LIMIT)  # as in "below limit"
    if found & NON_DETECT or "than" in found or is_negated:
        return False
    if found & (DETECT | {"d"}) and not found & LIMIT:
        return True
    return None


def flags_overrange(flag: str, value: str) -> bool:
    """Return whether a flag means "more than", as that of a censored duration does."""
    is_stated = re.search(r"greaterthan|(over|above)(range|ul)|rightcens", joined(flag))
    ended = has(flag, CENSORED | words("event status death died dead alive"))
    return bool(is_stated) or (has(value, DURATION) and ended and "left" not in words_of(flag))


def is_bookkeeping(title: str) -> bool:
    """Return whether a title is that of an id, a date or a coordinate, and not a measurement."""
    found = words_of(title)
    if not found or unit_in_title(title)[1] or title.strip() == "NO":  # nitric oxide
        return title.strip() == "#" or has(title, _BOOKKEEPING)
    is_rate = "per" in found or (found[-1] in words("hour day week month year") and len(found) > 2)
    is_name = found[-1] in _IDENTIFIER - {"index"} and not is_rate
    return is_name or set(found) <= DESIGN | _IDENTIFIER or has(title, _BOOKKEEPING)


def is_sampling_weight(title: str) -> bool:
    kind = (
        r"samp\w*|survey|design|final|base|per(son)?|hh|house\w*|expansion|(prob|pop)\w*|area|case"
    )
    short = r"i?pw|[pf]w(eight|gt|t)?\d*|\w*wgh?t\w*|wt(mec|int|saf|dr|ss|fa|fin)\w*|finwt|llcpwt"
    return bool(
        re.fullmatch(rf"({kind})(weights?|wt)\d*|{short}|expansion(factor)?", joined(title))
    )


def names_samples(title: str) -> bool:
    return bool(re.fullmatch(r"(sys|field|client)?sample(id|code|name|no|number)?", joined(title)))


def names_places(title: str) -> bool:
    """Return True for a title such as "Station ID", but not for "Well depth"."""
    found = {word for word in words_of(title) if len(word) > 1}
    found -= words("sample sampling water field")
    return found == {"area"} or (bool(found & PLACE) and found <= PLACE | NAMING)
