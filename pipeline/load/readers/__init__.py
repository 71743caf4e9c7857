"""From a file, a query or a DataFrame to a table."""
