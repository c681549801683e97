"""Decide whether a text says where its figures came from, and find what it cites."""
