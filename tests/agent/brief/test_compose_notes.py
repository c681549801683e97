"""The notes in the brief."""

from itertools import islice

import pytest
from sample_histories import LATER, NOTE, with_note
from support import bullets, phrases


@pytest.fixture
def noted(repo):
    return with_note(repo)


def test_the_brief_names_the_two_newest_and_quotes_the_end_of_one_if_there_is_room(noted):
    noted.save(
        {
            "memory/2026-02-27.md": "- Old\n",
            "memory/topic.md": "- Topic\n",
            LATER: bullets(*islice(phrases(1), 40), "Last"),
        }
    )
    whole, tight = noted.memory.brief(), noted.memory.brief(620)
    assert f"{LATER}, {NOTE}" in whole.text and "Old" not in whole.text
    assert whole.text.partition("(from its end)\n")[2].partition("\n\n")[0].endswith("\n- Last")
    assert LATER in tight.text and tight.omitted["The newest note"]
