"""One run from start to finish: its prompt, its record and its trailers."""

import threading

import pytest
from support import GITHUB_TOKEN, TODAY, bullets, mostly_slow, run

from gitmemory.core.git.repository import Repository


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


@pytest.mark.slow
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
    "how",
    mostly_slow(["gitmemory directive add Spend", f"printf '\\n## {TODAY} — owner\\nSpend\\n' >> HUMAN_DIRECTIVE.md"]),
)
def test_a_directive_from_inside_a_run_is_not_confirmed(repo, how):
    run(repo, how)
    repo.memory.directive_ack("ok")
    assert "not confirmed by the owner" in repo.memory.brief().text
    assert [each.rule for each in repo.memory.audit()] == ["unconfirmed-directive"]


def test_doctor_reports_a_slow_restore(repo):
    repo.save({"runs/20260101T000000-a.md": "---\nrun: a\nrestore_seconds: 95.5\n---\n"})
    assert [each.rule for each in repo.memory.doctor()] == ["slow-restore"]


@pytest.mark.parametrize(
    "arguments", [[], ["--", "no-such-agent"], ["--timeout", "soon", "--", "true"], ["--deliver", "x", "--", "true"]]
)
def test_misuse_leaves_nothing_open(repo, arguments):
    assert repo.cli("run", *arguments).returncode == 2 and repo.memory.doctor() == repo.memory.runs() == []


def test_an_empty_run_lists_the_uncommitted_files_once_for_each_step_that_may_change_them(repo, monkeypatch):
    listings = []
    list_paths = Repository.uncommitted_paths

    def count(repository):
        listings.append(repository)
        return list_paths(repository)

    monkeypatch.setattr(Repository, "uncommitted_paths", count)
    assert run(repo, "true").outcome == "complete"
    assert len(listings) <= 8


def test_the_secret_rules_load_while_the_agent_works(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.runner.run._RULE_LOADING_DELAY_SECONDS", 0)
    monkeypatch.setattr("gitmemory.runner.run.load_in_background", (repo.path / ".git/loading").touch)
    assert run(repo, "until [ -e .git/loading ]; do sleep 0.01; done", timeout=30).outcome == "complete"


def test_a_short_run_does_not_load_the_secret_rules_in_advance(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.runner.run._RULE_LOADING_DELAY_SECONDS", 60)
    monkeypatch.setattr("gitmemory.runner.run.load_in_background", (repo.path / ".git/loading").touch)
    run(repo, "true")
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join()  # a timer that was not cancelled would also keep the program from exiting
    assert not (repo.path / ".git/loading").exists()


def test_a_file_that_masking_makes_the_same_as_before_is_no_change(repo):
    repo.save({"MEMORY.md": bullets(f"{TODAY} The deploy uses [REDACTED]")})
    repo.memory.todo_add("Sell planners")
    repo.commit()
    done = run(repo, rf"sed -i 's/\[REDACTED\]/{GITHUB_TOKEN}/' MEMORY.md")
    assert GITHUB_TOKEN not in repo.read() and "idle: true" in repo.read(f"runs/{done.run}.md")
