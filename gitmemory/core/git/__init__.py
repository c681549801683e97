"""All access to git. No other package runs the git program or imports pygit2."""
