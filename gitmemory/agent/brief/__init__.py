"""The brief: one read that restores a blank agent."""
