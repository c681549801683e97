"""The files as they would be without one run's teaching, with all later work kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gitmemory.base.names import SCHEDULES, SKILLS, UNDONE, is_skill_file
from gitmemory.beliefs.dependents import Related
from gitmemory.beliefs.net import Ends, is_done
from gitmemory.beliefs.tracing import Tracing
from gitmemory.beliefs.work import Deeds
from gitmemory.formats.data import DATA
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.notes import NOTES
from gitmemory.formats.role import Role, beyond
from gitmemory.formats.todo import TODO
from gitmemory.git.trees import SUBMODULE, Trees
from gitmemory.history.database import Version
from gitmemory.history.differences import keys_of
from gitmemory.history.lineage import Lineage
from gitmemory.markdown.declarations import Fate, declaring, forgotten, wording
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.limits import decode, encode_like
from gitmemory.markdown.splice import removing, spliced
from gitmemory.merging.salvage import with_entries
from gitmemory.store.store import Store
from gitmemory.text.secrets.quick import redact

_BY_ENTRY = (MEMORY, TODO, NOTES)
_TAUGHT_FOLDERS = tuple(f"{each}/" for each in (SCHEDULES, SKILLS, f".claude/{SKILLS}", f".agents/{SKILLS}", UNDONE))


class Reversal(NamedTuple):
    """What is to be done about one belief: `now` goes, and the old end of `ends` comes back."""

    ends: Ends
    now: Version | None
    stood_in: str  # a commit that has the old one


class Untangled(NamedTuple):
    files: dict[str, bytes | None]  # None deletes one
    reversals: list[Reversal]
    left: list[Related]


def untangle(store: Store, deeds: Deeds, reason: str, has_room: bool) -> Untangled:
    """Without `has_room`, the log entries that the run dropped stay out."""
    reversals, left = _reversals(store, deeds, has_room)
    files: dict[str, bytes | None] = {}
    in_the_way = {each.path for each in left}
    touched = [version.file for each in reversals for version in (each.now, each.ends.old) if version]
    edited = (
        path for path, edits in deeds.edits.items() if SUBMODULE not in (edits[0].before.mode, edits[0].after.mode)
    )
    for path in dict.fromkeys([*(path for path in edited if _is_taught(store, path)), *touched]):
        role, data = store.layout.role_of(path), store.head.read(path)
        is_whole, before = _as_it_was(store, deeds, path) if path not in in_the_way else (False, None)
        must_stay = role in (MEMORY, TODO) and (store.policy.strict or store.layout.is_named(path))
        if is_whole and (before is not None or not must_stay):
            files[path] = before
        elif role and role in _BY_ENTRY:
            document = _by_entry(store, path, role, reversals)
            files[path] = encode_like(data, document.text) if data is not None or document.text else None
        elif not _by_line(store, deeds, path, files):
            left.append(Related("", path, 1, "", "was changed again since, in the same lines"))
            reversals = [each for each in reversals if each.ends.last.file != path]
        if role and role in _BY_ENTRY and (new := files[path]) and (fates := _fates(path, role, reversals, reason)):
            document = store.parse(role, decode(new, path))
            files[path] = encode_like(new, declaring(document, document, fates, store.now).text)
    return Untangled({path: data for path, data in files.items() if data != store.head.read(path)}, reversals, left)


def _is_taught(store: Store, path: str) -> bool:
    """Directives, the ledger, the charter, evidence and code are not."""
    if role := store.layout.role_of(path):
        return role in (*_BY_ENTRY, DATA)
    inner = store.root.inner(path)
    return inner.startswith(_TAUGHT_FOLDERS) or is_skill_file(inner)


def _reversals(store: Store, deeds: Deeds, has_room: bool) -> tuple[list[Reversal], list[Related]]:
    taught = [each for each in deeds.ends if each.outcome != "passing" and _is_taught(store, each.last.file)]

    def judged(lineage: Lineage) -> list[Reversal | Related]:
        found: list[Reversal | Related] = []
        for ends in taught:
            versions = lineage.versions_of(ends.last.belief)
            if ends.last not in versions:  # it is in the other lineage
                continue
            now = lineage.living(ends.last.belief)
            why = _obstacle(ends, versions, now or versions[-1], has_room)
            if not all(_is_taught(store, each.file) for each in (now, ends.old) if each):
                why = "was moved to or from a file that is left alone"
            if why and ends.outcome != "reworded":
                found.append(_left(store, now or versions[-1], why))
            elif not why and (bool(now) == bool(ends.new) or not (now or ends.old)):
                found.append(Reversal(ends, now, lineage.moment(ends.old.step).commit if ends.old else ""))
        return found

    found = [each for source in Tracing(store, store.head).sources() for each in source.ask(judged)]
    reversals = [each for each in found if isinstance(each, Reversal)]
    left = [each for each in found if isinstance(each, Related)]
    undone = {each.ends.last.belief for each in reversals}
    return [each for each in reversals if _may_come_apart(each.ends, undone)], left


def _obstacle(ends: Ends, versions: Sequence[Version], latest: Version, has_room: bool) -> str:
    """Why the belief must stay as it is, or ""."""
    later = [each for each in versions if each.number > ends.last.number]
    if any(each.event == "merged" for each in later):
        return "was merged with another entry since"
    if latest.is_end and ends.old and later:
        return "was taken out since"
    if not latest.is_end and ends.new and is_done(latest) and not is_done(ends.new):
        return "was done since"
    if not latest.is_end and ends.new and latest.since != ends.new.since:
        return "was revised since"
    if ends.outcome == "removed" and latest.is_end and not has_room and latest.as_entry.marks.standing == "log":
        return "was dropped, and the memory has no room for it"
    return ""


def _may_come_apart(ends: Ends, undone: set[str]) -> bool:
    """A part of a merged entry comes back only if the whole goes."""
    return bool(ends.new) or ends.last.event != "merged" or ends.last.related in undone


def _left(store: Store, version: Version, why: str) -> Related:
    entry = _entry_of(store.read(version.file, role := store.layout.reader_of(version.file), store.head), role, version)
    return Related(version.belief, version.file, entry.line if entry else 1, redact(version.text), why)


def _entry_of(document: Document, role: Role, version: Version) -> Entry | None:
    return dict(zip(keys_of(document, role), document.entries, strict=True)).get(version.key)


def _as_it_was(store: Store, deeds: Deeds, path: str) -> tuple[bool, bytes | None]:
    """Whether only these commits have touched the file since the first of them, and its bytes before that."""
    trees, edits = Trees(store.objects), deeds.edits.get(path, [])
    if not edits or trees.blob(store.head.commit or "", path) != edits[-1].after:
        return False, None
    is_unbroken = all(one.after == other.before for one, other in pairwise(edits))
    return is_unbroken, store.objects.read(edits[0].before.id) if edits[0].before else None


def _by_line(store: Store, deeds: Deeds, path: str, files: dict[str, bytes | None]) -> bool:
    """Returns whether git could take each edit out."""
    trees, tree = Trees(store.objects), store.head.commit or ""
    if path not in deeds.edits:
        return False
    if store.head.read(path) is None and not deeds.edits[path][0].before:
        return True
    for edit in reversed(deeds.edits[path]):
        after, before = (trees.edited("", {path: blob}) for blob in (edit.after, edit.before))
        if not (tree := trees.applied(tree, trees.patch(after, before, path)) or ""):
            return False
    files[path] = trees.read(blob) if (blob := trees.blob(tree, path)) else None
    return True


def _by_entry(store: Store, path: str, role: Role, reversals: Sequence[Reversal]) -> Document:
    document = start = store.parse(role, decode(store.head.read(path) or b"", path))
    going = (_entry_of(start, role, each.now) for each in reversals if each.now and each.now.file == path)
    document = spliced(document, *(removing(start, entry) for entry in going if entry))
    returning: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for each in reversals:
        if (old := each.ends.old) and old.file == path:
            returning[each.stood_in, old.path].append(old)
    for (commit, name), olds in returning.items():
        source = store.read(name, role, store.at(commit))
        entries = {_entry_of(source, role, old) for old in olds}
        wanted = [record for record in role.records(source) if record.entry in entries]
        document = with_entries(role, document, source, [each.entry for each in beyond(wanted, role.records(document))])
    return role.tidied(document, start)


def _fates(path: str, role: Role, reversals: Sequence[Reversal], reason: str) -> dict[str, Fate]:
    """So that no rule takes what goes for a loss, and the lineage need not guess."""
    fates: dict[str, Fate] = {}
    for ends, now, _ in reversals:
        if now and now.file == path and not ends.old:
            fates |= forgotten([wording(now.text)], reason)
        elif now and now.file == path and ends.old and role is not NOTES and ends.outcome == "revised":
            fates[wording(now.text)] = Fate(heir=wording(ends.old.text))
    return fates
