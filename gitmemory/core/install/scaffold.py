"""The files and the config that `init` starts a repository with. It overwrites and hides nothing."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from gitmemory.core.base.config import DEFAULT_FILES
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.globs import is_glob
from gitmemory.core.base.layouts import Tool
from gitmemory.core.base.names import CHARTER_TRAILER, CONFIG_PATH, DATA_ENDINGS, USUAL_PATHS
from gitmemory.core.check import changes
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.git.disk import write_whole
from gitmemory.core.install.bundled import bundled
from gitmemory.core.install.steps import Advice, Created, StartedCharter
from gitmemory.core.rules import judge
from gitmemory.core.rules.files import loader_limit
from gitmemory.core.store.finding import has_memory, likely_memory
from gitmemory.core.store.layout import files_in, is_borrowed, recognised_patterns
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted, named

_TIGHTEN = f"""Only secrets and conflict markers will refuse a commit, and only what protects the memory will warn.
  `gitmemory check --all` lists what our own style would add, and `--fix` mends dates and order.
  To have that, set one rule at a time under [rules] in {CONFIG_PATH}, or set strict = true."""
_GEMINI_PRIVATE = ".gemini/tmp/*/memory"  # there, a MEMORY.md hides GEMINI.md


def scaffold(store: Store, strict: bool, charter: str = "", memory: str = "") -> list[str]:
    """`charter` names that file, where there is none yet. `memory` is a file that the user says is the memory."""
    tree, config = store.work_tree, store.root.config
    if tree.read(config) is not None:
        if memory and memory not in store.layout.paths():
            raise UsageError(
                f"{config} is there already; set memory under [files] in it, with a {CHARTER_TRAILER} trailer"
            )
        kept = f"{config} was left as it is; set strict = true there, with a {CHARTER_TRAILER} trailer."
        due = _due(store) if memory else _without_second_memory(store, _due(store))[0]
        return [*_create(store, due), *([Advice(kept)] if strict and not store.config.strict else [])]
    if memory and memory != store.config.defaults[MEMORY.name]:
        return list(_adopt_a_file(store, memory, strict))
    return list(
        _adopt_another_tools(store, strict) if store.layout.tools else _adopt_ours(store, charter, bool(memory))
    )


def _without_second_memory(store: Store, files: Mapping[str, str]) -> tuple[Mapping[str, str], list[str]]:
    """The files to start, and what to tell. Beside a likely memory, ours waits for its first entry."""
    likely = [] if has_memory(store) or MEMORY.name not in files else likely_memory(store)
    if not likely:
        return files, []
    own = store.root.inner(files[MEMORY.name])
    told = (
        f"No {own} was started, as the memory may be in {', '.join(likely)}.\n"
        f"  To adopt one of those, delete {store.root.config} and run `gitmemory init --memory FILE`.\n"
        f"  To start a new one, run `gitmemory init --memory {own}`."
    )
    return {role: path for role, path in files.items() if role != MEMORY.name}, [Advice(told)]


def _adopt_a_file(store: Store, path: str, strict: bool) -> Iterator[str]:
    if not store.work_tree.is_file(path) or not store.root.inner(path):
        raise UsageError(f"there is no file {path} under this folder")
    yield f"memory: {path}"
    yield _write_config(store, {MEMORY.name: [path]}, strict)
    if not strict:
        yield Advice(_TIGHTEN)


def _adopt_ours(store: Store, charter: str, wants_memory: bool) -> Iterator[str]:
    """Claude Code reads only CLAUDE.md, so an AGENTS.md gets one that imports it."""
    tree, root = store.work_tree, store.root
    usual = {role: root.path(name) for role, name in DEFAULT_FILES.items()}
    files = {role: tree.spelled(path) or path for role, path in store.config.defaults.items()}
    imported = files[CHARTER.name] if root.inner(files[CHARTER.name]).lower() == "agents.md" else ""
    if imported:
        files[CHARTER.name] = usual[CHARTER.name]
    elif charter and not tree.spelled(files[CHARTER.name]):
        files[CHARTER.name] = root.path(charter)
    yield from (f"adopted {path} as it is" for path in (imported, *files.values()) if path and tree.spelled(path))
    due, advice = (files, []) if wants_memory else _without_second_memory(store, files)
    yield from _create(store, due)
    yield _write_config(store, {role: [path] for role, path in files.items() if path != usual[role]}, True)
    yield from advice


def _adopt_another_tools(store: Store, strict: bool) -> Iterator[str]:
    tree, layout = store.work_tree, store.layout
    yield f"found {' and '.join(_titles(layout.tools))}"
    settings: dict[str, list[str]] = {}
    for name, role in ROLES.items():
        if role is MEMORY and (data := layout.paths(DATA)):
            yield f"{name}: {named(data)}"
            settings[name] = data
        elif paths := list(filter(tree.is_file, layout.paths(role))):
            yield f"{name}: {named(paths)}"
            settings[name] = setting_for(store, role)
        elif hidden := _hidden_by(store, store.root.path(DEFAULT_FILES[name])):
            yield f"{name}: none, as a {DEFAULT_FILES[name]} would hide {hidden}"
            settings[name] = []
    if layout.note_globs:
        yield f"notes: {counted(len(layout.notes(tree)), 'file')} so far, by {named(layout.note_globs)}"
    # A memory file that the tool has yet to start is at least a note, so that it will be checked and searched.
    later = [
        pattern
        for pattern in recognised_patterns(tree.root, layout.tools, MEMORY, partial(files_in, tree))
        if not is_glob(pattern) and not tree.spelled(pattern)
    ]
    later = [each for each in later if not layout.role_of(each) and not each.endswith(DATA_ENDINGS)]
    later = [each for each in later if store.root.inner(each) not in USUAL_PATHS[MEMORY.name]]
    if notes := [*layout.note_globs, *later]:
        settings[NOTES.name] = notes
    due, advice = _without_second_memory(
        store, {role: path for role, path in _due(store).items() if role not in settings}
    )
    yield from _create(store, due)
    yield from advice
    yield _write_config(store, settings, strict)
    for finding in judge(changes.from_nothing(store.reopened(), tree), [loader_limit]):
        yield Advice(f"{finding.message}; {finding.help}")
    if not (strict):
        yield Advice(_TIGHTEN)


def setting_for(store: Store, role: Role) -> list[str]:
    """The files in their tool's order, and then its globs. Imports are left out, as they are followed anyway."""
    tree, layout = store.work_tree, store.layout
    patterns = recognised_patterns(tree.root, layout.tools, role, partial(files_in, tree))
    homes = [home.named for home in layout.homes if home.role is role and layout.is_named(home.path)]
    own = [path for path in files_in(tree, patterns) if layout.role_of(tree.locate(path) or path) is role]
    names = dict.fromkeys([*(path for path in homes if not tree.spelled(path)), *own, *map(tree.spelled, homes)])
    globs = [pattern for pattern in patterns if is_glob(pattern) and tree.matching(pattern)]
    return [*filter(None, names), *globs]


def _due(store: Store) -> dict[str, str]:
    """The named files to start now. Beside another tool's memory, each waits for its first entry."""
    layout = store.layout
    if is_borrowed(layout, store.config):
        return {}
    homes = (home for home in reversed(layout.homes) if layout.is_named(home.path))
    return {home.role.name: home.named for home in homes if not _hidden_by(store, home.named)}


def _hidden_by(store: Store, path: str) -> str:
    """What another tool would stop reading if this file were there."""
    if path == DEFAULT_FILES[MEMORY.name] and store.repository.top.match(_GEMINI_PRIVATE):
        return store.work_tree.spelled("GEMINI.md") or ""
    return next((hidden for tool in store.layout.tools for ours, hidden in tool.hidden_by if ours == path), "")


def _create(store: Store, files: Mapping[str, str]) -> Iterator[str]:
    """A file that was deleted is for git to bring back. A CLAUDE.md would hide an AGENTS.md, so it imports that."""
    agents = store.root.inner(store.work_tree.spelled(store.root.path("AGENTS.md")) or "")
    for role in (name for name in ROLES if name in files):
        path, opening = (
            files[role],
            f"@{agents}\n\n" if agents and store.root.inner(files[role]) == DEFAULT_FILES[CHARTER.name] else "",
        )
        if not store.work_tree.spelled(path) and not store.head.spelled(path):
            write_whole(store.work_tree.place(path), (opening + bundled(f"templates/{DEFAULT_FILES[role]}")).encode())
            yield (StartedCharter if role == CHARTER.name else Created)(f"created {path}")


def _write_config(store: Store, files: Mapping[str, Sequence[str]], strict: bool) -> str:
    def value(role: str, paths: Sequence[str]) -> object:
        paths = [store.root.inner(path) or path for path in paths]
        is_lone = len(paths) == 1 and role != NOTES.name and not is_glob(paths[0])
        if is_lone:
            return paths[0]
        return paths if paths or role == NOTES.name else False

    text = bundled("templates/gitmemory.toml")
    if not strict:
        text = text.replace("# strict = true ", "strict = false  ")
    elif unsaved := _with_uncommitted_entries(store):
        listed = json.dumps([*map(store.root.inner, unsaved)], ensure_ascii=False)
        text = text.replace("\n\n", f"\nadopted = {listed}  # their old entries do not stop their first commit\n\n", 1)
    lines = [f"{role} = {json.dumps(value(role, paths), ensure_ascii=False)}\n" for role, paths in files.items()]
    write_whole(
        store.work_tree.place(store.root.config), (text + ("\n[files]\n" if lines else "") + "".join(lines)).encode()
    )
    return Created(f"created {store.root.config}")


def _with_uncommitted_entries(store: Store) -> list[str]:
    """A file that `init` has just made is not among them."""
    tree, paths = store.work_tree, [home.path for home in store.layout.homes if home.role is not CHARTER]
    templates = {bundled(f"templates/{name}").encode() for name in DEFAULT_FILES.values()}
    return [path for path in paths if tree.read(path) not in (None, store.head.read(path), *templates)]


def _titles(tools: Sequence[Tool]) -> Iterator[str]:
    """The tools' names, without a tool whose notes are already another's."""
    for at, tool in enumerate(tools):
        if not tool.notes or {*tool.notes} - {glob for other in tools[:at] for glob in other.notes}:
            yield tool.name if tool.name[0].islower() else f"the layout of {tool.name}"
