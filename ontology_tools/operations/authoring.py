"""Opening, trying and saving one tool that comes from no file."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ontology_tools.backends.protocol import Changes
from ontology_tools.backends.values import Node
from ontology_tools.catalog import vocabulary as v
from ontology_tools.catalog.coercion import from_json_text
from ontology_tools.catalog.definition import PARAMETER_KEYS, TOOL_KEYS, tool_from_config
from ontology_tools.catalog.inference import sample_for
from ontology_tools.catalog.live import LiveCatalog
from ontology_tools.catalog.reading import UNNAMED, misspelt_protection, read_tools
from ontology_tools.catalog.snapshot import TOOL_LINKS, Finding
from ontology_tools.catalog.stored import Attachment, StoredCatalog, in_order, name_of, value_of
from ontology_tools.catalog.tool import Tool, digest_of
from ontology_tools.catalog.writing import Draft, Form, editing, form_of
from ontology_tools.errors import DefinitionError, ToolCallError, did_you_mean
from ontology_tools.execution.result import Result, json_value
from ontology_tools.execution.runtime import Runtime
from ontology_tools.operations import maintain
from ontology_tools.operations.check import examine, trial_obstacle

_LISTS = ("aliases", "examples", *v.LINKS)
_JSON_TEXT = ("tests", "default", "enum", "minimum", "maximum")


class EditConflict(DefinitionError):
    """Someone else changed or removed the tool after this edit began."""


class Opened(NamedTuple):
    """A tool as its author left it, even if it is faulty."""

    config: dict[str, Any]
    """With the keys of a tool file. `parameters` is a list."""
    origin: str | None
    tool: Tool | None
    """None if it is faulty."""
    rivals: int = 0
    """Other nodes with the name of a faulty tool. They may be different tools, so an edit leaves them alone."""

    @property
    def revision(self) -> str:
        return digest_of([self.config, self.rivals])


class Start(NamedTuple):
    """The tool that an edit began from."""

    name: str
    revision: str


def open_tool(live: LiveCatalog, name: str) -> Opened:
    catalog = live.current
    if name not in catalog.definitions and (faulty := _opened(StoredCatalog.read(live.store), name)):
        return faulty
    return _sound(catalog.definitions[catalog.resolve(name).name])


def drafted(runtime: Runtime, config: object) -> Tool:
    """The tool, with its parameters typed from the data. A `Fault` has the keys that lead to what is wrong."""
    query = tool_from_config(config).cypher_query
    return tool_from_config(config, sample=sample_for(runtime.data, query or ""))


def review(runtime: Runtime, tool: Tool) -> list[Finding]:
    """What `check` would say of the tool once it is saved."""
    catalog = runtime.live.current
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
    live = runtime.live
    before = _unchanged_since(StoredCatalog.read(live.store), start).tool if start else None
    if errors := [finding.message for finding in review(runtime, tool) if finding.severity == "error"]:
        raise DefinitionError(" ".join(errors))
    if not (before and _behaviour(before) == _behaviour(tool)) and not trial_obstacle(runtime, tool):
        try:
            rehearse(runtime, tool, arguments, context)
        except ToolCallError as error:
            raise DefinitionError(f"It must pass a trial first. {error}") from None
    if start is None:
        maintain.add(live, tool)
    else:
        with editing(live.store) as (transaction, stored):
            opened = _unchanged_since(stored, start)  # again, now that no other writer can come between
            if tool.name in stored.tools and (tool.name != start.name or opened.rivals):
                raise DefinitionError(f"A tool named '{tool.name}' exists already. Choose another name.")
            transaction.apply(_rewrite(stored, start.name, opened, tool))
        live.wrote()
    live.refresh()  # which tells the connected clients


def delete(live: LiveCatalog, start: Start) -> None:
    with editing(live.store) as (transaction, stored):
        opened = _unchanged_since(stored, start)
        draft = Draft(stored)
        for node in _nodes(stored, start.name)[: 1 if opened.rivals else None]:
            draft.remove(node)
        transaction.apply(draft.finish())
    live.wrote()
    live.refresh()


def _behaviour(tool: Tool) -> tuple[object, ...]:
    return tool.cypher_query, tool.endpoint, [replace(each, description="") for each in tool.declared]


def _unchanged_since(stored: StoredCatalog, start: Start) -> Opened:
    opened = _opened(stored, start.name)
    if opened is None:
        raise EditConflict(f"Someone else has removed or renamed '{start.name}' since you opened it.")
    if opened.origin:
        raise DefinitionError(
            f"'{start.name}' comes from the file {opened.origin}. Change it there, and load it again."
        )
    if opened.revision != start.revision:
        raise EditConflict(f"Someone else has changed '{start.name}' since you opened it.")
    return opened


def _nodes(stored: StoredCatalog, name: str) -> list[Node]:
    """Hand-written ones first."""
    nodes = stored.tools.get("" if name == UNNAMED else name, ())
    return sorted(nodes, key=lambda node: (v.ORIGIN in node.properties, node.id))


def _attachments(stored: StoredCatalog, nodes: Iterable[Node]) -> list[Attachment]:
    return in_order([each for node in nodes for each in stored.attachments.get(node.id, ())])


def _is_derived(attachment: Attachment) -> bool:
    return v.DERIVED in attachment.edge.properties and attachment.key not in ("roles", "parameters")


def _opened(stored: StoredCatalog, name: str) -> Opened | None:
    if not (nodes := _nodes(stored, name)):
        return None
    if tool := next((each for each in read_tools(stored) if isinstance(each, Tool) and each.name == name), None):
        return _sound(tool)
    node, *rivals = nodes
    config = _salvaged(node, _attachments(stored, [node, *stored.stand_ins.get(name, ())]))
    return Opened(config, node.properties.get(v.ORIGIN), None, len(rivals))


def _sound(tool: Tool) -> Opened:
    return Opened(_with_lists(tool.as_config()), tool.origin, tool)


def _salvaged(node: Node, attached: list[Attachment]) -> dict[str, Any]:
    """All that the graph says of a faulty tool, unchecked."""
    config = _with_lists(_unchecked(node, TOOL_KEYS))
    for key, _, far in (each for each in attached if not _is_derived(each)):
        if v.LABEL_OF_KEY[key] in far.labels and (name_of(far).strip() or key == "parameters"):
            entry = _unchecked(far, PARAMETER_KEYS) if key == "parameters" else name_of(far)
            if entry not in config.setdefault(key, []):
                config[key].append(entry)
        elif key == "roles":  # someone meant to restrict it
            config["restricted"] = True
    return config


def _unchecked(node: Node, keys: Container[str]) -> dict[str, Any]:
    """A misspelt protection is read as it was meant, so that mending the tool does not open it."""
    config = {meant: node.properties[written] for written, meant in _misspelt(node, keys).items()}
    for key in (written.removeprefix(v.PREFIX) for written in node.properties):
        if key in keys:
            config[key] = value_of(node, key)
            if key in _JSON_TEXT and key not in node.properties:
                with suppress(ValueError, TypeError):
                    config[key] = json.loads(config[key])
    return dict(json_value(config))


def _misspelt(node: Node, keys: Container[str]) -> dict[str, str]:
    return {
        written: meant
        for written in _foreign(node.properties, keys)
        if (meant := misspelt_protection(written)) and meant in keys
    }


def _foreign(properties: Mapping[str, Any], keys: Container[str] = ()) -> dict[str, Any]:
    """What people keep on a node or an edge for their own ends."""
    return {key: value for key, value in properties.items() if key not in keys and not key.startswith(v.PREFIX)}


def _declarations(parameters: object) -> Iterator[dict[str, Any]]:
    parameters = from_json_text(parameters)
    if isinstance(parameters, Mapping):
        for name, each in parameters.items():
            yield {"name": name, **(each if isinstance(each, Mapping) else {"type": each})}
    elif parameters is not None:
        yield from (dict(each) if isinstance(each, Mapping) else {"name": each} for each in _as_list(parameters))


def _with_lists(config: dict[str, Any]) -> dict[str, Any]:
    lists = {key: _as_list(config[key]) for key in _LISTS if key in config}
    return config | lists | {"parameters": list(_declarations(config.get("parameters")))}


def _as_list(value: object) -> list[Any]:
    return list(items) if isinstance(items := from_json_text(value), list) else [value]


def _rewrite(stored: StoredCatalog, name: str, opened: Opened, tool: Tool) -> Changes:
    """Edges and Parameter nodes that the edit does not touch stay as they are."""
    before = opened.tool
    onto, *others = _nodes(stored, name)
    copies, stand_ins = ([], []) if opened.rivals else (others, stored.stand_ins.get(name, []))
    attached = _attachments(stored, [onto, *copies, *stand_ins])
    is_whole = len(attached) == len(stored.attachments.get(onto.id, ())) and not copies
    untouched = _untouched_keys(onto, before, tool) if before and is_whole else set()
    is_same_query = before is not None and before.cypher_query == tool.cypher_query
    kept = {each.edge.id for each in attached if (is_same_query if _is_derived(each) else each.key in untouched)}

    form = form_of(tool)
    parameters = [] if "parameters" in untouched else form.parameters
    links = [(key, target) for key, target in form.links if key not in untouched]
    draft = Draft(stored)
    draft.put(Form(form.properties, parameters, links), None, onto, sole_author=True)
    for each in attached:
        draft.unlink(each.edge)
    for node in copies:
        draft.remove(node)
    changes = draft.finish()
    changes.delete_edges = [key for key in changes.delete_edges if key not in kept]
    changes.update_nodes[onto.id] |= dict.fromkeys(_misspelt(onto, TOOL_KEYS))
    _carry_over(stored, attached, changes)
    return changes


def _untouched_keys(node: Node, before: Tool, tool: Tool) -> set[str]:
    """A key that the node holds as a property is not among them, as a save turns it into edges."""
    keys = {key for key in v.LABEL_OF_KEY if value_of(node, key) is None}
    if before.restricted and not tool.restricted:  # a stray role edge may be what closed it
        keys.discard("roles")
    old, new = before.as_config(), tool.as_config()
    return {key for key in keys if json.dumps(old.get(key)) == json.dumps(new.get(key))}  # the order counts too


def _carry_over(stored: StoredCatalog, attached: list[Attachment], changes: Changes) -> None:
    """Give each edge and Parameter node that is written anew the properties that people kept on the old one."""
    old = {(each.key, name_of(each.far)): each for each in attached if not _is_derived(each)}
    created = {node.id: node for node in changes.create_nodes}
    for edge in changes.create_edges:
        far = created.get(edge.end) or stored.scanned.nodes[edge.end]
        if was := old.get((v.KEY_OF_TYPE[edge.type], name_of(far))):
            edge.properties.update(_foreign(was.edge.properties))
            if was.key == "parameters":
                ours = {*PARAMETER_KEYS, *_misspelt(was.far, PARAMETER_KEYS)}
                far.properties.update(_foreign(was.far.properties, ours))
