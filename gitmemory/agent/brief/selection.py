"""Recognize the entries that the brief gives a special place: rules, finished work, record details and corrections."""

from __future__ import annotations

from gitmemory.core.beliefs.importance import RankedBelief
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import is_rule_or_preference, kind_named_by_key, topic_of, without_file_title
from gitmemory.core.markdown.tasks import CHECKBOX
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.similar_entries import comparable_words
from gitmemory.core.matching.substance import contradicts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import stem

_MIN_SHARED_WORDS = 2
_MIN_SHARED_FRACTION = 0.4  # of the words of each of the two entries
_OPENING_WORDS = 3
_MAX_TITLE_CHARS = 70  # a longer title is a sentence, which may merely mention a rule

# A title such as "Never do", "Don'ts" or "Hard limits"
_PROHIBITION = regex(
    r"(?i)\b(?:never|don['’]?ts?|do not|forbidden|prohibit\w+|guardrails|red lines|hard limits|boundaries"
    r"|нельзя|никогда|запрет\w*|правила|jamais|interdi\w+|niemals|verbot\w*|nunca|prohibid\w+|proibid\w+|regras)\b"
    r"|禁止|严禁|红线|铁律|ルール|금지|규칙"
)
# "Never expires" describes something, whereas "Never bypass" forbids it.
_DESCRIPTIVE_NEVER = regex(r"(?i)\bnever \w+[^\Wsua]s\b")
_ASIDE = regex(r"\*[^*]+\*|_[^_]+_")
# "**Session 2026-03-02 (prices):** ...", but not a fact that merely starts with its date
_DATED_TITLE = regex(r"[*_]{0,2}[^\W\d_]+ \(?\d{4}-\d\d-\d\d")
# "**Author:** Ann", "Date: 2026-03-02" or "Status: ✅ Approved", but not "Status: blocked"
_RECORD_DETAIL = regex(
    r"(?i)[*_]{0,2}(?:"
    r"(?:authors?|date|timestamp|deciders|reviewers?|(?:\w+ed )?by|last updated)[*_]{0,2}:.{0,80}$"
    r"|(?:issue|pr|pull request|ticket)s?[*_]{0,2}:[\W\d]*$"
    r"|status[*_]{0,2}:\W*(?:approved|accepted|adopted|proposed|implemented|documented|validated|merged|completed?|done)\b"
    r")"
)
# "Context" or "**Alternatives considered:**", but not "Context window"
_BACKGROUND_TITLE = regex(
    r"(?i)\W*(?:context|background|problem|rationale|why|consequences|impact|implementation|alternatives?"
    r"|files)(?: (?:considered|details|notes|changed|modified))?(?: \(.*)?\W*$"
)
# "broken" in "The token is broken"
_FAILURE = regex(r"(?i)\b(?:broken|fail(?:s|ed|ing)|blocked|revoked|expired|is down|no longer)\b")
# "Critical warnings" or "Safety"
_WARNING_TITLE = regex(r"(?i)^\W*(?:critical\W*$|(?:critical |important )?(?:warnings?|safety|gotchas)\b)")
# Claude Code keeps each correction by the user in such a file, and links to it from the memory.
_FEEDBACK_LINK = regex(r"\]\(feedback[-_]")
# "Done" or "Completed build slices"
_DONE_TITLE = regex(r"(?i)\W*(?:recently )?(?:done|completed|finished|shipped|resolved|已完成)\b")
# "`make proofs`" or the target of "[Proofs](proofs.md)", at the start of an entry
_OPENING_NAME = regex(r"[^\w`\[]*(?:`([^`]+)`|\[[^\]]+\]\(([^)]+)\))")


def is_standing_rule(entry: Entry) -> bool:
    """Return whether an entry is a rule or a prohibition, and not a session's report that happens to mention one."""
    if is_session_report(entry) and not _WARNING_TITLE.match("".join(entry.section[-1:])):
        return False
    return _is_filed_as_rule(entry) or is_rule_or_preference(entry.text, ())


def rate_rule(entry: Entry) -> int:
    """Weigh the signs that a rule matters: it is pinned, is filed as a rule, is worded as one, or forbids something.

    A "must" or a "prefers" is common in any description, so that alone counts for nothing.
    """
    wording = _DESCRIPTIVE_NEVER.sub("", entry.text)
    forbids = any(_PROHIBITION.search(text) for text in (wording, *_short_titles(entry)[-1:]))
    weight = sum((entry.marks.is_pinned, _is_filed_as_rule(entry), forbids))
    if weight and is_rule_or_preference(wording, ()):
        weight += 1
    return weight


def _is_filed_as_rule(entry: Entry) -> bool:
    titles = _short_titles(entry)
    if is_rule_or_preference("", titles) or _FEEDBACK_LINK.search(entry.text):
        return True
    return any(_PROHIBITION.search(title) or _WARNING_TITLE.match(title) for title in without_file_title(titles))


def _short_titles(entry: Entry) -> tuple[str, ...]:
    """Return the titles above an entry, with "" in place of each long one."""
    return tuple(title if len(title) <= _MAX_TITLE_CHARS else "" for title in entry.section)


def is_done(entry: Entry) -> bool:
    """Return whether an entry is finished work: a ticked box, or an item under a title such as "Done"."""
    if entry.marks.is_pinned:
        return False
    if CHECKBOX.match(entry.text):
        return entry.marks.task.status == "done"
    return any(_DONE_TITLE.match(title) for title in entry.section[-1:]) and not is_standing_rule(entry)


def is_session_report(entry: Entry) -> bool:
    """Return whether an entry is under a dated heading, or has a dated title of its own."""
    return topic_of(entry.section) != entry.section or bool(_DATED_TITLE.match(entry.text))


def is_record_detail(entry: Entry) -> bool:
    """Return whether an entry only gives the author, date or approval of the record that it is part of."""
    return bool(entry.section) and not entry.marks.is_pinned and bool(_RECORD_DETAIL.match(entry.text))


def is_aside(entry: Entry) -> bool:
    """Return whether an entry is all in italics, like a footer or a template's hint on how to fill it in."""
    return bool(_ASIDE.fullmatch(entry.text))


def is_background(entry: Entry) -> bool:
    """Return whether an entry gives the context, reasons or consequences of a decision, and not the decision itself."""
    return any(_BACKGROUND_TITLE.match(title) for title in (entry.marks.key, *without_file_title(entry.section)))


def with_newest_correction(rating: RankedBelief) -> RankedBelief:
    """Keep at most one of the similar later entries: the newest that changes the belief's value or status."""
    newest = rating.belief
    for later in rating.corrections:
        if _corrects(rating.belief, later) or _corrects(newest, later):
            newest = later
    return rating._replace(corrections=[] if newest is rating.belief else [newest])


def _corrects(belief: LiveBelief, later: LiveBelief) -> bool:
    """Return whether a later entry has the same subject as a belief, and another value or status."""
    old = analyze(belief.entry.text)
    new = analyze(later.entry.text)
    if not _may_share_subject(belief, later) or old.serial != new.serial:
        return False
    if is_done(belief.entry) or _open_with_different_names(belief.entry, later.entry):
        return False
    if old.key and new.key:
        is_value_replaced = bool(old.terms - new.terms) and bool(new.terms - old.terms)
        return old.key == new.key and is_value_replaced

    shared_opening = _opening_words(old) & _opening_words(new)
    if len(shared_opening) < _MIN_SHARED_WORDS:
        return False
    if set(_FAILURE.findall(old.claim.lower())) != set(_FAILURE.findall(new.claim.lower())):
        return True
    # Two long texts nearly always differ in some name or figure, so they must otherwise say much the same.
    return _share_enough_words(belief, later) and contradicts(old, new)


def _open_with_different_names(entry: Entry, other: Entry) -> bool:
    """Return whether each entry starts by naming its own file, command or link, as the lines of an index do."""
    name = _OPENING_NAME.match(entry.text)
    other_name = _OPENING_NAME.match(other.text)
    return bool(name and other_name and name.groups() != other_name.groups())


def _opening_words(text: AnalyzedText) -> set[str]:
    """Return the stems of the first few content words, which usually name the subject."""
    stems = [stem(token) for token in text.tokens if stem(token) in text.words and not kind_named_by_key(token)]
    return set(stems[:_OPENING_WORDS])


def _may_share_subject(belief: LiveBelief, later: LiveBelief) -> bool:
    """Return whether two similar entries may be about one thing. Under two subjects, a rare word is not enough."""
    subject = without_file_title(belief.context.titles)
    later_subject = without_file_title(later.context.titles)
    if not subject or not later_subject or subject == later_subject:
        return True

    key = belief.entry.marks.key.lower()
    if key and key == later.entry.marks.key.lower():  # such as the "Status" of another decision
        return False
    return _share_enough_words(belief, later)


def _share_enough_words(belief: LiveBelief, later: LiveBelief) -> bool:
    words = comparable_words(belief.entry.text)
    later_words = comparable_words(later.entry.text)
    needed = max(_MIN_SHARED_WORDS, _MIN_SHARED_FRACTION * max(len(words), len(later_words)))
    return len(words & later_words) >= needed
