"""Claude Code's auto memory, and the history that the plugin keeps of it."""
