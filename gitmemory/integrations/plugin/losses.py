"""Find the entries that have disappeared from Claude Code's auto memory, and the commands that restore them.

An entry is one list item, table row or paragraph. One that was only reworded, merged or moved is not lost. The auto
memory consists of topic files and an index, MEMORY.md, whose lines link to them.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from gitmemory.core.check import changes
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.loss import exclude_surviving_entries, find_loss, format_line_ranges
from gitmemory.core.store.index import linked_files
from gitmemory.core.store.store import Store
from gitmemory.core.text.invisible import remove_invisible
from gitmemory.core.text.words import format_count, shorten
from gitmemory.integrations.plugin.folder import AutoMemory
from gitmemory.integrations.plugin.history import is_linked_to_history

_MAX_COMMITS = 50
_MAX_LISTED_LOSSES = 15
_MAX_QUOTE_CHARS = 80


def describe_losses(store: Store, memory: AutoMemory, last_reported_id: str) -> list[str]:
    """Return a line for each file that has lost entries since the given commit, with the command to restore them."""
    store = store.with_snapshot(store.head)
    repository = store.repository
    revisions = ["HEAD"]
    last_reported = None
    if last_reported_id and (commit_id := repository.find_commit(last_reported_id)):
        revisions.append(f"^{commit_id}")
        last_reported = list_commits(repository, "-1", commit_id, "--")[0]

    restore_command = _build_restore_command(memory)
    line_by_loss: dict[tuple[str, str], str] = {}
    for commit in list_commits(repository, f"-{_MAX_COMMITS}", *revisions, "--"):
        if len(commit.parents) != 1:
            continue
        for path, entries in _find_lost_entries(store, commit, last_reported):
            quote = shorten(remove_invisible(entries[0].labelled_text), _MAX_QUOTE_CHARS)
            description, restore_target = _describe_loss(store, commit, path, entries)
            command = shlex.join([*restore_command, restore_target])
            # If the same text was lost twice, report only the newer loss.
            line_by_loss.setdefault((path, quote), f'- {path} {description} ("{quote}"): `{command}`')

    lines = list(line_by_loss.values())[:_MAX_LISTED_LOSSES]
    if len(line_by_loss) > _MAX_LISTED_LOSSES:
        lines.append(f"- And {len(line_by_loss) - _MAX_LISTED_LOSSES} more, which `gitmemory --auto log` lists.")
    return lines


def _build_restore_command(memory: AutoMemory) -> list[str]:
    command = ["gitmemory", "-C", str(memory.folder)]
    if not is_linked_to_history(memory):
        command.append("--auto")
    return [*command, "restore"]


def _describe_loss(store: Store, commit: Commit, path: str, entries: Sequence[Entry]) -> tuple[str, str]:
    """Return what happened to a file, and the argument for `gitmemory restore` that undoes it."""
    old_version = f"{commit.parents[0][:12]}:{path}"
    if store.head.is_file(path):
        return f"lost {format_count(len(entries), 'entry')}", f"{old_version}:{format_line_ranges(entries)}"
    return "was deleted", old_version


def _find_lost_entries(
    store: Store, commit: Commit, last_reported: Commit | None
) -> Iterator[tuple[str, Sequence[Entry]]]:
    """Yield each file from which a commit removed entries that are still missing, with those entries."""
    change = changes.of_commit(store, commit, changes.history_before(store, commit))
    for file in change.files:
        if file.role is not MEMORY:
            continue

        lost = find_loss(change, file).entries
        if lost and last_reported and last_reported.parents == commit.parents:
            # This commit amends the one that was last reported, so skip the losses that were reported then.
            reported_version = store.read(file.path, MEMORY, store.snapshot_at(last_reported.id))
            texts_at_last_report = {entry.text for entry in reported_version.entries}
            lost = [entry for entry in lost if entry.text in texts_at_last_report]
        if not lost:
            continue

        still_missing = _select_still_missing(store, file.path, lost)
        if still_missing:
            yield file.path, still_missing


def _select_still_missing(store: Store, path: str, lost: Sequence[Entry]) -> list[Entry]:
    """Return the entries, out of those that were removed from `path`, that the memory does not have now."""
    index_path = store.require_path(MEMORY)
    documents = store.read_all(MEMORY)

    # Collect the files that the index links to, and all other entries. A link is only a pointer to a topic file, so
    # it does not count as a copy of any fact in that file.
    indexed_paths: set[str] = set()
    current_facts = []
    for document_path, document in documents.items():
        for entry in document.entries:
            targets = linked_files(index_path, entry.text) if document_path == index_path else []
            indexed_paths.update(targets)
            if not targets:
                current_facts.append(entry)

    # A removed link is missing only if its file still exists and the index no longer links to it.
    missing_links = []
    lost_facts = []
    for entry in lost:
        targets = linked_files(index_path, entry.text) if path == index_path else []
        if not targets:
            lost_facts.append(entry)
        elif any(target in documents and target not in indexed_paths for target in targets):
            missing_links.append(entry)

    missing_facts = exclude_surviving_entries(lost_facts, new=[], others=current_facts)
    return sorted(missing_links + missing_facts)
