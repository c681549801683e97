"""The warning that a change loses entries: when it speaks, when it does not, and that its command works."""

import re

import pytest
from rule_cases import check_edit, dated, findings_of, reported_lines, rules_fired
from support import TODAY, bullets, days_ago, mostly_slow

FACTS = [
    "2026-05-06 The crème paper comes from Besançon",
    "2026-05-05 Parcels leave at noon",
    "2026-05-04 The wide printer needs a warm room",
    "2026-05-03 Returns go to the side door",
    "2026-05-02 Frames are cut by the neighbour",
    "2026-05-01 The landlord visits in autumn",
]
MEMORY = "# Memory\n## Facts\n" + bullets(*FACTS)
TODO = "# To do\n- [ ] Order ink\n- [ ] Frame the prints\n- [ ] Sweep the yard\n"
PARCELS, PRINTER = (f"- {each}\n" for each in FACTS[1:3])
# The file as it becomes, and words of an entry that is lost.
LOSSES = {
    "deleted": ("MEMORY.md", MEMORY.replace(PARCELS, ""), "Parcels leave"),
    "a placeholder": ("MEMORY.md", MEMORY.replace(PARCELS + PRINTER, "<!-- as before -->\n"), "wide printer"),
    "emptied": ("MEMORY.md", "", "Parcels leave"),
    "a wrong code page": ("MEMORY.md", MEMORY.encode().decode("mac_roman"), "paper comes from Besançon"),
    "question marks": ("MEMORY.md", MEMORY.encode("ascii", "replace").decode(), "paper comes from Besançon"),
    "run together": ("MEMORY.md", MEMORY.replace(PARCELS, PARCELS.rstrip()), "wide printer"),
    "fenced": ("MEMORY.md", MEMORY.replace(PARCELS, f"```\n{PARCELS}```\n"), "Parcels leave"),
    "an open item": ("TODO.md", TODO.replace("- [ ] Frame the prints\n", ""), "Frame the prints"),
    "line numbers": (
        "TODO.md",
        "".join(f"{at}| {line}" for at, line in enumerate(TODO.splitlines(True), 1)),
        "Order ink",
    ),
    "written-out line ends": ("TODO.md", TODO.replace("ink\n", "ink\\n"), "Frame the prints"),
}
NO_LOSSES = {
    "moved": {"MEMORY.md": MEMORY.replace(PARCELS, "") + f"## Post\n{PARCELS}"},
    "archived": {"MEMORY.md": MEMORY.replace(PARCELS, ""), "archive.md": PARCELS},
    "reworded": {"MEMORY.md": MEMORY.replace("Parcels leave at noon", "All parcels go out at noon")},
    "merged": {
        "MEMORY.md": MEMORY.replace(PRINTER, "").replace("noon", "noon, and the wide printer needs a warm room")
    },
    "ticked": {"TODO.md": TODO.replace("[ ] Order", "[x] Order")},
    "finished and logged": {
        "TODO.md": TODO.replace("- [ ] Frame the prints\n", ""),
        "MEMORY.md": f"{MEMORY}## Log\n- {TODAY} Framed the prints\n",
    },
}
SHORT_FACTS = [
    "Covers are matte",
    "The owner is in Porto",
    "Ink is dear",
    "Post goes daily",
    "Boxes are brown",
    "Mugs chip",
]
KILLED = "2026-02-01 Killed: paid ads, because no one bought"


def test_a_dropped_post_mortem_is_named():
    kept = bullets("2026-03-01 All is well")
    before = kept + bullets("2026-02-01 Killed: ads, because no one bought")
    assert rules_fired(before, kept) == ["mass-deletion"]


@pytest.fixture
def shop(repo):
    repo.save({"MEMORY.md": MEMORY, "TODO.md": TODO})
    return repo


@pytest.mark.parametrize("name", mostly_slow(LOSSES))
def test_a_loss_is_named_and_its_command_works_after_the_commit(shop, name):
    path, text, words = LOSSES[name]
    before = shop.read(path)
    shop.write(path, text)
    (told,) = [each for each in shop.memory.check() if each.rule == "mass-deletion" and "loses" in each.message]
    assert words in told.message and told.level == "warning"
    shop.save()
    done = shop.run("sh", "-c", re.search(r"`(git.*?)`", told.help)[1])
    assert done.returncode == 0, done.stderr
    assert shop.read(path).replace("<!-- as before -->\n", "") == before


LOGS = (
    "# Memory\n## Recent sales\n"
    + bullets("2026-05-09 Sold the harbour print", "2026-05-08 Posted a map to Lyon")
    + "## Recent repairs\n"
    + bullets("2026-03-02 Oiled the press", "2026-03-01 Changed the blade")
    + "## Lessons\n"
    + bullets("Damp paper curls", "Cheap glue yellows", "~~Ask the bank about a loan~~")
)


@pytest.mark.parametrize(
    ("gone", "is_lost"),
    [("Posted a map", False), ("Ask the bank", False), ("Oiled the press", True), ("Damp paper", True)],
)
def test_only_the_old_end_of_a_log_makes_room_for_a_new_entry(gone, is_lost):
    kept = "".join(line for line in LOGS.splitlines(True) if gone not in line)
    after = kept.replace("sales\n", f"sales\n- {TODAY} Wrapped an atlas\n")
    told = [each.message for each in check_edit(LOGS, after) if each.rule == "mass-deletion"]
    assert [gone in message for message in told] == [True] * is_lost


@pytest.mark.parametrize(
    ("heading", "kept", "is_lost"),
    [("Printed", [0, 1, 2], False), ("Printed", [1, 2], True), ("Printed", [0], True), ("Decisions", [0, 1, 2], True)],
)
def test_a_dated_table_may_keep_only_its_latest_rows(heading, kept, is_lost):
    works = ("Harbour poster", "Wedding cards", "Town map", "Bakery labels", "Choir programme")
    rows = [f"| {work} | {days_ago(age)} |\n" for age, work in enumerate(works)]
    head = f"# Memory\n## {heading}\n| Work | Date |\n|---|---|\n"
    after = head + "".join(rows[at] for at in kept)
    assert any(each.rule == "mass-deletion" for each in check_edit(head + "".join(rows[1:]), after)) == is_lost


def test_the_command_keeps_what_was_written_since(shop):
    shop.write("MEMORY.md", MEMORY.replace(PARCELS, ""))
    command = re.search(r"`(gitmemory .*?)`", shop.commit().stderr)[1]
    shop.memory.add("Glue dries overnight", kind="fact")
    assert shop.run("sh", "-c", command).returncode == 0
    assert PARCELS in shop.read() and "Glue dries overnight" in shop.read()


@pytest.mark.parametrize("name", NO_LOSSES)
def test_what_lives_on_is_not_lost(name):
    assert "mass-deletion" not in rules_fired({"MEMORY.md": MEMORY, "TODO.md": TODO}, NO_LOSSES[name])


def test_what_compact_takes_is_not_lost(repo):
    repo.configure("[caps.memory]\nlines = 20")
    repo.save(
        "## Log\n" + bullets(*(f"{days_ago(day)} Packed for {'abcdefghijklmnopqrs'[day] * 5}" for day in range(19)))
    )
    assert repo.memory.compact().dropped
    assert repo.rules() == []


def test_a_days_note_that_is_written_over_is_a_loss(plain):
    note = f"memory/{TODAY}.md"
    plain.write("MEMORY.md", MEMORY)
    plain.write(note, bullets("Met the framer", "The van broke down", "Sold out of blue"))
    plain.adopt()
    assert plain.rules({note: bullets("Met the framer", "Sold out of blue")}) == []
    assert plain.rules({note: bullets("Nothing to report")}) == ["mass-deletion"]


def test_entries_that_are_written_again_are_told():
    assert "written-twice" in rules_fired(MEMORY, MEMORY + "## Facts\n" + PARCELS + PRINTER)
    assert "written-twice" not in rules_fired(MEMORY, MEMORY + PARCELS)


ESCAPED = r'save("# Shopping\n\n- two loaves")'


@pytest.mark.parametrize(
    ("form", "is_code"),
    [
        ("```python\n{}\n```\n", True),
        ("~~~\r\n{}\r\n~~~\r\n", True),
        ("- To save:\n  ```\n  x = `date`; {}\n  ```\n", True),
        ("To save:\n\n    {}\n", True),
        ("- To save, call ``{}``\n", True),
        ("- The list is saved <!-- {} -->\n", True),
        ("---\nsample: {}\n---\n", True),
        ("```\ncode\n```\n- To save: {}\n", False),
        ("- To save:\n    - {}\n", False),
        ("- To save: {} <!-- as before -->\n", False),
    ],
)
def test_a_written_out_line_end_is_no_damage_in_code(form, is_code):
    assert ("mass-deletion" in rules_fired(None, form.format(ESCAPED))) is not is_code


class TestMassDeletion:
    @pytest.mark.parametrize(("had", "kept"), [(3, 1), (4, 2), (4, 1), (5, 4), (1, 0)])
    def test_any_number_is_told(self, had, kept):
        (finding,) = findings_of("mass-deletion", dated(*SHORT_FACTS[:had]), dated(*SHORT_FACTS[:kept]))
        assert finding.line == 1 and f"loses {had - kept} of the {had} " in finding.message

    @pytest.mark.parametrize(("reworded", "faulted"), [(1, [1]), (3, [1]), (4, [])])
    def test_reworded_entries_are_not_gone(self, reworded, faulted):
        after = dated(*(f"{fact} now" for fact in SHORT_FACTS[:reworded]))
        assert reported_lines("mass-deletion", dated(*SHORT_FACTS[:4]), after) == faulted

    @pytest.mark.parametrize(("box", "faulted"), [("x", []), (" ", [1])])
    def test_done_items_may_be_cleared(self, box, faulted):
        before = bullets("[ ] Ship", *(f"[{box}] {fact}" for fact in SHORT_FACTS))
        assert reported_lines("mass-deletion", before, bullets("[ ] Ship"), "TODO.md") == faulted

    def test_cleared_items_do_not_count_against_the_open_ones(self):
        left = bullets("[ ] Draft", "[ ] Print", "[ ] Bind", "[ ] Ship")
        assert (
            reported_lines("mass-deletion", left + bullets(*(f"[x] {fact}" for fact in SHORT_FACTS)), left, "TODO.md")
            == []
        )

    def test_entries_may_move_to_another_of_the_files(self):
        before = {"TODO.md": dated(*SHORT_FACTS)}
        assert rules_fired(before, {"TODO.md": dated(SHORT_FACTS[0]), "MEMORY.md": dated(*SHORT_FACTS[1:])}) == []

    @pytest.mark.parametrize("end", ["Ink is", "Ink is dear", "Ink is dear\n", "Ink is dea"])
    def test_a_file_that_is_cut_off_loses_the_rest(self, end):
        whole = dated(*SHORT_FACTS[:4])
        (finding,) = findings_of("mass-deletion", whole, whole.partition(end)[0] + end)
        assert finding.line == 1 and SHORT_FACTS[3] in finding.message

    def test_each_file_is_judged_and_its_losses_are_named(self):
        before = {"MEMORY.md": dated(*SHORT_FACTS) + bullets(KILLED), "TODO.md": "- [ ] Ship\n"}
        after = {"MEMORY.md": dated(*SHORT_FACTS[1:]), "TODO.md": ""}
        memory, todo = (each.message for each in check_edit(before, after))
        assert SHORT_FACTS[0] in memory and "Killed: paid ads" in memory and "Ship" in todo

    @pytest.mark.parametrize("memory", ["", dated("All new")])
    def test_one_gutted_file_does_not_hide_another(self, memory):
        before = {"MEMORY.md": dated(*SHORT_FACTS), "TODO.md": bullets(*SHORT_FACTS)}
        after = {"MEMORY.md": memory, "TODO.md": "- Ship\n"}
        assert [each.path for each in check_edit(before, after)] == ["MEMORY.md", "TODO.md"]


def test_another_tools_pruning_is_no_loss_until_most_of_a_file_goes(plain):
    facts = ["The shop is live", "Invoices go out as PDF", "Backups run at night", "Ink is dear"]
    for kept in (4, 3, 1):
        plain.save({".serena/memories/shop.md": "".join(f"- {fact}\n" for fact in facts[:kept])})
    assert [(each.rule, each.commit) for each in plain.memory.audit()] == [("mass-deletion", plain.head)]
