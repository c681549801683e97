"""The simulation's record of what must, and must not, be in the repositories.

Everything that the agent or the owner writes contains a unique token, so text can be followed by searching for it.
"""

import re
from collections import defaultdict
from typing import NamedTuple

TOKEN = re.compile(r"tok\d+x")  # such as "tok1042x"


def find_tokens(text):
    return set(TOKEN.findall(text))


class RunWork(NamedTuple):
    """The work of one run that must survive."""

    commits: set[str]
    tokens: set[str]
    ledger_tokens: set[str]  # the tokens of ledger rows, which must reach main from any branch


class Model:
    """The expected state. "Records" are ledger rows and directives, which may never be lost or repeated."""

    def __init__(self):
        self.reachable_commits = set()  # some ref must reach each commit
        self.committed_tokens = set()  # must be in some commit
        self.record_tokens = set()  # must be on main exactly once
        self.incoming_record_tokens = set()  # must be on main exactly once, after the next pull
        self.private_tokens = set()  # the owner's unshared work, which must never be on the remote
        self.unpublished_tokens = set()  # must not be on the remote's main until the owner merges them
        self.removed_tokens = set()  # removed by the owner's force-push, and must not return to the remote's main
        self.blobs_by_path = defaultdict(set)  # every version of each code file that the agent wrote

    def read_diary(self, lines):
        """Update the model from the agent's diary of one run, and return the RunWork.

        `unruly_agent.py` describes the lines of a diary.
        """
        commits = []
        ledger_tokens = set()
        kind_by_token = {}  # the writes that the agent has not discarded
        may_reach_main = {}  # by token

        for line in lines:
            verb, *words = line.split()
            if verb == "wrote":
                kind, token, branch = words
                kind_by_token[token] = kind
                # The runner brings changes to the memory back to main from any branch, but not other files.
                may_reach_main[token] = branch == "main" or kind != "file"
                if kind == "row":
                    ledger_tokens.add(token)
            elif verb == "bytes":
                path = words[0]
                self.blobs_by_path[path].add(words[1])
            elif verb == "made":
                commits.append(words[0])
            elif verb == "pops":
                commits = [commit for commit in commits if commit != words[0]]
            elif verb == "comes":
                self.incoming_record_tokens.add(words[0])
            elif verb == "wipes":
                kind_by_token = {token: kind for token, kind in kind_by_token.items() if kind == "row"}
            elif verb == "brings":
                may_reach_main = dict.fromkeys(may_reach_main, True)
            elif verb == "drops":
                kind_by_token = {}
                commits = []

        self.unpublished_tokens |= {token for token, is_allowed in may_reach_main.items() if not is_allowed}
        return RunWork(set(commits), set(kind_by_token), ledger_tokens)
