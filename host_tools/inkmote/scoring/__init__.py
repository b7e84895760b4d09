"""Readings against their labels: scores, benchmarks and reports."""
