"""The notes' lineage is worked out on demand. It must tell what a whole pass over one file tells."""

import random
import shutil
from itertools import islice

import pytest
from sample_histories import NOTE
from support import bullets, phrases

from gitmemory import Memory
from gitmemory.core.history import database

TOPIC = "memory/topic.md"


def told(events):
    return sorted((each.commit, each.event, each.id, each.text, each.previous, each.related) for each in events)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_one_note_has_the_events_and_ids_that_it_has_when_traced_alone(plain, seed):
    rng, fresh = random.Random(seed), phrases(seed)
    sections, gone = {title: [f"{next(fresh)} {next(fresh)}: 1" for _ in range(4)] for title in "AB"}, []
    plain.save({"MEMORY.md": "- One\n", NOTE: "- Two\n"})
    for number in range(25):
        entries, other = rng.sample([*sections.values()], 2)
        at = rng.randrange(len(entries) - 1)
        match rng.choice("arwdbmjs") if len(entries) > 2 else "a":
            case "a":
                entries.append(f"{next(fresh)} {next(fresh)}: 1")
            case "r":
                entries[at] = f"{entries[at].partition(':')[0]}: {number + 2}"
            case "w":
                entries[at] = f"The {entries[at]}"
            case "d":
                gone.append(entries.pop(at))
            case "b":
                entries += [gone.pop()] if gone else []
            case "m":
                other.append(entries.pop(at))
            case "j":
                entries[at : at + 2] = ["; ".join(entries[at : at + 2])]
            case "s":
                entries[at : at + 1] = entries[at].split("; ")
        plain.save({TOPIC: "".join(f"## {title}\n{bullets(*each)}" for title, each in sections.items())})
    memory = plain.memory
    assert memory.blame(TOPIC) == memory.blame(TOPIC, notes=False)
    events = memory.log(TOPIC, notes=False)
    assert told(memory.log(TOPIC)) == told(events)
    for name in {each.id for each in events}:
        shutil.rmtree(plain.path / ".git/gitmemory/cache")
        life = memory.show(name)
        assert told(each for each in life.events if each.id == name) == told(each for each in events if each.id == name)
        assert life.live == (name in {each.id for each in memory.blame(TOPIC, notes=False)})


@pytest.mark.slow
def test_a_chain_of_many_rewrites_and_an_earlier_id(plain):
    line = "Crates of paper in the Lyon warehouse"
    stream = ""
    for number in range(1200):
        text = f"- {line}: {number}\n"
        stream += f"commit refs/heads/main\ncommitter A <a@example.com> {1_700_000_000 + number} +0000\ndata 0\n"
        stream += f"M 100644 inline {TOPIC}\ndata {len(text)}\n{text}\n"
    plain.run("git", "fast-import", stdin=stream)
    plain.git("reset", "-q", "--hard")
    plain.save({"MEMORY.md": "- One\n"})
    (belief,) = plain.memory.blame(TOPIC)
    assert belief.first_seen.commit == plain.git("rev-list", "--max-parents=0", "HEAD")
    assert len(plain.memory.show(belief.id[:5]).events) == 1200


@pytest.mark.slow
def test_two_branches_that_add_and_drop_the_same_lines(plain):
    plain.save({"MEMORY.md": "- One\n", NOTE: bullets("Kept by the merge", "Dropped by both", "Stays")})
    plain.git("checkout", "-qb", "side")
    side = plain.save({NOTE: bullets("Stays", "Added by both", "From the side")})
    plain.git("checkout", "-q", "main")
    first = plain.save({NOTE: bullets("Kept by the merge", "Stays", "Added by both")})
    plain.run("git", "merge", "side")
    merge = plain.save({NOTE: bullets("Kept by the merge", "Stays", "Added by both", "From the side", "By hand")})
    beliefs = plain.memory.blame(NOTE)
    assert [each.first_seen.commit for each in beliefs[2:]] == [first, side, merge]
    assert all(plain.memory.show(each.id).live for each in beliefs) and not plain.memory.search("dropped")[0].live


@pytest.mark.slow
@pytest.mark.parametrize("total", [31, 30])
def test_an_interrupted_first_pass_keeps_what_it_has_done(plain, monkeypatch, total):
    """The memory's pass has 31 commits, and that of the notes 30 edits."""
    monkeypatch.setattr(database, "_SAVE_INTERVAL_SECONDS", -1)
    plain.save({"OLD.md": bullets("The shop is live")})
    for number, words in enumerate(islice(phrases(1), 30)):
        if number == 25:
            plain.git("mv", "OLD.md", "MEMORY.md")
        files = {f"memory/2026-03-{number + 1:02}.md": bullets(words)}
        if number == 29:  # only the notes up to the last new belief are read
            files["MEMORY.md"] = bullets("The shop is live", "Paper comes from Lyon")
        plain.save(files)
    heard = []

    def interrupt(done, of):
        if (done, of) == (5, total):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Memory(plain.path, progress=interrupt).blame()
    resumed = Memory(plain.path, progress=lambda *counts: heard.append(counts)).blame()
    assert heard[0] == (1, 26)
    log = plain.memory.log()
    shutil.rmtree(plain.path / ".git/gitmemory/cache")
    assert (resumed, log) == (plain.memory.blame(), plain.memory.log())
