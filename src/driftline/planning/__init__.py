"""What a run computes: time buckets, windows, sample sizes and features."""
