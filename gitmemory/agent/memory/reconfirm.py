"""The `reconfirm` command: record that an entry was checked again and is still true."""

from __future__ import annotations

from gitmemory.agent.memory.causes.retracted import find_resting_on_retracted
from gitmemory.agent.memory.lookup.by_id import FoundBelief, find_belief
from gitmemory.agent.memory.writing.evidence import Evidence, save_with_evidence, source_with_evidence
from gitmemory.agent.memory.writing.placement import insert_entry
from gitmemory.agent.writer import Written, log_if_refused
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.check.edit_guard import Edit, read_for_editing
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.marks import format_citation, with_reconfirmation
from gitmemory.core.markdown.splice import apply_splices, escape_entry_text, splice_to_replace
from gitmemory.core.matching.retraction import quotable_claim
from gitmemory.core.store.store import Store
from gitmemory.core.text import tags
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import shorten

# An entry in one of these files cannot carry the mark, so a line in the memory's log stands for it.
_ROLES_RECONFIRMED_IN_LOG = (TODO, LEDGER, DIRECTIVES, NOTES)
_MAX_QUOTE_CHARS = 60


def reconfirm(store: Store, belief_id: str, how: str, evidence: Evidence | None = None) -> Written:
    """Mark an entry with today's date and how it was checked. It keeps its original date, and so its position."""
    how = escape_entry_text(how).replace("(", "").replace(")", "")  # the mark itself is written in parentheses
    how = source_with_evidence(how, evidence)
    if not sourcing.is_meaningful(how) or not sourcing.names_a_check(how):
        raise UsageError("say how you checked the entry: name the page, the command or the person that confirmed it")

    with write_lock(store.repository), log_if_refused(store, store.require_path(MEMORY), how):
        belief = find_belief(store, belief_id, action="reconfirmed", other_roles=_ROLES_RECONFIRMED_IN_LOG)
        how = _distinguish_from_earlier_checks(store, belief.version.belief_id, how)
        path = belief.version.file
        if store.layout.role_of(path) is not MEMORY:
            return _reconfirm_in_log(store, belief, how, evidence)
        entry = belief.require_entry()

        before = read_for_editing(store, path, MEMORY)
        new_lines = with_reconfirmation(before.lines_of(entry), store.today, how)
        edit = Edit(apply_splices(before, splice_to_replace(entry, new_lines)), [entry], added_count=0)
        return save_with_evidence(evidence, store, path, before, edit, how, is_reconfirmation=True)


@retry_on_cache_error
def _distinguish_from_earlier_checks(store: Store, belief_id: str, how: str) -> str:
    """Add "again" to a check that the entry already had today, if a retraction has put it in doubt since.

    The same words would leave no trace in the history, and so the doubt would stay.
    """
    if not any(doubt.entry.id == belief_id for doubt in find_resting_on_retracted(store)):
        return how

    with store.lineage_source().open_lineage() as lineage:
        texts = lineage.texts_with(tags.format_tag(tags.BELIEF, belief_id), ())
        texts += [version.text for version in lineage.versions_of(belief_id)]
    todays_texts = [text for text in texts if str(store.today) in text]
    while any(f"{how})" in text for text in todays_texts):
        how += ", again"
    return how


def _reconfirm_in_log(store: Store, belief: FoundBelief, how: str, evidence: Evidence | None) -> Written:
    """Add a line to the memory's log which says that a task, a ledger row, a directive or a note was checked."""
    version = belief.version
    if not belief.entry:
        raise UsageError(f"{version.belief_id} is not in {version.file} any more, so there is nothing to reconfirm")
    role = store.layout.role_of(version.file)
    if role is DIRECTIVES and store.author.is_agent:
        raise UsageError("only the owner can reconfirm a directive; use `gitmemory ask` to ask whether it still holds")

    words = belief.entry.marks.task.text if role is TODO else belief.entry.text
    quote = shorten(quotable_claim(redact(words)), _MAX_QUOTE_CHARS)
    belief_tag = tags.format_tag(tags.BELIEF, version.belief_id)
    text = f'{store.today} Reconfirmed: "{quote}" {belief_tag}{format_citation(how)}'

    path = store.require_path(MEMORY)
    before = read_for_editing(store, path, MEMORY)
    after = insert_entry(before, text, "log", store.today, needs_divider=store.layout.needs_divider(path))
    return save_with_evidence(evidence, store, path, before, Edit(after), how, is_reconfirmation=True)
