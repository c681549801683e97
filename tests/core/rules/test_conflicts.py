"""A commit is warned of the conflicts and copies that it introduces."""

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago

from gitmemory import Place
from gitmemory.agent.alerts.situation import check_recent_commits
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.matching.conflicts import entries_in_context, find_conflicts

RULES = ("conflicting-entry", "duplicate-entry")


def found(text):
    entries = entries_in_context({"MEMORY.md": MEMORY.read(text)})
    return list(find_conflicts(entries, range(len(entries))).values())


def facts(*entries):
    return "# Memory\n## Facts\n" + bullets(*(f"{days_ago(1)} {each} (source: the shop)" for each in entries))


def ours(findings):
    return [(each.rule, each.line, *each.related) for each in findings if each.rule in RULES]


def test_a_commit_is_warned_once_and_goes_through(repo):
    repo.save(facts("Price: $9"))
    repo.write("MEMORY.md", facts("Price: $12", "Price: $9"))
    done = repo.commit()
    assert done.returncode == 0
    assert 'MEMORY.md:3:1: warning[conflicting-entry] this contradicts MEMORY.md:4 ("$12" against' in done.stderr
    assert repo.rules(facts("The logo is blue", "Price: $13", "Price: $9")) == []
    assert repo.rules(facts("Price: $12", "Price: $9").replace("Facts", "State")) == []
    (found,) = repo.json("check", "--all")["findings"]
    assert (found["line"], found["related"]) == (4, [{"path": "MEMORY.md", "line": 3}])


@pytest.mark.slow
def test_a_changed_value_is_told_only_if_it_now_clashes(repo):
    repo.save(facts("Price: $9"))
    assert repo.rules(facts("Price: $12")) == []
    repo.save(facts("Price: $9", "**Price**: $9"))
    assert repo.rules(facts("Price: $12", "**Price**: $9")) == ["conflicting-entry"]


@pytest.mark.slow
def test_one_more_copy_is_told(repo):
    for count in (1, 2):
        repo.save(facts(*["The key lives in Vault"] * count))
        repo.write("MEMORY.md", facts(*["The key lives in Vault"] * (count + 1)))
        assert ours(repo.memory.check()) == [
            ("duplicate-entry", 3 + count, *(Place("MEMORY.md", 3 + at) for at in range(count)))
        ]


def test_pairs_cross_files_and_a_move_introduces_none(repo):
    repo.configure('[files]\nmemory = ["MEMORY.md", "USER.md"]')
    repo.save({"MEMORY.md": facts("The logo is blue"), "USER.md": facts("Price: $9")})
    repo.write("MEMORY.md", facts("The logo is blue", "Price: $12"))
    assert ours(repo.memory.check()) == [("conflicting-entry", 4, Place("USER.md", 3))]
    repo.save()
    moved = {"MEMORY.md": facts("The logo is blue"), "USER.md": facts("Price: $9", "Price: $12")}
    assert "conflicting-entry" not in repo.rules(moved)


@pytest.mark.slow
def test_add_names_the_entry_and_a_key_replaces_it(repo):
    assert repo.memory.add("Price: $9", source="the shop").findings == []
    assert repo.memory.add("$10", key="Price", source="the shop").findings == []
    done = repo.cli("add", "Price: $12", "--kind", "fact", "--source", "the owner")
    assert done.returncode == 0 and "conflicting-entry" not in done.stderr  # the first is of the log
    done = repo.cli("add", "Price: $14", "--kind", "fact", "--source", "the owner")
    assert f'"{TODAY} Price: $12 (source: the owner)"' in done.stderr
    assert f"this entry is {repo.belief('$14').id}, and the other is {repo.belief('$12').id}" in done.stderr
    repo.memory.add("The API key lives in Vault", kind="fact")
    assert [each.rule for each in repo.memory.add("API key lives in Vault").findings] == ["duplicate-entry"]


def test_the_quoted_entry_has_its_secret_masked(repo):
    repo.save(facts(f"Deploy key: {AWS_KEY}"))
    told = repo.cli("add", "Deploy key: in Vault", "--kind", "fact").stderr
    assert "conflicting-entry" in told and AWS_KEY[4:].lower() not in told.lower()


@pytest.mark.slow
def test_a_merge_and_an_undone_loss_tell_no_old_pair_again(repo):
    both = facts("Price: $12", "Price: $9")
    repo.save(both)
    repo.git("checkout", "-q", "-b", "side")
    repo.save(both + f"- {days_ago(2)} The logo is blue\n")
    repo.git("checkout", "-q", "main")
    repo.save({"other.txt": "work"})
    repo.git("merge", "-q", "--no-commit", "side")
    assert repo.rules() == []
    repo.save()
    repo.save(facts())
    assert repo.rules(both) == []


@pytest.mark.slow
def test_a_remembered_verdict_keeps_its_places(repo):
    repo.save(facts("Price: $12", "Price: $9"))
    fresh, remembered = (check_recent_commits(repo.memory._open(), 1)[0].findings for _ in range(2))
    assert ours(fresh) == ours(remembered) == [("conflicting-entry", 4, Place("MEMORY.md", 3))]


@pytest.mark.parametrize(("second_label", "kinds"), [("For Bob", []), ("For Ann", ["duplicate"])])
def test_an_item_under_two_labels_is_said_of_two_things(second_label, kinds):
    item = "- Send every request about code changes straight to the workshop\n"
    text = f"## One\n**For Ann:**\n{item}\n## Two\n**{second_label}:**\n{item}"
    assert [conflict.kind for conflict in found(text)] == kinds


@pytest.mark.parametrize(("between", "kinds"), [("\n**Spare**: the old van\n", []), ("", ["conflict"])])
def test_the_bold_line_above_a_list_says_what_its_items_are_about(between, kinds):
    text = f"## Transport\n**Main**: the new van\n- Colour: blue\n{between}- Colour: red\n"
    assert [conflict.kind for conflict in found(text)] == kinds


@pytest.mark.parametrize(("values", "kinds"), [(("yes", "not yet"), []), (("$9", "$12"), ["conflict"])])
def test_a_key_that_follows_each_proposal_is_a_field_of_a_form(values, kinds):
    long_value = "maybe, once the shop has had a whole quiet month"
    text = "## Proposals\n" + bullets(*(f"Offer: {value}" for value in (long_value, *values)))
    assert [conflict.kind for conflict in found(text)] == kinds
