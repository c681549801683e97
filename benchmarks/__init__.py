"""The benchmarks and soak tests. `python -m benchmarks` lists them."""
