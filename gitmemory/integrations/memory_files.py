"""The memory as files, for a model that has a file tool and no shell. It reaches nothing else in the repository."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from dataclasses import replace

from gitmemory.agent.writer import kept_if_refused, put_and_log, require_no_mask_over_secret
from gitmemory.core.base.author import ANY_AGENT
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.base.names import INSTRUCTIONS, SKILLS, TOPICS_PATH, is_skill_file
from gitmemory.core.check import changes
from gitmemory.core.check.edit_guard import to_edit
from gitmemory.core.formats.notes import NOTES, is_ours
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.git.disk import remove_with_folders, write_lock, write_whole
from gitmemory.core.git.snapshots import Draft
from gitmemory.core.markdown.limits import decode, decode_old
from gitmemory.core.rules import judge
from gitmemory.core.rules.authority import unconfirmed_directive
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.store.topics import TOPIC_NAME, as_list, listed_names
from gitmemory.core.text.invisible import without_hidden
from gitmemory.core.text.secrets.masking import redact

_INSTRUCTING = tuple(name.lower().removesuffix("md") for name in INSTRUCTIONS)  # CLAUDE.local.md is one too


def files_of(store: Store) -> list[str]:
    """The role files, the notes and the skills of this root."""
    tree = store.work_tree
    skills = [*filter(is_skill_file, store.repository.files_under(store.root.path(SKILLS)))]
    paths = {*store.layout.paths(), *store.layout.notes(tree), *skills}
    return sorted(path for path in paths if tree.is_file(path))


def text_of(store: Store, path: str) -> str:
    """Fit to show a model."""
    return without_hidden(redact(decode_old(store.work_tree.read(_existing(store, path)) or b"")))


def edit(store: Store, path: str, edited: Callable[[str], str], offered: str, may_create: bool) -> list[Finding]:
    """Change a file's text, which is given and taken with LF line ends. Returns the warnings."""
    with write_lock(store.repository):
        is_new = may_create and store.work_tree.locate(path) not in files_of(store)
        path = path if is_new else _existing(store, path)
        role = _role_of_new(store, path) if is_new else _writable(store, path)
        with kept_if_refused(store, path, offered):
            before = to_edit(store, path, role)
            text = edited(before.text.replace("\r\n", "\n")).replace("\r\n", "\n")
            text = text.replace("\n", "\r\n") if "\r\n" in before.text else text
            after = store.parse(role, decode(text.encode(errors="surrogatepass"), path))
            if may_create:  # any other edit must spell out what it replaces
                require_no_mask_over_secret(path, before, after, offered)
            change = changes.of_draft(store, path, role, None if is_new else before, after)
            findings = judge(replace(change, author=ANY_AGENT))  # a model is never the owner
            if any(finding.rule == unconfirmed_directive.name for finding in findings):
                raise UsageError("only the owner adds a directive; put your own notes in the memory")
            if errors_in(findings):
                raise Refused(findings, offered)
        _list_as_note(store, path, role)
        put_and_log(store, path, before, after)
        return findings


def delete(store: Store, path: str) -> None:
    """A note or a skill, or a folder of those."""
    with write_lock(store.repository):
        for each in _movable(store, path):
            remove_with_folders(store.repository.top, each)


def rename(store: Store, old: str, new: str) -> None:
    with write_lock(store.repository):
        targets = {path: new + path[len(old) :] for path in _movable(store, old)}
        roles = {target: _role_of_new(store, target) for target in targets.values()}
        if any(roles[target] is not _writable(store, path) for path, target in targets.items()):
            raise UsageError("a note can only become another note, and a skill another skill; create the new file")
        for path, target in targets.items():
            _list_as_note(store, target, roles[target])
            write_whole(store.work_tree.place(target), store.work_tree.read(path) or b"")
            remove_with_folders(store.repository.top, path)


def _existing(store: Store, path: str) -> str:
    if (found := store.work_tree.locate(path)) not in files_of(store):
        raise UsageError(f"the memory has no file {store.root.inner(path)}; view /memories to list its files")
    return str(found)


def _writable(store: Store, path: str) -> Role:
    role = store.layout.role_of(path) or NO_ROLE
    if role.is_owners:
        raise UsageError(f"only the owner changes the charter, {path}; ask in the to-do list if it should change")
    return role


def _movable(store: Store, path: str) -> list[str]:
    paths = [each for each in files_of(store) if each.startswith(f"{path}/")] or [_existing(store, path)]
    for each in paths:
        if _writable(store, each) not in (NOTES, NO_ROLE):
            raise UsageError(f"every run reads {each}, so it stays where it is; edit its entries")
    return paths


def _role_of_new(store: Store, path: str) -> Role:
    """A new file must not instruct a client, change which files have a role, or land among the project's own."""
    tree, name, folder = store.work_tree, store.root.inner(path), posixpath.dirname(path)
    if tree.spelled(path):
        raise UsageError(f"the name {name} is taken; choose another")
    if not TOPIC_NAME.fullmatch(name):
        raise UsageError("a topic file has a plain name that ends in .md, such as /memories/customers.md")
    if path in store.layout.paths():
        return _writable(store, path)
    is_skill = name.startswith(f"{SKILLS}/") and is_skill_file(name)
    is_reserved = posixpath.basename(name).lower().startswith(_INSTRUCTING) or is_ours(path.lower(), store.root)
    homes = Layout.of(Draft({path: b"\n"}, tree), store.config).homes
    if (is_reserved and not is_skill) or homes != store.layout.homes:
        raise UsageError(f"the name {name} has a meaning of its own here; choose another")
    if not is_skill and not store.layout.is_note(path) and not _is_of_memory(store, folder):
        raise UsageError(f"the folder of {name} is no part of the memory; choose another")
    if tree.place(path) != store.repository.top / path or store.repository.ignores(path):
        raise UsageError(f"git would not keep {name}; choose another name")
    return NO_ROLE if is_skill else NOTES


def _is_of_memory(store: Store, folder: str) -> bool:
    """Whether it is the root, or the nearest folder that is there holds a file of the memory."""
    while store.root.inner(folder) and not store.work_tree.spelled(folder):
        folder = posixpath.dirname(folder)
    return not store.root.inner(folder) or any(path.startswith(f"{folder}/") for path in files_of(store))


def _list_as_note(store: Store, path: str, role: Role) -> None:
    if role is NOTES and not store.layout.is_note(path):
        listing = store.root.path(TOPICS_PATH)
        names = [*listed_names(store.work_tree.read(listing)), store.root.inner(path)]
        write_whole(store.work_tree.place(listing), as_list(names))
