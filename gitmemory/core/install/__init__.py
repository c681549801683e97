"""Setting a repository up, and undoing it. Each step is marked, repeatable and reversible."""
