"""The values, errors, names and settings that every layer shares.

This file must not import anything, so that the git hooks start quickly.
"""
