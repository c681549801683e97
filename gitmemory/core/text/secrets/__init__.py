"""Find and mask secrets. Keep this file free of imports, so that the git hooks start quickly."""
