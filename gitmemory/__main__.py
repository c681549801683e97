"""The entry point for `python -m gitmemory`."""

from gitmemory.cli.main import main

main()
