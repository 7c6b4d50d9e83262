"""Patterns, and the nodes and relationships that they bind."""

from collections.abc import Callable
from itertools import combinations, product

from ontology_tools.backends.embedded.dialect.building import (
    SEARCHES,
    Doubt,
    Program,
    free_in,
    guard,
    joined,
    refusal,
    text,
)
from ontology_tools.backends.embedded.dialect.rules.kit import (
    identity,
    is_matched,
    on,
    per_branch,
    per_clause,
    substitute,
)
from ontology_tools.syntax.tokens import quote_name
from ontology_tools.syntax.tree import (
    LOOPS,
    MATCHES,
    NO_LABELS,
    NO_PROPERTIES,
    TRUE,
    WRITES,
    Clause,
    Element,
    Expr,
    Item,
    Variable,
    literal,
)
from ontology_tools.syntax.types import BOOLEAN, COUNT, ENTITIES, Type

_BLIND_TO_PROPERTIES = {
    "=",
    "<>",
    ":",
    "IS NULL",
    "IS NOT NULL",
    "type()",
    "startnode()",
    "endnode()",
    "id()",
    "elementid()",
}


def may_share(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two lists of relationship types, or of labels, overlap. An empty one stands for all."""
    return not one or not other or not set(one).isdisjoint(other)


def _named(element: Element) -> Expr:
    variable: Variable = element.variable
    variable.name = variable.name or "_"
    return variable.use


@per_clause(*MATCHES)
def relationships_used_once(clause: Clause) -> None:
    """Across the commas of one MATCH, the engine lets a relationship stand in two places."""
    conditions = [clause.where]
    edges = [[edge.value for edge in chain.args[1::2]] for chain in clause.parts if len(chain.args) > 1]
    if sum(map(len, edges)) > 50:
        raise refusal("a MATCH with more than 50 relationships", "Split it into several.")
    for first, second in combinations(edges, 2):
        for one, other in product(first, second):
            if not may_share(one.names, other.names):
                continue
            if one.length or other.length:
                raise refusal(
                    "a variable-length relationship beside a comma and another that could match the same one",
                    "Write one chained pattern, or a separate MATCH for each if they may overlap.",
                )
            conditions.append(Expr("<>", (_named(one), _named(other)), None, BOOLEAN))
    clause.where = joined("AND", conditions)


@per_clause("MATCH")
def null_node_matches_nothing(clause: Clause) -> None:
    lone = [chain.args[0].value.variable for chain in clause.parts if len(chain.args) == 1]
    clause.where = joined("AND", [clause.where, *(Expr("IS NOT NULL", (v.use,)) for v in lone if v.type.nullable)])


def _test_afterwards(clause: Clause, loosen: Callable[[Expr, list[Expr]], Expr]) -> None:
    """`loosen` takes something out of each node or edge that is matched, and adds a condition in its place."""

    def in_search(expr: Expr) -> Expr | None:
        if expr.op not in SEARCHES:
            return None
        chain, *rest = (arg.replace(in_search) for arg in expr.args)
        conditions = rest[:1]
        chain = chain.over([loosen(element, conditions) for element in chain.args])
        return expr.over((chain, joined("AND", conditions), *rest[1:]))

    if clause.kind in MATCHES:
        conditions = [clause.where]
        clause.parts = [chain.over([loosen(element, conditions) for element in chain.args]) for chain in clause.parts]
        clause.where = joined("AND", conditions)
    if clause.kind != "CREATE":
        clause.replace(in_search)


@per_clause()
def several_types_over_a_length(clause: Clause) -> None:
    """`[:A|B*1..3]` fails."""

    def loosen(edge: Expr, conditions: list[Expr]) -> Expr:
        if not edge.value.length or len(edge.value.names) < 2:
            return edge
        types = Expr("list", tuple(map(literal, edge.value.names)))
        conditions.append(text("all(x IN {0} WHERE type(x) IN {1})", _named(edge.value), types))
        return Expr("edge", edge.args, edge.value._replace(labels=NO_LABELS))

    _test_afterwards(clause, loosen)


@per_clause(*MATCHES, "WITH", "UNWIND", "RETURN")
def backticks_in_names(clause: Clause) -> None:
    """The engine cannot read a doubled backtick, so such a name goes into a string."""

    def loosen(expr: Expr, conditions: list[Expr]) -> Expr:
        element, properties = expr.value, expr.args[0]
        if element.length or "`" not in "".join((*element.names, *properties.value)):
            return expr
        owner = _named(element)
        tests = (_has_name(owner, name) for name in element.names)
        conditions += tests if expr.op == "node" else [joined("OR", tests)]
        for key, value in zip(properties.value, properties.args, strict=True):
            conditions.append(Expr("=", (Expr(".", (owner,), key), value), None, BOOLEAN))
        return Expr(expr.op, (NO_PROPERTIES, TRUE), element._replace(labels=NO_LABELS))

    def by_string(expr: Expr) -> Expr | None:
        if expr.op == "." and "`" in expr.value:
            return text("{0}[{1}]", expr.args[0].replace(by_string), literal(expr.value), type=expr.type)
        if expr.op == ":" and "`" in "".join(expr.value.names):
            return joined("AND", (_has_name(expr.args[0], name) for name in expr.value.names))
        return None

    _test_afterwards(clause, loosen)
    clause.replace(by_string)


def _has_name(owner: Expr, name: str) -> Expr:
    return text("({0} IN labels({1}))" if owner.type.kind == "node" else "({0} = type({1}))", literal(name), owner)


def self_loops_over_a_length(program: Program) -> None:
    """Without a direction, a variable-length relationship follows each self-loop twice."""
    clauses = (clause for clause in program.clauses if clause.kind != "CREATE")
    edges = (expr.value for clause in clauses for expr in clause.walk() if expr.op == "edge")
    for names in dict.fromkeys(edge.names for edge in edges if edge.length and not edge.arrow):
        problem = refusal(
            "a variable-length relationship without a direction, in a graph where a node is linked to itself",
            "Give it a direction, or write out the hops.",
        )
        types = text(":" * bool(names) + "|".join(map(quote_name, names)).replace("{", "{{").replace("}", "}}"))
        program.guards.append(guard(Doubt(problem), "MATCH (x)-[{0}]->(x)", types))


def labels_along_a_path(program: Program) -> None:
    """The nodes of a variable-length path show only their first label."""
    found = [expr for clause in program.clauses if clause.kind != "CREATE" for expr in clause.walk()]
    asks = any(expr.op in ("labels()", ":") and not is_matched(expr.args[0]) for expr in found)
    if asks and any(is_long_path(expr) for expr in found):
        problem = refusal(
            "a test of labels along a variable-length path, in a graph where a node has several",
            "Return the nodes themselves, or write out the hops.",
        )
        program.guards.append(guard(Doubt(problem), "MATCH (x) WHERE size(labels(x)) > 1"))


def is_long_path(expr: Expr) -> bool:
    return expr.op == "chain" and bool(expr.value) and any(element.value.length for element in expr.args)


@per_clause("OPTIONAL MATCH")
def optional_match_sees_only_entities(clause: Clause) -> None:
    own = {element.value.variable for chain in clause.parts for element in chain.args} | {c.value for c in clause.parts}
    for variable in free_in(*clause.expressions()):
        if variable not in own and variable.type.kind not in ENTITIES:
            raise refusal(
                f"an OPTIONAL MATCH that reads {f'`{variable.name}`' if variable.name else 'a value'} "
                "from an earlier WITH or UNWIND",
                "Use MATCH, or a parameter; or test the value afterwards, in a CASE.",
            )


@per_clause("OPTIONAL MATCH")
def optional_match_sees_no_other_relationship(clause: Clause) -> None:
    """Of one that is not in its pattern, it knows the id, the type and the ends. The properties all seem null."""

    def without_safe_uses(expr: Expr) -> Expr | None:
        is_safe = expr.op in _BLIND_TO_PROPERTIES and all(arg.op == "variable" for arg in expr.args)
        return TRUE if is_safe else None

    own = {element.value.variable for element in clause.elements}
    for variable in free_in(*(expr.replace(without_safe_uses) for expr in clause.expressions())):
        if variable.type.kind == "edge" and variable not in own:
            raise refusal(
                f"an OPTIONAL MATCH that reads the relationship `{variable.name}`, which is not in its pattern",
                "Use MATCH; or test it afterwards, in a CASE.",
            )


@per_clause("MATCH")
def exists_with_other_nodes(clause: Clause) -> None:
    """The engine's own EXISTS sees nodes outside its pattern, but works only as a plain condition of a MATCH."""

    def native(condition: Expr) -> Expr:
        if condition.op == "AND":
            return condition.over(map(native, condition.args))
        outside = _outside(condition) if condition.op == "exists" else []
        if outside and all(is_matched(variable.use) for variable in outside) and not condition.args[1].has(SEARCHES):
            return text("EXISTS {{ MATCH {0} WHERE {1} RETURN 1 }}", *condition.args)
        return condition

    clause.where = native(clause.where)


def _outside(search: Expr) -> list[Variable]:
    inside = {element.value.variable for element in search.args[0].args}
    return [variable for variable in free_in(search) if variable not in inside]


@on(*SEARCHES)
def subqueries_as_comprehensions(search: Expr) -> Expr | None:
    chain, condition = search.args[:2]
    anchors = [node.value.variable for node in chain.args[::2] if node.value.bound]
    what = "a pattern in EXISTS { }, COUNT { }, a condition or a list"
    if len(chain.args) == 1 or not anchors:
        raise refusal(
            f"{what} unless it has a relationship and a node from outside", "Use OPTIONAL MATCH, then count()."
        )
    if outside := _outside(search):
        raise refusal(
            f"{what} that reads {f'`{outside[0].name}`' if outside[0].name else 'a value'}, which is not in it",
            "Use only the pattern's own variables and parameters, or use OPTIONAL MATCH and then count().",
        )
    if search.op == "matches":
        return None
    count = text("size({0})", Expr("matches", (chain, condition, literal(1))), type=COUNT)
    return count if search.op == "count" else text("({0} > 0)", count)


@per_branch
def entity_values_boxed(branch: list[Clause]) -> None:
    """A variable that gets a node from a list keeps only its id. Inside a map the node stays whole."""
    for index, clause in enumerate(branch):
        for expr, variable in clause.items if clause.kind != "RETURN" else ():
            if variable.type.kind in ENTITIES and expr != variable.use:
                box = Variable(variable.name, Type("map"))
                boxed = text("[x IN {0} | {{ot_: x}}]" if clause.kind == "UNWIND" else "{{ot_: {0}}}", expr)
                clause.items = [Item(boxed, box) if item.variable is variable else item for item in clause.items]
                substitute(branch[index:], variable, text("{0}.ot_", box.use, type=variable.type))


@per_branch
def entities_matched_again(branch: list[Clause]) -> None:
    """A node taken from a list or a map cannot stand in a pattern or be written to, until it is matched by its id."""
    index = 0
    while index < len(branch):
        clause = branch[index]
        for old in _unmatched(clause):
            if old.type.nullable and not (clause.kind == "MATCH" and old in _anchors(clause.parts)):
                raise refusal(
                    f"{clause.kind} on `{old.name}`, which was picked from a list or a CASE and may be null",
                    f"Put MATCH ({old.name}) before it, or use UNWIND, or ORDER BY with LIMIT 1.",
                )
            new = Variable(old.name, Type(old.type.kind, nullable=False), origin="MATCH")
            substitute(branch[index:], old, new.use)
            elements = [Expr(new.type.kind, (NO_PROPERTIES, TRUE), Element(new, arrow=">"))]
            if new.type.kind == "edge":
                ends = [Expr("node", (NO_PROPERTIES, TRUE), Element(Variable(""))) for _ in range(2)]
                elements = [ends[0], *elements, ends[1]]
            same = Expr("=", (new.use, old.use), None, BOOLEAN)
            branch.insert(index, Clause("MATCH", [Expr("chain", tuple(elements))], where=same))
            index += 1
        index += 1


def _anchors(exprs: list[Expr]) -> list[Variable]:
    return [e.value.variable for expr in exprs for e in expr.walk() if e.op in ENTITIES and e.value.bound]


def _unmatched(clause: Clause) -> list[Variable]:
    needed = _anchors(clause.expressions())
    if clause.kind in WRITES - {"CREATE", "MERGE"}:
        needed += free_in(*(part.args[0] if part.args else part for part in clause.parts))
    looping = {expr.args[1].value for expr in clause.walk() if expr.op in LOOPS} if needed else set()
    return [v for v in dict.fromkeys(needed) if v.type.kind in ENTITIES and not v.origin and v not in looping]


@on("=", "<>", "IN", "<", ">", "<=", ">=")
def entities_compared_by_id(expr: Expr) -> Expr | None:
    """A matched node never equals the same node in a list."""
    left, right = expr.args
    if left.op == right.op and left.op in ("id()", "elementid()") and expr.op in ("=", "<>"):
        left, right = left.args[0], right.args[0]
    if not (left.type.holds(*ENTITIES, "path") or right.type.holds(*ENTITIES, "path")):
        return None
    if "null" in (left.type.kind, right.type.kind):
        return literal(None) if expr.op != "IN" or right.type.kind == "null" else None
    if left.type.kind in ENTITIES and expr.op == "IN" and right.type.element.kind in (left.type.kind, "null"):
        if right.type.element.kind == "null":
            return None
        return text(f"({{0}} IN [x IN {{1}} | x['{left.type.kind}_uuid']])", identity(left), right)
    if left.type.kind == right.type.kind and left.type.kind in ENTITIES and expr.op in ("=", "<>"):
        return expr.over((left, right) if is_matched(left) and is_matched(right) else map(identity, (left, right)))
    raise refusal(f"{expr.op} between these nodes, relationships or paths", "Compare a property of each instead.")


@per_clause()
def entities_in_nested_loops(clause: Clause) -> None:
    """An inner loop never finds its node equal to that of an outer one."""
    for outer in (expr for expr in clause.walk() if expr.op in LOOPS and expr.args[1].type.kind in ENTITIES):
        inner_loops = [expr for expr in outer.walk() if expr is not outer and expr.op in LOOPS]
        bodies = [body for inner in inner_loops for body in inner.args[2:]]
        if any(_compares(body, outer.args[1]) for body in bodies):
            raise refusal("a comparison of nodes in a loop inside a loop", "Compare a property of each instead.")


def _compares(body: Expr, operand: Expr) -> bool:
    return any(expr.op in ("=", "<>", "IN") and operand in expr.args for expr in body.walk())


@per_clause()
def ids_refused(clause: Clause) -> None:
    if any(expr.op in ("id()", "elementid()") for expr in clause.walk()):
        raise refusal("id() or elementId()", "Use a property that identifies the node, or compare nodes: a <> b.")


@on(":")
def label_of_a_value(test: Expr) -> Expr | None:
    (owner,) = test.args
    return None if is_matched(owner) else joined("AND", (_has_name(owner, name) for name in test.value.names))
