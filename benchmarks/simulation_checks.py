"""The invariants that the simulation checks after each run. Each check yields a message for every violation."""

import re
from collections import Counter

from benchmarks.simulation_model import TOKEN, find_tokens
from benchmarks.simulation_world import OWNERS_FILE_IN_RUNS, OWNERS_FILES, find_tokens_in_history, git, read_records
from benchmarks.unruly_agent import SECRET_MARKER
from gitmemory.agent.runs.held import load_held_files
from gitmemory.core.git.repository import Repository

_ADDED_CONFLICT_MARKER = re.compile(r"(?m)^\+(?:<{7}|>{7}) ")  # "+<<<<<<< HEAD" in a diff
_EXPECTED_REMOTE_REF = re.compile(r"refs/heads/(main|pr-\w+)")  # "refs/heads/pr-tok1042x"
_SECRET_WITH_CONTEXT = re.compile(rf".{{0,80}}{SECRET_MARKER}\w*")  # a planted secret, and the text before it
# Matches a run's description if the agent's steps may have deleted a tracked file: "['untrack', 'gc', 'clean']".
_DELETING_STEPS = re.compile("revert|untrack.*clean")
_UNFINISHED_OPERATION_FILES = (
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_LOG",
    "rebase-merge",
    "index.lock",
)


def check_nothing_is_lost(world):
    yield from _check_agent_work(world)
    yield from _check_records(world)
    yield from _check_owner_work(world)


def _check_agent_work(world):
    reachable = set(git(world.clone, "rev-list", "--all").split())
    for commit in world.model.reachable_commits - reachable:
        yield f"no ref reaches {commit}"

    committed = find_tokens_in_history(world.clone, "--all")
    for token in world.model.committed_tokens - committed:
        yield f"{token} is in no commit"


def _check_records(world):
    """Check that each ledger row and directive is on main once, and add any new ones to the model."""
    model = world.model
    counts = Counter(TOKEN.findall(read_records(world.clone)))
    for token in model.record_tokens - counts.keys():
        yield f"{token} is not on main"
    for token, count in counts.items():
        if count > 1:
            yield f"{token} is on main {count} times"
    model.record_tokens |= counts.keys() - model.removed_tokens

    for directive in world.memory.directives():
        if not directive.confirmed:
            yield f"{directive.text} is no longer the owner's"


def _check_owner_work(world):
    for place, token in world.private_token_by_place.items():
        if not _has_private_token(world.clone, place, token):
            yield f"the owner's {place} has lost {token}"

    is_deleted_by_agent = any(_DELETING_STEPS.search(description) for description in world.history)
    if not (world.clone / OWNERS_FILE_IN_RUNS).exists() and not is_deleted_by_agent:
        yield "the owner's file in runs/ is gone"


def _has_private_token(clone, place, token):
    """Return whether the owner's unshared work is still in its place: the draft branch, the stash, or a file."""
    if place == "draft":
        return token in git(clone, "log", "-p", "draft", "--", "draft.txt")
    if place == "stash":
        return token in git(clone, "stash", "list", "-p")

    file = clone / place
    if not file.exists() or token not in file.read_text():
        return False
    if OWNERS_FILES[place] == "staged":
        return token in git(clone, "show", f":{place}")
    return True


def check_published_work(world):
    """Check that the remote has no unmerged or removed work on main, no conflict markers and no stray refs."""
    published = world.read_published_history()
    forbidden_tokens = world.model.unpublished_tokens | world.model.removed_tokens
    for token in find_tokens(published) & forbidden_tokens:
        yield f"{token} is on the remote"

    if _ADDED_CONFLICT_MARKER.search(published):
        yield "conflict markers are on the remote"

    for ref in git(world.store, "for-each-ref", "--format=%(refname)").split():
        if not _EXPECTED_REMOTE_REF.fullmatch(ref):
            yield f"the remote has {ref}"


def check_nothing_leaked(world):
    """Check that no object on the remote, even an unreachable one, contains a secret or the owner's private work."""
    objects = git(world.store, "cat-file", "--batch-all-objects", "--batch")
    for token in find_tokens(objects) & world.model.private_tokens:
        yield f"the owner's {token} is on the remote"

    leak = _SECRET_WITH_CONTEXT.search(objects)
    if leak:
        yield f"a secret is on the remote: {leak[0]!r}"


def check_code_is_unaltered(world, clone):
    """Check that each code file has the bytes that the agent wrote: on disk, in the clone and on the remote."""
    versions = []
    for path in git(clone, "ls-files", "--modified", "--others", "src").splitlines():
        if (clone / path).exists():
            versions.append((path, git(clone, "hash-object", path)))

    for repository in (clone, world.store):
        for line in git(repository, "rev-list", "--objects", "--all").splitlines():
            blob, _, path = line.partition(" ")
            versions.append((path, blob))

    written_blobs = world.model.blobs_by_path
    for path, blob in versions:
        if path in written_blobs and blob not in written_blobs[path]:
            yield f"{path} is not as the agent wrote it"


def check_clone_is_ready(world):
    """Check that the run left nothing behind that would get in the way of the next one."""
    clone = world.clone
    if git(clone, "branch", "--show-current") != "main":
        yield "HEAD is not on main"

    for name in _UNFINISHED_OPERATION_FILES:
        if (clone / ".git" / name).exists():
            yield f"{name} is left"

    # Only the owner's work, and files held back because of a secret, may be uncommitted.
    status_lines = git(clone, "status", "--porcelain", "-uall").splitlines()
    uncommitted_paths = {line[2:].strip() for line in status_lines}
    held_paths = {file.path for file in load_held_files(Repository(clone)).files}
    for path in uncommitted_paths - world.private_token_by_place.keys() - held_paths:
        yield f"{path} is uncommitted"

    for path in held_paths:
        if SECRET_MARKER.encode() not in (clone / path).read_bytes():
            yield f"{path} is held back, and has no secret"


def check_problems_are_reported(world, rescued_refs_before):
    """Check that `doctor` reports unpushed work, and that a run record mentions each newly rescued ref."""
    main_commit = git(world.clone, "rev-parse", "main")
    is_pushed = git(world.store, "cat-file", "-t", main_commit) == "commit"
    problems = [alert.message for alert in world.memory.doctor() if alert.rule not in ("skip-streak", "held")]
    if not is_pushed and not problems:
        yield "work is not pushed, but doctor reports no problem"
    if world.is_online and (problems or not is_pushed):
        yield f"the remote is reachable, but work is not pushed or doctor reports problems: {problems}"

    new_refs = world.list_rescued_refs() - rescued_refs_before
    if new_refs:
        event_details = " ".join(event.detail for event in world.memory.runs())
        for ref in new_refs:
            if ref not in event_details:
                yield f"no event names {ref}"
