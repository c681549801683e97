"""Tell a later entry that corrects a belief from one that is only similar to it.

A correction has the same subject, and a changed value or status. Most similar entries are restatements, or the next
report in a series, so a pair that is in doubt is left alone.
"""

from __future__ import annotations

from gitmemory.agent.brief.selection import is_background, is_done, is_record_detail, is_session_report
from gitmemory.core.beliefs.importance import RankedBelief
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import kind_named_by_key, without_file_title
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.substance import contradicts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import stem

_SUBJECT_WORDS = 3
_MIN_SHARED_WORDS = 2
_MIN_SHARED_FRACTION = 0.4  # of the words of the older entry
_MAX_REPLACED_TERMS = 2
_MAX_STATEMENT_TERMS = 16  # a longer sentence says several things, and any two of them differ somewhere

# The end of "It is broken." or "已完成。", but not the dot in "v1.2"
_SENTENCE_END = regex(r"(?<=[^\W\d_]{2}|.[`)])[.!?][*_]*\s|。|\n")
# "broken" in "The token is broken"
_FAILURE = regex(r"(?i)\b(?:broken|failing|blocked|suspended|on hold|is down|out of stock|unavailable)\b")
# Words by which an entry says that something is not as it was
_CHANGE = regex(
    r"(?i)\b(?:no longer|any ?more|from now|correction|(?:changed|corrected) (?:to|from)|superseded"
    r"|(?:moved|switched|migrated|upgraded|transferred|raised|lowered|renamed)\b.{0,40}\b(?:to|from)"
    r"|replaced|cancell?ed|revoked|withdrawn|dropped|retired|ended|has left)\b"
)
# "Birchwood" in "Moved from Hallam to Birchwood" or "Replaced Hallam with Birchwood"
_REPLACEMENT = regex(
    r"(?i)\b(?:replaced|moved|switched|migrated|changed)\b(?P<before>.*?)\b(?:with|by|to) (?P<after>[^,;(]+)"
)
_CODE = regex(r"`[^`]*`")
_ASIDE = regex(r"\([^()]*\)")  # what changed in brackets is not the sentence's subject
# "fixed" in "Fixed the failing export"
_REPAIR = regex(r"(?i)\b(?:fixed|resolved|restored|unblocked|cleared)\b")
_RECOVERY = regex(rf"{_REPAIR.pattern}|\b(?:works|working|succeeded|again)\b")
# "Phase 5" or "#12", which name one of a series
_NUMBERED_NAME = regex(r"(?:\b[A-Z][A-Za-z]*[ -]?|\b(?:week|day|run|step|phase) |#)\d+\b")
# "`make proofs`" or the target of "[Proofs](proofs.md)", at the start of an entry
_OPENING_NAME = regex(r"[^\w`\[]*(?:`([^`]+)`|\[[^\]]+\]\(([^)]+)\))")


def find_correction(rating: RankedBelief) -> LiveBelief | None:
    """Return the newest of the similar later entries that corrects the belief itself, not just another of them."""
    for later in reversed(rating.corrections):
        if _corrects(rating.belief, later):
            return later
    return None


def _corrects(belief: LiveBelief, later: LiveBelief) -> bool:
    entry = belief.entry
    if is_done(entry) or is_record_detail(entry) or is_background(entry) or is_background(later.entry):
        return False
    old = _analyze_first_sentence(entry)
    new = _analyze_first_sentence(later.entry)
    if _name_different_things(old, new):
        return False

    if is_session_report(entry) or entry.marks.sortable_time:
        # It tells of its own day or hour, which stays true. Only a later word on the very same matter changes that.
        return _start_alike(old, new) and _announces_change(old, new)
    if _announces_change(old, new):
        return True
    if old.key and old.key == new.key:
        return _have_same_headings(belief, later) and _has_new_value(old, new)
    return _differ_only_in_value(old, new)


def _analyze_first_sentence(entry: Entry) -> AnalyzedText:
    return analyze(_SENTENCE_END.split(entry.text, maxsplit=1)[0])


def _name_different_things(old: AnalyzedText, new: AnalyzedText) -> bool:
    """Return whether each text names its own step, ticket, file or link, as the lines of a series or an index do."""
    numbered = set(_NUMBERED_NAME.findall(old.claim))
    new_numbered = set(_NUMBERED_NAME.findall(new.claim))
    if numbered - new_numbered and new_numbered - numbered:
        return True
    name = _OPENING_NAME.match(old.text)
    new_name = _OPENING_NAME.match(new.text)
    return bool(name and new_name and name.groups() != new_name.groups())


def _announces_change(old: AnalyzedText, new: AnalyzedText) -> bool:
    """Return whether the new text names the old one's subject, and says that it changed or that its failure is over."""
    if max(len(old.terms), len(new.terms)) > _MAX_STATEMENT_TERMS or _CHANGE.search(old.claim):
        return False
    # The parts of a path are shared by every file in its folder, so only the prose can name the subject.
    old_prose = analyze(_CODE.sub(" ", old.claim))
    shared = old_prose.words & analyze(_CODE.sub(" ", new.claim)).words
    if len(shared & _subject_words(old_prose)) < _MIN_SHARED_WORDS:
        return False
    if _fails_and_works(old, new) or _fails_and_works(new, old):
        return True

    change = _CHANGE.search(_ASIDE.sub(" ", new.claim))
    if not change or stem(change[0].lower()) in old.words or _has_new_value_already(old, new):
        return False
    if _FAILURE.search(old.claim):
        return True  # the rest of it describes the failure, which the new text need not repeat
    return len(shared) >= _MIN_SHARED_FRACTION * len(old_prose.words)


def _fails_and_works(failing: AnalyzedText, working: AnalyzedText) -> bool:
    is_working = _RECOVERY.search(working.claim) and not _FAILURE.search(working.claim)
    is_failing = _FAILURE.search(failing.claim) and not _REPAIR.search(failing.claim)
    return bool(is_working and is_failing)


def _has_new_value_already(old: AnalyzedText, new: AnalyzedText) -> bool:
    """Return whether the new text tells of a change to something that the old text names, and so agrees with it."""
    change = _REPLACEMENT.search(new.claim)
    if not change:
        return False
    new_value = analyze(change["after"]).terms - analyze(change["before"]).terms
    return bool(new_value & old.terms)


def _start_alike(old: AnalyzedText, new: AnalyzedText) -> bool:
    return old.tokens[:_MIN_SHARED_WORDS] == new.tokens[:_MIN_SHARED_WORDS]


def _subject_words(text: AnalyzedText) -> set[str]:
    """Return the stems of the first few content words, which usually name the subject."""
    stems = [stem(token) for token in text.tokens if stem(token) in text.words and not kind_named_by_key(token)]
    return set(stems[:_SUBJECT_WORDS])


def _have_same_headings(belief: LiveBelief, later: LiveBelief) -> bool:
    """Return whether a label means the same in both places. Under another heading, it is that of another record."""
    titles = without_file_title(belief.context.titles)
    later_titles = without_file_title(later.context.titles)
    return belief.path == later.path and (not later_titles or titles == later_titles)


def _has_new_value(old: AnalyzedText, new: AnalyzedText) -> bool:
    """Return whether the value after a shared label was replaced. A label before two remarks is only a topic."""
    lost = old.terms - new.terms
    gained = new.terms - old.terms
    if not gained or not 0 < len(lost) <= _MAX_REPLACED_TERMS or len(old.terms) > _MAX_STATEMENT_TERMS:
        return False
    return len(gained) <= _MAX_REPLACED_TERMS or contradicts(old, new)


def _differ_only_in_value(old: AnalyzedText, new: AnalyzedText) -> bool:
    """Return whether two texts start alike and are the same but for a figure, a name, a status or a negation."""
    if len(old.terms - new.terms) > _MAX_REPLACED_TERMS or len(new.terms - old.terms) > 2 * _MAX_REPLACED_TERMS:
        return False
    if old.key != new.key or not _start_alike(old, new):
        return False
    return len(old.words & new.words) >= _MIN_SHARED_WORDS and contradicts(old, new)
