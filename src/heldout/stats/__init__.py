"""Metrics, intervals and tests, on arrays alone."""
