"""Find dates, quantities, sources, words and secrets in prose. This package knows nothing about Markdown or git."""
