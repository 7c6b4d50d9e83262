"""Opening, trying and saving one tool that comes from no file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.catalog.links import TOOL_LINKS
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.catalog.tool import Tool
from ontology_tools.data.sampling import sample_schema
from ontology_tools.errors import DefinitionError, ToolCallError, did_you_mean
from ontology_tools.execution.call import Call
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.result import Result
from ontology_tools.operations.check import examine
from ontology_tools.store.footprint import is_reserved_property
from ontology_tools.store.single_tool import Opened, open_sound, open_stored, removal, rewriting
from ontology_tools.store.stored import StoredCatalog

_ENDS_SHOWN = 3


class EditConflict(DefinitionError):
    """Someone else changed or removed the tool after this edit began."""


class Start(NamedTuple):
    """The tool that an edit began from."""

    name: str
    revision: str


class Authoring:
    """With the owner's rights."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._store = pipeline, pipeline.store

    def open(self, name: str) -> Opened:
        catalog = self._store.catalog
        faulty = None if name in catalog.definitions else open_stored(self._store.stored(), name)
        return faulty or open_sound(catalog.definitions[catalog.resolve(name).name])

    def drafted(self, config: object) -> Tool:
        """The tool, with its parameters typed from the data. A `Fault` has the keys that lead to what is wrong."""
        query = tool_from_config(config).cypher_query
        return tool_from_config(config, sample=self._store.sample_for((query or "",)))

    def guide(self, most: int) -> dict[str, Any]:
        """The labels, properties and relationships that a query can use: at most so many labels, and as many types."""
        survey = self._store.survey()
        labels, types = survey.labels[:most], survey.types[:most]
        schema = sample_schema(self._store.data, {*labels, *types}.__contains__)

        def described(name: str, sampled: Mapping[str, Iterable[str]]) -> dict[str, Any]:
            properties = [key for key in sampled.get(name, ()) if not is_reserved_property(name, key)]
            return {"name": name, "properties": sorted(properties)}

        return {
            "labels": [described(name, schema.labels) for name in labels],
            "types": [described(name, schema.types) | {"ends": survey.ends(name)[:_ENDS_SHOWN]} for name in types],
            "more": len(survey.labels) + len(survey.types) - len(labels) - len(types),
        }

    def review(self, tool: Tool) -> list[Finding]:
        """What `check` would say of the tool once it is saved."""
        catalog = self._store.catalog
        warnings = [] if tool.description else ["It has no description, so a model cannot tell when to use it."]
        for name in (name for key in TOOL_LINKS for name in getattr(tool, key)):
            if name not in catalog.tools and name not in catalog.aliases:
                warnings.append(f"It names the tool '{name}', which is missing.{did_you_mean(name, catalog.tools)}")
        return [*examine(self._pipeline, [tool]), *(Finding(tool.name, "warning", warning) for warning in warnings)]

    def rehearsal_obstacle(self, tool: Tool) -> str | None:
        return self._pipeline.rehearsal_obstacle(tool)

    def rehearse(self, tool: Tool, arguments: object, context: Mapping[str, Any]) -> tuple[Call, Result]:
        """Run a tool that need not be saved. A write is rolled back."""
        if obstacle := self.rehearsal_obstacle(tool):
            raise ToolCallError(f"{tool.name} cannot be tried here: {obstacle}.")
        return self._pipeline.rehearse(tool, arguments, context)

    def add(self, tool: Tool) -> None:
        """Unchecked and untried."""
        self._store.add(tool)

    def save(self, tool: Tool, start: Start | None, arguments: object = None, context: Mapping[str, Any] = {}) -> None:
        """Add the tool, or put it in place of `start`. It is checked first, and tried if it behaves anew."""
        before = _unchanged_since(self._store.stored(), start).tool if start else None
        errors = [finding.message for finding in self.review(tool) if finding.severity == "error"]
        if errors:
            raise DefinitionError(" ".join(errors))
        behaves_anew = before is None or _behaviour(before) != _behaviour(tool)
        if behaves_anew and not self.rehearsal_obstacle(tool):
            try:
                self.rehearse(tool, arguments, context)
            except ToolCallError as error:
                raise DefinitionError(f"It must pass a trial first. {error}") from None
        if start is None:
            self.add(tool)
        else:
            self._replace(start, tool)
        self._store.live.refresh()  # now, so that connected clients hear of it

    def delete(self, start: Start) -> None:
        with self._store.editing() as edit:
            edit.apply(removal(edit.stored, start.name, _unchanged_since(edit.stored, start)))
        self._store.live.refresh()

    def _replace(self, start: Start, tool: Tool) -> None:
        with self._store.editing() as edit:
            opened = _unchanged_since(edit.stored, start)  # again, now that no other writer can come between
            if tool.name in edit.stored.tools and (tool.name != start.name or opened.rivals):
                raise DefinitionError(f"A tool named '{tool.name}' exists already. Choose another name.")
            edit.apply(rewriting(edit, start.name, opened, tool))


def _behaviour(tool: Tool) -> tuple[object, ...]:
    return tool.action, [replace(each, description="") for each in tool.declared]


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
