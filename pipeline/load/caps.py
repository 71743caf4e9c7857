"""How much data is accepted. The caps lie well above real use, and stop a runaway early."""

from ..errors import DataError

MAX_FILE_BYTES = 2 * 2**30  # on disk, and once a gzip or Parquet file is unpacked
MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_SHEET_CELLS = 50_000_000  # in the rectangle that holds everything on a sheet
MAX_ODS_CELLS = 20_000_000  # on all sheets together, which calamine fills at once, and copies
MAX_ROW_BYTES = 2**24
MAX_ROWS = 50_000_000
MAX_COLUMNS = 20_000
MAX_GROUPS = 20_000
MAX_ANSWERS = 200  # different ones, in a column whose every answer gets a share
CONNECT_SECONDS = 10
QUERY_SECONDS = 1800
HEAD_ROWS = 1_000  # the header must lie among these

_SPLIT = "Split it, or save only the rows and columns that are needed."


def check_size(size: int, cap: int, subject: str) -> None:
    if size > cap:
        raise DataError(f"{subject} larger than the limit of {cap / 2**30:g} GiB. {_SPLIT}")


def check_count(count: int, cap: int, things: str) -> None:
    if count > cap:
        raise DataError(f"It has {count:,} {things}, and the limit is {cap:,}. {_SPLIT}")
