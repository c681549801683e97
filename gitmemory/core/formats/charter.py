"""The charter: the owner's goals and limits."""

from __future__ import annotations

from gitmemory.core.formats.role import Role


class Charter(Role):
    name = "charter"
    is_owners = True
    may_be_many = True
    is_merged = False
    is_searched = False


CHARTER = Charter()
