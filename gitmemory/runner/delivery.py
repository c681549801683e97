"""Send messages to the owner: the result of a run, and one notification for each new need.

A delivery is a command in the config that reads a message on stdin and passes it on, for example to a chat service.
A need is a problem or a question that only the owner can settle.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from gitmemory.agent.alerts.situation import Situation, load_situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.journal import load_journal
from gitmemory.agent.runs.state import StepFailure, format_timestamp, get_delivery_step
from gitmemory.agent.shell import run_command
from gitmemory.agent.status.needs import Need, find_needs
from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.base.names import NOTIFIED_TRAILER
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import find_unfinished_operation, move_ref
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import make_printable, redact
from gitmemory.core.text.words import format_count, shorten
from gitmemory.runner import locks
from gitmemory.runner.sync import Sync
from gitmemory.runner.workspace import Workspace

# These needs concern only this clone, so no other clone would send them.
_LOCAL_NEED_KINDS = (NeedKind.SETUP, NeedKind.SYNC, NeedKind.DELIVERY)
_MAX_MESSAGE_CHARS = 3500  # chat services accept about 4,000; needs that do not fit go into further messages
_MAX_NEED_CHARS = 600


def deliver(workspace: Workspace, name: str, text: str, fallback_hint: str) -> bool:
    """Send a text through the named delivery, and return whether that worked.

    A failure is recorded as a problem until the delivery next works. `fallback_hint` is added to the error message,
    to tell the owner where else to find the text.
    """
    command = workspace.config_at(workspace.head).deliveries[name]
    failure = run_command(command, workspace.repository.folder, workspace.gate.mask(text)).failure
    if not failure:
        workspace.state.set_step_failure(get_delivery_step(name), failure=None)
        return True

    error = workspace.gate.mask(f"The delivery {name} failed ({failure})")
    message = f"{error}; {fallback_hint}"
    if not any(event.detail == message for event in workspace.state.load_pending_events()):
        workspace.report_problem(message)
    advice = (
        f"fix the command under [deliveries.{name}] in the config, or the program that it calls. "
        "This alert clears when the command next succeeds."
    )
    workspace.state.set_step_failure(
        get_delivery_step(name), StepFailure(error, advice, format_timestamp(workspace.now))
    )
    return False


def notify_owner(store: Store, context: RunContext) -> list[str]:
    """Send the owner any new needs, if the config asks for that. Return notes on what went wrong.

    A failure here does not fail the run, and the next run tries again.
    """
    workspace = Workspace(store, context)
    store = workspace.open_store()
    with suppress(locks.Busy):
        try:
            if store.committed_config.run.notify:
                with locks.hold_run_lock(workspace.state, store.root.folder):
                    _send_new_needs(workspace, store, load_situation(store, holds_run_lock=True))
        except (GitMemoryError, OSError) as error:
            workspace.notes.append(redact(f"The owner could not be notified: {error}"))
    return workspace.notes


def _send_new_needs(workspace: Workspace, store: Store, situation: Situation) -> None:
    open_needs = {_need_key(need): need for need in find_needs(situation)}
    old_keys = _already_notified(workspace, store, open_needs)

    delivery_name = store.committed_config.run.notify
    # Do not announce that this very delivery is failing: if the message gets through, that is no longer true.
    delivery_failure_id = NeedKind.DELIVERY.id_of(delivery_name)
    new_needs = [need for key, need in open_needs.items() if key not in old_keys and need.id != delivery_failure_id]

    sent_keys: list[str] = []
    for batch in _split_into_messages(new_needs):
        message = _format_message(workspace.repository.folder.name, batch)
        if not deliver(workspace, delivery_name, message, "`gitmemory status` lists what waits for the owner."):
            break
        sent_keys += [_need_key(need) for need in batch]

    notified_keys = open_needs.keys() & old_keys.union(sent_keys)
    if notified_keys != workspace.state.load_notified_ids():
        workspace.state.save_notified_ids(notified_keys)

    shared_keys = [key for key in sent_keys if open_needs[key].kind not in _LOCAL_NEED_KINDS]
    if situation.remote and shared_keys:
        _push_notified_keys(workspace, Sync(workspace, situation.remote, is_quiet=True), shared_keys)


def _already_notified(workspace: Workspace, store: Store, open_needs: Mapping[str, Need]) -> set[str]:
    """Return the keys of the needs that this clone or another one has already sent."""
    keys = set(workspace.state.load_notified_ids())
    for trailer in load_journal(store)[NOTIFIED_TRAILER]:
        keys.update(trailer.value.split())

    if workspace.is_throwaway:
        # If the home branch cannot be pushed, a throwaway clone has nowhere to record what it sent. So each run
        # announces only its own rescued work, and assumes that earlier runs have announced theirs.
        this_run_need_id = NeedKind.RESCUED.id_of(workspace.context.run)
        for key, need in open_needs.items():
            if need.kind == NeedKind.RESCUED and need.id != this_run_need_id:
                keys.add(key)
    return keys


def _push_notified_keys(workspace: Workspace, sync: Sync, keys: Sequence[str]) -> None:
    """Push an empty commit that lists the sent needs, so that no other clone, old or new, sends them again."""
    repository = workspace.repository
    head = workspace.head
    if (
        not head
        or workspace.state.load_open_run()
        or find_unfinished_operation(repository)
        or repository.unmerged_paths()
    ):
        return
    with write_lock(repository):
        trailers = {NOTIFIED_TRAILER: " ".join(keys)}
        commit = workspace.create_commit(workspace.trees.tree_id(head), [head], "Notify the owner", trailers)
        move_ref(repository, "HEAD", commit, head, "notify")
    sync.push()


def _need_key(need: Need) -> str:
    """Return a key for one occurrence of a need. It includes the start time, so a need that returns is sent again."""
    since = need.since or ""
    since_without_spaces = "".join(since.split())
    return f"{need.id}@{since_without_spaces}"


def _split_into_messages(new_needs: Sequence[Need]) -> list[list[Need]]:
    """Group the needs so that each group fits in one message."""
    batches: list[list[Need]] = []
    for need in new_needs:
        if batches and len(_format_message(agent_name="", new_needs=[*batches[-1], need])) <= _MAX_MESSAGE_CHARS:
            batches[-1].append(need)
        else:
            batches.append([need])
    return batches


def _format_message(agent_name: str, new_needs: Sequence[Need]) -> str:
    paragraphs = [f"{agent_name} needs you: {format_count(len(new_needs), 'new item')}."]
    for need in new_needs:
        text = shorten(need.text, _MAX_NEED_CHARS)
        action = shorten(need.action, _MAX_NEED_CHARS)
        paragraphs.append(f"{need.kind} {need.id}: {text}\n→ {action}")
    return make_printable("\n\n".join(paragraphs)) + "\n"
