"""The owner's directives."""
