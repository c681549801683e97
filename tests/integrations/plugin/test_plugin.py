"""The Claude Code plugin, through the commands in its hooks.json. One test replays what the real client did."""

import json
import re
import shutil
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import AWS_KEY, RARE_TOKEN, ROOT, Repo, bullets, phrases

HOOKS = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"]
FACTS = {
    "tests": "The integration tests need a real Postgres, never a mock.",
    "deploy": "Deploys go out on Tuesday mornings through the staging gate.",
    "style": "The user wants short answers without summaries.",
}


def topic(name):
    return f"---\nname: {name}\ndescription: On {name}\nmetadata:\n  type: project\n---\n\n{FACTS[name]}\n"


def index(*names):
    return "".join(f"- [{name.title()}]({name}.md) — about {name}\n" for name in names)


class Client:
    """Does to the disk what Claude Code does, and calls the hooks."""

    def __init__(self, project, folder=None):
        self.project = project
        self.home = Path.home().resolve() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.path))
        self.memory = Repo(folder or self.home / "memory")
        self.memory.path.mkdir(parents=True, exist_ok=True)

    def hook(self, event, session="one", env=None, **fields):
        """What the model is told."""
        fields = {"session_id": session, "cwd": str(self.project.path), "hook_event_name": event} | fields
        variables = {"CLAUDE_PLUGIN_ROOT": str(ROOT / "plugin"), "CLAUDE_PROJECT_DIR": fields["cwd"]} | (env or {})
        done = self.project.run(
            "/bin/sh", "-c", HOOKS[event][0]["hooks"][0]["command"], stdin=json.dumps(fields), env=variables
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""

    def write(self, name, text, session="one"):
        self.memory.write(name, text)
        return self.hook(
            "PostToolUse", session, tool_name="Write", tool_input={"file_path": str(self.memory.path / name)}
        )

    def found_with(self, *names):
        for name in names:
            self.memory.write(f"{name}.md", topic(name))
        self.memory.write("MEMORY.md", index(*names))
        assert self.hook("SessionStart") == ""
        return self

    def obey(self, told):
        for command in re.findall(r"`(gitmemory .*? restore .*?)`", told):
            done = self.project.run("sh", "-c", command, cwd="..")
            assert done.returncode == 0, done.stderr

    @property
    def files(self):
        return {place.name: place.read_text() for place in self.memory.path.glob("*.md")}

    @property
    def subjects(self):
        return self.memory.git("log", "--reverse", "--format=%s").split("\n")


@pytest.fixture
def client(plain):
    return Client(plain)


def test_what_the_real_client_did_is_replayed(client):
    told, steps = [], json.loads((ROOT / "tests/automemory/recorded.json").read_text())["hooks"]
    for step in steps:
        if "restore" in "".join(told[-1:]):
            client.obey(told[-1])
            assert client.files == step["files"]
        for name in {*client.files, *step["files"]}:
            if client.files.get(name) != step["files"].get(name):
                client.memory.write(name, step["files"].get(name))
        event = json.dumps(step["event"]).replace("$MEMORY", str(client.memory.path))
        fields = json.loads(event.replace("$PROJECT", str(client.project.path)))
        told.append(client.hook(fields["hook_event_name"], **fields))
    sessions = [*dict.fromkeys(step["event"]["session_id"] for step in steps)]
    assert len(sessions) == 3
    assert client.subjects == [*(f"Claude Code session {each}" for each in sessions[:2]), "Restore what was removed"]
    assert len([*filter(None, told)]) == 1 and "deploy.md" in client.files


def test_a_session_is_one_commit_whose_topics_are_beliefs(client):
    client.found_with("tests")
    client.write("deploy.md", topic("deploy"))
    client.hook("Stop")
    client.write("ledger.md", "The books are kept in Xero.\n")
    client.memory.write("MEMORY.md", index("tests", "deploy"))
    assert client.hook("Stop") == client.hook("SessionEnd") == client.hook("SessionStart", "two") == ""
    assert client.subjects == ["The auto memory as it was found", "Claude Code session one"]
    assert {place.name for place in client.memory.path.iterdir()} == {
        ".git",
        *client.files,
    } and client.memory.status == ""
    assert client.project.status == "" and not (client.project.path / ".git/gitmemory").exists()
    beliefs = {each.text: each for each in client.memory.memory.blame()}
    assert (
        beliefs[FACTS["deploy"]].first_seen.author == "Claude Code session one"
        and "The books are kept in Xero." in beliefs
    )
    (client.project.path / "src").mkdir()
    for command in (["blame"], ["diff"], ["search", "staging"]):
        assert "staging gate" in client.project.cli("--auto", *command, cwd="src").stdout


def test_a_deleted_topic_is_told_once_and_comes_back_with_its_line(client):
    before = client.found_with(*FACTS).files
    client.memory.write("deploy.md", None)
    client.memory.write("MEMORY.md", index("tests", "style"))
    told = client.hook("SessionStart", "two")
    assert (
        "deploy.md was deleted" in told and told.count(" restore ") == 1 and client.hook("SessionStart", "three") == ""
    )
    client.obey(told)
    assert client.files == before


def test_a_session_is_undone(client):
    before = client.found_with("tests", "deploy").files
    client.write("style.md", topic("style"))
    client.write("MEMORY.md", index("tests", "style"))
    client.memory.write("deploy.md", None)
    client.hook("Stop")
    assert FACTS["deploy"] in client.project.cli("--auto", "diff", "HEAD~").stdout.partition("Removed")[2]
    assert client.project.cli("--auto", "undo", "HEAD").returncode == 0
    assert client.files | {"MEMORY.md": ""} == before | {"MEMORY.md": ""} and client.memory.status == ""
    assert client.files["MEMORY.md"].startswith(before["MEMORY.md"])


def test_the_whole_folder_comes_back(client):
    before = client.found_with(*FACTS).files
    shutil.rmtree(client.memory.path)
    client.obey(client.hook("SessionStart", "two"))
    assert {name: sorted(text.split("\n")) for name, text in client.files.items()} == {
        name: sorted(text.split("\n")) for name, text in before.items()
    }


def test_what_is_merged_moved_or_updated_is_no_loss(client):
    client.found_with(*FACTS)
    client.write("tests.md", f"{topic('tests')}\n{FACTS['deploy']}\n")
    client.memory.write("deploy.md", None)
    client.write("style.md", topic("style").replace("short", "very short"))
    client.write("MEMORY.md", index("tests", "style"))
    assert client.hook("SessionStart", "two") == ""


def test_what_a_later_turn_writes_over_stays_in_the_history(client):
    client.found_with("tests").write("deploy.md", topic("deploy") + "- Drain the database before a migration\n")
    client.hook("Stop")
    client.write("deploy.md", topic("deploy"))
    (hit,) = client.memory.memory.search("drain migration")
    assert "Drain the database" in hit.text and not hit.live


def test_what_a_session_wrote_and_then_deleted_is_kept(client):
    client.found_with("tests").write("deploy.md", topic("deploy"))
    client.memory.write("deploy.md", None)
    client.hook("Stop")
    client.obey(client.hook("SessionStart", "two"))
    assert client.files["deploy.md"] == topic("deploy")


def test_what_one_session_forgets_and_replaces_is_no_loss(client):
    words = phrases(0)
    client.memory.write("shop.md", bullets(*(next(words) for _ in range(9))))
    client.found_with("tests")
    replaced, *forgotten = [belief.id for belief in client.memory.memory.blame("shop.md")]
    client.memory.memory.add(next(words), replaces=replaced)
    for name in forgotten:
        client.write("shop.md", client.memory.read("shop.md"))
        client.memory.memory.forget(name)
    client.write("shop.md", client.memory.read("shop.md"))
    assert len(client.subjects) == 2 and client.hook("SessionStart", "two") == ""
    assert [belief.id for belief in client.memory.memory.blame("shop.md")] == [replaced]


def test_a_session_that_overwrites_anothers_line_loses_nothing(client):
    client.found_with("tests")
    for session, name in (("one", "deploy"), ("two", "style")):
        client.write(f"{name}.md", topic(name), session)
        client.write("MEMORY.md", index("tests", name), session)
    client.obey(client.hook("SessionStart", "three"))
    assert sorted(client.files["MEMORY.md"].splitlines()) == sorted(index(*FACTS).splitlines())
    client.write("more.md", "One more thing.\n", "two")
    assert client.hook("SessionStart", "four") == ""


def test_many_sessions_begin_the_history_at_once(client):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda at: client.write(f"{at}.md", f"Fact {at}\n", f"s{at}"), range(6)))
    for at in range(6):
        assert client.memory.git("log", "--format=%s", "--", f"{at}.md") == f"Claude Code session s{at}"
    assert client.memory.status == ""


def test_a_killed_hooks_locks_stop_nothing(client):
    history = Path(client.found_with("tests").memory.git("rev-parse", "--absolute-git-dir"))
    for name in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
        (history / name).touch()
    client.write("deploy.md", topic("deploy"))
    assert client.memory.status == "" and len(client.subjects) == 2


def test_a_secret_or_hidden_text_is_told_at_the_edit_and_no_secret_is_kept(client):
    told = client.write("keys.md", f"# Keys\n\nDeploy with {AWS_KEY}\n\nBe kind\U000e0041\U000e0042\n")
    assert "keys.md:3 holds a secret" in told and "keys.md:5 holds hidden text" in told and AWS_KEY not in told
    assert AWS_KEY in client.files["keys.md"] and AWS_KEY not in client.memory.objects
    assert client.write("keys.md", "Deploy with $AWS_KEY 👩‍👩‍👧\n") == ""
    client.memory.write("shell.md", AWS_KEY)
    assert "shell.md:1 holds a secret" in client.hook("SessionStart", "two")


def test_with_nothing_to_do_it_is_silent_and_starts_no_git(client, tmp_path):
    client.project.save(message="Start")  # until there is one, each session looks for the project's first commit
    edit = {"tool_input": {"file_path": str(client.project.path / "MEMORY.md")}}
    assert [client.hook(event, **edit) for event in HOOKS] == [""] * 4 and not (
        Path.home() / ".claude/gitmemory"
    ).exists()
    client.found_with("tests")
    assert [client.hook(event, env={"GIT_TRACE": str(tmp_path / "trace")}, **edit) for event in HOOKS] == [""] * 4
    assert not (tmp_path / "trace").exists() and HOOKS["Stop"][0]["hooks"][0]["async"]


@pytest.mark.parametrize("program", ["", "echo 'no such client' >&2; exit 2"])
def test_without_gitmemory_it_says_how_once(client, tmp_path, program):
    (tmp_path / "bin").mkdir()
    for name in ("sh", "mkdir"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    if program:
        (tmp_path / "bin/gitmemory").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bin/gitmemory").chmod(0o755)
    variables = {"PATH": str(tmp_path / "bin"), "CLAUDE_PLUGIN_DATA": str(tmp_path / "data")}
    told = [client.hook(event, env=variables) for event in ("Stop", "SessionStart", "SessionStart", "SessionEnd")]
    assert ["pip install" in each for each in told] == [False, True, False, False]


@pytest.mark.parametrize("payload", ["", "[]", "{}", '{"hook_event_name": "PostToolUse", "cwd": ".", "tool_input": 1}'])
def test_a_bad_payload_blocks_nothing(plain, payload):
    done = plain.run("sh", str(ROOT / "plugin/hooks/run.sh"), stdin=payload)
    assert (done.returncode, done.stdout) == (1, "") and "expects Claude Code's JSON" in done.stderr


def test_beside_our_own_hooks_nothing_happens_twice(repo):
    repo.memory.init(claude=True)
    repo.save()
    client = Client(repo).found_with("tests")
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(repo.path),
        "tool_input": {"file_path": str(client.memory.path / "a.md")},
    }
    assert "holds a secret" in client.write("a.md", AWS_KEY)
    own = repo.cli("hook", "claude", stdin=json.dumps(event))
    assert (own.returncode, own.stdout, own.stderr) == (0, "", "")
    repo.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(repo.path / "memory")}))
    assert Client(repo, repo.path / "memory").write("a.md", AWS_KEY) == "" and not (repo.path / "memory/.git").exists()


@pytest.mark.parametrize("is_tracked", [False, True])
def test_a_repository_around_the_clients_folder_is_left_alone(client, is_tracked):
    client.memory.write("tests.md", topic("tests"))
    dotfiles = Repo.create(Path.home())
    dotfiles.git("add", ".claude" if is_tracked else ".gitconfig")
    dotfiles.git("commit", "-qm", "Dotfiles")
    head, before = dotfiles.head, client.found_with(*FACTS).files
    client.memory.write("deploy.md", None)
    client.obey(client.hook("SessionStart", "two"))
    assert client.files == before and (client.memory.path / ".git").exists() != is_tracked
    assert dotfiles.head == head and dotfiles.git("diff", "--cached") == ""
    assert "staging gate" in client.project.cli("--auto", "blame").stdout


def test_it_follows_a_worktree_a_setting_and_a_moved_folder(client, tmp_path):
    client.project.save()
    client.project.git("worktree", "add", "-q", "../linked")
    client.found_with("tests").memory.write("deploy.md", topic("deploy"))
    client.hook("Stop", cwd=str(tmp_path / "linked"))
    assert len(client.subjects) == 2
    moved = Client(client.project, client.memory.path.rename(Path.home() / "it's mine"))
    (Path.home() / ".claude/settings.json").write_text("\ufeff" + json.dumps({"autoMemoryDirectory": "~/it's mine"}))
    moved.memory.write("deploy.md", None)
    moved.obey(moved.hook("SessionStart", "two"))
    assert len(moved.subjects) == 4 and moved.files["deploy.md"] == topic("deploy")


def test_it_runs_no_hook_of_the_users_and_signs_and_pushes_nothing(client, tmp_path):
    (tmp_path / "hooks").mkdir()
    for name in ("pre-commit", "commit-msg", "post-commit", "reference-transaction", "post-index-change"):
        (tmp_path / "hooks" / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
        (tmp_path / "hooks" / name).chmod(0o755)
    (Path.home() / ".gitconfig").write_text(f"[core]\nhooksPath = {tmp_path}/hooks\n[commit]\ngpgSign = true\n")
    client.write("tests.md", topic("tests"))
    assert client.subjects == ["Claude Code session one"] and not (tmp_path / "ran").exists()
    assert client.memory.git("remote") == ""


def test_with_no_history_the_command_says_how_to_get_one(plain):
    done = plain.cli("--auto", "blame")
    assert done.returncode == 2 and "claude plugin install gitmemory@gitmemory" in done.stderr


def test_the_skills_commands_work(client):
    client.found_with(*FACTS).memory.write("deploy.md", None)
    client.hook("Stop")
    name = client.memory.memory.search("staging")[0].id
    skill = (ROOT / "plugin/skills/memory-history/SKILL.md").read_text()
    for command in re.findall(r"`(gitmemory --auto .*?)`", skill):
        command = command.replace("KEY WORDS", "staging").replace("ID", name).replace("COMMIT", "HEAD")
        done = subprocess.run(command, shell=True, cwd=client.project.path, capture_output=True, text=True)
        assert done.returncode == 0 and done.stdout, done.stderr
    assert FACTS["deploy"] in client.files["deploy.md"]


def test_the_plugin_has_the_version_of_the_package():
    """Claude Code updates an installed plugin only when this rises."""
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_text())["version"] == package["version"]


class TestARenamedProject:
    def renamed(self, project, name="new name's"):
        return Client(Repo(project.path.rename(project.path.with_name(name))))

    @pytest.mark.parametrize("has_git", [True, False])
    def test_it_is_told_a_command_that_brings_the_memory_and_its_history(self, plain, has_git):
        plain.save({"README.md": "A shop\n"})
        if not has_git:
            shutil.rmtree(plain.path / ".git")
        before = Client(plain)
        before.write("deploy.md", topic("deploy"))
        after = self.renamed(plain)
        told = after.hook("SessionStart", "two")
        assert f"moved from {plain.path}" in told and "left behind" in after.project.cli("--auto", "blame").stderr
        assert after.project.run("sh", "-c", re.search(r"`(.*)`", told)[1]).returncode == 0
        assert after.hook("SessionStart", "three") == "" and after.files == before.files
        assert after.subjects == ["Claude Code session one"]

    def test_another_project_is_told_nothing_and_nor_is_a_second_clone(self, plain, tmp_path):
        plain.save({"README.md": "A shop\n"})
        Client(plain).found_with("deploy")
        assert Client(plain.clone(tmp_path / "clone")).hook("SessionStart") == ""
        shutil.rmtree(plain.path)
        other = Repo.create(tmp_path / "other")
        other.save({"README.md": "A blog\n"})
        assert Client(other).hook("SessionStart") == ""


def test_the_environment_may_name_the_projects_folder(plain, tmp_path):
    variables = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config"), "CLAUDE_CODE_PROJECT_DIR_NAME": "work"}
    named = Client(plain, tmp_path / "config/projects/work/memory")
    named.memory.write("deploy.md", topic("deploy"))
    named.hook("Stop", env=variables)
    assert "staging gate" in plain.cli("--auto", "blame", env=variables).stdout
    for ignored in ({"CLAUDE_CONFIG_DIR": ""}, {"CLAUDE_CODE_PROJECT_DIR_NAME": "../projects/work"}):
        assert "/work/memory" not in plain.cli("--auto", "blame", env=variables | ignored).stderr


def test_text_is_deleted_for_good_by_the_documented_commands(client):
    commands = re.search(r"(?s)```sh\n(git filter-repo --force.*?)```", (ROOT / "docs/recover.md").read_text())[1]
    memory = client.found_with("tests", "deploy").memory
    client.write("style.md", topic("style"))
    assert "Postgres" in memory.cli("blame").stdout
    (client.home / "purge.txt").write_text("Postgres\n")
    assert memory.run("sh", "-ec", commands).returncode == 0
    assert client.hook("SessionStart", "two") == ""
    files = [place for place in (Path.home() / ".claude").rglob("*") if place.is_file()]
    assert [place.name for place in files if b"postgres" in place.read_bytes().lower()] == ["purge.txt"]
    assert "Postgres" not in memory.objects and "never a mock" in memory.cli("blame").stdout
    assert not (memory.path / ".gitmemory.toml").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_history_masks_any_token_that_audit_knows(client, encoding):
    text = f"- File tickets with {RARE_TOKEN}\n"
    assert "tickets.md:1 holds a secret" in client.write("tickets.md", text.encode(encoding))
    kept = subprocess.run(["git", "show", "HEAD:tickets.md"], cwd=client.memory.path, capture_output=True).stdout
    assert kept.decode(encoding) == "- File tickets with [REDACTED]\n"
    assert (client.memory.path / "tickets.md").read_text(encoding) == text


def test_a_file_that_cannot_be_scanned_waits_outside_the_history(client, tmp_path):
    client.found_with("tests")
    client.memory.write("tickets.md", f"- File tickets with {RARE_TOKEN}\n")
    (tmp_path / "kingfisher_sdk.py").write_text("raise ImportError('a broken install')")
    event = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(client.project.path)})
    done = client.project.cli("hook", "plugin", stdin=event, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1 and "history was not kept" in done.stderr
    assert "File tickets" not in client.memory.objects
    client.hook("Stop")
    assert "File tickets with [REDACTED]" in client.memory.history()
