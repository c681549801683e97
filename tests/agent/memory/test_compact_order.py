"""`compact` drops plain log lines before anything that matters, and says so if it has to go further."""

import random

import pytest
from support import bullets, days_ago, mostly_slow, phrases

ORDER = ["plain", "cause", "decision", "lesson", "restored"]
PREFIXES = {"decision": "Decision: ", "lesson": "Lesson: ", "killed": "Killed: "}


@pytest.mark.parametrize("seed", mostly_slow(list(range(12))))
def test_nothing_goes_while_something_of_less_worth_stays(repo, seed):
    rng = random.Random(seed)
    words = phrases(seed)
    kinds = [*ORDER, "killed", *rng.choices([*ORDER, "killed"], weights=[8, 1, 2, 2, 1, 1], k=30)]
    rng.shuffle(kinds)
    kind_by_text = {
        f"{days_ago(age)} {PREFIXES.get(kind, '')}{next(words)}": kind for age, kind in enumerate(kinds, start=1)
    }
    repo.save("## Log\n" + bullets(*kind_by_text))
    repo.save("## Log\n" + bullets(*(text for text, kind in kind_by_text.items() if kind != "restored")))
    repo.save("## Log\n" + bullets(*kind_by_text))
    ids = {belief.text: belief.id for belief in repo.memory.blame()}
    causes = ", ".join(ids[text] for text, kind in kind_by_text.items() if kind == "cause")
    repo.save({"TODO.md": f"- [ ] Order ink (because: {causes})\n"})
    repo.configure(f"[caps.memory]\nlines = {10 + 3 * seed}")

    result = repo.memory.compact()
    dropped = {kind_by_text[text] for text in result.dropped}
    kept = {kind for text, kind in kind_by_text.items() if text in repo.read()} - {"killed"}
    assert dropped and "killed" not in dropped
    assert max(map(ORDER.index, dropped)) <= min(map(ORDER.index, kept), default=len(ORDER))
    named = {text for text in kind_by_text if any(ids[text] in note for note in result.notes)}
    assert named == {text for text in result.dropped if kind_by_text[text] != "plain"}


def old_log(count):
    words = phrases(1)
    return [f"{days_ago(age)} {next(words)}" for age in range(1, count + 1)]


def test_what_a_run_brought_back_is_still_a_plain_line(repo):
    log = old_log(20)
    repo.save("## Log\n" + bullets(*log))
    repo.save("## Log\n" + bullets(*log[:-1]))
    repo.save("## Log\n" + bullets(*log), message="Work\n\nMemory-Run: one")
    repo.configure("[caps.memory]\nlines = 24")
    assert log[-1] in repo.memory.compact().dropped


def test_a_lesson_is_not_given_up_for_a_goal_that_is_out_of_reach(repo):
    lesson = f"{days_ago(3)} Lesson: thin envelopes tear"
    repo.save("## Facts\n" + bullets(*old_log(33)) + "## Log\n" + bullets(lesson))
    repo.configure("[caps.memory]\nlines = 40")
    result = repo.memory.compact()
    assert not result.dropped and not result.is_enough


def test_an_entry_with_a_cause_is_not_summed_up(repo):
    repo.save("## Facts\n- 2026-01-01 Ink is dear\n")
    day = [f"2026-01-02 We chose matte covers (because: {repo.belief('Ink').id})", "2026-01-02 We chose thin paper"]
    repo.save(repo.read() + "## Log\n" + bullets(*old_log(10), *day))
    repo.configure("summarizer = \"echo 'matte covers, thin paper'\"\n[caps.memory]\nlines = 18")
    result = repo.memory.compact()
    assert result.dropped and not result.folded


@pytest.mark.slow
def test_diff_and_the_report_name_a_compacted_lesson_and_count_the_log(repo, tmp_path):
    start = repo.save("## Facts\n- 2026-01-01 Ink is dear\n")
    lessons = [f"{days_ago(5)} Lesson: thin envelopes tear", f"{days_ago(6)} Decision: print in Porto"]
    repo.save(repo.read() + "## Log\n" + bullets(*old_log(3), *lessons))
    repo.configure("[caps.memory]\nlines = 5")
    printed = repo.cli("compact").stdout
    assert printed.count(lessons[1]) == 1
    assert "a decision: " + lessons[1] in printed and "dropped: " + old_log(1)[0] in printed
    repo.save()

    diff = repo.memory.diff(f"{start}..HEAD")
    assert [(change.text, change.compacted) for change in diff.removed] == [(lessons[1], True)]
    assert diff.passing == 3
    for form in "text", "markdown":
        listing = repo.cli("diff", f"{start}..HEAD", "--format", form).stdout
        assert "print in Porto" in listing.partition("Compacted away (1)")[2] and "Removed" not in listing

    assert repo.cli("report", "--output", str(tmp_path / "report.html")).returncode == 0
    page = (tmp_path / "report.html").read_text()
    assert "removed-list" in page and "compacted" in page


def test_a_line_that_only_shares_words_with_a_fact_goes_before_a_lesson(repo):
    neighbour = f"{days_ago(20)} The shop token works again"
    lesson = f"{days_ago(21)} Lesson: thin envelopes tear"
    repo.save(f"## Facts\n- {days_ago(40)} The shop token is broken\n## Log\n" + bullets(neighbour, lesson))
    repo.configure("[caps.memory]\nlines = 5")
    assert repo.memory.compact().dropped == [neighbour]


def test_a_line_that_is_written_again_on_a_later_day_was_not_restored(repo):
    lesson = f"{days_ago(21)} Lesson: thin envelopes tear"
    again = f"{days_ago(2)} Checked the inbox and packed the orders"
    repo.save("## Log\n" + bullets(f"{days_ago(20)} Checked the inbox and packed the orders", lesson))
    repo.save("## Log\n" + bullets(lesson))
    repo.save("## Log\n" + bullets(again, lesson))
    repo.configure("[caps.memory]\nlines = 3")
    assert repo.memory.compact().dropped == [again]


@pytest.mark.parametrize(
    ("committed", "uncommitted", "lines_after", "note"),
    [
        (27, 0, 28, "only to get under 95%"),
        (31, 0, 30, "only to get under 95%"),
        (29, 2, 32, "Commit them"),
        (31, 2, 32, "Commit them"),
    ],
)
def test_lessons_go_only_for_a_little_room_that_no_commit_would_give(repo, committed, uncommitted, lines_after, note):
    words = phrases(2)
    lessons = [f"{days_ago(age)} Lesson: {next(words)}" for age in range(5, 5 + committed)]
    repo.save("## Log\n" + bullets(*lessons))
    repo.configure("[caps.memory]\nlines = 32")
    repo.write("MEMORY.md", "## Log\n" + bullets(*old_log(uncommitted), *lessons))

    result = repo.memory.compact()
    counted = [line for line in repo.read().splitlines(keepends=True) if not line.startswith("<!-- gitmemory")]
    assert result.lines == len(counted) == lines_after
    assert result.bytes == len("".join(counted).encode())
    assert note in result.notes[-1]
