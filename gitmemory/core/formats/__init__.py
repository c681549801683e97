"""What each kind of memory file holds, and how it is read. Pure."""

from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO

ROLES: dict[str, Role] = {role.name: role for role in (CHARTER, DIRECTIVES, LEDGER, TODO, MEMORY)}  # in ritual order
