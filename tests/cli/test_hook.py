"""A hook's first look: it misses no memory file, and loads little for any other."""

from importlib.metadata import packages_distributions

import pytest
from support import TODAY, bullets

from gitmemory.cli.hook import _may_touch_memory
from gitmemory.core.base.layouts import LAYOUTS
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.other_tools import recognise_layouts
from gitmemory.core.store.store import Store

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


def loaded_by_a_commit(repo):
    repo.git("add", "-A")
    repo.write(".git/hooks/commit-msg", repo.read(".git/hooks/commit-msg").replace(" -P -m", " -P -X importtime -m"))
    done = repo.run("git", "commit", "-m", "Work")
    assert done.returncode == 0, done.stderr
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_a_commit_of_other_files_imports_no_checker(repo):
    repo.write("README.md", "Hello\n")
    loaded = loaded_by_a_commit(repo)
    ours = {name.removeprefix("gitmemory.").removeprefix("core.") for name in loaded if name.startswith("gitmemory.")}
    scan = {name for name in ours if name.startswith("text.secrets")}
    plumbing = {
        "core",
        "cli",
        "cli.exits",
        "base",
        "base.author",
        "base.errors",
        "base.globs",
        "base.layouts",
        "base.names",
        "base.root",
        "git",
        "git.children",
        "git.commit_command",
        "git.memory_root",
        "git.repository",
        "text",
        "text.decoding",
        "text.keywords",
        "text.patterns",
        "text.trailers",
    }
    assert ours == plumbing | scan and "kingfisher_sdk" not in loaded


def test_a_hook_loads_no_heavy_library(repo):
    """It needs psutil to see an amend, and the small keyword search. For an odd entry it loads the Markdown parser."""

    def libraries():
        tops = {name.partition(".")[0] for name in loaded_by_a_commit(repo)}
        return {name for name in tops & packages_distributions().keys() if not name.startswith("_")}

    repo.write("MEMORY.md", f"{GOOD}- {TODAY} The blog is\n  live too\n")
    assert libraries() - {"gitmemory", "psutil", "ahocorasick_rs"} == set()
    repo.append("MEMORY.md", f"-\t{TODAY} The forum is open\n")
    assert libraries() - {"gitmemory", "psutil", "ahocorasick_rs"} == {"mistletoe"}


CONTENT_FOR_TEST = {
    "is divided": "Likes tea\n§\nHas a cat\n",
    "is an index": "- [Shop](x.md)\n",
    "has permalinks": "---\ntitle: Shop\ntype: note\npermalink: shop\n---\n",
}
EVERY_LAYOUT = [tool.with_folder(folder) for tool in LAYOUTS for folder in ("", *tool.alternative_folders)]


def example_of(pattern):
    return pattern.replace("**", "deep").replace("*", "x")


@pytest.mark.parametrize("tool", EVERY_LAYOUT, ids=lambda tool: f"{tool.name}: {tool.all_patterns[0]}")
def test_the_first_look_misses_no_file_of_any_layout(plain, tool):
    files = [example_of(pattern) for pattern in tool.all_patterns]
    paths = {*files, *(example_of(group[0]) for group in tool.markers)}
    not_folders = [path for path in paths if not any(other.startswith(f"{path}/") for other in paths)]
    plain.save(dict.fromkeys(not_folders, CONTENT_FOR_TEST.get(tool.test, "- Ink is dear\n")))
    repository = Repository(plain.path)
    assert tool.all_patterns in [found.all_patterns for found in recognise_layouts(Store(repository).head, "")]
    assert [path for path in files if not _may_touch_memory(repository, [path])] == []
    assert not _may_touch_memory(repository, ["src/app.py"])
    assert _may_touch_memory(repository, ["docs/guide.md"]) == bool(tool.accepts_any_markdown or tool.grep_pattern)
