"""The layouts of other tools, and the marks by which a tree shows that it has one. Limits are those tools' defaults."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from gitmemory.core.base.globs import name_fits, within
from gitmemory.core.base.model import Limit
from gitmemory.core.base.names import DATA_ENDINGS, FOLDERS, USUAL_PATHS
from gitmemory.core.base.root import Root
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.snapshots import Snapshot, Within
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.hidden import front_matter_span, is_divided
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.text.patterns import regex

SIBLING_LINK = regex(r"\]\(<?(?:\./)?([^/)#>]+\.md)[)#>]")
_SAMPLED = 12  # folders, in which one file each is looked at for front matter


@dataclass(frozen=True)
class Tool:
    """Each list has paths and globs, which need not exist."""

    name: str
    charter: Sequence[str] = ()
    memory: Sequence[str] = ()
    todo: Sequence[str] = ()
    notes: Sequence[str] = ()
    limits: Sequence[Limit] = ()
    divides: bool = False  # whether a lone "§" line must stand between the entries of its memory
    hidden_by: Mapping[str, str] = field(default_factory=dict)  # a file of ours, and what it would hide
    has_index: bool = False  # whether only the notes that its memory links to are ever loaded
    folder: str = ""  # where it lies

    def under(self, folder: str) -> Tool:
        """With its paths from the top."""

        def moved(patterns: Sequence[str]) -> tuple[str, ...]:
            return tuple(within(folder, pattern) for pattern in patterns)

        return replace(
            self,
            charter=moved(self.charter),
            memory=moved(self.memory),
            todo=moved(self.todo),
            notes=moved(self.notes),
            limits=[limit._replace(globs=moved(limit.globs)) for limit in self.limits],
            hidden_by={within(folder, path): hidden for path, hidden in self.hidden_by.items()},
            folder=folder,
        )

    @property
    def has_memory(self) -> bool:
        """Some tools have only a charter."""
        return bool(self.memory or self.notes)

    def patterns(self, role: str) -> Sequence[str]:
        return {"charter": self.charter, "memory": self.memory, "todo": self.todo, "notes": self.notes}.get(role, ())


@lru_cache(maxsize=64)
def recognised(tree: Snapshot, folder: str) -> list[Tool]:
    """The layouts that lie in one folder, the more particular first."""
    inside = Within(tree, Root(folder)) if folder else tree
    return [tool.under(folder) for find in _LAYOUTS if (tool := find(inside))]


def _letta(tree: Snapshot) -> Tool | None:
    if not _has(tree, "system/persona.md", ".memfs.config.json"):
        return None
    name, charter, notes = "Letta Code", ["system/persona.md"], ["**/*.md"]
    if _has(tree, "MEMORY.md"):  # which selects its second format
        limit = Limit(name, ("**/*.md",), 20_000, effect="refuses it")
        return Tool(name, charter, ["MEMORY.md", "*.md"], notes=notes, limits=[limit])
    return Tool(name, charter, ["system/**/*.md"], notes=notes, hidden_by={"MEMORY.md": "system/"})


def _codex_memories(tree: Snapshot) -> Tool | None:
    if not (_has(tree, "memory_summary.md") and _has(tree, "MEMORY.md")):
        return None
    limit = Limit("Codex", ("memory_summary.md",), 2500, "tokens")
    return Tool(
        "Codex memories", (), ["MEMORY.md", "memory_summary.md"], notes=["rollout_summaries/*.md"], limits=[limit]
    )


def _hermes(tree: Snapshot) -> Tool | None:
    if _has(tree, "memories/MEMORY.md", "memories/USER.md"):
        memory, user = "memories/MEMORY.md", "memories/USER.md"
    elif is_divided(_text(tree, "MEMORY.md")) or is_divided(_text(tree, "USER.md")):
        memory, user = "MEMORY.md", "USER.md"
    else:
        return None
    name, charter = "Hermes Agent", ("SOUL.md", ".hermes.md", "HERMES.md")
    limits = [
        Limit(name, (memory,), 2200, effect="refuses to add to it"),
        Limit(name, (user,), 1375, effect="refuses to add to it"),
        Limit(name, charter, 20_000),
    ]
    return Tool(name, charter, [memory, user], limits=limits, divides=True)


def _openclaw(tree: Snapshot) -> Tool | None:
    if not (_has(tree, "SOUL.md") and _has(tree, "AGENTS.md", "USER.md", "IDENTITY.md")):
        return None
    name, charter, effect = "OpenClaw", ("AGENTS.md", "SOUL.md", "IDENTITY.md"), "cuts out its middle"
    loaded = (*charter, "MEMORY.md", "TOOLS.md", "HEARTBEAT.md")
    limits = [
        Limit(name, loaded, 20_000, effect=effect),
        Limit(name, ("USER.md",), 4000, effect=effect),
        Limit(name, (*loaded, "USER.md"), 60_000, effect="cuts them off", is_total=True),
    ]
    notes = ["memory/**/*.md", "TOOLS.md", "HEARTBEAT.md", "DREAMS.md"]
    return Tool(name, charter, ["MEMORY.md", "USER.md"], notes=notes, limits=limits)


def _memory_bank(tree: Snapshot) -> Tool | None:
    if not _has(tree, "memory-bank/activeContext.md"):
        return None
    charter = [".clinerules", ".clinerules/**", ".roo/rules*/**", ".roorules"]
    topics = ("activeContext", "productContext", "systemPatterns", "techContext", "decisionLog")
    return Tool("Cline or Roo", charter, [f"memory-bank/{each}.md" for each in topics], notes=["memory-bank/**/*.md"])


def _auto_memory(tree: Snapshot) -> Tool | None:
    for index in USUAL_PATHS["memory"]:
        text, folder = _text(tree, index), posixpath.dirname(index)
        listed = (
            [SIBLING_LINK.findall(line) for line in text.split("\n") if BULLET.match(line)] if ".md" in text else []
        )
        linked = [posixpath.join(folder, links[0]) for links in listed if links]
        if 2 * len(linked) > len(listed) and _has(tree, *linked):
            notes = [posixpath.join(folder, "*.md")]
            return Tool("auto memory", (), [index], notes=notes, limits=_index_limits(index), has_index=True)
    return None


def _subagents(tree: Snapshot) -> Tool | None:
    if not _has(tree, ".claude/agent-memory"):
        return None
    index, notes = ".claude/agent-memory/*/MEMORY.md", [".claude/agent-memory/**/*.md"]
    return Tool("Claude Code's subagents", (), [index], notes=notes, limits=_index_limits(index), has_index=True)


def _index_limits(index: str) -> list[Limit]:
    return [Limit("Claude Code", (index,), 200, "lines"), Limit("Claude Code", (index,), 25_000, "bytes")]


def _serena(tree: Snapshot) -> Tool | None:
    return Tool("Serena", (), [".serena/memories/**/*.md"]) if _has(tree, ".serena/memories") else None


def _squad(tree: Snapshot) -> Tool | None:
    for folder in (".squad", ".ai-team"):
        if _has(tree, f"{folder}/decisions.md", f"{folder}/agents"):
            memory = [f"{folder}/decisions.md", f"{folder}/agents/*/history.md"]
            notes = [f"{folder}/{each}.md" for each in ("decisions*/**/*", "*archive*", "agents/*/history-*", "log/*")]
            return Tool("Squad", [f"{folder}/agents/*/charter.md"], memory, notes=notes)
    return None


def _data_file(tree: Snapshot) -> Tool | None:
    names = [f"memory{ending}" for ending in DATA_ENDINGS]
    if _has(tree, *names) and not _has(tree, *USUAL_PATHS["memory"]):
        return Tool("a memory in JSON or YAML", (), names)
    return None


def _ralph(tree: Snapshot) -> Tool | None:
    for folder in ("", "ralph/", "scripts/ralph/"):
        if _has(tree, f"{folder}prd.json") and _has(tree, f"{folder}progress.txt"):
            return Tool("Ralph", [f"{folder}prompt.md", f"{folder}CLAUDE.md"], notes=[f"{folder}progress.txt"])
    if _has(tree, "IMPLEMENTATION_PLAN.md") and any(name_fits(name, "PROMPT*.md") for name in tree.names("")):
        return Tool("Ralph", ["PROMPT*.md"], todo=["IMPLEMENTATION_PLAN.md"], notes=["progress.txt"])
    if _has(tree, ".ralph/fix_plan.md"):
        return Tool("Ralph", [".ralph/PROMPT*.md"], todo=[".ralph/fix_plan.md"], notes=["progress.txt"])
    return None


def _basic_memory(tree: Snapshot) -> Tool | None:
    for path in _samples(tree):
        matter = front_matter_span(_text(tree, path).replace("\r\n", "\n"))
        if matter and {"permalink", "title", "type"} <= {line.partition(":")[0] for line in matter[1].split("\n")}:
            return Tool("basic-memory", notes=["**/*.md"])
    return None


def _memory_folder(tree: Snapshot) -> Tool | None:
    folder, ours = tree.spelled("memory"), {path.lower() for paths in USUAL_PATHS.values() for path in paths}
    if not folder:
        return None
    notes = (path for path in _markdown_under(tree, folder) if path.lower() not in ours)
    has_memory = _has(tree, *USUAL_PATHS["memory"])
    if not any(has_memory or day_of_note(path) for path in notes):
        return None
    return Tool("notes in memory/", (), USUAL_PATHS["memory"], notes=["memory/**/*.md"])


def _claude_code(tree: Snapshot) -> Tool | None:
    if not _has(tree, ".claude/CLAUDE.md", ".claude/rules"):
        return None
    limit = Limit("Claude Code", ("CLAUDE.md", ".claude/CLAUDE.md"), 4 * 2**20, "bytes", "skips it")
    return Tool("Claude Code", ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"], limits=[limit])


def _codex(tree: Snapshot) -> Tool | None:
    charter = ("AGENTS.override.md", "AGENTS.md")
    limit = Limit("Codex", charter, 32 * 2**10, "bytes", "cuts them off", is_total=True)
    return Tool("Codex", charter, limits=[limit]) if _has(tree, charter[0], ".codex/hooks.json") else None


def _gemini(tree: Snapshot) -> Tool | None:
    return Tool("Gemini CLI", ["GEMINI.md"]) if _has(tree, "GEMINI.md") else None


_LAYOUTS: tuple[Callable[[Snapshot], Tool | None], ...] = (
    _letta,
    _codex_memories,
    _hermes,
    _openclaw,
    _memory_bank,
    _auto_memory,
    _subagents,
    _serena,
    _squad,
    _ralph,
    _basic_memory,
    _memory_folder,
    _data_file,
    _claude_code,
    _codex,
    _gemini,
)


def _has(tree: Snapshot, *paths: str) -> bool:
    """Whether any of them is there."""
    return any(map(tree.spelled, paths))


def _text(tree: Snapshot, path: str) -> str:
    found = tree.locate(path)
    return decode_old(tree.read(found) or b"") if found and tree.is_file(found) else ""


def _markdown_under(tree: Snapshot, folder: str) -> Iterator[str]:
    for name in tree.names(folder):
        if name_fits(name, "*.md"):
            yield f"{folder}/{name}"
        elif not tree.link(f"{folder}/{name}"):
            yield from _markdown_under(tree, f"{folder}/{name}")


def _samples(tree: Snapshot) -> Iterator[str]:
    """One note from each of the first few folders. A name in capitals, such as README.md, is seldom a note's."""
    folders = [""]
    for folder in islice(folders, _SAMPLED):
        names = [name for name in tree.names(folder) if name not in FOLDERS]
        notes = (name for name in names if name_fits(name, "*.md") and not name[:-3].isupper())
        yield from (posixpath.join(folder, name) for name in islice(notes, 1))
        inner = (posixpath.join(folder, name) for name in names if "." not in name)
        folders += islice((path for path in inner if not tree.is_file(path) and not tree.link(path)), _SAMPLED)
