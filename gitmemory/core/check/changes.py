"""Every kind of change that the rules are asked about, each made whole here."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cache, partial

from gitmemory.core.base.author import ANY_AGENT, OWNER, Signature, author_of
from gitmemory.core.base.config import NO_CONFIG
from gitmemory.core.base.names import CHARTER_TRAILER, DOUBLES_TRAILER
from gitmemory.core.check.between import change_between, strictness_of
from gitmemory.core.check.pending_history import PendingHistory
from gitmemory.core.check.unreadable import readable
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.change import Change, FileChange, History, Occasion
from gitmemory.core.store.cited import CitedIn
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import undone_lines
from gitmemory.core.text.trailers import trailers

_QUOTED_MESSAGE = re.compile(r"(?m)^ {4}")


def of_commit(store: Store, commit: Commit, history: History, unreadable: Collection[str] = ()) -> Change:
    """A commit against its parents, without the files that are `unreadable` in it."""
    parents, after = [store.at(parent) for parent in commit.parents], store.at(commit.id)
    adopted = next((snapshot for snapshot in parents if snapshot.entry(store.root.config)[0]), None)
    keys = store.sound_config(adopted).owner_keys if adopted else ()
    occasion = Occasion(
        today=_day_of(commit),
        is_disclosed=_discloses(commit.message),
        author=commit.made_by,
        signature=cache(lambda: store.signature_of(commit, keys)) if keys else None,
        history=history,
        drops_doubles=bool(trailers(commit.message, DOUBLES_TRAILER)),
    )
    change = change_between(store, parents, readable(store, after) if unreadable else after, occasion, but=unreadable)
    usual = change.config.defaults
    if change.config.format == NO_CONFIG and not (
        after.spelled(usual["ledger"]) and after.spelled(usual["directives"])
    ):
        return _with_quiet(change, True)  # neither a config nor our five files say that its author chose our rules
    return change


def _with_quiet(change: Change, is_quiet: bool) -> Change:
    files = [replace(file, strictness=file.strictness._replace(is_quiet=is_quiet)) for file in change.files]
    return replace(change, files=files)


def of_merge_into(store: Store, merge: Commit, parent: Committed) -> Change:
    """All that a merge brings to one of its parents."""
    signature = partial(store.signature_of, merge, store.sound_config(parent).owner_keys)
    occasion = Occasion(_day_of(merge), is_disclosed=None, author=OWNER, signature=signature, history=None)
    return change_between(store, [parent], readable(store, store.at(merge.id)), occasion)


def since(store: Store, commit: Commit, now: Snapshot) -> Change:
    """A commit and all that followed it as one change, with no benefit of any doubt. `now` must be readable."""
    occasion = Occasion(_day_of(commit), is_disclosed=False, author=ANY_AGENT, signature=_unsigned, history=None)
    return change_between(store, [store.at(parent) for parent in commit.parents], now, occasion)


def of_forced_push(store: Store, old: Committed) -> Change:
    """A push that rewrites a branch, under the config and with the files of `old`."""
    return replace(from_nothing(store, readable(store, old)), config=store.sound_config(old), is_rewrite=True)


def from_nothing(store: Store, after: Snapshot, also: Sequence[str] = ()) -> Change:
    """Every entry as if it were new."""
    occasion = Occasion(store.today, is_disclosed=False, author=OWNER, signature=None, history=None)
    return change_between(store, [], after, occasion, also)


def pending(store: Store, after: Snapshot, message: str | None, may_wait: bool, also: Sequence[str]) -> Change:
    """What committing `after` now would be. Unless it `may_wait`, its history can be partial."""
    parents = store.next_parents
    occasion = Occasion(
        today=store.today,
        is_disclosed=None if message is None else _discloses(message),
        author=store.author if store.author.is_agent else author_of(message or ""),
        signature=None,
        history=PendingHistory(store, parents, after, may_wait),
        drops_doubles=bool(trailers(message or "", DOUBLES_TRAILER)),
    )
    return change_between(store, parents, after, occasion, also)


def pending_by_agent(store: Store, after: Snapshot) -> Change:
    """What committing `after` for an agent would be. It discloses nothing and signs nothing."""
    signature = _unsigned if store.head.read(store.root.config) else None
    after = readable(store, after)
    history = PendingHistory(store, store.next_parents, after, may_wait=False)
    occasion = Occasion(store.today, is_disclosed=False, author=ANY_AGENT, signature=signature, history=history)
    return change_between(store, store.next_parents, after, occasion)


def of_draft(
    store: Store,
    path: str,
    role: Role,
    before: Document | None,
    after: Document | None,
    is_disclosed: bool | None = False,
) -> Change:
    """An edit of one file, apart from whatever else is uncommitted."""
    past = PendingHistory(store, [store.head], store.current)
    strictness, befores = strictness_of(path, store.layout, store.current, store.policy), (before,) if before else ()
    file = FileChange(
        path,
        role,
        after,
        befores,
        base=None,
        became_link=False,
        history=past,
        strictness=strictness,
        origins=[(store.head.commit or "HEAD", path)],
    )
    return Change(
        today=store.today,
        is_disclosed=is_disclosed,
        author=store.author,
        signature=None,
        history=past,
        config=store.policy,
        files=[file],
        memory=lambda: {
            each: file.now if each == path else store.read(each, MEMORY) for each in store.layout.paths(MEMORY)
        },
        elsewhere=lambda _: [],
        cited=CitedIn(store, store.current),
        is_rewrite=False,
        undone=lambda: undone_lines(store.current),
        index_faults=list,
    )


def in_house_style(change: Change) -> Change:
    """For someone who asks what all the rules would say, in whatever layout."""
    return _with_quiet(change, False)


def history_before(store: Store, commit: Commit, may_wait: bool = True) -> PendingHistory:
    return PendingHistory(store, [store.at(parent) for parent in commit.parents], store.at(commit.id), may_wait)


def _discloses(message: str) -> bool:
    """`git merge --squash` quotes each commit's message with an indent, and those trailers count too."""
    return bool(trailers(_QUOTED_MESSAGE.sub("", message), CHARTER_TRAILER))


def _unsigned() -> Signature:
    return Signature(False)


def _day_of(commit: Commit) -> date:
    """The later of its two dates, since an amend keeps the author's."""
    written = datetime.fromisoformat(commit.date)
    return max(written, datetime.fromtimestamp(commit.committed, written.tzinfo)).date()
