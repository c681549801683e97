"""The rules on skills."""

import pytest
from rule_cases import reported_lines, rules_fired
from support import bullets


@pytest.mark.parametrize(
    ("old", "new", "faulted"),
    [
        ("version: 1.9\n---\nRun make.", "version: 1.10\n---\nRun it.", []),
        ("version: 2\n---\nRun make.", "version: 1\n---\nRun it.", [3]),
        ("version: 1\n---\nRun make.", "version: 1\n---\nRun\nmake.", []),
        ("version: [\n---\nRun make.", "version: 1\n---\nRun it.", []),
        ("version: 1\n---\nRun make.", "description: Use when: late\nversion: 2\n---\nRun it.", []),
        (None, "version: 1\n---\nRun it.", []),
    ],
)
def test_a_skills_version_must_rise_when_its_words_change(old, new, faulted):
    old, new = (each and f"---\nname: deploy\n{each}\n" for each in (old, new))
    assert reported_lines("skill-version", old, new, "skills/deploy/SKILL.md") == faulted


def skill(body, fields="description: Ship a crate"):
    return f"---\nname: ship\n{fields}\n---\n{body}\n"


class TestSkills:
    STEPS = bullets("Weigh the crate", "Print the label", "Tape the seams", "Book the van", "Tell the buyer")

    PATH = "skills/ship/SKILL.md"

    @pytest.mark.parametrize(
        ("files", "found"),
        [
            ({PATH: skill(STEPS + "- Sweep up")}, []),
            ({PATH: skill("Retry")}, ["broken-skill"]),
            ({PATH: skill("See steps.md"), "skills/ship/steps.md": STEPS}, []),
            ({PATH: skill(STEPS, "description: Steps: weigh, tape")}, ["broken-skill"]),
            ({PATH: STEPS}, ["broken-skill"]),
        ],
    )
    def test_one_that_is_gutted_or_cannot_be_read(self, files, found):
        before = {self.PATH: skill(self.STEPS)}
        assert rules_fired(before, files) == found

    def test_the_version_may_be_where_the_specification_has_it(self, repo):
        fields = 'description: Ship\nmetadata:\n  version: "{}"'.format
        repo.save({self.PATH: skill("Go", fields("1.9"))})
        assert repo.rules({self.PATH: skill("Go on", fields("1.9"))}) == ["skill-version"]
        assert (
            repo.rules({self.PATH: skill("Go on", fields("1.10"))}) == [] and "ship v1.10" in repo.memory.brief().text
        )
