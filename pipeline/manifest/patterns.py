"""The old name of a module, until its importers have moved."""

from .paths import expand as expand
from .paths import is_pattern as is_pattern
from .paths import readable as readable
from .paths import stem_of as stem_of
