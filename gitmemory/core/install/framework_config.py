"""The config of pre-commit or prek: finding our hooks in it, and adding or removing the block that `init` writes."""

from __future__ import annotations

import re
import sys
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitmemory.core.base.errors import FileError
from gitmemory.core.install.bundled import HOOK_MODULE

MAIN_ID = "gitmemory"
CONFIG = ".pre-commit-config.yaml"
_MANIFESTS = ("pyproject.toml", "Cargo.toml")  # which count only if they have a table for prek
PREK_CONFIGS = ("prek.toml", CONFIG, ".pre-commit-config.yml", *_MANIFESTS)  # in prek's order
_PREK_TABLES = (("tool", "prek"), ("package", "metadata", "prek"), ("workspace", "metadata", "prek"))

# The config is committed, so it names a script in the clone's git folder, and that names this machine's Python.
ENTRY_SCRIPT = "gitmemory/framework-entry"
LOCAL_STAGES = ("pre-commit", "commit-msg")
_LOCAL_ENTRY = (
    f"""sh -c 'script="$(git rev-parse --git-common-dir)/{ENTRY_SCRIPT}"; test -x "$script" && exec "$script"; """
    """echo "This clone is not set up. Run \\`gitmemory init\\` here."; exit 2'"""
)

_EVERY_STAGE = ["pre-commit", "prepare-commit-msg", "commit-msg", "pre-push"]
_ONLY_STAGE = {"gitmemory-commit-msg": "commit-msg", "gitmemory-prepare-commit-msg": "prepare-commit-msg"}
_STAGE_ALIASES = {"commit": "pre-commit", "push": "pre-push"}
_CALLED_STAGE = re.compile(rf"{re.escape(HOOK_MODULE)} ((?:prepare-)?commit-msg)")
_BEGIN = "# gitmemory: begin"
_END = "# gitmemory: end"
_REPOS = re.compile(r"(?m)^repos:[ \t]*(\[\])?[ \t]*(?:#.*)?\r?(?:\n|\Z)")
_EMPTY_REPOS = re.compile(r"(?m)^repos:(?=[ \t]*\r?\n(?![\s#-]))")


@dataclass(frozen=True)
class OurHook:
    id: str
    entry: str  # "" if it comes from our manifest
    stages: list[str]  # at which it calls gitmemory
    is_for_one_stage: bool
    is_verbose: bool  # if not, the framework hides what a passing hook prints


def our_hooks(config: Path) -> list[OurHook]:
    """Return the hooks of ours in a config. The framework itself reports a config that cannot be read."""
    settings = _framework_settings(config)
    default_stages = _listed(settings, "default_stages") or _EVERY_STAGE
    found = []
    for repo in _listed(settings, "repos"):
        for hook in _listed(repo, "hooks"):
            if isinstance(hook, dict) and (ours := _as_ours(hook, default_stages)):
                found.append(ours)
    return found


def preks_config(top: Path) -> Path:
    """Return the config that prek reads in this folder, or the usual one if there is none."""
    for name in PREK_CONFIGS:
        config = top / name
        if config.is_file() and (name not in _MANIFESTS or _prek_table(_parse(config))):
            return config
    return top / CONFIG


def our_block(text: str) -> str:
    """Return the lines between the marks that `init` put in a config, or ""."""
    return _split_at_marks(text)[1]


def with_our_block(text: str, config: Path) -> str:
    """Return the config's text with a new block. It is spliced in, so that the owner's comments and layout stay."""
    theirs = _without_blocks(text, config)
    if config.suffix == ".toml":
        return _toml_with_block(theirs, config)
    return _yaml_with_block(theirs or "repos:\n", config.name)


def without_our_block(text: str, config: Path) -> str:
    """Return the config's text without what `init` of any release added."""
    theirs = _without_blocks(text, config)
    if config.suffix == ".toml":
        return theirs
    return _EMPTY_REPOS.sub("repos: []", theirs)


def _split_at_marks(text: str) -> tuple[str, str, str]:
    """Return the text before, between and after the first pair of marks. With no pair, all of it is before."""
    lines = text.splitlines(keepends=True)
    begin = None
    for number, line in enumerate(lines):
        if line.lstrip().startswith(_BEGIN):
            begin = number
        elif begin is not None and line.strip() == _END:
            return "".join(lines[:begin]), "".join(lines[begin + 1 : number]), "".join(lines[number + 1 :])
    return text, "", ""


def _without_blocks(text: str, config: Path) -> str:
    before, block, after = _split_at_marks(text)
    if before == text:
        return text
    kept = _toml_without_our_hooks(block, config.name) if config.suffix == ".toml" else ""
    return before + kept + _without_blocks(after, config)


def _toml_without_our_hooks(block: str, name: str) -> str:
    """Return what else lies between our marks. A tool that adds a table to the file may well put it there.

    Only the block goes through tomlkit, which would move the owner's `[[tables]]` together if others stand between.
    """
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(block)
    except TOMLKitError as error:
        raise FileError(f"{name} is not valid TOML ({error}); take the gitmemory hook out by hand") from None
    settings = _value_at(document, _prek_table(document))
    repos = _listed(settings, "repos")
    for number in reversed(range(len(repos))):
        hooks = _listed(repos[number], "hooks")
        ours = [index for index, hook in enumerate(hooks) if isinstance(hook, dict) and _as_ours(hook, _EVERY_STAGE)]
        if ours and len(ours) == len(hooks):
            del repos[number]
        else:
            for index in reversed(ours):
                del hooks[index]
    if isinstance(settings, dict) and not repos:
        settings.pop("repos", None)  # or tomlkit would write `repos = []`
    return tomlkit.dumps(document)


def _as_ours(hook: dict[str, Any], default_stages: list[Any]) -> OurHook | None:
    hook_id = str(hook.get("id"))
    entry = str(hook.get("entry", ""))
    calls_us = HOOK_MODULE in entry or ENTRY_SCRIPT in entry
    if not calls_us and hook_id not in (MAIN_ID, *_ONLY_STAGE):
        return None
    called = _CALLED_STAGE.search(entry)
    only_stage = called[1] if called else _ONLY_STAGE.get(hook_id)
    named = _listed(hook, "stages") or (default_stages if entry else _EVERY_STAGE)
    stages = [_STAGE_ALIASES.get(str(stage), str(stage)) for stage in named]
    if only_stage:
        stages = [stage for stage in stages if stage == only_stage]
    if entry and not calls_us:  # the owner's own command, under our id
        stages = []
    return OurHook(hook_id, entry, stages, bool(only_stage), bool(hook.get("verbose", not entry)))


def _framework_settings(config: Path) -> object:
    document = _parse(config)
    if config.name in _MANIFESTS:
        return _value_at(document, _prek_table(document))
    return document


def _parse(config: Path) -> object:
    """Return the file's data, or None if it is missing or not valid."""
    import yaml

    try:
        text = config.read_text("utf-8-sig")
        return tomllib.loads(text) if config.suffix == ".toml" else yaml.safe_load(text)
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return None


def _prek_table(document: object) -> tuple[str, ...]:
    """Return the keys of prek's table in a project's manifest, or none."""
    return next((keys for keys in _PREK_TABLES if _value_at(document, keys) is not None), ())


def _value_at(value: object, keys: tuple[str, ...]) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _listed(table: object, key: str) -> list[Any]:
    value = _value_at(table, (key,))
    return value if isinstance(value, list) else []


def _local_repo() -> dict[str, Any]:
    hook = {
        "id": MAIN_ID,
        "name": MAIN_ID,
        "entry": _LOCAL_ENTRY,
        "language": "system",
        "stages": list(LOCAL_STAGES),
        "always_run": True,
        "pass_filenames": False,
        "verbose": True,
    }
    return {"repo": "local", "hooks": [hook]}


def _marked(lines: str, text: str, indent: str = "") -> str:
    """Return the lines between our marks, with the line ends of the text that they go into."""
    block = textwrap.indent(f"{_BEGIN}\n{lines}{_END}\n", indent)
    return block.replace("\n", _line_end(text))


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _yaml_with_block(text: str, name: str) -> str:
    import yaml

    repos = _REPOS.search(text)
    if not repos:
        raise FileError(f'{name} has no plain "repos:" line to add to; add the gitmemory hook by hand')
    before = text[: repos.start()]
    after = text[repos.end() :]
    first_item = None if repos[1] else re.search(r"(?m)^( *)- ", after)
    indent = first_item[1] if first_item else "  "
    opening = repos[0].replace(" []", "").replace("[]", "").rstrip("\r\n") + _line_end(text)
    lines = yaml.safe_dump([_local_repo()], sort_keys=False, default_flow_style=None, width=sys.maxsize)
    return before + opening + _marked(lines, text, indent) + after


def _toml_with_block(text: str, config: Path) -> str:
    import tomlkit

    keys = _prek_table(_parse(config)) if config.name in _MANIFESTS else ()
    table: dict[str, Any] = {"repos": [_local_repo()]}
    for key in reversed(keys):
        table = {key: table}
    if text and not text.endswith("\n"):
        text += _line_end(text)
    text += _marked(tomlkit.dumps(table), text)
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{config.name} cannot take another repo ({error}); add the gitmemory hook by hand") from None
    return text
