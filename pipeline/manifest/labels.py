"""The old name of a module, until its importers have moved."""

from ..model.names import folded as folded
from ..model.names import label_of as label_of
