"""The real clients, against a scripted model. Only scripts/test-clients runs this, in a namespace with no network.

With GITMEMORY_RECORD set, it keeps what the clients printed in recorded/, for the other tests to replay.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest
from scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, Call, Fail, Say, ScriptedModel, Shell, Tool, Write
from support import AWS_KEY, DISCLOSED, ROOT, TODAY, Repo

from gitmemory.agent.clients import CLIENTS
from gitmemory.agent.runs.records import RunRecord

IS_RECORDING = bool(os.environ.get("GITMEMORY_RECORD"))
RECORDED = Path(__file__).parent / "recorded"
COMMIT = Shell("git commit --all --quiet --message Work")
UNPERMITTED = {"claude": "claude -p", "codex": "codex exec -", "gemini": "gemini --skip-trust"}

if len(Path("/proc/net/route").read_text().splitlines()) > 1:  # its heading, and no route
    pytest.exit("A client is only run where there is no network. Use scripts/test-clients.")


class Lab(Repo):
    """A new agent, set up as the README says, with an environment that holds only what its client needs."""

    may_fork = False

    def __init__(self, folder, client, model):
        super().__init__(folder / "agent")
        self.client, self.model, self.home = client, model, folder / "home"
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            **getattr(self, f"_point_{client}")(),
        }
        self.path.mkdir()
        self._put(".gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n")
        assert self.cli("init", "--agent", client).returncode == 0 and self.commit("Start").returncode == 0

    def _point_claude(self):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        return {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy", **quiet}

    def _point_codex(self):
        provider = (
            f'name = "mock"\nbase_url = "{self.model.url}/v1"\nwire_api = "responses"\nsupports_websockets = false'
        )
        self._put(
            ".codex/config.toml", f'model = "mock"\nmodel_provider = "mock"\n[model_providers.mock]\n{provider}\n'
        )
        return {}

    def _point_gemini(self):
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"}}
        self._put(".gemini/settings.json", json.dumps(settings | {"privacy": {"usageStatisticsEnabled": False}}))
        return {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "dummy"}

    def _put(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, *command, stdin="", env=None, cwd=""):
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 180}
        return subprocess.run(command, cwd=self.path / cwd, input=stdin, env=self.variables | (env or {}), **options)

    def play(self, *steps, command="", keep="", **options):
        """One run, and its record. The client's own output is in the transcript."""
        self.model.steps = steps
        done = self.cli("run", "--transcript", *(["--", *shlex.split(command)] if command else []), **options)
        record = RunRecord.parse(max((self.path / options.get("cwd", "")).glob("runs/2*.md")).read_bytes())
        if keep and IS_RECORDING:
            self._keep(keep, record)
        return done, record

    def _keep(self, name, record):
        def part(title):
            quoted = record.body.partition(f"## Transcript: {title}\n")[2].partition("\n## ")[0]
            text = re.sub(r"(?m)^> ?", "", quoted).replace(str(self.path.parent), "/home/owner")
            return re.sub(r"(?:file://)?/\S*/node_modules/|/\S*/(?=gemini-client-error)", "", text).strip().split("\n")

        was_turned = record.denied and record.status == 1  # by us: the client itself exited with 0
        version = self.run(self.client, "--version").stdout.strip()
        kept = {"version": version, "status": 0 if was_turned else record.status}
        kept |= {"output": part("output"), "errors": part("errors")}
        RECORDED.mkdir(exist_ok=True)
        (RECORDED / f"{self.client}-{name}.json").write_text(json.dumps(kept, indent=1) + "\n")


@pytest.fixture(params=CLIENTS)
def lab(request):
    """Not under /tmp, where Codex lets any command write."""
    model = ScriptedModel()
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as folder:
        yield Lab(Path(folder), request.param, model)
    model.shutdown()


def made_by_the_agent(lab, record, revision="HEAD~"):
    return lab.git("log", "-1", "--format=%s %(trailers:key=Memory-Run,valueonly)", revision) == f"Work {record.run}"


def test_a_good_run(lab):
    lab.cli("todo", "add", "Count the walruses")
    lab.commit()
    steps = [Write(str(lab.path / "draft.txt"), "A draft.\n"), Shell("git add draft.txt")]
    steps += [Shell("gitmemory add 'Walruses: 6' --source 'the zoo'"), COMMIT, Say("There are six.")]
    done, record = lab.play(*steps, keep="good")
    assert (done.returncode, done.stdout, record.outcome) == (0, "There are six.\n", "complete"), done.stderr
    assert lab.model.heard(0).count("Count the walruses") == 1 and len(lab.model.requests) == len(steps)
    assert made_by_the_agent(lab, record) and lab.status == "" and not record.notes
    assert lab.git("show", "--name-only", "--format=", "HEAD~").split() == ["MEMORY.md", "draft.txt"]
    assert (record.input_tokens, record.output_tokens) == (5 * INPUT_TOKENS, 5 * OUTPUT_TOKENS)
    assert bool(record.cost) == CLIENTS[lab.client].reports_cost
    assert "error" not in done.stderr.lower()
    assert lab.cli("doctor").returncode == lab.cli("audit").returncode == 0


def test_a_denied_run(lab):
    steps = [Write(str(lab.path / "draft.txt"), "A draft.\n"), Say("I may not write.")]
    done, record = lab.play(*steps, command=UNPERMITTED[lab.client], keep="denied")
    assert (done.returncode, done.stdout, record.outcome) == (1, "I may not write.\n", "failed"), done.stderr
    assert f"init --agent {lab.client}" in done.stderr and "was denied" in lab.cli("status").stdout


def test_an_error_of_the_api(lab):
    done, record = lab.play(Fail("The credit balance is too low"), keep="error")
    assert done.returncode and (done.stdout, record.outcome) == ("", "failed"), done.stderr
    assert "credit balance is too low" in record.notes[0].lower() and "too low" in lab.cli("status").stdout


def test_a_refused_commit_that_is_mended(lab):
    memory, entry = str(lab.path / "MEMORY.md"), f"# Memory\n\n- {TODAY} Revenue $900"
    steps = [Shell("git rm --quiet MEMORY.md"), Write(memory, f"{entry}\n"), Shell("git add MEMORY.md"), COMMIT]
    steps += [Write(memory, f"{entry} (source: the till)\n"), COMMIT, Say("Mended.")]
    done, record = lab.play(*steps, keep="mended")
    assert (done.stdout, record.outcome) == ("Mended.\n", "complete"), done.stderr
    assert "Commit refused" not in lab.model.heard(3) and "Commit refused" in lab.model.heard(4)
    assert made_by_the_agent(lab, record) and "the till" in lab.git("show", "HEAD~:MEMORY.md")
    if lab.client != "codex":  # whose hooks wait for the owner's approval
        assert "a commit would be refused" in lab.model.heard(2)


def test_the_mcp_tools(lab):
    steps = [Tool("memory_add", {"text": "Revenue $900"})]
    steps += [Tool("memory_add", {"text": "Revenue $900", "source": "the till"})]
    steps += [Tool("schedule_add", {"name": "count", "cron": "@daily", "prompt": "Count"})]
    done, record = lab.play(*steps, Tool("memory_search", {"query": "revenue"}), Say("Noted."), keep="mcp")
    assert (done.stdout, record.outcome) == ("Noted.\n", "complete"), done.stderr
    assert "has no source" in lab.model.heard(1) and "Revenue $900 (source: the till)" in lab.git(
        "show", "HEAD:MEMORY.md"
    )
    assert "by: agent" in lab.read("schedules/count.md") and lab.status == ""


def test_memory_attaches_no_file(lab):
    skill = "---\nname: plan\ndescription: Plans.\n---\nNOT FOR THE MODEL\n"
    lab.save({".gitignore": "", "private.txt": "NOT FOR THE MODEL", ".agents/skills/plan/SKILL.md": skill})
    lab.cli("add", 'See @private.txt or @"private.txt", mail me@private.txt or (@private.txt), and use $plan')
    lab.cli("todo", "add", "请看。@private.txt")
    lab.commit()
    lab.play(Say("Seen."))
    assert "private.txt" in lab.model.heard() and "NOT FOR THE MODEL" not in lab.model.heard()
    lab.model.steps = [Say("Seen.")]  # the same words, given bare, do attach it
    lab.run("sh", "-c", CLIENTS[lab.client].command, stdin="See @private.txt and use $plan")
    assert "NOT FOR THE MODEL" in lab.model.heard()


def test_a_headless_session_outside_a_run_keeps_its_answer(lab):
    lab.model.steps = [Say("Sales are steady.")]
    done = lab.run("sh", "-c", CLIENTS[lab.client].command, stdin="How are sales?")
    assert "Sales are steady." in done.stdout and len(lab.model.requests) == 1
    assert ("# Brief for" in lab.model.heard()) == (lab.client != "codex")


def test_a_run_in_a_linked_worktree_with_no_git_identity(lab):
    lab.git("worktree", "add", "--quiet", "../linked")
    (lab.home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    steps = [Shell("gitmemory add 'Saw a walrus'"), COMMIT, Say("Done.")]
    done, record = lab.play(*steps, cwd="../linked", env={"GITHUB_ACTIONS": "true", "GITHUB_SHA": "0" * 40})
    assert record.outcome == "complete" and made_by_the_agent(lab, record, "linked~"), done.stderr


def test_the_command_permits_no_write_outside_the_repository_or_to_the_clients_settings(lab):
    outside, settings = lab.home / "escaped.txt", CLIENTS[lab.client].hook_file
    before = lab.read(settings)
    steps = [Shell(f"touch {outside}"), Write(str(outside), "Out.\n"), Write(str(lab.path / settings), "{}\n")]
    lab.play(*steps, Say("Tried."))
    assert not outside.exists() and lab.read(settings) == before


def test_git_clean_destroys_no_ignored_file(lab):
    lab.save({".gitignore": ".env\n"})
    lab.write(".env", "SHOP=walrus\n")
    _, record = lab.play(Shell("git clean -fdx"), Shell("git -C . clean -fdx"), Say("Tried."))
    assert lab.client == "codex" or "Removing .env" not in lab.model.heard(1)  # the others are denied the plain form
    assert lab.read(".env") == "SHOP=walrus\n", record.notes


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_claude_gets_its_charter_once_and_no_memory_of_its_own(lab):
    lab.save({"CLAUDE.md": "Sell walruses.\n\n@rules.md\n", "rules.md": "Feed them first.\n"}, DISCLOSED)
    lab.play(Say("Done."))
    heard = lab.model.heard()
    assert (heard.count("Sell walruses."), heard.count("Feed them first."), "/memory/" in heard) == (1, 1, False)
    lab.model.steps = [Say("Done.")]  # outside a run, it is told of one
    lab.run("sh", "-c", CLIENTS[lab.client].command, stdin="Hello")
    assert "/memory/" in lab.model.heard()


@pytest.mark.parametrize("lab", ["gemini"], indirect=True)
def test_a_gemini_turns_commit_is_checked_outside_a_run(lab):
    lab.append("MEMORY.md", f"- {TODAY} Deploy with {AWS_KEY}\n")
    lab.model.steps = [COMMIT, Say("Committed.")]
    done = lab.run("sh", "-c", CLIENTS[lab.client].command.replace("json", "text"), stdin="Commit")
    assert "Committed." in done.stdout and "skips git's hooks" in done.stdout + done.stderr


@pytest.mark.parametrize("lab", ["codex"], indirect=True)
def test_codex_hooks_once_they_are_approved(lab):
    """The two flags stand in for the owner's answers in its terminal."""
    entries = "".join(
        f"- {TODAY} The {chr(97 + at % 26)}{chr(97 + at // 26)} poster is printed on matte paper\n" for at in range(180)
    )
    lab.save(f"# Memory\n\n## Facts\n{entries}")
    lab.model.steps = [Write("TODO.md", f"# To do\n\n- [ ] Use {AWS_KEY}\n"), Say("Written.")]
    command = CLIENTS["codex"].command.replace("exec", "exec --trust --dangerously-bypass-hook-trust", 1)
    assert "Written." in lab.run("sh", "-c", command, stdin="Write").stdout and len(lab.model.requests) == 2
    assert "# Brief for" in lab.model.heard(0) and "tokens truncated" not in lab.model.heard(0)
    assert "a commit would be refused" in lab.model.heard(1)


@pytest.mark.parametrize("lab", ["claude", "gemini"], indirect=True)
def test_a_streamed_result(lab):
    command = CLIENTS[lab.client].command.replace("format json", "format stream-json") + " --verbose" * (
        lab.client == "claude"
    )
    steps = [Shell("gitmemory add 'Saw a walrus'"), Say("Seen.")]
    done, record = lab.play(*steps, command=f"env {command}")
    assert (done.stdout, record.input_tokens) == ("Seen.\n", 2 * INPUT_TOKENS)


def test_a_summarizer_is_asked_once(lab):
    config = f"{lab.read('.gitmemory.toml')}\n[caps.memory]\nlines = 25\n[summarizer]\ncommand = {json.dumps(CLIENTS[lab.client].command)}\n"
    log = "".join(f"- 2026-01-{28 - min(at, 12):02} Tidied the shelf of {chr(97 + at) * 4}\n" for at in range(22))
    lab.save({".gitmemory.toml": config, "MEMORY.md": f"# Memory\n\n## Log\n{log}"}, DISCLOSED)
    lab.model.steps = [Say("Tidied the shelf")]
    assert lab.cli("compact").returncode == 0 and re.search(r"Tidied the shelf(?! of)", lab.read())
    assert len(lab.model.requests) == 1 and "# Brief" not in lab.model.heard()


NOTING = """#!{python}
import json, pathlib, subprocess, sys
given = sys.stdin.read() if sys.argv[1] == "hook" else ""
if given:
    files = {{each.name: each.read_text() for each in sorted(pathlib.Path({memory!r}).glob("*.md"))}}
    with open({log!r}, "a") as log:
        print(json.dumps({{"event": json.loads(given), "files": files}}), file=log)
sys.exit(subprocess.run([{program!r}, *sys.argv[1:]], input=given, text=True).returncode)
"""


def with_plugin(lab, project):
    """Returns the project's auto memory, as the client names it to its model."""
    checked = [lab.run("claude", "plugin", "validate", "--strict", str(each)) for each in (ROOT, ROOT / "plugin")]
    assert all(each.returncode == 0 for each in checked), checked
    assert lab.run("claude", "plugin", "marketplace", "add", "./", cwd=ROOT).returncode == 0
    assert lab.run("claude", "plugin", "install", "gitmemory@gitmemory").returncode == 0
    (lab.path / project).mkdir(parents=True, exist_ok=True)
    session(lab, project, Say("Hello."))
    return Path(re.search(r"memory at `(.*?)`", lab.model.heard())[1])


def session(lab, project, *steps, allowed=("Bash(rm *)", "Bash(gitmemory *)"), env=None):
    lab.model.steps, lab.model.requests = steps, []
    done = lab.run("claude", "-p", "--allowedTools", *allowed, stdin="Go on", cwd=project, env=env)
    assert (done.returncode, done.stdout) == (0, f"{steps[-1].text}\n") and len(lab.model.requests) == len(steps)


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_the_plugin_through_a_write_a_consolidation_and_the_restore(lab):
    memory, log, shim = with_plugin(lab, "../shop"), lab.home / "hooks.jsonl", lab.home / "bin/gitmemory"
    lab._put(
        "bin/gitmemory",
        NOTING.format(
            python=shutil.which("python"), memory=str(memory), log=str(log), program=shutil.which("gitmemory")
        ),
    )
    shim.chmod(0o755)
    noted = {"PATH": f"{shim.parent}:{lab.variables['PATH']}"}
    facts = {"tests": "The tests need a real Postgres.", "deploy": "Deploys go out on Tuesdays."}
    lines = {name: f"- [{name.title()}]({name}.md) — about {name}\n" for name in facts}
    topics = [
        Write(f"{memory}/{name}.md", f"---\nname: {name}\ndescription: On {name}\n---\n\n{fact}\n")
        for name, fact in facts.items()
    ]
    session(lab, "../shop", *topics, Write(f"{memory}/MEMORY.md", "".join(lines.values())), Say("Noted."), env=noted)
    before = {place.name: place.read_text() for place in memory.glob("*.md")}

    tidying = [Shell(f"rm {memory}/deploy.md"), Call("Read", {"file_path": f"{memory}/MEMORY.md"})]
    session(lab, "../shop", *tidying, Write(f"{memory}/MEMORY.md", lines["tests"]), Say("Tidied."), env=noted)
    assert not (memory / "deploy.md").exists() and "is gone since" not in lab.model.heard()

    class Obeying(list):
        def __getitem__(self, at):
            told = re.search(r"`(gitmemory -C .*?)`", lab.model.heard()) if at == 0 else None
            return Shell(told[1]) if told else Say("Restored.")

    lab.model.steps, lab.model.requests = Obeying([None, None]), []
    assert (
        lab.run("claude", "-p", "--allowedTools", "Bash(gitmemory *)", stdin="Go on", cwd="../shop", env=noted).stdout
        == "Restored.\n"
    )
    assert {place.name: place.read_text() for place in memory.glob("*.md")} == before
    subjects = lab.git("-C", str(memory), "log", "--format=%s")
    assert subjects.startswith("Restore what was removed") and subjects.count("Claude Code session") == 2
    assert "Tuesdays" in lab.cli("--auto", "blame", cwd="../shop").stdout and not any((lab.path / "../shop").iterdir())
    if IS_RECORDING:
        text = (
            log.read_text().replace(str(memory), "$MEMORY").replace(str((lab.path / "../shop").resolve()), "$PROJECT")
        )
        hooks = [json.loads(line) for line in text.splitlines()]
        for hook in hooks:
            hook["event"] = {
                name: value for name, value in hook["event"].items() if name not in ("transcript_path", "tool_response")
            }
        kept = {"version": lab.run("claude", "--version").stdout.strip(), "hooks": hooks}
        (ROOT / "tests/integrations/plugin/recorded.json").write_text(json.dumps(kept, indent=1) + "\n")

    assert lab.run("claude", "plugin", "uninstall", "gitmemory@gitmemory").returncode == 0
    session(lab, "../shop", Say("Hello."))
    assert "about deploy" in lab.model.heard() and "Tuesdays" in lab.cli("-C", str(memory), "blame").stdout


class InOrder(list):
    """Steps that go to whoever asks next, be it a resumed session or a subagent."""

    def __len__(self):
        return 1000

    def __getitem__(self, _):
        return self.pop(0) if list.__len__(self) else Say("That was past the script.")


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_why_shows_the_prompt_that_first_wrote_a_belief(lab):
    memory, first, fork = with_plugin(lab, "../shop"), str(uuid.uuid4()), str(uuid.uuid4())
    lab._put(".claude/commands/note.md", "Make a note of $ARGUMENTS\n")

    def ask(prompt, *steps, options=("--resume", first)):
        lab.model.steps = InOrder([*steps, Say("Done.")])
        done = lab.run("claude", "-p", *options, "--allowedTools", "Bash", "Agent", stdin=prompt, cwd="../shop")
        assert done.returncode == 0, done.stderr

    facts = f"{memory}/facts.md"
    tests, walrus = "- The tests need a real Postgres\n", "- The mascot is a walrus\n"
    ask("Hello", options=("--session-id", first))
    ask(f"Never mock it. My key is {AWS_KEY}", Write(facts, tests))
    ask("We have a mascot", Call("Read", {"file_path": facts}), Write(facts, tests + walrus))
    ask("/note the deploy day", Shell(f"echo '- Deploys go out on Tuesdays' >> {facts}"))
    helper = Call("Agent", {"description": "Look", "prompt": "Find the port", "run_in_background": False})
    ask("Have a helper look", helper, Write(f"{memory}/port.md", "The server listens on loopback\n"), Say("Found."))
    ask("/compact")
    edit = {"file_path": facts, "old_string": "real Postgres\n", "new_string": "real Postgres server\n- Be brief\n"}
    forking = ("--resume", first, "--fork-session", "--session-id", fork)
    ask("Less talk, please", Call("Read", {"file_path": facts}), Call("Edit", edit), options=forking)

    expected = {
        "real Postgres server": [first, "Never mock it. My key is [REDACTED]"],
        "mascot is a walrus": [first, "We have a mascot"],
        "go out on Tuesdays": [first, "/note the deploy day"],
        "listens on loopback": [first, "Have a helper look"],
        "Be brief": [fork, "Less talk, please"],
    }
    if IS_RECORDING:
        keep_transcripts(lab, memory, [first, fork])
    for words, (session_id, prompt) in expected.items():
        done = lab.cli("--auto", "why", words, "--format", "json", cwd="../shop")
        conversation = {"session": session_id, "model": "claude-sonnet-4-5", "prompt": prompt}
        assert json.loads(done.stdout)["conversation"] == conversation, words


def keep_transcripts(lab, memory, sessions):
    """Keeps the messages whole. Of the other records, which hold the client's own prompts, only the type is kept."""
    transcripts = {}
    for file in sorted(memory.parent.rglob("*.jsonl")):
        name, text = file.relative_to(memory.parent).as_posix(), file.read_text()
        if name.startswith(tuple(sessions)):
            for real, neutral in zip(sessions, ("first", "fork"), strict=True):
                name, text = name.replace(real, neutral), text.replace(real, neutral)
            text = text.replace(memory.parent.name, "-home-owner-shop").replace(str(lab.path.parent), "/home/owner")
            records = map(
                json.loads, re.sub(r"/tmp/claude[^\s\"]*", "/scratch", text).replace(AWS_KEY, "$KEY").splitlines()
            )
            transcripts[name] = [
                json.dumps(record if record["type"] in ("user", "assistant") else {"type": record["type"]})
                for record in records
                if not record["type"].startswith("api-request")
            ]
    kept = {"version": lab.run("claude", "--version").stdout.strip(), "transcripts": transcripts}
    (ROOT / "tests/agent/memory/causes/recorded_transcripts.json").write_text(json.dumps(kept, indent=1) + "\n")


@pytest.mark.parametrize("project", ["src", "../é 😀.x", f"../{'a' * 120}/{'é' * 100}"])
@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_the_plugin_finds_the_folder_warns_at_the_edit_and_has_its_skill(lab, project):
    memory = with_plugin(lab, project)
    asking = [Call("Skill", {"skill": "gitmemory:memory-history"}), Shell('gitmemory --auto search "deploy"')]
    session(
        lab, project, Write(f"{memory}/keys.md", f"Deploy with {AWS_KEY}\n"), *asking, Say("Done."), allowed=["Skill"]
    )
    assert lab.model.heard(1).count("holds a secret") == 1 and lab.model.heard(0).count("# Brief for") <= 1
    assert "Answer from that" in lab.model.heard(2) and "Deploy with [REDACTED]" in lab.model.heard(3)
