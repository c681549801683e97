"""The kinds of memory file, and how each is read.

A file's *role* is what it is for: charter, directives, ledger, to-do list or memory. Nothing in this package touches
the disk or git: text goes in, and values come out.
"""

from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO

# In the order in which an agent reads the files when it starts.
ROLES: dict[str, Role] = {role.name: role for role in (CHARTER, DIRECTIVES, LEDGER, TODO, MEMORY)}
