"""Judging a change to some texts, with no repository.

A version is a dict of paths and texts, a lone text for MEMORY.md, or None for no files. `after` lists only the edits,
where None deletes a file. Files have their roles by our usual names. There is no history, and no source can be opened.
"""

from support import TODAY, bullets

from gitmemory.core.base.author import OWNER
from gitmemory.core.base.config import DEFAULT_FILES, parse_config
from gitmemory.core.base.names import CONFIG_PATH, is_in_our_folders
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.rules import RULES, judge
from gitmemory.core.rules.change import Change, FileChange, Strictness
from gitmemory.core.rules.support import Opened

_ROLE_OF = {path: ROLES[name] for name, path in DEFAULT_FILES.items()}


class _NothingOpens:
    def open(self, reference, citing):
        return Opened(reference.name)


def judged(before, after, config="", author=OWNER):
    """Return the findings of an edit that has no commit message yet, under the settings in `config`."""
    settings = parse_config(f"format = 2\n{config}\n".encode(), RULES)
    old = _as_files(before)
    edits = {path: text for path, text in _as_files(after).items() if text != old.get(path)}
    files = [
        _file_change(path, old.get(path), text, settings.strict)
        for path, text in edits.items()
        if path in (*_ROLE_OF, CONFIG_PATH) or is_in_our_folders(path)
    ]
    others = {path: text or "" for path, text in edits.items() if path.endswith(".md") and path not in _ROLE_OF}
    memory = (old | edits).get("MEMORY.md") or ""
    change = Change(
        today=TODAY,
        is_disclosed=None,
        author=author,
        signature=None,
        history=None,
        config=settings,
        files=files,
        memory=lambda: {"MEMORY.md": MEMORY.read(memory)},
        elsewhere=lambda but: [text for path, text in others.items() if path != but],
        cited=_NothingOpens(),
        is_rewrite=False,
        undone=list,
        index_faults=list,
    )
    return judge(change)


def rules_fired(before, after, config="", author=OWNER):
    """Return the names of the rules that fire on an edit, in order."""
    return sorted({finding.rule for finding in judged(before, after, config, author)})


def findings_of(rule, before, after, path="MEMORY.md"):
    """Return one rule's findings on an edit of one file. With no `before`, the file is new."""
    return [finding for finding in judged({path: before}, {path: after}) if finding.rule == rule]


def faulted_lines(rule, before, after, path="MEMORY.md"):
    return [finding.line for finding in findings_of(rule, before, after, path)]


def dated(*entries, day="2026-03-01"):
    return bullets(*(f"{day} {entry}" for entry in entries))


def _as_files(version):
    return {"MEMORY.md": version} if isinstance(version, str) else version or {}


def _file_change(path, before, after, is_strict):
    role = _ROLE_OF.get(path, NO_ROLE)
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
