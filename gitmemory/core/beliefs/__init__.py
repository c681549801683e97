"""The memory's beliefs: tracing, searching and verifying them, and adding, retracting and compacting them."""
