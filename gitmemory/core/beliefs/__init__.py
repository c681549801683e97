"""The queries behind `blame`, `log`, `show` and `diff`. A belief is a memory entry followed through its rewrites."""
