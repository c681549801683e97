"""The values, errors, names and settings that every layer shares. This file stays free of imports, for the hooks."""
