"""The files and the config that `init` starts a repository with. It overwrites and hides nothing."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence

from gitmemory.base.config import DEFAULT_FILES
from gitmemory.base.globs import is_glob
from gitmemory.base.names import CHARTER_TRAILER, CONFIG_PATH, USUAL_PATHS
from gitmemory.check import changes
from gitmemory.formats import ROLES
from gitmemory.formats.charter import CHARTER
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.notes import NOTES
from gitmemory.formats.role import Role
from gitmemory.git.disk import write_whole
from gitmemory.install.bundled import bundled
from gitmemory.install.steps import Advice, Created, StartedCharter
from gitmemory.rules import judge
from gitmemory.rules.files import loader_limit
from gitmemory.store.layout import files_in, recognised_patterns
from gitmemory.store.other_tools import Tool
from gitmemory.store.store import Store
from gitmemory.text.words import counted, named

_TIGHTEN = f"""Only secrets and conflict markers will refuse a commit; all else is a warning. To tighten:
  `gitmemory check --all` lists what else would be refused, and `--fix` mends dates and order.
  In {CONFIG_PATH}, set one rule at a time to "error" under [rules], or set strict = true."""
_GEMINI_PRIVATE = ".gemini/tmp/*/memory"  # there, a MEMORY.md hides GEMINI.md


def scaffold(store: Store, strict: bool, charter: str = "") -> list[str]:
    """`charter` names that file, where there is none yet."""
    tree, layout = store.work_tree, store.layout
    if tree.read(CONFIG_PATH) is not None:
        kept = f"{CONFIG_PATH} was left as it is; set strict = true there, with a {CHARTER_TRAILER} trailer."
        return [*_create(store, _due(store)), *([Advice(kept)] if strict and not store.config.strict else [])]
    return list(_adopt_another_tools(store, strict) if layout.tools else _adopt_ours(store, charter))


def _adopt_ours(store: Store, charter: str) -> Iterator[str]:
    """Claude Code reads only CLAUDE.md, so an AGENTS.md gets one that imports it."""
    tree = store.work_tree
    files = {role: tree.spelled(path) or path for role, path in store.config.defaults.items()}
    imported = files[CHARTER.name] if files[CHARTER.name].lower() == "agents.md" else ""
    if imported:
        files[CHARTER.name] = DEFAULT_FILES[CHARTER.name]
    elif charter and not tree.spelled(files[CHARTER.name]):
        files[CHARTER.name] = charter
    yield from (f"adopted {path} as it is" for path in (imported, *files.values()) if path and tree.spelled(path))
    yield from _create(store, files)
    yield _write_config(store, {role: [path] for role, path in files.items() if path != DEFAULT_FILES[role]}, True)


def _adopt_another_tools(store: Store, strict: bool) -> Iterator[str]:
    tree, layout = store.work_tree, store.layout
    yield f"found {' and '.join(_titles(layout.tools))}"
    settings: dict[str, list[str]] = {}
    for name, role in ROLES.items():
        if paths := list(filter(tree.is_file, layout.paths(role))):
            yield f"{name}: {named(paths)}"
            settings[name] = setting_for(store, role)
        elif hidden := _hidden_by(store, DEFAULT_FILES[name]):
            yield f"{name}: none, as a {DEFAULT_FILES[name]} would hide {hidden}"
            settings[name] = []
    if layout.note_globs:
        yield f"notes: {counted(len(layout.notes(tree)), 'file')} so far, by {named(layout.note_globs)}"
    # A memory file that the tool has yet to start is at least a note, so that it will be checked and searched.
    later = [
        pattern
        for pattern in recognised_patterns(tree, layout.tools, MEMORY)
        if not is_glob(pattern) and not tree.spelled(pattern)
    ]
    later = [each for each in later if not layout.role_of(each) and each not in USUAL_PATHS[MEMORY.name]]
    if notes := [*layout.note_globs, *later]:
        settings[NOTES.name] = notes
    yield from _create(store, {role: path for role, path in _due(store).items() if role not in settings})
    yield _write_config(store, settings, strict)
    for finding in judge(changes.from_nothing(store.reopened(), tree), [loader_limit]):
        yield Advice(f"{finding.message}; {finding.help}")
    if not (strict):
        yield Advice(_TIGHTEN)


def setting_for(store: Store, role: Role) -> list[str]:
    """The files in their tool's order, and then its globs. Imports are left out, as they are followed anyway."""
    tree, layout = store.work_tree, store.layout
    patterns = recognised_patterns(tree, layout.tools, role)
    homes = [home.named for home in layout.homes if home.role is role and layout.is_named(home.path)]
    own = [path for path in files_in(tree, patterns) if layout.role_of(tree.locate(path) or path) is role]
    names = dict.fromkeys([*(path for path in homes if not tree.spelled(path)), *own, *map(tree.spelled, homes)])
    globs = [pattern for pattern in patterns if is_glob(pattern) and tree.matching(pattern)]
    return [*filter(None, names), *globs]


def _due(store: Store) -> dict[str, str]:
    """The named files to start now. Beside another tool's memory, each waits for its first entry."""
    layout = store.layout
    if layout.is_another_tools:
        return {}
    homes = (home for home in reversed(layout.homes) if layout.is_named(home.path))
    return {home.role.name: home.named for home in homes if not _hidden_by(store, home.named)}


def _hidden_by(store: Store, path: str) -> str:
    """What another tool would stop reading if this file were there."""
    if path == DEFAULT_FILES[MEMORY.name] and store.repository.root.match(_GEMINI_PRIVATE):
        return store.work_tree.spelled("GEMINI.md") or ""
    return next((tool.hidden_by[path] for tool in store.layout.tools if path in tool.hidden_by), "")


def _create(store: Store, files: Mapping[str, str]) -> Iterator[str]:
    """A file that was deleted is for git to bring back. A CLAUDE.md would hide an AGENTS.md, so it imports that."""
    agents = store.work_tree.spelled("AGENTS.md")
    for role in (name for name in ROLES if name in files):
        path, opening = files[role], f"@{agents}\n\n" if agents and files[role] == DEFAULT_FILES[CHARTER.name] else ""
        if not store.work_tree.spelled(path) and not store.head.spelled(path):
            write_whole(store.work_tree.place(path), (opening + bundled(f"templates/{DEFAULT_FILES[role]}")).encode())
            yield (StartedCharter if role == CHARTER.name else Created)(f"created {path}")


def _write_config(store: Store, files: Mapping[str, Sequence[str]], strict: bool) -> str:
    def value(role: str, paths: Sequence[str]) -> object:
        is_lone = len(paths) == 1 and role != NOTES.name and not is_glob(paths[0])
        if is_lone:
            return paths[0]
        return paths if paths or role == NOTES.name else False

    text = bundled("templates/gitmemory.toml")
    if not strict:
        text = text.replace("# strict = true ", "strict = false  ")
    elif unsaved := _with_uncommitted_entries(store):
        listed = json.dumps(unsaved, ensure_ascii=False)
        text = text.replace("\n\n", f"\nadopted = {listed}  # their old entries do not stop their first commit\n\n", 1)
    lines = [f"{role} = {json.dumps(value(role, paths), ensure_ascii=False)}\n" for role, paths in files.items()]
    write_whole(store.work_tree.place(CONFIG_PATH), (text + ("\n[files]\n" if lines else "") + "".join(lines)).encode())
    return Created(f"created {CONFIG_PATH}")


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
