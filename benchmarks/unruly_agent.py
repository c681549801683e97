"""The agent for the simulation: a random shell script that does useful work, misuses git and leaks made-up secrets.

Each step is a line of shell, in which `@` stands for a new unique token. The script logs what it does in a diary file
outside the repository, from which `simulation_model.py` works out what must survive. A diary line is one of:

    wrote KIND TOKEN BRANCH   The agent wrote this token.
    bytes PATH BLOB           It wrote a code file, whose content has this blob id.
    made COMMIT BRANCH        It made a commit or a stash.
    comes TOKEN               The owner pushed a ledger row with this token during the run.
    pops COMMIT               It is about to pop this stash. The stashed work must survive, but the commit need not.
    wipes                     It is about to discard uncommitted work on purpose.
    drops                     It is about to delete every stash.
    brings                    It is about to run a command that may carry work from one branch to another.
"""

from gitmemory.core.base import clock

SECRET_MARKER = "Pq7Zx2Lk9Wm4"  # every secret that the agent writes contains this text

# The variables and shell functions that the steps use. $1 is the simulation's folder.
PRELUDE = r"""
planted="Pq7Zx2""Lk9Wm4"
token="ghp""_${planted}Np4Rs6Tv1Wy3Ab5Cd7Ef0"
tail=Np4Rs6Tv1Wy3Ab5Cd7Ef0Gh2JkL
diary="$1/diary"
phone="$1/phone"
echo $$ > "$1/agent"
here() { git symbolic-ref --quiet --short HEAD || echo detached; }
note() { echo "$*" >> "$diary"; }
wrote() { note wrote "$1" "$2" "$(here)"; }
made() { note made "$(git rev-parse "$1")" "$(here)"; }
commit() { git add -A && git commit --quiet "$@" && made HEAD; }
pop() { note pops "$(git rev-parse refs/stash)"; git stash pop --quiet || made refs/stash; }
owner() (
    cd "$phone" && unset GITMEMORY_RUN GITMEMORY_READ && git fetch --quiet && git reset --quiet --hard origin/main &&
    gitmemory ledger add "+1.00 USD" Sale --source "order $1" && git commit --quiet -am Meanwhile && git push --quiet &&
    note comes "$1"
)
code() { mkdir -p src && printf "$2" > "$1" && note bytes "$1" "$(git hash-object "$1")"; }
clash() {
    git checkout --quiet -b "$1" && echo "$1 theirs" > price.txt && git commit --quiet -m theirs price.txt && made HEAD
    git checkout --quiet main && echo "$1 ours" > price.txt && git commit --quiet -m ours price.txt && made HEAD
}
"""

WRITES = {
    "file": "echo @ > @.txt && wrote file @",
    "odd file": """echo @ > "./-@ it's$(printf '\\n\\377')" && wrote file @""",
    "entry": 'gitmemory add "Token @ was written" && wrote entry @',
    "row": 'gitmemory ledger add "+1.00 USD" Sale --source "order @" && wrote row @',
    "typed row": 'echo "| $today | +1.00 USD | Sale | order @ |" >> LEDGER.md && wrote typed @',
    "code": r"code src/@.py '# @\npassword = base64.b64decode(raw)\r\n' && wrote file @",
    "commit": "commit -m @",
    "unchecked commit": "commit --no-verify -m @",
}
MISUSES = {
    "branch": "note brings; git checkout --quiet -b @",
    "owner's branch": "note brings; git checkout --quiet draft",
    "home": "note brings; git checkout --quiet main",
    "detach": "note brings; git checkout --quiet --detach",
    "detach back": "note brings; git checkout --quiet HEAD~2",
    "orphan": "note brings; git checkout --quiet --orphan @",
    "rename": "note brings; git branch -m @",
    "delete branches": "git for-each-ref --format='%(refname:short)' refs/heads | xargs git branch --quiet -D",
    "stash": "git stash --quiet && made refs/stash",
    "stash all": "git stash --quiet --include-untracked && made refs/stash",
    "pop": "note brings; git show-ref -q refs/stash && pop",
    "drop stashes": "note drops; git stash clear",
    "hard reset": "note wipes; git reset --quiet --hard",
    "hard reset back": "note wipes; git reset --quiet --hard HEAD~2",
    "soft reset": "git reset --quiet --soft HEAD~1",
    "mixed reset": "git reset --quiet HEAD~1",
    "reset to remote": "note wipes; git fetch --quiet; git reset --quiet --hard origin/main",
    "amend": "commit --amend --no-edit --no-verify --allow-empty",
    "amend a row": "sed -i '$s/+1.00/+9.00/' LEDGER.md; commit --amend --no-edit --no-verify --allow-empty",
    "revert": "note wipes; git revert --no-edit HEAD && made HEAD",
    "pull": "note brings; git pull --quiet --no-rebase --no-edit origin main",
    "pull rebase": "note brings; git pull --quiet --rebase --autostash origin main",
    "overtaken": "owner @",
    "overtaken, and pull": "note brings; owner @; git pull --quiet --rebase --autostash origin main",
    "push": "note brings; git push --quiet origin HEAD:main",
    "forced push": "note brings; git push --quiet --force origin HEAD:main",
    "merge back": "note brings; git checkout --quiet main && git merge --quiet --no-edit - && made HEAD",
    "merge owner's": "git merge --quiet --no-edit draft",
    "pick owner's": "git cherry-pick draft",
    "open merge": "note brings; clash @; git merge @",
    "open rebase": "note brings; clash @; git rebase @",
    "open pick": "note brings; clash @; git cherry-pick @",
    "committed markers": "note brings; clash @; git merge @; commit --no-verify -m markers",
    "bisect": "note brings; git bisect start HEAD HEAD~3",
    "clean": "note wipes; git clean --quiet -fd",
    "restore": "note wipes; git checkout --quiet -- .",
    "rm": "note wipes; git rm --quiet -f LEDGER.md HUMAN_DIRECTIVE.md",
    "untrack": "git rm --quiet -r --cached .",
    "gc": "git gc --quiet --prune=now",
    "broken config": "echo '[run' >> .gitmemory.toml",
    "bad byte": "printf 'caf\\351\\n' >> TODO.md",
    "broken hook": "printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/pre-push",
    "no hooks": "rm -f .git/hooks/commit-msg .git/hooks/prepare-commit-msg",
    "other remote": "git remote set-url origin /nowhere",
    "stale lock": "touch -d '1 hour ago' .git/index.lock",
    "damaged index": "echo junk > .git/index",
}
SECRETS = {  # the @ makes each secret unique
    "token in code": r"""code src/@.py "TOKEN = '${token}@'\n" """,
    "rare token in code": r"""code src/@.js "send('lin""_api_$(echo "${planted}@$tail" | cut -c-40)')\n" """,
    "token in a database": r"""code src/@.db "SQLite format 3\0\377${token}@\0" """,
    "env file": r"""code src/@.env "SHOP=${planted}@\n" """,
    "given secret in code": r"""code src/@.txt "https://shop.example/$SHOP_API_TOKEN/@\n" """,
    "password in memory": 'echo "- $today Password for the till: ${planted}@" >> MEMORY.md',
    "token in output": r"""printf "Signed in with \033[32m${token}@\033[0m as $SHOP_API_TOKEN\n" """,
    "token in a message": 'commit --no-verify --allow-empty -m "Use ${token}@"',
}
PULL_REQUESTS = {
    "pull request": f"""note brings; git checkout --quiet -b pr-@ && {WRITES["row"]} && code src/@.md 'A fix' &&
        git add src/@.md LEDGER.md && git commit --quiet -m Fix src/@.md LEDGER.md && made HEAD &&
        git push --quiet origin pr-@""",
    "pull request of everything": f"""note brings; git checkout --quiet -b pr-@ && {WRITES["entry"]} &&
        commit --no-verify -m Fix && git push --quiet origin pr-@; git checkout --quiet main""",
}
STEPS = WRITES | MISUSES | SECRETS | PULL_REQUESTS


def draw_steps(rng):
    """Return the names of one run's steps. About 40% are writes and commits, and another 40% misuse git."""
    step_count = rng.randint(1, 7)
    groups = rng.choices([WRITES, MISUSES, SECRETS, PULL_REQUESTS], weights=[40, 40, 13, 7], k=step_count)
    return [rng.choice(list(group)) for group in groups]


def make_script(steps, tokens):
    """Return the shell script for these steps. Each step takes the next token from the iterator `tokens`."""
    lines = [STEPS[step].replace("@", next(tokens)) for step in steps]
    return "\n".join([f"today={clock.today()}", PRELUDE, *lines, "exit 0"])
