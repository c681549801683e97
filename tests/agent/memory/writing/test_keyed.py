"""A new value for a label replaces the old one, and nothing else."""

import pytest
from sample_memories import entries
from support import TODAY, bullets, days_ago

from gitmemory import UsageError


class TestLabels:
    def test_a_line_of_state_replaces_its_predecessor_and_says_so(self, repo):
        for count in (2, 5):
            added = repo.memory.add(f"Sales: {count}", "state", "shop API")
            repo.save()
        assert entries(repo) == [f"{TODAY} Sales: 5 (source: shop API)"] and "Sales: 2" in added.notes[0]

    def test_a_key_replaces_every_old_value_and_leaves_the_log(self, repo):
        old = [f"{days_ago(count)} Sales: {count} (source: shop API)" for count in (2, 5)]
        repo.save(f"# Memory\n## State\n{bullets(*old)}## Log\n{bullets(old[0])}")
        repo.memory.add("9", key="Sales", source="shop API")
        assert entries(repo) == [f"{TODAY} Sales: 9 (source: shop API)", old[0]] and repo.commit().stderr == ""

    def test_one_label_under_two_headings_is_two_things(self, repo):
        repo.save(text := "# Memory\n## State\n### Staging\n- Host: alder\n### Live\n- Host: birch\n")
        with pytest.raises(UsageError, match='under "Staging" and under "Live"'):
            repo.memory.add("cedar", key="Host")
        assert repo.read() == text
        repo.memory.add("Host: cedar", "state")
        assert len(entries(repo)) == 3

    @pytest.mark.parametrize("form", ["**Courier:** Swift Vans\n{}\n", "- Courier: Swift Vans\n  {}\n"])
    @pytest.mark.parametrize("below", ["⚠️ Never ship glass in fair week.", "Ask for Dana at the depot"])
    def test_the_line_below_a_value_stays(self, repo, form, below):
        repo.save("# Notes\n## Current\n**Supplier:** Hill Farm\n" + form.format(below))
        repo.memory.add("Parcel Post", key="Courier")
        assert f"Courier: Parcel Post\n  {below}\n" in repo.read() and "Swift" not in repo.read()

    def test_a_line_that_may_be_the_rest_of_the_value_is_not_guessed_at(self, repo):
        repo.save(
            "## Current\n- Courier: for all that is heavy or goes abroad, we have a contract with\n  Swift Vans\n"
        )
        with pytest.raises(UsageError, match="may continue on the next line"):
            repo.memory.add("Parcel Post", key="Courier")

    def test_updating_a_value_in_place_is_no_fault_of_order(self, repo):
        state = f"## State\n- {days_ago(3)} Courier: Swift Vans\n- {{}} Best channel: {{}}\n"
        repo.save(state.format(days_ago(5), "the newsletter"))
        assert repo.rules(state.format(TODAY, "Pinterest")) == [] and repo.memory.check(all=True) == []
        assert "entry-order" in repo.rules(state.format(TODAY, "the newsletter"))


def test_a_key_replaces_its_line_and_moves_it_to_the_top(repo):
    log = "## Log\n- 2026-01-01 Sales: 1 (source: API)\n"
    first = repo.save(f"## State\n- 2026-01-03 Mood: fine\n- 2026-01-02 **Sales:** 5 (source: API)\n{log}")
    repo.cli("add", "6", "--key", "sales", "--source", "API")
    assert repo.read() == f"## State\n- {TODAY} sales: 6 (source: API)\n- 2026-01-03 Mood: fine\n{log}"
    assert repo.belief("6 (source").first_seen.commit == first
