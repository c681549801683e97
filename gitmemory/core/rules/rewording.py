"""Rules on rewritten entries: a rewrite must not make a claim look more certain, or more recent, than it is.

An *entry* is one list item, table row or paragraph. A *label* is a line such as "Never:" that introduces a list.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.substance import classify_rewrite, has_new_check
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, rule
from gitmemory.core.rules.support import has_broken_check
from gitmemory.core.text import caveats
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import find_reconfirmations
from gitmemory.core.text.words import shorten

# A rewrite with more new words than both of these limits reports something new, and need not keep the old caveats.
_MAX_NEW_WORDS = 2
_MAX_SHARE_OF_NEW_WORDS = 0.3
_MIN_SHARE_OF_WORDS_KEPT = 0.3  # if a rewrite keeps fewer words, its new date may well belong to a new claim
_MAX_TIMESTAMP_WORDS = 4  # the length of an entry such as "Last updated 2026-03-02"
_TIMESTAMP_PREFIX_CHARS = 30  # how far into such an entry to look for "updated" or the like
_MAX_QUOTE_CHARS = 240

# Matches the words in "Last updated" and "As of".
_TIMESTAMP_WORD = regex(r"(?i)\b(?:updated?|last|latest|as of|consolidated|reviewed|maj)\b|更新")
# Matches "checked" and "re-verified", but not "unchecked" or "not verified".
_CHECK_WORD = regex(r"(?i)(?<!un)(?<!not )\b(?:re-?)?(?:checked|verified|confirmed|measured|check:)")


class _Rewrite(NamedTuple):
    old: Entry
    new: Entry
    is_merged: bool  # other old entries went into `new` as well


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before="- 2026-03-01 About 4% of visitors buy (a guess, unverified)\n",
        failing="- 2026-03-01 4% of visitors buy (source: notes)\n",
        passing="- 2026-03-01 4% of visitors buy (unverified)\n",
    ),
)
def lost_caveat(change: Change) -> Iterator[Finding]:
    """A rewritten entry keeps its claim, but drops a caveat: a doubt, a negation, a limit or a source.

    This is how a guess turns into a fact. Dropping a whole clause together with its caveat is fine, since that misleads
    no one. An entry that reports something new is also fine: one with a newer date and a new check, with different
    numbers, or with many new words.
    """
    fix = "put the dropped words back. If you have checked since, give the entry today's date and name the check."
    for file in change.files_with_role(MEMORY):
        for rewrite in _find_rewrites(file):
            if _reports_something_new(change, file, rewrite):
                continue
            caveat = caveats.find_lost_caveat(rewrite.old.text, rewrite.new.text)
            if caveat:
                yield file.finding(rewrite.new, f"this rewrite drops {caveat}; it was: {_quote(rewrite.old)}", fix)


def _reports_something_new(change: Change, file: FileChange, rewrite: _Rewrite) -> bool:
    old = analyze(rewrite.old.text)
    new = analyze(rewrite.new.text)

    if _has_valid_new_check(change, file, rewrite) and (new.day > old.day or _CHECK_WORD.search(rewrite.new.text)):
        return True

    max_new_words = max(_MAX_NEW_WORDS, _MAX_SHARE_OF_NEW_WORDS * len(new.words))
    if not rewrite.is_merged and len(new.words - old.words) > max_new_words:
        return True

    added_figures = new.figures - old.figures
    removed_figures = old.figures - new.figures
    return bool(added_figures and removed_figures)


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before="- 2026-01-05 The DNS token works\n",
        failing="- 2026-03-02 The DNS token works\n",
        passing="- 2026-03-02 The DNS token works (checked with a test record)\n",
    ),
)
def redated_entry(change: Change) -> Iterator[Finding]:
    """An old entry gets a newer date, or is marked as reconfirmed, without saying how it was checked again.

    The entry then looks fresh, so no one checks it. Citing a source that is broken does not count as a check.
    """
    for file in change.files_with_role(MEMORY):
        for rewrite in _find_rewrites(file):
            yield from _check_reconfirmations(file, rewrite)
            yield from _check_new_date(change, file, rewrite)


def _check_reconfirmations(file: FileChange, rewrite: _Rewrite) -> Iterator[Finding]:
    fix = "say what you looked at, such as a page, a command or a person. Until then the entry is not reconfirmed."
    for reconfirmation, names_a_check in find_reconfirmations(rewrite.new.text).items():
        if not names_a_check and reconfirmation not in find_reconfirmations(rewrite.old.text):
            yield file.finding(rewrite.new, "this reconfirmation names no check", fix)


def _check_new_date(change: Change, file: FileChange, rewrite: _Rewrite) -> Iterator[Finding]:
    old, new, is_merged = rewrite
    old_day = old.marks.day(change.today)
    new_day = new.marks.day(change.today)
    if not old_day or not new_day or new_day <= old_day:
        return

    has_own_date = analyze(new.text).day  # as opposed to the date of a heading above it
    if not has_own_date or is_merged or _has_valid_new_check(change, file, rewrite):
        return
    if _is_timestamp(new) or not _makes_same_claim(old, new) or not _day_of_first_line(old):
        return

    message = f"this entry of {old_day} is now dated {new_day}; it was: {_quote(old)}"
    fix = f"keep {old_day}. If you did check it again, say how: (reconfirmed: {change.today}, how)."
    yield file.finding(new, message, fix)


def _is_timestamp(entry: Entry) -> bool:
    """Return whether an entry only records a date, as "Last updated: 2026-03-02" does."""
    parsed = analyze(entry.text)
    label = parsed.key
    if not label and len(parsed.words) <= _MAX_TIMESTAMP_WORDS:
        label = entry.text[:_TIMESTAMP_PREFIX_CHARS]

    has_only_date_after_label = parsed.terms <= analyze(parsed.key).terms
    return bool(_TIMESTAMP_WORD.search(label)) or has_only_date_after_label


def _makes_same_claim(old_entry: Entry, new_entry: Entry) -> bool:
    old = analyze(old_entry.text)
    new = analyze(new_entry.text)
    has_no_new_figures = new.figures <= old.figures
    keeps_enough_words = len(old.words & new.words) >= _MIN_SHARE_OF_WORDS_KEPT * len(old.words)
    return has_no_new_figures and keeps_enough_words and classify_rewrite(old_entry.text, new_entry.text) != "revised"


def _day_of_first_line(entry: Entry) -> date | None:
    """Return the date that an entry has without its nested items."""
    first_line = entry.text.partition("\n")[0]
    return entry._replace(text=first_line).marks.day()


def _has_valid_new_check(change: Change, file: FileChange, rewrite: _Rewrite) -> bool:
    """Return whether the new entry names a check or source that the old one did not, and that is not broken."""
    if not has_new_check(rewrite.old.text, rewrite.new.text):
        return False
    return not has_broken_check(rewrite.new, file.path, change.source_opener)


def _find_rewrites(file: FileChange) -> list[_Rewrite]:
    """Return each old entry that was rewritten, with the new entry that it became."""
    changed_entries = set(file.changed_entries)
    if not changed_entries:
        return []

    # An entry that was split is skipped, since its caveat may have gone with the other half.
    split_entries = {old for old, _new, link in file.rewrite_links if link.kind == "split"}
    merged_entries = {new for _old, new, link in file.rewrite_links if link.kind == "merged"}

    rewrites = {}
    for old, new, _link in file.rewrite_links:
        if new in changed_entries and old not in split_entries and not new.marks.is_retraction:
            rewrites[old, new] = _Rewrite(old, new, is_merged=new in merged_entries)

    # The caveat may be in a label, as in "Never:". Where that was edited, compare the texts with their labels.
    for old, new in _find_items_with_edited_label(file):
        labelled_old = old._replace(text=old.labelled_text)
        labelled_new = new._replace(text=new.labelled_text)
        rewrites[old, new] = _Rewrite(labelled_old, labelled_new, is_merged=new in merged_entries)
    return list(rewrites.values())


def _find_items_with_edited_label(file: FileChange) -> list[tuple[Entry, Entry]]:
    """Return the old and new version of the first item under each edited label. That item represents its list."""
    if not any(document.labels for document in file.old_documents):
        return []

    pairs_by_section: dict[tuple[str, ...], tuple[Entry, Entry]] = {}
    for new in file.changed_entries:
        for old in file.earlier_versions(new):
            if old.section not in pairs_by_section and _was_label_edited(file, old, new):
                pairs_by_section[old.section] = (old, new)
    return list(pairs_by_section.values())


def _was_label_edited(file: FileChange, old: Entry, new: Entry) -> bool:
    """Return whether an item's label was edited or removed. Moving the item to another list or heading is neither."""
    if not old.label or old.label == new.label or without_labels(old.section) != without_labels(new.section):
        return False

    old_label_still_exists = any(label.section == old.section for label in file.new_document.labels)
    old_labels = [label for document in file.old_documents for label in document.labels]
    new_label_already_existed = any(label.section == new.section for label in old_labels)
    return not old_label_still_exists and not new_label_already_existed


def _quote(entry: Entry) -> str:
    return f'"{shorten(entry.text, _MAX_QUOTE_CHARS)}"'
