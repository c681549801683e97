"""The runner saves a run's work whatever happens, and touches nothing else."""

import json
import os
import signal
import subprocess
import time

import pytest
from support import AWS_KEY, LEDGER_HEAD, TODAY, bullets, run, wait_until

from benchmarks.faults import fleet, kills


def start(repo, script, *options):
    """A runner in the background, once its agent is at work."""
    command = ["gitmemory", "run", *options, "--", "sh", "-c", f"echo $$ > .git/agent; {script}"]
    runner = subprocess.Popen(command, cwd=repo.path, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    wait_until(lambda: (repo.path / ".git/agent").exists() and repo.read(".git/agent") and repo.status)
    return runner, int(repo.read(".git/agent"))


def is_alive(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout[:1] not in (
        "",
        "Z",
    )


def events(repo):
    return [each.event for each in repo.memory.runs()]


def test_a_plain_run(repo):
    repo.configure('[checks]\ndns = "false"')
    read = repo.head
    script = (
        'cat > .git/prompt; gitmemory add Learned >&2; echo "tokens=42" > "$GITMEMORY_METRICS"; echo "All done"; exit 0'
    )
    done = repo.cli("run", "--task", "Sell planners", "--", "sh", "-c", script)
    assert (done.returncode, done.stdout, repo.status) == (0, "All done\n", "")
    prompt = repo.read(".git/prompt")
    assert (
        prompt.index("# Charter")
        < prompt.index("# Brief")
        < prompt.index("check dns failed")
        < prompt.index("Sell planners")
    )
    fired, completed = repo.json("runs")["events"]
    assert (fired["event"], completed["event"]) == ("fire", "complete")
    assert repo.git("log", "-1", "--format=%(trailers)") == f"Memory-Run: {fired['run']}\nMemory-Read: {read}"
    record = repo.read(f"runs/{fired['run']}.md")
    assert all(
        part in record
        for part in ("outcome: complete", "entries_added: 1", '{"tokens": "42"}', "restore_seconds", "> All done")
    )
    assert "complete: All done" in repo.memory.brief().text and repo.memory.audit() == []


def test_metrics_written_as_json_stand_in_the_record_as_text(repo):
    written = {
        "tokens": 42,
        "cost": 0.25,
        "note": "café: done\noutcome: failed",
        "usage": {"input": 7, "tools": [1, 2]},
    }
    repo.write(".git/metrics.json", json.dumps(written, indent=2))
    result = run(repo, 'cat .git/metrics.json > "$GITMEMORY_METRICS"')
    lines = repo.git("show", f"HEAD:runs/{result.run}.md").splitlines()
    (metrics,) = [json.loads(line.removeprefix("metrics: ")) for line in lines if line.startswith("metrics: ")]
    assert json.loads(metrics.pop("usage").replace("'", '"')) == written["usage"]  # in either kind of quotes
    assert metrics == {"tokens": "42", "cost": "0.25", "note": written["note"]}
    assert [line for line in lines if line.startswith("outcome:")] == ["outcome: complete"]


def test_a_run_says_so_only_when_it_had_to_install_the_hooks(repo, origin, tmp_path):
    note, clone = "This clone had no working hooks, so they were installed.", origin.clone(tmp_path / "clone")
    for place, notes in ((repo, []), (clone, [note]), (clone, [])):
        assert run(place, "cat > .git/prompt").notes == notes
        assert (note in place.read(".git/prompt")) == bool(notes)
    clone.append("MEMORY.md", bullets("It has no date"))
    assert "undated-entry" in clone.commit().stderr


def test_at_a_run_shows_what_it_read_though_a_directive_arrived(repo):
    script = "env -u GITMEMORY_RUN gitmemory directive add Stop; gitmemory add Mine; git commit -qam Mine --no-verify"
    result = run(repo, script)
    assert repo.git("log", "-1", "--format=%(trailers:key=Memory-Run,valueonly)", "HEAD~") == result.run
    assert "Stop" not in repo.memory.at(result.run).files["HUMAN_DIRECTIVE.md"]
    assert [each.confirmed for each in repo.memory.directives()] == [True]


@pytest.mark.parametrize(
    "how", ["gitmemory directive add Spend", f"printf '\\n## {TODAY} — owner\\nSpend\\n' >> HUMAN_DIRECTIVE.md"]
)
def test_a_directive_from_inside_a_run_is_not_confirmed(repo, how):
    run(repo, how)
    repo.memory.directive_ack("ok")
    assert "not confirmed by the owner" in repo.memory.brief().text
    assert [each.rule for each in repo.memory.audit()] == ["unconfirmed-directive"]


def test_a_crash_is_saved_with_its_faults_through_a_stale_lock(repo):
    result = run(repo, f"echo '- {TODAY} Revenue $900' >> MEMORY.md; touch .git/index.lock; exit 7")
    assert (result.status, repo.status, repo.memory.audit().backstops) == (7, "", [result.commit])
    assert [(each.rule, each.level) for each in repo.memory.audit()] == [("unsourced-number", "warning")]
    assert "Repair" in repo.memory.brief().alerts[0]


def test_a_timeout_interrupts_and_then_kills_the_whole_group(repo):
    script = "trap 'echo last words > notes.txt' INT; sleep 60 & echo $! > .git/child; while :; do sleep 0.1; done"
    assert run(repo, script, timeout=0.5).status == 124
    assert repo.git("show", "HEAD:notes.txt") == "last words" and events(repo) == ["fire", "timeout"]
    wait_until(lambda: not is_alive(int(repo.read(".git/child"))))


def test_protected_files_are_put_back_and_the_offending_versions_kept(repo):
    ledger = LEDGER_HEAD + f"| {TODAY} | +7.00 USD | Sale | order 1 |\n"
    repo.save({"LEDGER.md": ledger, "schedules/daily.md": "---\ncron: '@daily'\n---\nWork\n"})
    before = repo.head
    script = r"""gitmemory add Kept; sed -i s/7.00/70.00/ LEDGER.md; echo Mine > CLAUDE.md; echo '[' > .gitmemory.toml
        rm TODO.md schedules/daily.md; printf '\351' >> HUMAN_DIRECTIVE.md"""
    result = run(repo, script)
    changed = repo.git("diff", "--name-only", before).split()
    assert [path for path in changed if not path.startswith(("runs/", "quarantine/"))] == ["MEMORY.md"]
    assert (
        "70.00" in repo.read(f"quarantine/{result.run}/LEDGER.md") and repo.status == "" and repo.memory.audit() == []
    )


@pytest.mark.parametrize(
    "damage",
    [
        "echo junk > .git/index",
        "ln -s /tmp runs; touch quarantine; rm TODO.md",
        "rm TODO.md; mkdir TODO.md; touch TODO.md/x",
        "rm LEDGER.md; ln -s /etc/hostname LEDGER.md",
        "git checkout -q --detach; touch .git/HEAD.lock",
        "touch 'a b' :colon ./-dash \"$(printf 'new\\nline \\377')\"; mkfifo pipe",
    ],
)
def test_the_backstop_saves_whatever_else_the_agent_did(repo, damage):
    run(repo, f"gitmemory add Kept; {damage}")
    assert "Kept" in repo.git("show", "HEAD:MEMORY.md") and repo.status == "" and repo.memory.audit() == []


def test_no_secret_is_committed_and_none_is_lost(repo):
    result = run(
        repo,
        f"echo '- {TODAY} Key {AWS_KEY}' >> MEMORY.md; echo K={AWS_KEY} > .env; echo {AWS_KEY}",
        task=AWS_KEY,
        transcript=True,
    )
    assert AWS_KEY not in repo.git("cat-file", "--batch-all-objects", "--batch") + result.output
    assert "[REDACTED]" in repo.read() and repo.status == "?? .env"
    assert AWS_KEY in repo.read(".env") and AWS_KEY in repo.read(
        f".git/gitmemory/state/unmasked/{result.run}/MEMORY.md"
    )


def test_a_truncated_file_raises_an_alert_with_the_command_that_restores_it(repo):
    whole = bullets(*(f"{TODAY} Fact {letter}x holds" for letter in "abcdefgh"))
    repo.save(whole)
    run(repo, "truncate -s 170 MEMORY.md; kill -9 $$")
    command = repo.memory.brief().alerts[0].split("`")[1]
    assert repo.run("sh", "-c", command).stderr == "2 entries are back in MEMORY.md\n"
    stump = whole[:170].splitlines()[-1]
    assert repo.read().replace(f"{stump}\n", "") == whole  # `restore` deletes nothing, so the half line stays


def test_an_owners_uncommitted_edits_are_left_alone(repo):
    repo.append("CLAUDE.md", "Half a thought\n")
    repo.write("draft.txt", "mine")
    repo.git("add", "draft.txt")
    before = repo.status
    run(repo, "gitmemory add Learned; exit 1")
    assert repo.status == before and "Learned" in repo.git("show", "HEAD:MEMORY.md")


def test_pause_and_a_held_lock_skip_with_exit_zero(repo):
    repo.cli("pause", "holiday")
    assert "holiday" in repo.cli("run", "--", "false").stderr
    repo.cli("resume")
    runner, _ = start(repo, "echo x > work.txt; while [ ! -e .git/go ]; do sleep 0.05; done")
    assert [repo.cli("run", "--", "false").returncode for _ in range(3)] == [0] * 3
    assert [each.rule for each in repo.memory.doctor()] == ["skip-streak"]
    repo.write(".git/go", "")
    assert runner.wait() == 0 and events(repo) == ["skip", "fire", "skip", "skip", "skip", "complete"]


def test_a_runner_asked_to_stop_saves_first(repo):
    runner, agent = start(repo, "echo x > work.txt; exec sleep 60")
    runner.terminate()
    assert runner.wait() == 128 + signal.SIGTERM and repo.status == "" and not is_alive(agent)


def test_an_agent_that_outlives_its_runner_holds_the_lock_until_its_deadline(repo):
    runner, agent = start(repo, "echo said; echo x > work.txt; exec sleep 60", "--timeout", "3")
    runner.kill()
    runner.wait()
    assert run(repo, "true").outcome == "skipped" and [each.rule for each in repo.memory.doctor()] == ["unclosed-run"]
    time.sleep(3)
    assert run(repo, "true").outcome == "complete" and not is_alive(agent)
    assert repo.git("show", "HEAD~:work.txt") == "x" and repo.memory.search("said")[0].kind == "run"
    assert events(repo) == ["fire", "skip", "recover", "fire", "complete"]


def test_old_records_leave_the_tree_and_not_the_history(repo):
    repo.configure("[run]\nkeep_records = 2")
    for animal in ("walrus", "zebra", "otter", "heron"):
        run(repo, f"echo saw a {animal}")
    assert len(list(repo.path.glob("runs/*"))) == 2 and events(repo).count("complete") == 4
    assert [(hit.text, hit.live) for hit in repo.memory.search("walrus")] == [("saw a walrus", False)]
    assert [hit["text"] for hit in repo.json("search", "saw", "--runs", "1")["results"]] == ["saw a heron"]


def test_doctor_reports_a_slow_restore(repo):
    repo.save({"runs/20260101T000000-a.md": "---\nrun: a\nrestore_seconds: 95.5\n---\n"})
    assert [each.rule for each in repo.memory.doctor()] == ["slow-restore"]


@pytest.mark.parametrize(
    "arguments", [[], ["--", "no-such-agent"], ["--timeout", "soon", "--", "true"], ["--deliver", "x", "--", "true"]]
)
def test_misuse_leaves_nothing_open(repo, arguments):
    assert repo.cli("run", *arguments).returncode == 2 and repo.memory.doctor() == repo.memory.runs() == []


class TestRemote:
    def test_an_unreachable_remote_loses_nothing_and_is_reported(self, repo, origin):
        origin.path.rename(origin.path.with_name("away"))
        result = run(repo, "gitmemory add Offline")
        assert result.status == 0 and "cannot push" in result.notes[-1]
        origin.path.with_name("away").rename(origin.path)
        run(repo, "true")
        assert "Offline" in origin.git("show", "HEAD:MEMORY.md")

    @pytest.mark.parametrize(("policy", "marks", "notes"), [("merge", 2, "theirs"), ("last-write-wins", 0, "ours")])
    def test_a_push_retries_through_a_merge_and_logs_the_policy(self, repo, origin, tmp_path, policy, marks, notes):
        repo.memory.add("5", key="Sales", source="API")
        repo.configure(f'[run]\noverlap = "{policy}"')
        repo.git("push", "-q")
        other = origin.clone(tmp_path / "other")
        edit = "gitmemory add {} --key Sales --source API; echo {} > notes.txt"
        run(repo, f"{edit.format(6, 'ours')}; gitmemory -C {other.path} run -- sh -c '{edit.format(7, 'theirs')}'")
        assert origin.head == repo.head and repo.status == "" and repo.memory.audit() == []
        assert (repo.read().count("(conflict:"), repo.read("notes.txt")) == (marks, f"{notes}\n")
        assert [each.detail.partition(":")[0] for each in repo.memory.runs() if each.event == "merge"] == [
            f"policy {policy}"
        ]

    def test_what_the_agent_committed_past_the_hooks_is_not_pushed_even_on_a_retry(self, repo, origin, tmp_path):
        other = origin.clone(tmp_path / "other")
        race = f"git -C {other.path} commit -q --allow-empty -m first; git -C {other.path} push -q"
        result = run(repo, f"echo '- undated' >> MEMORY.md; git commit -qam x --no-verify; {race}")
        assert "undated-entry" in result.notes[-1] and origin.head == other.head

    def test_the_lease_keeps_another_machine_out_until_it_expires(self, repo, origin, tmp_path):
        other = origin.clone(tmp_path / "other")
        runner, agent = start(repo, "echo x > work.txt; exec sleep 60")
        runner.kill()
        os.kill(agent, signal.SIGKILL)
        runner.wait()
        assert "holds the lease" in run(other, "true").notes[-1]
        assert other.at_time(f"{TODAY.year + 2}-01-01T00:00Z").run(["true"]).outcome == "complete"
        assert run(repo, "true").outcome == "complete" and origin.git("show", "HEAD:work.txt") == "x"
        assert origin.git("for-each-ref", "refs/gitmemory") == ""

    @pytest.mark.parametrize("policy", ["merge", "lock"])
    def test_a_small_fleet(self, tmp_path, policy):
        assert fleet(tmp_path, policy, clones=2, runs=2) == []

    def test_a_few_kills(self, tmp_path):
        assert kills(tmp_path, count=3, seed=1) == []


class TestConversations:
    def say(self, memory, words, key="chat/7"):
        return memory.run(["sh", "-c", f"cat > .git/prompt; echo 'You said {words}'"], task=words, conversation=key)

    def test_it_carries_on_across_machines_until_it_has_been_idle(self, repo, origin, tmp_path):
        other = origin.clone(tmp_path / "other")
        self.say(repo.at_time("2026-03-01T10:00Z"), "walrus")
        for key, moment, is_carried in (
            ("chat/8", "10:05", False),
            ("chat/7", "10:29", True),
            ("chat/7", "11:00", False),
        ):
            self.say(other.at_time(f"2026-03-01T{moment}Z"), "zebra", key)
            assert ("## They said\n> walrus" in other.read(".git/prompt")) == is_carried

    @pytest.mark.parametrize(
        ("idle", "moment", "is_carried"),
        [("5m", "10:05:00", True), ("5m", "10:05:01", False), ("2h", "12:00:00", True), ("2h", "12:00:01", False)],
    )
    def test_the_config_says_how_long_it_may_be_idle(self, repo, idle, moment, is_carried):
        repo.configure(f'[run]\nconversation_idle = "{idle}"')
        self.say(repo.at_time("2026-03-01T10:00Z"), "walrus")
        self.say(repo.at_time(f"2026-03-01T{moment}Z"), "zebra")
        assert ("## They said\n> walrus" in repo.read(".git/prompt")) == is_carried

    def test_the_oldest_half_is_compacted_distilled_and_still_found(self, repo):
        repo.configure(
            "summarizer = \"grep -o walrus | head -1 | sed 's/^/They said /'\"\n[run]\nconversation_chars = 200"
        )
        for animal in ("walrus", "zebra", "otter", "heron", "newt"):
            self.say(repo.memory, animal)
        conversation = repo.read(".git/prompt").partition("# The conversation so far")[2]
        assert "heron" in conversation and "walrus" not in conversation
        assert f"{TODAY} They said walrus (source: conversation chat/7)" in repo.read()
        assert "run" in {hit.kind for hit in repo.memory.search("walrus")}
