"""The rule that stops the agent from bringing back an idea that failed, or a belief that turned out to be false.

The memory records each of those in a *post-mortem*, which is a one-line entry. A *killed idea* looks like "Killed: paid
ads, because no one bought". A *retraction* has the same form, and marks a belief as false.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.markdown.declarations import read_final_outcomes, select_forgotten_wordings, wording_hash
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import RETRACTED
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.retraction import is_restated_by
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import caveats
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import content_words, shorten

NewEntries = list[tuple[FileChange, Entry]]

_SAMPLE_KILLED_IDEA = "## Graveyard\n- 2026-02-01 Killed: forum cross-posting, because the domain was banned\n"

# A sentence mentions an idea if it has this many of the idea's words. Two out of three allows for a different verb.
_MIN_SHARED_WORDS = 2
_MIN_SHARE_OF_IDEA_WORDS = 0.66
_MAX_SHORT_SENTENCE_WORDS = 4  # a sentence this short has only one subject, so a one-word idea is enough to match it
_MAX_QUOTE_CHARS = 240

# Matches a word that proposes something, as in "Let's try forums" or "Next: launch the ads".
_PROPOSAL_WORD = regex(
    r"(?i)\b(?:try(?:ing)?|ideas?|plan(?:ning)?|propos\w+|should|could|let['’]?s|will|next|(?:re)?start|launch|consider"
    r"|experiment|going to|essayer|probar|versuchen)\b|尝试|嘗試|计划|計劃"
)
# Matches a word that rejects something, as in "Avoid forums" or "a newsletter instead of ads".
_REJECTION_WORD = regex(
    r"(?i)\b(?:killed|dead|abandon\w*|avoid\w*|stop\w*|instead of|graveyard|remove|delete|despite)\b"
)
_SENTENCE_END = regex(r"[.;!?]\s|[。；\n]")


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before=_SAMPLE_KILLED_IDEA,
        failing=f"- 2026-03-02 Idea: try cross-posting to the forums\n{_SAMPLE_KILLED_IDEA}",
        passing=f"- 2026-03-02 Idea: try a newsletter\n{_SAMPLE_KILLED_IDEA}",
    ),
    Trait.APPLIES_TO_ALL_LAYOUTS,
)
def dead_idea(change: Change) -> Iterator[Finding]:
    """A new to-do item, decision or plan proposes an idea that was killed, or a new entry states a belief that was
    retracted.

    An agent that forgets a failure will repeat it. The rule compares words, so it misses an idea that is put in
    entirely different words. If an entry repeats a retracted belief with another number, name or conclusion, it is a
    correction, and is allowed.

    Deleting a "Killed:" line or a retraction from the file does not allow the idea again; only `gitmemory forget` does.
    The hooks look for deleted retractions only if this rule is set to "error". A belief that the owner took back with
    `gitmemory undo` counts as retracted in any tool's memory files, and also in notes and the to-do list.
    """
    yield from _check_undone_beliefs(change)

    files = change.files_with_role(MEMORY, TODO)
    is_set_in_config = dead_idea.name in change.config.rules
    if not is_set_in_config:
        files = [file for file in files if not file.strictness.is_exempt_from_style]

    new_entries = _find_new_entries(files)
    yield from _check_killed_ideas(change, new_entries)
    yield from _check_retracted_beliefs(change, new_entries)


def describe_post_mortem(post_mortem_text: str) -> str:
    """Return the message that reminds the writer of a killed idea or a retraction, given the text of that entry."""
    marks = marks_of(post_mortem_text)
    if not marks.is_retraction:
        return f"this idea was killed before: {_quote(post_mortem_text)}"

    claim, reason = marks.post_mortem
    message = f"{_quote(claim)} was retracted as false"
    if reason:
        message += f", because {shorten(reason, _MAX_QUOTE_CHARS)}"
    return message


def _check_undone_beliefs(change: Change) -> Iterator[Finding]:
    files = change.files_with_role(MEMORY, TODO, NOTES)
    if not files:
        return
    retractions = change.undone_beliefs()
    if retractions:
        yield from _report_repeats(_find_new_entries(files), retractions, _restates_claim)


def _check_killed_ideas(change: Change, new_entries: NewEntries) -> Iterator[Finding]:
    proposals = [(file, entry) for file, entry in new_entries if _is_proposal(file, entry)]
    if not proposals:
        return

    killed_ideas = [entry.text for entry in _find_post_mortems(change) if not entry.marks.is_retraction]
    if change.history:
        killed_ideas += _exclude_forgotten(change, change.history.killed_ideas())
    yield from _report_repeats(proposals, killed_ideas, _mentions_idea)

    if change.history and change.history.is_partial:
        file, entry = proposals[0]
        message = "only the recent history was searched to see whether this idea was given up before"
        yield file.finding(entry, message, "after the commit, `gitmemory audit HEAD^!` searches the whole history.")


def _check_retracted_beliefs(change: Change, new_entries: NewEntries) -> Iterator[Finding]:
    beliefs = [(file, entry) for file, entry in new_entries if file.role is MEMORY]
    if not beliefs:
        return

    retractions = [entry.text for entry in _find_post_mortems(change, RETRACTED) if entry.marks.is_retraction]
    if change.history:
        retractions += _exclude_forgotten(change, change.history.retractions())
    yield from _report_repeats(beliefs, retractions, _restates_claim)


def _find_new_entries(files: list[FileChange]) -> NewEntries:
    """Return the entries with new words, other than post-mortems, each with its file."""
    new_entries = []
    for file in files:
        for entry in file.changed_entries:
            if not file.old_copies_of(entry) and not entry.marks.is_killed:
                new_entries.append((file, entry))
    return new_entries


def _find_post_mortems(change: Change, keyword: str = "") -> list[Entry]:
    """Return the killed ideas and retractions in the memory. To save time, a file without `keyword` is not parsed."""
    post_mortems = []
    for document in change.memory().values():
        if keyword in document.text.lower():
            post_mortems += [entry for entry in document.entries if entry.marks.is_killed]
    return post_mortems


def _exclude_forgotten(change: Change, post_mortems: list[str]) -> list[str]:
    """Leave out the post-mortems that `forget` has removed. The history does not know of an uncommitted `forget`."""
    if not post_mortems:
        return []

    forgotten_wordings: set[str] = set()
    for document in change.memory().values():
        forgotten_wordings.update(select_forgotten_wordings(read_final_outcomes(document.text)))
    return [text for text in post_mortems if wording_hash(text) not in forgotten_wordings]


def _report_repeats(
    new_entries: NewEntries, post_mortems: list[str], repeats: Callable[[Entry, str], bool]
) -> Iterator[Finding]:
    """Report each entry that repeats the idea of a post-mortem, unless an earlier version of the entry did so too."""
    ideas = {post_mortem: marks_of(post_mortem).post_mortem.idea for post_mortem in post_mortems}
    for file, entry in new_entries:
        for post_mortem, idea in ideas.items():
            if repeats(entry, idea) and not any(repeats(old, idea) for old in file.earlier_versions(entry)):
                yield file.finding(
                    entry,
                    describe_post_mortem(post_mortem),
                    "remove this entry, or say in it what has changed since then.",
                )
                break


def _is_proposal(file: FileChange, entry: Entry) -> bool:
    if file.role is TODO:
        return entry.marks.task.status != "done"
    return bool(_PROPOSAL_WORD.search(entry.labelled_text)) or entry.marks.kind == "decision"


def _restates_claim(entry: Entry, claim: str) -> bool:
    return is_restated_by(claim, entry)


def _mentions_idea(entry: Entry, idea: str) -> bool:
    """Return whether one sentence of an entry has most of an idea's words, and does not reject the idea."""
    idea_words = content_words(analyze(idea).claim)
    min_shared_words = max(_MIN_SHARED_WORDS, _MIN_SHARE_OF_IDEA_WORDS * len(idea_words))

    for sentence in _SENTENCE_END.split(analyze(entry.labelled_text).claim):
        words = content_words(sentence)
        shares_enough_words = len(idea_words & words) >= min_shared_words
        is_short_match = idea_words and idea_words <= words and len(words) <= _MAX_SHORT_SENTENCE_WORDS
        if not shares_enough_words and not is_short_match:
            continue
        if not _REJECTION_WORD.search(sentence) and not caveats.is_negated(sentence):
            return True
    return False


def _quote(text: str) -> str:
    return f'"{shorten(text, _MAX_QUOTE_CHARS)}"'
