"""Steps shared by the commands that change a memory file."""
