"""A table of the places where other agent tools keep their memory files.

A layout says which paths have which role: the charter (the agent's instructions), the memory, the to-do list and the
notes. `store/other_tools.py` uses this table to recognise a layout. The git hooks also use it, to decide quickly
whether a commit needs checking, so this module imports little.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gitmemory.core.base.globs import within
from gitmemory.core.base.names import DATA_ENDINGS, USUAL_PATHS

# The names of the tests on a layout's files. They are implemented in `store/other_tools.py`.
ContentTest = Literal["is divided", "is an index", "has permalinks", "has notes", "has no Markdown memory"]

_BYTES_PER_TOKEN = 4  # an estimate
_KIB = 1024
_MIB = 1024 * 1024


class Limit(NamedTuple):
    """The size above which another tool, with its default settings, no longer loads all of a file."""

    tool: str
    globs: tuple[str, ...]  # the files that the limit applies to
    amount: int
    unit: Literal["characters", "lines", "bytes", "tokens"] = "characters"
    effect: str = "cuts it off"  # what the tool does to a file that is too large
    is_total: bool = False  # the limit applies to the combined size of the files

    def used_by(self, text: str) -> int:
        """Return the size of a text in this limit's unit."""
        if self.unit == "characters":
            return len(text)

        if self.unit == "lines":
            line_count = text.count("\n")
            if text and not text.endswith("\n"):
                line_count += 1
            return line_count

        byte_count = len(text.encode(errors="replace"))
        if self.unit == "tokens":
            return byte_count // _BYTES_PER_TOKEN
        return byte_count

    def told(self, path: str, used: int) -> str:
        """Return a message such as "MEMORY.md has 210 lines, past the 200 at which Claude Code cuts it off"."""
        size = f"{used:,} {self.unit}"
        if self.unit == "tokens":
            size = f"about {size}"

        past_or_near = "past" if used > self.amount else "near"
        comparison = f"{past_or_near} the {self.amount:,}"
        if self.is_total:
            return f"the files that {self.tool} loads have {size}, {comparison} at which it {self.effect}"
        return f"{path} has {size}, {comparison} at which {self.tool} {self.effect}"


class HiddenFiles(NamedTuple):
    """Files that a tool would stop reading if gitmemory created one of its own."""

    our_file: str
    would_hide: str


class Tool(NamedTuple):
    """The layout of one tool. The lists of files contain paths and globs, and those files need not exist."""

    name: str  # if several layouts have the same name, only the first one that is recognised counts

    # How the layout is recognised
    marks: Sequence[Sequence[str]]  # groups of paths; at least one path of each group must exist
    test: ContentTest | None = None  # a test that the files must also pass
    cue: str = ""  # a `git grep` pattern that matches whenever the test passes (in a marker file, if there are any)

    # The files of each role
    charter: Sequence[str] = ()
    memory: Sequence[str] = ()
    todo: Sequence[str] = ()
    notes: Sequence[str] = ()

    # How the tool treats its files
    limits: Sequence[Limit] = ()
    divides: bool = False  # memory entries must be separated by a line with only "§"
    hidden_by: Sequence[HiddenFiles] = ()
    has_index: bool = False  # the tool loads only the notes that its memory file links to

    # Where the layout is
    also_in: Sequence[str] = ()  # subfolders in which the layout may be instead
    folder: str = ""  # the folder in which the layout was found

    def under(self, folder: str) -> Tool:
        """Return a copy of this layout with `folder` added in front of every path."""

        def in_folder(patterns: Sequence[str]) -> tuple[str, ...]:
            return tuple(within(folder, pattern) for pattern in patterns)

        return self._replace(
            marks=[in_folder(group) for group in self.marks],
            charter=in_folder(self.charter),
            memory=in_folder(self.memory),
            todo=in_folder(self.todo),
            notes=in_folder(self.notes),
            limits=[limit._replace(globs=in_folder(limit.globs)) for limit in self.limits],
            hidden_by=[HiddenFiles(within(folder, our_file), would_hide) for our_file, would_hide in self.hidden_by],
            folder=folder,
        )

    @property
    def has_memory(self) -> bool:
        """Whether the tool has memory files or notes. Some tools have only a charter."""
        return bool(self.memory or self.notes)

    @property
    def all_patterns(self) -> list[str]:
        return [*self.charter, *self.memory, *self.todo, *self.notes]

    @property
    def takes_any_markdown(self) -> bool:
        """Whether a Markdown file of any name can have a role. If so, a hook cannot go by file names alone."""
        return any(pattern.startswith("*") for pattern in self.all_patterns)

    def patterns_for(self, role: str) -> Sequence[str]:
        patterns_by_role = {"charter": self.charter, "memory": self.memory, "todo": self.todo, "notes": self.notes}
        return patterns_by_role.get(role, ())


def _hermes_layout(memory_file: str, user_file: str, test: ContentTest | None = None) -> Tool:
    name = "Hermes Agent"
    charter = ("SOUL.md", ".hermes.md", "HERMES.md")
    return Tool(
        name,
        marks=[[memory_file, user_file]],
        test=test,
        charter=charter,
        memory=[memory_file, user_file],
        limits=[
            Limit(name, (memory_file,), 2200, effect="refuses to add to it"),
            Limit(name, (user_file,), 1375, effect="refuses to add to it"),
            Limit(name, charter, 20_000),
        ],
        divides=True,
    )


def _openclaw_layout() -> Tool:
    name = "OpenClaw"
    charter = ("AGENTS.md", "SOUL.md", "IDENTITY.md")
    loaded_files = (*charter, "MEMORY.md", "TOOLS.md", "HEARTBEAT.md")
    return Tool(
        name,
        marks=[["SOUL.md"], ["AGENTS.md", "USER.md", "IDENTITY.md"]],
        charter=charter,
        memory=["MEMORY.md", "USER.md"],
        notes=["memory/**/*.md", "TOOLS.md", "HEARTBEAT.md", "DREAMS.md"],
        limits=[
            Limit(name, loaded_files, 20_000, effect="cuts out its middle"),
            Limit(name, ("USER.md",), 4000, effect="cuts out its middle"),
            Limit(name, (*loaded_files, "USER.md"), 60_000, effect="cuts them off", is_total=True),
        ],
    )


def _auto_memory_layout(index_file: str, notes_glob: str) -> Tool:
    """Return the layout of Claude Code's auto memory: an index file that links to one note for each topic."""
    return Tool(
        "auto memory",
        marks=[[index_file]],
        test="is an index",
        cue=r"\]\([^)]+\.md",  # matches the link in "- [Billing](billing.md)"
        memory=[index_file],
        notes=[notes_glob],
        limits=_claude_index_limits(index_file),
        has_index=True,
    )


def _claude_index_limits(index_file: str) -> list[Limit]:
    return [
        Limit("Claude Code", (index_file,), 200, "lines"),
        Limit("Claude Code", (index_file,), 25_000, "bytes"),
    ]


def _squad_layout(folder: str) -> Tool:
    note_globs = ("decisions*/**/*.md", "*archive*.md", "agents/*/history-*.md", "log/*.md")
    return Tool(
        "Squad",
        marks=[[f"{folder}/decisions.md", f"{folder}/agents"]],
        charter=[f"{folder}/agents/*/charter.md"],
        memory=[f"{folder}/decisions.md", f"{folder}/agents/*/history.md"],
        notes=[f"{folder}/{glob}" for glob in note_globs],
    )


_LETTA_MARKERS = ["system/persona.md", ".memfs.config.json"]
_MEMORY_BANK_TOPICS = ("activeContext", "productContext", "systemPatterns", "techContext", "decisionLog")
_SUBAGENT_INDEX = ".claude/agent-memory/*/MEMORY.md"
_DATA_MEMORY_FILES = [f"memory{extension}" for extension in DATA_ENDINGS]
_CODEX_CHARTER = ("AGENTS.override.md", "AGENTS.md")

# More specific layouts come first.
LAYOUTS = (
    Tool(
        "Letta Code",
        marks=[_LETTA_MARKERS, ["MEMORY.md"]],  # a MEMORY.md makes Letta Code use its second format
        charter=["system/persona.md"],
        memory=["MEMORY.md", "*.md"],
        notes=["**/*.md"],
        limits=[Limit("Letta Code", ("**/*.md",), 20_000, effect="refuses it")],
    ),
    Tool(
        "Letta Code",
        marks=[_LETTA_MARKERS],
        charter=["system/persona.md"],
        memory=["system/**/*.md"],
        notes=["**/*.md"],
        hidden_by=[HiddenFiles(our_file="MEMORY.md", would_hide="system/")],
    ),
    Tool(
        "Codex memories",
        marks=[["memory_summary.md"], ["MEMORY.md"]],
        memory=["MEMORY.md", "memory_summary.md"],
        notes=["rollout_summaries/*.md"],
        limits=[Limit("Codex", ("memory_summary.md",), 2500, "tokens")],
    ),
    _hermes_layout("memories/MEMORY.md", "memories/USER.md"),
    _hermes_layout("MEMORY.md", "USER.md", test="is divided"),
    _openclaw_layout(),
    Tool(
        "Cline or Roo",
        marks=[["memory-bank/activeContext.md"]],
        charter=[".clinerules", ".clinerules/**", ".roo/rules*/**", ".roorules"],
        memory=[f"memory-bank/{topic}.md" for topic in _MEMORY_BANK_TOPICS],
        notes=["memory-bank/**/*.md"],
    ),
    _auto_memory_layout("MEMORY.md", "*.md"),
    _auto_memory_layout("memory/MEMORY.md", "memory/*.md"),
    Tool(
        "Claude Code's subagents",
        marks=[[".claude/agent-memory"]],
        memory=[_SUBAGENT_INDEX],
        notes=[".claude/agent-memory/**/*.md"],
        limits=_claude_index_limits(_SUBAGENT_INDEX),
        has_index=True,
    ),
    Tool("Serena", marks=[[".serena/memories"]], memory=[".serena/memories/**/*.md"]),
    _squad_layout(".squad"),
    _squad_layout(".ai-team"),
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
    Tool(
        "a memory in JSON or YAML", marks=[_DATA_MEMORY_FILES], test="has no Markdown memory", memory=_DATA_MEMORY_FILES
    ),
    Tool(
        "Claude Code",
        marks=[[".claude/CLAUDE.md", ".claude/rules"]],
        charter=["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"],
        limits=[Limit("Claude Code", ("CLAUDE.md", ".claude/CLAUDE.md"), 4 * _MIB, "bytes", "skips it")],
    ),
    Tool(
        "Codex",
        marks=[["AGENTS.override.md", ".codex/hooks.json"]],
        charter=_CODEX_CHARTER,
        limits=[Limit("Codex", _CODEX_CHARTER, 32 * _KIB, "bytes", "cuts them off", is_total=True)],
    ),
    Tool("Gemini CLI", marks=[["GEMINI.md"]], charter=["GEMINI.md"]),
)


def tool_folders() -> set[str]:
    """Return the top-level folders in which any layout keeps files, such as "memory-bank"."""
    return {pattern.partition("/")[0] for pattern in _specific_patterns() if "/" in pattern}


def tool_file_names() -> set[str]:
    """Return the names and globs of the top-level files of all layouts, such as "SOUL.md" and "PROMPT*.md"."""
    return {pattern for pattern in _specific_patterns() if "/" not in pattern}


def _specific_patterns() -> list[str]:
    """Return the paths and globs of all layouts, except the layouts that accept any Markdown file."""
    patterns = []
    for tool in LAYOUTS:
        if not tool.takes_any_markdown:
            patterns += tool.all_patterns
    return patterns
