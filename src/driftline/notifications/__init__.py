"""Tells people about incidents. Only `destinations` imports Apprise."""
