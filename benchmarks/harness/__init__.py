"""What the benchmarks share: scratch repositories, seeded histories, and timing as a ratio to a baseline."""
