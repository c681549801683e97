"""What each kind of memory file holds, and how it is kept. A role's file here is named by its row in USUAL_PATHS."""

from importlib import import_module

from gitmemory.core.names import USUAL_PATHS
from gitmemory.roles.role import Role

ROLES: dict[str, Role] = {name: getattr(import_module(f"{__name__}.{name}"), name.upper()) for name in USUAL_PATHS}
