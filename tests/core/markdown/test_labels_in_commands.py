"""Lists under a label, through the commands."""

import pytest
from support import TODAY, days_ago, mostly_slow

from gitmemory.core.base.names import evidence_path

DAY = days_ago(3)
BULLET = f"# Memory\n## Facts\n- {DAY} Never:\n  - Buy ads\n  - Mail old customers\n- {days_ago(5)} The van is blue\n"
PARAGRAPH = f"# Memory\n## Facts\n- {DAY} The van is blue\n\n**{DAY} Never:**\n- Buy ads\n- Mail old customers\n"
both_forms = pytest.mark.parametrize("text", [BULLET, PARAGRAPH], ids=["bullet", "paragraph"])


def labelled(repo):
    return [belief.text for belief in repo.memory.blame() if "Never" in belief.label]


def test_each_item_has_its_own_age_and_a_label_is_no_belief(plain):
    plain.save("- Done so far:\n  - The till rounds to cents\n", day="2026-03-02")
    plain.save("- Done so far:\n  - The till rounds to cents\n  - Couriers are booked online\n", day="2026-03-16")
    assert [(each.label, each.text, each.first_seen.day) for each in plain.memory.blame()] == [
        ("Done so far:", "The till rounds to cents", "2026-03-02"),
        ("Done so far:", "Couriers are booked online", "2026-03-16"),
    ]
    assert [event.event for event in plain.memory.log()] == ["added", "added"]


@pytest.mark.slow
@both_forms
def test_an_item_is_always_shown_with_its_label(repo, text):
    repo.configure("stale_days = 1")
    repo.save(text)
    name = repo.belief("Buy ads").id
    commands = ["blame", "blame --grep never", "log", "log --grep never", "search ads", f"show {name}", "show HEAD"]
    for command in [*commands, "verify", "diff HEAD~", f"reconfirm {name} --format text dashboard", f"forget {name}"]:
        lines = [line for line in repo.cli(*command.split()).stdout.splitlines() if "Buy ads" in line]
        assert lines and all("Never" in line for line in lines), command
    repo.git("checkout", ".")
    assert "Never" in repo.memory.brief().text.partition("Buy ads")[0].rpartition("### ")[2]
    assert "Never" in repo.memory.search("ads")[0].label
    page = repo.memory.report()
    assert "Buy ads" in page and all("Never" in before[-200:] for before in page.split("Buy ads")[:-1])


@pytest.mark.slow
@both_forms
def test_the_label_goes_with_its_last_item(repo, text):
    repo.save(text)
    repo.memory.forget(repo.belief("Buy ads").id)
    assert labelled(repo) == ["Mail old customers"]
    retraction = repo.memory.retract(repo.belief("Mail old").id, "the owner allows it")
    assert "Never" in retraction.text
    assert "Never" not in repo.read().partition("## Graveyard")[0]
    assert repo.rules() == []


@pytest.mark.slow
@both_forms
def test_a_retracted_item_is_kept_out_and_its_siblings_are_not(repo, text):
    repo.save(text)
    repo.memory.retract(repo.belief("Buy ads").id, "the owner allows it")
    repo.save()
    assert repo.belief("Mail old").concerns == ()
    indent = "  " if text is BULLET else ""
    assert repo.rules(repo.read().replace("- Mail old", f"- Buy ads\n{indent}- Mail old")) == ["dead-idea"]


@pytest.mark.slow
@both_forms
def test_an_item_is_replaced_and_reconfirmed_under_its_label(repo, text):
    repo.save(text)
    repo.memory.add("Buy ads on the radio", replaces=[repo.belief("Buy ads").id])
    repo.memory.reconfirm(repo.belief("Mail old").id, "the owner's mail")
    assert [words.partition(" (")[0] for words in labelled(repo)] == [
        f"{TODAY} Buy ads on the radio",
        "Mail old customers",
    ]
    assert repo.commit().returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    mostly_slow(
        [
            BULLET,
            PARAGRAPH,
            "## Facts\nNever:\n- Buy ads\n- Mail old customers\n",
            f"## Facts\nNever:\n- {days_ago(9)} Buy ads\n- {DAY} Mail old customers\n",
            f"## Facts\n- {days_ago(9)} Ink is dear\n- {DAY} Never:\n  - Buy ads\n  - Mail old customers\n",
            "## Facts\n- Never:\n  - Buy ads\n  - Mail old customers\n",
        ]
    ),
)
def test_a_new_entry_is_not_filed_under_a_label(repo, text):
    repo.save(text)
    before = labelled(repo)
    repo.memory.add("The shop opens at nine", kind="fact")
    repo.memory.add("Invoices go out as PDF", kind="fact")
    repo.memory.add("Sent the newsletter")
    assert labelled(repo) == before
    assert repo.commit().returncode == 0


@pytest.mark.slow
def test_a_key_names_the_top_level_value_before_a_nested_one(repo):
    repo.save(f"## State\n- {DAY} Carrier: Swift\n- {DAY} Posters:\n  - Carrier: Tubes Ltd\n")
    repo.memory.add("Arrow", key="Carrier")
    assert [each.text for each in repo.memory.blame()] == [f"{TODAY} Carrier: Arrow", "Carrier: Tubes Ltd"]


@pytest.mark.slow
def test_compact_leaves_no_label_without_items(repo):
    repo.configure("[caps]\nmemory = { lines = 40 }")
    days = [f"- {days_ago(age)} Done:\n  - Packed order a{age}\n  - Answered mail b{age}\n" for age in range(1, 20)]
    repo.save("## Log\n" + "".join(days))
    result = repo.memory.compact()
    assert result.is_enough and all("Done: " in text for text in result.dropped)
    assert all(belief.label for belief in repo.memory.blame())
    assert repo.rules() == []


@pytest.mark.parametrize(
    ("lines", "rules"),
    [
        (f"- {TODAY} Sales (source: shop API):\n  - Revenue $900\n", []),
        (f"**{TODAY} Sales (source: shop API):**\n- Revenue $900\n", []),
        (f"- {TODAY} Sales:\n  - Revenue $900\n", ["unsourced-number"]),
        ("- Sales:\n  - The shop is live\n", ["undated-entry"]),
        # These pass as one entry, and so they pass as several.
        (f"- {TODAY} Sales:\n  - Revenue $900 (source: shop API)\n  - Refunds $40\n", []),
        (f"- Done:\n  - {TODAY} Opened the shop\n  - Painted the door\n", []),
        (f"- {TODAY} Deadlines:\n  - {days_ago(-30)} Tax return\n", []),
        (f"- {TODAY} Steps:\n  - {days_ago(2)} Asked\n  - {days_ago(4)} Drafted\n  - {days_ago(1)} Signed\n", []),
        (f"**Abandoned:**\n- {TODAY} Paid ads\n", []),
    ],
)
def test_the_rules_on_a_labelled_list(repo, lines, rules):
    assert repo.rules(f"# Memory\n{lines}") == rules


def test_an_item_is_held_to_the_file_that_its_label_cites(repo):
    text = f"- {DAY} Sales (source: data/sales.csv):\n  - Revenue $900\n  - Refunds $41\n"
    repo.save({"data/sales.csv": "revenue,900\nrefunds,40\n", "MEMORY.md": text})
    assert [belief.support for belief in repo.memory.blame()] == ["evidenced", "broken"]


@pytest.mark.slow
def test_fix_moves_a_list_with_its_label(repo):
    old = f"- {DAY} Bo is away\n- {days_ago(5)} Tea is cheap\n"
    repo.save(old)
    repo.append("MEMORY.md", "- Never:\n  - Buy ads\n  - Mail old customers\n")
    repo.cli("check", "--fix")
    assert repo.read() == f"- {TODAY} Never:\n  - Buy ads\n  - Mail old customers\n{old}"


def test_a_retraction_that_quotes_a_whole_list_holds_for_items_that_left_before(plain):
    plain.save("- The van is blue\n- Rumours:\n  - The landlord sells\n  - The roof leaks\n")
    name = plain.belief("roof").id
    plain.save("- The van is blue\n")
    plain.save(
        f'- The van is blue\n- {TODAY} Retracted: "Rumours: - The landlord sells - The roof leaks", because no\n'
    )
    assert plain.memory.show(name).retraction


def test_a_belief_that_sums_up_a_nested_list_began_in_that_note(plain):
    items = ["Crates come from Northfield timber", "Labels print on thermal paper", "Couriers collect before noon"]
    note = "- Packing:\n" + "".join(f"  - {item}\n" for item in items)
    plain.save({"memory/2026-03-02.md": note, "MEMORY.md": "- The van is blue\n"}, day="2026-03-02")
    plain.save(f"- The van is blue\n- {'; '.join(items)}\n", day="2026-03-09")
    assert plain.belief("Crates").first_seen.path == "memory/2026-03-02.md"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["MEMORY.md", "memory/2026-03-02.md"])
def test_a_heading_that_becomes_a_label_is_shown_as_one(plain, path):
    plain.save({"MEMORY.md": "- The van is blue\n", path: "## Never\n- Buy ads\n"}, day="2026-03-02")
    name = plain.belief("Buy ads", path).id
    for text in ("Never\n- Buy ads\n", "- Never\n  - Buy ads\n"):
        plain.save({path: text}, day="2026-03-09")
        belief = plain.belief("Buy ads", path)
        assert (belief.id, belief.since.day) == (name, "2026-03-02")
        assert plain.memory.show(name).label == "Never:"


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    mostly_slow(
        [
            (" (unverified)", "", ["lost-caveat"]),
            (f"{DAY} Rumours", f"{days_ago(1)} Rumours", ["redated-entry"]),
            ("Rumours", "Gossip", []),
        ]
    ),
)
def test_an_edit_to_a_label_is_judged_once_for_its_list(repo, old, new, rules):
    text = f"## Facts\n- {DAY} Rumours (unverified):\n  - The landlord sells the building\n  - The roof leaks\n"
    repo.save(text)
    repo.write("MEMORY.md", text.replace(old, new))
    assert [finding.rule for finding in repo.memory.check()] == rules


def test_an_item_that_moves_to_another_list_loses_no_caveat(repo):
    known = f"## Facts\n- {DAY} Known:\n  - The van is blue\n"
    repo.save(f"{known}- {DAY} Rumours (unverified):\n  - The roof leaks\n")
    assert repo.rules(f"{known}  - The roof leaks\n") == []


@pytest.mark.parametrize(("label", "rules"), [("Ideas:", ["dead-idea"]), ("Ideas to avoid:", [])])
def test_a_label_says_whether_its_item_proposes_a_killed_idea(repo, label, rules):
    killed = f"## Graveyard\n- {DAY} Killed: forum cross-posting, because the domain was banned\n"
    repo.save(killed)
    assert repo.rules(f"## Log\n- {TODAY} {label}\n  - Forum cross-posting\n{killed}") == rules


def test_evidence_that_only_a_label_cites_is_kept(repo):
    path = evidence_path("0123456789abcdef")
    repo.save({path: "revenue 900\n", "MEMORY.md": f"- {DAY} Sales (source: {path}):\n  - Revenue $900\n"})
    repo.git("rm", "-q", path)
    assert repo.rules() == ["broken-source"]


@pytest.mark.slow
def test_the_brief_quotes_a_note_with_its_labels(repo):
    repo.save({f"memory/{DAY}.md": "Never:\n- Buy ads\n"})
    assert "Never: Buy ads" in repo.memory.brief().text


@pytest.mark.slow
def test_add_names_a_near_item_in_a_run_too(repo, monkeypatch):
    repo.save(BULLET)
    monkeypatch.setenv("GITMEMORY_RUN", "20260302-090000-abcd")
    assert "Never: Mail old customers" in repo.cli("add", "Mail old customers in June").stdout


@pytest.mark.slow
@pytest.mark.parametrize(("ages", "place"), [((3, 4, 5), 0), ((5, 4, 3), 2)], ids=["newest first", "oldest first"])
def test_a_replacement_goes_to_the_newest_end_of_a_dated_list(repo, ages, place):
    words = ["Packed the mugs", "Called the bank", "Painted the door"]
    items = [f"- {days_ago(age)} {text}\n" for age, text in zip(ages, words, strict=True)]
    repo.save("## Log\n**Done:**\n" + "".join(items))
    repo.memory.add("Wrote to the landlord", replaces=[repo.belief("bank").id])
    beliefs = repo.memory.blame()
    assert [belief.label for belief in beliefs] == ["**Done:**"] * 3
    assert beliefs[place].text == f"{TODAY} Wrote to the landlord"
