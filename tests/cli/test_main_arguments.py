"""No accident of form gets round a rule, and an argument means what it says or is refused."""

import pytest
from support import AWS_KEY, TODAY, Repo, days_ago

from gitmemory import GitMemoryError

FACTS = "# Memory\n## Facts\n"


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Posters brought in $400 last week, as follows:", ["undated-entry", "unsourced-number"]),
        ("Things to keep in mind:", []),
        (f"- The lease is valid through {days_ago(-1)}", ["undated-entry"]),
        (f"- Send the form by the end of {TODAY}", ["undated-entry"]),
        (f"- Sent the form on {TODAY}", []),
    ],
)
def test_a_colon_or_a_deadline_excuses_nothing(repo, text, rules):
    repo.save(FACTS)
    assert repo.rules(f"{FACTS}{text}\n") == rules


def test_last_years_date_on_the_newest_entry_is_told(repo):
    old = f"- {days_ago(2)} Framed the prints\n- {days_ago(3)} Ordered ink\n"
    repo.save(f"## Log\n{old}")
    assert "bad-date" in repo.rules(f"## Log\n- {days_ago(365)} Swept the yard\n{old}")


@pytest.mark.parametrize("how", ["still valid", "checked again today", "no change", "my notes"])
def test_a_reconfirmation_must_name_what_was_looked_at(repo, how):
    repo.save(text := f"{FACTS}- 2026-01-05 The side door locks\n")
    with pytest.raises(GitMemoryError):
        repo.memory.reconfirm(repo.belief("door").id, how)
    assert repo.read() == text
    assert "redated-entry" in repo.rules(text.replace("locks", f"locks (reconfirmed: {TODAY}, {how})"))


def test_a_new_date_does_not_hide_a_dropped_caveat(repo):
    repo.save(f"{FACTS}- 2026-01-05 Matte paper probably sells better than gloss (unconfirmed)\n")
    assert "lost-caveat" in repo.rules(f"{FACTS}- {TODAY} Matte paper sells better than gloss (source: my notes)\n")


@pytest.mark.parametrize(
    ("span", "is_listed"), [("1 month", True), ("3 weeks", True), ("1y", True), ("2 days", False), ("9m", False)]
)
def test_a_span_is_read_by_its_unit(plain, span, is_listed):
    plain.save("- 2026-01-05 The side door locks\n", day=days_ago(12))
    assert bool(plain.memory.log(since=span)) == is_listed


@pytest.mark.parametrize(
    "arguments",
    [
        ["log", "--since", "2 moons"],
        ["search", "door", "--limti", "2"],
        ["search", "door", "-n"],
        ["add", "--knd=fact"],
        ["todo", "add", "--tpo"],
        ["ledger", "add", "-5.00 USD", "--sorce"],
    ],
)
def test_an_argument_that_means_nothing_is_refused(repo, arguments):
    assert repo.cli(*arguments).returncode == 2
    assert repo.status == ""


def test_text_may_look_like_a_flag_after_two_dashes(repo):
    repo.memory.add("Never pass --force to the printer")
    assert "printer" in repo.cli("search", "--", "--force").stdout


def test_a_second_folder_is_inside_the_first(repo, tmp_path):
    inner = Repo.create(tmp_path / "outer" / "agent").adopt()
    assert repo.cli("-C", "outer", "-C", "agent", "add", "The side door locks", cwd="..").returncode == 0
    assert "side door" in inner.read() and repo.status == ""


def test_an_import_keeps_and_names_a_date_that_it_cannot_read(repo, tmp_path):
    (tmp_path / "facts.json").write_text('{"recentDecisions": [{"time": "05/06/2026", "d": "Close on Mondays"}]}')
    assert repo.memory.import_file(tmp_path / "facts.json").unread_dates == ["05/06/2026"]
    assert '"05/06/2026" names no single day' in repo.read()


@pytest.mark.parametrize(("name", "text"), [("a.yaml", ""), ("a.json", "{}"), ("a.json", '{"goals": []}')])
def test_an_empty_import_is_refused(repo, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert repo.cli("import", str(tmp_path / name)).returncode == 2


@pytest.mark.parametrize(
    "script",
    [
        '#!/usr/bin/env python3\nimport sys\nsys.exit(__file__.endswith("/pre-commit") and "the old hook ran")\n',
        '#!/bin/bash\n[[ ${BASH_SOURCE[0]} != */pre-commit ]] || { . "${BASH_SOURCE[0]%/*}/words"; exit 1; }\n',
    ],
)
def test_a_hook_that_reads_its_own_name_still_does_its_job(plain, script):
    plain.write(".git/hooks/words", "echo the old hook ran\n")
    plain.write(".git/hooks/pre-commit", script)
    (plain.path / ".git/hooks/pre-commit").chmod(0o755)
    plain.adopt()
    plain.write("work.txt", "work")
    done = plain.commit()
    assert done.returncode == 1 and "the old hook ran" in done.stderr
    assert not list((plain.path / ".git").glob("hooks.*"))


def test_no_field_of_any_format_shows_a_secret(repo):
    files = {
        "MEMORY.md": f"## About {AWS_KEY}\n- 2026-05-04 {AWS_KEY}: {'a long way round ' * 4}{AWS_KEY} door\n",
        "TODO.md": f"- [ ] Ship (blocked on: {AWS_KEY}; unblocks: {AWS_KEY})\n\nKey:\n- {AWS_KEY}\n",
        "LEDGER.md": f"| Date | Amount | Currency |\n|---|---|---|\n| 2026-05-04 | +5 | {AWS_KEY} |\n",
        "HUMAN_DIRECTIVE.md": f"## 2026-05-04 — {AWS_KEY}\nUse it.\n> ack: {AWS_KEY}\n",
    }
    repo.save(files, message=AWS_KEY)
    for command in ("brief", "todo", "ledger", "directive", "blame", "log", "audit", "check --all", "search door"):
        for form in ("text", "json"):
            done = repo.cli(*command.split(), "--format", form)
            assert done.stdout and AWS_KEY[4:12] not in done.stdout + done.stderr, (command, form)
    assert AWS_KEY[4:12] not in repo.memory.report()
