"""The fixed names of files, folders, trailers and variables. Imports nothing, as every hook starts here."""

CONFIG_PATH = ".gitmemory.toml"
DECLARATION_OPENING = "<!-- gitmemory "  # of the comment in which a writer says what became of an entry
TOPICS_PATH = ".gitmemory-notes"  # lists the notes that a model made with Anthropic's memory tool

# In ritual order. The first path is the default; the others are recognised where no config says otherwise.
USUAL_PATHS = {
    "charter": ("CLAUDE.md", "AGENTS.md"),
    "directives": ("HUMAN_DIRECTIVE.md", "OWNER_DIRECTIVE.md", "HUMAN_DIRECTIVES.md", "DIRECTIVES.md"),
    "ledger": ("LEDGER.md", "memory/LEDGER.md"),
    "todo": ("TODO.md", "memory/TODO.md"),
    "memory": ("MEMORY.md", "memory/MEMORY.md"),
}
DATA_ENDINGS = (".json", ".jsonl", ".yaml", ".yml")
INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
SKILLS, SCHEDULES, RUNS, QUARANTINE = FOLDERS = ("skills", "schedules", "runs", "quarantine")
EVIDENCE, _HASH_DIGITS = "evidence", 16
PROPOSALS = f"{QUARANTINE}/proposed"
UNDONE = f"{QUARANTINE}/undone"
PAUSE_PATH = f"{RUNS}/PAUSED"
RUN_FOLDER, VERIFIED = "gitmemory/state/run", "verified"  # in the git folder, while a run is open
SESSION = f"{RUN_FOLDER}/session"  # there while the open run is a session in some program's own process
UNINSTALLED = "gitmemory/uninstalled"  # in the git folder; hooks that other repositories share do nothing here
CONFLICT = 10  # the merge driver's status when it leaves a conflict; Python exits with 1 if it cannot find us

RESCUED = "refs/gitmemory/rescued"
RESCUED_BRANCHES = "gitmemory/rescued"  # on the remote, for what a throwaway clone could not push

CHARTER_TRAILER = "Charter-Change"
WAIVE_TRAILER = "Memory-Waive"
PURGE_TRAILER = "Memory-Purge"
RUN_TRAILER = "Memory-Run"
READ_TRAILER = "Memory-Read"
ROOT_TRAILER = "Memory-Root"
COPY_TRAILER = "Memory-Copy"
BACKSTOP_TRAILER = "Memory-Backstop"
COST_TRAILER = "Memory-Cost"
UNCOUNTED_TRAILER = "Memory-Uncounted"
REVIEW_TRAILER = "Memory-Review"
DISMISS_TRAILER = "Memory-Dismiss"
NOTIFIED_TRAILER = "Memory-Notified"
PUBLISH_TRAILER = "Memory-Publish"
CARRIED_TRAILER = "Memory-Carried"
SESSION_TRAILER = "Memory-Session"
UNDO_TRAILER = "Memory-Undo"
DOUBLES_TRAILER = "Memory-Doubles"

RUN_VARIABLE = "GITMEMORY_RUN"
READ_VARIABLE = "GITMEMORY_READ"
ROOT_VARIABLE = "GITMEMORY_ROOT"
DELIVERY_VARIABLE = "GITMEMORY_DELIVERY"
OVERLAP_VARIABLE = "GITMEMORY_OVERLAP"
SYNC_VARIABLE = "GITMEMORY_SYNC"  # set for the hooks that the runner itself starts
THROWAWAY_VARIABLE = "GITMEMORY_THROWAWAY"
METRICS_VARIABLE = "GITMEMORY_METRICS"
MODEL_VARIABLE = "GITMEMORY_MODEL"
COMMAND_VARIABLE = "GITMEMORY_COMMAND"  # set for a check, a delivery or the summarizer
RUN_VARIABLES = (RUN_VARIABLE, READ_VARIABLE, DELIVERY_VARIABLE, METRICS_VARIABLE)  # all that an agent is given


def is_in_our_folders(path: str) -> bool:
    return path.partition("/")[0] in FOLDERS or is_evidence(path)


def is_skill_file(path: str) -> bool:
    """Wherever its folder of skills is: at the top, or in .agents, .claude or a plugin."""
    parts = path.lower().split("/")
    return parts[-1] == "skill.md" and SKILLS in parts[:-2]


def is_for_an_agent(path: str) -> bool:
    """Whether a client reads this file as instructions, in whatever folder it lies."""
    return is_skill_file(path) or path.rpartition("/")[2] in INSTRUCTIONS


def evidence_path(digest: str) -> str:
    return f"{EVIDENCE}/{digest[:_HASH_DIGITS]}.txt"


def is_evidence(path: str) -> bool:
    """The owner may keep files of their own in the same folder."""
    digest = path.removeprefix(f"{EVIDENCE}/").removesuffix(".txt")
    return len(digest) == _HASH_DIGITS and path == evidence_path(digest) and not digest.strip("0123456789abcdef")
