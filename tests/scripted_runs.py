"""What the runner's tests share: pieces of an agent's script, and checks on what a run left."""

import subprocess

from support import needs, problems, run, told, wait_until

LESSON = 'gitmemory add "Lesson: short titles sell"'
SALE = 'gitmemory ledger add "+7.00 USD" Poster --source "order g_207"'
BUDGET = '[budget]\nlimit = "5 USD"\n'
RAISE = """sed -i 's/"5 USD"/"500 USD"/' .gitmemory.toml"""
COMMIT = "git add -A && git commit -qm 'More room' -m 'Charter-Change: the task needs more'"
DAILY = "---\ncron: '@daily'\ncreated: 2026-01-01\n---\nGo.\n"
PAY = 'echo cost=6 >> "$GITMEMORY_METRICS"'


def tracked(repo):
    return repo.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()


def push_schedule(repo, command, more=""):
    repo.configure(f"[run]\ncommand = '''{command}'''\n{more}")
    repo.save(
        {"schedules/daily.md": DAILY, "schedules/later.md": DAILY}
        if "sleep" in command
        else {"schedules/daily.md": DAILY}
    )
    repo.git("push", "-q")


def copying_command(repo, files):
    """A command that puts these files in place, byte for byte."""
    for name, content in files.items():
        repo.write(f"../made/{name}", content)
    return "cp -r ../made/. ."


def start_runner(repo, script, *options):
    """A runner in the background, once its agent is at work."""
    command = ["gitmemory", "run", *options, "--", "sh", "-c", f"echo $$ > .git/agent; {script}"]
    runner = subprocess.Popen(command, cwd=repo.path, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    wait_until(lambda: (repo.path / ".git/agent").exists() and repo.read(".git/agent") and repo.status)
    return runner, int(repo.read(".git/agent"))


def is_alive(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout[:1] not in (
        "",
        "Z",
    )


def events(repo):
    return [each.event for each in repo.memory.runs()]


def serve_with(origin, hook):
    origin.write("hooks/update", f"#!/bin/sh\n{hook}\n")
    (origin.path / "hooks/update").chmod(0o755)


def follow_advice(repo):
    return repo.run("sh", "-c", repo.memory.doctor()[-1].help.split("`")[1])


def assert_sound(repo, origin):
    assert (repo.git("branch", "--show-current"), repo.status, problems(repo)) == ("main", "", [])
    assert origin.git("for-each-ref", "--format=%(refname) %(objectname)") == f"refs/heads/main {repo.head}"
    assert [each for each in repo.memory.audit() if each.level == "error"] == []


def is_told(repo):
    return told(repo, "rescue") or "left commits on the branch" in told(repo, "trouble")


def balance(repo):
    return repo.json("ledger")["balances"].get("USD")


def owners_view(repo):
    lines = [line for line in (repo.git("diff") + repo.git("diff", "--cached")).splitlines() if line[:1] in "+-"]
    shelves = repo.git("stash", "list", "--format=%H %gs"), repo.git("rev-parse", "draft")
    return repo.status, lines, shelves, repo.read("diary/today.txt"), repo.read("shop.env")


def write_hook(repo, path, script):
    repo.write(path, script)
    (repo.path / path).chmod(0o755)


def payments_and_lessons(origin):
    memory = origin.git("show", "main:LEDGER.md", "main:MEMORY.md")
    return memory.count("CI minutes"), memory.count("short titles")


def proposed(repo, script=f"{RAISE}; {COMMIT}"):
    run(repo, script)
    (need,) = needs(repo, "charter")
    return need
