"""Collect what `gitmemory status` shows, and describe how each memory file was parsed."""
