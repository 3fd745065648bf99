"""What a run finds, as typed data: alerts with their details, and checks with their outcomes."""
