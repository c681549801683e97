"""The questions behind `blame`, `log`, `show` and `diff`."""
