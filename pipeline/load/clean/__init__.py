"""From a table's cells to numbers, non-detects, units, times and labels."""
