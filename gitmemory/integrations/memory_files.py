"""File operations on the memory, for a model that has a file tool but no shell.

Only the memory's files can be reached, and nothing else in the repository. There are three sorts:

- Files with a role, such as the main memory, the to-do list or the ledger. They cannot be deleted or renamed, and the
  charter (the owner's instructions to the agent) cannot be edited either.
- Notes, which the model may create, rename and delete freely.
- Skills, which are treated like notes but have no role at all.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from dataclasses import replace

from gitmemory.agent.runs.warned import without_repeated_warnings
from gitmemory.agent.writer import log_if_refused, require_no_mask_over_secret, write_and_log
from gitmemory.core.base.author import ANY_AGENT
from gitmemory.core.base.errors import Refused, UsageError
from gitmemory.core.base.model import Finding, only_errors
from gitmemory.core.base.names import INSTRUCTION_FILES, SKILLS_FOLDER, TOPICS_PATH, is_skill_file
from gitmemory.core.check import changes
from gitmemory.core.check.edit_guard import read_for_editing
from gitmemory.core.formats.notes import NOTES, is_reserved_path
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.git.disk import remove_file_and_empty_folders, write_atomically, write_lock
from gitmemory.core.git.snapshots import DraftSnapshot
from gitmemory.core.markdown.limits import decode, decode_leniently
from gitmemory.core.rules import check_change
from gitmemory.core.rules.authority import unconfirmed_directive
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.store.topics import TOPIC_NAME, format_topic_list, parse_topic_list
from gitmemory.core.text.invisible import remove_invisible
from gitmemory.core.text.secrets.masking import redact

# "claude." and so on. Clients load variants such as CLAUDE.local.md as instructions too.
_INSTRUCTION_FILE_PREFIXES = tuple(name.lower().removesuffix("md") for name in INSTRUCTION_FILES)


def list_files(store: Store) -> list[str]:
    """Return the sorted paths of all the files that the model can see."""
    skill_folder = store.root.path(SKILLS_FOLDER)
    skills = [path for path in store.repository.files_under(skill_folder) if is_skill_file(path)]
    paths = {*store.layout.paths(), *store.layout.note_paths(store.work_tree), *skills}
    return sorted(path for path in paths if store.work_tree.is_file(path))


def read_for_model(store: Store, path: str) -> str:
    """Return a file's text, with secrets masked and invisible characters removed."""
    content = store.work_tree.read(_find_existing_file(store, path)) or b""
    return remove_invisible(redact(decode_leniently(content)))


def edit(store: Store, path: str, transform: Callable[[str], str], new_text: str, may_create: bool) -> list[Finding]:
    """Apply `transform` to a file's text, and return any warnings. Raise Refused if the result breaks a rule.

    `new_text` is the part that the model supplied. If the edit is refused, that is logged so that it is not lost.
    """
    with write_lock(store.repository):
        is_new = may_create and store.work_tree.resolve_path(path) not in list_files(store)
        if is_new:
            role = _validate_new_path(store, path)
        else:
            path = _find_existing_file(store, path)
            role = _require_writable(store, path)

        with log_if_refused(store, path, new_text):
            before = read_for_editing(store, path, role)
            text = _transform_keeping_line_endings(before.text, transform)
            after = store.parse(role, decode(text.encode(errors="surrogatepass"), path))
            if may_create:
                # The model saw any secrets masked, so rewriting the whole file could replace one with its mask.
                # Other edits are safe, because they must spell out the text that they replace.
                require_no_mask_over_secret(path, before, after, new_text)

            change = changes.of_file_edit(store, path, role, None if is_new else before, after)
            findings = check_change(replace(change, author=ANY_AGENT))  # a model is never the owner
            if any(finding.rule == unconfirmed_directive.name for finding in findings):
                raise UsageError(
                    "only the owner adds a directive (an instruction to you); put your own notes in the memory"
                )
            if only_errors(findings):
                raise Refused(findings, new_text)

        _register_if_new_note(store, path, role)
        write_and_log(store, path, before, after)
        return without_repeated_warnings(store, findings)


def delete(store: Store, path: str) -> None:
    """Delete a note, a skill, or a folder that contains only notes and skills."""
    with write_lock(store.repository):
        for file_path in _list_movable_files(store, path):
            remove_file_and_empty_folders(store.repository.top, file_path)


def rename(store: Store, old_path: str, new_path: str) -> None:
    """Rename a note, a skill, or a folder that contains only notes and skills."""
    with write_lock(store.repository):
        target_by_source = {path: new_path + path[len(old_path) :] for path in _list_movable_files(store, old_path)}
        role_by_target = {target: _validate_new_path(store, target) for target in target_by_source.values()}
        for source, target in target_by_source.items():
            if role_by_target[target] is not _require_writable(store, source):
                raise UsageError(
                    f"cannot rename {source} to {target}: a note can only become another note, and a skill another "
                    "skill. Create the new file instead"
                )

        for source, target in target_by_source.items():
            _register_if_new_note(store, target, role_by_target[target])
            write_atomically(store.work_tree.disk_path(target), store.work_tree.read(source) or b"")
            remove_file_and_empty_folders(store.repository.top, source)


def _transform_keeping_line_endings(text: str, transform: Callable[[str], str]) -> str:
    """Call `transform` on the text with LF line endings, and convert the result back to CRLF if the text had that."""
    result = transform(text.replace("\r\n", "\n"))
    result = result.replace("\r\n", "\n")
    if "\r\n" in text:
        return result.replace("\n", "\r\n")
    return result


def _find_existing_file(store: Store, path: str) -> str:
    """Return the real path of a file, or raise UsageError if it is not one of the memory's files."""
    real_path = store.work_tree.resolve_path(path)
    if real_path not in list_files(store):
        raise UsageError(f"the memory has no file {store.root.relative_path(path)}; view /memories to list its files")
    return str(real_path)


def _require_writable(store: Store, path: str) -> Role:
    """Return a file's role, or raise UsageError if only the owner may change the file."""
    role = store.layout.role_of(path) or NO_ROLE
    if role.belongs_to_owner:
        raise UsageError(
            f"only the owner changes {path}, which has your instructions; ask for a change in the to-do list"
        )
    return role


def _list_movable_files(store: Store, path: str) -> list[str]:
    """Return the file at `path`, or the files in that folder. Raise UsageError unless all are notes or skills."""
    paths = [file_path for file_path in list_files(store) if file_path.startswith(f"{path}/")]
    if not paths:
        paths = [_find_existing_file(store, path)]

    for file_path in paths:
        if _require_writable(store, file_path) not in (NOTES, NO_ROLE):
            raise UsageError(f"every run reads {file_path}, so it cannot be moved or deleted; edit its entries instead")
    return paths


def _validate_new_path(store: Store, path: str) -> Role:
    """Return the role that a new file at `path` would have, or raise UsageError if the model may not create it."""
    work_tree = store.work_tree
    name = store.root.relative_path(path)
    if work_tree.find_path(path):
        raise UsageError(f"the name {name} is taken; choose another")
    if not TOPIC_NAME.fullmatch(name):
        raise UsageError(
            f'cannot create "{name}": a file needs a plain name that ends in .md, such as /memories/customers.md'
        )
    if path in store.layout.paths():
        return _require_writable(store, path)

    is_skill = name.startswith(f"{SKILLS_FOLDER}/") and is_skill_file(name)
    if _would_change_roles(store, path) or (_is_reserved(store, path) and not is_skill):
        raise UsageError(f"the name {name} is reserved; choose another")

    # The model must not put files among the project's own, such as its source code.
    is_in_memory = is_skill or store.layout.is_note(path) or _is_memory_folder(store, posixpath.dirname(path))
    if not is_in_memory:
        raise UsageError(f"the folder of {name} is not part of the memory; choose another")

    is_behind_link = work_tree.disk_path(path) != store.repository.top / path
    if is_behind_link or store.repository.is_ignored(path):
        raise UsageError(f"git would not keep {name}, as it is ignored or behind a symbolic link; choose another name")
    return NO_ROLE if is_skill else NOTES


def _is_reserved(store: Store, path: str) -> bool:
    """Return whether a client would load this file as instructions, or gitmemory uses the path for its own data."""
    file_name = posixpath.basename(path).lower()
    return file_name.startswith(_INSTRUCTION_FILE_PREFIXES) or is_reserved_path(path.lower(), store.root)


def _would_change_roles(store: Store, path: str) -> bool:
    """Return whether creating this file would change which files are the memory, the to-do list and so on."""
    with_new_file = DraftSnapshot({path: b"\n"}, store.work_tree)
    return Layout.from_snapshot(with_new_file, store.config).files != store.layout.files


def _is_memory_folder(store: Store, folder: str) -> bool:
    """Return whether a folder is the memory's root or contains one of its files.

    For a folder that does not exist yet, this looks at the nearest parent that does.
    """
    while store.root.relative_path(folder) and not store.work_tree.find_path(folder):
        folder = posixpath.dirname(folder)

    is_root = not store.root.relative_path(folder)
    return is_root or any(path.startswith(f"{folder}/") for path in list_files(store))


def _register_if_new_note(store: Store, path: str, role: Role) -> None:
    """Add a note to the list of topic files, unless gitmemory already recognizes its path as a note."""
    if role is NOTES and not store.layout.is_note(path):
        list_path = store.root.path(TOPICS_PATH)
        names = [*parse_topic_list(store.work_tree.read(list_path)), store.root.relative_path(path)]
        write_atomically(store.work_tree.disk_path(list_path), format_topic_list(names))
