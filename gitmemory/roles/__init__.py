"""What each kind of memory file holds, and how it is kept."""
