"""Where a table stands in a text file or a sheet, and which of its rows are data."""
