"""Serializes a Book to an .xlsx file."""

from .save import save

__all__ = ["save"]
