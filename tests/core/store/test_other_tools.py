"""Other tools' layouts are recognised, adopted gently, and warned of their own limits."""

import tomllib
from typing import NamedTuple

import pytest
from support import AWS_KEY, TODAY, Repo, bullets, mostly_slow, problems, run

MATTER = "---\ntitle: Walrus\ntype: note\npermalink: walrus\n---\n"
RULE, FACT, JOTTING = "Spend nothing.\n", "- Invoices go out as PDF\n", "- The walrus likes herring\n"


def test_a_limit_is_told_as_it_is_neared_and_as_it_is_passed(plain):
    told = []
    for count in (10, 36, 38, 44, 46):
        told += [count] * (
            "loader-limit" in plain.rules({"memories/USER.md": "The owner likes short answers\n§\n" * count})
        )
        plain.save()
    assert told == [36, 44]


def test_codex_as_the_agent_brings_its_limit(plain):
    plain.memory.init(agent="codex")
    plain.save()
    assert "loader-limit" in plain.rules(
        {"AGENTS.md": plain.read("AGENTS.md") + "\nBe kind to every customer.\n" * 1200}
    )


def test_a_memory_that_is_one_note_is_blamed_with_no_name_given(plain):
    plain.save({"scripts/ralph/prd.json": "{}", "scripts/ralph/progress.txt": "- The walrus needs a login\n"})
    assert [each.text for each in plain.memory.blame()] == ["The walrus needs a login"]


class Sample(NamedTuple):
    charter: str = ""
    memory: str = ""
    note: str = ""
    others: dict = {}  # noqa: RUF012

    @property
    def files(self):
        own = {self.charter: RULE, self.memory: FACT, self.note: JOTTING}
        return {path: text for path, text in (own | self.others).items() if path}


LAYOUTS = {
    "letta": Sample("system/persona.md", "system/human.md", "projects/shop.md"),
    "letta 2": Sample("", "MEMORY.md", "projects/shop.md", {".memfs.config.json": "{}"}),
    "codex memories": Sample("", "MEMORY.md", "rollout_summaries/a.md", {"memory_summary.md": "v1\n"}),
    "hermes": Sample("SOUL.md", "memories/MEMORY.md", "", {".cursorrules": RULE}),
    "hermes at the top": Sample(".hermes.md", "MEMORY.md", "", {"USER.md": "Likes tea\n§\nHas a cat\n"}),
    "openclaw": Sample("SOUL.md", "MEMORY.md", "memory/2026-03-01.md", {"AGENTS.md": RULE, "USER.md": "- Sam\n"}),
    "cline": Sample(".clinerules/rules.md", "memory-bank/activeContext.md", "memory-bank/progress.md"),
    "roo": Sample(".roo/rules-code/style.txt", "memory-bank/activeContext.md", "memory-bank/projectbrief.md"),
    "auto memory": Sample("", "MEMORY.md", "shop.md", {"MEMORY.md": "- [Shop](shop.md): invoices go out as PDF\n"}),
    "ralph": Sample("scripts/ralph/prompt.md", "", "scripts/ralph/progress.txt", {"scripts/ralph/prd.json": "{}"}),
    "ralph's plan": Sample("PROMPT_build.md", "", "progress.txt", {"IMPLEMENTATION_PLAN.md": "- [ ] Ship\n"}),
    "basic-memory": Sample("", "", "people/walrus.md", {"people/walrus.md": MATTER + JOTTING}),
    "daily notes": Sample("", "", "memory/2026/03/01.md"),
    "topic notes": Sample("", "memory/MEMORY.md", "memory/topics/shop.md"),
    "claude code": Sample(".claude/rules/money.md", others={"AGENTS.md": RULE}),
    "codex": Sample("AGENTS.override.md"),
    "gemini": Sample("docs/limits.md", others={"GEMINI.md": "@docs/limits.md\n"}),
}


def config_of(repo):
    return tomllib.loads(repo.read(".gitmemory.toml"))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_it_is_read_with_no_init_at_any_revision(plain, layout):
    commit = plain.save(layout.files)
    if kept := {layout.memory, layout.note} - {""}:
        assert {each.path for each in plain.memory.search("walrus invoices")} == kept
        assert kept <= {each.path for each in plain.memory.log()}
    else:
        assert "no other memory was recognised" in plain.cli("search", "walrus invoices").stderr
    plain.save(dict.fromkeys(layout.files))
    assert {layout.charter, layout.memory, layout.note} - {""} <= plain.memory.at(commit).files.keys()
    assert not layout.memory or plain.memory.blame(rev=commit)[0].path == layout.memory


@pytest.mark.parametrize("name", mostly_slow(LAYOUTS))
def test_init_hides_nothing_and_only_a_secret_refuses_a_commit(plain, name):
    layout = LAYOUTS[name]
    plain.save(layout.files)
    said = plain.cli("init").stdout
    made = {line[3:] for line in plain.git("status", "--porcelain", "-uall").splitlines()} - {".gitmemory.toml"}
    assert made == (
        set() if layout.memory or layout.note else {"MEMORY.md", "TODO.md", "LEDGER.md", "HUMAN_DIRECTIVE.md"}
    )
    assert config_of(plain)["strict"] is False and "one rule at a time" in said and layout.charter in said
    assert plain.commit().returncode == 0 and plain.memory.init() == problems(plain) == []
    for path in filter(None, layout[:3]):
        plain.append(path, f"- Revenue $900, key {AWS_KEY}\n")
        refusal = plain.commit()
        assert refusal.returncode == 1 and f"{path}:" in refusal.stderr and refusal.stderr.count("error[") == 1
        plain.write(path, plain.read(path).replace(AWS_KEY, "$KEY"))
        assert plain.commit().returncode == 0
    assert plain.cli("audit").returncode == 0


@pytest.fixture
def claw(plain):
    plain.save(LAYOUTS["openclaw"].files)
    return plain


class TestInit:
    def test_it_writes_what_it_found(self, claw):
        claw.memory.init()
        notes = ["memory/**/*.md", "TOOLS.md", "HEARTBEAT.md", "DREAMS.md"]
        files = {"charter": ["AGENTS.md", "SOUL.md"], "memory": ["MEMORY.md", "USER.md"], "notes": notes}
        assert config_of(claw) == {"format": 2, "strict": False, "files": files}

    def test_strict_starts_strict(self, claw):
        claw.cli("init", "--strict")
        claw.save()
        claw.append("USER.md", "- Owes us $900\n")
        assert "error[unsourced-number]" in claw.commit().stderr

    def test_our_own_files_are_no_mark(self, plain):
        plain.save({"AGENTS.md": RULE, "MEMORY.md": FACT, "memory/TODO.md": "", "README.md": "Hello\n"})
        plain.adopt().append("AGENTS.md", "Spend freely.\n")
        assert "strict" not in config_of(plain) and "error[charter-change]" in plain.commit().stderr

    def test_an_old_config_is_left_alone(self, claw):
        claw.write(".gitmemory.toml", "format = 1\n")
        claw.memory.init(strict=True)
        assert claw.read(".gitmemory.toml") == "format = 1\n"

    def test_a_memory_file_that_is_yet_to_come_is_the_one_written_to(self, claw):
        claw.save({"MEMORY.md": None})
        assert claw.adopt().memory.add("Learned").path == "MEMORY.md" and problems(claw) == []

    def test_no_writer_starts_a_file_that_would_hide_another(self, plain, tmp_path):
        private = Repo.create(tmp_path / ".gemini/tmp/abc/memory")
        for repo, path in ((plain, "system/persona.md"), (private, "GEMINI.md")):
            repo.save({path: RULE})
            assert repo.adopt().cli("add", "Learned").returncode == 2 and not (repo.path / "MEMORY.md").exists()

    @pytest.mark.slow
    def test_our_other_files_start_with_their_first_entry(self, claw):
        claw.adopt()
        run(claw, "gitmemory todo add Ship; gitmemory ledger add 7 Poster --source 'order 12'")
        claw.memory.directive_add("Be brief.")
        brief = claw.memory.brief()
        assert (brief.next_action, brief.balances, len(brief.directives), problems(claw)) == ("Ship", {"USD": 7}, 1, [])


class TestAGentleConfig:
    def test_a_commit_prints_ten_lines_at_most(self, claw):
        claw.adopt().append(".gitmemory.toml", '[rules]\nunsourced-number = "warning"\nundated-entry = "warning"\n')
        claw.save()
        faulty = [f"Revenue ${number}00, and many users" for number in range(1, 60)]
        claw.write(
            "MEMORY.md", bullets(*faulty, "03/04/2026 So on", "x" * 700, "Killed: ads", "(rest of file unchanged)")
        )
        claw.write("SOUL.md", "Spend freely.\n")
        claw.write("memory/2026-03-01.md", "- Flushed\n")
        claw.write("USER.md", b"caf\xe9\n")
        done = claw.run("git", "commit", "-am", "Work")
        assert done.returncode == 0 and (done.stdout + done.stderr).count("\n") <= 10 and "mass-deletion" in done.stderr
        assert len(claw.memory.audit("HEAD^!")) > len(faulty)

    @pytest.mark.slow
    def test_one_refusal_names_every_secret_and_marker(self, claw):
        claw.adopt()
        for day in range(10, 25):
            claw.write(f"memory/2026-03-{day}.md", f"- {AWS_KEY}\n<<<<<<< HEAD\n")
        refusal = claw.commit().stderr
        assert refusal.count("\n") == 4 and all(
            f"03-{day}.md:{line}" in refusal for day in range(10, 25) for line in (1, 2)
        )

    def test_it_tightens_a_rule_at_a_time(self, claw):
        claw.adopt().append(".gitmemory.toml", '[rules]\nundated-entry = "error"\n')
        claw.save()
        claw.append("MEMORY.md", "- Revenue $900\n")
        assert [(each.rule, each.level) for each in claw.memory.check()] == [("undated-entry", "error")]

    @pytest.mark.slow
    @pytest.mark.parametrize("then", ["true", "git commit -qam gone"])
    def test_a_run_still_cannot_lose_a_record(self, claw, then):
        claw.adopt().memory.directive_add("Be brief.")
        run(claw, f"echo > HUMAN_DIRECTIVE.md; echo More >> AGENTS.md; {then}")
        assert len(claw.memory.directives()) == 1 and "More" in claw.git("show", "HEAD:AGENTS.md")


@pytest.mark.parametrize(
    "config", mostly_slow(["format = 1\n", "stale_days = 9\n", 'format = 1\n[rules]\nsecret = "error"\n'])
)
@pytest.mark.parametrize(
    "edit",
    mostly_slow(
        [
            {"memory/2026-03-01.md": "<<<<<<< HEAD\n"},
            {"USER.md": "- Revenue $900\n"},
            {"USER.md": b"caf\xe9"},
            {"USER.md": None},
            {"AGENTS.md": "Spend freely.\n"},
            {"docs/limits.md": "Spend freely.\n"},
            {"MEMORY.md": bullets("2026-03-03 New", "2026-03-01 Ink is dear", "2026-03-02 Mugs chip")},
        ]
    ),
)
def test_what_format_1_let_pass_stays_no_error_in_an_audit(claw, config, edit):
    old = bullets("2026-03-01 Ink is dear", "2026-03-02 Mugs chip")
    claw.save({".gitmemory.toml": config, "CLAUDE.md": "@docs/limits.md\n", "docs/limits.md": RULE, "MEMORY.md": old})
    claw.adopt()
    claw.save(edit)
    assert {finding.level for finding in claw.memory.audit()} == {"warning"}
    assert claw.memory.brief().text


@pytest.mark.parametrize(
    ("layout", "path", "letter", "limit"),
    mostly_slow(
        [
            ("openclaw", "MEMORY.md", "记", 20_000),
            ("openclaw", "USER.md", "é", 4000),
            ("openclaw", "TOOLS.md", "x", 20_000),
            ("hermes", "memories/MEMORY.md", "é", 2200),
            ("letta 2", "projects/shop.md", "é", 20_000),
            ("codex memories", "memory_summary.md", "abcd", 2500),
            ("codex", "AGENTS.override.md", "é", 16_384),
            ("auto memory", "MEMORY.md", "- [Shop](shop.md)\n", 200),
        ]
    ),
)
def test_a_file_is_warned_before_its_tools_limit_in_its_tools_unit(plain, layout, path, letter, limit):
    plain.save(LAYOUTS[layout].files)
    plain.adopt()
    told = [{*plain.rules({path: letter * int(share * limit)})} for share in (0.75, 0.85, 1.1)]
    sizes = [each & {"loader-limit", "near-cap", "size-cap"} for each in told]
    assert sizes == [set(), {"loader-limit"}, {"loader-limit"}]


def test_a_limit_on_all_the_files_together(claw):
    claw.save(dict.fromkeys(["AGENTS.md", "SOUL.md", "MEMORY.md"], "x" * 15_500))
    claw.adopt().write("TOOLS.md", "x" * 3000)
    assert ["60,000" in each.message for each in claw.memory.check()] == [True] and "60,000" in claw.memory.brief().text


class TestDividedEntries:
    TEXT = "Likes tea\n§\nThe host is birch\n"

    @pytest.mark.parametrize("before", ["", "Likes tea", TEXT, TEXT + "§\n", TEXT.replace("\n", "\r\n")])
    def test_a_new_one_is_set_off_by_the_sign(self, plain, before):
        plain.save({"memories/MEMORY.md": before})
        plain.adopt().memory.add("Has a cat")
        entries = plain.read("memories/MEMORY.md").replace("\r", "").strip().split("\n§\n")
        assert entries == [each.text for each in plain.memory.blame()] and entries[-1] == f"{TODAY} Has a cat"

    def test_a_merge_keeps_the_signs(self, plain):
        plain.save(self.TEXT)
        plain.adopt().git("branch", "side")
        for branch in ("side", "main"):
            plain.git("checkout", "-q", branch)
            plain.save(f"{self.TEXT}§\nFrom {branch}\n")
        plain.git("merge", "side")
        assert plain.read() == f"{self.TEXT}§\nFrom main\n§\nFrom side\n"


def test_a_memory_in_claudes_folder_has_claudes_limit_though_it_is_no_index(plain):
    facts = "".join(f"- Shelf {number} is full\n" for number in range(190))
    plain.save({".claude/memory/MEMORY.md": facts, ".claude/memory/shop.md": JOTTING})
    assert "190 lines, near the 200 at which Claude Code" in plain.memory.brief().text
