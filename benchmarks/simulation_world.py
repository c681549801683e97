"""The simulation's repositories, and the things that their human owner does between runs."""

import itertools
import random
import subprocess

from benchmarks.harness.scratch import make_shared_store, sh
from benchmarks.simulation_model import Model, find_tokens
from gitmemory import Memory
from gitmemory.core.base import clock

# The files in which the owner leaves uncommitted work, and the state of that work in git.
OWNERS_FILES = {"diary.txt": "untracked", "staged.txt": "staged", "plan.txt": "edited", "MEMORY.md": "edited"}
OWNERS_FILE_IN_RUNS = "runs/2024-marathon.md"  # is in the folder for run records, but is not one
_MIN_COMMITS_FOR_FORCE_PUSH = 7  # so that a force-push never removes the set-up commits


def git(folder, *arguments):
    """Return git's output, whether or not it succeeds."""
    process = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    return process.stdout.decode(errors="replace").strip()


def find_tokens_in_history(repository, revision):
    """Return the tokens in the diffs of all commits that the revision (or "--all") reaches."""
    return find_tokens(git(repository, "log", "-m", "-p", "--text", "--format=", revision))


def read_records(repository):
    """Return the text of the ledger and the directives on main."""
    return git(repository, "show", "main:LEDGER.md", "main:HUMAN_DIRECTIVE.md")


class World:
    """Three repositories, and the Model of what they should contain.

    `store` is the bare remote. `clone` is where the agent runs, and where the owner also works. `phone` is the owner's
    second clone.
    """

    def __init__(self, folder, seed):
        self.folder = folder
        self.rng = random.Random(seed)
        self.model = Model()
        self.history = []  # a line that describes each run so far
        self.tokens = (f"tok{number}x" for number in itertools.count(1000))
        self.is_online = True  # whether the remote can be reached
        self.private_token_by_place = {}  # the owner's latest unshared work in a file, in "draft" or in "stash"

        overlap = self.rng.choice(["lock", "merge", "last-write-wins"])
        self.clone = make_shared_store(folder, overlap)
        self.store = folder / "store.git"
        self.phone = folder / "phone"
        self.memory = Memory(self.clone)

        self._push_initial_files()
        self._make_phone()
        self._make_draft_branch_and_stash()

    def _push_initial_files(self):
        (self.clone / "runs").mkdir()
        for name in ("price.txt", "plan.txt", OWNERS_FILE_IN_RUNS):
            (self.clone / name).write_text("one\n")
            sh(self.clone, "git", "add", name)
            sh(self.clone, "git", "commit", "-q", "-m", f"Add {name}")
        sh(self.clone, "git", "push", "-q", "origin", "main")

    def _make_phone(self):
        sh(self.folder, "git", "clone", "-q", "store.git", "phone")
        # Act like an owner who resolves a conflict by keeping both sides.
        (self.phone / ".git/info/attributes").write_text("*.md merge=union\n")

    def _make_draft_branch_and_stash(self):
        sh(self.clone, "git", "checkout", "-q", "-b", "draft")
        self._write_private_line("draft", "draft.txt")
        sh(self.clone, "git", "add", "draft.txt")
        sh(self.clone, "git", "commit", "-q", "-m", "A draft")
        sh(self.clone, "git", "checkout", "-q", "main")

        self._write_private_line("stash", "plan.txt")
        sh(self.clone, "git", "stash", "-q")

    def _write_private_line(self, place, file_name):
        """Append a line that must never be pushed, and note the place where the owner expects to find it."""
        token = next(self.tokens)
        self.private_token_by_place[place] = token
        self.model.private_tokens.add(token)
        with (self.clone / file_name).open("a") as file:
            file.write(f"- {clock.today()} The owner thinks {token} over\n")

    # What the owner does between runs

    def edit_in_clone(self):
        name = self.rng.choice(list(OWNERS_FILES))
        self._write_private_line(name, name)
        if OWNERS_FILES[name] == "staged":
            sh(self.clone, "git", "add", name)

    def add_directive_in_clone(self):
        token = next(self.tokens)
        self.memory.directive_add(f"Mind {token}")
        self.model.record_tokens.add(token)

    def add_directive_from_phone(self):
        self._push_from_phone(lambda token: Memory(self.phone).directive_add(f"Mind {token}", commit=False))

    def add_ledger_row_from_phone(self):
        self._push_from_phone(lambda token: Memory(self.phone).ledger_add("+1.00 USD", "Sale", f"order {token}"))

    def _push_from_phone(self, write_record):
        if not self.is_online:
            return
        self.refresh_phone()

        token = next(self.tokens)
        write_record(token)
        sh(self.phone, "git", "commit", "-q", "-a", "-m", "From the phone")
        sh(self.phone, "git", "push", "-q")
        self.model.incoming_record_tokens.add(token)

    def merge_pull_request(self):
        """Merge one of the agent's branches as a git host would: without our merge driver, and usually by a squash."""
        branches = git(self.store, "for-each-ref", "--format=%(refname:short)", "refs/heads/pr-*").split()
        if not branches or not self.is_online:
            return
        self.refresh_phone()

        branch = self.rng.choice(branches)
        merge_option = self.rng.choice(["--squash", "--squash", "--no-ff"])
        git(self.phone, "merge", merge_option, "--no-commit", f"origin/{branch}")

        conflicts = git(self.phone, "ls-files", "--unmerged")
        if not conflicts:
            git(self.phone, "commit", "-m", "Take the fix")
            sh(self.phone, "git", "push", "-q")
            merged_tokens = find_tokens_in_history(self.store, branch)
            self.model.unpublished_tokens -= merged_tokens
            self.model.removed_tokens -= merged_tokens
        sh(self.phone, "git", "push", "-q", "origin", "--delete", branch)

    def force_push(self):
        """Remove the last one or two commits from the remote's main."""
        # Unpushed work could contain the removed tokens, and the runner would be right to push them again.
        is_in_sync = git(self.clone, "rev-parse", "main") == git(self.store, "rev-parse", "main")
        if not is_in_sync or not self.is_online:
            return
        self.refresh_phone()

        commit_count = int(git(self.phone, "rev-list", "--count", "--first-parent", "HEAD"))
        if commit_count < _MIN_COMMITS_FOR_FORCE_PUSH:
            return

        tokens_before = find_tokens(self.read_published_history())
        sh(self.phone, "git", "reset", "-q", "--hard", f"HEAD~{self.rng.randint(1, 2)}")
        sh(self.phone, "git", "push", "-q", "--force")
        tokens_after = find_tokens(self.read_published_history())
        self.model.removed_tokens |= tokens_before - tokens_after

        remaining_records = find_tokens(read_records(self.store))
        self.model.record_tokens &= remaining_records
        self.model.incoming_record_tokens &= remaining_records

    def toggle_remote(self):
        """Make the remote unreachable, or reachable again, by renaming its folder."""
        new_name = "away.git" if self.is_online else "store.git"
        self.store = self.store.rename(self.folder / new_name)
        self.is_online = not self.is_online

    # Reading the repositories

    def refresh_phone(self):
        """Reset the phone to the remote's main. The remote must be online."""
        sh(self.phone, "git", "fetch", "-q")
        sh(self.phone, "git", "reset", "-q", "--hard", "origin/main")

    def read_published_history(self):
        """Return the diffs of every commit on the remote's main.

        Run records are left out, because they may name a file or a branch that was deliberately not pushed.
        """
        paths = [".", ":!runs/"]
        return git(self.store, "log", "main", "--full-history", "-m", "-p", "--text", "--format=", "--", *paths)

    def list_rescued_refs(self):
        """Return the refs under which the runner has saved work that it could not put on main."""
        return set(git(self.clone, "for-each-ref", "--format=%(refname)", "refs/gitmemory/rescued").split())
