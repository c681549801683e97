"""The steps of a set-up that a caller acts on. Each is also the text that tells of it, as the API returns that."""

from __future__ import annotations


class Created(str):
    """A file was written from its template."""


class Hooked(str):
    """A git hook was installed."""


class Advice(str):
    """Nothing was done, but the owner should know this."""


class StartedCharter(Created):
    """The charter was created, and the owner has to fill it in."""


class ChangedCharter(str):
    """The charter or the config was changed. If it was there before, the commit must say why."""
