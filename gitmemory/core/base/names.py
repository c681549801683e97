"""The fixed names of files, folders, refs, commit trailers and environment variables.

Every git hook imports this module first, so it must not import anything. A run is one unattended start of the agent.
"""

# Files, relative to the memory's root folder

CONFIG_PATH = ".gitmemory.toml"
TOPICS_PATH = ".gitmemory-notes"  # lists the notes that a model created with Anthropic's memory tool

# The files of each role, in the order in which an agent reads them. The first path is the default. The others are
# recognised when the config does not name a file.
USUAL_PATHS = {
    "charter": ("CLAUDE.md", "AGENTS.md"),
    "directives": ("HUMAN_DIRECTIVE.md", "OWNER_DIRECTIVE.md", "HUMAN_DIRECTIVES.md", "DIRECTIVES.md"),
    "ledger": ("LEDGER.md", "memory/LEDGER.md"),
    "todo": ("TODO.md", "memory/TODO.md"),
    "memory": ("MEMORY.md", "memory/MEMORY.md"),
}
DATA_ENDINGS = (".json", ".jsonl", ".yaml", ".yml")
INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")  # agent clients load these from any folder

# Folders that gitmemory manages, relative to the memory's root folder

SKILLS = "skills"
SCHEDULES = "schedules"
RUNS = "runs"
QUARANTINE = "quarantine"
FOLDERS = (SKILLS, SCHEDULES, RUNS, QUARANTINE)

EVIDENCE = "evidence"  # not in FOLDERS, because the owner may keep other files in it
PROPOSALS = f"{QUARANTINE}/proposed"
UNDONE = f"{QUARANTINE}/undone"
PAUSE_PATH = f"{RUNS}/PAUSED"

# Files in the git folder

RUN_FOLDER = "gitmemory/state/run"  # exists while a run is open
VERIFIED = "verified"  # a file in RUN_FOLDER that lists the trees of the commits for which git ran the hooks
SESSION = f"{RUN_FOLDER}/session"  # exists while the open run is a session inside another program's process
UNINSTALLED = "gitmemory/uninstalled"  # turns off, for this repository, hooks that it shares with other repositories

# Refs that keep commits from a run which would otherwise be lost

RESCUED = "refs/gitmemory/rescued"
RESCUED_BRANCHES = "gitmemory/rescued"  # branches on the remote, for commits that a throwaway clone could not push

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

DECLARATION_OPENING = "<!-- gitmemory "  # starts the comment that records what happened to a removed entry
CONFLICT = 10  # the merge driver's exit status for a conflict; not 1, which Python uses if it cannot import gitmemory
_EVIDENCE_HASH_DIGITS = 16


def is_in_our_folders(path: str) -> bool:
    """Return whether a path is in a folder that gitmemory manages, such as runs/, or is stored evidence."""
    first_folder = path.partition("/")[0]
    return first_folder in FOLDERS or is_evidence(path)


def is_skill_file(path: str) -> bool:
    """Return whether a path is like skills/NAME/SKILL.md. It may be in any folder, such as .claude or a plugin."""
    parts = path.lower().split("/")
    return parts[-1] == "skill.md" and SKILLS in parts[:-2]


def is_for_an_agent(path: str) -> bool:
    """Return whether agent clients read this file as instructions, whichever folder it is in."""
    file_name = path.rpartition("/")[2]
    return is_skill_file(path) or file_name in INSTRUCTIONS


def evidence_path(digest: str) -> str:
    """Return the path of the evidence file whose content has this hex digest."""
    return f"{EVIDENCE}/{digest[:_EVIDENCE_HASH_DIGITS]}.txt"


def is_evidence(path: str) -> bool:
    """Return whether a path is like evidence/0123456789abcdef.txt. Other files in that folder are the owner's."""
    digest = path.removeprefix(f"{EVIDENCE}/").removesuffix(".txt")
    if len(digest) != _EVIDENCE_HASH_DIGITS or path != evidence_path(digest):
        return False
    return all(digit in "0123456789abcdef" for digit in digest)
