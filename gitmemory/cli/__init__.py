"""The commands and the git hooks. This is the only package that prints or exits."""
