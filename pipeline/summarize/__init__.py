"""Descriptive statistics and assumption checks."""
