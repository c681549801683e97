"""The runner as a whole: fleets, kills, and odd dates and names."""

import pytest
from support import AWS_KEY, mostly_slow, run

from benchmarks.faults import run_fleet_trial, run_kill_trial


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["merge", "lock"])
def test_a_small_fleet(tmp_path, policy):
    assert run_fleet_trial(tmp_path, policy, clones=2, runs=2) == []


@pytest.mark.slow
def test_a_few_kills(tmp_path):
    assert run_kill_trial(tmp_path, count=3, seed=1) == []


@pytest.mark.parametrize("who", mostly_slow(["author", "committer", "author|committer"]))
@pytest.mark.parametrize(
    "when", mostly_slow(["1700000000000 +0000", "0 +0000", "1700000000 +9999", "253402300799 -1200", "-1 +0000"])
)
def test_an_odd_commit_date_stops_nothing(repo, who, when):
    repo.memory.add("Learned")
    repo.save()
    redate = f"git cat-file commit HEAD | sed -E 's/^(({who}) .*>) .*/\\1 {when}/' | git hash-object -t commit -w --literally --stdin"
    repo.git("update-ref", "HEAD", repo.run("sh", "-c", redate).stdout.strip())
    memory = repo.memory
    assert len(memory.blame()) == len(memory.log(since="1900-01-01")) == len(memory.search("Learned")) == 1
    assert memory.audit().commits == 2 and memory.report() and run(repo, "true").outcome == "complete"


@pytest.mark.parametrize("name", mostly_slow(["Agent's notes.md", 'say "hi".md', "a #1 [x] *.md", "-é/记忆 $HOME.md"]))
def test_a_memory_file_may_have_any_name(plain, tmp_path, name):
    quoted = name.replace('"', '\\"')
    plain.write(".gitmemory.toml", f'# The agent\'s settings\n[files]\nmemory = "{quoted}"\n')
    plain.adopt().append(name, "- An entry with no date\n")
    assert "undated-entry" in plain.commit().stderr
    plain.git("reset", "-q", "--hard")
    run(plain, "gitmemory add Learned; git stash")
    assert "Learned" in plain.git("show", f"HEAD:{name}")
    assert plain.git("check-attr", "merge", "--", name).endswith("gitmemory")


@pytest.mark.parametrize("name", mostly_slow(["x" * 255, "new\nline", ":(glob)*", "trailing ", "é" * 127]))
def test_a_file_of_the_agents_may_too(repo, name):
    repo.memory.run(["sh", "-c", f'echo plain > "$1"; mkdir keys; echo {AWS_KEY} > "keys/$1"', "sh", name])
    assert repo.git("show", f"HEAD:./{name}") == "plain" and AWS_KEY not in repo.objects
    assert repo.status == "?? keys/" and repo.memory.publish(f"keys/{name}") and repo.memory.audit() == []
