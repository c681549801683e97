"""What a piece of prose says: its dates, quantities, sources, words and secrets. No Markdown, no git."""
