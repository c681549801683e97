"""The commands and git's hooks: the only code that prints or exits."""
