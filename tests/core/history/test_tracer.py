"""A belief is followed through every kind of change, and not into its look-alikes."""

import pytest
from support import bullets

OTHERS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")


def events(repo, belief):
    return [event.event for event in repo.memory.show(belief.id).events]


@pytest.mark.parametrize(
    ("old", "new", "event"),
    [
        (
            "2026-01-02 Customers prefer short weekly emails",
            "2026-01-02 Short weekly emails are what customers prefer",
            "reworded",
        ),
        ("2026-01-02 The DNS token works", "2026-02-02 The DNS token works", "reworded"),
        ("2026-01-02 Sales: 1,200 units", "2026-01-02 Sales: 1200 units", "reworded"),
        ("2026-01-02 About 4% of visitors buy (unverified)", "2026-01-02 4% of visitors buy", "reworded"),
        (
            "2026-01-02 After a long talk with the printer we settled on matte paper for covers, since glossy shows prints",
            "2026-01-02 Matte paper for covers",
            "reworded",
        ),
        ("2026-01-02 用户更喜欢简短的每周邮件", "2026-01-02 用户通常更喜欢简短的每周邮件", "reworded"),
        (
            "2026-01-02 The DNS token works",
            "2026-02-02 The DNS token works (checked with a test record)",
            "reconfirmed",
        ),
        ("2026-01-02 Sales: 5 (source: API)", "2026-02-02 Sales: 6 (source: API)", "revised"),
        ("2026-01-02 The backup job covers uploads", "2026-01-02 The backup job does not cover uploads", "revised"),
        ("2026-01-02 The export feature works", "2026-01-02 The export feature is broken", "revised"),
        ("2026-01-02 P0: renew the domain", "2026-01-02 P1: renew the domain", "revised"),
        ("2026-01-02 The site is hosted at Hetzner", "2026-01-02 The site is hosted at Vultr", "revised"),
        ("2026-01-02 Mood: cheerful", "2026-01-02 Mood: wary", "revised"),
        ("2026-01-02 The domain is due 2027-01-01", "2026-01-02 The domain is due 2028-01-01", "revised"),
        (
            "2026-01-02 Emails go out weekly",
            "2026-01-02 Emails go out weekly; bounces get removed by a nightly job",
            "revised",
        ),
        ("2026-01-02 备份任务包含上传目录", "2026-01-02 备份任务不包含上传目录", "revised"),
        ("2026-01-02 0 sales, 1 refund", "2026-01-02 1 sale, 1 refund", "revised"),
        ("2026-01-02 Sales: 1", "2026-01-02 Sales: 2", "revised"),
        ("[ ] Renew the domain", "[x] Renew the domain", "revised"),
    ],
)
def test_first_seen_survives_and_since_moves_only_with_substance(plain, old, new, event):
    first, second = plain.save(bullets(old) + OTHERS), plain.save(bullets(new) + OTHERS)
    belief = plain.memory.blame()[0]
    assert events(plain, belief) == ["added", event]
    assert (belief.first_seen.commit, belief.since.commit) == (first, second if event == "revised" else first)


def test_a_guess_is_marked_with_its_evidence_and_a_move_is_certain(plain):
    plain.save(f"## A\n{OTHERS}## B\n- Customers prefer short emails\n")
    plain.save(
        f"## A\n{OTHERS.splitlines()[0]}\n## B\n{OTHERS.splitlines()[1]}\n- Most customers prefer brief emails\n"
    )
    moved, guessed = plain.belief("Porto"), plain.belief("emails")
    assert (moved.inferred, events(plain, moved), guessed.inferred) == (False, ["added", "moved"], True)
    shown = plain.cli("show", guessed.id[:5]).stdout
    assert "inferred: " in shown and "[-short-]{+brief+}" in shown


def test_siblings_from_one_template_are_not_ancestors(plain):
    rows = [f"2026-01-{day:02} Daily digest sent to subscribers: {day * 7} opens" for day in range(9, 0, -1)]
    plain.save(bullets(*rows[1:]))
    second = plain.save(bullets(*rows[:-1]))
    assert plain.memory.blame()[0].first_seen.commit == second


def test_another_days_identical_row_is_not_a_return(plain):
    rows = [f"2026-01-0{day} Checked the inbox, nothing new" for day in (5, 4, 3, 2, 1)]
    plain.save(bullets(*rows[2:]))
    plain.save(bullets(*rows[2:4]))
    third = plain.save(bullets(rows[0], *rows[2:4]))
    assert plain.memory.blame()[0].first_seen.commit == third


def test_a_paragraph_turned_table_row(plain):
    first = plain.save("The newsletter goes out on Tuesdays through Buttondown.\n")
    plain.save("| What | When | How |\n|---|---|---|\n| Newsletter | Tuesdays | Buttondown |\n")
    assert plain.memory.blame()[0].first_seen.commit == first


def test_many_merged_into_one_and_one_split(plain):
    parts = ["The printer needs files by Monday", "Covers use matte paper", "Shipping goes through Correios"]
    first = plain.save(bullets(parts[1]) + OTHERS)
    plain.save(bullets(*parts) + OTHERS)
    plain.save(bullets("; ".join(parts)) + OTHERS)
    whole = plain.belief("matte")
    assert whole.first_seen.commit == first and events(plain, whole).count("merged") == 3
    plain.save(bullets(*parts) + OTHERS)
    halves = plain.memory.blame()[:3]
    assert {each.first_seen.commit for each in halves} == {first} and len({each.id for each in halves}) == 3


@pytest.mark.parametrize(
    "returned",
    ["Refunds take five working days through Stripe", "Refunds through Stripe usually take five working days"],
)
def test_a_return_after_deletion(plain, returned):
    first = plain.save(bullets("Refunds take five working days through Stripe") + OTHERS)
    plain.save(OTHERS)
    plain.save(bullets(returned) + OTHERS)
    belief = plain.belief("Refunds")
    assert (belief.first_seen.commit, belief.since.commit) == (first, first)
    assert events(plain, belief) == ["added", "removed", "revived"]


def test_a_return_in_other_words_and_with_a_new_date(plain):
    first = plain.save(bullets("2026-01-02 Refunds take five working days through Stripe") + OTHERS)
    plain.save(OTHERS)
    plain.save(bullets("2026-05-02 Refunds through Stripe usually take five working days") + OTHERS)
    assert plain.belief("Refunds").first_seen.commit == first


def test_the_file_missing_for_a_while_then_renamed(plain):
    first = plain.save({"notes.md": OTHERS})
    plain.save({"notes.md": None})
    plain.save({"notes.md": OTHERS})
    plain.save({"notes.md": None, "memory/MEMORY.md": OTHERS + "- New\n"})
    assert plain.belief("Porto").first_seen.commit == first


def test_a_move_between_the_memory_files(repo):
    first = repo.save({"TODO.md": "- Ask the printer about matte covers\n"})
    repo.save({"TODO.md": "", "MEMORY.md": "- Ask the printer about matte covers\n"})
    assert repo.belief("matte").first_seen.commit == first and events(repo, repo.belief("matte")) == ["added", "moved"]


class TestMerges:
    @pytest.fixture
    def forked(self, plain):
        plain.save(OTHERS)
        plain.git("checkout", "-q", "-b", "side")
        self.on_side = plain.save(OTHERS.replace("Porto", "Porto, by the river") + "- Refunds go through Stripe\n")
        plain.git("checkout", "-q", "main")
        plain.save("- Covers are matte\n" + OTHERS)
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
    plain.save(OTHERS)
    plain.git("branch", "side")
    commits = []
    for branch, day in zip(branches, ("2026-03-01", "2026-03-02"), strict=True):
        plain.git("checkout", "-q", branch)
        commits.append(plain.save(OTHERS + "- Parcels go out at noon\n", day=day))
    plain.git("checkout", "-q", "main")
    plain.git("merge", "-q", "--no-edit", "side")
    plain.save({"other.txt": "later"})

    belief = plain.belief("Parcels")
    assert belief.first_seen.commit == commits[0]
    assert [(hit.id, hit.live) for hit in plain.memory.search("parcels")] == [(belief.id, True)]
    (twin,) = {event.id for event in plain.memory.log() if "Parcels" in event.text} - {belief.id}
    assert plain.memory.show(twin).merged_into == belief.id


def test_uncommitted_entries_are_blamed_on_no_commit(plain):
    first = plain.save(OTHERS)
    plain.write("MEMORY.md", "- Brand new\n" + OTHERS)
    assert [(each.line, each.first_seen.commit) for each in plain.memory.blame()] == [
        (1, "0" * 40),
        (2, first),
        (3, first),
    ]
    assert len(plain.memory.blame(rev="HEAD")) == 2


def test_ids_are_the_same_in_every_clone_and_a_shallow_one_says_at_or_before(plain, tmp_path):
    plain.save(OTHERS)
    plain.save("- New\n" + OTHERS)
    assert plain.clone(tmp_path / "full").memory.blame() == plain.memory.blame()
    shallow = plain.clone(tmp_path / "shallow", "--depth=1")
    assert "at or before" in shallow.cli("blame").stdout
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.memory.blame() == plain.memory.blame()


class TestLookingBack:
    @pytest.fixture
    def story(self, plain):
        self.commits = [
            plain.save(
                bullets(f"2026-03-0{day} Sales: {day} (source: API)", *["2026-02-01 Ads are off"] * (day < 5)),
                day=f"2026-03-0{day}",
            )
            for day in (1, 3, 5)
        ]
        return plain

    def test_log_grep_is_that_figures_history(self, story):
        found = story.json("log", "--grep", "sales")["events"]
        assert [(each["event"], each["commit"]) for each in found] == list(
            zip(["revised", "revised", "added"], self.commits[::-1], strict=True)
        )
        assert found[0]["previous"] == "2026-03-03 Sales: 3 (source: API)"

    def test_since_and_until_take_whole_days(self, story):
        assert {each.commit for each in story.memory.log(since="2026-03-03", until="2026-03-03")} == {self.commits[1]}

    def test_at_a_date_means_the_end_of_that_day(self, story):
        known = story.memory.at("2026-03-03")
        assert known.commit == self.commits[1] and known.instant.startswith("2026-03-03T23:59:59")
        assert story.memory.at("2026-03-03 11:00 UTC").commit == story.memory.at("HEAD~2").commit == self.commits[0]
        assert "    3d | - 2026-02-01 Ads are off" in story.cli("at", "2026-03-04").stdout
        assert "the history starts" in story.cli("at", "2020-01-01").stderr

    def test_restore_keeps_the_date_and_the_origin(self, story):
        (hit,) = story.memory.search("ads")
        story.memory.restore(hit.id)
        assert story.read().endswith("(source: API)\n- 2026-02-01 Ads are off\n") and story.rules() == []
        assert story.belief("Ads").first_seen.commit == self.commits[0]
        assert "nothing to restore" in story.cli("restore", hit.id).stderr


@pytest.mark.parametrize(
    ("path", "before", "lost"),
    [
        (
            "MEMORY.md",
            "# M\n\n## 2026-03-03\n- Newer\n\n{}## 2026-03-01\n- Older\n",
            "## 2026-03-02\n- Zebra crossing\n\n",
        ),
        ("MEMORY.md", "| Day | Note |\n|---|---|\n| 2026-03-03 | Newer |\n{}", "| 2026-03-02 | Zebra crossing |\n"),
        ("TODO.md", "1. [ ] First\n{}", "2. [ ] Zebra crossing\n"),
        ("HUMAN_DIRECTIVE.md", "# D\n\n{}## 2026-03-03 — owner\nNewer\n", "## 2026-03-02 — owner\nZebra crossing\n\n"),
        (
            "LEDGER.md",
            "| Date | Amount | Source |\n|---|---|---|\n{}| 2026-03-03 | $1 | till |\n",
            "| 2026-03-02 | $2 | Zebra |\n",
        ),
    ],
)
def test_restore_puts_each_shape_back_where_it_was(plain, path, before, lost):
    plain.save({path: before.format(lost)})
    plain.save({path: before.format("")})
    plain.memory.restore(plain.memory.search("zebra")[0].id)
    assert plain.read(path) == before.format(lost)


def test_an_id_printed_for_another_set_of_files_still_resolves(repo):
    repo.configure("[files]\ntodo = false")
    repo.save({"TODO.md": "- 2026-03-01 The courier refuses parcels on Mondays\n"})
    repo.save({"TODO.md": "", "MEMORY.md": "- 2026-03-01 The courier refuses parcels on Mondays\n"})
    printed = repo.belief("courier").id
    repo.configure("")
    assert repo.belief("courier").id != printed and repo.memory.show(printed).id == repo.belief("courier").id
