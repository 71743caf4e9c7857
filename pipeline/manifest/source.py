"""The old name of a module, until its importers have moved."""

from .source_keys import MARKS as MARKS
from .source_keys import SEPARATORS as SEPARATORS
