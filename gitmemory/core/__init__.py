"""Read the memory files, check commits, and trace beliefs through history.

This file must not import anything, so that the git hooks start quickly.
"""
