"""Notes are checked for little, searched in full, and are where a promoted belief was first seen."""

import random
import shutil
from itertools import islice

import pytest
from support import AWS_KEY, PASSWORD, TODAY, bullets, phrases, problems, run

from gitmemory import Memory, UsageError

NOTE, LATER = "memory/2026-03-01.md", "memory/2026-03-02.md"
JOTTED = "Called Marta today: the paper supplier has moved its warehouse to Lyon, so deliveries now take four days"
PROMOTED = "Paper supplier's warehouse is in Lyon; deliveries take four days"
OTHERS = ["The crates came back damaged", "The owner wants calls before noon", "The relay refused our mail"]


@pytest.fixture
def noted(repo):
    repo.save({NOTE: bullets(JOTTED, *OTHERS)}, day="2026-03-01")
    return repo.adopt()


class TestTheRules:
    def test_no_date_source_order_or_cap_is_asked(self, noted):
        assert (
            noted.rules({LATER: bullets("2026-03-01 Revenue $900", "2026-03-09 " + "x" * 700, *["Many"] * 300)}) == []
        )

    @pytest.mark.parametrize(("text", "rule"), [(AWS_KEY, "secret"), ("<<<<<<< HEAD", "banned-text")])
    def test_a_secret_or_banned_text_is_refused_and_audited(self, noted, text, rule):
        noted.write("memory/new/topic.md", f"{text}\n")
        assert f"error[{rule}]" in noted.commit().stderr
        noted.save()
        assert [each.rule for each in noted.memory.audit()] == [rule]

    def test_a_marker_in_a_fence_is_only_warned(self, noted):
        noted.write(LATER, "```\n<<<<<<< HEAD\n```\n")
        assert noted.commit().returncode == 0

    @pytest.mark.parametrize("number", [1, 2])
    def test_a_push_may_not_rewrite_their_history(self, noted, number):
        noted.save({".gitmemory.toml": f"format = {number}\n"})
        was = noted.save({LATER: "- Other\n"})
        assert [each.rule for each in noted.memory.audit("HEAD~", was=was)] == ["rewritten-history"]

    def test_old_notes_may_be_filed_away_with_their_faults(self, noted):
        noted.save({LATER: f"- {AWS_KEY}\n- A\u200bB\n"})
        assert noted.rules({LATER: None, "memory/old/2026-03-02.md": noted.read(LATER)}) == []

    @pytest.mark.parametrize(
        ("edits", "rules"),
        [
            ({NOTE: "- Context was flushed\n"}, ["mass-deletion"]),
            ({NOTE: ""}, ["mass-deletion"]),
            ({NOTE: None}, []),
            ({NOTE: bullets(JOTTED, *OTHERS[1:])}, []),
            ({NOTE: bullets(JOTTED), "memory/topic.md": bullets(*OTHERS)}, []),
        ],
    )
    def test_a_dated_note_that_is_written_over_is_warned(self, noted, edits, rules):
        assert noted.rules(edits) == rules

    def test_an_undated_one_may_be(self, noted):
        noted.save({"memory/task.md": bullets(JOTTED, *OTHERS)})
        assert noted.rules({"memory/task.md": "- Next task\n"}) == []

    def test_one_that_is_not_utf_8_is_told_and_still_checked(self, noted):
        assert noted.rules({LATER: b"caf\xe9 " + AWS_KEY.encode()}) == ["secret", "unreadable"]
        assert noted.memory.brief().notes == [LATER, NOTE] and noted.memory.search("walrus") == []

    @pytest.mark.parametrize(
        ("setting", "path", "is_note"),
        [
            ("[]", LATER, False),
            ('"journal"', "Journal/2026/a.md", True),
            ('["log/*.org"]', "log/a.org", True),
            ('["log/*.org"]', "log/deep/a.org", False),
            ('["**/*.md"]', "README.md", True),
            ('["**/*.md"]', ".github/a.md", False),
        ],
    )
    def test_the_config_says_which_files(self, noted, setting, path, is_note):
        noted.save({".gitmemory.toml": f"format = 2\n[files]\nnotes = {setting}\n"})
        noted.write(path, f"- The walrus has the password: {PASSWORD}\n")
        assert bool(noted.memory.search("walrus")) == ("secret" in noted.rules()) == is_note
        assert "error[secret]" in noted.commit().stderr


class TestRuns:
    def test_the_backstop_masks_a_secret_and_saves_the_note(self, noted):
        run(noted, f"echo '- The key is {AWS_KEY}' > {LATER}")
        assert noted.git("show", f"HEAD:{LATER}") == "- The key is [REDACTED]" and noted.status == ""

    def test_two_sessions_in_one_new_note_both_stay_whole(self, noted, origin, phone):
        def session(name):
            return f"printf '# Today\\n\\n## {name}\\n- Ran the tests\\n- Met {name}\\n' > {LATER}"

        run(
            noted,
            f"(cd {phone.path}; git pull -q; {session('Ann')}; git add .; git commit -qm a; git push -q); {session('Bo')}",
        )
        assert (
            noted.read(LATER) == "# Today\n\n## Bo\n- Ran the tests\n- Met Bo\n\n## Ann\n- Ran the tests\n- Met Ann\n"
        )

    def test_a_file_that_only_fits_the_glob_is_merged_as_git_would(self, repo):
        repo.save({".gitmemory.toml": 'format = 2\n[files]\nnotes = ["**/*.md"]\n'})
        assert problems(repo) == ["merge-driver"]
        repo.adopt().git("branch", "side")
        for branch in ("side", "main"):
            repo.git("checkout", "-q", branch)
            repo.save({"CLAUDE.md": f"{branch}\n"})
        assert repo.run("git", "merge", "side").returncode == 1 and "<<<<<<<" in repo.read("CLAUDE.md")


class TestReading:
    def test_the_brief_names_the_two_newest_and_quotes_the_end_of_one_if_there_is_room(self, noted):
        noted.save(
            {
                "memory/2026-02-27.md": "- Old\n",
                "memory/topic.md": "- Topic\n",
                LATER: bullets(*islice(phrases(1), 40), "Last"),
            }
        )
        whole, tight = noted.memory.brief(), noted.memory.brief(620)
        assert f"{LATER}, {NOTE}" in whole.text and "(from its end)\n- Last\n" in whole.text and "Old" not in whole.text
        assert LATER in tight.text and tight.omitted["The newest note"]

    def test_search_finds_live_removed_and_uncommitted_lines_with_their_notes_date(self, noted):
        noted.save({NOTE: bullets(*OTHERS)})
        noted.write(LATER, "- Marta is on leave\n")
        hits = {each.path: (each.date, each.live, each.line, each.kind) for each in noted.memory.search("Marta")}
        assert hits == {NOTE: ("2026-03-01", False, None, "note"), LATER: ("2026-03-02", True, 1, "note")}
        assert [each.path for each in noted.memory.search("Marta", file=LATER)] == [LATER]

    def test_a_lines_id_is_the_same_everywhere_and_restores_it(self, noted):
        name = noted.memory.search("crates")[0].id
        assert name == noted.memory.blame(NOTE)[1].id == noted.memory.blame(NOTE, notes=False)[1].id
        noted.save({NOTE: bullets(JOTTED, *OTHERS[1:])})
        assert [each.event for each in noted.memory.show(name).events] == ["added", "removed"]
        assert noted.memory.restore(name).path == NOTE and noted.memory.show(name).live

    def test_a_note_that_is_filed_away_keeps_its_dates(self, noted):
        noted.save({NOTE: None, "memory/old/march.md": noted.read(NOTE)})
        assert {
            (each.first_seen.path, each.first_seen.date[:10]) for each in noted.memory.blame("memory/old/march.md")
        } == {(NOTE, "2026-03-01")}

    def test_with_only_notes_blame_says_what_to_name(self, plain):
        plain.save({NOTE: "- One\n", "memory/long_term.md": "- Two\n"})
        with pytest.raises(UsageError, match=r"such as memory/long_term\.md"):
            plain.memory.blame()


class TestPromotion:
    def test_a_promoted_belief_dates_from_its_note_as_a_guess(self, noted):
        made = noted.save(bullets(PROMOTED), day="2026-03-05")
        (belief,), (alone,) = noted.memory.blame(), noted.memory.blame(notes=False)
        assert (belief.first_seen.path, belief.first_seen.date[:10], belief.inferred) == (NOTE, "2026-03-01", True)
        assert (alone.first_seen.path, alone.first_seen.commit, alone.inferred) == ("MEMORY.md", made, False)
        assert belief.id == alone.id and belief.since == alone.since and f"← {NOTE}" in noted.cli("blame").stdout
        assert noted.memory.at("HEAD", file="MEMORY.md").entries == [belief]

    @pytest.mark.parametrize(
        ("note", "belief"),
        [
            ("आज पता चला कि कागज़ का गोदाम अब ल्यों शहर में है", "कागज़ का गोदाम अब ल्यों शहर में"),
            ("今天得知纸张供应商把仓库搬到了里昂,送货需要四天", "纸张供应商把仓库搬到了里昂"),
            (
                "Anruf—Größere Päckchen liefert Müller künftig v2.1 über Köln",
                "Müller liefert größere Päckchen über Köln, v2.1",
            ),
        ],
    )
    def test_in_other_scripts(self, noted, note, belief):
        noted.save({LATER: bullets(note)}, day="2026-03-02")
        noted.save(bullets(belief), day="2026-03-05")
        assert noted.memory.blame()[0].first_seen.path == LATER

    def test_show_log_and_the_report_tell_the_move(self, noted):
        noted.save(bullets(PROMOTED), day="2026-03-05")
        life = noted.memory.show(noted.memory.blame()[0].id)
        added, moved = life.events
        assert (added.event, added.path, added.text, life.first_seen.path) == ("added", NOTE, JOTTED, NOTE)
        assert (moved.event, moved.previous_path, moved.related, moved.inferred) == ("moved", NOTE, added.id, True)
        assert noted.memory.log(grep="Lyon") == [moved, added] and f"from {NOTE}" in noted.cli("log").stdout
        assert (
            f"moved from {NOTE} to MEMORY.md" in noted.cli("show", life.id).stdout
            and moved.evidence in noted.memory.report()
        )
        assert [each.event for each in noted.memory.log(notes=False)] == ["added"]

    def test_the_same_words_are_no_guess_even_before_the_commit_and_after_the_note_is_gone(self, noted):
        noted.save({NOTE: None, LATER: "- Other\n"})
        noted.write("MEMORY.md", bullets(f"{TODAY} {OTHERS[0]}"))
        assert [(each.first_seen.path, each.inferred) for each in noted.memory.blame()] == [(NOTE, False)]

    def test_it_is_followed_through_later_rewrites_to_the_earliest_note(self, noted):
        noted.save({LATER: bullets(JOTTED)}, day="2026-03-02")
        noted.save(bullets(PROMOTED), day="2026-03-05")
        noted.save(bullets(PROMOTED.replace("four", "five")), day="2026-03-06")
        assert [(each.first_seen.path, each.since.date[:10]) for each in noted.memory.blame()] == [(NOTE, "2026-03-06")]

    def test_a_topic_note_may_be_promoted_to_and_a_days_note_not(self, noted):
        noted.save({"memory/suppliers.md": bullets(PROMOTED), LATER: bullets(PROMOTED)}, day="2026-03-02")
        origins = [noted.memory.blame(path)[0].first_seen.path for path in ("memory/suppliers.md", LATER)]
        assert origins == [NOTE, LATER]

    @pytest.mark.parametrize(
        ("note", "belief"),
        [
            (JOTTED, "The paper supplier wants to be paid by transfer"),
            ("The staging deploy of the shop works", "The staging deploy of the shop fails"),
            ("The spring poster campaign sold 5 copies", "The spring poster campaign sold 90 copies"),
            ("We use the courier for heavy parcels", "We do not use the courier for heavy parcels"),
            ("The weekly backup goes to the host Birch", "The weekly backup goes to the host Alder"),
        ],
    )
    def test_a_note_that_says_something_else_is_no_origin(self, noted, note, belief):
        noted.save({LATER: bullets(note)}, day="2026-03-02")
        noted.save(bullets(belief), day="2026-03-05")
        assert noted.memory.blame()[0].first_seen.path == "MEMORY.md"

    @pytest.mark.parametrize("is_later", [False, True])
    def test_nor_is_one_of_the_same_commit_or_a_later_one(self, noted, is_later):
        belief = bullets("The walrus in the harbour eats herring at dawn")
        made = noted.save({"MEMORY.md": belief, LATER: "- Other\n" if is_later else belief}, day="2026-03-02")
        noted.save({LATER: belief})
        assert [(each.first_seen.commit, each.inferred) for each in noted.memory.blame()] == [(made, False)]


@pytest.mark.parametrize("seed", range(3))
def test_deleting_the_cache_changes_no_answer(plain, seed):
    """Through edits, moves, promotions, merges and resets, with a question after each."""
    rng = random.Random(seed)
    fresh, paths = phrases(seed), [NOTE, LATER, "memory/topic.md", "MEMORY.md"]
    plain.save({path: bullets(next(fresh)) for path in paths})
    plain.adopt()

    def edit():
        path, other = rng.sample(paths, 2)
        lines = plain.read(path).splitlines(keepends=True)
        borrowed = rng.choice(plain.read(other).splitlines(keepends=True))
        plain.write(path, "".join([*lines[rng.random() < 0.3 :], bullets(next(fresh)), *[borrowed] * rng.randrange(2)]))

    def answers():
        memory = plain.memory
        known = [(each.id, each.first_seen.path) for path in paths for each in memory.blame(path)]
        return known, memory.log(), [each.id for each in memory.search(plain.read()[-40:])]

    for number in range(10):
        edit()
        if (action := rng.choice("cccmr")) == "m":
            plain.git("checkout", "-qb", f"side{number}")
            plain.save()
            answers()
            plain.git("checkout", "-q", "main")
            edit()
            plain.save()
            plain.git("merge", "-q", "--no-verify", f"side{number}")
        else:
            answers()
            plain.save()
            plain.git("reset", "-q", "--hard", "HEAD~" if action == "r" else "HEAD")
        answers()
    warm = answers()
    shutil.rmtree(plain.path / ".git/gitmemory/cache")
    assert answers() == warm


class TestIds:
    @pytest.mark.parametrize("day", [None, "2020-01-01"])
    def test_the_same_before_and_after_the_commit(self, noted, day):
        noted.memory.add("The host is birch")
        noted.append(NOTE, "- The host was moved\n")
        before = [each.id for each in noted.memory.search("host")]
        noted.save(day=day)
        assert len(before) == 2 and {each.id for each in noted.memory.search("host")} == {*before}

    def test_one_from_the_work_tree_resolves_after_a_commit_of_long_ago(self, plain):
        plain.write("MEMORY.md", bullets("The host is birch"))
        name = plain.memory.blame()[0].id
        plain.save(day="2020-01-01")
        assert plain.memory.show(name).id == plain.memory.blame()[0].id

    def test_the_same_whatever_other_files_there_are(self, plain):
        plain.save(bullets(PROMOTED))
        before = plain.memory.blame()[0].id
        plain.save({NOTE: bullets(JOTTED), "SOUL.md": "Be kind\n", "USER.md": bullets(PROMOTED)})
        assert plain.memory.blame()[0].id == plain.adopt().memory.blame("MEMORY.md")[0].id == before

    def test_the_same_text_as_another_belief_has_another_id(self, repo):
        first = "Sales of posters: 5"
        for texts in ([first], ["Sales of posters: 6"], ["Sales of posters: 6", first]):
            repo.save(bullets(*texts))
        assert len({each.id for each in repo.memory.blame()}) == 2


def test_a_first_pass_over_many_notes_reports_its_progress(plain):
    plain.save({"MEMORY.md": "- One\n", **{f"memory/{number}.md": "- A line\n" for number in range(30)}})
    told = []
    Memory(plain.path, progress=lambda *counts: told.append(counts)).blame()
    assert [each for each in told if each[1] == 30] == [(done, 30) for done in range(1, 31)]
