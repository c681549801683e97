"""A belief is followed between files and through merges."""

import pytest
from support import bullets

FACTS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")


def events(repo, belief):
    return [event.event for event in repo.memory.show(belief.id).events]


def test_a_move_between_the_memory_files(repo):
    first = repo.save({"TODO.md": "- Ask the printer about matte covers\n"})
    repo.save({"TODO.md": "", "MEMORY.md": "- Ask the printer about matte covers\n"})
    assert repo.belief("matte").first_seen.commit == first and events(repo, repo.belief("matte")) == ["added", "moved"]


class TestMerges:
    @pytest.fixture
    def forked(self, plain):
        plain.save(FACTS)
        plain.git("checkout", "-q", "-b", "side")
        self.on_side = plain.save(FACTS.replace("Porto", "Porto, by the river") + "- Refunds go through Stripe\n")
        plain.git("checkout", "-q", "main")
        plain.save("- Covers are matte\n" + FACTS)
        plain.git("merge", "-s", "ours", "--no-commit", "side")
        return plain

    def test_every_parent_is_followed_and_the_merge_adds_no_event(self, forked):
        merge = forked.save("- Covers are matte\n" + forked.git("show", "side:MEMORY.md") + "\n")
        assert forked.belief("Stripe").first_seen.commit == self.on_side
        assert [event for event in forked.memory.log() if event.commit == merge] == []

    def test_an_entry_lost_in_a_merge_and_back_later(self, forked):
        merge = forked.save()
        for number in range(12):
            forked.save({"other.txt": str(number)})
        forked.save(forked.read() + "- Refunds go through Stripe\n")
        life = forked.memory.show(forked.belief("Stripe").id)
        assert life.first_seen.commit == self.on_side and (life.events[1].event, life.events[1].commit) == (
            "removed",
            merge,
        )


@pytest.mark.parametrize("branches", [("main", "side"), ("side", "main")])
def test_an_entry_that_two_branches_added_is_one_belief_after_their_merge(plain, branches):
    plain.save(FACTS)
    plain.git("branch", "side")
    commits = []
    for branch, day in zip(branches, ("2026-03-01", "2026-03-02"), strict=True):
        plain.git("checkout", "-q", branch)
        commits.append(plain.save(FACTS + "- Parcels go out at noon\n", day=day))
    plain.git("checkout", "-q", "main")
    plain.git("merge", "-q", "--no-edit", "side")
    plain.save({"other.txt": "later"})

    belief = plain.belief("Parcels")
    assert belief.first_seen.commit == commits[0]
    assert [(hit.id, hit.live) for hit in plain.memory.search("parcels")] == [(belief.id, True)]
    assert [(event.event, event.id) for event in plain.memory.log() if "Parcels" in event.text] == [
        ("added", belief.id)
    ]
    (twin,) = {event.id for event in plain.memory.show(belief.id).events} - {belief.id}
    assert plain.memory.show(twin).merged_into == belief.id
