"""Access to one memory for the length of one operation: its config, its layout and its files."""
