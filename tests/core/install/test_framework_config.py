"""Finding, adding and removing our hooks in a framework's config."""

import pytest

from gitmemory import FileError
from gitmemory.core.install.framework_config import add_our_block, find_our_hooks, remove_our_block

CONFIG = ".pre-commit-config.yaml"


@pytest.mark.parametrize(
    "text", ["", "[", "- a", "repos: 3", "repos: [3, {hooks: [3, {id: [], stages: 3}]}]", "\0", "a: 2026-13-45"]
)
def test_a_broken_config_has_no_hook_of_ours(tmp_path, text):
    for name in (CONFIG, "prek.toml", "pyproject.toml"):
        (tmp_path / name).write_text(text)
        assert find_our_hooks(tmp_path / name) == []


THEIR_REPO = '[[repos]]\nrepo = "builtin"\nhooks = [{ id = "check-json" }]  # keep\n'
# What `init --pre-commit` of 0.2.0 added to a pyproject.toml.
EARLIER_BLOCK = """# gitmemory: begin
[[tool.prek.repos]]
repo = "local"
[[tool.prek.repos.hooks]]
id = "gitmemory"
entry = "/usr/bin/python -P -m gitmemory.cli.hook pre-commit"
stages = ["pre-commit"]
[[tool.prek.repos.hooks]]
id = "gitmemory-commit-msg"
entry = "/usr/bin/python -P -m gitmemory.cli.hook commit-msg"
stages = ["commit-msg"]
# gitmemory: end
"""


def added_to(config, theirs):
    config.write_bytes(theirs.encode())
    config.write_bytes(add_our_block(theirs, config).encode())
    return config.read_bytes().decode()


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("prek.toml", ""),
        ("prek.toml", THEIR_REPO.replace("\n", "\r\n")),
        ("prek.toml", f"{THEIR_REPO}\n[other]\na = 1\n\n{THEIR_REPO}"),
        ("pyproject.toml", '[tool.prek]\nfail_fast=true\n\n[project]\nname = "shop"\n\n[tool.x]\n# last\n'),
        ("Cargo.toml", "[workspace.metadata.prek]\n"),
        (CONFIG, "repos: []\n"),
    ],
)
def test_adding_and_removing_leaves_every_byte(tmp_path, name, theirs):
    config = tmp_path / name
    ours = added_to(config, theirs)
    assert [hook.id for hook in find_our_hooks(config)] == ["gitmemory"]
    assert add_our_block(ours, config) == ours
    assert remove_our_block(ours, config) == theirs


def test_an_earlier_releases_block_is_removed(tmp_path):
    before, after = "[tool.prek]\nfail_fast = true\n", "\n[tool.x]\na = 1\n"
    assert remove_our_block(before + EARLIER_BLOCK + after, tmp_path / "pyproject.toml") == before + after


@pytest.mark.parametrize(
    ("inserted", "kept"),
    [
        ("[tool.uv]\npackage = true  # mine\n", "[tool.uv]\npackage = true  # mine\n"),
        (
            '[[tool.prek.repos.hooks]]\nid = "mine"\n',
            '[[tool.prek.repos]]\nrepo = "local"\n[[tool.prek.repos.hooks]]\nid = "mine"\n',
        ),
    ],
)
def test_what_was_put_between_our_marks_stays(tmp_path, inserted, kept):
    text = EARLIER_BLOCK.replace("# gitmemory: end", f"{inserted}# gitmemory: end")
    assert remove_our_block(text, tmp_path / "pyproject.toml") == kept


def test_a_block_that_is_no_longer_toml_is_left_to_the_owner(tmp_path):
    with pytest.raises(FileError, match="by hand"):
        remove_our_block(EARLIER_BLOCK.replace('"local"', '"local'), tmp_path / "pyproject.toml")
