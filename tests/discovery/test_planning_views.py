import pytest

from ontology_tools import ToolCallError
from tests.support.tools import define


def test_a_plan_can_be_held_to_runnable_tools(open_registry):
    registry = open_registry(catalog=":memory:", handlers={"read": dict})
    cheap = {"name": "cheap", "endpoint": "absent", "produces": ["Widget"]}
    define(registry, cheap, {"name": "costly", "endpoint": "read", "produces": ["Widget"], "cost_per_call": 5})
    assert [registry.plan("Widget", runnable=only).steps[0].tool for only in (False, True)] == ["cheap", "costly"]


def test_a_blocked_producer_is_named_and_what_blocks_it_is_not(open_registry):
    registry = open_registry(catalog=":memory:")
    maker = {"name": "maker", "endpoint": "e", "produces": ["Widget"], "depends_on": ["secret"]}
    define(registry, maker, {"name": "secret", "endpoint": "e", "restricted": True})
    with pytest.raises(ToolCallError, match="depend on one that is not available: maker") as refusal:
        registry.for_caller().plan("Widget")
    assert "secret" not in str(refusal.value)
