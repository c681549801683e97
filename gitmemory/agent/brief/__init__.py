"""Build the brief: the summary of its memory that an agent reads at the start of each run or session."""
