"""Alert rules and thresholds. They yield typed findings, which `messages` words."""
