"""What each kind of memory file holds, and how it is read. Pure."""

from gitmemory.formats.charter import CHARTER
from gitmemory.formats.directives import DIRECTIVES
from gitmemory.formats.ledger.role import LEDGER
from gitmemory.formats.memory import MEMORY
from gitmemory.formats.role import Role
from gitmemory.formats.todo import TODO

ROLES: dict[str, Role] = {role.name: role for role in (CHARTER, DIRECTIVES, LEDGER, TODO, MEMORY)}  # in ritual order
