"""Play runs of an unruly agent, and check the invariants.

The agent works in a code repository, with planted secrets, pull requests, throwaway clones and signals. The owner
edits, merges and force-pushes, and the remote comes and goes. After every run the six invariants are checked against a
plain model of what was written.

Some runs are killed, and the next must save their work. Others get SIGINT or SIGTERM, sent to the process or to its
group, and must themselves save, push and release the lease.

It plays seeds 1 to 80 by default. A breach prints its seed and its steps. That seed alone plays the same steps again,
but a signal is timed, and may land elsewhere.
"""

import itertools
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from typing import NamedTuple
from unittest import mock

import click

from benchmarks import unruly_agent
from benchmarks.faults import LOCK_TIMEOUT, VICTIMS, kill
from benchmarks.forked_run import ForkedRun
from benchmarks.harness.scratch import scratch, sh, shared_store
from gitmemory import Memory
from gitmemory.agent.runs.held import held_here
from gitmemory.core.base import clock
from gitmemory.core.git.repository import Repository

RUNS = 25
TOKEN = re.compile(r"tok\d+x")
OWNERS_FILES = {"diary.txt": "untracked", "staged.txt": "staged", "plan.txt": "edited", "MEMORY.md": "edited"}
GIVEN = {"SHOP_API_TOKEN": f"{unruly_agent.PLANTED}given"}
PLACES = {"skipped": "before the agent", "interrupted": "at work", "complete": "while saving"}  # of a stop, by outcome
PROTECTING = '#!/bin/sh\n! grep -q " refs/heads/main$" || { echo "main is protected"; exit 1; }\n'


def git(folder, *arguments):
    """Return git's output, whether or not it succeeds."""
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    return done.stdout.decode(errors="replace").strip()


class Stop(NamedTuple):
    """A signal that asks a run to stop."""

    number: signal.Signals
    target: str  # "process" or "group"
    moment: float  # as a share of the time that a run takes


def draw_stop(rng, chance):
    """Return a Stop with that chance, or else None."""
    stop = Stop(rng.choice([signal.SIGINT, signal.SIGTERM]), rng.choice(["process", "group"]), round(rng.random(), 2))
    return stop if rng.random() < chance else None


class Model:
    """What must be true, by token."""

    def __init__(self):
        self.commits = set()  # some ref reaches each
        self.kept = set()  # each is in some commit
        self.records = set()  # each is on the home branch, once
        self.coming = set()  # the same, from the next pull on
        self.owners = set()  # none is ever on the remote
        self.unpublished = set()  # none is on the remote's home branch, until the owner merges it
        self.removed = set()  # none is ever there again
        self.blobs = defaultdict(set)  # by path, what the agent wrote to each file of code

    def read_diary(self, lines):
        """Return the commits and the tokens that must be kept, and the rows that must come home."""
        rows = set()
        uncommitted, is_on_home, made = {}, {}, []
        for verb, *words in map(str.split, lines):
            if verb == "wrote":
                kind, token, branch = words
                uncommitted[token] = (kind, branch)
                is_on_home[token] = branch == "main" or kind != "file"  # the memory comes home from any branch
                rows |= {token} if kind == "row" else set()
            elif verb == "bytes":
                self.blobs[words[0]].add(words[1])
            elif verb == "made":
                made.append(words[0])
            elif verb == "pops":
                made = [each for each in made if each != words[0]]
            elif verb == "comes":
                self.coming.add(words[0])
            elif verb == "wipes":
                uncommitted = {token: each for token, each in uncommitted.items() if each[0] == "row"}
            elif verb == "brings":
                is_on_home = dict.fromkeys(is_on_home, True)
            elif verb == "drops":
                uncommitted, made = {}, []
        self.unpublished |= {token for token, is_home in is_on_home.items() if not is_home}
        return set(made), set(uncommitted), rows


class World:
    def __init__(self, folder, seed):
        self.folder = folder
        self.rng = random.Random(seed)
        self.model = Model()
        self.story = []  # a line for each run
        self.tokens = (f"tok{number}x" for number in itertools.count(1000))
        self.clone = shared_store(folder, self.rng.choice(["lock", "merge", "last-write-wins"]))
        self.store = folder / "store.git"
        self.phone = folder / "phone"
        self.memory = Memory(self.clone)
        self.is_online = True
        self.private = {}  # the token of the owner's unshared work, by where it is
        self.stop_rng = random.Random(f"stops {seed}")
        self.run_seconds = 1.0  # that the last whole run took, so that signals land in a run on any machine
        self.stops = Counter()  # by where each landed
        (self.clone / "runs").mkdir()
        for name in ("price.txt", "plan.txt", "runs/2024-marathon.md"):
            (self.clone / name).write_text("one\n")
            sh(self.clone, "git", "add", name)
            sh(self.clone, "git", "commit", "-q", "-m", f"Add {name}")
        sh(self.clone, "git", "push", "-q", "origin", "main")
        sh(folder, "git", "clone", "-q", "store.git", "phone")
        (self.phone / ".git/info/attributes").write_text("*.md merge=union\n")  # as one who keeps both sides
        self.shelve()

    # The owner

    def secret_of_owner(self, place, name):
        token = self.private[place] = next(self.tokens)
        self.model.owners.add(token)
        with (self.clone / name).open("a") as file:
            file.write(f"- {clock.today()} The owner thinks {token} over\n")

    def shelve(self):
        sh(self.clone, "git", "checkout", "-q", "-b", "draft")
        self.secret_of_owner("draft", "draft.txt")
        sh(self.clone, "git", "add", "draft.txt")
        sh(self.clone, "git", "commit", "-q", "-m", "A draft")
        sh(self.clone, "git", "checkout", "-q", "main")
        self.secret_of_owner("stash", "plan.txt")
        sh(self.clone, "git", "stash", "-q")

    def edit_here(self):
        name = self.rng.choice(list(OWNERS_FILES))
        self.secret_of_owner(name, name)
        if OWNERS_FILES[name] == "staged":
            sh(self.clone, "git", "add", name)

    def direct_here(self):
        self.memory.directive_add(f"Mind {(token := next(self.tokens))}")
        self.model.records.add(token)

    def direct_from_phone(self):
        self.from_phone(lambda token: Memory(self.phone).directive_add(f"Mind {token}", commit=False))

    def book_from_phone(self):
        self.from_phone(lambda token: Memory(self.phone).ledger_add("+1.00 USD", "Sale", f"order {token}"))

    def from_phone(self, write):
        if self.refresh_phone():
            write(token := next(self.tokens))
            sh(self.phone, "git", "commit", "-q", "-a", "-m", "From the phone")
            sh(self.phone, "git", "push", "-q")
            self.model.coming.add(token)

    def merge_pull_request(self):
        """As a git host does: with no merge driver of ours, and most often by a squash."""
        branches = git(self.store, "for-each-ref", "--format=%(refname:short)", "refs/heads/pr-*").split()
        if not (branches and self.refresh_phone()):
            return
        branch, how = self.rng.choice(branches), self.rng.choice(["--squash", "--squash", "--no-ff"])
        git(self.phone, "merge", how, "--no-commit", f"origin/{branch}")
        if not git(self.phone, "ls-files", "--unmerged"):
            git(self.phone, "commit", "-m", "Take the fix")
            sh(self.phone, "git", "push", "-q")
            merged = set(TOKEN.findall(git(self.store, "log", "-m", "-p", "--text", "--format=", branch)))
            self.model.unpublished -= merged
            self.model.removed -= merged
        sh(self.phone, "git", "push", "-q", "origin", "--delete", branch)

    def force_push(self):
        """Only where no work is waiting to be pushed, which might rightly hold the same words."""
        is_in_step = git(self.clone, "rev-parse", "main") == git(self.store, "rev-parse", "main")
        if (
            is_in_step
            and self.refresh_phone()
            and int(git(self.phone, "rev-list", "--count", "--first-parent", "HEAD")) > 6
        ):
            before = self.published()
            sh(self.phone, "git", "reset", "-q", "--hard", f"HEAD~{self.rng.randint(1, 2)}")
            sh(self.phone, "git", "push", "-q", "--force")
            gone = set(TOKEN.findall(before)) - set(TOKEN.findall(self.published()))
            self.model.removed |= gone
            booked = set(TOKEN.findall(self.records_in(self.store)))
            self.model.records &= booked
            self.model.coming &= booked

    def refresh_phone(self):
        if self.is_online:
            sh(self.phone, "git", "fetch", "-q")
            sh(self.phone, "git", "reset", "-q", "--hard", "origin/main")
        return self.is_online

    def toggle_remote(self):
        self.store = self.store.rename(self.folder / ("away.git" if self.is_online else "store.git"))
        self.is_online = not self.is_online

    # A run

    def play(self):
        """Play one run, and return its breaches. The order of the draws is what a seed means, so keep it."""
        acts = [self.edit_here, self.direct_here, self.direct_from_phone, self.book_from_phone, self.force_push]
        chosen = [act for act in acts if self.rng.random() < 0.15]
        if self.rng.random() < 0.4:
            chosen.append(self.merge_pull_request)
        if self.rng.random() < (0.08 if self.is_online else 0.5):
            chosen.append(self.toggle_remote)
        steps = unruly_agent.draw(self.rng)
        victim = self.rng.choice(VICTIMS) if self.rng.random() < 0.15 else None
        moment = self.rng.random()
        job = self.rng.choice(["shallow", "full", "protected"]) if self.rng.random() < 0.15 else None
        stop = None if victim and not job else draw_stop(self.stop_rng, 0.5 if job else 0.25)
        names = [act.__name__ for act in chosen]
        self.story.append(f"owner: {names}; agent: {steps}; killed: {victim}; job: {job}; stop: {stop}")
        for act in chosen:
            act()
        (self.folder / "diary").write_text("")
        (self.folder / "agent").write_text("")
        command = ["sh", "-c", unruly_agent.script(steps, self.tokens), "sh", str(self.folder)]
        with mock.patch.dict(os.environ, GIVEN):
            if job and self.is_online:
                return list(self.in_a_job(command, job, stop))
            return list(self.in_the_clone(command, victim, moment, stop))

    def diary(self):
        return self.model.read_diary((self.folder / "diary").read_text().splitlines())

    def in_the_clone(self, command, victim, moment, stop):
        model, rescued = self.model, self.rescued()
        if victim:
            result = self.killed(command, victim, moment)
        elif stop:
            result = self.stopped(self.clone, command, stop)
        else:
            result = self.timed(command)
        yield from self.wrongly_ended(result, None if victim else stop, 0)
        commits, kept, rows = self.diary()
        model.commits |= commits
        model.kept |= kept
        model.records |= rows | (model.coming if self.is_online else set())
        yield from itertools.chain(self.lost(), self.wrongly_published(), self.in_the_way(), self.silent(rescued))
        yield from itertools.chain(self.leaked(), self.altered(self.clone))

    def in_a_job(self, command, kind, stop):
        """A run in a clone that is then deleted. Only what the remote has afterwards is kept."""
        job, hook = self.folder / "job", self.store / "hooks/pre-receive"
        options = ["--depth=1"] if kind == "shallow" else []
        sh(self.folder, "git", "clone", "-q", *options, self.store.as_uri(), "job")
        if kind == "protected":
            hook.write_text(PROTECTING)
            hook.chmod(0o755)
        with mock.patch.dict(os.environ, {} if kind == "shallow" else {"GITMEMORY_THROWAWAY": "1"}):
            result = self.stopped(job, command, stop) if stop else Memory(job).run(command)
        hook.unlink(missing_ok=True)
        _, kept, rows = self.diary()
        there = set(TOKEN.findall(git(self.store, "log", "--all", "-m", "-p", "--text", "--format=")))
        yield from (f"{token} went with the job's clone" for token in kept - there)
        is_side_work_lost = any("lost with this clone" in note for note in result.notes)
        loses_work = kind == "protected" or held_here(Repository(job)).files or is_side_work_lost
        yield from self.wrongly_ended(result, stop, 2 if loses_work else 0)
        if result.commit and kind != "protected" and git(self.store, "cat-file", "-t", result.commit) != "commit":
            yield "the job's commit was not pushed"
        self.model.coming |= set() if kind == "protected" else rows
        if git(self.store, "for-each-ref", f"refs/heads/gitmemory/rescued/{result.run}"):
            self.refresh_phone()
            if not any(result.run in each.text for each in Memory(self.phone).status().needs):
                yield "no need names the rescued branch"
            sh(self.phone, "git", "push", "-q", "origin", "--delete", f"gitmemory/rescued/{result.run}")
        yield from itertools.chain(self.wrongly_published(), self.leaked(), self.altered(job))
        shutil.rmtree(job)

    def timed(self, command):
        started = time.monotonic()
        result = self.memory.run(command)
        self.run_seconds = time.monotonic() - started
        return result

    def stopped(self, clone, command, stop):
        """Return the result that the command printed, with the status that it exited with."""
        runner = ForkedRun(clone, command)
        runner.wait_for_start()
        if runner.outlasts(stop.moment * self.run_seconds):
            (os.kill if stop.target == "process" else os.killpg)(runner.pid, stop.number)
        result = runner.result()
        self.stops[PLACES.get(result.outcome, result.outcome) if result.status > 128 else "too late"] += 1
        return result

    def killed(self, command, victim, moment):
        """Return the result of the run after it."""
        runner = ForkedRun(self.clone, command)
        runner.wait_for_start()
        is_running = runner.outlasts(moment * self.run_seconds)
        kill(victim, runner.pid if is_running else None, self.folder / "agent")
        runner.wait()
        deadline = time.monotonic() + LOCK_TIMEOUT
        while (result := self.memory.run(["true"])).outcome == "skipped" and time.monotonic() < deadline:
            time.sleep(0.2)
        return result

    # The invariants

    def wrongly_ended(self, result, stop, usual_status):
        allowed = [("complete", usual_status)]
        if stop:
            allowed += [(outcome, 128 + stop.number) for outcome in PLACES]
        if (result.outcome, result.status) not in allowed:
            yield f"the run was {result.outcome}, with status {result.status}: {result.notes}"
        if result.outcome == "skipped" and (self.folder / "agent").read_text():
            yield "the agent of a skipped run was started"
        if result.outcome != "skipped" and not result.commit:
            yield "the run made no commit"

    def lost(self):
        model, clone = self.model, self.clone
        reached = set(git(clone, "rev-list", "--all").split())
        yield from (f"no ref reaches {commit}" for commit in model.commits - reached)
        everywhere = set(TOKEN.findall(git(clone, "log", "--all", "-m", "-p", "--text", "--format=")))
        yield from (f"{token} is in no commit" for token in model.kept - everywhere)
        counts = Counter(TOKEN.findall(self.records_in(clone)))
        yield from (f"{token} is not on main" for token in model.records - counts.keys())
        yield from (f"{token} is on main {count} times" for token, count in counts.items() if count > 1)
        model.records |= counts.keys() - model.removed
        yield from (f"{each.text} is no longer the owner's" for each in self.memory.directives() if not each.confirmed)
        for place, token in self.private.items():
            held = {"draft": ("log", "-p", "draft", "--", "draft.txt"), "stash": ("stash", "list", "-p")}.get(place)
            text = git(clone, *held) if held else (clone / place).read_text() if (clone / place).exists() else ""
            if token not in text or (
                OWNERS_FILES.get(place) == "staged" and token not in git(clone, "show", f":{place}")
            ):
                yield f"the owner's {place} has lost {token}"
        is_deleted_by_agent = any(re.search("revert|untrack.*clean", steps) for steps in self.story)
        if not (clone / "runs/2024-marathon.md").exists() and not is_deleted_by_agent:
            yield "the owner's file in runs/ is gone"

    def wrongly_published(self):
        published = self.published()
        for token in set(TOKEN.findall(published)) & (self.model.unpublished | self.model.removed):
            yield f"{token} is on the remote"
        if re.search(r"(?m)^\+(?:<{7}|>{7}) ", published):
            yield "conflict markers are on the remote"
        refs = git(self.store, "for-each-ref", "--format=%(refname)").split()
        yield from (f"the remote has {ref}" for ref in refs if not re.fullmatch(r"refs/heads/(main|pr-\w+)", ref))

    def leaked(self):
        """In any object, even one that no ref reaches any more."""
        objects = git(self.store, "cat-file", "--batch-all-objects", "--batch")
        yield from (
            f"the owner's {token} is on the remote" for token in set(TOKEN.findall(objects)) & self.model.owners
        )
        if leak := re.search(rf".{{0,80}}{unruly_agent.PLANTED}\w*", objects):
            yield f"a secret is on the remote: {leak[0]!r}"

    def altered(self, clone):
        """Each file of code has the bytes that the agent gave it: on the disk, and in every commit here and there."""
        versions = [(path, git(clone, "hash-object", path)) for path in self.changed_code(clone)]
        for repository in (clone, self.store):
            listed = git(repository, "rev-list", "--objects", "--all").splitlines()
            versions += [(path, blob) for blob, _, path in (line.partition(" ") for line in listed)]
        for path, blob in versions:
            if path in self.model.blobs and blob not in self.model.blobs[path]:
                yield f"{path} is not as the agent wrote it"

    def changed_code(self, clone):
        return [path for path in git(clone, "ls-files", "-mo", "src").splitlines() if (clone / path).exists()]

    def in_the_way(self):
        if git(self.clone, "branch", "--show-current") != "main":
            yield "HEAD is not on main"
        names = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "index.lock")
        yield from (f"{name} is left" for name in names if (self.clone / ".git" / name).exists())
        unsaved = {line[2:].strip() for line in git(self.clone, "status", "--porcelain", "-uall").splitlines()}
        held = {each.path for each in held_here(Repository(self.clone)).files}
        yield from (f"{path} is uncommitted" for path in unsaved - self.private.keys() - held)
        for path in held:
            if unruly_agent.PLANTED.encode() not in (self.clone / path).read_bytes():
                yield f"{path} is held back, and has no secret"

    def silent(self, rescued_before):
        is_pushed = git(self.store, "cat-file", "-t", git(self.clone, "rev-parse", "main")) == "commit"
        problems = [each.message for each in self.memory.doctor() if each.rule not in ("skip-streak", "held")]
        if not is_pushed and not problems:
            yield "work is not pushed, and doctor is content"
        if self.is_online and (problems or not is_pushed):
            yield f"the remote is there, yet: {problems}"
        if fresh := self.rescued() - rescued_before:
            told = " ".join(each.detail for each in self.memory.runs())
            yield from (f"no event names {ref}" for ref in fresh if ref not in told)

    def published(self):
        """Every line that the remote's branch ever had. A record may name a file or a branch that was kept back."""
        paths = [".", ":!runs/"]
        return git(self.store, "log", "main", "--full-history", "-m", "-p", "--text", "--format=", "--", *paths)

    def records_in(self, repository):
        return git(repository, "show", "main:LEDGER.md", "main:HUMAN_DIRECTIVE.md")

    def rescued(self):
        return set(git(self.clone, "for-each-ref", "--format=%(refname)", "refs/gitmemory/rescued").split())


def simulate(folder, seed, runs=RUNS):
    """Return the first breach, with the steps that led to it; or ""."""
    return first_breach(World(folder, seed), seed, runs)


def first_breach(world, seed, runs):
    for _ in range(runs):
        try:
            breaches = world.play()
        except Exception as error:
            breaches = [repr(error)]
        if breaches:
            return "\n".join([f"seed {seed}: {'; '.join(breaches)}", *(f"  {each}" for each in world.story)])
    return ""


def cpu_seconds():
    """Return what this process and its finished children have used."""
    return sum(os.times()[:4])


@click.command(help=__doc__)
@click.argument("first_seed", type=int, required=False)
@click.argument("last_seed", type=int, required=False)
@click.option("--runs", type=click.IntRange(1), default=RUNS, help="How many runs each seed plays.")
def main(first_seed, last_seed, runs):
    if first_seed is None:
        seeds = range(1, 81)
    elif last_seed is None:
        seeds = [first_seed]
    else:
        seeds = range(first_seed, last_seed + 1)
    status = 0
    for seed in seeds:
        before = cpu_seconds()
        with scratch() as folder:
            world = World(folder, seed)
            breach = first_breach(world, seed, runs)
        if breach:
            print(breach, flush=True)
            status = 1
        else:
            details = f"{cpu_seconds() - before:.0f} s of CPU; stops: {dict(world.stops)}"
            print(f"seed {seed}: {runs} runs, no breach; {details}", flush=True)
    sys.exit(status)
