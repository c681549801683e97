"""The to-do list, and the questions on it that wait for the owner."""
