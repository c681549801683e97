"""Reading `.gitmemory.toml`."""

import pytest

from gitmemory import ConfigError
from gitmemory.core.base.config import Cap, Config, RolePaths, parse_config
from gitmemory.core.base.errors import NewerFormatError
from gitmemory.core.base.root import Root


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('ledger = ["a.md", "b.md"]', "one path"),
        ('memory = ["a.md", "../b.md"]', "inside the repository"),
        ('memory = ["a.md", "TODO.md"]', "a different path"),
        ("notes = [3]", "text in quotes"),
    ],
)
def test_a_bad_list(setting, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config(f"[files]\n{setting}\n".encode(), [])


def parsed(text):
    return parse_config(text.encode(), ["secret"])


def test_a_config_with_no_format_is_of_the_first():
    assert parsed("") == parsed("\ufeffformat = 1\r\n") == Config()


def test_a_later_format_is_named_before_its_unknown_keys():
    with pytest.raises(NewerFormatError, match="upgrade gitmemory"):
        parsed("novelty = 1\nformat = 99")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = [", "not valid TOML"),
        ("stale_day = 9", 'did you mean "stale_days"'),
        ("stale_days = true", "a whole number"),
        ("strict = 1", "true or false"),
        ('banned = ["("]', "regular expressions"),
        ('owner_keys = ["hunter2"]', "SSH public keys"),
        ('[rules]\nsecret = "fatal"', "one of"),
        ('[files]\nmemory = ".git/config"', "inside the repository"),
    ],
)
def test_the_error_names_the_cause(text, cause):
    with pytest.raises(ConfigError, match=cause):
        parsed(text)


def test_names_globs_and_folders_of_notes():
    files = parsed('[files]\nmemory = ["a.md", "people/*.md"]\ntodo = false\nnotes = "diary"').files
    assert files == {
        "memory": RolePaths(("a.md",), ("people/*.md",)),
        "todo": RolePaths(),
        "notes": RolePaths(globs=("diary/**/*.md",)),
    }


def test_one_cap_leaves_the_other_as_it_was():
    assert parsed("[caps.memory]\nlines = 50").caps["memory"] == Cap(50, 25_000)


def test_under_a_root_its_paths_are_from_the_top():
    config = parsed('[files]\nmemory = ["a.md", "people/*.md"]').with_root(Root("ann"))
    assert config.files["memory"] == RolePaths(("ann/a.md",), ("ann/people/*.md",))
    assert config.default_files["todo"] == "ann/TODO.md"
