"""The role of each column: as the manifest names it, or by a convention."""

from .conventions import MOST_CODES, Role, probe
from .lookup import Columns, find_columns
from .ownership import Metadata, Ownership

__all__ = ["MOST_CODES", "Columns", "Metadata", "Ownership", "Role", "find_columns", "probe"]
