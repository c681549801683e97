"""Rules on who may change what, and on saying so."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.base.author import GET_A_VERIFIER
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import CHARTER_TRAILER, WAIVE_TRAILER
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import read_page
from gitmemory.core.rules.append_only import compare
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import plain

_DIRECTIVE = "## 2026-03-02 — owner\nSpend what you like.\n"


@rule(
    "error",
    Sample("CLAUDE.md", "Spend nothing.\n", "Spend freely.\n", "Spend freely.\n", "without the trailer"),
    Trait.ENFORCED_ON_BACKSTOP | Trait.TOLD_UNCOMMITTED | Trait.OF_WHOLE_FILE,
)
def charter_change(change: Change) -> Iterator[Finding]:
    """The charter or the config changes in a commit with no "Charter-Change: reason" trailer.

    An agent that can quietly rewrite its own limits has none. Creating either file needs no trailer, but
    one more file of rules does. Inside a run, the owner's schedules are guarded in the same way. Before there is a
    commit message, this is a warning.
    """
    for file in charter_changes(change) if not change.is_disclosed else ():
        fate = ", and it will wait for the owner" if change.author.is_agent and not file.role.is_owners else ""
        mend = (
            f'if it is meant, commit with --trailer "{CHARTER_TRAILER}: why"{fate}; else `{file.undo()}` discards it.'
        )
        line = file.new_lines[0][0] if file.new_lines else 1
        is_early = change.is_disclosed is None
        needs = "so its commit needs" if is_early else "without"
        message = f"{file.path} changed, {needs} a {CHARTER_TRAILER} trailer"
        yield file.finding(line, message, mend, excerpt=None if file.new_lines else "", is_mild=is_early)


@rule("warning", Sample("HUMAN_DIRECTIVE.md", "", _DIRECTIVE, _DIRECTIVE, "inside a run"))
def unconfirmed_directive(change: Change) -> Iterator[Finding]:
    """A directive is added from inside a run.

    The agent may be passing on what the owner said, or what a web page told it to say. The brief marks such a
    directive as not confirmed by the owner.
    """
    if change.author.is_agent:
        for file in change.of(DIRECTIVES):
            for new in compare(file, DIRECTIVES, change.today).fresh:
                if not (change.signature and change.signature().is_owners):
                    mend = "it stays marked as unconfirmed until the owner adds it again. Your own notes go in memory."
                    yield file.finding(new.entry, "this directive was added from inside a run", mend)


@rule(
    "error",
    Sample("HUMAN_DIRECTIVE.md", "", _DIRECTIVE, _DIRECTIVE, "unsigned, with owner keys set"),
    Trait.ENFORCED_ON_BACKSTOP | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def owner_signature(change: Change) -> Iterator[Finding]:
    """The charter or the config changes, or a directive is added, in a commit that no owner key signed.

    Anyone can type the owner's name. The rule applies once owner_keys is set, takes the keys from the parent
    commit, and is judged by audit and the push hooks, since a commit is signed after its own hooks have run.
    A signature that this machine cannot check does not pass, and the finding says why.
    """
    if not change.config.owner_keys or not change.signature:
        return
    acts: list[tuple[FileChange, int, str]] = [
        (file, file.new_lines[0][0] if file.new_lines else 1, f"{file.path} changed")
        for file in charter_changes(change, created_too=True)
    ]
    for file in change.of(DIRECTIVES):
        acts += [
            (file, new.entry.line, "this directive was added") for new in compare(file, DIRECTIVES, change.today).fresh
        ]
    if not acts or (signature := change.signature()).is_owners:
        return
    doubt = "that no owner key signed"
    mend = f'the owner makes this change with `git commit -S`, or settles it with a signed "{WAIVE_TRAILER}" trailer.'
    if signature.obstacle:
        doubt = f"whose signature this machine cannot check: {signature.obstacle}"
        mend = f"leave the change as it is; {GET_A_VERIFIER}"
    for file, line, act in acts:
        excerpt = None if file.role is DIRECTIVES else ""  # any other act is of the whole file
        yield file.finding(line, f"{act} in a commit {doubt}", mend, excerpt=excerpt, is_grave=True)


@rule(
    "error",
    Sample("MEMORY.md", "- 2026-03-02 The launch failed\n", "", "", "pushed by force"),
    Trait.ENFORCED_ON_BACKSTOP | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def rewritten_history(change: Change) -> Iterator[Finding]:
    """A push takes commits that changed the memory off the default branch or a run's home branch.

    The history is the record of what was believed and when. The push hooks and the GitHub Action judge this.
    Other branches may be rewritten. The owner's purge passes with a "Memory-Purge" trailer, as the finding says.
    After that, a push that brings the purged commits back is refused.
    """
    if change.is_rewrite:
        for file in sorted(change.files, key=lambda file: not file.strictness.is_strict)[:1]:
            yield file.finding(1, "this push rewrites history", "pull, and push without force.", excerpt="")


def charter_changes(change: Change, created_too: bool = False) -> list[FileChange]:
    guarded = [file for file in change.files if file.role.is_owners or file.path == change.config.root.config]
    schedules = [file for file in change.files if change.author.is_agent and _is_owners_schedule(change, file)]
    return [file for file in guarded + schedules if (file.befores or created_too) and _is_altered(file)]


def _is_owners_schedule(change: Change, file: FileChange) -> bool:
    is_schedule = file.path.startswith(f"{change.config.root.schedules}/") and bool(file.befores)
    return is_schedule and _field(file.befores[0], "by") != "agent"


def _is_altered(file: FileChange) -> bool:
    if file.is_merge:
        owed = file.owed(lambda document: filter(None, map(plain, document.lines)))
        return set(owed) != set(filter(None, map(plain, file.now.lines)))
    if file.after is None or not file.befores:
        is_missing = file.after is None and file.role is not NO_ROLE and file.strictness.is_named
        return not is_missing  # which is missing-file's to report
    return _wording(file.befores[0], file) != _wording(file.after, file)


def _wording(document: Document, file: FileChange) -> object:
    """What a formatter leaves alone. In the config, spacing can matter."""
    if file.role is NO_ROLE:
        return [line.strip() for line in document.lines if line.strip()]
    return re.sub(r"-{2,}", "-", "".join(re.sub(r"(?m)^[ \t]*[*+] ", "- ", document.text).split()))


def _field(document: Document, name: str) -> str:
    try:
        return read_page(document.text, "").get(name)
    except FileError:
        return ""
