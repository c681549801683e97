"""The alerts survive a repository that lacks a part of its history."""

from pathlib import Path


def test_an_old_file_that_git_loses_after_its_commit_was_checked_stops_nothing(repo):
    for text in ("- Revenue $900\n", "- Revenue $900\n- Costs $800\n"):
        repo.write("MEMORY.md", text)
        repo.git("commit", "-qam", "Add a figure", "--no-verify")
    assert "Repair this error" in repo.cli("brief").stdout

    blob = repo.git("rev-parse", "HEAD~:MEMORY.md").strip()
    git_dir = Path(repo.git("rev-parse", "--absolute-git-dir").strip())
    (git_dir / "objects" / blob[:2] / blob[2:]).unlink()

    brief = repo.cli("brief")
    assert brief.returncode == 0 and "git cannot read MEMORY.md" in brief.stdout
    assert repo.cli("check").returncode == 0
    assert repo.cli("verify").returncode != 2
