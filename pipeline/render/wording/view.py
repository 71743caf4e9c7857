"""Moved to render.views.view."""

from ..views.view import UNNAMED

__all__ = ["UNNAMED"]
