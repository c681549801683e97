"""Secrets are planted all over a memory and its history. No command, tool or page may repeat any part of one.

The commands and the tools are listed by the program itself, so a new one fails here until it is given arguments.
"""

import asyncio
import json
import os
import shutil
import sys

import click
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support import DISCLOSED, LEDGER_HEAD, PASSWORD, TODAY, Repo, bullets, days_ago, needs, run

from benchmarks.gate import make_fake_keys
from gitmemory import Refused, UsageError
from gitmemory.cli.main import program

KEYS = make_fake_keys(seed=7)
MORE_KEYS = make_fake_keys(seed=8)
NEW = make_fake_keys(seed=9)[8]  # it is in no file, and is offered to the writers
SECRETS = [*KEYS, *MORE_KEYS, NEW, PASSWORD]
FRAGMENTS = {secret[start : start + 10] for secret in SECRETS for start in range(len(secret) - 9)}
FRAGMENTS = {fragment for fragment in FRAGMENTS if fragment.isalnum()}
LINEAR, OCEAN, DOPPLER, PULUMI, GEMS, BRICKS, NVIDIA, SUPABASE, APIFY, PREFECT, SENTRY, DOCKER = KEYS[8:]
LONG = " then ".join(MORE_KEYS)  # wherever this is cut short, a key is cut

# Each command's calls. A word in braces stands for an id in the planted repository.
CALLS = {
    "accept": [["{accept}"]],
    "add": [["Tickets are filed by mail", "--replaces", "{live}"], [f"Tickets are now filed with {NEW}"]],
    "answer": [["{question}", "Yes"]],
    "ask": [[f"May I use {BRICKS} for the import?"]],
    "at": [["HEAD~", "--notes"]],
    "audit": [[]],
    "blame": [[], ["notes/shop.md"]],
    "brief": [[], ["--max-chars", "700"]],
    "check": [["--all"], ["--fix"]],
    "compact": [[]],
    "completion": [["bash"]],
    "diff": [["{first}..HEAD", "--notes", "--all"], ["{first}..HEAD"], ["{taught}~..{taught}"]],
    "directive": [[]],
    "directive ack": [["Will do"]],
    "directive add": [["No ads"], [f"Stop using {NEW}"]],
    "directive retire": [["1", "It is over"]],
    "doctor": [[]],
    "explain": [["secret"]],
    "forget": [["{live}", f"We dropped {OCEAN}"], ["{live}"]],
    "hook": [["claude"]],
    "import": [["../brain.json"]],
    "init": [[]],
    "ledger": [[]],
    "ledger add": [["-3.50 USD", f"Renewed {NEW}", "--source", "invoice 12"]],
    "ledger reverse": [["5", "Booked twice"]],
    "log": [["--notes"]],
    "mcp": [[]],
    "pause": [[f"Until {LINEAR} is revoked"]],
    "publish": [["draft.txt"]],
    "quarantine": [["draft.txt"]],
    "reconfirm": [["{live}", "Filed one today"]],
    "reject": [["{accept}", "No"]],
    "report": [["-o", "-"], ["-o", "report.html"]],
    "restore": [["{gone}"]],
    "resume": [[]],
    "retract": [["{live}", "It never worked"], ["{gone}", f"{LINEAR} never worked"]],
    "run": [["--task", f"Try {LINEAR}", "--transcript", "--", "cat", "MEMORY.md", "notes/shop.md"]],
    "runs": [[]],
    "schedule": [[]],
    "schedule add": [["weekly", "@weekly", f"Log in with {NEW}"]],
    "schedule export": [["--to", "cron"]],
    "schedule list": [[]],
    "schedule remove": [["daily"]],
    "search": [["tickets deploys shop keys import"]],
    "show": [["{live}"], ["{gone}"], ["{taught}", "--all"], [LINEAR]],
    "status": [[]],
    "tick": [[]],
    "todo": [[]],
    "todo add": [["Tidy up"], [f"Revoke {NEW}"]],
    "todo block": [["1", "--on", "access", "--unblocks", "owner"]],
    "todo done": [["1"]],
    "todo drop": [["1", f"{LINEAR} is revoked"], ["2", "No longer needed"]],
    "todo top": [["2"]],
    "todo unblock": [["Upload"]],
    "undo": [["{taught}", f"It leaked {LINEAR}"], ["{taught}", "--dry-run"]],
    "uninstall": [[]],
    "verify": [["--all"]],
    "why": [["{live}"], ["{gone}"], [LINEAR]],
}

TOOL_CALLS = {
    "memory_brief": {},
    "memory_search": {"query": "tickets deploys shop keys"},
    "memory_get": {"id": "{gone}"},
    "memory_why": {"belief": "{gone}"},
    "memory_blame": {},
    "memory_diff": {"range": "{first}..HEAD"},
    "memory_check": {},
    "todo_list": {},
    "ledger_balance": {},
    "directive_list": {},
    "budget_left": {},
    "schedule_list": {},
    "memory_reconfirm": {"id": "{live}", "how": "Filed one today", "evidence": f"200 OK for {LINEAR}"},
    "memory_add": {"text": f"Tickets are now filed with {NEW}"},
    "memory_forget": {"id": "{live}"},
    "memory_retract": {"id": "{gone}", "reason": "It never worked"},
    "memory_compact": {},
    "todo_add": {"text": f"Revoke {NEW}"},
    "todo_update": {"item": "1", "action": "done"},
    "ask": {"text": f"May I use {BRICKS} for the import?"},
    "ledger_add": {"amount": "-3.50 USD", "description": f"Renewed {NEW}", "source": "invoice 12"},
    "ledger_reverse": {"row": "5"},
    "directive_ack": {"note": "Will do"},
    "schedule_add": {"name": "mine", "cron": "@daily", "prompt": f"Log in with {NEW}"},
    "schedule_remove": {"name": "daily"},
}


def commands_in(group, words=()):
    """Return each command that can be run, by its full name."""
    context = click.Context(group)
    found = {}
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        found[" ".join([*words, name])] = command
        if isinstance(command, click.Group):
            found |= commands_in(command, [*words, name])
    return found


COMMANDS = commands_in(program)


def plant(repo):
    """Write the history, past the hooks. Return the ids that the calls need."""
    repo.configure('[files]\nnotes = ["notes/*.md"]')
    run(repo, "mkdir .claude; echo {} > .claude/settings.json")
    (proposal,) = [need for need in needs(repo, "charter") if "accept" in need.action]
    first = repo.head
    old = bullets(f"{days_ago(3)} Deploys use {PULUMI}", f"{days_ago(3)} The router's password: Old{PASSWORD}")
    repo.save(f"# Memory\n\n## Facts\n{old}", f"Note {GEMS}")
    gone = repo.belief("Deploys use").id

    facts = bullets(
        f"{days_ago(2)} The router's password: {PASSWORD}",
        f"{days_ago(2)} Tickets are filed with {LINEAR}",
        f"Undated, with 40 sales and these keys: {LONG}",
    )
    killed = bullets(f"{days_ago(2)} Killed: syncing by {SENTRY}, because {DOCKER} was refused")
    repo.write(
        "MEMORY.md", f"# Memory\n\n## Facts on {OCEAN}\n{facts}\n```\nlogin {DOPPLER}\n```\n\n## Graveyard\n{killed}"
    )
    repo.write("notes/shop.md", bullets(f"{days_ago(2)} The shop takes {NVIDIA}", f"Shop keys: {LONG}"))
    repo.write("skills/deploy/SKILL.md", f"---\nname: deploy\ndescription: Deploys with {PULUMI}\n---\nUse {LONG}\n")
    taught = repo.save(message=f"Learn {LONG}")

    tasks = f"- [ ] Rotate {LONG}\n- [ ] Test {PREFECT}\n- [ ] Upload (blocked on: {GEMS}; unblocks: owner)\n"
    repo.write("TODO.md", f"# To do\n\n{tasks}")
    repo.append("HUMAN_DIRECTIVE.md", f"\n- {TODAY} Use {SUPABASE} from now on, or {LONG}\n")
    repo.write("LEDGER.md", f"{LEDGER_HEAD}| {TODAY} | -9.00 USD | Plan for {APIFY} | invoice 7 |\n| soon | {LONG} |\n")
    repo.append("CLAUDE.md", f"\n- Never print {DOPPLER}\n")
    repo.memory.schedule_add("daily", "@daily", "Report with KEY")
    (schedule,) = repo.path.glob("schedules/daily*")
    schedule.write_text(schedule.read_text().replace("KEY", SENTRY))
    repo.memory.ask("May I use KEY for the import?")
    repo.write("TODO.md", repo.read("TODO.md").replace("KEY", BRICKS))
    repo.save(message=DISCLOSED)

    repo.write("draft.txt", "Not yet")
    repo.write("../brain.json", json.dumps({"facts": [{"text": f"Imports use {LINEAR}"}]}))
    (question,) = needs(repo, "question")
    ids = {"first": first, "taught": taught, "gone": gone, "live": repo.belief("Tickets are filed").id}
    return ids | {"question": question.id, "accept": proposal.id}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The folder in which the first test plants the secrets, for all to copy."""
    return tmp_path_factory.mktemp("planted")


class Planted:
    def __init__(self, template, folder):
        if not (template / "ids.json").exists():
            ids = plant(Repo.create(template / "agent").adopt())
            (template / "ids.json").write_text(json.dumps(ids))
        shutil.copytree(template, folder, symlinks=True)
        self.repo = Repo(folder / "agent")
        self.ids = json.loads((folder / "ids.json").read_text())
        self._files = self._secrets_by_file()
        self._commits = self.repo.git("rev-list", "--all").split()

    def _secrets_by_file(self):
        """Caches are left out: they are local, and hold only what the history does."""
        found = {}
        for place in self.repo.path.rglob("*"):
            name = place.relative_to(self.repo.path).as_posix()
            if place.is_file() and (name.startswith(".git/gitmemory/state") or not name.startswith(".git/")):
                text = place.read_text(errors="replace")
                found[name] = {fragment: text.count(fragment) for fragment in fragments_in(text)}
        return found

    def assert_nothing_was_copied(self):
        for name, counts in self._secrets_by_file().items():
            before = self._files.get(name, {})
            assert all(count <= before.get(fragment, 0) for fragment, count in counts.items()), name
        new_commits = ("--all", "--not", *self._commits)
        assert not fragments_in(self.repo.git("log", "--format=%B", *new_commits))
        assert not fragments_in(self.repo.git("log", "--format=", "--patch", "--diff-filter=A", *new_commits))


def fragments_in(text):
    return {fragment for fragment in FRAGMENTS if fragment in text}


def formats_of(command):
    for option in command.params:
        if "--format" in option.opts:
            return option.type.choices
    return []


def commands_and_formats():
    """Yield a case for each format of each command. The quick run has each command in its first format."""
    for name, command in COMMANDS.items():
        formats = formats_of(command)
        if not formats:
            yield pytest.param(name, [], id=name)
        for number, output_format in enumerate(formats):
            marks = [pytest.mark.slow] if number else []
            yield pytest.param(name, ["--format", output_format], id=f"{name}-{output_format}", marks=marks)


@pytest.mark.parametrize(("name", "options"), list(commands_and_formats()))
def test_no_command_shows_or_copies_a_secret(name, options, template, tmp_path):
    statuses = []
    for number, call in enumerate(CALLS[name]):
        planted = Planted(template, tmp_path / str(number))
        arguments = [*options, *(word.format(**planted.ids) for word in call)]
        event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": str(planted.repo.path)}
        done = planted.repo.cli(*name.split(), *arguments, stdin=json.dumps(event) if name == "hook" else "")
        assert not fragments_in(done.stdout + done.stderr), (arguments, done.stdout, done.stderr)
        planted.assert_nothing_was_copied()
        statuses.append(done.returncode)
    assert min(statuses) < 2, done.stderr  # or the arguments are wrong, and nothing was tried


def test_no_mcp_tool_shows_or_copies_a_secret(template, tmp_path):
    planted = Planted(template, tmp_path / "copy")
    server = StdioServerParameters(command="gitmemory", args=["mcp"], cwd=planted.repo.path, env=dict(os.environ))

    async def call_all():
        answers = {}
        async with stdio_client(server, errlog=sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            assert {tool.name for tool in (await session.list_tools()).tools} == TOOL_CALLS.keys()
            for tool, arguments in TOOL_CALLS.items():
                filled = {name: value.format(**planted.ids) for name, value in arguments.items()}
                answers[tool] = (await session.call_tool(tool, filled)).content[0].text
        return answers

    answers = asyncio.run(call_all())
    assert [tool for tool, answer in answers.items() if fragments_in(answer)] == []
    assert "Tickets are filed with [REDACTED]" in answers["memory_blame"]
    planted.assert_nothing_was_copied()


def test_the_library_and_its_report_show_no_secret(template, tmp_path):
    planted = Planted(template, tmp_path / "copy")
    memory = planted.repo.memory
    readers = "at audit blame brief check diff directives doctor ledger log report schedules status todo verify"
    for name in readers.split():
        result = memory.at("HEAD") if name == "at" else getattr(memory, name)()
        assert not fragments_in(repr(result)), name
    assert "Tickets are filed with [REDACTED]" in memory.report()
    with pytest.raises(Refused) as refusal:
        memory.add(f"Use {NEW}")
    with pytest.raises(UsageError) as error:
        memory.show(LINEAR)
    assert refusal.value.text == "Use [REDACTED]" and not fragments_in(repr(error.value))

    tool = memory.anthropic_tool()
    for path in ("MEMORY.md", "notes/shop.md", "skills/deploy/SKILL.md"):
        assert not fragments_in(tool.call({"command": "view", "path": f"/memories/{path}"}))
