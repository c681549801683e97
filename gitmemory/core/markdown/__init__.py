"""Parse and edit the Markdown memory files. No other package uses mistletoe or python-frontmatter."""
