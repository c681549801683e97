"""Reading the memory files. The only user of mistletoe and python-frontmatter."""
