"""Setting up an agent client for `init`, and removing that for `uninstall`."""
