"""Taking a belief out as false, with one line in the graveyard to keep it out."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import partial

from gitmemory.agent.memory.lookup.by_id import find
from gitmemory.agent.memory.lookup.dependents import Related, dependents
from gitmemory.agent.memory.show import RUN_ID, commits_of_run, deeds_of
from gitmemory.agent.memory.writing.keyed import keep_if_uncommitted
from gitmemory.agent.memory.writing.outcomes import with_outcomes
from gitmemory.agent.memory.writing.placement import insert
from gitmemory.agent.writer import Written, kept_if_refused, save
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.diff import instructs
from gitmemory.core.check.edit_guard import Edit, to_edit
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import commits_named, run_of
from gitmemory.core.git.disk import write_lock
from gitmemory.core.history.database import Version
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import as_text, removing_all, spliced
from gitmemory.core.matching.retraction import retraction_line
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact, redact_known
from gitmemory.core.text.sources.sourcing import is_meaningful


@dataclass(frozen=True)
class Retraction(Written):
    """The graveyard's new line. `id` is the retracted belief's."""

    id: str = ""
    related: list[Related] = field(default_factory=list)


def retract(store: Store, name: str, reason: str) -> Retraction:
    """A belief that has already left the file can be retracted too, so that it does not come back."""
    why = re.sub(r"(?i)^because\b ?", "", as_text(reason))
    if not is_meaningful(why):
        raise UsageError("say why it is false: only the reason tells a later run whether it still is")
    with write_lock(store.repository), kept_if_refused(store, store.path_of(MEMORY), reason):
        version, entry = find(store, name, "is retracted")
        _require_retractable(version)
        path = version.file
        claim = redact(version.as_entry.labelled_text)
        before = to_edit(store, path, MEMORY)
        why = redact_known(why, before.text)
        line = retraction_line(str(store.today), claim, why, version.belief, store.policy.entry_chars)
        without = spliced(before, *removing_all(before, [entry])) if entry else before
        after = insert(without, line, "killed", store.today, whole=before, is_apart=store.layout.divides(path))
        edit = Edit(after, [entry] if entry else [], int(not entry))
        edit = with_outcomes(store, path, MEMORY, before, edit, {})  # the new line quotes only the last wording
        written = save(store, MEMORY, before, edit, reason, path)
        notes = keep_if_uncommitted(store, path, before.source(entry)) if entry else []
    later = store.reopened()
    related = dependents(later, [version], _of_the_same_run(later, version))
    at = next(entry.line for entry in edit.document.entries if entry.marks.retracted_id == version.belief)
    return Retraction(path, at, line, written.findings, None, notes, version.belief, related)


def _require_retractable(version: Version) -> None:
    if version.event == "retracted":
        raise UsageError(f"{version.belief} is already retracted")
    if version.is_end and version.event == "merged":
        raise UsageError(f"{version.belief} was merged into {version.related}; retract or correct that one")
    if marks_of(version.text, version.headings).is_killed:
        raise UsageError(f"{version.belief} is a line of the graveyard; if it is wrong, `gitmemory forget` it")


@retry_on_cache_error
def _of_the_same_run(store: Store, version: Version) -> dict[str, str]:
    """What misled a run once may have misled it in all else that it wrote."""
    with store.source().open_lineage() as lineage:
        commit = lineage.moment(version.since).commit
    if commit == UNCOMMITTED or not (run := run_of(commits_named(store.repository, [commit])[0])):
        return {}
    if not (re.fullmatch(RUN_ID, run) and commits_of_run(store, run)):
        return {}
    deeds = deeds_of(store, run)
    written = [each.last.belief for each in deeds.ends if each.outcome in ("added", "revised")]
    return dict.fromkeys([*written, *filter(partial(instructs, store), deeds.edits)], "was written in the same run")
