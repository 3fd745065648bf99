"""Repeated calls of `driftline.compare` on two data frames, with default settings."""

from repeated_calls import time_calls

import driftline

if __name__ == "__main__":
    time_calls(driftline.compare)
