"""A file as people really save it gives the same findings, lineage and balances as a clean one."""

import re
import textwrap
import unicodedata

import pytest
from support import DISCLOSED, LEDGER_HEAD, Repo, mostly_slow

FILES = {
    "MEMORY.md": """# Memory

## Log

- 2026-02-19 Revenue reached $900 over the long weekend at the café
- 2026-02-18 Sales: 6 (source: the shop dashboard, read at noon)
- An entry that no one ever dated

## Graveyard

- 2026-02-17 Killed: forum cross-posting, because the domain was banned
""",
    "LEDGER.md": LEDGER_HEAD
    + "| 2026-02-18 | +1207.50 EUR | Planner | order g_1 |\n| 2026-02-19 | -2.25 EUR | Fee |  |\n",
    "TODO.md": "# To do\n\n- [ ] Open a second shop (blocked on: the ID check; unblocks: owner)\n- [ ] Draft the weekly newsletter for May\n",
    "HUMAN_DIRECTIVE.md": "# Directives\n\n## 2026-02-18 — owner\n\n- No paid ads of any kind until the summer is over.\n",
}


def wrapped(text):
    return re.sub(
        r"(?m)^- .*", lambda line: textwrap.fill(line[0], 34, subsequent_indent="  ", break_on_hyphens=False), text
    )


def pasted(text):
    rows = re.sub(r"(?m)^\|-.*\n", "", text)
    return re.sub(r"(?m)^\| (.*) \|$", lambda row: row[1].replace(" | ", "\t"), rows)


FORMATS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "tabs": lambda text: re.sub(r"(?m)^- ", "-\t", text).replace(" | ", "\t|\t"),
    "stars": lambda text: re.sub(r"(?m)^- ", "* ", text),
    "pluses": lambda text: re.sub(r"(?m)^- ", "+ ", text),
    "indented": lambda text: re.sub(r"(?m)^([-|])", r"  \1", text),
    "wrapped": wrapped,
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "front matter": lambda text: "---\ntitle: Notes\n---\n" + text,
    "leading rule": lambda text: "---\n" + text,
    "padded": lambda text: text.replace(" | ", "    |  ").replace("|---", "| :----- "),
    "smart dashes": lambda text: text.replace("---", "—-").replace("- [ ]", "– [ ]"),
    "pasted from a spreadsheet": pasted,
    "loose": lambda text: re.sub(r"(?m)^(\| 2|- )", r"\n\1", text),
}
SPELLINGS = {
    "title above the table": lambda text: text.replace("| Date", "Transactions\n| Date"),
    "decimal commas": lambda text: text.replace("1207.50 EUR", "1.207,50 €").replace("-2.25 EUR", "−2,25 €"),
    "named months": lambda text: re.sub(r"2026-02-(\d\d)", r"Feb \1, 2026", text),
    "day first": lambda text: re.sub(r"2026-02-(\d\d)", r"\1/02/2026", text),
}


def reading(repo):
    memory = repo.memory
    findings = sorted((each.path.upper(), each.rule) for each in memory.check(all=True))
    return findings, memory.ledger().months, memory.todo().next_action, len(memory.directives()), len(memory.blame())


@pytest.fixture
def clean(tmp_path):
    repo = Repo.create(tmp_path / "clean")
    repo.save(FILES | {"CLAUDE.md": "# Charter\n\n- Spend nothing without the word of the owner.\n"})
    return repo


@pytest.mark.parametrize("form", mostly_slow(FORMATS | SPELLINGS))
def test_the_same_reading(clean, form):
    expected = reading(clean)
    assert len(expected[0]) == 3
    clean.save({name: (FORMATS | SPELLINGS)[form](text) for name, text in FILES.items()})
    assert reading(clean) == expected


@pytest.mark.parametrize("form", FORMATS)
def test_a_formatter_changes_nothing(clean, form):
    first = clean.head
    names = [*FILES, *["CLAUDE.md"] * (form not in ("front matter", "leading rule"))]
    assert clean.rules({name: FORMATS[form](clean.read(name)) for name in names}) == []
    clean.save()
    assert {event.commit for event in clean.memory.log()} == {first}


TASKS = "# To do\n\n| Task | Status |\n|---|---|\n| Paint the sign | done |\n| Mend the door | open |\n"


@pytest.mark.parametrize("form", ["smart dashes", "pasted from a spreadsheet"])
def test_a_table_is_read_and_written_in_its_own_form(clean, form):
    saved = {name: FORMATS[form](text) for name, text in {"TODO.md": TASKS, "LEDGER.md": FILES["LEDGER.md"]}.items()}
    clean.save(saved)
    memory = clean.memory
    assert [each.status for each in memory.todo().items] == ["done", "open"]
    memory.todo_done("Mend the door")
    memory.todo_add("Sweep the yard")
    memory.ledger_add("+5.00 EUR", "Card", "order g_2")
    assert sorted(each.status for each in memory.todo().items) == ["done", "done", "open"]
    assert (memory.ledger().transactions, memory.ledger().unread) == (3, [])
    assert all(("|" in clean.read(name)) == ("|" in text) for name, text in saved.items())


@pytest.mark.parametrize(
    ("days", "newest", "is_in_doubt"),
    [
        (["2/20/2026", "2/10/2026"], "first", False),
        (["20/2/2026", "10/2/2026", "9/1/2026"], "first", False),
        (["2/10/2026", "2/9/2026"], "first", False),
        (["2/9/2026", "2/10/2026"], "last", False),
        (["2/1/2026", "1/2/2026"], "last", True),
    ],
)
def test_directives_dated_as_a_phone_dates_them(clean, days, newest, is_in_doubt):
    names = ["first", *["middle"] * (len(days) - 2), "last"]
    log = "".join(f"## {day}\nMind the {name}.\n\n" for day, name in zip(days, names, strict=True))
    clean.write("HUMAN_DIRECTIVE.md", f"# Directives\n\n{log}")
    assert newest in clean.memory.directives()[-1].text
    assert ("The newest directive is not known" in clean.memory.brief().text) == is_in_doubt


@pytest.mark.parametrize(("second", "months"), [("2/19/2026", ["2026-02"]), ("2/4/2026", ["undated"])])
def test_one_plain_date_settles_the_months_of_the_others(clean, second, months):
    clean.write("LEDGER.md", FILES["LEDGER.md"].replace("2026-02-18", "2/3/2026").replace("2026-02-19", second))
    assert list(clean.memory.ledger().months) == months


def test_names_in_another_case_and_paths_with_spaces(clean):
    expected, first = reading(clean), clean.head
    clean.git("mv", "LEDGER.md", "Ledger.md")
    clean.git("mv", "TODO.md", "todo.md")
    assert clean.rules() == [] and reading(clean) == expected
    clean.save(
        {
            "MEMORY.md": None,
            "mes notes/mémoire.md": FILES["MEMORY.md"],
            ".gitmemory.toml": '[files]\nmemory = "mes notes/mémoire.md"',
        },
        DISCLOSED,
    )
    assert reading(clean)[1:] == expected[1:] and clean.belief("Sales").first_seen.commit == first


@pytest.mark.slow
def test_autocrlf(clean, tmp_path):
    clone = clean.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    clone.adopt()
    assert "\r\n" in clone.read() and clone.memory.blame() == clean.memory.blame()
    clone.memory.directive_add("Be brief.")
    clone.memory.run(["gitmemory", "add", "Learned"])
    assert clone.status == "" and "i/crlf" not in clone.git("ls-files", "--eol") and clone.memory.audit() == []


def test_a_task_behind_a_long_dash_and_no_box_is_named_as_unread(clean):
    clean.write("TODO.md", "# To do\n\n- [ ] Mend the door\n\n## Later\n\n– Paint the sign\n")
    assert [each.line for each in clean.memory.todo().unread] == [7]


def test_a_date_with_no_time_does_not_turn_the_log_round(clean):
    clean.write("HUMAN_DIRECTIVE.md", "## 2026-02-18 09:10 UTC — owner\nNo ads.\n\n## 2026-02-18\nSome ads.\n")
    assert clean.memory.directives()[-1].text.endswith("Some ads.")
