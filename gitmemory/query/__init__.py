"""Questions about a repository that change nothing."""
