"""The layouts of other tools, as one table. Limits are those tools' defaults.

`store/other_tools.py` recognises a layout by this table, and a hook's first look goes by it too. So it imports little.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gitmemory.core.base.globs import within
from gitmemory.core.base.names import DATA_ENDINGS, USUAL_PATHS

ContentTest = Literal["is divided", "is an index", "has permalinks", "has notes", "has no Markdown memory"]


class Limit(NamedTuple):
    """The size at which another tool stops taking a file whole."""

    tool: str
    globs: tuple[str, ...]  # the files that it is for
    amount: int
    unit: Literal["characters", "lines", "bytes", "tokens"] = "characters"
    effect: str = "cuts it off"
    is_total: bool = False  # of those files together

    def used_by(self, text: str) -> int:
        """A token is taken as four bytes."""
        size, lines = len(text.encode(errors="replace")), text.count("\n") + bool(text.rpartition("\n")[2])
        return {"characters": len(text), "lines": lines, "bytes": size, "tokens": size // 4}[self.unit]

    def told(self, path: str, used: int) -> str:
        what = f"the files that {self.tool} loads have" if self.is_total else f"{path} has"
        about, state = "about " * (self.unit == "tokens"), "past" if used > self.amount else "near"
        who = "it" if self.is_total else self.tool
        return f"{what} {about}{used:,} {self.unit}, {state} the {self.amount:,} at which {who} {self.effect}"


class Tool(NamedTuple):
    """One layout. Each list has paths and globs, which need not exist."""

    name: str  # of several rows with one name, only the first that is recognised counts
    marks: Sequence[Sequence[str]]  # it is recognised where one path of each group is there
    test: ContentTest | None = None  # and its files pass this test
    cue: str = ""  # a pattern for `git grep` that matches, in a mark if it has any, wherever that test passes
    charter: Sequence[str] = ()
    memory: Sequence[str] = ()
    todo: Sequence[str] = ()
    notes: Sequence[str] = ()
    limits: Sequence[Limit] = ()
    divides: bool = False  # whether a lone "§" line must stand between the entries of its memory
    hidden_by: Sequence[tuple[str, str]] = ()  # a file of ours, and what it would hide
    has_index: bool = False  # whether only the notes that its memory links to are ever loaded
    also_in: Sequence[str] = ()  # the subfolders in which it may lie instead
    folder: str = ""  # where it was found

    def under(self, folder: str) -> Tool:
        """Return this layout in a folder, with its paths from the top."""

        def moved(patterns: Sequence[str]) -> tuple[str, ...]:
            return tuple(within(folder, pattern) for pattern in patterns)

        return self._replace(
            marks=[moved(group) for group in self.marks],
            charter=moved(self.charter),
            memory=moved(self.memory),
            todo=moved(self.todo),
            notes=moved(self.notes),
            limits=[limit._replace(globs=moved(limit.globs)) for limit in self.limits],
            hidden_by=[(within(folder, path), hidden) for path, hidden in self.hidden_by],
            folder=folder,
        )

    @property
    def has_memory(self) -> bool:
        """Some tools have only a charter."""
        return bool(self.memory or self.notes)

    @property
    def all_patterns(self) -> list[str]:
        return [*self.charter, *self.memory, *self.todo, *self.notes]

    @property
    def takes_any_markdown(self) -> bool:
        """Whether a file of any name may have a role, so that a hook must look for the layout itself."""
        return any(pattern.startswith("*") for pattern in self.all_patterns)

    def patterns(self, role: str) -> Sequence[str]:
        return {"charter": self.charter, "memory": self.memory, "todo": self.todo, "notes": self.notes}.get(role, ())


def _hermes(memory: str, user: str, test: ContentTest | None = None) -> Tool:
    name = "Hermes Agent"
    charter = ("SOUL.md", ".hermes.md", "HERMES.md")
    limits = [
        Limit(name, (memory,), 2200, effect="refuses to add to it"),
        Limit(name, (user,), 1375, effect="refuses to add to it"),
        Limit(name, charter, 20_000),
    ]
    return Tool(name, [[memory, user]], test, charter=charter, memory=[memory, user], limits=limits, divides=True)


def _openclaw() -> Tool:
    name = "OpenClaw"
    charter = ("AGENTS.md", "SOUL.md", "IDENTITY.md")
    loaded = (*charter, "MEMORY.md", "TOOLS.md", "HEARTBEAT.md")
    return Tool(
        name,
        marks=[["SOUL.md"], ["AGENTS.md", "USER.md", "IDENTITY.md"]],
        charter=charter,
        memory=["MEMORY.md", "USER.md"],
        notes=["memory/**/*.md", "TOOLS.md", "HEARTBEAT.md", "DREAMS.md"],
        limits=[
            Limit(name, loaded, 20_000, effect="cuts out its middle"),
            Limit(name, ("USER.md",), 4000, effect="cuts out its middle"),
            Limit(name, (*loaded, "USER.md"), 60_000, effect="cuts them off", is_total=True),
        ],
    )


def _auto_memory(index: str, notes: str) -> Tool:
    return Tool(
        "auto memory",
        marks=[[index]],
        test="is an index",
        cue=r"\]\([^)]+\.md",
        memory=[index],
        notes=[notes],
        limits=_index_limits(index),
        has_index=True,
    )


def _index_limits(index: str) -> list[Limit]:
    return [Limit("Claude Code", (index,), 200, "lines"), Limit("Claude Code", (index,), 25_000, "bytes")]


def _squad(folder: str) -> Tool:
    notes = ("decisions*/**/*.md", "*archive*.md", "agents/*/history-*.md", "log/*.md")
    return Tool(
        "Squad",
        marks=[[f"{folder}/decisions.md", f"{folder}/agents"]],
        charter=[f"{folder}/agents/*/charter.md"],
        memory=[f"{folder}/decisions.md", f"{folder}/agents/*/history.md"],
        notes=[f"{folder}/{pattern}" for pattern in notes],
    )


_LETTA_MARKS = ["system/persona.md", ".memfs.config.json"]
_BANK_TOPICS = ("activeContext", "productContext", "systemPatterns", "techContext", "decisionLog")
_SUBAGENT_INDEX = ".claude/agent-memory/*/MEMORY.md"
_DATA_FILES = [f"memory{ending}" for ending in DATA_ENDINGS]
_CODEX_CHARTER = ("AGENTS.override.md", "AGENTS.md")

# The more particular come first.
LAYOUTS = (
    Tool(
        "Letta Code",
        marks=[_LETTA_MARKS, ["MEMORY.md"]],  # which selects its second format
        charter=["system/persona.md"],
        memory=["MEMORY.md", "*.md"],
        notes=["**/*.md"],
        limits=[Limit("Letta Code", ("**/*.md",), 20_000, effect="refuses it")],
    ),
    Tool(
        "Letta Code",
        marks=[_LETTA_MARKS],
        charter=["system/persona.md"],
        memory=["system/**/*.md"],
        notes=["**/*.md"],
        hidden_by=[("MEMORY.md", "system/")],
    ),
    Tool(
        "Codex memories",
        marks=[["memory_summary.md"], ["MEMORY.md"]],
        memory=["MEMORY.md", "memory_summary.md"],
        notes=["rollout_summaries/*.md"],
        limits=[Limit("Codex", ("memory_summary.md",), 2500, "tokens")],
    ),
    _hermes("memories/MEMORY.md", "memories/USER.md"),
    _hermes("MEMORY.md", "USER.md", test="is divided"),
    _openclaw(),
    Tool(
        "Cline or Roo",
        marks=[["memory-bank/activeContext.md"]],
        charter=[".clinerules", ".clinerules/**", ".roo/rules*/**", ".roorules"],
        memory=[f"memory-bank/{topic}.md" for topic in _BANK_TOPICS],
        notes=["memory-bank/**/*.md"],
    ),
    _auto_memory("MEMORY.md", "*.md"),
    _auto_memory("memory/MEMORY.md", "memory/*.md"),
    Tool(
        "Claude Code's subagents",
        marks=[[".claude/agent-memory"]],
        memory=[_SUBAGENT_INDEX],
        notes=[".claude/agent-memory/**/*.md"],
        limits=_index_limits(_SUBAGENT_INDEX),
        has_index=True,
    ),
    Tool("Serena", marks=[[".serena/memories"]], memory=[".serena/memories/**/*.md"]),
    _squad(".squad"),
    _squad(".ai-team"),
    Tool(
        "Ralph",
        marks=[["prd.json"], ["progress.txt"]],
        charter=["prompt.md", "CLAUDE.md"],
        notes=["progress.txt"],
        also_in=["ralph", "scripts/ralph"],
    ),
    Tool(
        "Ralph",
        marks=[["IMPLEMENTATION_PLAN.md"], ["PROMPT*.md"]],
        charter=["PROMPT*.md"],
        todo=["IMPLEMENTATION_PLAN.md"],
        notes=["progress.txt"],
    ),
    Tool(
        "Ralph",
        marks=[[".ralph/fix_plan.md"]],
        charter=[".ralph/PROMPT*.md"],
        todo=[".ralph/fix_plan.md"],
        notes=["progress.txt"],
    ),
    Tool("basic-memory", marks=[], test="has permalinks", cue="^permalink:", notes=["**/*.md"]),
    Tool(
        "notes in memory/",
        marks=[["memory"]],
        test="has notes",
        memory=USUAL_PATHS["memory"],
        notes=["memory/**/*.md"],
    ),
    Tool("a memory in JSON or YAML", marks=[_DATA_FILES], test="has no Markdown memory", memory=_DATA_FILES),
    Tool(
        "Claude Code",
        marks=[[".claude/CLAUDE.md", ".claude/rules"]],
        charter=["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"],
        limits=[Limit("Claude Code", ("CLAUDE.md", ".claude/CLAUDE.md"), 4 * 2**20, "bytes", "skips it")],
    ),
    Tool(
        "Codex",
        marks=[["AGENTS.override.md", ".codex/hooks.json"]],
        charter=_CODEX_CHARTER,
        limits=[Limit("Codex", _CODEX_CHARTER, 32 * 2**10, "bytes", "cuts them off", is_total=True)],
    ),
    Tool("Gemini CLI", marks=[["GEMINI.md"]], charter=["GEMINI.md"]),
)


def tool_folders() -> set[str]:
    """Return the top folders in which some layout keeps files."""
    return {pattern.partition("/")[0] for pattern in _fixed_patterns() if "/" in pattern}


def tool_file_names() -> set[str]:
    """Return the names, and globs for names, of the files that some layout keeps in no folder of its own."""
    return {pattern for pattern in _fixed_patterns() if "/" not in pattern}


def _fixed_patterns() -> list[str]:
    return [pattern for tool in LAYOUTS if not tool.takes_any_markdown for pattern in tool.all_patterns]
