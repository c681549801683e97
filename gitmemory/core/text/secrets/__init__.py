"""Finding and masking secrets. This file stays free of imports, for the hooks."""
