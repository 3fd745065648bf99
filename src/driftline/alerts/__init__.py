"""Alert rules, thresholds and every message."""
