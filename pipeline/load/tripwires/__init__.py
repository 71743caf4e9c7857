"""Checks that only stop a dataset, and say which line of the manifest settles it."""
