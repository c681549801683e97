"""Only a commit's own ancestors say what was there before."""

from support import AWS_KEY, DISCLOSED, TODAY, bullets, days_ago, phrases

BAD = bullets(f"{TODAY} Revenue $900.")
GRAVE = f"{days_ago(9)} Killed: forum cross-posting, because the domain was banned"
IDEA = f"{TODAY} Idea: try cross-posting to the forums"


def rules_of(repo, commit, *arguments):
    return [each.rule for each in repo.memory.audit(*arguments) if each.commit == commit]


def test_another_branch_neither_restores_nor_kills(repo):
    start = repo.head
    repo.save(BAD + bullets(GRAVE))
    repo.git("checkout", "-q", "-b", "side", start)
    commit = repo.save(BAD + bullets(IDEA))
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-verify", "-s", "ours", "side")
    assert rules_of(repo, commit) == ["unsourced-number"]


def test_a_grave_counts_as_it_was_last_worded_before_the_commit(repo):
    repo.save(bullets(GRAVE))
    repo.save("")
    early = repo.save(bullets(IDEA))
    repo.save(bullets(GRAVE))
    repo.save(bullets(GRAVE.replace("cross-posting", "banners")))
    late = repo.save(bullets(IDEA))
    assert "dead-idea" in rules_of(repo, early) and "dead-idea" not in rules_of(repo, late)


def test_a_moved_file_keeps_its_past(repo):
    kept = bullets(*(f"{days_ago(1)} {words}" for words, _ in zip(phrases(0), range(5), strict=False)))
    for text in (BAD + kept, kept):
        repo.save(text)
    before = repo.save(BAD + kept)
    repo.save(kept)
    repo.git("mv", "MEMORY.md", "mind.md")
    repo.save({".gitmemory.toml": 'format = 2\n[files]\nmemory = "mind.md"\n'}, DISCLOSED)
    after = repo.save({"mind.md": BAD + kept})
    assert rules_of(repo, before) == rules_of(repo, after) == []


def test_a_graft_hides_nothing(repo):
    start, commit = repo.head, repo.save(bullets(f"{TODAY} Key {AWS_KEY}"))
    repo.write(".git/info/grafts", f"{repo.save('')} {start}\n")
    assert rules_of(repo, commit) == ["secret"]
