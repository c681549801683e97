"""Keeping the memory right with the writers alone: `near`, `--replaces`, `forget` and labels."""

import json
import shutil

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago, not_committed

from gitmemory import Refused, UsageError
from gitmemory.core.markdown.declarations import Fate, declared, declaring, forgotten
from gitmemory.core.markdown.document import Document

BROKEN, PRINTER, FRAMING = "The Etsy token is broken", "The printer wants files with bleed", "Buyers ask about framing"


def facts(*texts):
    return "# Memory\n## Facts\n" + bullets(*(f"{days_ago(9)} {text}" for text in texts))


@pytest.fixture
def shop(repo):
    repo.save(facts(BROKEN, PRINTER, FRAMING), day=days_ago(9))
    return repo


def entries(repo):
    return [belief.text for belief in repo.memory.blame()]


class TestNear:
    def test_add_prints_the_neighbours_with_their_ids(self, shop):
        done = shop.cli("add", "Etsy token works again")
        assert f"{shop.belief('broken').id} {days_ago(9)} {BROKEN}" in done.stdout and "bleed" not in done.stdout
        assert done.stderr == not_committed("MEMORY.md") and "Nearest" not in shop.cli("add", "Drew a cover").stdout

    def test_check_has_them_for_new_entries_and_with_all_for_all(self, shop):
        shop.append("MEMORY.md", f"## Log\n- {TODAY} Etsy token works again\n")
        pairs = [(each["line"], [other["line"] for other in each["related"]]) for each in shop.json("check")["near"]]
        assert pairs == [(7, [3])] and shop.json("check")["findings"] == []
        shop.save()
        assert shop.json("check")["near"] == []
        assert [each["line"] for each in shop.json("check", "--all")["near"]] == [3, 7]

    def test_the_edit_hook_passes_them_to_the_model(self, shop):
        shop.append("MEMORY.md", f"## Log\n- {TODAY} Etsy token works again\n")
        event = {"hook_event_name": "PostToolUse", "cwd": str(shop.path), "tool_input": {"file_path": "MEMORY.md"}}
        done = shop.cli("hook", "claude", stdin=json.dumps(event))
        assert done.returncode == 0
        assert shop.belief("broken").id in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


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
        with pytest.raises(UsageError, match="no belief's id"):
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

    @pytest.mark.parametrize("reason", ["a --> b", "x); replaced 0a1b2c3d with 4e5f6a7b", "two\nlines <!-- and"])
    def test_a_reason_stays_text(self, repo, reason):
        empty = Document("- One\n")
        after = declaring(empty, empty, forgotten(["12345678"], reason), repo.memory._open().now)
        ((name, fate),) = declared(after.text).items()
        assert name == "12345678" and fate == Fate(reason=fate.reason) and after.entries == empty.entries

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
        with pytest.raises(UsageError, match="may go on in the line below"):
            repo.memory.add("Parcel Post", key="Courier")

    def test_updating_a_value_in_place_is_no_fault_of_order(self, repo):
        state = f"## State\n- {days_ago(3)} Courier: Swift Vans\n- {{}} Best channel: {{}}\n"
        repo.save(state.format(days_ago(5), "the newsletter"))
        assert repo.rules(state.format(TODAY, "Pinterest")) == [] and repo.memory.check(all=True) == []
        assert "entry-order" in repo.rules(state.format(TODAY, "the newsletter"))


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


def test_check_shows_and_fixes_the_repairs_that_the_brief_asks_for(repo):
    repo.memory.run(["sh", "-c", "echo '- The shop is live' > MEMORY.md"])
    assert "undated-entry" in repo.memory.brief().text
    done = repo.cli("check")
    assert done.returncode == 0 and "MEMORY.md:1:1: error[undated-entry]" in done.stdout
    assert [each["commit"] for each in repo.json("check")["repairs"]] == [repo.head]
    assert repo.memory.check(fix=True).repairs == [] and f"- {TODAY} The shop is live" in repo.read()


@pytest.mark.parametrize("query", ["fast checkout", "useFastCheckout", "fastCheckout", "html parser"])
def test_search_finds_the_words_inside_a_name(repo, query):
    repo.save(facts("Set useFastCheckout for the HTMLParser", PRINTER))
    assert ["useFast" in hit.text for hit in repo.memory.search(query)] == [True]


@pytest.mark.parametrize(
    ("old", "new", "event"),
    [
        ("Nightly report pipeline is green", "Nightly report pipeline is red", "revised"),
        ("The launch is on November 12", "The launch is on January 20", "revised"),
        ("Next: Proofread → print → post", "Next: Print → Post → Reader survey", "revised"),
        ("Invoices go out before the parcel", "Invoices go out after the parcel", "revised"),
        ("Die Lieferung kommt immer vormittags", "Die Lieferung kommt immer abends", "revised"),
        ("Parcels go to Austria by air", "Parcels go to Australia by air", "revised"),
        ("Invoices recieved go in the acounts folder", "Invoices received go in the accounts folder", "reworded"),
        ("The nightly report pipeline is green", "Nightly report pipeline: green", "reworded"),
        ("We document the shop in the main wiki", "Shop documentation is in the main wiki", "reworded"),
    ],
)
def test_only_a_sure_rewording_keeps_since(repo, old, new, event):
    repo.save(facts(old))
    repo.save(facts(new))
    assert repo.memory.log("MEMORY.md")[0].event == event
    assert (repo.belief("").since.commit == repo.head) == (event == "revised")


@pytest.mark.parametrize(
    ("source", "found"),
    [("my earlier summary", ["lost-caveat"]), ("previous session", ["lost-caveat"]), ("the courier's portal", [])],
)
def test_the_agents_own_words_lift_no_doubt(repo, source, found):
    repo.save(f"## Status\n- {days_ago(30)} The courier probably loses 3 parcels a month (unconfirmed)\n")
    rules = repo.rules(f"## Status\n- {TODAY} The courier loses 3 parcels a month (source: {source})\n")
    assert [rule for rule in rules if rule != "redated-entry"] == found


def test_the_date_line_of_another_record_is_no_old_belief(repo):
    repo.save("# Decision: blue boxes\n\n**Date:** 2026-03-02\n\nThey stack better.\n")
    assert "redated-entry" not in repo.rules("# Decision: close Mondays\n\n**Date:** 2026-03-10\n\nNobody comes.\n")
