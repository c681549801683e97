"""The commands that read or change memory entries, one per file or folder. lookup/ and writing/ are shared helpers."""
