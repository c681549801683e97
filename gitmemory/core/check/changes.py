"""Build the `Change` that the rules check: for a commit, for what is about to be committed, or for one file's edit.

A change has each file before and after, along with the date, the author and the history. It is "disclosed" if its
commit message has a Charter-Change trailer, which an edit of the owner's rules or of the config needs.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache, partial

from gitmemory.core.base.author import ANY_AGENT, OWNER, Signature, author_from_message
from gitmemory.core.base.config import NO_CONFIG, Config
from gitmemory.core.base.names import CHARTER_TRAILER, DOUBLES_TRAILER
from gitmemory.core.check.file_changes import change_between, get_strictness
from gitmemory.core.check.pending_history import PendingHistory
from gitmemory.core.check.unreadable import replace_unreadable_files
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.change import Change, ChangeContext, FileChange, History
from gitmemory.core.store.cited import CitedSources
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import read_retractions
from gitmemory.core.text.trailers import read_trailer_values

# `git merge --squash` quotes the message of each squashed commit with an indent of four spaces.
_SQUASH_INDENT = re.compile(r"(?m)^ {4}")


def of_commit(store: Store, commit: Commit, history: History, unreadable_paths: Collection[str] = ()) -> Change:
    """Return the change that a commit makes to its parents, leaving out the files in `unreadable_paths`."""
    parents = _parent_snapshots(store, commit)
    after = store.snapshot_at(commit.id)
    owner_keys = _find_owner_keys(store, parents)
    signature = cache(lambda: store.check_signature(commit, owner_keys)) if owner_keys else None
    occasion = ChangeContext(
        today=_commit_day(commit),
        has_charter_trailer=_has_charter_trailer(commit.message),
        author=commit.made_by,
        signature=signature,
        history=history,
        removes_duplicates=bool(read_trailer_values(commit.message, DOUBLES_TRAILER)),
    )
    readable_after = replace_unreadable_files(store, after) if unreadable_paths else after
    change = change_between(store, parents, readable_after, occasion, skipped_paths=unreadable_paths)

    if not has_chosen_gitmemory(change.config, after):
        return _set_style_rules(change, enabled=False)
    return change


def has_chosen_gitmemory(config: Config, snapshot: Snapshot) -> bool:
    """Return whether a memory has a config, or else the ledger and the directive log that show our style."""
    if config.format != NO_CONFIG:
        return True
    return all(snapshot.find_path(config.default_files[role]) for role in ("ledger", "directives"))


def of_merge_into(store: Store, merge: Commit, parent: CommitSnapshot) -> Change:
    """Return everything that a merge brings to one of its parents, as one change."""
    owner_keys = store.last_valid_config(parent).owner_keys
    signature = partial(store.check_signature, merge, owner_keys)
    occasion = ChangeContext(
        _commit_day(merge), has_charter_trailer=None, author=OWNER, signature=signature, history=None
    )
    return change_between(store, [parent], replace_unreadable_files(store, store.snapshot_at(merge.id)), occasion)


def of_commit_and_later(store: Store, commit: Commit, current: Snapshot) -> Change:
    """Return a commit and everything after it, up to `current`, as one change.

    The change is treated as strictly as possible: as an agent's, unsigned and undisclosed. Every file in `current`
    must be readable.
    """
    occasion = ChangeContext(
        _commit_day(commit), has_charter_trailer=False, author=ANY_AGENT, signature=_unsigned, history=None
    )
    return change_between(store, _parent_snapshots(store, commit), current, occasion)


def of_forced_push(store: Store, old_tip: CommitSnapshot) -> Change:
    """Return a change that represents a push which rewrites a branch. It has the config and files of `old_tip`."""
    change = of_all_entries(store, replace_unreadable_files(store, old_tip))
    return replace(change, config=store.last_valid_config(old_tip), rewrites_history=True)


def of_all_entries(store: Store, after: Snapshot, extra_paths: Sequence[str] = ()) -> Change:
    """Return a change that has no parents, so that the rules treat every entry in `after` as new."""
    occasion = ChangeContext(store.today, has_charter_trailer=False, author=OWNER, signature=None, history=None)
    return change_between(store, [], after, occasion, extra_paths)


def of_pending_commit(
    store: Store, after: Snapshot, message: str | None, may_wait: bool, extra_paths: Sequence[str]
) -> Change:
    """Return the change that committing `after` now would make.

    `message` is None if it is not written yet. If `may_wait` is false, the history may cover only recent commits.
    """
    parents = store.next_parents
    is_disclosed = None if message is None else _has_charter_trailer(message)
    author = store.author if store.author.is_agent else author_from_message(message or "")
    occasion = ChangeContext(
        today=store.today,
        has_charter_trailer=is_disclosed,
        author=author,
        signature=None,
        history=PendingHistory(store, parents, after, may_wait),
        removes_duplicates=bool(read_trailer_values(message or "", DOUBLES_TRAILER)),
    )
    return change_between(store, parents, after, occasion, extra_paths)


def of_pending_agent_commit(store: Store, after: Snapshot) -> Change:
    """Return the change that committing `after` on an agent's behalf would make. It is unsigned and undisclosed."""
    signature = _unsigned if store.head.read(store.root.config_path) else None
    after = replace_unreadable_files(store, after)
    history = PendingHistory(store, store.next_parents, after, may_wait=False)
    occasion = ChangeContext(
        store.today, has_charter_trailer=False, author=ANY_AGENT, signature=signature, history=history
    )
    return change_between(store, store.next_parents, after, occasion)


def of_file_edit(
    store: Store,
    path: str,
    role: Role,
    before: Document | None,
    after: Document | None,
    is_disclosed: bool | None = False,
) -> Change:
    """Return the change that one edit makes to one file, ignoring any other uncommitted work."""
    history = PendingHistory(store, [store.head], store.current_snapshot)
    file = FileChange(
        path=path,
        role=role,
        after=after,
        parents=(before,) if before else (),
        base=None,
        became_link=False,
        history=history,
        strictness=get_strictness(path, store.layout, store.current_snapshot, store.enforced_config),
        origins=[(store.head.commit or "HEAD", path)],
    )

    def read_memory_files() -> dict[str, Document]:
        return {
            memory_path: file.new_document if memory_path == path else store.read(memory_path, MEMORY)
            for memory_path in store.layout.paths(MEMORY)
        }

    return Change(
        today=store.today,
        has_charter_trailer=is_disclosed,
        author=store.author,
        signature=None,
        history=history,
        config=store.enforced_config,
        files=[file],
        memory=read_memory_files,
        other_markdown_texts=lambda _skipped_path: [],
        source_opener=CitedSources(store, store.current_snapshot),
        rewrites_history=False,
        undone_beliefs=lambda: read_retractions(store.current_snapshot),
        index_findings=list,
    )


def with_style_rules(change: Change) -> Change:
    """Return the change with the style rules applied to every file, even to the files of another tool."""
    return _set_style_rules(change, enabled=True)


def history_before(store: Store, commit: Commit, may_wait: bool = True) -> PendingHistory:
    """Return the history that the rules consult when they check this commit."""
    return PendingHistory(store, _parent_snapshots(store, commit), store.snapshot_at(commit.id), may_wait)


def _set_style_rules(change: Change, *, enabled: bool) -> Change:
    files = [
        replace(file, strictness=file.strictness._replace(is_exempt_from_style=not enabled)) for file in change.files
    ]
    return replace(change, files=files)


def _parent_snapshots(store: Store, commit: Commit) -> list[CommitSnapshot]:
    return [store.snapshot_at(parent) for parent in commit.parents]


def _find_owner_keys(store: Store, parents: Sequence[CommitSnapshot]) -> Sequence[str]:
    """Return the owner's signing keys, from the first parent that has a config."""
    for parent in parents:
        if parent.entry(store.root.config_path)[0]:
            return store.last_valid_config(parent).owner_keys
    return ()


def _has_charter_trailer(message: str) -> bool:
    """Return whether a message has a Charter-Change trailer. One that a squash merge quotes counts too."""
    return bool(read_trailer_values(_SQUASH_INDENT.sub("", message), CHARTER_TRAILER))


def _unsigned() -> Signature:
    return Signature(False)


def _commit_day(commit: Commit) -> date:
    """Return the later of the author date and the committer date, because an amend keeps the old author date."""
    authored = datetime.fromisoformat(commit.date)
    committed = datetime.fromtimestamp(commit.commit_time, authored.tzinfo)
    return max(authored, committed).date()
