"""The old name of a module, until its importers have moved."""

from .source_keys import RESULT as RESULT
from .source_keys import CellAddress as CellAddress
from .source_keys import ExtentKeys as ExtentKeys
from .source_keys import RowRange as RowRange
