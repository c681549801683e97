"""One file for each command. `SECTIONS` in `cli/main.py` lists them."""
