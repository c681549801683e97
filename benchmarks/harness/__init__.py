"""Shared helpers for the benchmarks: scratch repositories, seeded histories, and timing as a ratio to a baseline."""
