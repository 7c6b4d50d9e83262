"""Classes and tools in RDF: Turtle, RDF/XML and JSON-LD. docs/rdf.md gives the vocabulary."""

# rdf_graph comes first, as it is what names the extra when rdflib is missing.
from ontology_tools.formats.rdf_graph import local_name, parse_rdf  # isort: split

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import count
from typing import Any
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from ontology_tools.catalog.definition import TOOL_KEYS
from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import DefinitionError, did_you_mean
from ontology_tools.formats.document import Declaration, Document, FileFault
from ontology_tools.formats.rdf_terms import classes_in, description_of, in_one_language, is_deprecated, parents_of

TOOL = Namespace("http://neo4j.com/vocs/Tool/")
OURS = Namespace("urn:ontology-tools:vocabulary#")
_INSTANCES = {label: Namespace(f"urn:ontology-tools:{label.lower()}#") for label in ("Tool", "Class", "Role")}
_THEIR_KEYS = {"name": "name", "description": "description", "cypher_query": "query", "for_class": "forClass"}
_PROPERTY_OF_KEY = {key: TOOL[_THEIR_KEYS[key]] if key in _THEIR_KEYS else OURS[key] for key in TOOL_KEYS}
_KEY_OF_PROPERTY: dict[Node, str] = {predicate: key for key, predicate in _PROPERTY_OF_KEY.items()}
_JSON_TEXT = ("parameters", "tests", "request")
_PROTECTIONS = ("roles", "role", "restricted", "parameters", "bind", "timeout", "max_rows")
_NO_CLASSES = {OWL.Thing, OWL.Nothing, RDFS.Resource, TOOL.ToolDefinition, OURS.Role}
_SYNTAXES = {".ttl": "turtle", ".rdf": "xml", ".owl": "xml", ".jsonld": "json-ld"}
_NAME_IN_TEXT = re.compile(r"""name[\s"'>:]++([\w-]++)|\n""")
_NAMES_SHOWN = 5


def read(text: str, *, suffix: str) -> Document:
    graph, document = parse_rdf(text, suffix), Document()
    tool_types = set(_with_subclasses(graph, TOOL.ToolDefinition))
    individuals = {each for kind in tool_types for each in graph.subjects(RDF.type, kind)}
    lines = _lines_of_names(text) if individuals else {}
    for individual in individuals:
        _add_tool(document, graph, individual, lines)
    for stray in set(graph.subjects(TOOL.query)) - individuals:
        problem = f"{_shown(stray)} has a query but is no tool. Give it the type <{TOOL.ToolDefinition}>."
        document.faults.append(FileFault(1, problem))
    document.tools.sort(key=lambda each: (each[0], each[1].name))
    document.faults.sort(key=lambda each: (each.line, each.problem))

    _declare_classes(document, graph, _NO_CLASSES | tool_types)
    for role in sorted(graph.subjects(RDF.type, OURS.Role), key=str):
        parents = sorted(_text(each) for each in graph.objects(role, OURS.inherits) if not isinstance(each, BNode))
        document.declared["Role", local_name(role)] = Declaration(tuple(parents), description_of(graph, role))
    document.notes += _left_out(graph, document)
    return document


def _with_subclasses(graph: Graph, root: Node) -> Iterator[Node]:
    found, seen = [root], {root}
    for each in found:
        yield each
        fresh = set(graph.subjects(RDFS.subClassOf, each)) - seen
        found += fresh
        seen |= fresh


def _lines_of_names(text: str) -> dict[str, int]:
    """rdflib keeps no positions, so a tool is placed where its name is given."""
    lines, line = dict[str, int](), 1
    for match in _NAME_IN_TEXT.finditer(text):
        line += match[0].count("\n")
        lines.setdefault(match[1] or "", line)
    return lines


def _add_tool(document: Document, graph: Graph, individual: Node, lines: dict[str, int]) -> None:
    name = min(map(str, graph.objects(individual, TOOL.name)), default="")
    line = lines.get(name, 1) if name else 1
    try:
        if not name:
            raise ValueError(f"It needs a <{TOOL.name}>.")
        config: dict[str, Any] = {"deprecated": True} if is_deprecated(graph, individual) else {}
        for predicate in sorted(set(graph.predicates(individual)), key=str):
            if key := _key(predicate):
                config[key] = _value(graph, key, list(graph.objects(individual, predicate)))
    except ValueError as error:
        document.faults.append(FileFault(line, f"Tool {repr(name[:80]) if name else _shown(individual)}: {error}"))
    else:
        document.add_tool(config, lambda path: line)


def _key(predicate: Node) -> str | None:
    """Other vocabularies may say what they like of a tool, unless they seem to be meant to protect it."""
    if predicate in _KEY_OF_PROPERTY:
        return _KEY_OF_PROPERTY[predicate]
    name = local_name(predicate)
    if name in _PROPERTY_OF_KEY and (name in _PROTECTIONS or str(predicate).startswith((TOOL, OURS))):
        raise ValueError(f"<{predicate}> would be ignored. Write <{_PROPERTY_OF_KEY[name]}>.")
    if name.lower() in _PROTECTIONS or str(predicate).startswith((TOOL, OURS)):
        hint = did_you_mean(name, map(local_name, _KEY_OF_PROPERTY))
        raise ValueError(f"<{predicate}> is no property of a tool.{hint or ' Remove it, or use another namespace.'}")
    return None


def _value(graph: Graph, key: str, terms: list[Node]) -> Any:
    """Several values make a list in order of name. An RDF list keeps its own order."""
    if key == "description":
        terms = in_one_language(terms)
    values: list[str] = []
    is_list = len(terms) > 1
    for term in sorted(terms, key=str):
        if term == RDF.nil or (term, RDF.first, None) in graph:
            values += map(_text, graph.items(term))
            is_list = True
        else:
            values.append(_text(term))
    if len(terms) > 1 and key in ("name", "description", "cypher_query", *_JSON_TEXT):
        raise ValueError(f"It has {len(terms)} values for `{local_name(_PROPERTY_OF_KEY[key])}`. Keep one.")
    return values if is_list else values[0]


def _text(term: Node) -> str:
    if isinstance(term, BNode):
        raise ValueError("A value is a blank node. Give text or an IRI; `parameters` and `tests` are JSON text.")
    return str(term) if isinstance(term, Literal) else local_name(term)


def _declare_classes(document: Document, graph: Graph, ignored: set[Node]) -> None:
    def named(terms: Iterable[Node]) -> list[Node]:
        return sorted({each for each in terms if isinstance(each, URIRef) and each not in ignored}, key=str)

    by_name: dict[str, list[Node]] = defaultdict(list)
    for each in named(classes_in(graph)):
        by_name[local_name(each)].append(each)
    for name, classes in sorted(by_name.items()):
        try:
            parents = {local_name(parent) for each in classes for parent in named(parents_of(graph, each))} - {name}
        except ValueError as error:
            document.faults.append(FileFault(1, f"Class '{name}': {error}."))
            continue
        if not all(each.strip() and each.isprintable() for each in (name, *parents)):
            document.faults.append(FileFault(1, f"{_shown(classes[0])} or a parent has no name. End its IRI in one."))
        description = next(filter(None, (description_of(graph, each) for each in classes)), "")
        document.declared["Class", name] = Declaration(tuple(sorted(parents)), description)
    if merged := [name for name, classes in by_name.items() if len(classes) > 1]:
        document.notes.append(f"Classes of one name in different namespaces became one: {_some(merged)}.")
    _drop_retired(document, {name for name, terms in by_name.items() if all(is_deprecated(graph, t) for t in terms)})


def _drop_retired(document: Document, deprecated: set[str]) -> None:
    """A deprecated class stays only while a live class descends from it, or a tool of the file is about it."""
    parents = {name: each.parents for (label, name), each in document.declared.items() if label == "Class"}
    used = [*(parents.keys() - deprecated), *(name for _, tool in document.tools for name in tool.for_class)]
    retired = deprecated.difference(lineage(used, parents))
    for name in retired:
        document.declared.pop(("Class", name), None)
    if retired:
        document.notes.append(f"Left out as deprecated: {_some(list(retired))}.")


def _left_out(graph: Graph, document: Document) -> Iterator[str]:
    if imports := list(map(_shown, graph.objects(None, OWL.imports))):
        yield f"It imports {_some(imports)}, which is never fetched. Load a copy too, if you want its classes."
    kinds = set(graph.objects(None, RDF.type)) - {TOOL.ToolDefinition}
    if alike := [_shown(kind) for kind in kinds if local_name(kind).lower() == "tooldefinition"]:
        yield f"Individuals of {_some(alike)} are not tools. A tool has the type <{TOOL.ToolDefinition}>."
    if not (document.tools or document.declared or document.faults or document.notes):
        yield "It holds no classes and no tools. Other RDF data is not loaded."


def _shown(term: Node) -> str:
    return "(a blank node)" if isinstance(term, BNode) else f"<{str(term)[:200]}>"


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(sorted(names)[:_NAMES_SHOWN]) + more


def write(document: Document, *, suffix: str) -> str:
    graph = Graph(store="SimpleMemory", bind_namespaces="core")  # this store keeps the order of its triples
    for prefix, namespace in {"tool": TOOL, "ot": OURS, "class": _INSTANCES["Class"]}.items():
        graph.bind(prefix, namespace)
    for (label, name), declaration in document.declared.items():
        subject, is_class = _iri(label, name), label == "Class"
        graph.add((subject, RDF.type, OWL.Class if is_class else OURS.Role))
        if declaration.description:
            graph.add((subject, RDFS.comment, Literal(declaration.description)))
        for parent in declaration.parents:
            graph.add((subject, RDFS.subClassOf if is_class else OURS.inherits, _iri(label, parent)))
    cells = (BNode(f"item{number}") for number in count())
    for _, tool in document.tools:
        for triple in _triples(tool, cells):
            graph.add(triple)
    text = _serialised(graph, _SYNTAXES[suffix])
    _refuse_loss(document, text, suffix)
    return text


def _iri(label: str, name: str) -> URIRef:
    return _INSTANCES[label][quote(name, safe="")]


def _triples(tool: Tool, cells: Iterator[BNode]) -> Iterator[tuple[Node, Node, Node]]:
    subject = _iri("Tool", tool.name)
    yield subject, RDF.type, TOOL.ToolDefinition
    for key, value in tool.as_config().items():
        values = [json.dumps(value, ensure_ascii=False)] if key in _JSON_TEXT else value
        terms = [_term(key, each) for each in (values if isinstance(values, list) else [values])]
        # Lone text that looks like a JSON list would be read as one.
        if len(terms) == 1 and not (isinstance(value, list) and key not in _JSON_TEXT and value[0][:1] == "["):
            yield subject, _PROPERTY_OF_KEY[key], terms[0]
            continue
        holder, predicate = (subject, _PROPERTY_OF_KEY[key])
        for term, cell in zip(terms, cells, strict=False):
            yield from ((holder, predicate, cell), (cell, RDF.first, term))
            holder, predicate = cell, RDF.rest  # type: ignore[assignment]
        yield holder, predicate, RDF.nil


def _term(key: str, value: object) -> Node:
    if key == "for_class":
        return _iri("Class", str(value))
    return Literal(Decimal(repr(value)) if isinstance(value, float) else value)  # rdflib rounds a double in Turtle


def _serialised(graph: Graph, syntax: str) -> str:
    """The same text for the same graph, where rdflib would follow the order of a set."""
    if syntax == "json-ld":
        context = {prefix: str(namespace) for prefix, namespace in graph.namespaces() if prefix != "xml"}
        content = json.loads(graph.serialize(format=syntax, context=context))
        content.get("@graph", []).sort(key=lambda each: each["@id"])
        return json.dumps(content, indent=2, ensure_ascii=False, sort_keys=True) + "\n"
    return graph.serialize(format=syntax)


def _refuse_loss(document: Document, text: str, suffix: str) -> None:
    """What we wrote must read back as it was. XML, for one, has no way to spell most control characters."""
    try:
        kept = {tool.name: tool for _, tool in read(text, suffix=suffix).tools}
    except FileFault as fault:
        raise DefinitionError(f"A {suffix} file cannot hold these tools. {fault.problem} Use .yaml or .json.") from None
    if lost := [tool.name for _, tool in document.tools if tool.name not in kept or kept[tool.name] != tool]:
        raise DefinitionError(f"A {suffix} file cannot hold all of {_some(lost)}. Use .yaml or .json.")
