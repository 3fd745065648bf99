"""What a run finds, as typed data: alerts with their details, and checks with their outcomes."""

# `parse_alert` needs every type of details to be defined.
from driftline.findings import details, performance  # noqa: F401
