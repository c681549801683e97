"""The next action, in lists of any shape."""

import pytest
from support import TODAY

from gitmemory.core.formats.todo import TODO, next_item, read_items


@pytest.mark.parametrize(
    "text",
    [
        "# Work\n\nHow to use this file:\n\n1. Take a box.\n2. Tick it.\n\n---\n\n- [x] Order labels\n- [ ] Photograph jars\n",
        "# Work\n\nHow to use this file:\n\n1. Take a box.\n\n- [ ] Photograph jars\n",
        "# Tarefas\n## Regras\nAo terminar uma tarefa, faz isto.\n1. Marcar a caixa\n## Agora\n- [ ] Photograph jars\n",
        "# Jobs\n* **Stall**\n    * Photograph jars\n    * Book the pitch (blocked on: permit; unblocks: owner)\n",
        "# Jobs\n* Stall\n  * Book the pitch (blocked on: permit; unblocks: owner)\n  * [x] Buy cloth\n* Photograph jars\n",
        "# Jobs\n- Book the pitch\n  - Blocked on: permit\n  - Unblocks: owner\n- Photograph jars\n",
        "# Completed\n## April\n- Ordered the labels\n\n# Up next\n- Photograph jars\n",
        "# Backlog\n## Spring\n- Paint the door\n\n# Now\n- Photograph jars\n",
    ],
)
def test_the_next_action_is_found(text):
    assert "Photograph jars" in next_item(read_items(TODO.read(text)), TODAY).text
