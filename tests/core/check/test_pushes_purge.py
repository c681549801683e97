"""Deleting text for good, by the commands in docs/enforce.md and with the real git-filter-repo."""

import re
import shutil
import subprocess
import textwrap

import pytest
from support import AWS_KEY, DISCLOSED, ROOT, TODAY, bullets, run

SECTION = (ROOT / "docs/enforce.md").read_text().partition("## Delete text for good")[2].partition("\n## ")[0]
REWRITE, PUSH, TAKE, PRUNE, _ = map(textwrap.dedent, re.findall(r"(?s)```sh\n(.*?)```", SECTION))
NAME = "Zorblatt"
needs_ssh = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")


def shell(repo, script):
    done = repo.run("sh", "-ec", script)
    assert done.returncode == 0, done.stdout + done.stderr


def places_with_name(repo):
    """Every file, in the git folder or not, that has the name; and "objects" if any object has."""
    files = [place for place in repo.path.rglob("*") if place.is_file()]
    found = [str(place) for place in files if NAME.lower().encode() in place.read_bytes().lower()]
    if NAME in repo.objects:
        found.append("objects")
    return found


def sign_with(repo, key):
    for name, value in {"gpg.format": "ssh", "user.signingKey": str(key), "commit.gpgSign": "true"}.items():
        repo.git("config", name, value)


def new_key(place):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", place], check=True)
    return place.with_suffix(".pub").read_text().strip()


@pytest.fixture(autouse=True)
def purge_list(tmp_path):
    (tmp_path / "purge.txt").write_text(f"{NAME}\n")


@pytest.mark.slow
def test_nothing_keeps_the_text_or_pushes_it_back(repo, origin, tmp_path):
    first = run(repo, f"gitmemory add 'Mrs {NAME} is ill'; echo '- {TODAY} Key {AWS_KEY}' >> MEMORY.md")
    second = run(repo, f"echo '{NAME} paid' | gitmemory add 'A customer paid' --evidence -")
    repo.git("update-ref", f"refs/gitmemory/rescued/{first.run}/old", "HEAD")
    repo.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/gitmemory/rescued/r1", "HEAD:refs/tags/v1")
    colleague = origin.clone(tmp_path / "colleague")
    for clone in (repo, colleague):
        assert clone.cli("report").returncode == 0
    kept = "\n".join(places_with_name(repo))
    assert "unmasked" in kept and "report.html" in kept and "evidence" in kept
    repo.save(bullets(f"{TODAY} Send {NAME} flowers") + repo.read(), f"Remember {NAME}")

    owner = origin.clone(tmp_path / "owner")
    owner.memory.init()
    origin.memory.init()
    shell(owner, REWRITE + PUSH)

    colleague.git("pull", "-q", "--no-rebase", "--no-edit", "-Xours")
    assert "brings back" in colleague.run("git", "push").stderr
    shell(colleague, TAKE + PRUNE)
    assert repo.cli("tick").returncode == 0
    assert "Send REMOVED flowers" in origin.git("show", "main:MEMORY.md")
    shell(repo, PRUNE)
    shell(origin, PRUNE)
    for place in (owner, origin, colleague, repo):
        assert places_with_name(place) == []
    assert repo.cli("audit").returncode == 0
    assert "is ill" in repo.cli("at", second.run, "MEMORY.md").stdout


@pytest.mark.slow
@needs_ssh
def test_the_owners_signature_stands_in_for_those_that_were_stripped(repo, origin, tmp_path):
    public, thiefs = new_key(tmp_path / "key"), new_key(tmp_path / "thief")
    repo.configure(f'owner_keys = ["{public}"]')
    leak = repo.save(bullets(f"{TODAY} Mrs {NAME} is ill", "Undated"))
    sign_with(repo, tmp_path / "key")
    repo.save({"CLAUDE.md": "New\n", "HUMAN_DIRECTIVE.md": f"## {TODAY} — owner\nNo ads.\n"}, DISCLOSED)
    repo.save(message=f"Waive\n\nMemory-Waive: {leak} it may stay")
    repo.git("push", "-q", "--no-verify")
    origin.memory.init()

    thief = origin.clone(tmp_path / "thiefs-clone")
    sign_with(thief, tmp_path / "thief")
    (tmp_path / "swap.txt").write_text(f"{public}==>{thiefs}\n")
    assert "rewritten-history" in thief.run("sh", "-ec", REWRITE.replace("purge.txt", "swap.txt") + PUSH).stderr

    owner = origin.clone(tmp_path / "owner")
    owner.memory.init()
    refusal = owner.run("sh", "-ec", REWRITE + PUSH).stderr
    assert "owner-signature" in refusal and "rewritten-history" in refusal
    sign_with(owner, tmp_path / "key")
    shell(owner, re.search("`(git commit -S --allow-empty.*?)`", refusal)[1] + "; git push --force origin main")
    assert owner.cli("audit").returncode == 0 and "owner-signature" not in owner.cli("brief").stdout

    sign_with(owner, tmp_path / "thief")
    swap = owner.configure(f'owner_keys = ["{thiefs}"]')
    owner.save(message=f"Purge\n\nMemory-Purge: {'1' * 40} all fine")
    errors = [(found.rule, found.commit) for found in owner.memory.audit() if found.level == "error"]
    assert errors == [("owner-signature", swap)]


def test_a_run_does_not_merge_the_old_history_into_a_purge_that_is_not_pushed_yet(repo, origin):
    old = repo.save(bullets(f"{TODAY} Mrs {NAME} is ill"))
    repo.git("push", "-q", "--no-verify")
    repo.git("reset", "-q", "--hard", "HEAD~")
    purge = repo.save(message=f"Purge\n\nMemory-Purge: {old} private data")
    repo.cli("tick")
    assert (repo.head, origin.head) == (purge, old)
