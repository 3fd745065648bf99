"""Tells people about incidents, through Apprise."""
