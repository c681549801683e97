"""The Claude Code plugin, which keeps a git history of the Markdown files that Claude Code calls its auto memory."""
