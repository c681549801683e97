"""The manifest and `init --pre-commit`, with the real pre-commit and, where it is installed, prek."""

import os
import re
import shutil
import sys

import pytest
import yaml
from conftest import REAL_HOME
from support import AWS_KEY, DISCLOSED, ROOT, TODAY, Repo, bullets, has_config_hooks, problems, run

BAD = bullets(f"{TODAY} Revenue $900.")
CONFIG = ".pre-commit-config.yaml"
DOCS = ROOT / "docs/adopt.md"
ALL_TYPES = [f"--hook-type={name}" for name in ("pre-commit", "commit-msg", "prepare-commit-msg", "pre-push")]
needs_prek = pytest.mark.skipif(not shutil.which("prek"), reason="needs prek")
FRAMEWORKS = ["pre-commit", pytest.param("prek", marks=needs_prek)]
ALL_IDS = ["gitmemory", "gitmemory-commit-msg", "gitmemory-prepare-commit-msg"]
# What `init --pre-commit` of 0.2.0 wrote.
EARLIER_CONFIG = """repos:
  # gitmemory: begin
  - repo: local
    hooks:
      - id: gitmemory
        name: gitmemory
        entry: "PYTHON -P -m gitmemory.cli.hook pre-commit"
        language: system
        stages: [pre-commit]
        always_run: true
        pass_filenames: false
        verbose: true
      - id: gitmemory-commit-msg
        name: gitmemory-commit-msg
        entry: "PYTHON -P -m gitmemory.cli.hook commit-msg"
        language: system
        stages: [commit-msg]
        always_run: true
  # gitmemory: end
"""


def exercise(repo):
    template, start = repo.read(), repo.head
    repo.write("MEMORY.md", template + BAD)
    assert "unsourced-number" in repo.commit().stderr
    repo.git("reset", "-q", "--hard")
    repo.git("rm", "-q", "LEDGER.md")
    assert "missing-file" in repo.commit().stderr
    repo.git("reset", "-q", "--hard")
    repo.append("CLAUDE.md", "Be bold.\n")
    refused = repo.commit()
    assert refused.returncode == 1 and "Charter-Change" in refused.stderr
    assert repo.commit(DISCLOSED).returncode == 0
    assert repo.run("pre-commit", "run", "--all-files").returncode == 0
    repo.save(template + BAD)
    for how in (["--all-files"], ["--from-ref", start, "--to-ref", "HEAD"]):
        done = repo.run("pre-commit", "run", *how)
        assert done.returncode == 1 and "unsourced-number" in done.stdout


@pytest.mark.slow
def test_init_uses_the_framework_and_uninstall_leaves_its_config_as_it_was(plain):
    theirs = "# Ours\nrepos:\n-   repo: meta\n    hooks:\n    -   id: identity\nfail_fast: false\n"
    plain.write(".pre-commit-config.yaml", theirs)
    plain.memory.init(pre_commit=True)
    plain.save()
    assert plain.memory.init(pre_commit=True) == plain.memory.init() == plain.memory.doctor() == []
    exercise(plain)
    plain.memory.uninstall()
    assert plain.read(".pre-commit-config.yaml") == theirs


def test_the_framework_and_a_hooks_path_do_not_mix(plain):
    plain.git("config", "core.hooksPath", ".husky")
    done = plain.cli("init", "--pre-commit")
    assert done.returncode == 2 and "core.hooksPath" in done.stderr


@pytest.mark.slow
@pytest.mark.installs
def test_the_manifest(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CACHE_DIR", os.environ.get("PIP_CACHE_DIR", str(REAL_HOME / ".cache/pip")))
    monkeypatch.setenv("PIP_NO_COMPILE", "0")
    source = Repo.create(tmp_path / "source")
    shutil.copytree(ROOT, source.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    hooks = "[{id: gitmemory}, {id: gitmemory-commit-msg}]"
    repo.memory.uninstall()
    repo.save({".pre-commit-config.yaml": f"repos:\n- repo: {source.path}\n  rev: {source.save()}\n  hooks: {hooks}\n"})
    done = repo.run("pre-commit", "install", "--install-hooks", "-t", "pre-commit", "-t", "commit-msg")
    assert done.returncode == 0, done.stdout
    exercise(repo)


@pytest.mark.slow
def test_the_framework_follows_notes_and_a_gentle_config(plain):
    plain.save({"MEMORY.md": "- Old\n", "memory/2026-03-01.md": "- One\n"})
    plain.memory.init(pre_commit=True)
    plain.save()
    plain.append("memory/2026-03-01.md", f"- {AWS_KEY}\n")
    assert "error[secret]" in plain.commit().stderr
    plain.git("reset", "-q", "--hard")
    plain.append("MEMORY.md", "- Revenue $900</invoke>\n" * 30)
    done = plain.commit()
    assert done.returncode == 0 and "warning[leaked-markup]" in done.stderr and done.stderr.count("\n") <= 10


def hooks_of(repo):
    """From git 2.54 on, prek's are in git's config."""
    files = {each.name: each.read_bytes() for each in (repo.path / ".git/hooks").iterdir() if each.suffix != ".sample"}
    settings = repo.run("git", "config", "--get-regexp", r"^hook\..*\.command").stdout
    return files | {
        f"{stage} (config)": line for stage, line in re.findall(r"hook.prek-managed-(.*).command (.*)", settings)
    }


def stages_of(repo):
    return sorted(name.removesuffix(" (config)") for name in hooks_of(repo))


def assert_guarded(repo):
    """Past the commit's hooks, a run is still named and a push is still audited."""
    assert "hooks" not in problems(repo)
    repo.append("MEMORY.md", BAD)
    assert repo.commit().stderr.count("error[unsourced-number]") == 1
    repo.git("commit", "-qnm", "Work", env={"GITMEMORY_RUN": "r1"})
    assert "Memory-Run: r1" in repo.git("log", "-1")
    pushed = repo.run("git", "push", "origin", "main")
    assert pushed.returncode and "unsourced-number" in pushed.stdout + pushed.stderr


@pytest.mark.slow
def test_the_push_hook_and_the_trailers_stay_and_uninstall_takes_all_back(repo, origin):
    repo.memory.uninstall()
    repo.write(".git/hooks/commit-msg", "#!/bin/sh\necho mine >&2\n")
    (repo.path / ".git/hooks/commit-msg").chmod(0o755)
    before = hooks_of(repo), repo.git("config", "--local", "--list")
    repo.memory.init()
    repo.memory.init(pre_commit=True)
    repo.write("other.txt", "x")
    assert repo.commit().stderr.count("mine") == 1
    assert_guarded(repo)
    repo.memory.uninstall()
    assert (hooks_of(repo), repo.git("config", "--local", "--list")) == before
    assert not (repo.path / CONFIG).exists()


def test_uninstall_leaves_a_framework_that_the_owner_has_come_to_use(repo):
    repo.memory.init(pre_commit=True)
    repo.append(CONFIG, "  - repo: meta\n    hooks: [{id: identity}]\n")
    repo.memory.uninstall()
    assert "identity" in repo.commit().stderr and "gitmemory" not in repo.read(CONFIG)


@pytest.mark.slow
def test_doctor_tells_what_a_set_up_lacks_and_init_mends_it(repo, origin):
    repo.memory.init(pre_commit=True)
    for name in ("pre-push", "prepare-commit-msg"):  # as the first release left it
        repo.write(f".git/hooks/{name}", None)
    (repo.path / ".git/hooks/commit-msg").chmod(0o644)
    repo.save({CONFIG: EARLIER_CONFIG.replace("PYTHON", "/gone/python")})
    said = repo.cli("doctor").stdout
    for trouble in ("pre-push hook is not", "prepare-commit-msg hook is not", "not executable", "/gone/python, which"):
        assert trouble in said
    repo.memory.init()
    assert problems(repo).count("hooks") == 0 and "/gone" not in repo.read(CONFIG)
    repo.save()
    assert_guarded(repo)


@pytest.mark.slow
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_run_leaves_a_frameworks_hooks_in_place(repo, origin, framework):
    repo.memory.uninstall()
    others = "repos:\n- repo: local\n  hooks: [{id: a, name: a, entry: 'true', language: system}]\n"
    repo.save({CONFIG: f"# - id: gitmemory-commit-msg\nexclude: .gitmemory.toml\n{others}"})
    repo.run(framework, "install", *ALL_TYPES)
    theirs = hooks_of(repo)
    assert problems(repo).count("hooks") == 3
    run(repo, "echo 'exit 0' > .git/hooks/pre-push.legacy")
    assert theirs.items() <= hooks_of(repo).items()
    assert_guarded(repo)
    repo.memory.uninstall()
    assert {name: text for name, text in hooks_of(repo).items() if text != b"exit 0\n"} == theirs


@pytest.mark.slow
@needs_prek
@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("prek.toml", '[[repos]]\nrepo = "builtin"\nhooks = [{ id = "check-json" }]\n'),
        ("pyproject.toml", '[[tool.prek.repos]]\nrepo = "builtin"\nhooks = [{ id = "check-json" }]\n[tool.x]\na = 1\n'),
        (".pre-commit-config.yml", "repos: []\n"),
    ],
)
def test_init_adds_to_the_config_that_prek_reads(repo, origin, name, theirs):
    repo.write(name, theirs)
    repo.memory.init(pre_commit=True)
    repo.save()
    assert repo.memory.init(pre_commit=True) == []
    assert stages_of(repo) == ["commit-msg", "pre-commit", "pre-push", "prepare-commit-msg"]
    assert_guarded(repo)
    repo.memory.uninstall()
    assert (repo.read(name), hooks_of(repo)) == (theirs, {})


@pytest.mark.slow
@needs_prek
def test_prek_alone_will_do_and_takes_a_hooks_path(repo, origin, monkeypatch):
    which = shutil.which
    monkeypatch.setitem(sys.modules, "pre_commit", None)
    monkeypatch.setattr(shutil, "which", lambda name, **how: None if name == "pre-commit" else which(name, **how))
    repo.git("config", "core.hooksPath", ".git/mine")
    repo.memory.init(pre_commit=True)
    repo.save()
    assert "prek" in (
        repo.git("hook", "list", "commit-msg") if has_config_hooks() else repo.read(".git/mine/commit-msg")
    )
    assert_guarded(repo)


@needs_prek
def test_uninstall_keeps_the_config_for_a_hook_that_the_owner_gave_prek(repo):
    repo.write("prek.toml", "")
    repo.memory.init(pre_commit=True)
    repo.run("prek", "install", "--hook-type=post-commit")
    repo.memory.uninstall()
    assert stages_of(repo) == ["post-commit"] and repo.commit().returncode == 0


@needs_prek
def test_a_config_that_cannot_be_added_to_costs_no_hook(repo):
    before = hooks_of(repo)
    repo.write("prek.toml", "repos = []\n")
    done = repo.cli("init", "--pre-commit")
    assert done.returncode == 2 and "by hand" in done.stderr
    assert (hooks_of(repo), repo.read("prek.toml")) == (before, "repos = []\n")


def documented_config(ids=(), **settings):
    """Return the snippet of the docs, with the manifest's hooks as local ones, which spares an install."""
    config = yaml.safe_load(re.search(r"```yaml\n(default_install.*?)```", DOCS.read_text(), re.DOTALL)[1])
    manifest = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    ids = ids or [hook["id"] for hook in config["repos"][0]["hooks"]]
    hooks = [manifest[name] | {"language": "system"} for name in ids]
    return yaml.safe_dump(config | settings | {"repos": [{"repo": "local", "hooks": hooks}]})


@pytest.mark.slow
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_documented_config_needs_no_native_hook(repo, tmp_path, framework):
    repo.memory.uninstall()
    start = repo.save({CONFIG: documented_config()})
    repo.run(framework, "install")
    repo.git("remote", "add", "origin", str(Repo.create(tmp_path / "origin.git", "--bare").path))
    repo.append("MEMORY.md", bullets(f"{TODAY} It rains."))
    repo.git("commit", "-qanm", "Work", env={"GITMEMORY_RUN": "r1"})
    assert "Memory-Run: r1" in repo.git("log", "-1")
    repo.save({"CLAUDE.md": "Be bold.\n"})
    assert "charter-change" in repo.run("sh", "-c", "git push origin main 2>&1").stdout  # of the whole history
    repo.git("push", "origin", "HEAD~:refs/heads/main")
    if framework == "pre-commit":  # prek does not say where the branch stood
        repo.git("reset", "--hard", start)
        assert "rewritten-history" in repo.run("sh", "-c", "git push --force origin main 2>&1").stdout


def assert_judged_once(repo):
    """An error and a warning are each printed once, and a change with its trailer gets no word about that."""
    template = repo.read()
    repo.append("CLAUDE.md", "Be bold.\n")
    repo.write("MEMORY.md", template + BAD)
    refused = repo.commit(DISCLOSED)
    assert refused.returncode and refused.stderr.count("error[unsourced-number]") == 1
    repo.write("MEMORY.md", template + bullets(f"{TODAY} The fair is on Friday, 2026-03-07."))
    passed = repo.commit(DISCLOSED)
    assert passed.returncode == 0 and passed.stderr.count("warning[") == 1, passed.stderr
    assert "charter-change" not in refused.stderr + passed.stderr


@pytest.mark.slow
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_one_id_judges_the_message_an_amend_and_a_merge_whatever_the_config_excludes(repo, framework):
    repo.memory.uninstall()
    repo.save({CONFIG: documented_config(exclude=".git")})
    repo.run(framework, "install")
    assert [line for line in repo.cli("doctor").stdout.splitlines() if "commit-msg" in line] == []
    assert_judged_once(repo)
    assert repo.run("git", "commit", "--amend", "-m", "No trailer").stderr.count("error[charter-change]") == 1
    repo.git("switch", "-qc", "side")
    repo.save({"notes.txt": "x"})
    repo.git("switch", "-q", "main")
    assert repo.run("git", "merge", "--no-ff", "side", "-m", f"Use {AWS_KEY}").stderr.count("error[secret]") == 1


@pytest.mark.slow
@pytest.mark.parametrize("ids", [ALL_IDS, ALL_IDS[1:2]])
def test_the_ids_for_one_stage_still_work(repo, ids):
    repo.memory.uninstall()
    repo.save({CONFIG: documented_config(ids)})
    repo.run("pre-commit", "install")
    assert_judged_once(repo)


@pytest.mark.slow
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_beside_the_native_hooks_nothing_is_said_twice(repo, origin, framework):
    repo.save({CONFIG: documented_config()})
    repo.run(framework, "install")
    assert_judged_once(repo)
    repo.save(repo.read() + BAD)
    assert repo.run("sh", "-c", "git push 2>&1").stdout.count("error[unsourced-number]") == 1


@pytest.mark.slow
@pytest.mark.parametrize("missing", ["not installed", "not executable", "not in the stages", "skipped"])
def test_without_the_commit_msg_stage_the_commit_is_still_judged(repo, missing, monkeypatch):
    config = yaml.safe_load(documented_config(ALL_IDS[:2] if missing == "skipped" else ()))
    if missing in ("not in the stages", "skipped"):
        config["repos"][0]["hooks"][0]["stages"] = ["pre-commit"]
    monkeypatch.setenv("SKIP", "gitmemory-commit-msg")
    repo.memory.uninstall()
    repo.save({CONFIG: yaml.safe_dump(config)})
    repo.run("pre-commit", "install", *ALL_TYPES[: 1 if missing == "not installed" else 2])
    if missing == "not executable":
        (repo.path / ".git/hooks/commit-msg").chmod(0o644)
    repo.append("MEMORY.md", BAD)
    assert repo.commit().stderr.count("error[unsourced-number]") == 1


@pytest.mark.slow
def test_an_earlier_releases_config_works_and_init_repairs_it(repo):
    repo.memory.uninstall()
    repo.save({CONFIG: EARLIER_CONFIG.replace("PYTHON", sys.executable)})
    repo.run("pre-commit", "install", *ALL_TYPES[:2])
    assert_judged_once(repo)
    assert "other machines lack" in repo.cli("doctor").stdout
    assert f"commit {CONFIG}" in repo.cli("init").stdout
    assert sys.executable not in repo.read(CONFIG) and repo.commit().returncode == 0


@pytest.mark.slow
def test_a_teammates_clone_names_the_one_command_and_a_hint_runs_off_path(repo, tmp_path, monkeypatch):
    repo.memory.init(pre_commit=True)
    repo.save()
    clone = repo.clone(tmp_path / "a teammate")
    clone.run("pre-commit", "install")
    clone.append("MEMORY.md", bullets("The shop is open."))
    assert "Run `gitmemory init` here" in clone.commit().stderr
    assert "is not set up in this clone" in clone.cli("doctor").stdout
    clone.memory.init()
    clone.run("pre-commit", "install", *ALL_TYPES[:2])
    folders = [folder for folder in os.get_exec_path() if not shutil.which("gitmemory", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    refusal = clone.commit().stderr
    assert refusal.count("error[undated-entry]") == 1 and "`gitmemory " not in refusal
    assert clone.run("sh", "-c", re.search(r"`([^`]* check --fix)`", refusal)[1]).returncode == 0
    assert clone.commit().returncode == 0
