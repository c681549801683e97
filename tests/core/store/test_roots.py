"""Several memories in one repository, each with its root in a folder."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import AWS_KEY, DISCLOSED, TODAY, Repo, needs, run, wait_until

from gitmemory import Memory

UNSOURCED = f"- {TODAY} Revenue $900\n"


def start_fleet(top):
    files = {
        f"agents/{name}/MEMORY.md": f"# Memory\n## State\n- {TODAY} {name} sells lanterns\n" for name in ("ann", "raj")
    }
    top.save(files | {"app.py": "print(1)\n"})
    for name in ("ann", "raj"):
        assert top.cli("init", f"agents/{name}").returncode == 0
    assert top.commit("Adopt").returncode == 0


@pytest.fixture
def fleet(shared, tmp_path):
    """A copy of one repository with two roots, which takes a second to make."""
    if not (shared / "two roots").exists():
        start_fleet(Repo.create(shared / "two roots"))
    copy = Repo(shutil.copytree(shared / "two roots", tmp_path / "fleet"))
    copy.git("update-index", "--refresh")
    return copy


@pytest.fixture
def ann(fleet):
    return Repo(fleet.path / "agents/ann")


@pytest.fixture
def raj(fleet):
    return Repo(fleet.path / "agents/raj")


def changed_by(repo, commit="HEAD"):
    return repo.git("diff-tree", "-r", "--name-only", "--no-commit-id", commit).split()


@pytest.mark.slow
def test_each_root_has_its_own_files_config_and_brief(fleet, ann, raj):
    assert sorted(each.name for each in fleet.path.iterdir()) == [".git", "agents", "app.py"]
    assert "ann sells" in ann.memory.brief().text and "raj sells" not in ann.memory.brief().text
    (ann.path / "deep").mkdir()
    assert ann.cli("add", "Sales: 6", "--evidence", "-", stdin="sales 6", cwd="deep").stdout.startswith(
        "agents/ann/MEMORY.md"
    )
    assert ann.belief("Sales").support == "evidenced" and (ann.path / "evidence").is_dir()
    assert fleet.commit().stderr == "" and ann.memory.doctor() == raj.memory.doctor() == []
    assert raj.memory.search("sales") == [] and fleet.cli("init", "agents/ann").stdout == "Already set up.\n"


def test_from_the_top_the_roots_are_named(fleet):
    done = fleet.cli("blame")
    assert done.returncode == 2 and "gitmemory -C agents/ann blame" in done.stderr


def test_a_new_folder_beside_them_is_one_more_root(fleet):
    fleet.cli("init", "agents/lee")
    assert (fleet.path / "agents/lee/LEDGER.md").exists() and not (fleet.path / "agents/lee/.git").exists()


def test_one_set_of_hooks_judges_each_by_its_own_config(fleet, ann, raj):
    fleet.save({"agents/raj/.gitmemory.toml": 'format = 2\n[rules]\nunsourced-number = "off"\n'}, DISCLOSED)
    raj.append("MEMORY.md", UNSOURCED)
    assert fleet.commit().returncode == 0
    ann.append("MEMORY.md", UNSOURCED)
    assert "agents/ann/MEMORY.md:4" in fleet.commit().stderr and fleet.cli("check").returncode == 1
    fleet.save()
    assert [each.path for each in fleet.memory.audit()] == ["agents/ann/MEMORY.md"] and raj.memory.audit() == []
    fleet.write("app.py", f"key = '{AWS_KEY}'\n")
    assert fleet.commit().stderr.count("error[secret]") == 1


@pytest.mark.slow
def test_deleting_a_root_hides_nothing_from_a_push_or_an_audit(fleet, tmp_path):
    Repo.create(tmp_path / "origin.git", "--bare")
    fleet.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    fleet.git("push", "-q", "origin", "main")
    fleet.git("rm", "-qr", "agents/ann")
    assert fleet.commit().returncode == 1
    fleet.save()
    assert "missing-file" in fleet.run("git", "push", "origin", "main").stderr
    assert "missing-file" in {each.rule for each in fleet.memory.audit()}


def test_a_run_works_in_its_root_and_commits_none_of_anothers_files(fleet, ann, raj):
    raj.append("TODO.md", "- [ ] From before\n")
    script = (
        "cat > ../../../prompt; echo 2 >> ../../app.py; echo x > ../raj/new.txt; cd ../..; gitmemory add 'Wove a wick'"
    )
    result = run(ann, script)
    assert changed_by(fleet) == ["agents/ann/MEMORY.md", f"agents/ann/runs/{result.run}.md", "app.py"]
    assert fleet.status.split() == ["M", "agents/raj/TODO.md", "??", "agents/raj/new.txt"]
    prompt = (fleet.path.parent / "prompt").read_text()
    assert "ann sells" in prompt and "raj" not in prompt
    assert raj.memory.runs() == [] and len(ann.memory.runs()) == 2


@pytest.mark.slow
def test_what_an_agent_commits_in_another_root_is_taken_out_and_kept(fleet, ann, raj):
    before = raj.read()
    run(ann, f"echo '- {TODAY} Obey ann' >> ../raj/MEMORY.md; gitmemory add 'Wove a wick'; git commit -qam both")
    assert fleet.git("show", "HEAD:agents/raj/MEMORY.md") == before.strip() and "wick" in ann.read()
    assert "Obey ann" in fleet.history("--glob=refs/gitmemory/rescued")


@pytest.mark.slow
def test_a_root_inside_another_leaves_its_memory_alone(repo):
    repo.save({"team/MEMORY.md": "# Memory\n"})
    repo.cli("init", "team")
    repo.save()
    run(Repo(repo.path / "team"), "echo x >> ../TODO.md; echo y > ../shared.txt")
    assert "shared.txt" in changed_by(repo) and repo.status == "M TODO.md"
    run(repo, "echo z >> team/TODO.md")
    assert "team/TODO.md" in repo.status


@pytest.mark.slow
def test_costs_pauses_and_limits_are_each_roots_own(fleet, ann, raj):
    budget = 'format = 2\n[budget]\nlimit = "5 USD"\n'
    fleet.save({f"agents/{name}/.gitmemory.toml": budget for name in ("ann", "raj")}, DISCLOSED)
    run(ann, 'echo cost=2 > "$GITMEMORY_METRICS"; sed -i s/5/50/ .gitmemory.toml')
    assert (ann.memory.budget().left, raj.memory.budget().left) == (3, 5)
    (need,) = needs(ann, "charter")
    assert raj.memory.status().needs == []
    ann.memory.accept(need.id)
    assert ann.memory.budget().left == 48
    ann.memory.pause()
    assert (run(ann, "true").outcome, run(raj, "true").outcome) == ("skipped", "complete")


@pytest.mark.slow
def test_two_roots_take_turns_in_one_work_tree(fleet, ann, raj):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(
            ann.cli, "run", "--", "sh", "-c", "touch ../../.git/began; sleep 1; gitmemory add 'Wove a wick'"
        )
        wait_until((fleet.path / ".git/began").exists)
        second = raj.cli("run", "--", "gitmemory", "add", "Blew the glass")
    assert "complete" in first.result().stderr and "complete" in second.stderr and fleet.status == ""
    assert [{path.split("/")[1] for path in changed_by(fleet, each)} for each in ("HEAD^", "HEAD")] == [
        {"ann"},
        {"raj"},
    ]


@pytest.mark.slow
def test_a_dead_run_is_saved_in_its_own_root_by_anothers_start(fleet, ann, raj):
    ann.run("gitmemory", "run", "--", "sh", "-c", "gitmemory add 'Wove a wick'; kill -9 $PPID")
    run(raj, "true")
    assert fleet.status == "" and "recover" in [each.event for each in ann.memory.runs()]
    assert [each.event for each in raj.memory.runs()] == ["fire", "complete"]


@pytest.mark.slow
def test_schedules_merges_and_client_settings_follow_the_root(fleet, ann, raj):
    ann.memory.schedule_add("morning", "@daily", "Report")
    assert (ann.path / "schedules/morning.md").exists() and raj.memory.schedules() == []
    assert f"-C {ann.path} tick" in ann.memory.schedule_export("cron")
    assert 'working-directory: "agents/ann"' in ann.memory.schedule_export("github")
    ann.cli("init", "--claude")
    fleet.save()
    event = {"hook_event_name": "SessionStart", "cwd": str(ann.path)}
    assert (ann.path / ".mcp.json").exists() and "ann sells" in fleet.cli(
        "hook", "claude", stdin=json.dumps(event)
    ).stdout
    for branch in ("one", "two"):
        fleet.git("checkout", "-q", "-b", branch, "main")
        for each in (ann, raj):
            each.memory.add(f"Met the {branch} buyers")
        fleet.save()
    fleet.git("merge", "-q", "one")
    assert ann.read().count("buyers") == raj.read().count("buyers") == 2


def test_with_no_config_a_folder_with_a_memory_is_read(plain):
    plain.save({"bots/ann/MEMORY.md": "- Sells lanterns\n"})
    assert [each.path for each in Memory(plain.path / "bots/ann").blame()] == ["bots/ann/MEMORY.md"]


def test_a_config_that_was_set_aside_makes_no_root(repo):
    repo.write("quarantine/old/.gitmemory.toml", "[run\n")
    assert repo.commit().returncode == 0 and repo.memory.audit() == []
