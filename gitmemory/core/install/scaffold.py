"""Create the memory files and the config for `gitmemory init`.

Existing files are adopted as they are. Nothing is overwritten, and no file is created that would make another tool
stop reading its own files.

A role is what a file is for: the charter (the agent's instructions), directives, ledger, to-do list, memory or notes.
The functions here return or yield short sentences that tell the user what was done.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from gitmemory.core.base.config import DEFAULT_FILES
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.globs import is_glob
from gitmemory.core.base.layouts import ToolLayout
from gitmemory.core.base.names import CHARTER_TRAILER, DATA_EXTENSIONS, STANDARD_PATHS
from gitmemory.core.check import changes
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.install.bundled import read_bundled_file
from gitmemory.core.install.steps import AdoptedFile, Advice, CreatedCharter, CreatedFile
from gitmemory.core.rules import check_change
from gitmemory.core.rules.files import loader_limit
from gitmemory.core.store.layout import find_existing_files, has_foreign_layout, patterns_from_tools
from gitmemory.core.store.preconditions import find_likely_memory_files, has_memory
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count, format_paths

# Gemini CLI keeps its private memory in this folder. A MEMORY.md there would stop it from reading GEMINI.md.
_GEMINI_MEMORY_FOLDER = ".gemini/tmp/*/memory"


def create_memory_files(store: Store, strict: bool, charter: str = "", memory: str = "") -> list[str]:
    """Create the config and the missing memory files.

    `charter` is the name for the charter, if there is none yet. `memory` is the file that the user says is the memory.
    """
    has_config = store.work_tree.read(store.root.config_path) is not None
    if has_config:
        return _complete_existing_setup(store, strict, memory)
    if memory and memory != store.config.default_files[MEMORY.name]:
        return list(_adopt_named_file(store, memory, strict))
    if store.layout.tools:
        return list(_adopt_tool_layout(store, strict))
    return list(_set_up_default_layout(store, charter, wants_memory=bool(memory)))


# The four starting points


def _complete_existing_setup(store: Store, strict: bool, memory: str) -> list[str]:
    """Create the missing files of a memory that already has a config. The config is never changed."""
    config_path = store.root.config_path
    if memory and memory not in store.layout.paths():
        raise UsageError(
            f"{config_path} exists already, and `init` does not change it. "
            f'Set `memory = "{store.root.relative_path(memory)}"` under [files] in that file, '
            f'and commit with a "{CHARTER_TRAILER}: REASON" trailer'
        )

    files = _files_to_create(store)
    if not memory:
        files, _advice = _avoid_second_memory(store, files)
    steps = list(_create_missing_files(store, files))

    if strict and not store.config.strict:
        advice = (
            f"{config_path} was left as it is. To enforce all rules, set `strict = true` in that file, "
            f'and commit with a "{CHARTER_TRAILER}: REASON" trailer.'
        )
        steps.append(Advice(advice))
    return steps


def _adopt_named_file(store: Store, path: str, strict: bool) -> Iterator[str]:
    if not store.work_tree.is_file(path) or not store.root.relative_path(path):
        raise UsageError(f"there is no file {path} under this folder")

    yield f"memory: {path}"
    yield _write_config(store, {MEMORY.name: [path]}, strict)


def _set_up_default_layout(store: Store, charter_name: str, wants_memory: bool) -> Iterator[str]:
    """Adopt the files that exist under their usual names, and create the others."""
    work_tree = store.work_tree
    root = store.root
    default_paths = {role: root.path(name) for role, name in DEFAULT_FILES.items()}
    files = {role: work_tree.find_path(path) or path for role, path in store.config.default_files.items()}

    charter_path = files[CHARTER.name]
    if root.relative_path(charter_path).lower() == "agents.md":
        # Claude Code reads only CLAUDE.md, so create one that imports the existing AGENTS.md.
        files[CHARTER.name] = default_paths[CHARTER.name]
        paths_to_adopt = [charter_path, *files.values()]
    else:
        if charter_name and not work_tree.find_path(charter_path):
            files[CHARTER.name] = root.path(charter_name)
        paths_to_adopt = list(files.values())

    for path in paths_to_adopt:
        if work_tree.find_path(path):
            yield AdoptedFile.of(path)

    files_to_create = files
    advice: list[str] = []
    if not wants_memory:
        files_to_create, advice = _avoid_second_memory(store, files)
    yield from _create_missing_files(store, files_to_create)

    settings = {role: [path] for role, path in files.items() if path != default_paths[role]}
    yield _write_config(store, settings, strict=True)
    yield from advice


def _adopt_tool_layout(store: Store, strict: bool) -> Iterator[str]:
    """Write a config that names the files of the other tools that were recognised."""
    layout = store.layout
    yield f"found {' and '.join(_describe_tools(layout.tools))}"

    settings: dict[str, list[str]] = {}
    for role in ROLES.values():
        choice = _choose_setting(store, role)
        if choice:
            paths, description = choice
            settings[role.name] = paths
            yield f"{role.name}: {description}"

    if layout.note_globs:
        note_count = len(layout.note_paths(store.work_tree))
        yield f"notes: {format_count(note_count, 'file')} so far, matching {format_paths(layout.note_globs)}"
    # A memory file that the tool has not created yet is listed as a note, so that it will be checked and searched.
    note_patterns = [*layout.note_globs, *_future_memory_files(store)]
    if note_patterns:
        settings[NOTES.name] = note_patterns

    remaining_files = {role: path for role, path in _files_to_create(store).items() if role not in settings}
    remaining_files, advice = _avoid_second_memory(store, remaining_files)
    yield from _create_missing_files(store, remaining_files)
    yield from advice
    yield _write_config(store, settings, strict)

    # Warn about files that are already close to their tool's size limit.
    all_files_as_new = changes.of_all_entries(store.reopen(), store.work_tree)
    for finding in check_change(all_files_as_new, [loader_limit]):
        yield Advice(f"{finding.message}; {finding.help}")


# Settings for another tool's layout


def _choose_setting(store: Store, role: Role) -> tuple[list[str], str] | None:
    """Return a role's value under [files] and a description for the user, or None if the default will do."""
    layout = store.layout
    data_paths = layout.paths(DATA)
    if role is MEMORY and data_paths:
        return data_paths, format_paths(data_paths)

    existing_paths = [path for path in layout.paths(role) if store.work_tree.is_file(path)]
    if existing_paths:
        return files_setting_for(store, role), format_paths(existing_paths)

    default_name = DEFAULT_FILES[role.name]
    hidden_files = _files_hidden_by(store, store.root.path(default_name))
    if hidden_files:
        return [], f"none, as a new {default_name} would be read in place of {hidden_files}"
    return None


def files_setting_for(store: Store, role: Role) -> list[str]:
    """Return the value under [files] for a role: its files in their tool's order, and then the tool's globs.

    Files that the charter imports are left out, because imports are followed anyway.
    """
    work_tree = store.work_tree
    layout = store.layout
    patterns = _tool_patterns(store, role)

    named_paths = [file.configured_path for file in layout.files if file.role is role and layout.is_named(file.path)]
    existing_named_paths = []
    missing_named_paths = []
    for path in named_paths:
        actual_path = work_tree.find_path(path)
        if actual_path:
            existing_named_paths.append(actual_path)
        else:
            missing_named_paths.append(path)

    tool_paths = []
    for path in find_existing_files(work_tree, patterns):
        if layout.role_of(work_tree.resolve_path(path) or path) is role:
            tool_paths.append(path)

    paths = dict.fromkeys(missing_named_paths + tool_paths + existing_named_paths)
    globs = [pattern for pattern in patterns if is_glob(pattern) and work_tree.find_matching_files(pattern)]
    return [*paths, *globs]


def _future_memory_files(store: Store) -> list[str]:
    """Return the Markdown memory files that the recognised tools may create later, and that would have no role."""
    paths = []
    for path in _tool_patterns(store, MEMORY):
        if is_glob(path) or store.work_tree.find_path(path):
            continue
        has_usual_name = store.root.relative_path(path) in STANDARD_PATHS[MEMORY.name]
        if not store.layout.role_of(path) and not path.endswith(DATA_EXTENSIONS) and not has_usual_name:
            paths.append(path)
    return paths


def _tool_patterns(store: Store, role: Role) -> list[str]:
    find_files = partial(find_existing_files, store.work_tree)
    return patterns_from_tools(store.root, store.layout.tools, role, find_files)


def _describe_tools(tools: Sequence[ToolLayout]) -> Iterator[str]:
    """Yield a phrase for each tool, such as "the layout of OpenClaw". Skip a tool that adds no notes of its own."""
    earlier_notes: set[str] = set()
    for tool in tools:
        is_redundant = tool.notes and earlier_notes.issuperset(tool.notes)
        earlier_notes.update(tool.notes)
        if is_redundant:
            continue

        is_product_name = not tool.name[0].islower()
        yield f"the layout of {tool.name}" if is_product_name else tool.name


# Creating files


def _files_to_create(store: Store) -> dict[str, str]:
    """Return the first named file of each role. In another tool's layout, a file is created with its first entry."""
    layout = store.layout
    if has_foreign_layout(layout, store.config):
        return {}

    files: dict[str, str] = {}
    for file in layout.files:
        if layout.is_named(file.path) and not _files_hidden_by(store, file.configured_path):
            files.setdefault(file.role.name, file.configured_path)
    return files


def _avoid_second_memory(store: Store, files: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """If some other file looks like the memory, leave the memory file out of the files to create.

    Return the files that are still to be created, and advice for the user.
    """
    if has_memory(store) or MEMORY.name not in files:
        return files, []
    likely_paths = find_likely_memory_files(store)
    if not likely_paths:
        return files, []

    memory_name = store.root.relative_path(files[MEMORY.name])
    advice = Advice(
        f"No {memory_name} was created, as the memory may already be in {', '.join(likely_paths)}.\n"
        f"  To use one of those files, delete {store.root.config_path} and run `gitmemory init --memory FILE`.\n"
        f"  To start a new memory, run `gitmemory init --memory {memory_name}`."
    )
    other_files = {role: path for role, path in files.items() if role != MEMORY.name}
    return other_files, [advice]


def _files_hidden_by(store: Store, path: str) -> str:
    """Return the file or folder that another tool would stop reading if this file were created, or ""."""
    if path == DEFAULT_FILES[MEMORY.name] and store.repository.top.match(_GEMINI_MEMORY_FOLDER):
        return store.work_tree.find_path("GEMINI.md") or ""

    for tool in store.layout.tools:
        for conflict in tool.hidden_by:
            if conflict.our_file == path:
                return conflict.would_hide
    return ""


def _create_missing_files(store: Store, files: Mapping[str, str]) -> Iterator[str]:
    """Create each of these files from its role's template, unless it exists."""
    root = store.root
    agents_file = root.relative_path(store.work_tree.find_path(root.path("AGENTS.md")) or "")

    for role in ROLES:
        if role not in files:
            continue
        path = files[role]
        # A committed file that was deleted should be restored with git, and not replaced by a template.
        if store.work_tree.find_path(path) or store.head.find_path(path):
            continue

        text = read_bundled_file(f"templates/{DEFAULT_FILES[role]}")
        if agents_file and root.relative_path(path) == DEFAULT_FILES[CHARTER.name]:
            text = f"@{agents_file}\n\n{text}"  # a CLAUDE.md would hide AGENTS.md, so import it
        write_atomically(store.work_tree.disk_path(path), text.encode())

        step_type = CreatedCharter if role == CHARTER.name else CreatedFile
        yield step_type.of(path)


def _write_config(store: Store, files: Mapping[str, Sequence[str]], strict: bool) -> str:
    """Create the config from its template. `files` has the paths of each role to set under [files]."""
    text = read_bundled_file("templates/gitmemory.toml")
    if strict:
        adopted_paths = [store.root.relative_path(path) for path in _files_with_uncommitted_entries(store)]
        if adopted_paths:
            adopted_line = f"adopted = {_to_toml(adopted_paths)}  # their old entries do not stop their first commit"
            text = text.replace("\n\n", f"\n{adopted_line}\n\n", 1)  # at the end of the first paragraph
    else:
        text = text.replace("# strict = true ", "strict = false  ")

    if files:
        text += "\n[files]\n"
    for role, paths in files.items():
        relative_paths = [store.root.relative_path(path) or path for path in paths]
        text += f"{role} = {_to_toml(_files_value(role, relative_paths))}\n"

    write_atomically(store.work_tree.disk_path(store.root.config_path), text.encode())
    return CreatedFile.of(store.root.config_path)


def _files_value(role: str, paths: list[str]) -> str | list[str] | bool:
    """Return a role's paths as the config expects them: a list, a single path, or False to turn the role off."""
    if role == NOTES.name:
        return paths
    if not paths:
        return False
    if len(paths) == 1 and not is_glob(paths[0]):
        return paths[0]
    return paths


def _to_toml(value: str | list[str] | bool) -> str:
    return json.dumps(value, ensure_ascii=False)  # for these types, JSON is also valid TOML


def _files_with_uncommitted_entries(store: Store) -> list[str]:
    """Return the files, apart from the charter, that differ both from HEAD and from the templates that `init` uses."""
    templates = {read_bundled_file(f"templates/{name}").encode() for name in DEFAULT_FILES.values()}
    paths = []
    for file in store.layout.files:
        if file.role is CHARTER:
            continue
        data = store.work_tree.read(file.path)
        if data is not None and data != store.head.read(file.path) and data not in templates:
            paths.append(file.path)
    return paths
