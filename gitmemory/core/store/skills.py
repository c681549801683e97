"""Skills: procedures that the agent keeps beside its memory."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import SKILLS
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.front_matter import Page, read_page
from gitmemory.core.markdown.limits import decode
from gitmemory.core.text.words import one_line


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    version: str
    path: str


def skill_paths(snapshot: Snapshot) -> list[str]:
    homes = (snapshot.root.path(home) for home in (SKILLS, f".agents/{SKILLS}", f".claude/{SKILLS}"))
    folders = (f"{home}/{name}" for home in homes if not snapshot.link(home) for name in snapshot.names(home))
    return [path for each in folders if not snapshot.link(each) and (path := snapshot.spelled(f"{each}/SKILL.md"))]


def skills_in(snapshot: Snapshot) -> list[tuple[Skill, str]]:
    """Each skill, with its text. One that cannot be read is listed with the cause as its description."""
    found = []
    for path in skill_paths(snapshot):
        try:
            page = read_page(decode(snapshot.read(path) or b"", path), path)
        except FileError as error:
            page = Page({"description": f"(unreadable: {error})"}, "")
        fields = (page.get("name") or path.split("/")[-2], page.get("description"), page.version)
        name, description, version = map(one_line, fields)
        found.append((Skill(name, description, version, path), page.body))
    return found
