"""The steps that several commands share when they change a memory file."""
