"""Find and read skills: the procedures that an agent keeps beside its memory, each in skills/NAME/SKILL.md."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.names import SKILLS_FOLDER
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.front_matter import Page, read_page
from gitmemory.core.markdown.limits import decode
from gitmemory.core.text.words import one_line

_SKILLS_FOLDERS = (SKILLS_FOLDER, f".agents/{SKILLS_FOLDER}", f".claude/{SKILLS_FOLDER}")


@dataclass(frozen=True)
class Skill:
    """A skill, as the front matter of its SKILL.md describes it."""

    name: str
    description: str
    version: str
    path: str


def skill_paths(snapshot: Snapshot) -> list[str]:
    """Return the path of every SKILL.md. Folders that are symbolic links are skipped."""
    paths = []
    for folder_name in _SKILLS_FOLDERS:
        skills_folder = snapshot.root.path(folder_name)
        if snapshot.read_link(skills_folder):
            continue

        for skill_name in snapshot.list_folder(skills_folder):
            skill_folder = f"{skills_folder}/{skill_name}"
            if snapshot.read_link(skill_folder):
                continue
            path = snapshot.find_path(f"{skill_folder}/SKILL.md")
            if path:
                paths.append(path)
    return paths


def read_skills(snapshot: Snapshot) -> list[tuple[Skill, str]]:
    """Return each skill with its text. If a skill cannot be read, its description says why."""
    return [_read_skill(snapshot, path) for path in skill_paths(snapshot)]


def _read_skill(snapshot: Snapshot, path: str) -> tuple[Skill, str]:
    try:
        text = decode(snapshot.read(path) or b"", path)
        page = read_page(text, path)
    except FileError as error:
        page = Page({"description": f"(unreadable: {error})"}, "")

    folder_name = path.split("/")[-2]
    skill = Skill(
        name=one_line(page.get("name") or folder_name),
        description=one_line(page.get("description")),
        version=one_line(page.version),
        path=path,
    )
    return skill, page.body
