"""A writer changes the entry that it was asked to, and nothing else."""

import random
import re

import pytest
from support import LEDGER_HEAD, bullets, days_ago, mostly_slow, phrases

from gitmemory import FileError
from gitmemory.core.check.edit_guard import Edit, require_only_intended_changes
from gitmemory.core.formats.memory import MEMORY

SHOP = (
    "# Memory\n## Facts\n- 2026-05-04 Shop: open\n  - The key is under the mat\n<!-- a remark -->\n- 2026-05-03 Ink\n"
)


@pytest.mark.parametrize(
    ("was", "becomes"),
    [("  - The key is under the mat\n", ""), ("<!-- a remark -->\n", ""), ("Ink", "Ink "), ("## Facts", "## Log")],
)
def test_the_guard_refuses_any_other_difference(was, becomes):
    grown = SHOP + "- 2026-05-02 Paper\n"
    require_only_intended_changes("MEMORY.md", MEMORY.read(SHOP), Edit(MEMORY.read(grown)))
    with pytest.raises(FileError, match="nothing was written"):
        require_only_intended_changes("MEMORY.md", MEMORY.read(SHOP), Edit(MEMORY.read(grown.replace(was, becomes))))


class Mess:
    """Seeded files in which entries of many forms stand among text that is no entry."""

    def __init__(self, seed):
        self.rng, self._phrases = random.Random(seed), phrases(seed)
        self.ending = self.rng.choice(["\n", "\r\n"])

    @property
    def words(self):
        return next(self._phrases)

    def saved(self, text):
        text = self.rng.choice(["", "\ufeff"]) + text
        return self.rng.choice([text, text.rstrip("\n")]).replace("\n", self.ending)

    def clutter(self):
        forms = ["", "", "\n<!-- {} -->\n", "\n```\n- {}\n```\n", "\n> {}\n", "\n---\n", "\n{}.\n"]
        return self.rng.choice(forms).format(self.words) + "\n"

    def items(self, openings):
        marker = self.rng.choice(["- ", "* ", "+ ", "-   ", "{}. ", "{}) "])
        tails = ["", "", "  ", " <!-- {} -->", "\n    {}", "\n    - {}", "\n    - blocked {0}\n        - {0} too"]
        return "".join(
            f"{marker.format(number)}{opening} {self.words}{self.rng.choice(tails).format(self.words)}\n"
            for number, opening in enumerate(openings, 1)
        )

    def days(self, count):
        return sorted((days_ago(day) for day in self.rng.sample(range(2, 90), count)), reverse=self.rng.random() < 0.5)

    def memory(self):
        first, second = self.days(2)
        sections = [f"## State\n{self.items([f'{first} Shop: target', f'{second} Ink:'])}"]
        sections += [f"## {title}\n{self.items(self.days(3))}" for title in ("Facts", "Log", "Suppliers")]
        return "# Memory\n" + "".join(each + self.clutter() for each in self.rng.sample(sections, 4))

    def todo(self):
        tasks = self.items(self.rng.sample(["[ ] target", "[ ] Order", "[x] Pack", "[ ] Post"], 4))
        others = [f"After each sale:\n\n{self.items(['Wrap', 'Weigh'])}", f"## Later\n{self.items(['[ ] Paint'])}"]
        return f"# To do\n{self.clutter()}## Now\n{tasks}{self.clutter()}{self.rng.choice(others)}"

    def ledger(self):
        head, row = self.rng.choice(
            [
                (LEDGER_HEAD, "| {} |  +5.00 USD | {} | order p_{} |\n"),
                ("Date | In | Out | What | Source\n-|-|-|-|-\n", "{} | $5.00 | | {} | order p_{}\n"),
                ("# Ledger\n", "* {} +5.00 USD {} (source: order p_{})\n"),
            ]
        )
        names = ["target", self.words, self.words]
        return head + "".join(map(row.format, self.days(3), names, range(3))) + self.clutter()

    def directives(self):
        form = self.rng.choice(["## {} — owner\n{}\n\n", "### {}\n\n* {}\n", "- {} {}\n"])
        said = "".join(map(form.format, self.days(3), ["target", self.words, self.words]))
        return f"# Directives\n\nThis file is the owner's.\n\n{said}"


def target_in(memory):
    return next(each for each in memory.todo().items if "target" in each.item)


def reconfirm(memory):
    memory.reconfirm(memory.blame(grep="target")[0].id, "fresh look at the door")


def block_and_unblock(memory):
    memory.todo_block("target", "fresh stock", "owner")
    assert target_in(memory).status == "blocked"
    memory.todo_unblock("target")


def import_facts(memory, folder):
    (folder / "facts.yaml").write_text("glue: fresh\n")
    memory.import_file(folder / "facts.yaml")


def believes(memory):
    return len(memory.blame(grep="fresh")) == 1


# The file, how it is made, whether the entry "target" may change, the write, and what must then be read back.
WRITERS = {
    "add": ("MEMORY.md", Mess.memory, False, lambda m, _: m.add("fresh glue"), believes),
    "add a fact": ("MEMORY.md", Mess.memory, False, lambda m, _: m.add("fresh glue", kind="fact"), believes),
    "add --key": ("MEMORY.md", Mess.memory, True, lambda m, _: m.add("fresh", key="Shop"), believes),
    "reconfirm": ("MEMORY.md", Mess.memory, True, lambda m, _: reconfirm(m), believes),
    "import": ("MEMORY.md", Mess.memory, False, import_facts, believes),
    "todo add": (
        "TODO.md",
        Mess.todo,
        False,
        lambda m, _: m.todo_add("fresh"),
        lambda m: m.todo().items[4].item == "fresh",
    ),
    "todo add --top": (
        "TODO.md",
        Mess.todo,
        False,
        lambda m, _: m.todo_add("fresh", top=True),
        lambda m: m.todo().next_action == "fresh",
    ),
    "todo done": (
        "TODO.md",
        Mess.todo,
        True,
        lambda m, _: m.todo_done("target"),
        lambda m: target_in(m).status == "done",
    ),
    "todo top": (
        "TODO.md",
        Mess.todo,
        True,
        lambda m, _: m.todo_top("target"),
        lambda m: "target" in m.todo().next_action,
    ),
    "todo block": (
        "TODO.md",
        Mess.todo,
        True,
        lambda m, _: block_and_unblock(m),
        lambda m: target_in(m).status == "open",
    ),
    "ledger add": (
        "LEDGER.md",
        Mess.ledger,
        False,
        lambda m, _: m.ledger_add("-2.50 USD", "fresh", "invoice 88"),
        lambda m: m.ledger().balances == {"USD": 12.5},
    ),
    "ledger reverse": (
        "LEDGER.md",
        Mess.ledger,
        False,
        lambda m, _: m.ledger_reverse("target"),
        lambda m: m.ledger().balances == {"USD": 10},
    ),
    "directive add": (
        "HUMAN_DIRECTIVE.md",
        Mess.directives,
        False,
        lambda m, _: m.directive_add("fresh", commit=False),
        lambda m: m.directives()[-1].text.endswith("fresh"),
    ),
    "directive ack": (
        "HUMAN_DIRECTIVE.md",
        Mess.directives,
        False,
        lambda m, _: m.directive_ack("fresh", "target"),
        lambda m: ["target" in each.text for each in m.directives() if each.acks] == [True],
    ),
}


def lines_of(text):
    """A list's own numbers may change."""
    return [re.sub(r"^\d(?=[.)] )", "", line) for line in re.split(r"\r?\n", text) if line]


def is_within(part, whole):
    rest = iter(whole)
    return all(line in rest for line in part)


@pytest.mark.parametrize("name", mostly_slow(WRITERS))
def test_every_writer_keeps_all_else_in_a_messy_file_and_is_read_back(repo, tmp_path, name):
    path, make, changes_target, write, is_read_back = WRITERS[name]
    for seed in range(12):
        mess = Mess(seed)
        repo.save({path: (before := mess.saved(make(mess)))})
        write(repo.memory, tmp_path)
        after = repo.read(path)
        own = re.search(r"(?m)^.*target.*\n(?: +\w.*\n)?", before)[0] if changes_target else ""
        nested = re.search(r"(?m)target.*\n((?: .*\n)*)", before)[1].replace(own.partition("\n")[2], "") if own else ""
        assert is_within(lines_of(before.replace(own + nested, "")), lines_of(after)), (seed, before, after)
        assert is_within(lines_of(nested), lines_of(after)), (seed, before, after)
        assert is_read_back(repo.memory), (seed, before, after)
        assert after.count("\n") == after.count(mess.ending) and ("\r" in after) == ("\r" in before)


@pytest.mark.parametrize("seed", mostly_slow(range(6)))
def test_compact_and_restore_keep_all_else_in_a_messy_file(repo, seed):
    mess = Mess(seed)
    log = bullets(*(f"{days_ago(day)} {mess.words}" for day in range(100, 130)))
    repo.configure("[caps.memory]\nlines = 60")
    repo.save(before := mess.saved(re.sub(r"## Log\n", "## Rules\n", mess.memory()) + f"## Log\n{log}"))
    assert repo.memory.compact().dropped
    after, comments = re.subn(r"<!-- gitmemory .*", "", repo.read())
    assert comments == 1
    assert after.partition("## Log")[0] == before.partition("## Log")[0]
    assert is_within(lines_of(after), lines_of(before))
    repo.save()
    gone = next(each for each in repo.memory.log() if each.event == "removed")
    repo.configure("")
    repo.memory.restore(gone.id)
    assert is_within(lines_of(after), lines_of(repo.read())) and repo.belief(gone.text[-20:]).id == gone.id
