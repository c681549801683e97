"""Three-way merges of a memory file, and the reverts and restores that are made of them."""
