"""What has vanished from the auto memory since a session was last told, and the command that brings it back."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from gitmemory.core.check import changes
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import Commit, commits
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.loss import as_ranges, lost_from, not_carried
from gitmemory.core.store.index import linked_files
from gitmemory.core.store.store import Store
from gitmemory.core.text.invisible import without_hidden
from gitmemory.core.text.words import counted, shorten
from gitmemory.integrations.plugin.folder import AutoMemory
from gitmemory.integrations.plugin.history import is_pointed_to

_MOST_COMMITS, _MOST_TOLD = 50, 15


def losses(store: Store, memory: AutoMemory, told: str) -> list[str]:
    """A line for each file. What was reworded, merged or moved is not lost."""
    store = store.with_current(store.head)
    since = store.repository.find(told) if told else None
    made = commits(store.repository, f"-{_MOST_COMMITS}", "HEAD", *([f"^{since}"] if since else []), "--")
    heard = commits(store.repository, "-1", since, "--")[0] if since else None
    command = ["gitmemory", "-C", str(memory.folder), *([] if is_pointed_to(memory) else ["--auto"]), "restore"]
    lines: dict[tuple[str, str], str] = {}
    for commit in (each for each in made if len(each.parents) == 1):
        for path, lost in _lost_in(store, commit, heard):
            place, words = f"{commit.parents[0][:12]}:{path}", shorten(without_hidden(lost[0].labelled_text), 80)
            if store.head.is_file(path):
                what, place = f"lost {counted(len(lost), 'entry')}", f"{place}:{as_ranges(lost)}"
            else:
                what = "was deleted"
            lines.setdefault((path, words), f'- {path} {what} ("{words}"): `{shlex.join([*command, place])}`')
    more = [f"- And {len(lines) - _MOST_TOLD} more, which `gitmemory --auto log` lists."] * (len(lines) > _MOST_TOLD)
    return [*lines.values()][:_MOST_TOLD] + more


def _lost_in(store: Store, commit: Commit, heard: Commit | None) -> Iterator[tuple[str, Sequence[Entry]]]:
    change = changes.of_commit(store, commit, changes.history_before(store, commit))
    for file in (each for each in change.files if each.role is MEMORY):
        lost = lost_from(change, file).entries
        if lost and heard and heard.parents == commit.parents:  # a session has added to a commit that was told
            had = {entry.text for entry in store.read(file.path, MEMORY, store.at(heard.id)).entries}
            lost = [entry for entry in lost if entry.text in had]
        if lost := lost and _still_missing(store, file.path, lost):
            yield file.path, lost


def _still_missing(store: Store, path: str, lost: Sequence[Entry]) -> list[Entry]:
    """A line of the index is missed while its file is there and unlisted. It never stands in for that file."""
    index, documents = store.path_of(MEMORY), store.documents(MEMORY)
    links = {entry: linked_files(index, entry.text) for entry in (*documents[index].entries, *lost)}
    listed = {linked for entry in documents[index].entries for linked in links[entry]}
    lines = [entry for entry in lost if path == index and links[entry]]
    unlisted = [line for line in lines if any(each in documents and each not in listed for each in links[line])]
    facts = [entry for name, each in documents.items() for entry in each.entries if name != index or not links[entry]]
    return sorted([*unlisted, *not_carried([entry for entry in lost if entry not in lines], [], facts)])
