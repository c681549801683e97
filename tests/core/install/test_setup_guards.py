"""The guards stay on, and a scheduled run knows why it runs."""

import json
import sys
from datetime import datetime, timedelta

import pytest
from support import DISCLOSED, GITHUB_TOKEN, TODAY, Repo, needs

UNSOURCED = "- Revenue is $900\n"


def hook(repo, client, event):
    payload = {"hook_event_name": event, "source": "startup", "session_id": "1", "cwd": str(repo.path)}
    return repo.cli("hook", client, stdin=json.dumps(payload)).stdout


def is_guarded(repo):
    repo.append("MEMORY.md", UNSOURCED)
    return repo.commit().returncode != 0


class TestClientSessions:
    @pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
    def test_one_in_a_fresh_clone_installs_the_hooks(self, phone, client):
        assert "hooks, so they were installed" in hook(phone, client, "SessionStart") and is_guarded(phone)
        assert "installed" not in hook(phone, client, "SessionStart")

    def test_it_says_so_if_it_cannot(self, phone):
        for name in ("commit-msg", "commit-msg.before-gitmemory"):
            phone.write(f".git/hooks/{name}", f"#!/bin/sh\n# {name}\n")
        assert "hooks are missing" in hook(phone, "claude", "SessionStart")

    def test_a_gemini_turns_commits_are_checked_once(self, repo):
        repo.save({"MEMORY.md": repo.read() + "- An older fault of $5\n"})
        hook(repo, "gemini", "SessionStart")
        repo.save({"deploy.sh": f"TOKEN={GITHUB_TOKEN}\n"})
        repo.memory.add("Lesson: short titles sell")
        repo.save()
        said = json.loads(hook(repo, "gemini", "AfterAgent"))["systemMessage"]
        assert "deploy.sh" in said and GITHUB_TOKEN not in said and "MEMORY.md" not in said
        assert not hook(repo, "gemini", "AfterAgent")


class TestClaudeInARun:
    @pytest.fixture
    def claude(self, repo, tmp_path):
        program = tmp_path / "claude"
        program.write_text('#!/bin/sh\necho "off=$CLAUDE_CODE_DISABLE_AUTO_MEMORY"; cat > ../prompt\n')
        program.chmod(0o755)
        files = {"CLAUDE.md": "Sell mugs.\n\n@rules.md\n", "rules.md": "Be brief.\n", "SOUL.md": "Be kind.\n"}
        repo.save(files | {".gitmemory.toml": 'format = 2\n[files]\ncharter = ["CLAUDE.md", "SOUL.md"]\n'}, DISCLOSED)
        return str(program)

    def test_it_keeps_no_second_memory_even_behind_a_script(self, repo, claude):
        assert repo.memory.run(["sh", "-c", claude]).output == "off=1\n"

    @pytest.mark.parametrize(("flags", "is_loaded"), [([], True), (["--bare"], False)])
    def test_it_gets_each_part_of_the_charter_once(self, repo, claude, flags, is_loaded):
        repo.memory.run([claude, "-p", *flags])
        prompt = repo.read("../prompt")
        assert ["Sell mugs." in prompt, "Be brief." in prompt, "Be kind." in prompt] == [
            not is_loaded,
            not is_loaded,
            True,
        ]


class TestTheMergeDriver:
    @pytest.mark.parametrize("python", ["/nowhere/python", "false"], ids=["gone", "fails"])
    @pytest.mark.parametrize(("theirs", "has_conflict"), [("a\nb\nc\nd\nE\n", False), ("X\nb\nc\nd\ne\n", True)])
    def test_without_its_python_git_merges(self, repo, python, theirs, has_conflict):
        driver = repo.git("config", "merge.gitmemory.driver")
        repo.git("config", "merge.gitmemory.driver", driver.replace(sys.executable, python))
        repo.save("a\nb\nc\nd\ne\n")
        repo.git("switch", "-qc", "side")
        repo.save(theirs)
        repo.git("switch", "-q", "main")
        repo.save("A\nb\nc\nd\ne\n")
        assert bool(repo.run("git", "merge", "--no-verify", "side").returncode) == has_conflict
        assert {"A", *theirs.split()} - {"a"} <= {*repo.read().split()} and ("<<<<<<<" in repo.read()) == has_conflict


def test_uninstall_disarms_no_repository_that_shares_the_hooks(tmp_path):
    one, two = (Repo.create(tmp_path / name) for name in ("one", "two"))
    one.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    one.adopt()
    assert "others may share" in two.adopt().cli("uninstall").stdout
    assert is_guarded(one) and not is_guarded(two)
    two.memory.init()
    two.append("MEMORY.md", "- Costs are $30\n")
    assert two.commit().returncode


class TestAdoption:
    @pytest.mark.parametrize("first", [{}, {"README.md": "Hi\n"}, {"MEMORY.md": "# Memory\n"}])
    def test_entries_that_were_never_committed_do_not_block_it(self, plain, first):
        if first:
            plain.save(first)
        plain.write("MEMORY.md", "# Memory\n- The shop is live\n- Sales are $400\n")
        plain.memory.init()
        assert plain.commit("Adopt gitmemory").returncode == 0 and plain.cli("audit").returncode == 0
        assert is_guarded(plain)

    def test_a_secret_among_them_does(self, plain):
        plain.write("MEMORY.md", f"- Deploy with {GITHUB_TOKEN}\n")
        plain.memory.init()
        assert "secret" in plain.commit().stderr


@pytest.mark.parametrize(
    ("note", "is_need"),
    [
        ("(waiting on owner OK — the directive says three)", True),
        ("— awaiting the owner's reply", True),
        ("[needs owner approval]", True),
        (", waiting for human review", True),
        ("and list what needs owner approval", False),
        ("(waiting for paint to dry is dull)", False),
    ],
)
def test_an_item_that_waits_for_the_owner_is_a_need(repo, note, is_need):
    assert repo.rules({"TODO.md": f"- [ ] Add Oban {note}\n- [ ] Make a sample\n"}) == []
    repo.save()
    assert bool(needs(repo, "blocked")) == is_need
    for need in needs(repo, "blocked"):
        repo.memory.answer(need.id, "Go ahead")
        assert repo.memory.todo().next_action == "Add Oban"


class TestScheduledRuns:
    @pytest.fixture
    def closing(self, repo):
        repo.configure('[run]\ncommand = "cat > ../prompt"\nkeep_records = 1')
        repo.at_time(f"{TODAY}T00:30Z").schedule_add("closing", "0 9 * * *", "Close up.", timezone="Asia/Tokyo")
        repo.save({"src/app.py": "code\n"})
        return repo

    @pytest.mark.parametrize(
        ("hours", "late", "has_missed"), [(24.1, "", False), (35, "11 hours late", False), (72.1, "", True)]
    )
    def test_it_is_told_its_schedule_and_whether_it_is_late(self, closing, hours, late, has_missed):
        closing.at_time(str(datetime.fromisoformat(f"{TODAY}T00:00Z") + timedelta(hours=hours))).tick()
        told = closing.read("../prompt").partition("# Schedule\n")[2]
        assert '"closing"' in told and told.endswith("# Task\nClose up.\n")
        assert ("late" in told, "were missed" in told) == (bool(late), has_missed) and late in told
        assert not late or "09:00 JST" in told

    def test_in_a_sparse_checkout_it_fires_once_and_can_be_removed(self, closing):
        memory = closing.at_time(f"{TODAY + timedelta(1)}T00:01Z")
        for expected in (1, 0):
            closing.git("sparse-checkout", "set", "src")
            assert len(memory.tick().runs) == expected and not (closing.path / "schedules").exists()
        assert len(closing.at_time(f"{TODAY + timedelta(2)}T00:01Z").tick().runs) == 1
        assert len(closing.git("ls-tree", "HEAD", "runs/").splitlines()) == 1
        memory.schedule_remove("closing")
        assert not memory.schedules() and closing.status == "D schedules/closing.md"

    def test_time_zones_need_none_of_the_systems(self, closing):
        assert closing.cli("schedule", "list", env={"PYTHONTZPATH": ""}).returncode == 0
