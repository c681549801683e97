"""The one boundary with git. The only user of the git binary and of pygit2."""
