"""What the last commits did that must not pass unnoticed."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.check.verdicts import Excuse, still_standing
from gitmemory.core.model import errors_in
from gitmemory.core.names import CHARTER_TRAILER, CONFIG_PATH
from gitmemory.needs.need import Need, Situation
from gitmemory.repo.commits import trailers
from gitmemory.rules import has_trait
from gitmemory.rules.rule import Trait
from gitmemory.text.words import counted, shorten


def charter_changes(situation: Situation) -> Iterator[Need]:
    for commit in (verdict.commit for verdict in situation.unseen):
        for reason in trailers(commit.message, CHARTER_TRAILER)[:1]:
            what = f'{commit.id[:8]} by {commit.author}: "{shorten(reason, 150)}"'
            text = f"The charter or config changed on {commit.date[:10]} in {what}"
            yield Need("charter", text, f"See `git show {commit.id[:8]}`.", commit.date)


def losses(situation: Situation) -> Iterator[Need]:
    store = situation.store
    for verdict in situation.unseen:
        commit, own = verdict.commit, [each for each in verdict.findings if has_trait(each, Trait.LOSS)]
        for each in still_standing(store, commit, own, store.current):
            yield Need("loss", f"In {commit.id[:8]}, {each.message}", each.help, commit.date)


def repairs(situation: Situation) -> Iterator[Need]:
    """Errors that were committed past the hooks, and the repair list that a backstop left."""
    store = situation.store
    for verdict in situation.verdicts if store.head.read(CONFIG_PATH) is not None else ():
        commit = verdict.commit
        owed = [each for each in errors_in(verdict.findings) if verdict.excuses.get(each) in (None, Excuse.BACKSTOP)]
        how = "Repair what a backstop saved in" if verdict.is_backstop else "Committed past the hooks in"
        for each in still_standing(store, commit, owed, store.current):
            text = f"{how} {commit.id[:8]}: {each.path}:{each.line} [{each.rule}] {each.message}"
            yield Need("repair", text, each.help, commit.date)


def repairs_counted(situation: Situation) -> Iterator[Need]:
    """They are the agent's to make, so the owner hears only how many."""
    if owed := list(repairs(situation)):
        text = f"The next run will be asked to repair {counted(len(owed), 'fault')}"
        yield Need("repair", text, "see the audit.", owed[-1].since, title="Not yet mended")
