"""Read the memory files, check a commit, and trace beliefs through history. This file stays free of imports."""
