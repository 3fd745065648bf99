"""Builds the scans: the only SQL that reads the rows of users' tables, in any engine's dialect."""
