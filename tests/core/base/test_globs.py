"""Patterns for paths."""

import unicodedata

import pytest

from gitmemory.core.base.globs import base_folder, globs_to_pathspecs, matches_glob, prefix_with_folder


@pytest.mark.parametrize(
    ("path", "glob", "is_fit"),
    [
        ("notes/a.md", "notes/*.md", True),
        ("notes/old/a.md", "notes/*.md", False),
        ("notes/a.md", "notes/**/*.md", True),
        ("notes/2026/03/a.md", "notes/**/*.md", True),
        ("notes/2026/a.txt", "notes/**", True),
        ("NOTES/A.MD", "notes/*.md", True),
        (unicodedata.normalize("NFD", "café.md"), "café.md", True),
        ("notes/.draft.md", "notes/*.md", False),
        (".git/a.md", "**/*.md", False),
        (".claude/a.md", ".claude/*.md", True),
        ("notes", "notes/*.md", False),
    ],
)
def test_which_paths_fit(path, glob, is_fit):
    assert matches_glob(path, glob) == is_fit


def test_a_folders_own_name_is_no_pattern():
    assert matches_glob("app[1]/a.md", prefix_with_folder("app[1]", "*.md"))
    assert not matches_glob("app1/a.md", prefix_with_folder("app[1]", "*.md"))
    assert prefix_with_folder("app[1]", "a.md") == "app[1]/a.md"
    assert prefix_with_folder("", "*.md") == "*.md"


@pytest.mark.parametrize(("glob", "folder"), [("*.md", ""), ("a/b/*.md", "a/b"), ("a/*/c/d.md", "a"), ("a/b.md", "a")])
def test_the_base_folder_ends_at_the_first_wildcard(glob, folder):
    assert base_folder(glob) == folder


def test_git_is_asked_for_both_unicode_forms():
    assert globs_to_pathspecs(["caf\u00e9/*"]) == [":(glob,icase)cafe\u0301/*", ":(glob,icase)caf\u00e9/*"]
