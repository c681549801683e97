"""What our writers declare survives a squash, an amend and a rebase, and stays small."""

import random

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago, mostly_slow, needs, phrases, run

from gitmemory import Refused, UsageError

LABELS = ("Courier", "Printer", "Venue")


@pytest.fixture
def words():
    return phrases(0)


@pytest.fixture
def shop(repo, words):
    """A memory with state, facts and a log, some way under its cap, and a to-do list."""
    repo.configure("[caps.memory]\nlines = 55")
    state = bullets(*(f"{days_ago(3)} {label}: {next(words)}" for label in LABELS))
    facts = bullets(*(f"{days_ago(5)} {next(words)}" for _ in range(8)))
    log = bullets(*(f"{days_ago(count)} {next(words)}" for count in range(1, 21)))
    todo = bullets(*(f"[ ] {next(words)}" for _ in range(6)))
    memory = f"# Memory\n## State\n{state}## Facts\n{facts}## Log\n{log}"
    repo.save({"MEMORY.md": memory, "TODO.md": f"# To do\n{todo}"})
    return repo


def ids(repo):
    return {belief.text: belief.id for belief in repo.memory.blame()}


def losses(findings):
    return [finding.message for finding in findings if finding.rule == "mass-deletion"]


def squash(repo, base):
    repo.save()
    repo.git("reset", "-q", "--soft", base)
    assert losses(repo.memory.check(staged=True)) == []
    repo.save()


def facts_of(repo):
    lines = repo.read().partition("## Facts\n")[2].partition("## Log")[0]
    return [belief.id for belief in repo.memory.blame() if belief.text in lines]


class RandomWriter:
    """Calls our writers at random. `gone` has the ids that it took out."""

    def __init__(self, repo, words, seed):
        self.repo, self.memory, self.words = repo, repo.memory, words
        self.rng = random.Random(seed)
        self.gone = []
        self.touched = []
        self.commits = []

    def step(self):
        names = "forget replace replace merge state key retract lift compact tick tick restore undo reconfirm"
        name = self.rng.choice(names.split())
        try:
            getattr(self, name)()
        except (UsageError, Refused):  # such as a restore of what is there
            return
        print(name)  # shown if the test fails
        assert losses(self.memory.check()) == []
        if self.rng.random() < 0.6:
            self.commits.append(self.repo.save())

    def pick(self):
        """Return a live id. Half of the time it is one that was picked before, so that chains form."""
        live = [belief.id for belief in self.memory.blame() if "Retracted" not in belief.text]
        again = [name for name in self.touched if name in live]
        name = self.rng.choice(again if again and self.rng.random() < 0.5 else live)
        self.touched.append(name)
        return name

    def forget(self):
        self.gone.append(self.pick())
        self.memory.forget(self.gone[-1], "it is over")

    def replace(self):
        self.memory.add(next(self.words), replaces=self.pick())

    def merge(self):
        self.memory.add(next(self.words), replaces=[self.pick(), self.pick()])

    def state(self):
        self.touched.append(self.memory.add(f"{self.rng.choice(LABELS)}: {next(self.words)}", "state").id)

    def key(self):
        self.touched.append(self.memory.add(next(self.words), key=self.rng.choice(LABELS)).id)

    def retract(self):
        self.memory.retract(self.pick(), "the owner says that it is wrong")

    def lift(self):
        for grave in self.memory.blame(grep="Retracted")[:1]:
            self.memory.forget(grave.id)

    def reconfirm(self):
        self.memory.reconfirm(self.pick(), "asked the owner by mail")

    def compact(self):
        for _ in range(self.rng.choice([0, 10])):
            self.memory.add(next(self.words))
        self.memory.compact()

    def tick(self):
        number = self.rng.randint(1, 3)
        if self.rng.random() < 0.3:
            self.memory.todo_block(number, "a reply", "the owner")
            self.commits.append(self.repo.save())
        self.memory.todo_done(number)

    def restore(self):
        if self.gone:
            self.memory.restore(self.gone.pop())

    def undo(self):
        self.commits.append(self.repo.save())
        self.memory.undo(self.rng.choice(self.commits[-3:]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_random_writes_lose_nothing_and_keep_their_ids_when_squashed(shop, words, seed):
    writer = RandomWriter(shop, words, seed)
    if seed % 2:  # the squash starts in the middle of the default branch
        for _ in range(6):
            writer.step()
    else:
        shop.git("checkout", "-qb", "work")
    base, known = shop.save(), set(ids(shop).values())
    for _ in range(16):
        writer.step()
    shop.save()
    assert losses(shop.memory.audit(f"{base}..")) == []
    expected = {text: name for text, name in ids(shop).items() if name in known}
    squash(shop, base)
    assert losses(shop.memory.audit(f"{base}..")) == []
    assert {text: name for text, name in ids(shop).items() if name in known} == expected
    assert shop.read().count("<!--") <= 1 and "<!--" not in shop.memory.brief().text


@pytest.mark.parametrize("way", mostly_slow(["merge", "fixup", "amend", "rebase"]))
def test_chains_survive_each_way_to_rewrite_commits(shop, words, way):
    base = shop.head
    kept, dropped, other, theirs = facts_of(shop)[:4]
    shop.git("checkout", "-qb", "work")
    steps = [lambda name=name: shop.memory.add(next(words), replaces=name) for name in (kept, dropped, kept)]
    steps += [lambda name=name: shop.memory.forget(name, "we moved") for name in (dropped, other)]
    for number, step in enumerate(steps):
        step()
        amend = ["--amend"] if way == "amend" and number else []
        assert shop.run("git", "commit", "-qam", "Work", *amend).stderr == ""
    last = shop.memory.show(kept).text
    if way == "fixup":
        shop.git("rebase", "-qi", base, env={"GIT_SEQUENCE_EDITOR": "sed -i.old '2,$s/^pick/fixup/'"})
    elif way != "amend":
        shop.git("checkout", "-q", "main")
        shop.memory.forget(theirs)
        shop.save()
        shop.git(*(["merge", "--squash", "work"] if way == "merge" else ["rebase", "-q", "main", "work"]))
        shop.save()
    assert shop.memory.audit(f"{base}..") == [] and shop.memory.status().needs == []
    assert ids(shop)[last] == kept
    assert [shop.memory.show(name).events[-1].forgotten for name in (dropped, other)] == ["we moved"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("trunk", ["main", "develop"])
def test_a_long_branch_keeps_what_its_squash_needs_and_no_more(shop, words, trunk):
    shop.git("checkout", "-qB", trunk)
    changing, dropped = (shop.memory.add(next(words), "fact").id for _ in range(2))
    base = shop.save()
    shop.git("checkout", "-qb", "work")
    shop.memory.forget(dropped)
    sizes = []
    for _ in range(26):
        shop.memory.add(next(words), replaces=changing)
        shop.save()
        sizes.append(len(shop.read()))
    assert len(set(sizes[-4:])) == 1
    last = shop.memory.show(changing).text
    squash(shop, base)
    assert ids(shop)[last] == changing


def test_what_is_published_is_not_repeated(shop, origin):
    for number, name in enumerate(facts_of(shop)[:4]):
        shop.memory.forget(name, f"reason {'abcd'[number]}")
        shop.save()
        shop.git("push", "-q", "--no-verify")
    assert [f"reason {letter}" in shop.read() for letter in "abcd"] == [False, False, True, True]


def test_an_entry_that_was_reworded_by_hand_and_then_forgotten_is_no_loss(shop):
    base, name = shop.head, facts_of(shop)[0]
    text = shop.memory.show(name).text
    shop.save(shop.read().replace(text, f"{text} as before"))
    shop.memory.forget(name)
    squash(shop, base)
    assert not shop.memory.show(name).live


def test_a_lifted_grave_that_had_left_the_file_stays_lifted(shop):
    before = shop.read()
    grave = shop.memory.add("forum cross-posting, because the domain was banned", "killed").id
    shop.save()
    base = shop.save(before)
    for name in (grave, *facts_of(shop)[:2]):
        shop.memory.forget(name)
        shop.save()
    squash(shop, base)
    assert shop.memory.add("Idea: try cross-posting to the forums").findings == []


def test_a_repeated_statement_excuses_no_later_loss(shop):
    first, second = facts_of(shop)[:2]
    text = shop.memory.forget(first).text
    shop.save()
    shop.memory.restore(first)
    shop.save()
    shop.memory.forget(second)
    assert shop.rules(shop.read().replace(f"- {text}\n", "")) == ["mass-deletion"]


@pytest.mark.parametrize("count", [1, 2])
def test_an_entry_that_was_forgotten_and_restored_can_be_lost_again(shop, count):
    names = facts_of(shop)[:count]
    texts = [shop.memory.forget(name).text for name in names]
    shop.memory.restore(names[0])
    assert losses(shop.memory.check()) == []
    shop.write("MEMORY.md", shop.read().replace(f"- {texts[0]}\n", ""))
    (message,) = losses(shop.memory.check())
    assert "loses 1 of" in message


def test_forgetting_again_in_the_same_second_counts(shop):
    name, memory = facts_of(shop)[0], shop.at_time(f"{TODAY}T09:00")
    for write in (memory.forget, memory.restore, memory.forget):
        write(name)
        assert shop.commit().stderr == ""


@pytest.mark.slow
def test_an_item_that_a_run_ticks_and_clears_is_no_loss(shop):
    run(shop, "gitmemory todo done 1 && gitmemory compact && git commit -qam Work")
    assert len(shop.memory.todo().items) == 5 and needs(shop, "loss") == [] and shop.memory.brief().alerts == []


BLOCKED_ON = "customs paperwork missing from the harbour office since autumn"
TABLE_HEAD = "| Task | Status | Blocked on |\n|---|---|---|\n"
BLOCKED_LISTS = {
    "bracketed": f"- [ ] Ship (blocked on: {BLOCKED_ON}; unblocks: the owner)\n- [ ] Print\n",
    "loose": f"- [ ] Ship - blocked on {BLOCKED_ON}, owner unblocks\n- [ ] Print\n",
    "nested": f"- [!] Ship\n  - Blocked on: {BLOCKED_ON}\n  - Unblocks: the owner\n- [ ] Print\n",
    "question": "- [ ] Question: Blue? (blocked on: an answer; unblocks: owner)\n- [ ] Print\n",
    "row": f"{TABLE_HEAD}| Ship | blocked | the owner, for {BLOCKED_ON} |\n| Print | open | |\n",
}


@pytest.mark.parametrize("form", mostly_slow(BLOCKED_LISTS))
@pytest.mark.parametrize("writer", mostly_slow(["done", "unblock", "answer"]))
def test_a_short_item_that_loses_its_block_note_is_no_loss(repo, form, writer):
    base = repo.save({"TODO.md": f"# To do\n{BLOCKED_LISTS[form]}"})
    if writer == "answer":
        (need,) = [need for need in repo.memory.status().needs if need.kind in ("question", "blocked")]
        repo.memory.answer(need.id, "Go ahead")
    else:
        getattr(repo.memory, f"todo_{writer}")(1)
    repo.save()
    if repo.memory.todo().items[0].status != "done":
        repo.memory.todo_done(1)
        repo.save()
    assert len(repo.memory.compact().cleared) == 1
    repo.save()
    assert losses(repo.memory.audit(f"{base}..")) == []
    squash(repo, base)


def test_ticking_an_item_does_not_excuse_the_loss_of_its_namesake(repo):
    notes = (BLOCKED_ON, "a quote from the second freight broker in Rotterdam")
    repo.save({"TODO.md": bullets(*(f"[ ] Ship (blocked on: {note}; unblocks: Dana)" for note in notes))})
    repo.write("TODO.md", "- [x] Ship\n")
    (message,) = losses(repo.memory.check())
    assert "loses 1 of the 2" in message


def test_the_comment_takes_none_of_the_cap(repo, words):
    repo.configure("[caps.memory]\nlines = 4")
    repo.save("# Memory\n" + bullets(*(f"{TODAY} {next(words)}" for _ in range(3))))
    repo.memory.add(next(words), replaces=repo.memory.blame()[0].id)
    assert len(repo.read().splitlines()) == 5 and repo.commit().stderr == ""


@pytest.mark.parametrize("reason", ["the rent was $500", f"the key is {AWS_KEY}"], ids=["figure", "secret"])
def test_a_reason_that_was_committed_past_the_hooks_stops_no_later_write(shop, reason):
    first, second, third = facts_of(shop)[:3]
    shop.memory.forget(first, "REASON")
    shop.save(shop.read().replace("REASON", reason))
    assert shop.memory.forget(second).findings == [] and shop.commit().stderr == ""
    assert AWS_KEY not in shop.read()
    with pytest.raises(Refused):
        shop.memory.forget(third, f"again, {reason}")
