"""Find the secrets that a change adds to git, in any file or in the commit message.

The hooks, `audit` and the check before an unattended run pushes all use this module.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from gitmemory.core.base.config import Config
from gitmemory.core.base.errors import MissingObjectError
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import PUBLISH_TRAILER, WAIVE_TRAILER
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.content import LFS_FILTER, find_lfs_file, read_filter_names
from gitmemory.core.git.snapshots import CommitSnapshot, Snapshot
from gitmemory.core.rules.content import secret
from gitmemory.core.rules.levels import with_final_level
from gitmemory.core.store.store import Store
from gitmemory.core.text.decoding import decode_any_text, detect_encoding
from gitmemory.core.text.secrets.scan import FAST_SCANNER, Leak, SecretScanner, has_secret_within_line, may_span_lines
from gitmemory.core.text.secrets.token_like import has_token_like
from gitmemory.core.text.trailers import read_trailer_values

MAX_SCANNED_FILE_BYTES = 50_000_000  # bytes; GitHub warns about a larger file, and rejects one of twice this size
COMMIT_MESSAGE_PATH = "(commit message)"  # the path of a finding in a commit message

_MAX_FINDINGS_PER_FILE = 20
_CONTEXT_LINES = 2  # a word such as "password" may be on a line above or below the secret
_HELP_FOR_COMMITTED_SECRET = (
    "revoke the secret, and take it out of the commits that are not pushed yet. "
    f"If it is not a secret, the owner can waive the commit, by naming it in a later commit's {WAIVE_TRAILER} trailer."
)


class LeakFinder:
    """Finds new secrets. A secret that a parent has in any file is not new: it belongs to an earlier commit."""

    def __init__(self, store: Store, scan: SecretScanner) -> None:
        self.scan = scan
        self._store = store
        self._repository = store.repository
        self._scan_results: dict[tuple[str, bytes, bool, bool], list[Leak]] = {}

    def find_in_file(
        self, path: str, data: bytes, parents: Sequence[CommitSnapshot], is_prose: bool = False
    ) -> Iterator[Leak]:
        """Yield each new secret in a file once. `data` is the content as git stores it, which may be an LFS pointer."""
        lfs_content = find_lfs_file(self._repository, data)
        if lfs_content and lfs_content.stat().st_size <= MAX_SCANNED_FILE_BYTES:
            data = lfs_content.read_bytes()

        # Ask git about the file's filter only if there is something to report.
        if not self._find_all(path, data, is_prose, is_filtered=False):
            return
        is_filtered = read_filter_names(self._repository, [path]).get(path, LFS_FILTER) != LFS_FILTER
        leaks = self._find_all(path, data, is_prose, is_filtered)
        if not leaks:
            return

        known_values: set[str] = set()
        for parent in parents:
            old_leaks = self._find_all(path, parent.read_stored(path) or b"", is_prose, is_filtered)
            known_values.update(leak.value for leak in old_leaks)

        for leak in leaks:
            if leak.value not in known_values and not any(self._contains(parent, leak.value) for parent in parents):
                yield leak
            known_values.add(leak.value)

    def find_in_message(self, message: str) -> list[Leak]:
        """Return the secrets in a commit message."""
        return self.scan.find_leaks(COMMIT_MESSAGE_PATH, message.encode(errors="replace"), is_prose=True)

    def find_in_commit(self, commit: Commit) -> list[Finding]:
        """Return a finding for each new secret in a commit, and for each file that is too large to scan."""
        store = self._store
        after = store.snapshot_at(commit.id)
        parents = [store.snapshot_at(parent) for parent in commit.parents]

        findings = _to_findings(COMMIT_MESSAGE_PATH, self.find_in_message(commit.message), _HELP_FOR_COMMITTED_SECRET)
        for path in changed_files(after, parents):
            blob_id = after.entry(path)[1]
            if store.objects.size(blob_id) > MAX_SCANNED_FILE_BYTES:
                message = f"this file is over {MAX_SCANNED_FILE_BYTES:,} bytes, so it was not scanned for secrets"
                findings.append(Finding(secret.name, "warning", path, 1, 1, message, "keep large files out of git."))
                continue

            data = after.read_stored(path) or b""
            if self.may_have_new_secret(path, data, parents):
                is_prose = store.layout_of(after).role_of(path) is not None
                leaks = self.find_in_file(path, data, parents, is_prose)
                findings += _to_findings(path, leaks, _HELP_FOR_COMMITTED_SECRET)
        return [replace(finding, commit=commit.id) for finding in findings]

    def may_have_new_secret(self, path: str, data: bytes, parents: Sequence[CommitSnapshot]) -> bool:
        """Return False if a new secret can be ruled out without running every detector on the whole file.

        The detectors that read one line at a time get only the new lines. The others get the whole file, unless speed
        matters most and nothing near a new line looks like a secret. That holds before a commit, and for Markdown
        files, which have many versions in a history.
        """
        if not parents or b"\0" in data or find_lfs_file(self._repository, data):
            return True
        old_data = self._read_old_version(path, parents[0])
        if not old_data or detect_encoding(data) != "utf-8":
            return True

        excerpt = decode_any_text(_new_lines_with_context(old_data, data))
        text = decode_any_text(data)
        if may_span_lines(text) or has_secret_within_line(excerpt):
            return True
        trusts_excerpt = self.scan.skips_plain_text or path.endswith(".md")
        if trusts_excerpt and not has_token_like(excerpt) and not self.scan.has_match(excerpt):
            return False
        return self.scan.has_match(text)

    def _read_old_version(self, path: str, parent: CommitSnapshot) -> bytes:
        """Return a file's stored content in a parent, or nothing if it cannot be had."""
        try:
            return parent.read_stored(path) or b""
        except MissingObjectError:
            return b""  # a partial clone may lack it, and the new version can be scanned without it

    def _find_all(self, path: str, data: bytes, is_prose: bool, is_filtered: bool) -> list[Leak]:
        """Return all the secrets in the data, new or not. The same data is scanned only once."""
        from hashlib import blake2b  # it loads OpenSSL, which most commits never need

        key = (path, blake2b(data).digest(), is_prose, is_filtered)
        if key not in self._scan_results:
            self._scan_results[key] = self.scan.find_leaks(path, data, is_prose, is_filtered) if data else []
        return self._scan_results[key]

    def _contains(self, parent: CommitSnapshot, value: str) -> bool:
        """Return whether any file in the parent has this secret. For a private key, search for its longest line."""
        if parent.commit is None:
            return False
        longest_line = max(value.splitlines(), key=len).encode(errors="replace")
        command = ("grep", "--quiet", "--fixed-strings", "--no-textconv", "-f", "-", parent.commit)
        return self._repository.run_git(*command, stdin=longest_line).returncode == 0


def find_pending_leaks(store: Store, after: Snapshot, parents: Sequence[CommitSnapshot], message: str) -> list[Finding]:
    """Return a finding for each secret that committing `after` with this message would add."""
    finder = LeakFinder(store, FAST_SCANNER)
    layout = store.layout_of(store.head)

    findings = _to_findings(COMMIT_MESSAGE_PATH, finder.find_in_message(message), "leave it out of the commit message.")
    for path in changed_files(after, parents):
        data = after.read_stored(path) or b""
        if not finder.may_have_new_secret(path, data, parents):
            continue
        leaks = finder.find_in_file(path, data, parents, is_prose=layout.role_of(path) is not None)
        help_text = (
            f"take the secret out, or leave the file out with `git reset -- {shlex.quote(path)}`. "
            f"If it is not a secret, the owner can commit the file with `gitmemory publish {shlex.quote(path)}`."
        )
        findings += _to_findings(path, leaks, help_text)
    return findings


def changed_files(after: Snapshot, parents: Sequence[CommitSnapshot]) -> list[str]:
    """Return the paths of the regular files that differ from their version in every parent."""
    changed = after.paths_changed_from(parents[0] if parents else None)
    for parent in parents[1:]:
        changed = sorted(set(changed) & set(after.paths_changed_from(parent)))
    return [path for path in changed if after.is_file(path)]


def merge_leak_findings(findings: Sequence[Finding], leaks: Sequence[Finding], config: Config) -> list[Finding]:
    """Return the rules' findings, followed by the leaks that the rules did not already report.

    A finding on the same line as such a leak loses its excerpt, which would show the secret.
    """
    reported_lines = {(finding.path, finding.line) for finding in findings if finding.rule == secret.name}
    new_leaks = [leak for leak in leaks if (leak.path, leak.line) not in reported_lines]
    lines_to_hide = {(leak.path, leak.line) for leak in new_leaks}

    merged = []
    for finding in findings:
        if (finding.path, finding.line) in lines_to_hide:
            finding = replace(finding, excerpt="")
        merged.append(finding)
    return merged + [with_final_level(leak, secret, config) for leak in new_leaks]


def config_for_secrets(store: Store, commit: Commit) -> Config:
    """Return the config that decides how a commit's secrets are treated.

    That is the parent's config, or the commit's own if it adds the first one. Earlier commits get the defaults.
    """
    return store.config_for_checking(commit) or Config()


def secret_level(store: Store, commit: Commit) -> str:
    """Return the level of the `secret` rule for a commit: "error", "warning" or "off"."""
    return secret.level_in(config_for_secrets(store, commit))


def files_published_by_owner(store: Store, commit: Commit) -> list[str]:
    """Return the files of a commit that the owner declared safe to publish, with `gitmemory publish`."""
    declared_paths = read_trailer_values(commit.message, PUBLISH_TRAILER)
    if not declared_paths or commit.made_by.is_agent:
        return []

    first_parent = store.snapshot_at(commit.parents[0] if commit.parents else None)
    owner_keys = store.last_valid_config(first_parent).owner_keys if commit.parents else ()
    if owner_keys and not store.check_signature(commit, owner_keys).is_by_owner:
        return []

    changed_paths = store.snapshot_at(commit.id).paths_changed_from(first_parent)
    return [path for path in changed_paths if _as_trailer_value(path) in declared_paths]


def _as_trailer_value(path: str) -> str:
    """Return a path as a trailer spells it: with single spaces, and as valid UTF-8."""
    return " ".join(path.split()).encode(errors="replace").decode()


def _new_lines_with_context(old_data: bytes, new_data: bytes) -> bytes:
    """Return the lines of `new_data` that `old_data` lacks, with a few lines around each."""
    old_lines = set(old_data.split(b"\n"))
    lines = new_data.split(b"\n")

    indexes: set[int] = set()
    for index, line in enumerate(lines):
        if line not in old_lines:
            indexes.update(range(index - _CONTEXT_LINES, index + _CONTEXT_LINES + 1))
    return b"\n".join(lines[index] for index in sorted(indexes) if 0 <= index < len(lines))


def _to_findings(path: str, leaks: Iterable[Leak], help_text: str) -> list[Finding]:
    return [
        Finding(secret.name, "error", path, leak.line, leak.column, f"this is {leak.kind}", help_text)
        for leak in islice(leaks, _MAX_FINDINGS_PER_FILE)
    ]
