"""A scheduled run knows why it runs."""

from datetime import datetime, timedelta

import pytest
from support import TODAY, mostly_slow


class TestScheduledRuns:
    @pytest.fixture
    def closing(self, repo):
        repo.configure('[run]\ncommand = "cat > ../prompt"\nkeep_records = 1')
        repo.at_time(f"{TODAY}T00:30Z").schedule_add("closing", "0 9 * * *", "Close up.", timezone="Asia/Tokyo")
        repo.save({"src/app.py": "code\n"})
        return repo

    @pytest.mark.parametrize(
        ("hours", "late", "has_missed"),
        mostly_slow([(24.1, "", False), (35, "11 hours late", False), (72.1, "", True)]),
    )
    def test_it_is_told_its_schedule_and_whether_it_is_late(self, closing, hours, late, has_missed):
        closing.at_time(str(datetime.fromisoformat(f"{TODAY}T00:00Z") + timedelta(hours=hours))).tick()
        told = closing.read("../prompt").partition("# Schedule\n")[2]
        assert '"closing"' in told and told.endswith("# Task\nClose up.\n")
        assert ("late" in told, "were missed" in told) == (bool(late), has_missed) and late in told
        assert not late or "09:00 JST" in told

    @pytest.mark.slow
    def test_in_a_sparse_checkout_it_fires_once_and_can_be_removed(self, closing):
        memory = closing.at_time(f"{TODAY + timedelta(1)}T00:01Z")
        for expected in (1, 0):
            closing.git("sparse-checkout", "set", "src")
            assert len(memory.tick().runs) == expected and not (closing.path / "schedules").exists()
        assert len(closing.at_time(f"{TODAY + timedelta(2)}T00:01Z").tick().runs) == 1
        assert len(closing.git("ls-tree", "HEAD", "runs/").splitlines()) == 1
        memory.schedule_remove("closing")
        assert not memory.schedules() and closing.status == "D schedules/closing.md"

    def test_time_zones_need_none_of_the_systems(self, closing):
        assert closing.cli("schedule", "list", env={"PYTHONTZPATH": ""}).returncode == 0
