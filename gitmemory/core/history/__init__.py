"""Beliefs through history: the lineage, and its cache."""
