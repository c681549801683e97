"""Finding entries for the commands: by id, near a new entry, or resting on a false one."""
