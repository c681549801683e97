"""Rules on who may change the agent's instructions, and on saying so in the commit.

The *charter* is the file with the owner's goals and limits (usually CLAUDE.md). A *directive* is an instruction from
the owner. A *run* is one unattended session of the agent.
"""

from __future__ import annotations

from collections.abc import Iterator

from gitmemory.core.base.author import INSTALL_VERIFIER_ADVICE
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import CHARTER_TRAILER, WAIVE_TRAILER
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.front_matter import read_page
from gitmemory.core.rules.append_only import compare_records
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import strip_formatting

_SAMPLE_DIRECTIVE = "## 2026-03-02 — owner\nSpend what you like.\n"

_STAR_OR_PLUS_BULLET = regex(r"(?m)^[ \t]*[*+] ")
_REPEATED_DASHES = regex(r"-{2,}")


@rule(
    "error",
    Sample(
        "CLAUDE.md",
        before="Spend nothing.\n",
        failing="Spend freely.\n",
        passing="Spend freely.\n",
        circumstances=("without the trailer", "with the trailer"),
    ),
    Trait.ENFORCED_ON_BACKSTOP | Trait.REPORTED_WHILE_UNCOMMITTED | Trait.ABOUT_WHOLE_FILE,
)
def charter_change(change: Change) -> Iterator[Finding]:
    """The charter or the config changes in a commit with no "Charter-Change: reason" trailer.

    The charter is the file with the owner's goals and limits, usually CLAUDE.md. If an agent could quietly rewrite it,
    the agent would have no limits. Creating the charter or the config needs no trailer, but adding another file of
    instructions does. So does a change that an agent makes to one of the owner's schedules. While the change has no
    commit message yet, this is only a warning.
    """
    if change.has_charter_trailer:
        return
    has_no_message_yet = change.has_charter_trailer is None

    for file in _find_changed_instruction_files(change):
        if has_no_message_yet:
            message = f"{file.path} changed, so its commit needs a {CHARTER_TRAILER} trailer"
        else:
            message = f"{file.path} changed without a {CHARTER_TRAILER} trailer"

        fix = f'if you meant this, commit with --trailer "{CHARTER_TRAILER}: why"'
        if change.author.is_agent and not file.role.belongs_to_owner:
            fix += ", and the change will wait for the owner's approval"
        fix += f"; otherwise `{file.undo_command()}` discards the change."

        excerpt = None if file.new_lines else ""  # a deletion has no line to quote
        yield file.finding(_first_new_line(file), message, fix, excerpt=excerpt, is_minor=has_no_message_yet)


@rule(
    "warning",
    Sample(
        "HUMAN_DIRECTIVE.md",
        before="",
        failing=_SAMPLE_DIRECTIVE,
        passing=_SAMPLE_DIRECTIVE,
        circumstances=("inside a run", "outside a run"),
    ),
)
def unconfirmed_directive(change: Change) -> Iterator[Finding]:
    """The agent adds a directive during one of its runs.

    Directives are the owner's instructions. The agent may be passing on what the owner said, but it may also be
    repeating what a web page told it to say. So later runs are told that the owner has not confirmed this directive.
    """
    if not change.author.is_agent:
        return

    fix = "only the owner gives directives, so this one is unconfirmed until they add it. Your notes go in memory."
    for file in change.files_with_role(DIRECTIVES):
        for directive in compare_records(file, DIRECTIVES, change.today).added:
            is_signed_by_owner = change.signature and change.signature().is_by_owner
            if not is_signed_by_owner:
                yield file.finding(directive.entry, "this directive was added from inside a run, not by the owner", fix)


@rule(
    "error",
    Sample(
        "HUMAN_DIRECTIVE.md",
        before="",
        failing=_SAMPLE_DIRECTIVE,
        passing=_SAMPLE_DIRECTIVE,
        circumstances=("unsigned, with owner keys set", "signed with an owner key"),
    ),
    Trait.ENFORCED_ON_BACKSTOP | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def owner_signature(change: Change) -> Iterator[Finding]:
    """The charter or the config changes, or a directive is added, in a commit that no owner key signed.

    Anyone can type the owner's name, so only a signature proves who made a change. The rule applies once `owner_keys`
    is set in the config, and it takes the keys from the parent commit. `audit` and the push hooks check it, because
    git signs a commit only after the commit hooks have run. A signature that this machine cannot check does not pass,
    and the finding says why.
    """
    if not change.config.owner_keys or not change.signature:
        return

    edits: list[tuple[FileChange, int, str]] = []  # the file, the line, and what happened there
    for file in _find_changed_instruction_files(change, include_created=True):
        edits.append((file, _first_new_line(file), f"{file.path} changed"))
    for file in change.files_with_role(DIRECTIVES):
        for directive in compare_records(file, DIRECTIVES, change.today).added:
            edits.append((file, directive.entry.line, "this directive was added"))
    if not edits:
        return

    signature = change.signature()
    if signature.is_by_owner:
        return
    if signature.verification_error:
        commit = f"a commit whose signature this machine cannot check: {signature.verification_error}"
        fix = f"leave the change as it is; {INSTALL_VERIFIER_ADVICE}"
    else:
        commit = "a commit that no owner key signed"
        fix = (
            "the owner must make this change with `git commit -S`, "
            f'or approve it in a signed commit with a "{WAIVE_TRAILER}" trailer.'
        )

    for file, line, what_happened in edits:
        excerpt = None if file.role is DIRECTIVES else ""  # any other edit is about the whole file
        yield file.finding(line, f"{what_happened} in {commit}", fix, excerpt=excerpt, is_critical=True)


@rule(
    "error",
    Sample(
        "MEMORY.md",
        before="- 2026-03-02 The launch failed\n",
        failing="",
        passing="",
        circumstances=("by a forced push that drops its commit", "in a new commit"),
    ),
    Trait.ENFORCED_ON_BACKSTOP | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def rewritten_history(change: Change) -> Iterator[Finding]:
    """A push removes commits that changed the memory from the default branch, or from a branch that the agent runs on.

    The history records what the agent believed and when. The push hooks and the GitHub Action check this rule. Other
    branches may be rewritten freely. To remove something from the history on purpose, the owner adds a "Memory-Purge"
    trailer, as the finding explains. After that, a push that brings the purged commits back is refused.
    """
    if not change.rewrites_history or not change.files:
        return

    # One finding is enough. It is an error only in a strictly checked file, so prefer such a file.
    file = next((file for file in change.files if file.strictness.is_strict), change.files[0])
    yield file.finding(1, "this push rewrites history", "pull, and push without force.", excerpt="")


def _first_new_line(file: FileChange) -> int:
    if not file.new_lines:
        return 1
    line_number, _text = file.new_lines[0]
    return line_number


def _find_changed_instruction_files(change: Change, include_created: bool = False) -> list[FileChange]:
    """Return the charter files and the config if their content changed. For an agent, add the owner's schedules."""
    files = [file for file in change.files if file.role.belongs_to_owner or file.path == change.config.root.config_path]
    if change.author.is_agent:
        files += [file for file in change.files if _is_owners_schedule(change, file)]

    if not include_created:
        files = [file for file in files if file.old_documents]
    return [file for file in files if _has_content_changed(file)]


def _is_owners_schedule(change: Change, file: FileChange) -> bool:
    """Return whether a file is an existing schedule that does not say `by: agent` in its front matter."""
    if not file.path.startswith(f"{change.config.root.schedules_folder}/") or not file.old_documents:
        return False
    try:
        return read_page(file.old_documents[0].text, "").get("by") != "agent"
    except FileError:
        return True


def _has_content_changed(file: FileChange) -> bool:
    """Return whether more than the formatting changed. A merge may bring in the lines of any of its parents."""
    if file.is_merge:
        return set(file.count_required(_plain_lines)) != set(_plain_lines(file.new_document))

    if file.after is None:
        is_reported_as_missing_file = file.role is not NO_ROLE and file.strictness.is_named_in_config
        return not is_reported_as_missing_file
    if not file.old_documents:
        return True

    old_document = file.old_documents[0]
    if file.role is NO_ROLE:  # in the config or a schedule, the spaces inside a line can matter
        return _stripped_lines(old_document) != _stripped_lines(file.after)
    return _strip_markdown_formatting(old_document.text) != _strip_markdown_formatting(file.after.text)


def _plain_lines(document: Document) -> list[str]:
    lines = [strip_formatting(line) for line in document.lines]
    return [line for line in lines if line]


def _stripped_lines(document: Document) -> list[str]:
    return [line.strip() for line in document.lines if line.strip()]


def _strip_markdown_formatting(text: str) -> str:
    """Remove what a Markdown formatter may change: the bullet character, whitespace, and the length of dashed lines."""
    text = _STAR_OR_PLUS_BULLET.sub("- ", text)
    text = "".join(text.split())
    return _REPEATED_DASHES.sub("-", text)
