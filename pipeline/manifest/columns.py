"""The old name of a module, until its importers have moved."""

from ..model.names import MEASURE as MEASURE
from .column_keys import EVERY_COLUMN as EVERY_COLUMN
