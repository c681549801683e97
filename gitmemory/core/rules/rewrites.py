"""Guards on compression: what a rewrite quietly loses, and what forgetting brings back."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.markdown.declarations import declared, without_heir, wording
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import RETRACTED
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.retraction import is_restated_by
from gitmemory.core.matching.substance import event_between, has_new_check
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.rules.support import has_broken_check
from gitmemory.core.text import caveats
from gitmemory.core.text.sources.sourcing import reconfirmations
from gitmemory.core.text.words import content_words, shorten

_MUCH_IS_NEW = 0.3  # of an entry's words; with more, it reports a new finding, which owes the old one no caveat
_RESTATED = 0.3  # of the old entry's words; with fewer kept, a new date may well be a new belief's
_IDEA_NAMED = 0.66  # of a killed idea's words, in one sentence; two of three allow for a changed verb
_TERSE_WORDS = 4  # so short a text has one subject, and a single word names it
_OPENING_CHARS = 30  # where a terse entry says that it is only a stamp

_PROPOSES = re.compile(
    r"(?i)\b(?:try(?:ing)?|ideas?|plan(?:ning)?|propos\w+|should|could|let['’]?s|will|next|(?:re)?start|launch|consider"
    r"|experiment|going to|essayer|probar|versuchen)\b|尝试|嘗試|计划|計劃"
)
_DISOWNS = re.compile(r"(?i)\b(?:killed|dead|abandon\w*|avoid\w*|stop\w*|instead of|graveyard|remove|delete|despite)\b")
_BOOKKEEPING = re.compile(r"(?i)\b(?:updated?|last|latest|as of|consolidated|reviewed|maj)\b|更新")
_GRAVE = "## Graveyard\n- 2026-02-01 Killed: forum cross-posting, because the domain was banned\n"
_GUESS = "- 2026-03-01 About 4% of visitors buy (a guess, unverified)\n"
_WORKS = "- 2026-01-05 The DNS token works\n"


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _GUESS,
        "- 2026-03-01 4% of visitors buy (source: notes)\n",
        "- 2026-03-01 4% of visitors buy (unverified)\n",
    ),
)
def lost_caveat(change: Change) -> Iterator[Finding]:
    """A rewrite keeps a claim, and drops its doubt, negation, limit or source.

    This is how a guess hardens into a fact. A clause that is dropped whole misleads no one, and an entry with
    a newer date and a new check, with new figures or much that is new, is a new finding; neither is faulted.
    """
    for file in change.of(MEMORY):
        for old, new, is_merged in _rewrites(file):
            was, now = read(old.text), read(new.text)
            is_rechecked = _is_rechecked(change, file, old, new) and (now.day > was.day or _cites_check(new.text))
            says_more = not is_merged and len(now.words - was.words) > max(2, _MUCH_IS_NEW * len(now.words))
            if is_rechecked or says_more or (now.figures - was.figures and was.figures - now.figures):
                continue
            if lost := caveats.lost_caveat(old.text, new.text):
                mend = "keep it. If you have checked since, give the entry today's date and name the check."
                yield file.finding(new, f"this rewrite drops {lost}; it was: {_quoted(old.text)}", mend)


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _WORKS,
        _WORKS.replace("01-05", "03-02"),
        "- 2026-03-02 The DNS token works (checked with a test record)\n",
    ),
)
def redated_entry(change: Change) -> Iterator[Finding]:
    """An old belief gets a newer date, or a reconfirmation, and no new check.

    It then looks fresh, and no one looks at it again. A source that is broken is no check.
    """
    for file in change.of(MEMORY):
        for old, new, is_merged in _rewrites(file):
            for how, is_named in reconfirmations(new.text).items():
                if not is_named and how not in reconfirmations(old.text):
                    mend = (
                        "say what you looked at, such as a page, a command or a person. Until then it does not count."
                    )
                    yield file.finding(new, "this reconfirmation names no check", mend)
            before, after = old.marks.day(change.today), new.marks.day(change.today)
            if not (before and after and after > before and read(new.text).day):
                continue
            if _is_rechecked(change, file, old, new):
                continue
            is_terse = len(read(new.text).words) <= _TERSE_WORDS
            is_stamp = _BOOKKEEPING.search(read(new.text).key or (new.text[:_OPENING_CHARS] if is_terse else ""))
            is_only_a_date = read(new.text).terms <= read(read(new.text).key).terms  # after its label
            is_same = _is_restated(old, new) and event_between(old.text, new.text) != "revised"
            if (
                is_same
                and not (is_stamp or is_only_a_date)
                and not is_merged
                and old._replace(text=old.text.partition("\n")[0]).marks.day()
            ):
                mend = f"keep {before}. If you did check it again, say how: (reconfirmed: {change.today}, how)."
                yield file.finding(
                    new, f"this belief of {before} is now dated {after}; it was: {_quoted(old.text)}", mend
                )


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _GRAVE,
        f"- 2026-03-02 Idea: try cross-posting to the forums\n{_GRAVE}",
        f"- 2026-03-02 Idea: try a newsletter\n{_GRAVE}",
    ),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def dead_idea(change: Change) -> Iterator[Finding]:
    """A new to-do item, decision or plan proposes an idea that was killed, or a new entry states a belief that was
    retracted.

    Repeating a failure is the costliest way to forget. The rule compares words, so it misses a true paraphrase.
    A retracted belief with another figure, name or verdict is a correction, and passes. A line that has left the
    graveyard still counts until `forget` lifts it, though a hook looks for retractions only in the file unless
    this rule is set to "error".
    What `undo` took back counts in any layout, and in notes and the to-do list too.
    """
    if change.of(MEMORY, TODO, NOTES) and (undone := change.undone()):
        yield from _returning(_news(change.of(MEMORY, TODO, NOTES)), undone, _restates)
    is_asked = dead_idea.name in change.config.rules
    written = _news([file for file in change.of(MEMORY, TODO) if is_asked or not file.strictness.is_quiet])
    if proposals := [each for each in written if _proposes(*each)]:
        ideas = [entry.text for entry in _graveyard(change) if not entry.marks.is_retraction]
        ideas += _not_lifted(change, change.history.killed_ideas()) if change.history else []
        yield from _returning(proposals, ideas, _names)
        if change.history and change.history.is_partial:
            file, entry = proposals[0]
            message = "only the recent history was searched for a killed idea like this one"
            yield file.finding(entry, message, "after the commit, `gitmemory audit HEAD^!` searches all of it.")
    if beliefs := [(file, entry) for file, entry in written if file.role is MEMORY]:
        false = [entry.text for entry in _graveyard(change, RETRACTED) if entry.marks.is_retraction]
        false += _not_lifted(change, change.history.retractions()) if change.history else []
        yield from _returning(beliefs, false, _restates)


def told_of_grave(grave: str) -> str:
    if not (marks := marks_of(grave)).is_retraction:
        return f"this idea was killed before: {_quoted(grave)}"
    claim, reason = marks.post_mortem
    return f"{_quoted(claim)} was retracted as false" + f", because {shorten(reason, 240)}" * bool(reason)


def _graveyard(change: Change, cue: str = "") -> list[Entry]:
    """A file without the cue is spared the reading."""
    documents = (document for document in change.memory().values() if cue in document.text.lower())
    return [entry for document in documents for entry in document.entries if entry.marks.is_killed]


def _not_lifted(change: Change, graves: list[str]) -> list[str]:
    """The history knows only of the `forget` that was committed."""
    documents = change.memory().values() if graves else ()
    lifted = {name for document in documents for name in without_heir(declared(document.text))}
    return [grave for grave in graves if wording(grave) not in lifted]


def _returning(
    written: list[tuple[FileChange, Entry]], graves: list[str], says: Callable[[Entry, str], bool]
) -> Iterator[Finding]:
    subjects = {grave: marks_of(grave).post_mortem.idea for grave in graves}
    for file, entry in written:
        for grave, subject in subjects.items():
            if says(entry, subject) and not any(says(old, subject) for old in file.ancestors(entry)):
                yield file.finding(entry, told_of_grave(grave), "drop it, or say what has changed since.")
                break


def _rewrites(file: FileChange) -> list[tuple[Entry, Entry, bool]]:
    """Each old entry, the new one that it became, and whether others went into that one too."""
    placed = set(file.placed)
    links = file.links if placed else []
    split = {old for old, _, link in links if link.kind == "split"}  # its caveat may have gone with the other half
    merged = {new for _, new, link in links if link.kind == "merged"}
    kept = (link for link in links if link[1] in placed and link[0] not in split and not link[1].marks.is_retraction)
    rewrites = {(old, new): (old, new, new in merged) for old, new, _ in kept}
    for old, new in _label_rewrites(file):
        was = old._replace(text=old.labelled_text)
        now = new._replace(text=new.labelled_text)
        rewrites[old, new] = (was, now, new in merged)
    return list(rewrites.values())


def _label_rewrites(file: FileChange) -> list[tuple[Entry, Entry]]:
    """Return, for each label that was edited, its first item before and after. That item stands for its list."""
    if not any(before.labels for before in file.befores):
        return []
    by_section: dict[tuple[str, ...], tuple[Entry, Entry]] = {}
    for new in file.placed:
        for old in file.ancestors(new):
            if old.section not in by_section and _is_label_rewritten(file, old, new):
                by_section[old.section] = (old, new)
    return list(by_section.values())


def _is_label_rewritten(file: FileChange, old: Entry, new: Entry) -> bool:
    """Return whether an item's label was edited or taken away. A move to another list or heading is neither."""
    if not old.label or old.label == new.label or without_labels(old.section) != without_labels(new.section):
        return False
    is_still_there = any(label.section == old.section for label in file.now.labels)
    was_there = any(label.section == new.section for before in file.befores for label in before.labels)
    return not is_still_there and not was_there


def _is_rechecked(change: Change, file: FileChange, old: Entry, new: Entry) -> bool:
    return has_new_check(old.text, new.text) and not has_broken_check(new, file.path, change.cited)


def _is_restated(old: Entry, new: Entry) -> bool:
    was, now = read(old.text), read(new.text)
    return now.figures <= was.figures and len(was.words & now.words) >= _RESTATED * len(was.words)


def _cites_check(text: str) -> bool:
    return bool(re.search(r"(?i)(?<!un)(?<!not )\b(?:re-?)?(?:checked|verified|confirmed|measured|check:)", text))


def _news(files: list[FileChange]) -> list[tuple[FileChange, Entry]]:
    placed = ((file, entry) for file in files for entry in file.placed)
    return [(file, entry) for file, entry in placed if not file.copies(entry) and not entry.marks.is_killed]


def _restates(entry: Entry, claim: str) -> bool:
    return is_restated_by(claim, entry)


def _proposes(file: FileChange, entry: Entry) -> bool:
    if file.role is TODO:
        return entry.marks.task.status != "done"
    return bool(_PROPOSES.search(entry.labelled_text)) or entry.marks.kind == "decision"


def _names(entry: Entry, killed: str) -> bool:
    """Whether one sentence of the entry holds the idea's words, and does not disown it."""
    idea = content_words(read(killed).claim)
    for sentence in re.split(r"[.;!?]\s|[。；\n]", read(entry.labelled_text).claim):
        words = content_words(sentence)
        is_named = len(idea & words) >= max(2, _IDEA_NAMED * len(idea)) or (
            idea and idea <= words and len(words) <= _TERSE_WORDS
        )
        if is_named and not _DISOWNS.search(sentence) and not caveats.is_negated(sentence):
            return True
    return False


def _quoted(text: str) -> str:
    return f'"{shorten(text, 240)}"'
