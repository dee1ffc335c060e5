"""Moved to `truegain.core.files`."""

from truegain.core.files import save_new, save_together

__all__ = ["save_new", "save_together"]
