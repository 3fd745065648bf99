"""The privacy rule: which values of the user's data may appear in tables, files, messages and logs."""
