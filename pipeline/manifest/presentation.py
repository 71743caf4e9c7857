"""The old name of a module, until its importers have moved."""

from .report_keys import PresentationKeys as PresentationKeys
from .report_keys import ReportKeys as ReportKeys
