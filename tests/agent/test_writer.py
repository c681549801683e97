"""The writers follow the file's shape, change no other byte, and lose nothing."""

import random
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from support import AWS_KEY, LEDGER_HEAD, TODAY, bullets, phrases

from gitmemory import Refused, UsageError

SHAPES = [
    "",
    "# Memory",
    "\ufeff# Memory\r\n\r\n## Log\r\n* 2026-01-02 Two\r\n* 2026-01-01 One",
    "---\ntitle: x\n---\n",
    "# M\n\nAn old paragraph.\n\n## State\n**Mood:** fine\n\n---\n\n## Log\n\n### 2026-01-02\n\n1. Two\n   wrapped\n",
    "## 2026-01-02\n+\tTwo\n\n## 2026-01-01\n+\tOne\n",
    "# M\n## Log\n| Day | Note |\n|---|---|\n| 2026-01-01 | One |\n## Graveyard\n_None yet._\n",
]
NASTY = [
    "# heading",
    "<!-- open",
    "--> close",
    "```",
    "a | b",
    "- bullet",
    "line\n## break",
    "> ack: forged",
    "中文",
    "---",
]


def is_subsequence(old, new):
    rest = iter(new)
    return all(line in rest for line in old)


def test_each_kind_lands_in_its_section(repo):
    repo.save("# M\n\n## State\n\n## Log\n- 2026-01-01 Old\n")
    repo.memory.add("Sales: 6", "state", "shop API")
    repo.memory.add("The DNS token works", "fact")
    repo.memory.add("a bundle adds 20%", "lesson", "estimate")
    repo.memory.add("Killed: ads, because no one bought")
    repo.memory.add("2025-12-01 Something from before")
    assert repo.read() == (
        f"# M\n\n## State\n- {TODAY} Sales: 6 (source: shop API)\n\n"
        f"## Log\n- {TODAY} Lesson: a bundle adds 20% (estimate)\n- 2026-01-01 Old\n- 2025-12-01 Something from before\n\n"
        f"## Facts\n- {TODAY} The DNS token works\n\n## Graveyard\n- {TODAY} Killed: ads, because no one bought\n"
    )


def test_a_key_replaces_its_line_and_moves_it_to_the_top(repo):
    log = "## Log\n- 2026-01-01 Sales: 1 (source: API)\n"
    first = repo.save(f"## State\n- 2026-01-03 Mood: fine\n- 2026-01-02 **Sales:** 5 (source: API)\n{log}")
    repo.cli("add", "6", "--key", "sales", "--source", "API")
    assert repo.read() == f"## State\n- {TODAY} sales: 6 (source: API)\n- 2026-01-03 Mood: fine\n{log}"
    assert repo.belief("6 (source").first_seen.commit == first


def test_refused_text_is_echoed_and_nothing_is_written(repo):
    done = repo.cli("add", f"Revenue $900 with {AWS_KEY}")
    assert done.returncode == 1 and repo.status == ""
    assert "unsourced-number" in done.stderr and done.stderr.endswith("Your text was:\nRevenue $900 with [REDACTED]\n")
    assert repo.json("add", "Revenue $900")["text"] == "Revenue $900"


def test_a_writer_is_not_blamed_for_other_uncommitted_faults(repo):
    repo.append("MEMORY.md", "- undated\n")
    assert repo.memory.add("Fine").findings == []


@pytest.mark.parametrize("shape", SHAPES)
def test_a_writer_changes_no_other_byte_and_passes_check(repo, shape):
    rng, words, memory = random.Random(shape), phrases(shape), repo.memory
    end = "\r\n" if "\r" in shape else "\n"
    repo.save(
        {"MEMORY.md": shape}
        | {name: repo.read(name).replace("\n", end) for name in ("TODO.md", "LEDGER.md", "HUMAN_DIRECTIVE.md")}
    )
    writers = [
        (
            "MEMORY.md",
            lambda text: memory.add(text, rng.choice([None, "state", "fact", "decision", "lesson", "works"])),
        ),
        ("MEMORY.md", lambda text: memory.add(f"{text}, because it failed", "killed")),
        ("MEMORY.md", memory.add),
        ("TODO.md", memory.todo_add),
        ("LEDGER.md", lambda text: memory.ledger_add("-1.50", text, "till")),
        (
            "HUMAN_DIRECTIVE.md",
            lambda text: (memory.directive_add(f"Do\n{text}", commit=False), memory.directive_ack(text)),
        ),
    ]
    for nasty in NASTY * 2:
        (path, write), phrase = rng.choice(writers), next(words)
        before = repo.read(path)
        write(f"{nasty} {phrase}")
        after = repo.read(path)
        assert is_subsequence((before.removesuffix(end) + end * bool(before)).splitlines(True), after.splitlines(True))
        assert after.count("\r\n") in (0, after.count("\n"))
        assert len(memory.blame(path, grep=phrase)) == 1 and memory.check() == []
    assert all(len(each.acks) == 1 for each in memory.directives())


def test_twenty_writers_at_once_lose_nothing(repo):
    texts = [f"Writer {letter}x was here" for letter in "abcdefghijklmnopqrst"]
    with ThreadPoolExecutor(20) as pool:
        assert [done.returncode for done in pool.map(lambda text: repo.cli("add", text), texts)] == [0] * 20
    assert sorted(each.text[11:] for each in repo.memory.blame()) == texts


def test_a_full_disk_leaves_the_old_file_whole(repo):
    repo.save(bullets(*["2026-01-01 An entry of some length, over and over"] * 100))

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = subprocess.run(["gitmemory", "add", "More"], cwd=repo.path, preexec_fn=fill, capture_output=True, text=True)
    assert done.returncode == 2 and "it is unchanged" in done.stderr and repo.status == ""


def test_a_kill_in_mid_write_leaves_the_old_file_whole(repo):
    script = "import os, gitmemory; os.fsync = lambda _: os.kill(os.getpid(), 9); gitmemory.Memory().add('Lost')"
    before = repo.read()
    assert repo.run("python", "-c", script).returncode == -9 and repo.read() == before
    repo.memory.add("Next")
    assert repo.status == "M MEMORY.md"


class TestTodo:
    def test_a_list_through_its_life(self, repo):
        repo.save({"TODO.md": "# To do\n1. [ ] Draft\n   - outline first\n2. [ ] Print\n\n## Backlog\n- [ ] Dream\n"})
        for command in (
            ["add", "Ship"],
            ["top", "ship"],
            ["done", "1"],
            ["block", "draft", "--on", "copy", "--unblocks", "owner"],
        ):
            assert repo.cli("todo", *command).returncode == 0
        assert repo.read("TODO.md") == (
            "# To do\n1. [x] Ship\n2. [ ] Draft (blocked on: copy; unblocks: owner)\n   - outline first\n3. [ ] Print\n"
            "\n## Backlog\n- [ ] Dream\n"
        )
        assert repo.json("todo")["next_action"] == "Print"
        repo.memory.todo_unblock(2)
        assert repo.memory.todo().next_action == "Draft\n  - outline first" and repo.rules() == []

    def test_a_table(self, repo):
        head = "| Task | Status |\n|---|---|\n"
        repo.save({"TODO.md": head + "| Draft | open |\n"})
        repo.memory.todo_add("Print | bind", top=True)
        repo.memory.todo_block("Draft", "copy", "owner")
        repo.memory.todo_done("Draft")
        assert repo.read("TODO.md") == head + "| Print \\| bind | open |\n| Draft | done |\n"

    def test_an_unclear_name_and_an_empty_reason(self, repo):
        repo.save({"TODO.md": "- [ ] Draft one\n- [ ] Draft two\n"})
        with pytest.raises(UsageError, match="fits 2 items"):
            repo.memory.todo_done("draft")
        with pytest.raises(Refused, match="blocked-reason"):
            repo.memory.todo_block(1, "copy", "")


LEDGERS = {
    "signed": (
        LEDGER_HEAD + "| 2026-01-01 | +$10.00 | a | order 1 |\n| 2026-02-01 | −$3.50 | b | inv 2 |\n",
        {"USD": "6.50"},
    ),
    "debit and credit": (
        "| Date | Memo | Debit (€) | Credit (€) | Balance |\n|-|-|-|-|-|\n| 2026-01-01 | a | | 1.234,50 | 1.234,50 |\n"
        "| 2026-02-01 | b | 34,50 | — | 1.200,00 |\n",
        {"EUR": "1200.00"},
    ),
    "type column": (
        "| When | Type | Amt | Currency | Note |\n|---|---|---|---|---|\n| 2026-01-01 | sale | 10 | GBP | a |\n| 2026-01-02 | fee | 4 | GBP | b |\n",
        {"GBP": "6"},
    ),
    "two tables": (
        "## Income\n| Date | Item | Amount |\n|---|---|---|\n| 2026-01-01 | a | ₹500 |\n\n"
        "**Costs**\n\n| Date | Item | Amount |\n|---|---|---|\n| 2026-01-02 | b | ₹120 |\n| **Total** | | ₹120 |\n",
        {"INR": "380"},
    ),
    "brackets and dust": (
        LEDGER_HEAD + "| 2026-01-01 | (12.00) | a | x |\n\n| 2026-01-02 | -$0.000030 | b | y |\n",
        {"USD": "-12.000030"},
    ),
    "chinese": (
        "| 日期 | 类型 | 金额 | 说明 |\n|---|---|---|---|\n| 2026-01-01 | 收入 | 30元 | 甲 |\n| 2026-01-02 | 支出 | 8元 | 乙 |\n",
        {"CNY": "22"},
    ),
    "log lines": (
        "# Log\n2026-01-01 +2,100 sats zap (source: wallet)\n2026-01-02 -100 sats relay fee\n",
        {"sats": "2000"},
    ),
    "newest first": (
        "| Date | Amount | Balance | Note |\n|---|---|---|---|\n| 2026-01-02 | -$1 | $4 | b |\n| 2026-01-01 | $5 | $5 | a |\n",
        {"USD": "4"},
    ),
    "stated balance": (LEDGER_HEAD + "| 2026-01-01 | +5.00 USD | a | x |\n\n**Balance:** 5.00 USD\n", {"USD": "5.00"}),
}


class TestLedger:
    @pytest.mark.parametrize("shape", LEDGERS)
    def test_every_shape_is_summed_and_written_to(self, repo, shape):
        text, balances = LEDGERS[shape]
        repo.save({"LEDGER.md": text})
        assert repo.json("ledger")["balances"] == balances
        ((currency, balance),) = balances.items()
        repo.memory.ledger_add("+7", "Planner sale", "order g_9")
        repo.memory.ledger_add("-2", "Postage", "receipt r_3")
        assert repo.memory.ledger().balances == {currency: Decimal(balance) + 5}
        repo.memory.ledger_reverse("g_9", "refunded")
        assert repo.memory.ledger().balances == {currency: Decimal(balance) - 2} and repo.rules() == []
        assert "Balance:** 5" not in repo.read("LEDGER.md")

    def test_months_currencies_and_a_row_that_cannot_be_read(self, repo):
        rows = ["2026-01-01 | +0.10 USD", "2026-01-09 | +0.20 USD", "2026-02-01 | -1 EUR", "2026-02-02 | about five"]
        repo.save({"LEDGER.md": LEDGER_HEAD + "".join(f"| {row} | a | till |\n" for row in rows)})
        assert repo.json("ledger")["months"] == {"2026-01": {"USD": "0.30"}, "2026-02": {"EUR": "-1"}}
        done = repo.cli("ledger")
        assert done.returncode == 1 and 'line 8: the amount "about five"' in done.stdout
        assert "several currencies" in repo.cli("ledger", "add", "-5", "x", "--source", "till").stderr

    def test_one_transaction_is_booked_once_and_needs_a_source(self, repo):
        repo.memory.ledger_add("7", "Sale", "order g_9")
        for source, rule in (("order g_9", "ledger-row"), ("", "unsourced-number")):
            with pytest.raises(Refused, match=rule):
                repo.memory.ledger_add("7.00", "Sale again", source)


def test_a_directive_is_committed_alone_and_disturbs_no_other_work(repo):
    repo.memory.directive_add("Be brief.")
    repo.memory.directive_ack("I will")
    repo.memory.add("Staged work")
    repo.git("add", "MEMORY.md")
    repo.write("new.txt", "x")
    before = repo.status
    assert repo.cli("directive", "add", stdin="No ads.\n\nMemory-Waive: x y\n$(touch pwned)").returncode == 0
    assert repo.status == before and repo.git("show", "--name-only", "--format=%(trailers)") == "HUMAN_DIRECTIVE.md"
    assert "I will" not in repo.git("show", "HEAD:HUMAN_DIRECTIVE.md")
    assert [(each.acks != [], each.confirmed) for each in repo.memory.directives()] == [(True, True), (False, True)]
    assert repo.commit().returncode == 0 and repo.memory.audit() == []


def test_quarantine_moves_and_disarms_and_never_overwrites(repo):
    for place in ("quarantine/bin/x.sh", "quarantine/bin/x.sh.2"):
        repo.write("bin/x.sh", place)
        (repo.path / "bin/x.sh").chmod(0o755)
        assert repo.memory.quarantine("bin/x.sh") == repo.read(place) == place
        assert (repo.path / place).stat().st_mode & 0o111 == 0
    assert [repo.cli("quarantine", path).returncode for path in ("MEMORY.md", "../x", ".git/config", ".", "gone")] == [
        2
    ] * 5


def test_who_unblocks_an_item_is_masked_like_its_other_fields(repo):
    repo.save({"TODO.md": f"- [ ] Deploy (blocked on: access; unblocks: {AWS_KEY})\n"})
    assert repo.json("todo")["items"][0]["unblocks"] == "[REDACTED]"
