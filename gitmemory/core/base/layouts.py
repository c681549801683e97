"""A table of the places where other agent tools keep their memory files.

A layout says which paths have which role: the charter (the agent's instructions), the memory, the to-do list and the
notes. `store/other_tools.py` uses this table to recognise a layout. The git hooks also use it, to decide quickly
whether a commit needs checking, so this module imports little.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gitmemory.core.base.globs import prefix_with_folder
from gitmemory.core.base.names import DATA_EXTENSIONS, STANDARD_PATHS

# The names of the tests on a layout's files. They are implemented in `store/other_tools.py`.
ContentTest = Literal["is divided", "is an index", "has permalinks", "has notes", "has no Markdown memory"]

# A file in a folder with one of these names is memory if the charter names it. See `store/listed_files.py`.
MEMORY_FOLDER_NAMES = ("memory", "memories", "memory-bank", "memory_bank", "agent-memory", "agent_memory", "brain")

_BYTES_PER_TOKEN = 4  # an estimate
_KIB = 1024
_MIB = 1024 * 1024


class SizeLimit(NamedTuple):
    """The size above which another tool, with its default settings, no longer loads all of a file."""

    tool: str
    globs: tuple[str, ...]  # the files that the limit applies to
    amount: int
    unit: Literal["characters", "lines", "bytes", "tokens"] = "characters"
    effect: str = "cuts it off"  # what the tool does to a file that is too large
    is_total: bool = False  # the limit applies to the combined size of the files

    def measure(self, text: str) -> int:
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

    def describe_usage(self, path: str, used: int) -> str:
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


class ToolLayout(NamedTuple):
    """The layout of one tool. The lists of files contain paths and globs, and those files need not exist."""

    name: str  # if several layouts have the same name, only the first one that is recognised counts

    # How the layout is recognised
    markers: Sequence[Sequence[str]]  # groups of paths; at least one path of each group must exist
    test: ContentTest | None = None  # a test that the files must also pass
    grep_pattern: str = (
        ""  # a `git grep` pattern that matches whenever the test passes (in a marker file, if there are any)
    )

    is_guessed: bool = False  # it was read from the charter's wording, and is no known tool's

    # The files of each role
    charter: Sequence[str] = ()
    memory: Sequence[str] = ()
    todo: Sequence[str] = ()
    notes: Sequence[str] = ()

    # How the tool treats its files
    limits: Sequence[SizeLimit] = ()
    needs_divider: bool = False  # memory entries must be separated by a line with only "§"
    hidden_by: Sequence[HiddenFiles] = ()
    has_index: bool = False  # the tool loads only the notes that its memory file links to

    # Where the layout is
    alternative_folders: Sequence[str] = ()  # subfolders in which the layout may be instead
    folder: str = ""  # the folder in which the layout was found

    def with_folder(self, folder: str) -> ToolLayout:
        """Return a copy of this layout with `folder` added in front of every path."""

        def in_folder(patterns: Sequence[str]) -> tuple[str, ...]:
            return tuple(prefix_with_folder(folder, pattern) for pattern in patterns)

        return self._replace(
            markers=[in_folder(group) for group in self.markers],
            charter=in_folder(self.charter),
            memory=in_folder(self.memory),
            todo=in_folder(self.todo),
            notes=in_folder(self.notes),
            limits=[limit._replace(globs=in_folder(limit.globs)) for limit in self.limits],
            hidden_by=[
                HiddenFiles(prefix_with_folder(folder, our_file), would_hide) for our_file, would_hide in self.hidden_by
            ],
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
    def accepts_any_markdown(self) -> bool:
        """Whether a Markdown file of any name can have a role. If so, a hook cannot go by file names alone."""
        return any(pattern.startswith("*") for pattern in self.all_patterns)

    def patterns_for(self, role: str) -> Sequence[str]:
        patterns_by_role = {"charter": self.charter, "memory": self.memory, "todo": self.todo, "notes": self.notes}
        return patterns_by_role.get(role, ())


def _hermes_layout(memory_file: str, user_file: str, test: ContentTest | None = None) -> ToolLayout:
    name = "Hermes Agent"
    charter = ("SOUL.md", ".hermes.md", "HERMES.md")
    return ToolLayout(
        name,
        markers=[[memory_file, user_file]],
        test=test,
        charter=charter,
        memory=[memory_file, user_file],
        limits=[
            SizeLimit(name, (memory_file,), 2200, effect="refuses to add to it"),
            SizeLimit(name, (user_file,), 1375, effect="refuses to add to it"),
            SizeLimit(name, charter, 20_000),
        ],
        needs_divider=True,
    )


def _openclaw_layout() -> ToolLayout:
    name = "OpenClaw"
    charter = ("AGENTS.md", "SOUL.md", "IDENTITY.md")
    loaded_files = (*charter, "MEMORY.md", "TOOLS.md", "HEARTBEAT.md")
    return ToolLayout(
        name,
        markers=[["SOUL.md"], ["AGENTS.md", "USER.md", "IDENTITY.md"]],
        charter=charter,
        memory=["MEMORY.md", "USER.md"],
        notes=["memory/**/*.md", "TOOLS.md", "HEARTBEAT.md", "DREAMS.md"],
        limits=[
            SizeLimit(name, loaded_files, 20_000, effect="cuts out its middle"),
            SizeLimit(name, ("USER.md",), 4000, effect="cuts out its middle"),
            SizeLimit(name, (*loaded_files, "USER.md"), 60_000, effect="cuts them off", is_total=True),
        ],
    )


def _auto_memory_layout(index_file: str, notes_glob: str) -> ToolLayout:
    """Return the layout of Claude Code's auto memory: an index file that links to one note for each topic."""
    return ToolLayout(
        "auto memory",
        markers=[[index_file]],
        test="is an index",
        grep_pattern=r"\]\([^)]+\.md",  # matches the link in "- [Billing](billing.md)"
        memory=[index_file],
        notes=[notes_glob],
        limits=_claude_index_limits(index_file),
        has_index=True,
    )


def _claude_index_limits(index_file: str) -> list[SizeLimit]:
    return [
        SizeLimit("Claude Code", (index_file,), 200, "lines"),
        SizeLimit("Claude Code", (index_file,), 25_000, "bytes"),
    ]


def with_claude_limits(tool: ToolLayout) -> ToolLayout:
    """Add Claude Code's limits to a layout that has .claude/memory/MEMORY.md, even if it is not just an index."""
    index_files = [path for path in tool.memory if f"/{path}".endswith("/.claude/memory/MEMORY.md")]
    if tool.limits or not index_files:
        return tool
    return tool._replace(limits=_claude_index_limits(index_files[0]))


def _squad_layout(folder: str) -> ToolLayout:
    note_globs = ("decisions*/**/*.md", "*archive*.md", "agents/*/history-*.md", "log/*.md")
    return ToolLayout(
        "Squad",
        markers=[[f"{folder}/decisions.md", f"{folder}/agents"]],
        charter=[f"{folder}/agents/*/charter.md"],
        memory=[f"{folder}/decisions.md", f"{folder}/agents/*/history.md"],
        notes=[f"{folder}/{glob}" for glob in note_globs],
    )


_LETTA_MARKERS = ["system/persona.md", ".memfs.config.json"]
_MEMORY_BANK_TOPICS = ("activeContext", "productContext", "systemPatterns", "techContext", "decisionLog")
_SUBAGENT_INDEX = ".claude/agent-memory/*/MEMORY.md"
_DATA_MEMORY_FILES = [f"memory{extension}" for extension in DATA_EXTENSIONS]
_CODEX_CHARTER = ("AGENTS.override.md", "AGENTS.md")

# More specific layouts come first.
LAYOUTS = (
    ToolLayout(
        "Letta Code",
        markers=[_LETTA_MARKERS, ["MEMORY.md"]],  # a MEMORY.md makes Letta Code use its second format
        charter=["system/persona.md"],
        memory=["MEMORY.md", "*.md"],
        notes=["**/*.md"],
        limits=[SizeLimit("Letta Code", ("**/*.md",), 20_000, effect="refuses it")],
    ),
    ToolLayout(
        "Letta Code",
        markers=[_LETTA_MARKERS],
        charter=["system/persona.md"],
        memory=["system/**/*.md"],
        notes=["**/*.md"],
        hidden_by=[HiddenFiles(our_file="MEMORY.md", would_hide="system/")],
    ),
    ToolLayout(
        "Codex memories",
        markers=[["memory_summary.md"], ["MEMORY.md"]],
        memory=["MEMORY.md", "memory_summary.md"],
        notes=["rollout_summaries/*.md"],
        limits=[SizeLimit("Codex", ("memory_summary.md",), 2500, "tokens")],
    ),
    _hermes_layout("memories/MEMORY.md", "memories/USER.md"),
    _hermes_layout("MEMORY.md", "USER.md", test="is divided"),
    _openclaw_layout(),
    ToolLayout(
        "Cline or Roo",
        markers=[["memory-bank/activeContext.md"]],
        charter=[".clinerules", ".clinerules/**", ".roo/rules*/**", ".roorules"],
        memory=[f"memory-bank/{topic}.md" for topic in _MEMORY_BANK_TOPICS],
        notes=["memory-bank/**/*.md"],
    ),
    _auto_memory_layout("MEMORY.md", "*.md"),
    _auto_memory_layout("memory/MEMORY.md", "memory/*.md"),
    ToolLayout(
        "Claude Code's subagents",
        markers=[[".claude/agent-memory"]],
        memory=[_SUBAGENT_INDEX],
        notes=[".claude/agent-memory/**/*.md"],
        limits=_claude_index_limits(_SUBAGENT_INDEX),
        has_index=True,
    ),
    ToolLayout("Serena", markers=[[".serena/memories"]], memory=[".serena/memories/**/*.md"]),
    _squad_layout(".squad"),
    _squad_layout(".ai-team"),
    ToolLayout(
        "Ralph",
        markers=[["prd.json"], ["progress.txt"]],
        charter=["prompt.md", "CLAUDE.md"],
        notes=["progress.txt"],
        alternative_folders=["ralph", "scripts/ralph"],
    ),
    ToolLayout(
        "Ralph",
        markers=[["IMPLEMENTATION_PLAN.md"], ["PROMPT*.md"]],
        charter=["PROMPT*.md"],
        todo=["IMPLEMENTATION_PLAN.md"],
        notes=["progress.txt"],
    ),
    ToolLayout(
        "Ralph",
        markers=[[".ralph/fix_plan.md"]],
        charter=[".ralph/PROMPT*.md"],
        todo=[".ralph/fix_plan.md"],
        notes=["progress.txt"],
    ),
    ToolLayout("basic-memory", markers=[], test="has permalinks", grep_pattern="^permalink:", notes=["**/*.md"]),
    ToolLayout(
        "notes in memory/",
        markers=[["memory"]],
        test="has notes",
        memory=STANDARD_PATHS["memory"],
        notes=["memory/**/*.md"],
    ),
    ToolLayout(
        "a memory in JSON or YAML",
        markers=[_DATA_MEMORY_FILES],
        test="has no Markdown memory",
        memory=_DATA_MEMORY_FILES,
    ),
    ToolLayout(
        "Claude Code",
        markers=[[".claude/CLAUDE.md", ".claude/rules"]],
        charter=["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"],
        limits=[SizeLimit("Claude Code", ("CLAUDE.md", ".claude/CLAUDE.md"), 4 * _MIB, "bytes", "skips it")],
    ),
    ToolLayout(
        "Codex",
        markers=[["AGENTS.override.md", ".codex/hooks.json"]],
        charter=_CODEX_CHARTER,
        limits=[SizeLimit("Codex", _CODEX_CHARTER, 32 * _KIB, "bytes", "cuts them off", is_total=True)],
    ),
    ToolLayout("Gemini CLI", markers=[["GEMINI.md"]], charter=["GEMINI.md"]),
)


def is_memory_folder_name(name: str) -> bool:
    """Return whether a folder's name says that it has an agent's memory, as "memory" and ".Memories" do."""
    return name.lower().lstrip("._") in MEMORY_FOLDER_NAMES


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
        if not tool.accepts_any_markdown:
            patterns += tool.all_patterns
    return patterns
