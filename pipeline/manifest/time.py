"""The old name of a module, until its importers have moved."""

from .time_keys import EPOCHS as EPOCHS
from .time_keys import NUMBER as NUMBER
from .time_keys import start_of as start_of
