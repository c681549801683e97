"""The steps of a set-up that a caller acts on. Each is also the text that tells of it, as the API returns that."""

from __future__ import annotations


class Created(str):
    """A file was written from its template."""


class Hooked(str):
    """A git hook was installed."""
