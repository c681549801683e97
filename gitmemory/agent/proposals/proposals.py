"""The proposals that are open, and what the owner has said of each."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.agent.directives.directives import Directive, TracedDirective, is_in_force
from gitmemory.agent.proposals.proposal_file import Proposal, proposals_in
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import DISMISS_TRAILER
from gitmemory.core.formats.directive_phrases import verdict_on
from gitmemory.core.store.store import Store


def open_proposals(store: Store) -> list[Proposal]:
    """One that was settled stays so, even if its file is brought back."""
    found = proposals_in(store.current)
    settled = {line.value for line in store.journal[DISMISS_TRAILER]} if found else set()
    return [proposal for proposal in found if proposal.id not in settled]


def answer_to(proposal: Proposal, given: Sequence[TracedDirective], directives: Sequence[Directive]) -> bool | None:
    """Whether the owner's last word on it accepts it. None if there is no such word."""
    owners = [
        origin.said.body
        for origin, directive in zip(given, directives, strict=True)
        if directive.confirmed and is_in_force(directive) and origin.worded.commit != UNCOMMITTED
    ]
    verdicts = [verdict_on(proposal.id, text) for text in owners]
    return next((each for each in reversed(verdicts) if each is not None), None)
