"""What Claude Code is given in a run."""

import pytest
from support import DISCLOSED


class TestClaudeInARun:
    @pytest.fixture
    def claude(self, repo, tmp_path):
        program = tmp_path / "claude"
        program.write_text('#!/bin/sh\necho "off=$CLAUDE_CODE_DISABLE_AUTO_MEMORY"; cat > ../prompt\n')
        program.chmod(0o755)
        files = {"CLAUDE.md": "Sell mugs.\n\n@rules.md\n", "rules.md": "Be brief.\n", "SOUL.md": "Be kind.\n"}
        repo.save(files | {".gitmemory.toml": 'format = 2\n[files]\ncharter = ["CLAUDE.md", "SOUL.md"]\n'}, DISCLOSED)
        return str(program)

    def test_it_keeps_no_second_memory_even_behind_a_script(self, repo, claude):
        assert repo.memory.run(["sh", "-c", claude]).output == "off=1\n"

    @pytest.mark.parametrize(("flags", "is_loaded"), [([], True), (["--bare"], False)])
    def test_it_gets_each_part_of_the_charter_once(self, repo, claude, flags, is_loaded):
        repo.memory.run([claude, "-p", *flags])
        prompt = repo.read("../prompt")
        assert ["Sell mugs." in prompt, "Be brief." in prompt, "Be kind." in prompt] == [
            not is_loaded,
            not is_loaded,
            True,
        ]
