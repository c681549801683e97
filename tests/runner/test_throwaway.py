"""A clone that is thrown away after its run, as in CI and in the exported jobs."""

import pytest
from scripted_runs import LESSON, push_schedule
from support import AWS_KEY, mostly_slow, needs, run

PROTECTING = '#!/bin/sh\n! grep -q " refs/heads/main$" || { echo "GH006: Protected branch update failed"; exit 1; }\n'


@pytest.fixture
def job(repo, origin, tmp_path):
    """Makes a new shallow clone each time."""
    numbers = iter(range(9))
    return lambda: origin.clone(tmp_path / f"job{next(numbers)}", "--depth=1")


def rescued(origin):
    return origin.git("for-each-ref", "--format=%(refname:short)", "refs/heads/gitmemory").split()


def refusing(origin, script=PROTECTING):
    origin.write("hooks/pre-receive", script)
    (origin.path / "hooks/pre-receive").chmod(0o755)


@pytest.mark.slow
def test_a_good_run_leaves_no_branch(job, origin):
    script = "echo a > a; git add a; git commit -qm A; echo b > a; git commit -qa --amend -m B"
    result = run(
        job(), f"{script}; git checkout -qb pr; echo c > c; git add c; git commit -qm C; git push -q origin pr"
    )
    assert result.status == 0 and rescued(origin) == [] and origin.git("show", "main:a") == "b"


def test_a_refused_push_fails_the_job_and_the_run_counts_as_fired_and_paid_for(repo, origin, job):
    pay = 'gitmemory ledger add "-2 USD" Ads --source "the bill"; echo cost=0.50 > "$GITMEMORY_METRICS"'
    push_schedule(repo, f"echo findings > report.txt; {pay}", '[budget]\nlimit = "50 USD"')
    refusing(origin)
    done = job().cli("tick")
    assert done.returncode == 2 and "GH006: Protected branch" in done.stderr and "safe here" not in done.stderr
    (branch,) = rescued(origin)
    assert origin.git("show", f"{branch}:report.txt") == "findings"
    later = job()
    assert later.cli("tick").returncode == 0 and rescued(origin) == [branch]
    assert str(later.memory.status().budget.spent) == "2.50" and branch in later.memory.brief().text
    repo.git("fetch", "-q")
    (need,) = needs(repo, "rescued")
    assert repo.run("sh", "-c", need.action.split("`")[1]).returncode == 0
    assert needs(repo, "rescued") == [] and str(repo.memory.status().budget.spent) == "2.50"


@pytest.mark.slow
def test_a_lasting_clone_keeps_its_work_and_gives_the_servers_reason(repo, origin):
    refusing(origin)
    result = run(repo, "git checkout -qb side; echo x > x")
    assert result.status == 0 and rescued(origin) == [] and "GH006: Protected branch" in needs(repo, "sync")[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "status"), [({"CI": "true"}, 2), ({"CI": "true", "GITMEMORY_THROWAWAY": "0"}, 0)]
)
def test_ci_counts_unless_its_clone_is_said_to_last(repo, origin, variables, status):
    refusing(origin)
    assert repo.cli("run", "--", "true", env=variables).returncode == status and len(rescued(origin)) == bool(status)


@pytest.mark.parametrize(
    "script",
    mostly_slow(
        [
            "git checkout -qb side; @",
            "git checkout -qb side; @; git add .; git commit -qnm side; git checkout -q main",
            "git checkout -q --detach; @; git add .; git commit -qnm side; git checkout -q main",
            "@; git stash -qu",
            "@; git add .; git commit -qnm side; git reset -q --hard HEAD~",
        ]
    ),
)
def test_side_work_goes_to_a_branch_through_the_gate(job, origin, script):
    clone = job()
    clone.write("owners.txt", "a draft of the owner's, long enough to be told from chance")
    clone.write(".git/hooks/pre-commit", "#!/bin/sh\n! git diff --cached | grep -q acme_live_\n")
    (clone.path / ".git/hooks/pre-commit").chmod(0o755)
    work = f"echo half-built > risky.txt; echo {AWS_KEY} > key.txt; echo acme_live_1 > acme.txt"
    result = run(clone, script.replace("@", work))
    assert result.status == 2, "two of its files are lost"
    assert rescued(origin) == [branch := f"gitmemory/rescued/{result.run}"]
    assert origin.git("diff", "--name-only", "main", branch) == "risky.txt"
    assert not any(each in origin.objects for each in (AWS_KEY, "acme_live_", "a draft of"))


@pytest.mark.slow
def test_a_detached_checkout_keeps_its_work_too(job, origin):
    clone = job()
    clone.git("checkout", "-q", "--detach")
    result = run(clone, LESSON)
    assert result.status == 2 and "short titles" in origin.git("show", f"{rescued(origin)[0]}:MEMORY.md")


@pytest.mark.slow
def test_where_nothing_can_be_pushed_it_says_that_the_work_is_lost(job, origin):
    refusing(origin, "#!/bin/sh\necho 'This repository is archived'; exit 1\n")
    result = run(job(), LESSON)
    assert result.status == 2 and "is lost with it" in result.notes[-1] and "archived" in result.notes[-1]


@pytest.mark.slow
def test_a_held_file_is_a_need_after_its_clone_is_gone(job, origin):
    run(job(), "echo A=1 > .env")
    run(job(), "true")
    assert "deleted with the clone" in needs(job(), "held")[0].text


@pytest.mark.parametrize(
    ("script", "path"),
    mostly_slow(
        [
            ("echo A=1 > .env", ".env"),
            ("echo 'print(total)' > report.py", "report.py"),
            (
                "git switch -qc side; echo 'print(total)' > side.py; git add .; git commit -qnm A; git switch -q -",
                "side.py",
            ),
            ("git init -q inner; echo x > inner/file", "inner/"),
        ]
    ),
)
def test_a_job_that_loses_a_file_fails_and_names_it(job, origin, script, path):
    clone = job()
    clone.write(".git/hooks/pre-commit", '#!/bin/sh\n! git diff --cached | grep -q "^+.*print("\n')
    (clone.path / ".git/hooks/pre-commit").chmod(0o755)
    result = run(clone, f"{LESSON}; {script}")
    assert result.status == 2 and any(path in note for note in result.notes)
    assert "short titles" in origin.objects and "print(total)" not in origin.objects
