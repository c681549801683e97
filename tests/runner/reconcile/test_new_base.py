"""The commit that the home branch is to stand on."""

import pytest
from scripted_runs import assert_sound, balance
from support import AWS_KEY, TODAY, mostly_slow, run, told


@pytest.mark.parametrize(
    "script",
    mostly_slow(
        [
            "git reset -q --hard HEAD~2",
            "git reset -q --hard HEAD~2; git reflog expire --expire=now --all; git gc -q --prune=now",
            "git reset -q --soft HEAD~2; git commit -qm squashed",
            "git reset -q HEAD~2",
            "git revert --no-edit HEAD HEAD~",
            "git rebase -q --onto HEAD~2 HEAD~",
            "git update-ref -d refs/heads/main",
            "git checkout -qB main HEAD~2",
            "git rm -q HUMAN_DIRECTIVE.md LEDGER.md; git commit -qm gone --no-verify",
            "git reset -q --hard HEAD~2; git push -q --force --no-verify",
            "git commit -q --amend -m other; git push -q --force --no-verify",
        ]
    ),
)
def test_directives_and_rows_stay_once_each(repo, origin, script):
    repo.memory.directive_add("Close on Sundays.")
    repo.memory.ledger_add("+5.00 USD", "Sticker", "till")
    repo.save()
    repo.git("push", "-q")
    run(repo, f"{script}; echo new > new.txt")
    assert [(each.text.split("\n")[1], each.confirmed) for each in repo.memory.directives()] == [
        ("Close on Sundays.", True)
    ]
    assert balance(repo) == "5.00" and origin.git("show", "main:new.txt") == "new"
    assert_sound(repo, origin)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["order g_207", "till"])
@pytest.mark.parametrize(
    "undo", ["git commit -qa --amend --no-edit", "git reset -q --soft HEAD~; git commit -qam again"]
)
def test_an_old_row_that_is_rewritten_stays_as_it_was_beside_the_new_one(repo, origin, source, undo):
    repo.memory.ledger_add("+7.00 USD", "Poster", source)
    repo.save()
    repo.git("push", "-q")
    run(
        repo,
        f"sed -i /Poster/s/7.00/9.00/ LEDGER.md; gitmemory ledger add 1 Pin --source 'order g_9'; {undo} --no-verify",
    )
    assert balance(repo) == "8.00"
    assert_sound(repo, origin)


@pytest.mark.slow
def test_an_amend_of_an_earlier_run_changes_what_it_meant_to(repo):
    run(repo, "gitmemory todo add Draft; echo x > scratch.txt")
    run(repo, "gitmemory todo done Draft; git rm -q scratch.txt; git commit -qa --amend --no-edit")
    assert [each.status for each in repo.memory.todo().items] == ["done"] and not (repo.path / "scratch.txt").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "then", ["git reset -q --hard HEAD~", "git pull -q --rebase", "git pull -q --rebase; git push -q"]
)
@pytest.mark.parametrize("is_during", [False, True])
def test_a_directive_stays_the_owners(repo, origin, phone, then, is_during):
    direct = "env -u GITMEMORY_RUN gitmemory directive add Stop"
    if not is_during:
        repo.run("sh", "-c", direct)
    race = f"git -C {phone.path} commit -q --allow-empty -m first; git -C {phone.path} push -q"
    run(repo, f"{direct if is_during else 'true'}; {race}; {then}")
    assert [each.confirmed for each in repo.memory.directives()] == [True]
    assert_sound(repo, origin)


def test_a_directive_that_arrives_while_the_agent_is_away_reaches_the_home_branch(repo):
    run(repo, "git checkout -qb side; env -u GITMEMORY_RUN gitmemory directive add Stop")
    assert [each.confirmed for each in repo.memory.directives()] == [True]


@pytest.mark.slow
def test_the_last_write_wins_through_a_rebase(repo, origin, phone):
    repo.save({"MEMORY.md": f"## State\n- {TODAY} Theme: plain\n"})
    repo.configure('[run]\noverlap = "last-write-wins"')
    repo.git("push", "-q")
    theirs = f"cd {phone.path}; git pull -q; sed -i s/plain/winter/ MEMORY.md; git commit -qam first; git push -q"
    run(repo, f"({theirs}); sed -i s/plain/summer/ MEMORY.md; git commit -qam later; git pull -q --rebase")
    assert origin.git("show", "main:MEMORY.md") == f"## State\n- {TODAY} Theme: summer"


@pytest.mark.slow
@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
def test_an_agent_that_pulls_has_done_nothing_wrong(repo, origin, phone, pull):
    theirs = f"cd {phone.path}; touch theirs.txt; git add .; git commit -qm first; git push -q"
    run(repo, f"({theirs}); gitmemory add Learned; git commit -qam later; git pull -q {pull}")
    assert told(repo, "rescue") == "" and phone.head in origin.git("rev-list", "main")
    assert_sound(repo, origin)


def test_a_secret_committed_past_the_hooks_is_masked_and_holds_up_no_push(repo, origin):
    run(repo, f"echo '- {TODAY} Key {AWS_KEY}' >> MEMORY.md; git commit -qam key --no-verify")
    assert AWS_KEY not in origin.history("main") and "Key [REDACTED]" in repo.read()
    assert_sound(repo, origin)


def test_the_sound_commits_before_an_unfit_one_stay_as_they_are(repo):
    disclosed = "echo More >> CLAUDE.md; git commit -qam charter --trailer 'Charter-Change: asked'; git rev-parse HEAD"
    result = run(repo, f"{disclosed}; git rm -q LEDGER.md; git commit -qm gone --no-verify")
    assert repo.git("rev-parse", "HEAD~") == result.output.strip() and (repo.path / "LEDGER.md").exists()
