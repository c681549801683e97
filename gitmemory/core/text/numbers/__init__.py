"""Find the numbers in prose, and tell money and measurements from numbers that only name or configure something."""
