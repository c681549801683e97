"""An agent's changes to its own limits, which wait for the owner."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.proposals import Proposal, answer_to, open_proposals
from gitmemory.core.git.trees import Trees
from gitmemory.core.text.words import named, shorten

_QUOTED_CHARS = 300


def waiting_changes(situation: Situation) -> Iterator[Alert]:
    """One that the owner has answered in a directive is for the next start to carry out, unless that cannot."""
    store = situation.store
    for proposal in open_proposals(store):
        action = f"`gitmemory accept {proposal.id}` puts it in force, and `gitmemory reject {proposal.id}` drops it."
        alert = Alert(
            "proposal",
            _in_words(proposal),
            f"{action} {proposal.path_in(situation.store.root)} has all of it.",
            proposal.time,
            NeedKind.CHARTER,
        )
        alert = replace(alert, own_id=proposal.id)
        answer = answer_to(proposal, situation.given, situation.directives)
        if answer is None:
            yield alert
        elif answer and store.committed_config.owner_keys:
            yield replace(alert, text=f"{alert.text}. With owner keys, no directive can accept it")
        elif answer and not Trees(store.objects).applied(store.head.commit or "", proposal.patch):
            action = f"make the change by hand, and then `gitmemory reject {proposal.id}`."
            yield replace(alert, text=f"{alert.text}. You accepted it, but the file has changed since", action=action)


def not_in_force(situation: Situation) -> Iterator[Alert]:
    """Tells the agent which of its changes still wait."""
    if files := [*dict.fromkeys(proposal.file for proposal in open_proposals(situation.store))]:
        yield Alert("proposal", f"Not in force until the owner accepts them: your changes to {named(files)}.")


def _in_words(proposal: Proposal) -> str:
    header = proposal.patch.partition("\n@@")[0]
    verb = "delete" if "\ndeleted file mode" in header else "add" if "\nnew file mode" in header else "change"
    lines = shorten(" ".join(f"[{line}]" for line in proposal.changed_lines), _QUOTED_CHARS)
    told = f"{f'Run {proposal.run}' if proposal.run else 'The agent'} wants to {verb} {proposal.file} ({proposal.why})"
    told += f": {lines}" if lines and verb != "delete" else ""
    return told + (f'. Its reason: "{shorten(proposal.reason, 150)}"' if proposal.reason else "")
