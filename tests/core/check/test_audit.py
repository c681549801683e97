"""Judging commits after the fact."""

from support import TODAY, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


def verdicts(repo, *arguments):
    return [(each.rule, each.level) for each in repo.memory.audit(*arguments)]


def test_it_catches_no_verify_and_starts_at_adoption(plain):
    plain.save("- 40 old faults\n")
    plain.adopt()
    commit = plain.save(BAD + plain.read())
    plain.save({"other.txt": "x"})
    (finding,) = plain.json("audit")["findings"]
    assert (finding["rule"], finding["level"], finding["commit"]) == ("unsourced-number", "error", commit)
    assert plain.cli("audit").returncode == 1 and plain.cli("audit", f"{commit}..HEAD").returncode == 0


def test_policy_comes_from_the_parent(repo):
    repo.save({".gitmemory.toml": '[rules]\nunsourced-number = "off"\ncharter-change = "off"\n', "MEMORY.md": BAD})
    assert verdicts(repo) == [("charter-change", "error"), ("unsourced-number", "error")]


def test_a_date_is_judged_by_the_day_of_its_commit(repo):
    repo.save(bullets("2026-03-09 Early"), day="2026-03-01")
    assert verdicts(repo) == [("bad-date", "error")]


def test_a_replace_ref_hides_nothing(repo):
    good = repo.head
    repo.git("replace", repo.save(BAD), good)
    assert verdicts(repo) == [("unsourced-number", "error")]


def test_a_shallow_clone_never_passes_by_checking_nothing(repo, tmp_path):
    repo.save(BAD)
    done = repo.clone(tmp_path / "shallow", "--depth=1").cli("audit")
    assert done.returncode == 2 and "--unshallow" in done.stderr
