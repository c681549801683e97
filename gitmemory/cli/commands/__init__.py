"""One module for each command. `SECTIONS` and `PLUMBING` in `cli/main.py` list them.

A command's docstring is its --help text. Each command returns its exit code.
"""
