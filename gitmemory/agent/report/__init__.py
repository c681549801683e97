"""The `report` command, which writes one self-contained HTML page about the memory for its owner."""
