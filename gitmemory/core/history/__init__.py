"""Trace each memory entry through the git history, and cache the result in SQLite.

A belief is an entry followed through its rewrites, under one id. The lineage is all the versions of all beliefs.
"""
