"""Decide which old entry each new entry was written from, and whether its meaning changed.

An entry is one list item, table row or paragraph of a Markdown file. This package does no I/O and is deterministic.
"""
