"""Rules on skills. A *skill* is a SKILL.md file of reusable steps, as defined by the Agent Skills specification."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import read_page, read_page_leniently
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import content_words, strip_formatting

_SAMPLE_PATH = "skills/deploy/SKILL.md"
_SAMPLE_SKILL = '---\nname: deploy\ndescription: Ship the site\nmetadata:\n  version: "{version}"\n---\n{steps}\n'
_SAMPLE_STEPS = "Build the pages.\nUpload the images.\nPurge the cache.\nCheck the links.\nTell the owner."

_MIN_STEP_LINES = 4  # a shorter skill is easy to write again
_MIN_SHARE_OF_WORDS_KEPT = 0.3  # a skill that keeps fewer of its words has lost its steps
_MAX_VERSION_DIGITS = 18  # `int` refuses an extremely long number


@rule(
    "warning",
    Sample(
        _SAMPLE_PATH,
        before=_SAMPLE_SKILL.format(version=1, steps="Run make."),
        failing=_SAMPLE_SKILL.format(version=1, steps="Run make all."),
        passing=_SAMPLE_SKILL.format(version=2, steps="Run make all."),
    ),
)
def skill_version(change: Change) -> Iterator[Finding]:
    """A skill that has a version number changes, but the number is not raised.

    A lesson about a skill may apply only to the version that it was learned on. The version is `metadata.version` or
    `version` in the skill's front matter. A skill does not have to have one.
    """
    for file in change.files:
        if not is_skill_file(file.path) or not file.after or not file.has_single_old_version:
            continue
        before = file.old_documents[0]
        if strip_formatting(before.text) == strip_formatting(file.after.text):
            continue

        old_version = _read_version(before)
        if not old_version or not _has_valid_yaml(file.after):  # broken-skill reports that
            continue
        if _read_version(file.after) <= old_version:
            line = _find_version_line(file.after)
            yield file.finding(line, "this skill changed, but its version did not rise", "raise its `version:`.")


def _read_version(document: Document) -> tuple[int, ...]:
    """Return (1, 2) for a skill of version "1.2", and () for a skill with no version."""
    version = read_page_leniently(document.text.encode()).version
    return tuple(int(digits[:_MAX_VERSION_DIGITS]) for digits in re.findall(r"\d+", version))


def _find_version_line(document: Document) -> int:
    for line_number, line in enumerate(document.lines, 1):
        if line.strip().startswith("version"):
            return line_number
    return 1


@rule(
    "warning",
    Sample(
        _SAMPLE_PATH,
        before=_SAMPLE_SKILL.format(version=1, steps=_SAMPLE_STEPS),
        failing=_SAMPLE_SKILL.format(version=2, steps="Retry."),
        passing=_SAMPLE_SKILL.format(version=2, steps=f"{_SAMPLE_STEPS}\nRetry."),
    ),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def broken_skill(change: Change) -> Iterator[Finding]:
    """A skill loses most of its steps, or its front matter can no longer be read.

    Agent tools silently skip a skill whose front matter is not valid YAML or has no description. Steps that were moved
    to another file in the same change do not count as lost.
    """
    for file in change.files:
        if not is_skill_file(file.path) or not file.after:
            continue

        problem = _check_front_matter(file.after)
        if problem and not any(_check_front_matter(document) for document in file.old_documents):
            fix = (
                "start the file with `name:` and `description:` between two --- lines. Quote a value that has a colon."
            )
            yield file.finding(1, problem, fix, excerpt="")
        elif file.has_single_old_version:
            yield from _check_lost_steps(change, file)


def _check_front_matter(document: Document) -> str:
    """Return what is wrong with a skill's front matter, or ""."""
    try:
        page = read_page(document.text, "this skill")
    except FileError as error:
        return str(error)
    if page.get("description"):
        return ""
    if not document.text.lstrip().startswith("---"):
        return "this skill has no front matter"
    return "this skill has no description in its front matter"


def _has_valid_yaml(document: Document) -> bool:
    try:
        read_page(document.text, "this skill")
    except FileError:
        return False
    return True


def _check_lost_steps(change: Change, file: FileChange) -> Iterator[Finding]:
    old_body = read_page_leniently(file.old_documents[0].text.encode()).body
    new_body = read_page_leniently(file.new_document.text.encode()).body
    old_steps = [line for line in old_body.split("\n") if line.strip()]
    if len(old_steps) < _MIN_STEP_LINES or len(new_body) > len(old_body) / 2:
        return

    old_words = content_words(old_body)
    new_words = content_words(" ".join([new_body, *change.other_markdown_texts(file.path)]))
    if len(old_words & new_words) < _MIN_SHARE_OF_WORDS_KEPT * len(old_words):
        message = f"this skill had {len(old_steps)} lines of steps, and most are gone"
        fix = f"if that was not meant, `{file.undo_command()}` brings them back."
        yield file.finding(1, message, fix, excerpt="")
