"""Measures and estimates a model's metrics, and decides whether the model is worse."""
