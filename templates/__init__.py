"""Jinja2 pages, macros and the style sheet."""
