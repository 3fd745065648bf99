"""The Python API: `driftline.compare` and its result."""
