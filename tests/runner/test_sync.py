"""Pulling and pushing the home branch. Trouble with the remote is reported, and never costs the work."""

import pytest
from scripted_runs import follow_advice, serve_with
from support import mostly_slow, problems, run


def test_an_unreachable_remote_loses_nothing_and_is_reported(repo, origin):
    origin.path.rename(origin.path.with_name("away"))
    result = run(repo, "gitmemory add Offline")
    assert result.status == 0 and "cannot push" in result.notes[-1]
    origin.path.with_name("away").rename(origin.path)
    run(repo, "true")
    assert "Offline" in origin.git("show", "HEAD:MEMORY.md")


@pytest.mark.parametrize(
    ("policy", "marks", "notes"), mostly_slow([("merge", 2, "theirs"), ("last-write-wins", 0, "ours")])
)
def test_a_push_retries_through_a_merge_and_logs_the_policy(repo, origin, tmp_path, policy, marks, notes):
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


@pytest.mark.slow
def test_what_the_agent_committed_past_the_hooks_is_not_pushed_even_on_a_retry(repo, origin, tmp_path):
    other = origin.clone(tmp_path / "other")
    race = f"git -C {other.path} commit -q --allow-empty -m first; git -C {other.path} push -q"
    result = run(repo, f"echo '- undated' >> MEMORY.md; git commit -qam x --no-verify; {race}")
    assert "undated-entry" in result.notes[-1] and origin.head == other.head


@pytest.mark.slow
def test_doctor_fails_while_pushes_do(repo, origin):
    serve_with(origin, '[ "$1" != refs/heads/main ]')
    run(repo, "touch work.txt")
    assert repo.cli("doctor").returncode == 1 and problems(repo) == ["unpushed"]
    assert "cannot push" in repo.memory.brief().alerts[0]
    serve_with(origin, "true")
    assert follow_advice(repo).returncode == 0 and problems(repo) == []


def test_a_remote_that_is_away_is_one_event_however_many_ticks_meet_it(repo, origin):
    away = origin.path.rename(origin.path.with_name("away"))
    for _ in range(3):
        repo.memory.tick()
    assert problems(repo) == ["pull"] and len(repo.memory.runs()) == 1
    away.rename(origin.path)
    repo.memory.tick()
    assert problems(repo) == []


@pytest.mark.slow
@pytest.mark.parametrize("start", [[], ["origin/main"]])
def test_a_branch_that_the_owner_has_not_published_is_not_pushed(repo, origin, start):
    published = origin.git("for-each-ref")
    repo.git("checkout", "-qb", "draft", *start)
    run(repo, "touch work.txt")
    assert origin.git("for-each-ref") == published and problems(repo) == ["unpushed"]
    assert repo.run("sh", "-c", repo.memory.doctor()[0].help.split("`")[1]).returncode == 0
    run(repo, "true")
    assert origin.git("rev-parse", "draft") == repo.head and problems(repo) == []
