"""Dividing the rows in use into groups, and giving each its baseline and its thresholds."""
