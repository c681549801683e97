"""Changing the memory: adding, retracting, restoring, undoing, compacting and verifying entries."""
