"""What the owner has taken back since the last run."""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.agent.alerts.alert import Alert, Situation
from gitmemory.core.base.names import UNDO_TRAILER, UNDONE
from gitmemory.core.git.commits import trailers
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.store.undone import lines_in
from gitmemory.core.text.words import shorten

_QUOTED = 8  # beliefs


def taken_back(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    for commit in (verdict.commit for verdict in situation.unseen if situation.is_owners(verdict.commit)):
        for value in trailers(commit.message, UNDO_TRAILER):
            name, _, reason = value.partition(": ")
            path = store.root.path(f"{UNDONE}/{name.split()[-1]}.md")
            claims = [marks_of(line).post_mortem.idea for line in lines_in(store.current.read(path))]
            quoted = "; ".join(f'"{shorten(claim, 160)}"' for claim in claims[:_QUOTED])
            more = f"; and {len(claims) - _QUOTED} more, in {path}" if claims[_QUOTED:] else ""
            text = f"The owner undid {name}" + f", because {shorten(reason, 300)}" * bool(reason)
            if claims:
                yield Alert("undo", f"{text}. Taken back: {quoted}{more}", "Do not act on them.", commit.date)
            else:
                yield Alert("undo", text, f"See `gitmemory show {commit.id[:8]}`.", commit.date)
