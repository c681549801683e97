"""Search the memory's current and removed entries, its notes, the records of the agent's runs, and its skills."""
