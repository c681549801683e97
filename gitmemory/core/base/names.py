"""The fixed names of files, folders, refs, commit trailers and environment variables.

Every git hook imports this module first, so it must not import anything. A run is one unattended start of the agent.
"""

# Files, relative to the memory's root folder

CONFIG_PATH = ".gitmemory.toml"
TOPICS_PATH = ".gitmemory-notes"  # lists the notes that a model created with Anthropic's memory tool

# The files of each role, in the order in which an agent reads them. The first path is the default. The others are
# recognised when the config does not name a file.
STANDARD_PATHS = {
    "charter": ("CLAUDE.md", "AGENTS.md"),
    "directives": ("HUMAN_DIRECTIVE.md", "OWNER_DIRECTIVE.md", "HUMAN_DIRECTIVES.md", "DIRECTIVES.md"),
    "ledger": ("LEDGER.md", "memory/LEDGER.md"),
    "todo": ("TODO.md", "memory/TODO.md"),
    "memory": ("MEMORY.md", "memory/MEMORY.md"),
}
DATA_EXTENSIONS = (".json", ".jsonl", ".yaml", ".yml")
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")  # agent clients load these from any folder

# Folders that gitmemory manages, relative to the memory's root folder

SKILLS_FOLDER = "skills"
SCHEDULES_FOLDER = "schedules"
RUNS_FOLDER = "runs"
QUARANTINE_FOLDER = "quarantine"
MANAGED_FOLDERS = (SKILLS_FOLDER, SCHEDULES_FOLDER, RUNS_FOLDER, QUARANTINE_FOLDER)

EVIDENCE_FOLDER = "evidence"  # not in FOLDERS, because the owner may keep other files in it
PROPOSALS_FOLDER = f"{QUARANTINE_FOLDER}/proposed"
UNDONE_FOLDER = f"{QUARANTINE_FOLDER}/undone"
PAUSE_PATH = f"{RUNS_FOLDER}/PAUSED"

# Files in the git folder

OPEN_RUN_FOLDER = "gitmemory/state/run"  # exists while a run is open
VERIFIED_TREES_FILE = "verified"  # a file in RUN_FOLDER that lists the trees of the commits for which git ran the hooks
SESSION_FILE = f"{OPEN_RUN_FOLDER}/session"  # exists while the open run is a session inside another program's process
UNINSTALLED_MARKER = (
    "gitmemory/uninstalled"  # turns off, for this repository, hooks that it shares with other repositories
)

# Refs that keep commits from a run which would otherwise be lost

RESCUED_REF_PREFIX = "refs/gitmemory/rescued"
RESCUED_BRANCH_PREFIX = "gitmemory/rescued"  # branches on the remote, for commits that a throwaway clone could not push

# Commit trailers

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

# Environment variables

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
RUN_VARIABLES = (RUN_VARIABLE, READ_VARIABLE, DELIVERY_VARIABLE, METRICS_VARIABLE)  # the variables that an agent gets

# Other constants

DECLARATION_PREFIX = "<!-- gitmemory "  # starts the comment that records what happened to a removed entry
MERGE_CONFLICT_STATUS = (
    10  # the merge driver's exit status for a conflict; not 1, which Python uses if it cannot import gitmemory
)
_EVIDENCE_HASH_DIGITS = 16


def is_in_managed_folder(path: str) -> bool:
    """Return whether a path is in a folder that gitmemory manages, such as runs/, or is stored evidence."""
    first_folder = path.partition("/")[0]
    return first_folder in MANAGED_FOLDERS or is_evidence(path)


def is_skill_file(path: str) -> bool:
    """Return whether a path is like skills/NAME/SKILL.md. It may be in any folder, such as .claude or a plugin."""
    parts = path.lower().split("/")
    return parts[-1] == "skill.md" and SKILLS_FOLDER in parts[:-2]


def is_instruction_file(path: str) -> bool:
    """Return whether agent clients read this file as instructions, whichever folder it is in."""
    file_name = path.rpartition("/")[2]
    return is_skill_file(path) or file_name in INSTRUCTION_FILES


def evidence_path(digest: str) -> str:
    """Return the path of the evidence file whose content has this hex digest."""
    return f"{EVIDENCE_FOLDER}/{digest[:_EVIDENCE_HASH_DIGITS]}.txt"


def is_evidence(path: str) -> bool:
    """Return whether a path is like evidence/0123456789abcdef.txt. Other files in that folder are the owner's."""
    digest = path.removeprefix(f"{EVIDENCE_FOLDER}/").removesuffix(".txt")
    if len(digest) != _EVIDENCE_HASH_DIGITS or path != evidence_path(digest):
        return False
    return all(digit in "0123456789abcdef" for digit in digest)
