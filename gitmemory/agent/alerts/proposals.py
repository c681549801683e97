"""Alerts about proposals.

A proposal is a change that the agent made to its own limits, such as its config or its schedules. It is kept as a
patch, and takes effect only when the owner accepts it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.proposals import Proposal, find_owner_decision, list_open_proposals
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_paths, shorten

_MAX_PATCH_CHARS = 300
_MAX_REASON_CHARS = 150


def find_proposals_for_owner(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each proposal that needs the owner.

    The owner can also answer a proposal in a directive. The next run then carries out that answer, so there is an
    alert only if it will not be able to.
    """
    store = situation.store
    for proposal in list_open_proposals(store):
        alert = _make_alert(store, proposal)
        is_accepted = find_owner_decision(proposal, situation.traced_directives, situation.directives)
        if is_accepted is None:  # not answered yet
            yield alert
        elif is_accepted and store.committed_config.owner_keys:
            yield replace(
                alert,
                text=f"{alert.text}. The config lists the owner's signing keys, so no directive can accept this change",
            )
        elif is_accepted and not _does_patch_apply(store, proposal):
            yield replace(
                alert,
                text=f"{alert.text}. You accepted it, but the file has changed since",
                action=f"make the change by hand, and then run `gitmemory reject {proposal.id}`.",
            )


def find_proposals_for_agent(situation: Situation) -> Iterator[Alert]:
    """Yield one alert that tells the agent which of its changes are still waiting for the owner."""
    paths = [proposal.file for proposal in list_open_proposals(situation.store)]
    unique_paths = list(dict.fromkeys(paths))
    if unique_paths:
        yield Alert(
            "proposal", f"Your changes to {format_paths(unique_paths)} are not in force until the owner accepts them."
        )


def _make_alert(store: Store, proposal: Proposal) -> Alert:
    action = (
        f"`gitmemory accept {proposal.id}` applies the change, and `gitmemory reject {proposal.id}` discards it. "
        f"The full change is in {proposal.path_in(store.root)}."
    )
    text = _describe_proposal(proposal)
    return Alert("proposal", text, action, since=proposal.time, kind=NeedKind.CHARTER, explicit_id=proposal.id)


def _does_patch_apply(store: Store, proposal: Proposal) -> bool:
    patched_tree = Trees(store.objects).apply_patch(store.head.commit or "", proposal.patch)
    return bool(patched_tree)


def _describe_proposal(proposal: Proposal) -> str:
    author = f"Run {proposal.run}" if proposal.run else "The agent"
    verb = _choose_verb(proposal.patch)
    description = f"{author} wants to {verb} {proposal.file} ({proposal.why})"

    changed_lines = shorten(" ".join(f"[{line}]" for line in proposal.changed_lines), _MAX_PATCH_CHARS)
    if changed_lines and verb != "delete":
        description += f": {changed_lines}"
    if proposal.reason:
        description += f'. Its reason: "{shorten(proposal.reason, _MAX_REASON_CHARS)}"'
    return description


def _choose_verb(patch: str) -> str:
    """Return what a patch does to its file: "add", "delete" or "change"."""
    header, _, _ = patch.partition("\n@@")
    if "\ndeleted file mode" in header:
        return "delete"
    if "\nnew file mode" in header:
        return "add"
    return "change"
