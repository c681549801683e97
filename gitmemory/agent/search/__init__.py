"""Search over live and removed entries, notes, run records and skills."""
