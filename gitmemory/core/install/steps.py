"""The kinds of set-up step that a caller treats specially.

Set-up functions return a list of strings that describe what they did, and the API passes those on unchanged. So each
kind is a subclass of `str`, which a caller can test for with `isinstance`.
"""

from __future__ import annotations

from typing import ClassVar, Self


class Repeatable(str):
    """A step that is taken for each of several items. Those steps can be printed as one sentence."""

    for_one: ClassVar[str]  # the sentence, with "{}" for the item
    for_several: ClassVar[str]
    item: str

    @classmethod
    def of(cls, item: str) -> Self:
        step = cls(cls.for_one.format(item))
        step.item = item
        return step


class Created(str):
    """A file was created from its template."""


class HookInstalled(str):
    """A git hook was installed or turned on."""


class Advice(str):
    """Nothing was done, but the owner should know this."""


class CreatedFile(Created, Repeatable):
    """One of the memory's files, or the config, was created."""

    for_one = "created {}"
    for_several = "created {}"


class CreatedCharter(CreatedFile):
    """The charter, which holds the agent's instructions, was created. The owner has to fill it in."""


class AdoptedFile(Repeatable):
    """An existing file was given a role."""

    for_one = "adopted {} as it is"
    for_several = "adopted {} as they are"


class WroteHook(HookInstalled, Repeatable):
    """One of gitmemory's own hook scripts was written."""

    for_one = "installed the {} hook"
    for_several = "installed the {} hooks"


class LineToAdd(Advice):
    """The owner should add a line to the existing charter."""


class ChangedCharter(str):
    """The charter or the config was changed. If the file existed before, the commit message must give a reason."""
