"""From one unit to another: exactly, or not at all."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...model.samples import Floats
from .unit_names import read_unit

# Pint knows a thousand units and lets any prefix join any of them, so that nearly every short text
# is one: KB is a kilobarn, Ct a carat and ppt a picopint. Only these count, by Pint's names.
_METRIC = re.compile(
    r"meter|gram|second|liter|mole|molar|equivalent|pascal|bar|newton|joule|calorie|watt|watt_hour"
    r"|volt|ampere|ampere_hour|ohm|siemens|hertz|becquerel|curie|gray|sievert|rem|tesla|lux|poise"
    r"|stokes|electron_volt|farad|enzyme_unit|meter_Hg"
)
_ONLY_MULTIPLIED = re.compile(r"bit|byte|metric_ton")
_PLAIN = re.compile(
    r"inch|foot|yard|(nautical_)?mile|micron|angstrom|acre(_foot)?|hectare|gallon|(cubic|square)_\w+|cfs"
    r"|(fluid_|troy_)?ounce|pound|stone|minute|hour|day|week|month|year|knot|\w+_per_(hour|second)"
    r"|standard_atmosphere|pound_force_per_square_inch|\w+_Hg|\w+_H2O|torr|force_\w+"
    r"|horsepower|british_thermal_unit|therm|kelvin|degree(_Celsius|_Fahrenheit)?|radian"
    r"|percent|permille|pp[mb]"
)
_MULTIPLES = re.compile(r"|kilo|mega|giga|tera|peta|[kmgt]\wbi")
_IN_CAPITALS = re.compile(r"(MS?|[SHDT])(/[a-z]+)?")  # as in M for metres, where not molar
_SYMBOL = re.compile(r"\b(?!sq |square |cubic )[^\W\d]+(?:2O)?")
_DEFINITIONS = ("ppb = 1e-9", "cfs = foot ** 3 / second", "equivalent = [equivalent] = eq")


def rescale(values: Floats, source: str, target: str) -> Floats | None:
    """Convert, or return None. A basis such as "dry" may be left unsaid, but not changed."""
    old, new = read_unit(source), read_unit(target)
    if old.basis and new.basis and old.key[1] != new.key[1]:
        return None
    if old.key[0] == new.key[0] or (old.name == "%" and "%" in target):
        return values
    start, end = _parsed(old.name), _parsed(new.name)
    if _IN_CAPITALS.fullmatch(old.name) and not _are_of_one_kind(start, end):
        old = old._replace(name=old.name.lower())
        start = _parsed(old.name)
    if not _are_of_one_kind(start, end):
        # Text in one letter case may have lost its own, and then `unit` says what it was.
        is_open = start is None or end is None or old.name.isupper() or old.name.islower()
        return values if is_open and old.key[0].lower() == new.key[0].lower() else None
    first, second = sorted([old.name, new.name])
    if first[0] == "M" and second[0] in "munp" and first[1:].lower() == second[1:].lower():
        return None  # more likely a slip of case than a factor of a billion
    with np.errstate(all="ignore"):
        result: Floats = _registry().Quantity(values, start).to(end).magnitude
    return _without_noise(result) if np.isfinite(result).all() else None


def converts(source: str, target: str) -> bool:
    return rescale(np.ones(1), source, target) is not None


@lru_cache(maxsize=2**10)
def _parsed(name: str) -> Any:
    """Return Pint's unit, or None for one that is not listed."""
    # Pint would evaluate any arithmetic in a unit, however long it takes.
    if not re.fullmatch(r"[\w°%/·. ]{1,30}(\^-?\d)?", name) or name == "MV":  # milli or mega
        return None
    name = re.sub(r"(?<=[mtn])([23])\b", r"^\1", name)
    if all(map(_is_listed, _SYMBOL.findall(name))):
        with suppress(Exception):  # Pint's parser raises errors of many kinds
            return _registry().Unit(name)
    return None


def _is_listed(symbol: str) -> bool:
    readings = _registry().parse_unit_name(symbol)
    if not readings:
        return False
    prefix, unit, _ = readings[0]
    if _ONLY_MULTIPLIED.fullmatch(unit):
        return bool(_MULTIPLES.fullmatch(prefix))
    return bool(_METRIC.fullmatch(unit) or (_PLAIN.fullmatch(unit) and not prefix))


def _are_of_one_kind(one: Any, other: Any) -> bool:
    """Return whether two units convert. Pint alone would convert bytes, angles and shares."""
    root = _registry().get_root_units
    if one is None or other is None or root(one)[1] != root(other)[1]:
        return False
    shared = {root(str(unit).split(" / ")[0])[1] for unit in (one, other) if " / " in str(unit)}
    return not one.dimensionless or len(shared) < 2


def _without_noise(values: Floats) -> Floats:
    """Round to 13 digits, so that 0.005 mg/L ties with 5 µg/L and does not exceed it."""
    size = np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))
    exact = (size > -10) & (size < 13)  # the powers of ten that a double holds exactly
    scale = 10.0 ** np.where(exact, 12 - size, 0)
    return np.where(exact, np.round(values * scale) / scale, values)


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
