"""Say what the last note is about, and quote the few entries that tell a new session most."""

from __future__ import annotations

from pathlib import PurePosixPath

from gitmemory.agent.brief.selection import is_aside, is_record_detail, is_warning_title
from gitmemory.agent.brief.tags import TaggedText, Tagger
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.store.handover import CurrentNote
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

_MAX_QUOTES = 3
_MAX_QUOTE_CHARS = 200
_MAX_TOPICS = 4
_MAX_TOPIC_CHARS = 70

_CHAT_TURN = regex(r"(?m)^assistant: ")
# All of "Cron: `nightly` (b307ebec)": a label, a name in backticks, and a word with a digit
_NOT_PROSE = regex(r"^[^:\n]{1,30}:|`[^`\s]*`|\b[^\W\d]*\d\w*")
_WORD = regex(r"[^\W\d_]{3}")


def outline_note(note: CurrentNote, tagger: Tagger) -> list[str | TaggedText]:
    """Return a line that names the note, followed by quotes from it. Return nothing for an empty note.

    A day's diary, whose name is only a date, is quoted from the start of its last topic, since a topic tends to end
    in afterthoughts. A hand-over or a report on one subject is quoted from its start. The start of a warning comes
    before either.
    """
    entries = [entry for entry in NOTES.live_entries(note.document) if _has_substance(entry)]
    if not entries:
        return []
    if _CHAT_TURN.search(note.document.text):
        return [f"{note.path} is the transcript of a chat."]

    depth = 1 if note.document.has_title else 0
    entries_by_topic: dict[str, list[Entry]] = {}
    for entry in entries:
        for topic in without_labels(entry.section)[depth : depth + 1]:
            entries_by_topic.setdefault(topic, []).append(entry)
    topics = list(entries_by_topic)

    heading = note.path
    if _WORD.search(PurePosixPath(note.path).stem):
        if depth and entries[0].section:
            heading += f": {shorten(entries[0].section[0], _MAX_TOPIC_CHARS)}"
        # Above the first topic, a "Key: value" line is part of the letterhead.
        quoted = [entry for entry in entries if not (topics and entry.marks.key and len(entry.section) <= depth)]
    elif topics:
        heading += f" covers: {'; '.join(shorten(topic, _MAX_TOPIC_CHARS) for topic in topics[-_MAX_TOPICS:])}"
        quoted = _choose_last_topic(list(entries_by_topic.values()))
    else:
        heading += " ends with:"
        quoted = entries[-_MAX_QUOTES:]

    warnings = [entry for entry in entries if any(map(is_warning_title, entry.section[depth:]))]
    chosen = list(dict.fromkeys(warnings[:1] + quoted))[:_MAX_QUOTES]
    quotes = zip(chosen, _quote(chosen, depth), strict=True)
    return [heading, *(tagger.mark(note.path, entry.line, quote) for entry, quote in quotes)]


def _choose_last_topic(topics: list[list[Entry]]) -> list[Entry]:
    """Return the last topic that has words, and not only labels with ids or names, like a footer."""
    for entries in reversed(topics):
        if any(_WORD.search(_NOT_PROSE.sub("", entry.text)) for entry in entries):
            return entries
    return topics[-1]


def _has_substance(entry: Entry) -> bool:
    return not (entry.marks.is_filler or is_record_detail(entry) or is_aside(entry))


def _quote(entries: list[Entry], depth: int) -> list[str]:
    """Return the start of each entry. The first one under each heading comes with that heading."""
    quotes = []
    previous_titles: tuple[str, ...] = ()
    for entry in entries:
        titles = without_labels(entry.section)[depth:]
        text = shorten(entry.labelled_text, _MAX_QUOTE_CHARS)
        if titles and titles != previous_titles:
            text = f"{shorten(titles[-1], _MAX_TOPIC_CHARS)} › {text}"
        quotes.append(text)
        previous_titles = titles
    return quotes
