"""A memory's versions, traced as the commits of a repository are, but with no git and no disk."""

from datetime import UTC, datetime, timedelta

from support import bullets

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.history.database import EMPTY_STATE, LineageDatabase, StepRow
from gitmemory.core.history.differences import TrackedFile, find_changed_blobs, make_differ
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.tracer import Tracer

PATH = "MEMORY.md"
OTHERS = "## Shop\n" + bullets("The shop sells planners", "The owner lives in Porto") + "\n"
_START = datetime(2026, 6, 1, tzinfo=UTC)


class TextHistory:
    """One file along one line of commits. A commit's id is its number, as text."""

    def __init__(self, role=MEMORY):
        self._role = role
        self._files = [TrackedFile(role, (PATH,))]
        self._database = LineageDatabase(None, 0)
        self._tracer = Tracer(self._database, self._files)
        self._state = EMPTY_STATE
        self._texts = {}  # by commit, which also names the blob

    def save(self, text):
        """Commit the next version, and return the commit."""
        step = len(self._texts) + 1
        commit = str(step)
        self._texts[commit] = text
        row = StepRow(step, commit, (_START + timedelta(minutes=step)).isoformat(), "Agent", False, True, step)
        self._database.add_step(row)
        blobs = {PATH: commit}
        between = make_differ(lambda blob, path: self._texts[blob].encode())
        pairs = find_changed_blobs(self._files, self._state.blobs, blobs)
        self._state = self._tracer.trace_commit(row, [self._state], blobs, {PATH: between(pairs[PATH])})
        return commit

    def blame(self):
        return self._lineage.beliefs(PATH, self._role.read(self._texts[self._state.blobs[PATH]]))

    def belief(self, words):
        (found,) = [belief for belief in self.blame() if words.casefold() in belief.text.casefold()]
        return found

    def log(self):
        """Return every event, newest first."""
        return self._lineage.events(self._lineage.history())[::-1]

    def events(self, belief):
        """Return the kinds of a belief's events, and of those that were merged into it, oldest first."""
        ids = {belief.id, *self._lineage.merged_into(belief.id)}
        return [event.event for event in reversed(self.log()) if event.id in ids]

    @property
    def _lineage(self):
        return Lineage(self._database, len(self._texts), {PATH: self._role})


def origin(history, versions, words):
    """Return which of the versions are the `first_seen` and the `since` of the entry with these words."""
    commits = [history.save(OTHERS + version) for version in versions]
    belief = history.belief(words)
    return commits.index(belief.first_seen.commit), commits.index(belief.since.commit)


def section(title, *entries):
    return f"## {title}\n{bullets(*entries)}\n"


def table(title, *rows):
    width = rows[0].count("|") + 1
    head = f"| {' | '.join('ABCD'[:width])} |\n|{'---|' * width}\n"
    return f"## {title}\n{head}" + "".join(f"| {row} |\n" for row in rows)
