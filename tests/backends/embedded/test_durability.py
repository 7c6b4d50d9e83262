from benchmarks.durability import faults_in, kill_writers
from ontology_tools import ToolRegistry


def test_killed_writers_lose_nothing_and_leave_nothing_half_done(tmp_path):
    found = kill_writers(tmp_path, kills=6, writers=3)
    assert found.pop("acknowledged") >= 6
    assert found == {"lost": 0, "torn": 0, "failed": 0}


def test_the_check_sees_a_lost_write_and_a_half_load():
    with ToolRegistry() as registry:
        registry.query("CREATE (:Loaded {description: 'a 2'}), (:Loaded {description: 'a 2'})")
        assert faults_in(registry, ["a 1", "a 2"]) == ({"a 1"}, {"a 2"})
