"""One repository for the length of one operation: its settings, layout, files, records and local state."""
