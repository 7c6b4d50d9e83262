"""One runner for each kind of tool. docs/architecture.md says how to add one."""

from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import did_you_mean
from ontology_tools.execution.runners.cypher import CypherRunner
from ontology_tools.execution.runners.endpoint import EndpointRunner
from ontology_tools.execution.runners.ontology import AskRunner, DescribeRunner, FindRunner
from ontology_tools.execution.runners.read_cypher import ReadCypherRunner
from ontology_tools.execution.runners.runner import Runner

RUNNERS: dict[str, type[Runner]] = {
    "cypher_query": CypherRunner,
    "endpoint": EndpointRunner,
    "builtin ask": AskRunner,
    "builtin describe": DescribeRunner,
    "builtin find": FindRunner,
    "builtin read_cypher": ReadCypherRunner,
}
"""By `Tool.action.kind`."""


def missing_runner(tool: Tool) -> str | None:
    """Says so if this release cannot run the tool at all. A later one may have written it."""
    if tool.action.kind in RUNNERS:
        return None
    builtins = [kind.removeprefix("builtin ") for kind in RUNNERS if kind.startswith("builtin ")]
    advice = did_you_mean(tool.action.target, builtins) or " Mend the name, or upgrade ontology-tools."
    return f"This release has no builtin '{tool.action.target}'.{advice}"
