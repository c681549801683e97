"""Test helpers that run the rules on plain strings, without a repository.

`before` and `after` are each a dict from paths to texts, a single text for MEMORY.md, or None for no files. `after`
lists only the files that change, and a text of None deletes a file. Files get their roles from their default names.
There is no history, and no cited source can be opened.
"""

from support import TODAY, bullets

from gitmemory.core.base.author import OWNER
from gitmemory.core.base.config import DEFAULT_FILES, parse_config
from gitmemory.core.base.names import CONFIG_PATH, is_in_managed_folder
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.rules import RULES, check_change
from gitmemory.core.rules.change import Change, FileChange, Strictness
from gitmemory.core.rules.support import OpenedSource

_ROLE_BY_PATH = {path: ROLES[name] for name, path in DEFAULT_FILES.items()}


class _UnreadableSources:
    def open(self, reference, citing):
        return OpenedSource(reference.name)


def check_edit(before, after, config="", author=OWNER):
    """Return the findings of an edit that has no commit message yet, under the settings in `config`."""
    settings = parse_config(f"format = 2\n{config}\n".encode(), RULES)
    old_files = _as_files(before)
    edits = {path: text for path, text in _as_files(after).items() if text != old_files.get(path)}
    memory_text = (old_files | edits).get("MEMORY.md") or ""

    files = []
    other_markdown = {}
    for path, text in edits.items():
        if path in _ROLE_BY_PATH or path == CONFIG_PATH or is_in_managed_folder(path):
            files.append(_file_change(path, old_files.get(path), text, settings.strict))
        if path.endswith(".md") and path not in _ROLE_BY_PATH:
            other_markdown[path] = text or ""

    change = Change(
        today=TODAY,
        has_charter_trailer=None,
        author=author,
        signature=None,
        history=None,
        config=settings,
        files=files,
        memory=lambda: {"MEMORY.md": MEMORY.read(memory_text)},
        other_markdown_texts=lambda excluded_path: [
            text for path, text in other_markdown.items() if path != excluded_path
        ],
        source_opener=_UnreadableSources(),
        rewrites_history=False,
        undone_beliefs=list,
        index_findings=list,
    )
    return check_change(change)


def rules_fired(before, after, config="", author=OWNER):
    """Return the names of the rules that fire on an edit, sorted."""
    return sorted({finding.rule for finding in check_edit(before, after, config, author)})


def findings_of(rule, before, after, path="MEMORY.md"):
    """Return one rule's findings on an edit of one file. With no `before`, the file is new."""
    return [finding for finding in check_edit({path: before}, {path: after}) if finding.rule == rule]


def reported_lines(rule, before, after, path="MEMORY.md"):
    """Return the line numbers that one rule reports for an edit of one file."""
    return [finding.line for finding in findings_of(rule, before, after, path)]


def dated(*entries, day="2026-03-01"):
    """Return a Markdown list in which each entry starts with `day`."""
    return bullets(*(f"{day} {entry}" for entry in entries))


def _as_files(version):
    if isinstance(version, str):
        return {"MEMORY.md": version}
    return version or {}


def _file_change(path, before, after, is_strict):
    role = _ROLE_BY_PATH.get(path, NO_ROLE)
    return FileChange(
        path,
        role,
        after=None if after is None else role.read(after),
        parents=(None if before is None else role.read(before),),
        base=None,
        became_link=False,
        history=None,
        strictness=Strictness(is_strict=is_strict),
        origins=[("HEAD", path)],
    )
