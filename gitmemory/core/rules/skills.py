"""Rules on skills, which follow the Agent Skills specification."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import read_damaged_page, read_page
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import content_words, plain

_SKILL = '---\nname: deploy\ndescription: Ship the site\nmetadata:\n  version: "{}"\n---\n{}\n'
_PATH = "skills/deploy/SKILL.md"
_STEPS = "Build the pages.\nUpload the images.\nPurge the cache.\nCheck the links.\nTell the owner."
_FEWEST_STEPS = 4  # lines; a shorter skill is easily written anew
_GUTTED = 0.3  # of its words, with fewer of which left a skill has lost its steps


@rule(
    "warning",
    Sample(_PATH, _SKILL.format(1, "Run make."), _SKILL.format(1, "Run make all."), _SKILL.format(2, "Run make all.")),
)
def skill_version(change: Change) -> Iterator[Finding]:
    """A skill that has a version changes, and the version does not rise.

    A lesson that cites a skill is only as good as the version that it was learned on. The version is
    `metadata.version` in its front matter, or `version`. A skill needs none.
    """
    for file in change.files:
        if is_skill_file(file.path) and file.after and len(file.parents) == len(file.befores) == 1:
            before, after = file.befores[0], file.after
            if plain(before.text) != plain(after.text) and () < _version(before) >= _version(after):
                line = next((at for at, text in enumerate(after.lines, 1) if text.strip().startswith("version")), 1)
                yield file.finding(line, "this skill changed, and its version did not rise", "raise its `version:`.")


@rule(
    "warning",
    Sample(_PATH, _SKILL.format(1, _STEPS), _SKILL.format(2, "Retry."), _SKILL.format(2, f"{_STEPS}\nRetry.")),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def broken_skill(change: Change) -> Iterator[Finding]:
    """A skill loses most of its steps, or its front matter can no longer be read.

    A client skips a skill whose front matter is not YAML or has no description, and says nothing. Steps that moved to
    another file in the same change are not lost.
    """
    for file in change.files:
        if not (is_skill_file(file.path) and file.after):
            continue
        if (fault := _fault_of(file.after)) and not any(map(_fault_of, file.befores)):
            mend = "give it a `name:` and a `description:` between two lines of ---. Quote a value that has a colon."
            yield file.finding(1, fault, mend, excerpt="")
        elif len(file.parents) == len(file.befores) == 1:
            old, new = (read_damaged_page(each.text.encode()).body for each in (file.befores[0], file.after))
            steps, words = len([line for line in old.split("\n") if line.strip()]), content_words(old)
            if steps < _FEWEST_STEPS or len(new) > len(old) / 2:
                continue
            if len(words & content_words(" ".join([new, *change.elsewhere(file.path)]))) < _GUTTED * len(words):
                mend = f"if that was not meant, `{file.undo()}` brings them back."
                yield file.finding(1, f"this skill had {steps} lines of steps, and most are gone", mend, excerpt="")


def _fault_of(document: Document) -> str:
    try:
        return "" if read_page(document.text, "this skill").get("description") else "this skill has no description"
    except FileError as error:
        return str(error)


def _version(document: Document) -> tuple[int, ...]:
    return tuple(int(part[:18]) for part in re.findall(r"\d+", read_damaged_page(document.text.encode()).version))
