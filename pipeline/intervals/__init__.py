"""Interval methods, their coverage, the recommendation and the verdict."""
