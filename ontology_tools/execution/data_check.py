"""What a query asks for that the data does not have: such a query runs, and quietly finds nothing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from ontology_tools.backends.protocol import Backend, Bounds
from ontology_tools.catalog.coercion import shown
from ontology_tools.catalog.parameter_types import infer_parameters
from ontology_tools.catalog.schema import Schema
from ontology_tools.catalog.tool import Tool
from ontology_tools.data.sampling import sample_schema
from ontology_tools.errors import QueryError, did_you_mean
from ontology_tools.store.footprint import is_catalog_type
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.patterns import Hop, Patterns, inline_properties, patterns_in
from ontology_tools.syntax.tokens import quote_name
from ontology_tools.syntax.tree import CREATES, Clause, Expr, Query, Variable, everything_in

_PROBE = Bounds(timeout=10)
_FEW = 30
_NUMBERS = {"integer", "float"}


class DataCheck:
    """A sample suggests the remedy. That something is absent is confirmed on the whole graph."""

    def __init__(self, graph: Backend, queries: str) -> None:
        self._graph = graph
        self._labels, self._types = graph.names()
        self._sample: Schema = sample_schema(graph, queries.replace("``", "`").__contains__)
        self._exists = cache(self._probe)

    def problems(self, tool: Tool) -> list[str]:
        query = understand(tool.cypher_query or "")
        if query is None:
            return []
        patterns = patterns_in(query.clauses)
        needed = _what_is_read(patterns, _names_given(query))
        found = [*self._names(needed), *self._directions(needed, patterns), *self._properties(needed, patterns)]
        return list(dict.fromkeys([*found, *self._parameter_types(tool), *self._choices(tool, query, patterns)]))

    def _probe(self, pattern: str) -> bool:
        try:
            return bool(self._graph.run(f"MATCH {pattern} RETURN 1 AS one LIMIT 1", bounds=_PROBE).rows)
        except QueryError:
            return True  # we could not tell, so we claim nothing

    def _names(self, patterns: Patterns) -> Iterator[str]:
        for label in (label for node in patterns.nodes for label in node.names if label not in self._labels):
            yield f"No node has the label :{label}.{did_you_mean(label, self._labels)}"
        for name in (name for hop in patterns.hops for name in hop.edge.names if name not in self._types):
            yield f"No relationship has the type :{name}.{did_you_mean(name, self._types)}"

    def _directions(self, needed: Patterns, patterns: Patterns) -> Iterator[str]:
        for hop in needed.hops:
            ends = [patterns.labels[end.variable] for end in (hop.start, hop.end)]
            if not self._is_simple(hop, ends):
                continue
            start, end = (f"(:{quote_name(labels[0])})" if labels else "()" for labels in ends)
            edge = f"-[:{quote_name(hop.edge.names[0])}]->"
            if self._exists(start + edge + end):
                continue
            if not self._exists(end + edge + start):
                yield f"The data has no {start}{edge}{end}, in either direction."
            elif hop.edge.arrow:
                yield f"The data has no {start}{edge}{end}. It has the other direction: {end}{edge}{start}."

    def _is_simple(self, hop: Hop, ends: list[tuple[str, ...]]) -> bool:
        is_one_step = len(hop.edge.names) == 1 and not (hop.edge.length or hop.edge.labels.open_ended)
        is_known = all(len(labels) <= 1 and set(labels) <= set(self._labels) for labels in ends)
        return is_one_step and is_known and hop.edge.names[0] in self._types

    def _properties(self, needed: Patterns, patterns: Patterns) -> Iterator[str]:
        for use in needed.properties:
            if use.variable in patterns.types:
                names, sampled, form = patterns.types[use.variable], self._sample.types, "()-[x:{}]->()"
            else:
                names, sampled, form = patterns.labels.get(use.variable, ()), self._sample.labels, "(x:{})"
            if not names or any(name not in sampled or use.key in sampled[name] for name in names):
                continue
            holders = (f"{form.format(quote_name(name))} WHERE x.{quote_name(use.key)} IS NOT NULL" for name in names)
            if not any(map(self._exists, holders)):
                yield f"No :{names[0]} has the property `{use.key}`.{did_you_mean(use.key, sampled[names[0]])}"

    def _choices(self, tool: Tool, query: Query, patterns: Patterns) -> Iterator[str]:
        """Values of the data that an `enum` refuses, where its parameter is compared with that property."""
        enums = {each.name: each.enum for each in tool.declared if each.enum and each.type == "string"}
        for part in everything_in(query.clauses) if enums else ():
            match part:
                case Expr("=", (Expr(".", (Expr("variable", value=owner),), key), Expr("parameter", value=name))):
                    labels = patterns.labels.get(owner, ()) if name in enums else ()
                    for value in (value for label in labels for value in self._values(label, key)):
                        if value not in enums[name]:
                            yield f"The data has the `{key}` {shown(value)}, which the `enum` of ${name} refuses."

    def _values(self, label: str, key: str) -> list[object]:
        """None at all if there are many, as the `enum` is then meant to choose among them."""
        value = f"x.{quote_name(key)}"
        query = (
            f"MATCH (x:{quote_name(label)}) WHERE {value} IS NOT NULL RETURN DISTINCT {value} AS value LIMIT {_FEW + 1}"
        )
        with suppress(QueryError):
            values = [row["value"] for row in self._graph.run(query, bounds=_PROBE).rows]
            return sorted(values, key=str) if len(values) <= _FEW else []
        return []

    def _parameter_types(self, tool: Tool) -> Iterator[str]:
        used_as = infer_parameters(tool.cypher_query or "", self._sample)
        for declared in tool.declared:
            use = used_as.get(declared.name)
            if use and declared.type and not (use.guessed or declared.embed):
                kinds = {declared.type, use.type}
                is_converted = declared.type == "string" and f"{use.type}(${declared.name}" in (tool.cypher_query or "")
                if len(kinds) > 1 and kinds != _NUMBERS and not is_converted:
                    yield f"${declared.name} is declared as {declared.type}, but is used where {use.type} is expected."


def _what_is_read(patterns: Patterns, given: set[str]) -> Patterns:
    return Patterns(
        [node for node in patterns.nodes if given.isdisjoint(node.names)],
        [hop for hop in patterns.hops if given.isdisjoint(hop.edge.names)],
        [use for use in patterns.properties if use.key not in given],
    )


def _names_given(query: Query) -> set[str]:
    """The labels, types and properties that the query itself gives to the graph."""
    given: set[str] = set()
    for clause in everything_in(query.clauses):
        if isinstance(clause, Clause) and clause.kind in (*CREATES, "SET"):
            for expr in clause.walk():
                given.update(_names_written(expr))
    return given


def _names_written(expr: Expr) -> Iterable[str]:
    match expr:
        case Expr("node" | "edge", value=element):
            return [*element.names, *(key for key, _ in inline_properties(expr))]
        case Expr("labelling", value=labels):
            return list(labels.names)
        case Expr("assign", (Expr(".", value=key), _)):
            return [key]
        case Expr("update" | "overwrite", (_, Expr("map", value=keys) | Expr("projection", (_, Expr(value=keys))))):
            return list(keys)
    return []


def unlabelled(tool: Tool) -> Iterator[str]:
    """A node that neither a label nor a data relationship holds to the data."""
    query = None if tool.writes else understand(tool.cypher_query or "")
    if query is None:
        return
    patterns = patterns_in(query.clauses)
    # A node that comes from a list, a procedure or an index was not found by its pattern alone.
    held = {variable for variable, labels in patterns.labels.items() if labels or not variable.origin}
    held |= _found_by_index(query)
    for hop in patterns.hops:
        is_typed = hop.edge.names and not hop.edge.labels.open_ended and not any(map(is_catalog_type, hop.edge.names))
        ends = {hop.start.variable, hop.end.variable}
        if is_typed or (ends & held and not hop.edge.length):
            held |= ends
    if loose := next((variable for variable in patterns.labels if variable not in held), None):
        which = f"({loose.name})" if loose.name else "An unnamed node"
        yield f"{which} has no label, so it can match catalog nodes and reveal other tools. Give it a label."


def _found_by_index(query: Query) -> set[Variable]:
    options = [part for part in everything_in(query.clauses) if isinstance(part, Expr) and part.op == "option"]
    return {option.args[0].value for option in options if option.value == "SEARCH"}
