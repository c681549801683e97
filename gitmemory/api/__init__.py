"""The `Memory` facade, and its results as JSON."""
