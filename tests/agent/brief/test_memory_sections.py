"""What the next run is told: the whole memory, each correction beside its fact, and the lessons."""

import itertools

import pytest
from support import TODAY, bullets, days_ago, phrases, run

WORDS = "amber birch cedar dune elm fern gorse heath iris juniper kelp larch moss".split()
BROKEN, WORKS = "Etsy API token is broken (401 on every call)", "Etsy token works again after I regenerated it"
LESSON, PROMISE = "Lesson: exports fail in parallel", "Promised Mrs Okafor a replacement for her torn print"


def routine(count):
    pairs = itertools.islice(itertools.permutations(WORDS, 2), count)
    line = (
        "{} Uploaded the {} {} calendar to the shop and linked it from the landing page, then read the inbox as usual"
    )
    return [line.format(days_ago(1 + at // 10), *pair) for at, pair in enumerate(pairs)]


@pytest.fixture
def full(repo):
    old = [f"{days_ago(20 + at)} {text}" for at, text in enumerate((WORKS, LESSON, PROMISE, "Decision: no mugs"))]
    repo.save(f"# Memory\n## Facts\n- {days_ago(40)} {BROKEN}\n## Log\n" + bullets(*routine(156), *old))
    return repo


def prompt_of(repo):
    run(repo, "cat > ../prompt")
    return (repo.path.parent / "prompt").read_text()


def below(text, words):
    return next(second for first, second in itertools.pairwise(text.split("\n")) if words in first)


def test_a_run_is_given_the_whole_memory(full):
    full.append("MEMORY.md", f"## Mill\n- {' '.join(itertools.islice(phrases(1), 20))}\n\n```sh\nmake proofs\n```\n")
    full.save()
    prompt = prompt_of(full)
    assert all(f"{each.id} [" in prompt and each.text in prompt for each in full.memory.blame())
    assert "make proofs" in prompt and "Left out" not in prompt and WORKS in below(prompt, BROKEN)


def test_a_memory_past_its_cap_gets_the_room_of_the_cap(full):
    full.configure("[caps.memory]\nbytes = 3000")
    told = prompt_of(full).partition("# Brief for")[2]
    assert 12_000 < len(told) < 13_200 and "of Routine" in told and LESSON in told


def test_a_short_brief_chooses_by_worth(full):
    brief = full.memory.brief()
    assert list(brief.omitted) == ["Routine"] and WORKS in below(brief.text, BROKEN)
    assert all(text in brief.text for text in (LESSON, PROMISE, "no mugs", routine(1)[0]))


@pytest.mark.slow
def test_no_size_of_brief_shows_a_fact_without_its_correction(full):
    texts = [full.memory.brief(size).text for size in range(300, 2500, 90)]
    assert all(WORKS in text for text in texts if BROKEN in text) and 0 < sum(BROKEN in text for text in texts) < len(
        texts
    )


def test_compact_drops_in_the_same_order_joins_nothing_and_is_no_loss(full):
    before = {each.text for each in full.memory.blame()}
    result = full.memory.compact()
    assert result.is_enough and result.dropped and all("Uploaded" in text for text in result.dropped)
    assert {each.text for each in full.memory.blame()} == before - {*result.dropped} and full.commit().stderr == ""


def test_a_correction_of_the_same_day_counts_and_so_does_the_newest_of_several(repo):
    for text, kind in ((BROKEN, "fact"), (WORKS, None), ("Etsy revoked the token", None)):
        repo.memory.add(text, kind)
        repo.save()
    line = below(repo.memory.brief().text, BROKEN)
    assert line.startswith("  ↳ later: ") and line.endswith("Etsy revoked the token")


def test_an_earlier_entry_or_a_reconfirmed_fact_has_nothing_beside_it(repo):
    repo.save(f"## Facts\n- {days_ago(5)} {BROKEN}\n## Log\n- {days_ago(6)} {WORKS}\n")
    assert "↳" not in repo.memory.brief().text
    repo.save(repo.read().replace(str(days_ago(6)), str(days_ago(4))))
    assert "↳" in repo.memory.brief().text
    repo.memory.reconfirm(repo.belief("broken").id, "called the orders endpoint")
    assert "↳" not in repo.memory.brief().text


def test_an_entry_keeps_the_heading_caption_or_header_that_it_needs(repo):
    repo.save(
        "# Memory\n## Northgate Mill\n- Delivers on Mondays\n\nPayment:\n- By cheque\n## Key facts\n- Ink is dear\n"
        "## Stock\n| Item | Left |\n|-|-|\n| Jars | few |\n"
    )
    text = repo.memory.brief().text
    assert "Ink is dear" in below(text, "## Facts") and "Mondays" in below(text, "### Northgate Mill")
    assert "cheque" in below(text, "#### Payment") and "Jars" in below(text, "### Stock (Item | Left)")


def test_the_newest_work_is_there_however_many_facts_there_are(repo):
    newest = f"{TODAY} Switched the label printer {' '.join(itertools.islice(phrases(2), 8))}"
    repo.save("## Facts\n" + bullets(*itertools.islice(phrases(1), 300)) + f"## Log\n- {newest}\n")
    assert newest in repo.memory.brief().text


def test_the_size_is_a_setting_and_the_weekday_is_named(full):
    full.configure("brief_chars = 3000")
    text = full.cli("brief").stdout
    assert 2700 < len(text) <= 3000 and text.startswith(f"# Brief for {TODAY:%A} {TODAY}")
