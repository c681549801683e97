"""Work out which ids the entries of a commit and of its ancestors have had, without tracing their lineage.

Every id is a hash of an entry as some commit added it, and of how often the same entry had been added before. So it is
enough to know which commits added which entries.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from gitmemory.core.formats.role import Role
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.history.differences import keys_of
from gitmemory.core.history.ids import id_from_seed, id_of_first_addition, make_seed
from gitmemory.core.markdown.declarations import read_cited_wordings
from gitmemory.core.markdown.limits import decode_leniently


def iter_ids_in_file(snapshot: Snapshot, path: str, role: Role) -> Iterator[str]:
    """Yield the ids that a file records, and those that its entries have if they are new."""
    text = decode_leniently(snapshot.read(path) or b"")
    for cited_id, _wording in read_cited_wordings(text):
        yield cited_id
    for key in keys_of(role.read(text), role):
        yield id_of_first_addition(path, key)


class AddedIds:
    """The ids that one file's entries got in any commit, from each (entry hash, commit) that added an entry."""

    def __init__(self, additions: Iterable[tuple[int, str]]) -> None:
        commits_by_hash = defaultdict(list)
        for entry_hash, commit in additions:
            commits_by_hash[entry_hash].append(commit)

        self._origins: dict[str, tuple[int, list[str]]] = {}
        for entry_hash, commits in commits_by_hash.items():
            # The last of these ids is for the commit being checked, which may add the entry once more.
            for earlier_additions in range(len(commits) + 1):
                self._origins[id_from_seed(make_seed(entry_hash, earlier_additions))] = (earlier_additions, commits)

    def has(self, belief_id: str, is_ancestor: Callable[[str], bool]) -> bool:
        """Return whether the id can come from the ancestors. Other commits must not change the answer."""
        if belief_id not in self._origins:
            return False
        earlier_additions, commits = self._origins[belief_id]
        ancestors = [commit for commit in commits if is_ancestor(commit)]
        return len(ancestors) >= max(1, earlier_additions)
