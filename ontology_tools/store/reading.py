"""From the catalog's nodes to Tool records. A broken tool is left out and reported."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ontology_tools.backends.values import Node
from ontology_tools.catalog.config import Fault, read_items, read_names
from ontology_tools.catalog.definition import PARAMETER_KEYS, TOOL_KEYS, tool_from_config
from ontology_tools.catalog.links import LINKS
from ontology_tools.catalog.schema import NO_DATA, Schema
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.catalog.tool import Derived, Tool
from ontology_tools.store import vocabulary as v
from ontology_tools.store.codec import to_config
from ontology_tools.store.examples import learned_examples
from ontology_tools.store.stored import Attachment, StoredCatalog, in_order, name_of, value_of

UNNAMED = "(unnamed)"


def read_tools(
    stored: StoredCatalog, sample: Schema = NO_DATA, only: set[str] | None = None
) -> Iterator[Tool | Finding]:
    """In order of name. A Tool holds its declared edges, with the derived ones beside them in `derived`."""
    for name in sorted(stored.tools if only is None else only & stored.tools.keys()):
        shared = [each for node in stored.stand_ins.get(name, ()) for each in stored.attachments.get(node.id, ())]
        warnings: list[str] = []
        try:
            twins = [
                _read_tool(node, stored.attachments.get(node.id, []) + shared, sample, warnings)
                for node in stored.tools[name]
            ]
            yield twins[0] if len(twins) == 1 else _merged(twins)
        except Fault as fault:
            yield Finding(name or UNNAMED, "error", str(fault))
        yield from (Finding(name, "warning", warning) for warning in dict.fromkeys(warnings))


def _read_tool(node: Node, attached: list[Attachment], sample: Schema, warnings: list[str]) -> Tool:
    config = to_config(node, TOOL_KEYS)
    if v.LEARNED in node.properties:
        config["examples"] = list(
            dict.fromkeys([*map(str, read_items(config.get("examples", []))), *learned_examples(node)])
        )
    links: dict[str, list[Any]] = {}
    derived = []
    for attachment in in_order(attached):
        key, edge, far = attachment
        label, name = v.LABEL_OF_KEY[key], name_of(far)
        if label not in far.labels or not name.strip() or (label != "Tool" and attachment.is_backwards):
            wrong = f"joins it to a node that is not a {label} with a name"
            problem = f"Its {edge.type} edge {'points the wrong way' if attachment.is_backwards else wrong}"
            if key == "parameters":
                raise Fault(f"{problem}. Mend that, or delete the edge.")
            if key == "roles":  # someone meant to restrict it
                config["restricted"] = True
            warnings.append(f"{problem}, so {'it grants nothing' if key == 'roles' else 'it is ignored'}.")
        elif key == "parameters":
            declaration = to_config(far, PARAMETER_KEYS)
            if declaration not in links.setdefault(key, []):
                links[key].append(declaration)
        elif attachment.is_derived:
            is_guess = value_of(edge, "confidence") == "AMBIGUOUS"
            reason = str(value_of(edge, "reason") or "")
            derived.append(Derived(key, name, "AMBIGUOUS" if is_guess else "INFERRED", reason))
        else:
            links.setdefault(key, []).append(name)
    for key in links.keys() & config.keys():
        links[key] += _also_as_property(key, config[key])
    origin = node.properties.get(v.ORIGIN)
    return tool_from_config(config | links, origin=origin and str(origin), derived=tuple(derived), sample=sample)


def _also_as_property(key: str, value: object) -> tuple[str, ...]:
    if key == "parameters":
        raise Fault("It has both a `parameters` property and HAS_PARAMETER edges. Keep one of the two.")
    try:
        return read_names(value)
    except ValueError as error:
        raise Fault(f"`{key}` {error}") from None


def _merged(twins: list[Tool]) -> Tool:
    """Nodes of one name are one tool if they differ in nothing but edges other than roles."""
    links = [key for key in LINKS if key != "roles"]

    def essence(tool: Tool) -> Mapping[str, Any]:
        config = {key: value for key, value in tool.as_config().items() if key not in links}
        return config | {"roles": set(tool.roles)}

    twins.sort(key=lambda tool: (tool.origin is None, tool.digest))
    first = essence(twins[0])
    for other in map(essence, twins[1:]):
        if differing := sorted(key for key in first.keys() | other.keys() if first.get(key) != other.get(key)):
            raise Fault(
                f"{len(twins)} Tool nodes have this name, and differ in {', '.join(differing)}. "
                "Rename or delete all but one."
            )
    pooled: dict[str, Any] = {
        key: tuple(dict.fromkeys(each for tool in twins for each in getattr(tool, key))) for key in (*links, "derived")
    }
    return replace(twins[0], **pooled)
