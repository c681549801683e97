"""Find memory entries: by id, by similarity to a new entry, or because they may rely on a false one."""
