"""The library's public `Memory` class, and the code that converts its results to text and JSON."""
