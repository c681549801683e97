"""The one checker behind the hooks, `check`, `audit` and the writers."""
