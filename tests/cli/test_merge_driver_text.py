"""Text that is no entry, merged by git through our driver."""

import sys

import pytest
from support import run

FRONT_MATTER = "---\nowner: Dana\nshop: prints\ntown: Porto\nplan: free\n---\n\n"
CODE = "\n## Deploy\n\n```sh\ncd site\nmake build\nmake test\nmake upload\n```\n"


def merge_branches(repo, base, ours, theirs):
    repo.save(base)
    repo.git("checkout", "-q", "-b", "side")
    repo.save(theirs)
    repo.git("checkout", "-q", "main")
    repo.save(ours)
    return repo.run("git", "merge", "--no-edit", "--no-verify", "side")


def test_different_lines_of_front_matter_and_code_merge_into_one_copy(repo):
    base = FRONT_MATTER + "# Memory\n\n- The van is blue\n" + CODE
    ours = base.replace("Dana", "Lee").replace("cd site", "cd web").replace("blue\n", "blue\n- Ink is dear\n")
    theirs = base.replace("free", "paid").replace("upload", "publish").replace("blue\n", "blue\n- Wicks burn\n")
    assert merge_branches(repo, base, ours, theirs).returncode == 0
    assert repo.read() == ours.replace("free", "paid").replace("upload", "publish").replace(
        "dear\n", "dear\n- Wicks burn\n"
    )


def test_the_same_line_of_code_changed_on_both_sides_stops_the_merge(repo):
    base = "# Memory\n" + CODE
    done = merge_branches(repo, base, base.replace("build", "all"), base.replace("build", "dist"))
    assert (done.returncode, repo.status) == (1, "UU MEMORY.md")
    assert repo.read().count("```sh") == 1
    assert "make all\n=======\nmake dist\n>>>>>>>" in repo.read()


@pytest.mark.slow
def test_a_run_marks_such_a_conflict_and_the_next_is_told(repo, phone):
    repo.save("# Memory\n" + CODE)
    repo.git("push", "-q", "--no-verify")
    phone.git("pull", "-q")
    owner = f"(cd {phone.path} && sed -i s/build/all/ MEMORY.md && git commit -qam Edit && git push -q)"
    run(repo, f"{owner}; sed -i s/build/dist/ MEMORY.md")
    text = repo.read()
    assert (text.count("make all"), text.count("make dist"), repo.status) == (1, 1, "")
    assert "<!-- (conflict: both sides changed this code block)" in text
    assert any("changed the same text: MEMORY.md" in alert for alert in repo.memory.brief().alerts)


class TestTheMergeDriver:
    @pytest.mark.parametrize("python", ["/nowhere/python", "false"], ids=["gone", "fails"])
    @pytest.mark.parametrize(("theirs", "has_conflict"), [("a\nb\nc\nd\nE\n", False), ("X\nb\nc\nd\ne\n", True)])
    def test_without_its_python_git_merges(self, repo, python, theirs, has_conflict):
        driver = repo.git("config", "merge.gitmemory.driver")
        repo.git("config", "merge.gitmemory.driver", driver.replace(sys.executable, python))
        repo.save("a\nb\nc\nd\ne\n")
        repo.git("switch", "-qc", "side")
        repo.save(theirs)
        repo.git("switch", "-q", "main")
        repo.save("A\nb\nc\nd\ne\n")
        assert bool(repo.run("git", "merge", "--no-verify", "side").returncode) == has_conflict
        assert {"A", *theirs.split()} - {"a"} <= {*repo.read().split()} and ("<<<<<<<" in repo.read()) == has_conflict
