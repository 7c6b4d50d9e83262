"""Opening, trying and saving one tool that comes from no file."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ontology_tools.catalog.access import roles_named
from ontology_tools.catalog.builtins import DESCRIPTIONS
from ontology_tools.catalog.coercion import Unquoted
from ontology_tools.catalog.config import Fault
from ontology_tools.catalog.definition import TOOL_KEYS, tool_from_config
from ontology_tools.catalog.links import LINKS, TOOL_LINKS
from ontology_tools.catalog.parameter import Parameter
from ontology_tools.catalog.parameter_types import infer_parameters
from ontology_tools.catalog.schema import NO_DATA
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.catalog.tool import ACTION_KEYS, Tool, digest_of
from ontology_tools.data.sampling import sample_schema
from ontology_tools.errors import DefinitionError, QueryError, ToolCallError, UnknownToolError, did_you_mean
from ontology_tools.execution.call import Call
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.result import Result
from ontology_tools.operations.check import examine
from ontology_tools.operations.merging import Config, Merged, Side, merge
from ontology_tools.store import misnamed
from ontology_tools.store.catalog_store import name_taken
from ontology_tools.store.footprint import is_catalog_label, is_catalog_type, is_reserved_property
from ontology_tools.store.reading import UNNAMED
from ontology_tools.store.references import dependents
from ontology_tools.store.single_tool import Opened, editable, open_node, open_stored, removal, rewriting
from ontology_tools.store.stored import StoredCatalog, name_of
from ontology_tools.usage.learning import tool_for

_ENDS_SHOWN = 3
_IMPLYING_A_TYPE = ("default", "enum", "minimum", "maximum", "pattern")
_TELLING = ("name", "description", *ACTION_KEYS)
"""Two versions that agree in one of these are taken for the same tool."""
_NEEDING_NO_TRIAL = {
    *("name", "description", "aliases", "examples", "tests", "version", "deprecated", "restricted", "writes"),
    *("cost_per_call", "latency_ms", "timeout", "max_rows", "cache_ttl", *LINKS),
}


class EditConflict(DefinitionError):
    """Someone else changed or removed the tool after this edit began."""


class Start(NamedTuple):
    """The tool that an edit began from."""

    name: str
    revision: str
    node: str | None = None
    """By which the tool is found again if someone else renames it."""


class Authoring:
    """With the owner's rights."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._store = pipeline, pipeline.store

    def open(self, name: str) -> Opened:
        """By name or alias, as it is in the graph now, and even if it is faulty."""
        self._store.live.refresh()
        catalog = self._store.catalog
        name = catalog.aliases.get(name, name)
        opened = open_stored(self._stored_with(name), name)
        if opened is None:
            raise UnknownToolError(f"There is no tool named '{name[:100]}'.{did_you_mean(name, catalog.live)}")
        return opened

    def misnomer(self, name: str) -> str | None:
        """The property that holds its query, if a Tool node of this name is not served for that reason."""
        found = (key for node, key in self._store.misnamed_tools() if (name_of(node) or UNNAMED) == name)
        return next(found, None)

    def editable(self, config: Mapping[str, Any]) -> Config:
        """Any tool's keys in the form that `open` gives, to start an edit from."""
        return editable(config)

    def drafted(self, config: Mapping[str, Any]) -> Tool:
        """The tool, with its parameters typed from the data. A `Fault` has the keys that lead to what is wrong."""
        sample, inferred = NO_DATA, {}
        with suppress(QueryError, ValueError):  # the checker says what is wrong with the query
            query = TOOL_KEYS["cypher_query"](config.get("cypher_query") or "")
            sample = self._store.sample_for((query,))
            inferred = infer_parameters(query, sample)
        if isinstance(config.get("parameters"), list):
            config = {**config, "parameters": [_with_type(each, inferred) for each in config["parameters"]]}
        return tool_from_config(config, sample=sample)

    def drafted_from(self, record: Path, question: str) -> Config:
        """The keys of the tool that a recorded question could become, but for a name."""
        return tool_for(record, question, self._store)

    def reaches_catalog(self, name: str) -> bool:
        """Whether a query on this label or relationship type would find parts of the catalog among the data."""
        return not self._store.is_apart and (is_catalog_label(name) or is_catalog_type(name))

    def roles(self) -> set[str]:
        """Those that a tool, the ontology, a file or a hand-written hierarchy names."""
        stored = self._store.live.stored()
        nodes = [*stored.labelled("Role"), *stored.roles_in_hierarchies().values()]
        return {*map(name_of, nodes), *roles_named(self._store.catalog)} - {""}

    def dependents(self, name: str) -> list[str]:
        """The other tools that name this one, as of the last refresh."""
        return dependents(self._store.live.stored(), name)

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
        is_described = tool.description or (tool.builtin in DESCRIPTIONS and not tool.request)
        warnings = [] if is_described else ["It has no description, so a model cannot tell when to use it."]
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
        before = self._still_as_opened(start).tool if start else None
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
            misnamed.correct(edit, [start.name])
            edit.apply(removal(edit, _unchanged_since(edit.stored, start)))
        self._store.live.refresh()

    def saved_as(self, config: Config) -> Opened | None:
        """The tool of that name, if it is just what a save of `config` would have made it."""
        with suppress(Fault, UnknownToolError):
            tool = self.drafted(config)
            opened = self.open(tool.name)
            if not opened.origin and digest_of(opened.config) == digest_of(editable(tool.as_config())):
                return opened
        return None

    def successor(self, start: Start, base: Config) -> Opened | None:
        """What others have made of the tool that was opened as `base`. None if they deleted it."""
        self._store.live.refresh()
        stored = self._stored_with(start.name)
        same_node = open_node(stored, start.node) if start.node else None
        # Neo4j gives the id of a deleted node to a new one, so an id alone does not prove a rename.
        if same_node and any(same_node.config.get(key) == base[key] for key in _TELLING if key in base):
            return same_node
        return open_stored(stored, start.name)

    def combined(self, base: Config, mine: Config, theirs: Opened, choices: Mapping[str, Side]) -> Merged:
        with suppress(Fault):  # in its checked form, so that a typed "5" is no change from a stored 5
            mine = self.drafted(mine).as_config()
        return merge(editable(base), editable(mine), theirs.config, choices)

    def _stored_with(self, name: str) -> StoredCatalog:
        return misnamed.as_meant(self._store.graph, self._store.live.stored(), [name])

    def _still_as_opened(self, start: Start) -> Opened:
        self._store.live.refresh()
        return _unchanged_since(self._stored_with(start.name), start)

    def _replace(self, start: Start, tool: Tool) -> None:
        with self._store.editing() as edit:
            misnamed.correct(edit, [start.name])
            opened = _unchanged_since(edit.stored, start)  # again, now that no other writer can come between
            if tool.name in edit.stored.tools and (tool.name != start.name or opened.rivals):
                raise name_taken(tool.name)
            edit.apply(rewriting(edit, opened, tool))


def _with_type(declaration: object, inferred: Mapping[str, Parameter]) -> object:
    """A default or a limit would settle the type by itself. What the query and the data tell is better evidence."""
    if not isinstance(declaration, Mapping) or declaration.keys() & {"type", "items"}:
        return declaration
    if declaration.keys().isdisjoint(_IMPLYING_A_TYPE):
        return declaration
    found = inferred.get(str(declaration.get("name")))
    if found and not found.guessed:
        return {**declaration, "type": found.type, "items": found.items}
    return {**declaration, **{key: _as_typed(declaration[key]) for key in ("default", "enum") if key in declaration}}


def _as_typed(value: object) -> object:
    """So that the 0 in a text field is a number, as it would be in a tool file."""
    if isinstance(value, list):
        return [_as_typed(each) for each in value]
    return Unquoted(value) if isinstance(value, str) and value else value


def _behaviour(tool: Tool) -> Config:
    """A key that is not known to be harmless counts, so that a new one is tried too."""
    config = {key: value for key, value in tool.as_config().items() if key not in _NEEDING_NO_TRIAL}
    return config | {"parameters": [replace(each, description="") for each in tool.declared]}


def _unchanged_since(stored: StoredCatalog, start: Start) -> Opened:
    opened = open_stored(stored, start.name)
    if opened is None:
        raise EditConflict(f"Someone else has removed or renamed '{start.name}' since you opened it.")
    if opened.origin:
        raise EditConflict(f"'{start.name}' comes from the file {opened.origin}. Change it there, and load it again.")
    if opened.revision != start.revision:
        raise EditConflict(f"Someone else has changed '{start.name}' since you opened it.")
    return opened
