"""The Water Quality Portal's column names and codes.

The codes follow the WQX domain tables, as US EPA's TADA package holds them.
"""

import re

from ...model.names import folded
from ..notation import Kind, read_cell
from ..table import Table

# By role: the name in the legacy profile, and in WQX 3.0.
_NAMES = {
    "column": ("ResultMeasureValue", "Result_Measure"),
    "unit_column": ("ResultMeasure/MeasureUnitCode", "Result_MeasureUnit"),
    "condition": ("ResultDetectionConditionText", "Result_ResultDetectionCondition"),
    "qualifier": ("MeasureQualifierCode", "Result_MeasureQualifierCode"),
    "status": ("ResultStatusIdentifier", "Result_MeasureStatusIdentifier"),
    "limit": ("DetectionQuantitationLimitMeasure/MeasureValue", "DetectionLimit_MeasureA"),
    "limit_unit_column": (
        "DetectionQuantitationLimitMeasure/MeasureUnitCode",
        "DetectionLimit_MeasureUnitA",
    ),
    "limit_type": ("DetectionQuantitationLimitTypeName", "DetectionLimit_TypeA"),
    "second_limit": ("DetectionLimit_MeasureB",),
    "second_limit_unit_column": ("DetectionLimit_MeasureUnitB",),
    "second_limit_type": ("DetectionLimit_TypeB",),
    "activity": ("ActivityTypeCode", "Activity_TypeCode"),
    "activity_name": ("ActivityIdentifier", "Activity_ActivityIdentifier"),
    "site": ("MonitoringLocationIdentifier", "Location_Identifier"),
    "date": ("ActivityStartDate", "Activity_StartDate"),
    "depth": ("ActivityDepthHeightMeasure/MeasureValue", "Activity_DepthHeightMeasure"),
    "analyte": ("CharacteristicName", "Result_Characteristic"),
    "fraction": ("ResultSampleFractionText", "Result_SampleFraction"),
    "speciation": ("MethodSpeciationName", "Result_MethodSpeciation"),
    "medium": ("ActivityMediaName", "Activity_Media"),
    "basis": ("ResultWeightBasisText", "Result_WeightBasis"),
    "statistic": ("StatisticalBaseCode", "Result_StatisticalBase"),
}
VALUE_NAMES = _NAMES["column"]
ESSENTIALS = {role: _NAMES[role][0] for role in ("column", "unit_column", "condition")}
SUBJECTS = ("analyte", "fraction", "speciation", "medium", "basis", "statistic")

_QUALIFIERS = {
    Kind.REJECTED: {"R", "NLBL", "NLRO", "EER", "EC"},
    Kind.BELOW: {"U", "UJ", "ND", "<", "DL", "IDL", "BQL", "BRL", "K", "KK", "LT", "<2B"}
    | {"RNON", "CUG"},
    Kind.ABOVE: {"GT", ">", "LL"},
}
_CONDITIONS = {
    Kind.ABOVE: re.compile(r"(?i)above|too numerous|^\W*>|>QL"),
    Kind.BELOW: re.compile(r"(?i)not (detected|present)|non-?detect|^below|^\W*<"),
}
# Found, but under the quantitation limit: a number beside it is an estimate, like a J.
TRACE = re.compile(r"(?i)present (below|<)|^trace|^between|^(LTGTE|TR|2-5B)$")
UNQUANTIFIED = re.compile(r"(?i)not quantified|^\W*present$")
NO_DETECTION_LIMIT = re.compile(r"(?i)maximum|holding|confidence|uncertainty|criteria|taxonomic")
UPPER_LIMIT = re.compile(r"(?i)upper")
QUANTITATION_LIMIT = re.compile(r"(?i)quantitation|reporting")
CENSORING_LEVEL = re.compile(r"(?i)censoring")


def portal_columns(table: Table) -> dict[str, int]:
    """Find the Portal's columns by role. R writes a point for the slash in their names."""
    titles = [folded(title).replace(".", "/") for title in table.header]
    names = ((role, folded(name)) for role in _NAMES for name in _NAMES[role])
    return {role: titles.index(name) for role, name in names if name in titles}


def qualifier_kind(text: str) -> Kind:
    """Look up each code whole, since J-R is an estimate and UDQ a detect."""
    if read_cell(text).kind == Kind.MISSING:
        return Kind.MISSING
    codes = set(re.split(r'[\s;,\[\]"]+', text.upper()))
    return next((kind for kind, known in _QUALIFIERS.items() if codes & known), Kind.NUMBER)


def condition_kind(text: str) -> Kind:
    return next((kind for kind, words in _CONDITIONS.items() if words.search(text)), Kind.MISSING)
