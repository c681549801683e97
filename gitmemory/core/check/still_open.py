"""Whether the faults of a commit still stand, or were mended since."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from gitmemory.core.base.model import Finding, errors_in
from gitmemory.core.check import changes
from gitmemory.core.check.unreadable import readable, unreadable
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.rules import RULES, UNREADABLE, has_trait, judge
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import UNSPACED, content_words, plain

_SAME_EXCERPT = 0.7  # of the words; an entry that was touched up still has the fault that it had
_CUT_WORD = regex(rf"^…[^\s{UNSPACED}]*|(?<![^\s{UNSPACED}])[^\s{UNSPACED}]*…$")  # at either end of an excerpt


class CurrentFiles:
    """The files as they now are. A fault stands if the commit and all that followed it, as one change, have it too."""

    def __init__(self, store: Store, now: Snapshot) -> None:
        self._store, self._now = store, now
        self._lines: dict[str, set[frozenset[str]]] = {}

    def standing(
        self, commit: Commit, found: Sequence[Finding], watching: Callable[[Change], Change] = lambda change: change
    ) -> list[Finding]:
        """The findings of a commit that are not mended, at the lines where they now are."""
        store, found = self._store, [each for each in found if self._may_stand(each)]
        names = RULES if any(each.path == store.root.config for each in found) else {each.rule for each in found}
        rules = [rule for name, rule in RULES.items() if name in names]
        later = judge(watching(changes.since(store, commit, self._readable)), rules) if rules else []
        standing = []
        for finding in found:
            if finding.rule == UNREADABLE:
                if any(other.path == finding.path for other in unreadable(store, self._now, [])):
                    standing.append(finding)
            elif finding.path == store.root.config and errors_in(
                later
            ):  # putting it back does not undo what it let through
                standing.append(finding)
            elif same := next((other for other in later if _is_same_finding(finding, other)), None):
                standing.append(replace(finding, line=same.line, related=same.related))
            elif has_trait(finding, Trait.LOSS) and not finding.excerpt and self._is_nothing_back(commit, finding.path):
                standing.append(finding)  # seen as one change, later entries can make a loss pass for a log that rolls
        return standing

    @cached_property
    def _readable(self) -> Snapshot:
        return readable(self._store, self._now)

    def _may_stand(self, found: Finding) -> bool:
        """Most old faults went with their entries. If no line is like the excerpt, no rule need be asked."""
        if not has_trait(found, Trait.QUOTES_ITS_LINE):
            return True
        if found.path not in self._lines:
            text = decode_old(self._readable.read(found.path) or b"")
            self._lines[found.path] = {*map(content_words, Document(text).masked_lines)}
        words, lines = _whole_words(found.excerpt), self._lines[found.path]
        return not (words and lines) or max(len(words & line) for line in lines) > _SAME_EXCERPT * len(words)

    def _is_nothing_back(self, commit: Commit, path: str) -> bool:
        """Whether all the entries that the commit took out of a file are still gone."""
        then, before = self._store.at(commit.id), self._store.at("".join(commit.parents[:1]) or None)
        role = self._store.layout_of(before).reader_of(path)
        old, left, present = (
            {plain(entry.text) for entry in role.readable(role.read(decode_old(snapshot.read(path) or b"")))}
            for snapshot in (before, then, self._now)
        )
        return (old - left).isdisjoint(present)


def _is_same_finding(then: Finding, now: Finding) -> bool:
    if (then.rule, then.path) != (now.rule, now.path):
        return False
    if then.excerpt == now.excerpt or has_trait(now, Trait.OF_WHOLE_FILE):
        return True
    if then.message != now.message:
        return False
    words, later = _whole_words(then.excerpt), _whole_words(now.excerpt)
    return len(words & later) > _SAME_EXCERPT * len(words | later)


def _whole_words(excerpt: str) -> frozenset[str]:
    return content_words(_CUT_WORD.sub("", excerpt))
