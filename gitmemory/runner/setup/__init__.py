"""Set up an agent client, such as Claude Code, for `gitmemory init`, and undo that for `gitmemory uninstall`."""
