"""Typed monitor settings, their validation, and the resolution of the columns that they name."""
