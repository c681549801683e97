"""The kinds of set-up step that a caller treats specially.

Set-up functions return a list of strings that describe what they did, and the API passes those on unchanged. So each
kind is a subclass of `str`, which a caller can test for with `isinstance`.
"""

from __future__ import annotations


class Created(str):
    """A file was created from its template."""


class HookInstalled(str):
    """A git hook was installed or turned on."""


class Advice(str):
    """Nothing was done, but the owner should know this."""


class CreatedCharter(Created):
    """The charter, which holds the agent's instructions, was created. The owner has to fill it in."""


class ChangedCharter(str):
    """The charter or the config was changed. If the file existed before, the commit message must give a reason."""
