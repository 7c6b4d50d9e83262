"""The ontology against itself, the data and the tools."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ontology_tools.asking.expressions import Expressions
from ontology_tools.asking.grouping import plan
from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.members import class_named
from ontology_tools.asking.request import AskError, parse_request, within
from ontology_tools.asking.resolving import resolve
from ontology_tools.asking.terms import NULL, NodeAt, Term
from ontology_tools.asking.visible import VisibleData
from ontology_tools.catalog.access import may_call, roles_named, sight_of
from ontology_tools.catalog.builtins import REQUEST_COUNTS
from ontology_tools.catalog.ontology import ALL_OTHERS, ClassDefinition
from ontology_tools.catalog.sight import Sight
from ontology_tools.catalog.snapshot import Catalog, Finding
from ontology_tools.catalog.tool import DEFAULT_TIMEOUT, Tool
from ontology_tools.errors import did_you_mean
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.seeing import match_target, owners_data
from ontology_tools.generation.ontology_gaps import gaps
from ontology_tools.language.english import listed
from ontology_tools.store import CatalogStore
from ontology_tools.store.ontology_nodes import stored_classes
from ontology_tools.store.stored import origin_of
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.patterns import Patterns, patterns_in
from ontology_tools.syntax.tree import Expr, Query, Variable


def class_findings(store: CatalogStore, catalog: Catalog) -> Iterator[Finding]:
    ontology = catalog.sight.ontology
    if not ontology:
        if any(tool.builtin in ("ask", "describe", "find") for tool in catalog.tools.values()):
            yield Finding(
                "(ontology)", "warning", "There is none, so `ask` has nothing to ask about. Run `generate --ask`."
            )
        return
    yield from (
        Finding(name, "error", f"The class is closed to all. {problem}") for name, problem in ontology.faults.items()
    )
    for name, twins in stored_classes(store.stored()).items():
        for each in (each for each in twins if each.has_drifted):
            problem = f"The class has drifted from {origin_of(each.node)} by a hand edit."
            yield Finding(name, "warning", f"{problem} Copy the edit there, or undo it with `load --replace`.")
    yield from (
        Finding(name, "error", problem) for name, problem in closings_in_vain(store, catalog.sight, ontology.classes)
    )
    data = owners_data(store, catalog.sight, DEFAULT_TIMEOUT)
    for name in catalog.sight.classes:
        yield from (Finding(name, "error", problem) for problem in _faulty_measures(data, name))
    for definition in ontology.guarded:
        yield from (Finding(definition.name, "warning", problem) for problem in _empty_scope(data, definition))
    yield from gaps(ontology, store.survey())


def closings_in_vain(store: CatalogStore, sight: Sight, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Rules on a label that the data lacks. And closed names that it lacks, where `*` would publish the one meant."""
    ontology = sight.ontology
    for name in names:
        if ontology.definition(name).has_rules:
            for label in owners_data(store, sight, DEFAULT_TIMEOUT).access.labels_meant(ontology.definition(name)):
                remedy = f"Mend its name or its `label` or, if that is right, give :{label} a class of its own."
                yield name, f"Its rules reach no node, and seem meant for :{label}. {remedy}"
        closed = [rule.name for rule in ontology.definition(name).properties if rule.closes and rule.name != ALL_OTHERS]
        family = (each for member in ontology.descendants(name) for each in ontology.ancestry(member))
        if not (
            closed and any(rule.name == ALL_OTHERS and not rule.closes for each in family for rule in each.properties)
        ):
            continue
        held = owners_data(store, sight, DEFAULT_TIMEOUT).access.all_properties(name)
        for absent in (each for each in closed if held and each not in held):
            remedy = "Mend the name or, if it is right, list the visible properties in place of `*`."
            yield name, f"It closes '{absent}', which its data does not have.{did_you_mean(absent, held)} {remedy}"


def _faulty_measures(data: VisibleData, name: str) -> Iterator[str]:
    root = NodeAt((), name)
    for measure in data.ontology.definition(name).measures:
        try:
            Expressions(data, Matcher(data), root).measure(root, measure.name)
        except AskError as error:
            yield f"Its measure '{measure.name}' is closed to all. {error}"


def _empty_scope(data: VisibleData, definition: ClassDefinition) -> Iterator[str]:
    followed = definition.scope and data.ontology.follow(definition.name, definition.scope.path)
    if followed:
        route, property = followed
        end = route[-1].target if route else definition.name
        held = data.access.all_properties(end)
        if property not in held:
            yield f"No {end} has '{property}', so its scope lets nothing through.{did_you_mean(property, held)}"


def tool_findings(pipeline: Pipeline, catalog: Catalog, tool: Tool) -> Iterator[Finding]:
    if tool.request or any(parameter.match for parameter in tool.declared):
        try:
            _compile(tool, owners_data(pipeline.store, catalog.sight, DEFAULT_TIMEOUT))
        except AskError as error:
            yield Finding(tool.name, "error", str(error))
    if tool.builtin == "read_cypher":
        yield from (Finding(tool.name, "warning", problem) for problem in _denied(catalog, tool))
    query = understand(tool.cypher_query) if tool.cypher_query and catalog.sight.ontology.guarded else None
    if query:
        yield from (Finding(tool.name, "warning", problem) for problem in _exposed(pipeline, catalog, tool, query))


def _compile(tool: Tool, data: VisibleData) -> None:
    for parameter in tool.declared:
        if parameter.match:
            with within(f"the `match` of ${parameter.name}"):
                class_named(data.sight, parameter.match.partition(".")[0])  # for its hint
                match_target(data, parameter.match)
    if tool.request:
        request = {key: value for key, value in tool.request.items() if key not in REQUEST_COUNTS}
        unknown: dict[str, Term | list[Term]] = {parameter.name: NULL for parameter in tool.parameters}
        plan(resolve(parse_request(request), data, Matcher(data), unknown), data)


def _denied(catalog: Catalog, tool: Tool) -> Iterator[str]:
    for role in tool.roles:
        scoped = [each.name for each in sight_of(catalog, role).scoped]
        if scoped:
            yield f"The role {role} does not get it, as it is not under `except` in the scope of {listed(scoped)}."


def _exposed(pipeline: Pipeline, catalog: Catalog, tool: Tool, query: Query) -> Iterator[str]:
    """What a Cypher tool reads, and the ontology keeps from some who may call it."""
    patterns = patterns_in(query.clauses)
    is_bound = any(parameter.bind for parameter in pipeline.parameters(tool))
    whole, exposed = _used_whole(query), dict[str, list[str]]()
    ruled_out = _ruled_out(query)

    def reading(name: str) -> set[Variable]:
        labels = set(catalog.sight.ontology.labels(name))
        return {each for each in _variables(catalog, patterns, name) if not (labels and labels <= ruled_out[each])}

    for role in sorted({"", *roles_named(catalog), *catalog.role_parents}):
        sight = sight_of(catalog, role)
        if not may_call(tool, sight, pipeline.policy.require_roles):
            continue
        found = [each.name for each in sight.barred if reading(each.name)]
        found += [f"all of {each.name}" for each in sight.scoped if not is_bound and reading(each.name)]
        for each, property in sight.closed:
            variables = reading(each.name)
            read = {use.key for use in patterns.properties if use.variable in variables}
            if variables & whole or any(each in sight.closers(key) and property in (key, ALL_OTHERS) for key in read):
                found.append(f"{each.name}.{property}")
        for what in found:
            exposed.setdefault(what, []).append(role)
    for what, roles in exposed.items():
        who = "callers without a role" if "" in roles else listed(roles)
        yield f"It reads {what}, which the ontology keeps from {who}. Cypher tools do not follow the ontology's rules."


def _variables(catalog: Catalog, patterns: Patterns, name: str) -> set[Variable]:
    """Those that stand for this class: by a label, or as the end of one of its links."""
    ontology, family = catalog.sight.ontology, catalog.sight.ontology.descendants(name)
    labels = set(ontology.labels(name))
    types = {link.type for each, link in ontology.edge_classes.items() if each in family}
    found = {variable for variable, names in patterns.labels.items() if labels.intersection(names)}
    found |= {variable for variable, names in patterns.types.items() if types.intersection(names)}
    for hop in patterns.hops:
        for link in (link for link in ontology.links if link.type in hop.edge.names):
            ends = [(hop.start, link.start), (hop.end, link.end)]
            ends += [] if hop.edge.arrow else [(hop.start, link.end), (hop.end, link.start)]
            found |= {node.variable for node, end in ends if end in family and not patterns.labels[node.variable]}
    return found


def _ruled_out(query: Query) -> dict[Variable, set[str]]:
    """The labels that a variable cannot have, by `WHERE NOT n:Label` in a MATCH."""
    labels: dict[Variable, set[str]] = defaultdict(set)
    conditions = [clause.where for clause in query.clauses if clause.kind == "MATCH" and clause.where]
    for condition in conditions:
        match condition:
            case Expr("AND", parts):
                conditions += parts
            case Expr("NOT", [Expr(":", [Expr("variable", value=variable)], tested)]) if len(tested.names) == 1:
                labels[variable].update(() if tested.open_ended else tested.names)
    return labels


def _used_whole(query: Query) -> set[Variable]:
    """Variables that are returned with all their properties."""
    whole: set[Variable] = set()
    for clause in (clause for clause in query.clauses if clause.projects):
        waiting = [item.expr for item in clause.items if clause.kind == "RETURN" or item.expr.op != "variable"]
        for expr in waiting:
            if expr.op == "variable":
                whole.add(expr.value)
            elif expr.op == "projection" and not expr.value:
                waiting += expr.args[1:]
            elif expr.op not in (".", "count()", "labels()", "type()", ":", "IS NULL", "IS NOT NULL"):
                waiting += expr.args
    return whole
