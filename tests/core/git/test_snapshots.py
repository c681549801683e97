"""Finding a path in a snapshot: in another Unicode form, or through a link."""

from unicodedata import normalize

import pytest
from support import TODAY, bullets, refused

from gitmemory.core.base.globs import widen_to_folders
from gitmemory.core.git.commits import read_blob_edits
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
class TestAnotherUnicodeForm:
    def test_a_cited_file_is_opened(self, repo, on_disk, typed):
        repo.save({normalize(on_disk, "data/café.csv"): "revenue,900\n"})
        source = normalize(typed, "data/café.csv")
        assert repo.rules(bullets(f"{TODAY} Revenue $900 (source: {source})")) == []
        assert repo.belief("Revenue").support == "evidenced"

    @pytest.mark.slow
    def test_a_configured_file_is_judged_by_the_hook(self, repo, on_disk, typed):
        repo.write(normalize(on_disk, "mémoire.md"), "# Memory\n")
        repo.configure(normalize(typed, '[files]\nmemory = "mémoire.md"'))
        repo.append(normalize(on_disk, "mémoire.md"), bullets(f"{TODAY} Revenue $900"))
        assert "unsourced-number" in repo.commit().stderr

    def test_the_notes_of_a_configured_folder_are_traced(self, repo, on_disk, typed):
        repo.configure(normalize(typed, '[files]\nnotes = "journée/*.md"'))
        note = normalize(on_disk, "journée/one.md")
        written = repo.save({note: bullets("The walrus likes clams")})
        assert repo.belief("walrus", note).first_seen.commit == written


def test_no_link_leads_a_read_or_a_write_out_of_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/MEMORY.md").write_text("- private\n")
    (repo.path / "notes").symlink_to(tmp_path / "outside")
    repo.write(".gitmemory.toml", '[files]\nmemory = "notes/MEMORY.md"')
    for command in (["blame"], ["add", "x"]):
        refused(repo.cli(*command), "leads out of the repository")


def test_the_work_tree_compares_only_the_files_that_match(plain):
    plain.save({"memory/gone.md": "a\n", "memory/same.md": "b\n", "code.py": "c\n"})
    (plain.path / "memory/gone.md").unlink()
    plain.write("memory/deep/New.MD", "d\n")
    plain.write("code.py", "e\n")
    store = Store(Repository(plain.path))
    changed = store.work_tree.matching_paths_changed_from(store.head, ["memory/**/*.md"])
    assert changed == ["memory/deep/New.MD", "memory/gone.md"]


@pytest.mark.parametrize("glob", ["dreams.md", "*.md", "**/*.md", "*/a.md", "notes/*.md", ".hidden/*", "none.md"])
def test_a_glob_finds_the_same_files_on_disk_as_in_a_commit(plain, glob):
    plain.save({".gitignore": "ignored.md\n", "gone.md": "a\n"})
    plain.write("ignored.md", "a\n")
    (plain.path / "gone.md").unlink()
    for path in ("DREAMS.md", "b[1].md", "notes/a.md", "Other/A.md", "notes/old/a.md", ".hidden/a.md"):
        plain.write(path, "a\n")
    on_disk = Store(Repository(plain.path)).work_tree.find_matching_files(glob)
    plain.save()
    assert on_disk == Store(Repository(plain.path)).head.find_matching_files(glob)


@pytest.mark.parametrize("glob", ["*.md", "**/*.md", "notes/**/*.md", "NOTES/*.md", "notes/*/a.md", "notes/old/a.md"])
def test_git_finds_no_fewer_files_for_a_widened_glob(plain, glob):
    commit = plain.save({"a.md": "a\n", "Notes/a.md": "a\n", "Notes/old/a.md": "a\n"})
    repository = Repository(plain.path)
    exact = read_blob_edits(repository, [commit], [glob])[commit]
    assert exact.items() <= read_blob_edits(repository, [commit], widen_to_folders([glob]))[commit].items()


def test_every_file_but_an_ignored_one_differs_from_an_empty_tree(plain):
    plain.save({".gitignore": "ignored.md\n", "same.md": "a\n", "gone.md": "a\n", "removed.md": "a\n"})
    (plain.path / "gone.md").unlink()
    plain.git("rm", "-q", "removed.md")
    for path in ("ignored.md", "staged.md", "new/file.md"):
        plain.write(path, "a\n")
    plain.git("add", "staged.md")
    changed = Store(Repository(plain.path)).work_tree.paths_changed_from(None)
    assert changed == [".gitignore", "gone.md", "new/file.md", "removed.md", "same.md", "staged.md"]
