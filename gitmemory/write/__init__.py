"""The writers. Each follows the file's own shape, runs the rules first, and writes whole or not at all."""
