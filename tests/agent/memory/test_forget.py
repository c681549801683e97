"""`forget` drops an outdated entry, or allows a killed idea again."""

import pytest
from sample_memories import BROKEN, PRINTER, entries
from support import AWS_KEY, days_ago, not_committed


class TestForget:
    def test_no_grave_no_warning_and_still_searchable(self, shop, tmp_path):
        old = shop.belief("broken").id
        done = shop.cli("forget", old, "we left the marketplace")
        assert done.stderr == not_committed("MEMORY.md") and BROKEN in done.stdout and len(entries(shop)) == 2
        assert shop.rules() == [] and shop.commit().stderr == ""
        clone = shop.clone(tmp_path / "clone")
        assert clone.memory.audit("HEAD^!") == [] and clone.memory.search("Etsy")[0].id == old
        last = clone.memory.show(old).events[-1]
        assert (last.event, last.forgotten) == ("removed", "we left the marketplace")
        assert shop.memory.add(BROKEN, "fact").findings == []

    def test_it_excuses_no_other_loss_and_no_later_one(self, shop):
        old = shop.belief("broken").id
        shop.memory.forget(old)
        kept = shop.read()
        shop.write("MEMORY.md", kept.replace(f"- {days_ago(9)} {PRINTER}\n", ""))
        (loss,) = shop.memory.check()
        assert "printer" in loss.message and "Etsy" not in loss.message
        shop.save(kept)
        shop.memory.restore(old)
        shop.save()
        assert shop.rules(kept) == ["mass-deletion"]

    def test_a_look_alike_that_comes_with_it_is_not_its_heir(self, shop):
        old = shop.belief("broken").id
        shop.memory.forget(old)
        shop.memory.add("The eBay token is broken", "fact")
        assert shop.belief("eBay").id != old and not shop.memory.show(old).live

    def test_the_file_keeps_one_comment_at_most(self, shop):
        for words in ("broken", "bleed", "framing"):
            shop.memory.forget(shop.belief(words).id)
            assert shop.commit().stderr == "" and shop.read().count("<!--") == 1

    def test_a_run_is_not_blamed_for_it(self, shop):
        shop.memory.run(["gitmemory", "forget", shop.belief("broken").id])
        assert BROKEN not in shop.read() and shop.memory.status().needs == [] and shop.memory.brief().alerts == []

    @pytest.mark.parametrize("has_left", [False, True])
    def test_it_lifts_a_grave(self, repo, has_left):
        grave = repo.memory.add("forum cross-posting, because the domain was banned", "killed").id
        repo.save()
        if has_left:
            repo.save("# Memory\n")
        repo.memory.forget(grave, "the ban is over")
        assert repo.memory.todo_add("Try forum cross-posting").findings == [] and repo.commit().stderr == ""
        assert repo.memory.add("Idea: try cross-posting to the forums").findings == []
        assert repo.commit().stderr == "" and repo.memory.audit("HEAD~2..") == []

    def test_it_lifts_a_retraction(self, shop):
        shop.memory.retract(shop.belief("broken").id, "I misread the log")
        shop.save()
        shop.memory.forget(shop.belief("Retracted").id)
        assert shop.memory.add(BROKEN, "fact").findings == []

    def test_what_cannot_be_forgotten_gets_a_clear_error(self, shop):
        shop.memory.todo_add("Ring the printer")
        old, task = shop.belief("broken").id, shop.belief("Ring", "TODO.md").id
        assert shop.cli("forget", old, f"the key is {AWS_KEY}").returncode == 1 and BROKEN in shop.read()
        shop.memory.forget(old)
        assert "is not in MEMORY.md" in shop.cli("forget", old).stderr
        assert "todo done" in shop.cli("forget", task).stderr

    @pytest.mark.parametrize(
        ("before", "after"),
        [
            ("One fish\n§\nOld boot\n§\nRed hat\n", "One fish\n§\nRed hat\n"),
            ("One fish\n\nOld boot\n\nRed hat\n", "One fish\n\nRed hat\n"),
            ("<!-- observed: 2026-03-02 -->\n- Old boot\n- Red hat\n", "- Red hat\n"),
            ("- Old boot\r\n- Red hat\r\n", "- Red hat\r\n"),
        ],
    )
    def test_it_takes_what_belonged_to_the_entry_along(self, repo, before, after):
        repo.save(before)
        repo.memory.forget(repo.belief("boot").id)
        assert repo.read().partition("<!-- gitmemory")[0] == after
