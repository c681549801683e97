"""Simulate an unruly agent, and check the invariants.

The agent works in a code repository, with planted secrets, pull requests, throwaway clones and signals. The owner
edits, merges and force-pushes, and the remote is sometimes unreachable. After every run, six invariants are checked
against a simple model of what was written.

Some runs are killed, and the next run must save their work. Others get SIGINT or SIGTERM, sent to the process or to
its group, and must themselves save, push and release the lease.

It uses seeds 1 to 80 by default. A violation is printed with its seed and its steps. Running that seed again repeats
the same steps, but signals are timed, so they may arrive at a different point.
"""

import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from typing import NamedTuple
from unittest import mock

import click

from benchmarks import simulation_checks as checks
from benchmarks import unruly_agent
from benchmarks.faults import LOCK_TIMEOUT, VICTIMS, kill
from benchmarks.forked_run import SIGNAL_STATUS_BASE, ForkedRun
from benchmarks.harness.scratch import scratch_folder, sh
from benchmarks.simulation_world import World, find_tokens_in_history, git
from gitmemory import Memory
from gitmemory.agent.runs.held import load_held_files
from gitmemory.core.git.repository import Repository

RUNS = 25
DEFAULT_SEEDS = range(1, 81)
SECRET_ENVIRONMENT = {"SHOP_API_TOKEN": f"{unruly_agent.SECRET_MARKER}given"}
# The outcome of a stopped run shows when the signal arrived.
STOP_PHASE_BY_OUTCOME = {"skipped": "before the agent", "interrupted": "at work", "complete": "while saving"}
PROTECT_MAIN_HOOK = '#!/bin/sh\n! grep -q " refs/heads/main$" || { echo "main is protected"; exit 1; }\n'
LOST_WORK_STATUS = 2  # the exit status of a run whose work will be deleted with its clone

# The chance of each event, per run.
OWNER_ACTION_CHANCE = 0.15
MERGE_CHANCE = 0.4
GO_OFFLINE_CHANCE = 0.08
GO_ONLINE_CHANCE = 0.5
KILL_CHANCE = 0.15
JOB_CHANCE = 0.15
STOP_CHANCE = 0.25
JOB_STOP_CHANCE = 0.5


class Stop(NamedTuple):
    """A signal that asks a run to stop."""

    number: signal.Signals
    target: str  # "process" or "group"
    moment: float  # when to send it, as a fraction of the time that a run takes


class RunPlan(NamedTuple):
    """The random choices for one run."""

    owner_actions: list  # methods of the World, to call before the run
    agent_steps: list[str]
    victim: str | None  # which process to kill, if any
    kill_moment: float  # as a fraction of the time that a run takes
    job_kind: str | None  # "shallow", "full" or "protected" for a run in a throwaway clone, like a CI job
    stop: Stop | None

    def describe(self):
        actions = [action.__name__ for action in self.owner_actions]
        interruptions = f"killed: {self.victim}; job: {self.job_kind}; stop: {self.stop}"
        return f"owner: {actions}; agent: {self.agent_steps}; {interruptions}"


def draw_stop(rng, chance):
    """Return a random Stop with the given probability, or else None."""
    number = rng.choice([signal.SIGINT, signal.SIGTERM])
    target = rng.choice(["process", "group"])
    moment = round(rng.random(), 2)
    if rng.random() < chance:
        return Stop(number, target, moment)
    return None


def draw_optional(rng, choices, chance):
    """Return one of the choices with the given probability, or else None."""
    if rng.random() < chance:
        return rng.choice(choices)
    return None


def draw_owner_actions(world):
    candidates = [
        (world.edit_in_clone, OWNER_ACTION_CHANCE),
        (world.add_directive_in_clone, OWNER_ACTION_CHANCE),
        (world.add_directive_from_phone, OWNER_ACTION_CHANCE),
        (world.add_ledger_row_from_phone, OWNER_ACTION_CHANCE),
        (world.force_push, OWNER_ACTION_CHANCE),
        (world.merge_pull_request, MERGE_CHANCE),
        (world.toggle_remote, GO_OFFLINE_CHANCE if world.is_online else GO_ONLINE_CHANCE),
    ]
    return [action for action, chance in candidates if world.rng.random() < chance]


class Simulation:
    """A series of random runs in one World."""

    def __init__(self, folder, seed):
        self.seed = seed
        self.world = World(folder, seed)
        self.stop_rng = random.Random(f"stops {seed}")
        self.stop_counts = Counter()  # by the phase of the run in which the signal arrived
        self.run_seconds = 1.0  # how long the last whole run took, so that signals arrive mid-run on any machine
        self.diary_file = folder / "diary"
        self.agent_pid_file = folder / "agent"

    def find_first_violation(self, runs):
        """Simulate up to `runs` runs. Return the first violations with the steps that led to them, or ""."""
        for _ in range(runs):
            try:
                violations = self.simulate_run()
            except Exception as error:
                violations = [repr(error)]

            if violations:
                summary = f"seed {self.seed}: {'; '.join(violations)}"
                steps = [f"  {description}" for description in self.world.history]
                return "\n".join([summary, *steps])
        return ""

    def draw_plan(self):
        """Return the next RunPlan. Do not reorder the random draws, or every seed will give different runs."""
        rng = self.world.rng
        owner_actions = draw_owner_actions(self.world)
        agent_steps = unruly_agent.draw_steps(rng)
        victim = draw_optional(rng, VICTIMS, KILL_CHANCE)
        kill_moment = rng.random()
        job_kind = draw_optional(rng, ["shallow", "full", "protected"], JOB_CHANCE)

        if job_kind:
            stop = draw_stop(self.stop_rng, JOB_STOP_CHANCE)
        elif victim:
            stop = None
        else:
            stop = draw_stop(self.stop_rng, STOP_CHANCE)
        return RunPlan(owner_actions, agent_steps, victim, kill_moment, job_kind, stop)

    def simulate_run(self):
        """Simulate the owner's actions and one run of the agent. Return a list of the violations."""
        world = self.world
        plan = self.draw_plan()
        world.history.append(plan.describe())
        for action in plan.owner_actions:
            action()

        self.diary_file.write_text("")
        self.agent_pid_file.write_text("")
        script = unruly_agent.make_script(plan.agent_steps, world.tokens)
        command = ["sh", "-c", script, "sh", str(world.folder)]

        with mock.patch.dict(os.environ, SECRET_ENVIRONMENT):
            if plan.job_kind and world.is_online:
                return list(self.run_as_job(command, plan))
            return list(self.run_in_clone(command, plan))

    def read_diary(self):
        return self.world.model.read_diary(self.diary_file.read_text().splitlines())

    def run_in_clone(self, command, plan):
        """Run the agent in the long-lived clone, and yield the violations."""
        world = self.world
        rescued_refs_before = world.list_rescued_refs()

        if plan.victim:
            result = self.run_and_kill(command, plan.victim, plan.kill_moment)
            yield from self.check_result(result)
        elif plan.stop:
            result = self.run_and_stop(world.clone, command, plan.stop)
            yield from self.check_result(result, plan.stop)
        else:
            result = self.run_and_time(command)
            yield from self.check_result(result)

        work = self.read_diary()
        model = world.model
        model.reachable_commits |= work.commits
        model.committed_tokens |= work.tokens
        model.record_tokens |= work.ledger_tokens
        if world.is_online:
            model.record_tokens |= model.incoming_record_tokens

        yield from checks.check_nothing_is_lost(world)
        yield from checks.check_published_work(world)
        yield from checks.check_clone_is_ready(world)
        yield from checks.check_problems_are_reported(world, rescued_refs_before)
        yield from checks.check_nothing_leaked(world)
        yield from checks.check_code_is_unaltered(world, world.clone)

    def run_as_job(self, command, plan):
        """Run the agent in a clone that is then deleted, so that only pushed work survives. Yield the violations."""
        world = self.world
        job_clone = world.folder / "job"
        is_main_protected = plan.job_kind == "protected"
        result = self.clone_and_run(job_clone, command, plan)

        work = self.read_diary()
        pushed_tokens = find_tokens_in_history(world.store, "--all")
        for token in work.tokens - pushed_tokens:
            yield f"{token} was lost with the job's clone"

        is_side_work_lost = any("lost with this clone" in note for note in result.notes)
        loses_work = is_main_protected or load_held_files(Repository(job_clone)).files or is_side_work_lost
        expected_status = LOST_WORK_STATUS if loses_work else 0
        yield from self.check_result(result, plan.stop, expected_status)

        if not is_main_protected:
            if result.commit and git(world.store, "cat-file", "-t", result.commit) != "commit":
                yield "the job's commit was not pushed"
            world.model.incoming_record_tokens |= work.ledger_tokens

        yield from self.check_and_delete_rescue_branch(result.run)
        yield from checks.check_published_work(world)
        yield from checks.check_nothing_leaked(world)
        yield from checks.check_code_is_unaltered(world, job_clone)
        shutil.rmtree(job_clone)

    def clone_and_run(self, job_clone, command, plan):
        """Make the job's clone, run the agent in it, and return the Run."""
        world = self.world
        if plan.job_kind == "shallow":  # the runner treats a shallow clone as a throwaway without being told
            clone_options = ["--depth=1"]
            environment = {}
        else:
            clone_options = []
            environment = {"GITMEMORY_THROWAWAY": "1"}
        sh(world.folder, "git", "clone", "-q", *clone_options, world.store.as_uri(), job_clone.name)

        hook = world.store / "hooks/pre-receive"
        if plan.job_kind == "protected":
            hook.write_text(PROTECT_MAIN_HOOK)
            hook.chmod(0o755)

        try:
            with mock.patch.dict(os.environ, environment):
                if plan.stop:
                    return self.run_and_stop(job_clone, command, plan.stop)
                return Memory(job_clone).run(command)
        finally:
            hook.unlink(missing_ok=True)

    def check_and_delete_rescue_branch(self, run_id):
        """If a job pushed its work to a rescue branch, check that `status` tells the owner, and delete the branch."""
        world = self.world
        branch = f"gitmemory/rescued/{run_id}"
        if not git(world.store, "for-each-ref", f"refs/heads/{branch}"):
            return

        world.refresh_phone()
        needs = Memory(world.phone).status().needs
        if not any(run_id in need.text for need in needs):
            yield "status does not mention the rescued branch"
        sh(world.phone, "git", "push", "-q", "origin", "--delete", branch)

    def run_and_time(self, command):
        started = time.monotonic()
        result = self.world.memory.run(command)
        self.run_seconds = time.monotonic() - started
        return result

    def run_and_stop(self, clone, command, stop):
        """Start a run and send it the stop signal. Return the Run that it printed, with its exit status."""
        runner = ForkedRun(clone, command)
        runner.wait_for_start()
        if runner.is_running_after(stop.moment * self.run_seconds):
            if stop.target == "process":
                os.kill(runner.pid, stop.number)
            else:
                os.killpg(runner.pid, stop.number)

        result = runner.result()
        if result.status > SIGNAL_STATUS_BASE:
            phase = STOP_PHASE_BY_OUTCOME.get(result.outcome, result.outcome)
        else:
            phase = "too late"
        self.stop_counts[phase] += 1
        return result

    def run_and_kill(self, command, victim, moment):
        """Start a run and kill it. Return the result of the next run, which must save the killed run's work."""
        runner = ForkedRun(self.world.clone, command)
        runner.wait_for_start()
        is_running = runner.is_running_after(moment * self.run_seconds)
        runner_pid = runner.pid if is_running else None
        kill(victim, runner_pid, self.agent_pid_file)
        runner.wait()

        deadline = time.monotonic() + LOCK_TIMEOUT
        while True:
            result = self.world.memory.run(["true"])
            if result.outcome != "skipped" or time.monotonic() >= deadline:
                return result
            time.sleep(0.2)

    def check_result(self, result, stop=None, expected_status=0):
        """Yield a violation if the run ended in the wrong way. `expected_status` applies if it was not stopped."""
        allowed_endings = [("complete", expected_status)]
        if stop:
            signal_status = SIGNAL_STATUS_BASE + stop.number
            allowed_endings += [(outcome, signal_status) for outcome in STOP_PHASE_BY_OUTCOME]

        if (result.outcome, result.status) not in allowed_endings:
            yield f"the run was {result.outcome}, with status {result.status}: {result.notes}"
        if result.outcome == "skipped" and self.agent_pid_file.read_text():
            yield "the agent of a skipped run was started"
        if result.outcome != "skipped" and not result.commit:
            yield "the run made no commit"


def simulate(folder, seed, runs=RUNS):
    """Simulate one seed. Return the first violations with the steps that led to them, or "" if there are none."""
    return Simulation(folder, seed).find_first_violation(runs)


def get_cpu_seconds():
    """Return the CPU time that this process and its finished children have used."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


@click.command(help=__doc__)
@click.argument("first_seed", type=int, required=False)
@click.argument("last_seed", type=int, required=False)
@click.option("--runs", type=click.IntRange(1), default=RUNS, help="How many runs to simulate for each seed.")
def main(first_seed, last_seed, runs):
    if first_seed is None:
        seeds = DEFAULT_SEEDS
    elif last_seed is None:
        seeds = [first_seed]
    else:
        seeds = range(first_seed, last_seed + 1)

    status = 0
    for seed in seeds:
        cpu_before = get_cpu_seconds()
        with scratch_folder() as folder:
            simulation = Simulation(folder, seed)
            violation = simulation.find_first_violation(runs)

        if violation:
            print(violation, flush=True)
            status = 1
        else:
            details = f"{get_cpu_seconds() - cpu_before:.0f} s of CPU; stops: {dict(simulation.stop_counts)}"
            print(f"seed {seed}: {runs} runs, no violation; {details}", flush=True)
    sys.exit(status)
