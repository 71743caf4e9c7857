"""The old name of a module, until its importers have moved."""

from .values import EVERY_ANSWER as EVERY_ANSWER
from .values import Condition as Condition
from .values import read_condition as read_condition
