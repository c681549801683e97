"""An agent's changes to its own limits, which wait for the owner."""
