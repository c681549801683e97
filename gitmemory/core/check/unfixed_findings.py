"""Work out which of an old commit's findings still apply, and which were fixed by later changes.

The commit and everything after it are checked as a single change. A finding is still open if that change has it too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.check import changes
from gitmemory.core.check.unreadable import check_readability, replace_unreadable_files
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.rules import RULES, UNREADABLE, check_change, has_trait
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.rule import Rule, Trait
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import UNSPACED_SCRIPTS, content_words, strip_formatting

# Two excerpts that share more than this fraction of their words are of the same entry, perhaps lightly edited.
_MIN_SHARED_WORDS = 0.7
# A word that was cut off at either end of an excerpt, as in "…enue rose in Mar…".
_TRUNCATED_WORD = regex(rf"^…[^\s{UNSPACED_SCRIPTS}]*|(?<![^\s{UNSPACED_SCRIPTS}])[^\s{UNSPACED_SCRIPTS}]*…$")


class CurrentFiles:
    """The latest version of the files, against which the findings of older commits are checked again."""

    def __init__(self, store: Store, current: Snapshot) -> None:
        self._store = store
        self._current = current
        self._line_words_by_path: dict[str, set[frozenset[str]]] = {}

    def find_unfixed(
        self,
        commit: Commit,
        findings: Sequence[Finding],
        wrap_change: Callable[[Change], Change] = lambda change: change,
    ) -> list[Finding]:
        """Return the findings of a commit that are not fixed yet, with their current line numbers.

        `wrap_change` is applied to the change before the rules see it.
        """
        candidates = [finding for finding in findings if self._may_be_unfixed(finding)]

        current_findings: list[Finding] = []
        if rules := self._select_rules(candidates):
            change = changes.of_commit_and_later(self._store, commit, self._readable_files)
            current_findings = check_change(wrap_change(change), rules)

        unfixed = []
        for candidate in candidates:
            if finding := self._update_finding(commit, candidate, current_findings):
                unfixed.append(finding)
        return unfixed

    @cached_property
    def _readable_files(self) -> Snapshot:
        return replace_unreadable_files(self._store, self._current)

    def _may_be_unfixed(self, finding: Finding) -> bool:
        """Return False if no line of the file resembles the finding's excerpt any more.

        This shortcut avoids running the rules for most old findings, whose entries are long gone.
        """
        if not has_trait(finding, Trait.QUOTES_ITS_LINE):
            return True

        words_of_lines = self._read_words_of_lines(finding.path)
        excerpt_words = _whole_words(finding.excerpt)
        if not excerpt_words or not words_of_lines:
            return True
        most_shared = max(len(excerpt_words & line_words) for line_words in words_of_lines)
        return most_shared > _MIN_SHARED_WORDS * len(excerpt_words)

    def _read_words_of_lines(self, path: str) -> set[frozenset[str]]:
        if path not in self._line_words_by_path:
            document = Document(decode_leniently(self._readable_files.read(path) or b""))
            self._line_words_by_path[path] = {content_words(line) for line in document.masked_lines}
        return self._line_words_by_path[path]

    def _select_rules(self, findings: Sequence[Finding]) -> list[Rule]:
        """Return the rules that reported these findings, or all rules if a finding is about the config."""
        if any(finding.path == self._store.root.config_path for finding in findings):
            return list(RULES.values())
        rule_names = {finding.rule for finding in findings}
        return [rule for name, rule in RULES.items() if name in rule_names]

    def _update_finding(self, commit: Commit, old: Finding, current_findings: list[Finding]) -> Finding | None:
        """Return an old finding with its current position, or None if it was fixed."""
        if old.rule == UNREADABLE:
            unreadable_paths = [finding.path for finding in check_readability(self._store, self._current, [])]
            return old if old.path in unreadable_paths else None

        # Restoring the config does not undo the errors that the changed config let through.
        if old.path == self._store.root.config_path and only_errors(current_findings):
            return old

        for current in current_findings:
            if _is_same_finding(old, current):
                return replace(old, line=current.line, related=current.related)

        # In the combined change, entries added later can make a loss look like a log that drops its oldest lines.
        if has_trait(old, Trait.LOSS) and not old.excerpt and self._are_removed_entries_still_gone(commit, old.path):
            return old
        return None

    def _are_removed_entries_still_gone(self, commit: Commit, path: str) -> bool:
        """Return whether none of the entries that the commit removed from a file has been restored."""
        before = self._store.snapshot_at(commit.parents[0] if commit.parents else None)
        after = self._store.snapshot_at(commit.id)
        role = self._store.layout_of(before).role_for_parsing(path)

        def read_entry_texts(snapshot: Snapshot) -> set[str]:
            document = role.read(decode_leniently(snapshot.read(path) or b""))
            return {strip_formatting(entry.text) for entry in role.recognized_entries(document)}

        removed = read_entry_texts(before) - read_entry_texts(after)
        return removed.isdisjoint(read_entry_texts(self._current))


def _is_same_finding(old: Finding, new: Finding) -> bool:
    if old.rule != new.rule or old.path != new.path:
        return False
    if old.excerpt == new.excerpt or has_trait(new, Trait.ABOUT_WHOLE_FILE):
        return True
    if old.message != new.message:
        return False

    old_words = _whole_words(old.excerpt)
    new_words = _whole_words(new.excerpt)
    return len(old_words & new_words) > _MIN_SHARED_WORDS * len(old_words | new_words)


def _whole_words(excerpt: str) -> frozenset[str]:
    return content_words(_TRUNCATED_WORD.sub("", excerpt))
