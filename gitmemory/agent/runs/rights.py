"""Which findings count against a run, and which the owner is free to commit."""

from __future__ import annotations

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import commits_named
from gitmemory.core.rules import UNREADABLE, is_enforced_on_backstop
from gitmemory.core.rules.authority import owner_signature, rewritten_history
from gitmemory.core.rules.content import banned_text, secret
from gitmemory.core.store.store import Store


def is_owners_right(finding: Finding) -> bool:
    """Return whether this is a problem only when an agent commits it. The owner may edit their own words and rules."""
    return finding.rule not in (UNREADABLE, secret.name, banned_text.name, owner_signature.name, rewritten_history.name)


def is_breach(store: Store, finding: Finding, commit: str | None = None) -> bool:
    """Return whether a run may not commit this. A config that is not strict still leaves it no way to lose a record."""
    if not is_enforced_on_backstop(finding):
        return False
    if finding.level == "error":
        return True
    base = store.at(commit) if commit else store.head
    config = store.sound_config(base)
    role = store.layout_of(base).role_of(finding.path)
    return not config.strict and finding.rule not in config.rules and isinstance(role, AppendOnly)


def without_the_owners(store: Store, errors: list[Finding]) -> list[Finding]:
    """Return the errors that stop a run's push. What the owner had a right to commit before the run does not."""
    pusher = store.author
    excusable = {finding.commit for finding in errors if finding.commit and is_owners_right(finding)}
    owners = set()
    for commit in commits_named(store.repository, excusable):
        is_earlier = pusher.is_runner or (pusher.read and store.repository.is_ancestor(commit.id, pusher.read))
        if is_earlier and store.is_owners(commit.id, commit.made_by.run):
            owners.add(commit.id)
    return [finding for finding in errors if not (finding.commit in owners and is_owners_right(finding))]
