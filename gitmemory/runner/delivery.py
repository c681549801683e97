"""Sending to the owner's deliveries: a run's result, and each new need once."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from gitmemory.agent.alerts.situation import Situation, situation_of
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.journal import journal
from gitmemory.agent.runs.state import EventKind, Trouble, delivering, timestamp
from gitmemory.agent.shell import run_command
from gitmemory.agent.status.needs import Need, needs
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.base.names import NOTIFIED_TRAILER
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import move_ref, open_operation
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import printable, redact
from gitmemory.core.text.words import counted, shorten
from gitmemory.runner import locks
from gitmemory.runner.sync import Sync
from gitmemory.runner.workspace import Workspace

_OF_ONE_CLONE = (NeedKind.SETUP, NeedKind.SYNC, NeedKind.DELIVERY)  # no other clone can have told of these
_MESSAGE_CHARS = 3500  # a chat service takes about 4,000; the other needs follow in further messages
_NEED_CHARS = 600


def deliver(workspace: Workspace, name: str, text: str, otherwise: str) -> bool:
    """A failure stands as a trouble until that delivery next works. `otherwise` says where the text is kept."""
    command, mask = workspace.config_at(workspace.head).deliveries[name], workspace.gate.mask
    failure = run_command(command, workspace.repository.folder, mask(text)).failure
    told = mask(f"The delivery {name} failed ({failure})")
    mend = f"mend the command under [deliveries.{name}], or what it calls. This ends when it next works."
    if failure and not any(event.detail == f"{told}; {otherwise}" for event in workspace.state.waiting()):
        workspace.tell(EventKind.TROUBLE, f"{told}; {otherwise}")
    workspace.state.set_trouble(delivering(name), Trouble(told, mend, timestamp(workspace.now)) if failure else None)
    return not failure


def notify(store: Store, context: RunContext) -> list[str]:
    """Returns notes on what went wrong. It costs a run nothing if this fails, and the next one tries again."""
    workspace = Workspace(store, context)
    store = workspace.open_store()
    with suppress(locks.Busy):
        try:
            if store.committed_config.run.notify:
                with locks.turn(workspace.state, store.root.folder):
                    _send_new(workspace, store, situation_of(store, has_turn=True))
        except (GitMemoryError, OSError) as error:
            workspace.notes.append(redact(f"The owner could not be notified: {error}"))
    return workspace.notes


def _send_new(workspace: Workspace, store: Store, situation: Situation) -> None:
    standing = {_token(need): need for need in needs(situation)}
    told = workspace.state.notified() | {
        each for line in journal(store)[NOTIFIED_TRAILER] for each in line.value.split()
    }
    name, sent = store.committed_config.run.notify, list[str]()
    own = NeedKind.DELIVERY.id_of(name)  # if the message gets through, that need is over
    if (
        workspace.is_throwaway
    ):  # it cannot note what it sent where the home branch takes no push, so each run tells its own
        ours = NeedKind.RESCUED.id_of(workspace.context.run)
        told |= {token for token, need in standing.items() if need.kind == NeedKind.RESCUED and need.id != ours}
    for batch in _batches([need for token, need in standing.items() if token not in told and need.id != own]):
        if not deliver(
            workspace, name, _message(workspace.repository.folder.name, batch), "`gitmemory status` lists the needs."
        ):
            break
        sent += map(_token, batch)
    if (kept := standing.keys() & {*told, *sent}) != workspace.state.notified():
        workspace.state.keep_notified(kept)
    if situation.remote and (shared := [each for each in sent if standing[each].kind not in _OF_ONE_CLONE]):
        _share(workspace, Sync(workspace, situation.remote, is_quiet=True), shared)


def _share(workspace: Workspace, sync: Sync, tokens: Sequence[str]) -> None:
    """An empty commit tells the other clones, among them the fresh one in which the next run may start."""
    repository, head = workspace.repository, workspace.head
    if head and not workspace.state.open_run() and not open_operation(repository) and not repository.unmerged():
        with write_lock(repository):
            made = workspace.commit(
                workspace.trees.of(head), [head], "Notify the owner", {NOTIFIED_TRAILER: " ".join(tokens)}
            )
            move_ref(repository, "HEAD", made, head, "notify")
        sync.push()


def _token(need: Need) -> str:
    """A need that ends and comes back is new."""
    return f"{need.id}@{''.join((need.since or '').split())}"


def _batches(new: Sequence[Need]) -> list[list[Need]]:
    batches: list[list[Need]] = []
    for need in new:
        if not batches or len(_message("", [*batches[-1], need])) > _MESSAGE_CHARS:
            batches.append([])
        batches[-1].append(need)
    return batches


def _message(agent: str, new: Sequence[Need]) -> str:
    parts = (
        f"{need.kind} {need.id}: {shorten(need.text, _NEED_CHARS)}\n→ {shorten(need.action, _NEED_CHARS)}"
        for need in new
    )
    return printable("\n\n".join([f"{agent} needs you: {counted(len(new), 'new thing')}.", *parts])) + "\n"
