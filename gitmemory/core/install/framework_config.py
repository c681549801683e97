"""Read and edit the config of a hook framework: pre-commit, or prek, which also accepts TOML.

This module finds the hooks in a config that call gitmemory. It also adds and removes "our block": the lines that
`gitmemory init --pre-commit` writes between the comments `# gitmemory: begin` and `# gitmemory: end`.
"""

from __future__ import annotations

import re
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitmemory.core.base.errors import FileError
from gitmemory.core.install.bundled import HOOK_MODULE
from gitmemory.core.text.patterns import regex

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
_PROJECT_FILES = ("pyproject.toml", "Cargo.toml")  # these are configs only if they have one of _PREK_TABLES
_PREK_TABLES = (("tool", "prek"), ("package", "metadata", "prek"), ("workspace", "metadata", "prek"))
PREK_CONFIGS = ("prek.toml", PRE_COMMIT_CONFIG, ".pre-commit-config.yml", *_PROJECT_FILES)  # in prek's search order

# The config is committed, so it cannot name this machine's Python. It calls this script in the git folder, which does.
ENTRY_SCRIPT = "gitmemory/framework-entry"
_ENTRY_COMMAND = (
    f"""sh -c 'script="$(git rev-parse --git-common-dir)/{ENTRY_SCRIPT}"; test -x "$script" && exec "$script"; """
    """echo "This clone is not set up. Run \\`gitmemory init\\` here."; exit 2'"""
)

# The ids of the hooks in the .pre-commit-hooks.yaml that gitmemory publishes.
MAIN_HOOK_ID = "gitmemory"
_STAGE_BY_HOOK_ID = {"gitmemory-commit-msg": "commit-msg", "gitmemory-prepare-commit-msg": "prepare-commit-msg"}

INSTALLED_STAGES = ("pre-commit", "commit-msg")  # the stages of the hook in our block
_ALL_STAGES = ["pre-commit", "prepare-commit-msg", "commit-msg", "pre-push"]
_STAGE_ALIASES = {"commit": "pre-commit", "push": "pre-push"}

_BEGIN_MARKER = "# gitmemory: begin"
_END_MARKER = "# gitmemory: end"

# Matches "gitmemory.cli.hook commit-msg" in a hook's entry. The group is the stage.
_STAGE_IN_ENTRY = regex(rf"{re.escape(HOOK_MODULE)} ((?:prepare-)?commit-msg)")
# Matches the line "repos:" or "repos: []", with any comment. The group is the "[]".
_REPOS_LINE = regex(r"(?m)^repos:[ \t]*(\[\])?[ \t]*(?:#.*)?\r?(?:\n|\Z)")
# Matches "repos:" when no list item follows it.
_REPOS_WITHOUT_ITEMS = regex(r"(?m)^repos:(?=[ \t]*\r?\n(?![\s#-]))")
# Matches the start of the list item "  - repo: local". The group is its indentation.
_LIST_ITEM = regex(r"(?m)^( *)- ")


@dataclass(frozen=True)
class OurHook:
    """A hook in a framework's config that has one of our ids or calls gitmemory."""

    id: str
    entry: str  # the hook's command, or "" if it comes from our published .pre-commit-hooks.yaml
    stages: list[str]  # the stages at which it calls gitmemory
    is_for_one_stage: bool  # its id or its command works only at one particular stage
    is_verbose: bool  # if not, the framework hides the output of the hook when it passes


# Reading a config


def find_our_hooks(config: Path) -> list[OurHook]:
    """Return gitmemory's hooks in a config. An invalid config has none, and the framework reports its errors itself."""
    settings = _load_config(config)
    if config.name in _PROJECT_FILES:
        settings = _get_nested(settings, _find_prek_table(settings))
    default_stages = _get_list(settings, "default_stages") or _ALL_STAGES

    hooks = []
    for repo in _get_list(settings, "repos"):
        for hook in _get_list(repo, "hooks"):
            if _is_our_hook(hook):
                hooks.append(_parse_our_hook(hook, default_stages))
    return hooks


def find_prek_config(top: Path) -> Path:
    """Return the config that prek reads in this folder, or .pre-commit-config.yaml if there is none."""
    for name in PREK_CONFIGS:
        config = top / name
        if not config.is_file():
            continue
        if name not in _PROJECT_FILES or _find_prek_table(_load_config(config)):
            return config
    return top / PRE_COMMIT_CONFIG


def _is_our_hook(hook: object) -> bool:
    if not isinstance(hook, dict):
        return False
    has_our_id = str(hook.get("id")) in (MAIN_HOOK_ID, *_STAGE_BY_HOOK_ID)
    return has_our_id or _calls_gitmemory(str(hook.get("entry", "")))


def _calls_gitmemory(entry: str) -> bool:
    return HOOK_MODULE in entry or ENTRY_SCRIPT in entry


def _parse_our_hook(hook: dict[str, Any], default_stages: list[Any]) -> OurHook:
    hook_id = str(hook.get("id"))
    entry = str(hook.get("entry", ""))
    is_published_hook = not entry

    # Our published hooks set their own stages, so the config's default stages do not apply to them.
    fallback_stages = _ALL_STAGES if is_published_hook else default_stages
    configured_stages = _get_list(hook, "stages") or fallback_stages
    stages = [_STAGE_ALIASES.get(str(stage), str(stage)) for stage in configured_stages]

    stage_in_entry = _STAGE_IN_ENTRY.search(entry)
    only_stage = stage_in_entry[1] if stage_in_entry else _STAGE_BY_HOOK_ID.get(hook_id)
    if only_stage:
        stages = [stage for stage in stages if stage == only_stage]
    if entry and not _calls_gitmemory(entry):  # the owner runs a command of their own under our id
        stages = []

    is_verbose = bool(hook.get("verbose", is_published_hook))
    return OurHook(hook_id, entry, stages, is_for_one_stage=bool(only_stage), is_verbose=is_verbose)


def _load_config(config: Path) -> object:
    """Return the data in a YAML or TOML file, or None if the file is missing or invalid."""
    import tomllib

    import yaml

    try:
        text = config.read_text("utf-8-sig")
        return tomllib.loads(text) if config.suffix == ".toml" else yaml.safe_load(text)
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return None


def _find_prek_table(document: object) -> tuple[str, ...]:
    """Return the keys that lead to prek's table in a TOML document, such as ("tool", "prek"), or () if it has none."""
    for keys in _PREK_TABLES:
        if _get_nested(document, keys) is not None:
            return keys
    return ()


def _get_nested(value: object, keys: tuple[str, ...]) -> object:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _get_list(table: object, key: str) -> list[Any]:
    """Return `table[key]` if that is a list, and an empty list in every other case."""
    value = _get_nested(table, (key,))
    return value if isinstance(value, list) else []


# Finding and removing our block


def find_our_block(text: str) -> str:
    """Return the lines between our markers in a config's text, or "" if there are none."""
    _before, block, _after = _split_at_markers(text)
    return block


def remove_our_block(text: str, config: Path) -> str:
    """Return a config's text without the blocks that `init` added, whichever release it was."""
    owners_text = _strip_our_blocks(text, config)
    if config.suffix == ".toml":
        return owners_text
    return _REPOS_WITHOUT_ITEMS.sub("repos: []", owners_text)


def _split_at_markers(text: str) -> tuple[str, str, str]:
    """Return the text before, between and after the first pair of markers. Without markers, all of it is before."""
    lines = text.splitlines(keepends=True)
    begin_index = None
    for index, line in enumerate(lines):
        if line.lstrip().startswith(_BEGIN_MARKER):
            begin_index = index
        elif begin_index is not None and line.strip() == _END_MARKER:
            before = "".join(lines[:begin_index])
            block = "".join(lines[begin_index + 1 : index])
            after = "".join(lines[index + 1 :])
            return before, block, after
    return text, "", ""


def _strip_our_blocks(text: str, config: Path) -> str:
    before, block, after = _split_at_markers(text)
    if before == text:
        return text

    # A tool that appends a table to a TOML file may well put it between our markers, so keep such tables.
    foreign_content = _remove_our_hooks_from_toml(block, config.name) if config.suffix == ".toml" else ""
    return before + foreign_content + _strip_our_blocks(after, config)


def _remove_our_hooks_from_toml(block: str, file_name: str) -> str:
    """Return the TOML between our markers, without our hooks.

    Only this block goes through tomlkit. Given the whole file, it would regroup the owner's scattered `[[tables]]`.
    """
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(block)
    except TOMLKitError as error:
        raise FileError(f"{file_name} is not valid TOML ({error}); remove the gitmemory hook by hand") from None
    settings = _get_nested(document, _find_prek_table(document))

    # Go backwards, so that deleting an item does not shift the items still to come.
    repos = _get_list(settings, "repos")
    for repo_index in reversed(range(len(repos))):
        hooks = _get_list(repos[repo_index], "hooks")
        our_indexes = [index for index, hook in enumerate(hooks) if _is_our_hook(hook)]
        if our_indexes and len(our_indexes) == len(hooks):
            del repos[repo_index]
        else:
            for index in reversed(our_indexes):
                del hooks[index]

    if isinstance(settings, dict) and not repos:
        settings.pop("repos", None)  # otherwise tomlkit would write `repos = []`
    return tomlkit.dumps(document)


# Adding our block


def add_our_block(text: str, config: Path) -> str:
    """Return a config's text with an up-to-date block. It is spliced in, to keep the owner's comments and layout."""
    owners_text = _strip_our_blocks(text, config)
    if config.suffix == ".toml":
        return _append_toml_block(owners_text, config)
    return _insert_yaml_block(owners_text or "repos:\n", config.name)


def _insert_yaml_block(text: str, file_name: str) -> str:
    """Insert our block as the first item under `repos:`."""
    import yaml

    repos_line = _REPOS_LINE.search(text)
    if not repos_line:
        raise FileError(f'{file_name} has no plain "repos:" line; add the gitmemory hook to that file by hand')
    before = text[: repos_line.start()]
    after = text[repos_line.end() :]

    is_empty_list = bool(repos_line[1])
    first_item = None if is_empty_list else _LIST_ITEM.search(after)
    indent = first_item[1] if first_item else "  "

    line_ending = _line_ending_of(text)
    new_repos_line = repos_line[0].replace(" []", "").replace("[]", "").rstrip("\r\n") + line_ending
    repo_yaml = yaml.safe_dump([_our_repo()], sort_keys=False, default_flow_style=None, width=sys.maxsize)
    return before + new_repos_line + _wrap_in_markers(repo_yaml, line_ending, indent) + after


def _append_toml_block(text: str, config: Path) -> str:
    import tomllib

    import tomlkit

    table: dict[str, Any] = {"repos": [_our_repo()]}
    if config.name in _PROJECT_FILES:
        for key in reversed(_find_prek_table(_load_config(config))):
            table = {key: table}

    line_ending = _line_ending_of(text)
    if text and not text.endswith("\n"):
        text += line_ending
    text += _wrap_in_markers(tomlkit.dumps(table), line_ending)

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message = f"a [[repos]] table cannot be appended to {config.name} ({error}); add the gitmemory hook by hand"
        raise FileError(message) from None
    return text


def _our_repo() -> dict[str, Any]:
    """Return the item for the config's `repos` list that runs gitmemory."""
    hook = {
        "id": MAIN_HOOK_ID,
        "name": MAIN_HOOK_ID,
        "entry": _ENTRY_COMMAND,
        "language": "system",
        "stages": list(INSTALLED_STAGES),
        "always_run": True,
        "pass_filenames": False,
        "verbose": True,
    }
    return {"repo": "local", "hooks": [hook]}


def _wrap_in_markers(content: str, line_ending: str, indent: str = "") -> str:
    block = textwrap.indent(f"{_BEGIN_MARKER}\n{content}{_END_MARKER}\n", indent)
    return block.replace("\n", line_ending)


def _line_ending_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
