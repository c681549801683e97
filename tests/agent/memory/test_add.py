"""`add`, and how it replaces entries by their ids."""

import shutil

import pytest
from sample_memories import entries
from support import TODAY, days_ago, not_committed

from gitmemory import Refused, UsageError


class TestReplaces:
    @pytest.mark.parametrize("depth", [(), ("--depth", "2")])
    def test_the_link_is_exact_in_every_clone_though_no_word_is_shared(self, shop, tmp_path, depth):
        old = shop.belief("broken")
        added = shop.memory.add("Listings upload as they should", replaces=old.id)
        assert added.findings == [] and added.id == old.id and "broken" not in shop.read()
        assert shop.commit().stderr == "" and shop.memory.audit("HEAD^!") == []
        clone = shop.clone(tmp_path / "clone", *depth)
        new = clone.belief("Listings")
        assert (new.id, new.inferred, new.since.commit) == (old.id, False, shop.head)
        assert new.first_seen.commit == old.first_seen.commit
        assert [event.event for event in clone.memory.show(old.id).events] == ["added", "revised"]

    @pytest.mark.parametrize("spelling", ["{} {}", "{},{}", "{} --replaces {}"])
    def test_several_become_one(self, shop, spelling):
        shop.memory.add("Etsy token works again")
        shop.save()
        ids = [shop.belief(words).id for words in ("broken", "again")]
        assert shop.cli(
            "add", "All is well there", "--replaces", *spelling.format(*ids).split()
        ).stderr == not_committed("MEMORY.md")
        assert entries(shop)[0] == f"{TODAY} All is well there" and len(entries(shop)) == 3
        assert shop.commit().stderr == "" and shop.memory.show(ids[1]).events[-1].related == ids[0]

    def test_twice_before_a_commit_and_then_reconfirmed(self, shop):
        old = shop.belief("broken").id
        shop.memory.add("Listings upload", replaces=old)
        shop.memory.add("Shop syncs nightly", replaces=old)
        shop.memory.reconfirm(old, "the sync log")
        assert shop.commit().stderr == "" and shop.belief("syncs").id == old and shop.read().count("gitmemory") == 1

    def test_it_keeps_the_heading_the_caption_and_the_kind(self, repo):
        repo.save(
            f"# Memory\n## Mill\n**Terms**\n- Pays late\n\n**Days**\n- Comes Mondays\n## Log\n- {days_ago(2)} Lesson: go slow\n"
        )
        repo.memory.add("Comes at noon", replaces=repo.belief("Mondays").id)
        repo.memory.add("hurry", replaces=repo.belief("slow").id)
        assert f"**Days**\n- {TODAY} Comes at noon\n## Log\n- {TODAY} Lesson: hurry\n" in repo.read()

    def test_a_wrong_id_or_a_refused_text_changes_nothing(self, shop):
        before = shop.read()
        with pytest.raises(UsageError, match="not the id of any belief"):
            shop.memory.add("It works", replaces=[shop.belief("broken").id, "zzzzzzzz"])
        with pytest.raises(Refused):
            shop.memory.add("Revenue is $900", replaces=shop.belief("broken").id)
        assert shop.cli("add", "It", "works").returncode == 2 and shop.read() == before

    def test_two_clones_that_replace_one_entry_are_in_conflict(self, shop):
        old = shop.belief("broken").id
        for branch, text in (("side", "Listings upload"), ("other", "Shop syncs nightly")):
            shop.git("checkout", "-q", "-b", branch, "main")
            shop.memory.add(text, replaces=old)
            shop.save()
        shop.git("merge", "-q", "side")
        assert shop.read().count("(conflict: ") == 2


def test_a_killed_idea_is_remembered_with_a_cold_cache(repo):
    repo.memory.add("forum cross-posting, because the domain was banned", "killed")
    repo.save()
    repo.save("# Memory\n")
    stream = "".join(
        f"commit refs/heads/main\ncommitter o <o@e> 1 +0000\ndata 1\nx\n{'from refs/heads/main^0' + chr(10) if not at else ''}"
        for at in range(200)
    )
    assert repo.run("git", "fast-import", "--quiet", stdin=stream).returncode == 0
    shutil.rmtree(repo.path / ".git/gitmemory/cache")
    assert [each.rule for each in repo.memory.add("Idea: try cross-posting to the forums").findings] == ["dead-idea"]
