"""Opening, trying and saving one tool that comes from no file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.catalog.links import TOOL_LINKS
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import DefinitionError, ToolCallError, did_you_mean
from ontology_tools.execution.result import Result
from ontology_tools.execution.runtime import Runtime
from ontology_tools.operations.check import examine, trial_obstacle
from ontology_tools.store import CatalogStore
from ontology_tools.store.single_tool import Opened, open_sound, open_stored, removal, rewriting
from ontology_tools.store.stored import StoredCatalog


class EditConflict(DefinitionError):
    """Someone else changed or removed the tool after this edit began."""


class Start(NamedTuple):
    """The tool that an edit began from."""

    name: str
    revision: str


def open_tool(store: CatalogStore, name: str) -> Opened:
    catalog = store.catalog
    if name not in catalog.definitions and (faulty := open_stored(store.stored(), name)):
        return faulty
    return open_sound(catalog.definitions[catalog.resolve(name).name])


def drafted(runtime: Runtime, config: object) -> Tool:
    """The tool, with its parameters typed from the data. A `Fault` has the keys that lead to what is wrong."""
    query = tool_from_config(config).cypher_query
    return tool_from_config(config, sample=runtime.store.sample_for((query or "",)))


def review(runtime: Runtime, tool: Tool) -> list[Finding]:
    """What `check` would say of the tool once it is saved."""
    catalog = runtime.store.catalog
    warnings = [] if tool.description else ["It has no description, so a model cannot tell when to use it."]
    for name in (name for key in TOOL_LINKS for name in getattr(tool, key)):
        if name not in catalog.tools and name not in catalog.aliases:
            warnings.append(f"It names the tool '{name}', which is missing.{did_you_mean(name, catalog.tools)}")
    return [*examine(runtime, [tool]), *(Finding(tool.name, "warning", warning) for warning in warnings)]


def rehearse(runtime: Runtime, tool: Tool, arguments: object, context: Mapping[str, Any]) -> Result:
    """Run a tool that need not be saved. A write is rolled back."""
    if obstacle := trial_obstacle(runtime, tool):
        raise ToolCallError(f"{tool.name} cannot be tried here: {obstacle}.")
    return runtime.execute(runtime.prepare_tool(tool, arguments, context), rehearse=True)


def save(
    runtime: Runtime, tool: Tool, start: Start | None, arguments: object = None, context: Mapping[str, Any] = {}
) -> None:
    """Add the tool, or put it in place of `start`. It is checked first, and tried if its query or inputs are new."""
    store = runtime.store
    before = _unchanged_since(store.stored(), start).tool if start else None
    if errors := [finding.message for finding in review(runtime, tool) if finding.severity == "error"]:
        raise DefinitionError(" ".join(errors))
    if not (before and _behaviour(before) == _behaviour(tool)) and not trial_obstacle(runtime, tool):
        try:
            rehearse(runtime, tool, arguments, context)
        except ToolCallError as error:
            raise DefinitionError(f"It must pass a trial first. {error}") from None
    if start is None:
        store.add(tool)
    else:
        with store.editing() as edit:
            opened = _unchanged_since(edit.stored, start)  # again, now that no other writer can come between
            if tool.name in edit.stored.tools and (tool.name != start.name or opened.rivals):
                raise DefinitionError(f"A tool named '{tool.name}' exists already. Choose another name.")
            edit.apply(rewriting(edit.stored, start.name, opened, tool))
    store.live.refresh()  # which tells the connected clients


def delete(store: CatalogStore, start: Start) -> None:
    with store.editing() as edit:
        edit.apply(removal(edit.stored, start.name, _unchanged_since(edit.stored, start)))
    store.live.refresh()


def _behaviour(tool: Tool) -> tuple[object, ...]:
    return tool.cypher_query, tool.endpoint, [replace(each, description="") for each in tool.declared]


def _unchanged_since(stored: StoredCatalog, start: Start) -> Opened:
    opened = open_stored(stored, start.name)
    if opened is None:
        raise EditConflict(f"Someone else has removed or renamed '{start.name}' since you opened it.")
    if opened.origin:
        raise DefinitionError(
            f"'{start.name}' comes from the file {opened.origin}. Change it there, and load it again."
        )
    if opened.revision != start.revision:
        raise EditConflict(f"Someone else has changed '{start.name}' since you opened it.")
    return opened
