"""Writes. The engine evaluates their values crudely, and the rest of a statement does not see all that they did."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ontology_tools.backends.embedded.dialect.building import Aside, Doubt, Program, free_in, guard, refusal, text
from ontology_tools.backends.embedded.dialect.rules.choices import ALIKE
from ontology_tools.backends.embedded.dialect.rules.kit import identity, is_integer, is_matched, per_branch, per_clause
from ontology_tools.backends.embedded.dialect.rules.matching import may_share
from ontology_tools.backends.embedded.escaping import escaped
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import NO_PROPERTIES, TRUE, WRITES, Clause, Element, Expr, Item, Labels, Variable
from ontology_tools.syntax.types import ENTITIES, TEMPORALS, Type

_EVERY_KEY, _LABELS = "", "(its labels)"
_TWO_STATEMENTS = "Do the reading before the writing, or use two statements."
_SIMPLE = {"literal", "argument", "variable", "list", "map", ".", *(f"{kind}()" for kind in TEMPORALS)}
_READERS = {
    **dict.fromkeys((".", "[]", "properties()", "keys()", "projection"), _EVERY_KEY),
    **dict.fromkeys((":", "labels()"), _LABELS),
}
_MOST_GUARDS = 20


def _changes(action: Expr) -> Iterator[tuple[Variable, str, Expr | None]]:
    """Whose property it changes, which, and to what."""
    if action.op in (".", "assign"):
        target = action if action.op == "." else action.args[0]
        yield _target(target.args[0]), target.value, None if action.op == "." else action.args[1]
    elif action.op == "labelling":
        yield _target(action.args[0]), _LABELS, None
    elif action.op == "update" and action.args[1].op == "map":
        for key, value in zip(action.args[1].value, action.args[1].args, strict=True):
            yield _target(action.args[0]), key, value
    elif action.op in ("update", "overwrite"):
        yield _target(action.args[0]), _EVERY_KEY, action.args[1]


def _changes_in(clause: Clause) -> list[tuple[Variable, str, Expr | None]]:
    return [change for action in clause.actions for change in _changes(action)]


def _reads_in(exprs: list[Expr]) -> Iterator[tuple[Variable, str]]:
    for expr in exprs:
        yield from _reads(expr)


def _target(expr: Expr) -> Variable:
    if expr.op != "variable":
        raise refusal("a write to the result of an expression", "Give it a name in a WITH first.")
    variable: Variable = expr.value
    return variable


def _reads(expr: Expr) -> Iterator[tuple[Variable, str]]:
    if expr.op == "case" and expr.value == ALIKE:
        return
    if expr.op in _READERS and expr.args[0].type.kind in ENTITIES and (expr.op != "projection" or expr.value):
        owner = expr.args[0]
        key = expr.value if expr.op == "." else _READERS[expr.op]
        yield owner.value if owner.op == "variable" else Variable("", owner.type), key
    elif expr.op in ENTITIES and not expr.value.bound and expr.value.variable.origin != "CREATE":
        yield from ((expr.value.variable, key) for key in expr.args[0].value)
    # What is assigned to is not read.
    for arg in expr.args[1:] if expr.op in ("assign", "update", "overwrite") else expr.args:
        yield from _reads(arg)


@per_branch
def on_match_reads_the_node(branch: list[Clause]) -> None:
    """ON MATCH SET sees the node's properties as null. If the MERGE comes first, the node can be looked up before."""
    clause = branch[0]
    if clause.kind != "MERGE" or len(clause.elements) > 1:
        return
    (node,) = clause.elements
    merged = node.value.variable
    if not any(variable is merged for variable, _ in _reads_in(clause.on_match)):
        return
    found, aside = Variable("found", Type("node"), merged.labels, "OPTIONAL MATCH"), Aside()

    def looked_up(value: Expr) -> Expr:
        if value.op == "map":
            return value.over(map(looked_up, value.args))
        return aside(value.replace({merged.use: found.use}.get)) if merged in free_in(value) else value

    clause.on_match = [action.over((action.args[0], *map(looked_up, action.args[1:]))) for action in clause.on_match]
    pattern = Expr("chain", (Expr("node", node.args, node.value._replace(variable=found)),))
    problem = refusal("ON MATCH SET that reads the node, when MERGE finds several", "Use a plain SET after the MERGE.")
    only_one = guard(Doubt(problem), "WITH count(*) AS n WHERE n > 1")
    branch[:0] = [Clause("OPTIONAL MATCH", [pattern]), only_one, Clause("WITH", items=aside.items)]


@per_clause("MERGE")
def merge_limits(clause: Clause) -> None:
    elements = clause.elements
    nodes = [element.value for element in elements[::2]]
    if len(nodes) > 2 or (len(nodes) == 2 and not all(node.bound for node in nodes)):
        raise refusal("a MERGE of a whole pattern", "MERGE each node, then each relationship between them.")
    merged = {element.value.variable for element in elements if not element.value.bound}
    for variable, _ in _reads_in(clause.actions):
        if variable in merged:
            raise refusal(
                f"ON CREATE SET or ON MATCH SET that reads `{variable.name}` itself",
                "Use a plain SET after the MERGE, such as SET n.count = coalesce(n.count, 0) + 1.",
            )
    if any(expr.value == ALIKE for action in clause.actions for expr in action.walk() if expr.op == "case"):
        raise refusal("ON CREATE or ON MATCH with += of rows that differ in their keys", "Use a plain SET, or =.")


@per_clause("MERGE")
def merge_points_right(clause: Clause) -> None:
    """The engine takes `MERGE (a)<-[:R]-(b)` for `MERGE (a)-[:R]->(b)`."""
    (chain,) = clause.parts
    if len(chain.args) != 3 or chain.args[1].value.arrow != "<":
        return
    if chain.value:
        raise refusal("a MERGE of a named path that points left", "Write it from its other end: p = (b)-[:R]->(a).")
    end, edge, start = chain.args
    clause.parts = [chain.over((start, Expr("edge", edge.args, edge.value._replace(arrow=">")), end))]


def merge_on_numbers(program: Program) -> None:
    """MERGE takes 30.0 for another value than 30, and would make a second node."""
    keys = {
        (node.value.names, key, value.type.kind): None
        for clause in program.branches[0]
        if clause.kind == "MERGE"
        for node in clause.elements[::2]
        for key, value in zip(node.args[0].value, node.args[0].args, strict=True)
        if value.type.kind in ("integer", "float")
    }
    for labels, key, kind in keys:
        other, remedy = ("a float", "Use toFloat().") if kind == "integer" else ("an integer", "Use toInteger().")
        problem = refusal(f"a MERGE on `{key}` with another type of number, when it is stored as {other}", remedy)
        node = Variable("node")
        stored = Expr(".", (node.use,), escaped("node", key))
        question = "MATCH {0} WHERE ({1} >= 0 OR {1} < 0) AND " + ("NOT {2}" if kind == "integer" else "{2}")
        pattern = Expr("node", (NO_PROPERTIES, TRUE), Element(node, Labels((labels,))))
        program.guards.append(guard(Doubt(problem), question, pattern, stored, is_integer(stored)))


@per_clause("SET", "MERGE")
def set_reads_its_own_result(clause: Clause) -> None:
    """Whether `SET n.a = 1, n.b = n.a` sees the old or the new value is not the same on both engines."""
    changed: set[tuple[Variable, str]] = set()
    for action in clause.parts if clause.kind == "SET" else clause.on_match:
        for variable, key in _reads(action):
            reads_a_changed_key = {(variable, key), (variable, _EVERY_KEY)} & changed
            reads_all_of_a_changed_one = key == _EVERY_KEY and any(owner is variable for owner, _ in changed)
            if reads_a_changed_key or reads_all_of_a_changed_one:
                raise refusal(
                    f"a SET that reads `{variable.name}.{key or '*'}` after changing it",
                    "Start a second SET to read the new value, or read the old one earlier.",
                )
        changed.update((variable, key) for variable, key, _ in _changes(action))


@per_branch
def patterns_after_writes(branch: list[Clause]) -> None:
    """A pattern is matched against the graph as it was before the statement. Only MERGE sees what was created."""
    made: dict[str, set[tuple[str, ...]]] = {"node": set(), "edge": set()}
    deleted: dict[str, set[tuple[str, ...]]] = {"node": set(), "edge": set()}
    relabelled: set[str] = set()
    for clause in branch:
        is_reading = clause.kind not in ("CREATE", "MERGE")
        has_written = any((*made.values(), *deleted.values(), relabelled))
        chains = [expr for expr in clause.walk() if expr.op == "chain"] if has_written else []
        own = set(map(id, clause.parts))
        for chain in chains:
            is_own = id(chain) in own
            if (is_reading or not is_own) and (_meets(chain, made, whole=True) or _meets(chain, deleted, whole=False)):
                raise refusal("a pattern that could match what the same statement has written", _TWO_STATEMENTS)
            if any(not relabelled.isdisjoint(e.value.names) for e in chain.args[::2]) and clause.kind != "CREATE":
                raise refusal("a pattern with a label that the same statement has changed", _TWO_STATEMENTS)
        for element in () if is_reading else clause.elements:
            if not element.value.bound:
                made[element.op].add(element.value.names)
        for part in clause.parts if clause.kind == "DELETE" else ():
            if part.type.kind != "edge":
                deleted["node"].add(part.value.labels if is_matched(part) else ())
            if part.type.kind != "node" or clause.detach:
                deleted["edge"].add(part.value.labels if is_matched(part) and part.type.kind == "edge" else ())
        relabelled.update(*(action.value.names for action in clause.actions if action.op == "labelling"))


def _meets(chain: Expr, written: dict[str, set[tuple[str, ...]]], *, whole: bool) -> bool:
    """`whole` says that the labels are all that the written nodes have."""
    if len(chain.args) > 1:  # a new node can only be reached over a new relationship
        return any(may_share(edge.value.names, types) for edge in chain.args[1::2] for types in written["edge"])
    node = chain.args[0].value
    if node.bound:
        return False
    return any(set(node.names) <= set(labels) if whole else True for labels in written["node"])


@per_branch
def properties_after_writes(branch: list[Clause]) -> None:
    """A change shows only through the same variable in the same row. Guards ask whether another could meet it."""
    if not any(clause.actions for clause in branch):
        return
    changed: dict[str, dict[Variable, bool]] = defaultdict(dict)
    """By key and owner: whether the new value may differ from row to row."""
    alike: Counter[object] = Counter()
    result: list[Clause] = []
    doubts: set[frozenset[object]] = set()
    sources = [clause for clause in branch if clause.kind in ("MATCH", "OPTIONAL MATCH", "UNWIND")]
    rows_repeat = len(sources) > 1 or any(len(clause.elements) != 1 for clause in sources)
    rows_repeat |= bool(sources) and any(clause.kind == "MERGE" for clause in branch)
    for clause in branch:
        for variable, key, value in _changes_in(clause):
            is_for_some_rows = clause.kind == "MERGE" and rows_repeat  # ON CREATE and ON MATCH
            varies = changed[key].get(variable, False) or is_for_some_rows or bool(value and free_in(value))
            alike[key, variable.origin, variable.labels] += variable not in changed[key]
            # In a long script, two of a kind raise every doubt that the others would.
            if varies or variable.origin not in WRITES or alike[key, variable.origin, variable.labels] <= 2:
                changed[key][variable] = varies
        exprs = clause.expressions() if changed and clause.kind != "REMOVE" else []
        for reader, key in _reads_in(exprs):
            keys = [key] if key == _LABELS else [key, _EVERY_KEY] if key else list(changed)
            writers = [pair for each in keys for pair in changed.get(each, {}).items()]
            for writer, varies in writers:
                is_doubtful = (varies and rows_repeat) if writer is reader else _may_be_one(writer, reader)
                is_merging = "MERGE" in (writer.origin, reader.origin) and not may_share(writer.labels, reader.labels)
                doubt = frozenset((writer.labels, reader.labels) if is_merging else (writer, reader))
                if is_doubtful and doubt not in doubts:
                    doubts.add(doubt)
                    result += _question(result, clause, writer, reader, key)
        if len(doubts) > _MOST_GUARDS:
            raise refusal("a statement that reads so much of what it writes", _TWO_STATEMENTS)
        result.append(clause)
    branch[:] = result


def _may_be_one(one: Variable, other: Variable) -> bool:
    if one.type.kind != other.type.kind or "CREATE" in (one.origin, other.origin):
        return False
    return one.type.kind == "node" or may_share(one.labels, other.labels)


def _question(before: list[Clause], clause: Clause, writer: Variable, reader: Variable, key: str) -> list[Clause]:
    """A guard for `clause`, which reads through `reader` what was changed through `writer`."""
    subject = f"`{reader.name or 'a node'}.{key or '*'}`"
    if any(element.value.variable is writer for element in clause.elements):
        return []  # ON CREATE and ON MATCH come after the pattern's own reading
    if writer is reader:
        problem = refusal(
            f"a statement that changes and reads {subject} when several rows hold the same `{reader.name}`",
            "Bring it down to one row each first, such as: WITH n, sum(row.amount) AS total.",
        )
        return [guard(Doubt(problem), "WITH {0} AS x, count(*) AS n WHERE n > 1 AND x IS NOT NULL", reader.use)]
    problem = refusal(
        f"a statement that reads {subject} after changing it through `{writer.name}`, which may be the same one",
        _TWO_STATEMENTS,
    )
    if not all("MATCH" in v.origin and _is_in_scope(v, before) for v in (writer, reader)):
        if may_share(writer.labels, reader.labels):
            raise problem
        both = Element(Variable(""), Labels(((*writer.labels, *reader.labels),)))
        return [guard(Doubt(problem), "MATCH {0}", Expr("node", (NO_PROPERTIES, TRUE), both))]
    return [_if_they_meet(writer, reader, problem)]


def _if_they_meet(one: Variable, other: Variable, problem: QueryError) -> Clause:
    """A guard against a node or relationship that both hold, in whichever rows."""
    question = (
        "WITH {0} AS a, {1} AS b UNWIND [0, 1] AS side WITH CASE WHEN side = 0 THEN a ELSE b END AS x, "
        "count(DISTINCT side) AS n WHERE n > 1 AND x IS NOT NULL"
    )
    return guard(Doubt(problem), question, identity(one.use), identity(other.use))


def _is_in_scope(variable: Variable, before: list[Clause]) -> bool:
    for clause in reversed(before):
        if any(element.value.variable is variable for element in clause.elements):
            return True
        if clause.kind == "WITH" and not clause.star:
            return any(item.variable is variable for item in clause.items)
    return False


@per_branch
def label_moved_to_itself(branch: list[Clause]) -> None:
    """After `REMOVE a:L`, the engine skips `SET b:L` if `b` is `a`, and likewise the other way round."""
    earlier: dict[tuple[str, str], list[Variable]] = defaultdict(list)
    result: list[Clause] = []
    for clause in branch:
        opposite = "SET" if clause.kind == "REMOVE" else "REMOVE"
        for action in (action for action in clause.parts if action.op == "labelling"):
            node = _target(action.args[0])
            for label in action.value.names:
                problem = refusal(f"a SET and a REMOVE of :{label} on what is the same node", "Use two statements.")
                for other in earlier[opposite, label]:
                    if other is not node and all(
                        "MATCH" in v.origin and _is_in_scope(v, result) for v in (other, node)
                    ):
                        result.append(_if_they_meet(other, node, problem))
                earlier[clause.kind, label].append(node)
        result.append(clause)
    branch[:] = result


@per_branch
def keys_after_writes(branch: list[Clause]) -> None:
    """A node that MERGE found, or a MATCH after a write, knows only the properties that the statement names."""
    partial: set[Variable] = set()
    has_written = False
    for clause in branch:
        if clause.kind == "MERGE" or (has_written and "MATCH" in clause.kind):
            partial.update(element.value.variable for element in clause.elements if not element.value.bound)
        has_written |= clause.kind in WRITES
        for expr in clause.walk() if partial else ():
            whole = expr.args[-1] if expr.op in ("keys()", "properties()", "update", "overwrite") else None
            whole = expr.args[0] if expr.op == "[]" or (expr.op == "projection" and expr.value) else whole
            if whole and whole.op == "variable" and whole.value in partial:
                raise refusal(
                    f"the use of all the properties of `{whole.value.name}` after a MERGE or another write",
                    "Name the properties, or return the node itself.",
                )


@per_branch
def set_on_null(branch: list[Clause]) -> None:
    """After a SET on a node that OPTIONAL MATCH did not find, the engine reads the new value from it."""
    targets: set[Variable] = set()

    def change(expr: Expr) -> Expr | None:
        if expr.op == "assign":
            return expr.over((expr.args[0], expr.args[1].replace(change)))
        if expr.op in (".", ":") and expr.args[0].op == "variable" and expr.args[0].value in targets:
            return text("(CASE WHEN {0} IS NOT NULL THEN {1} END)", expr.args[0], expr, type=expr.type)
        return None

    for clause in branch:
        if targets and clause.kind != "REMOVE":
            clause.replace(change)
        targets.update(variable for variable, _, _ in _changes_in(clause) if variable.type.nullable)


@per_branch
def values_before_the_write(branch: list[Clause]) -> None:
    """Inside a write the engine knows neither coalesce() nor 1.5 + 1, so values are worked out in a WITH."""
    result: list[Clause] = []
    has_written = has_matched_since = False
    for clause in branch:
        # What was matched after a write does not survive a WITH.
        if clause.kind in ("CREATE", "MERGE", "SET") and not has_matched_since:
            result += _values_aside(clause)
        result.append(clause)
        has_matched_since |= has_written and "MATCH" in clause.kind
        has_written |= clause.kind in WRITES
    branch[:] = result


def _values_aside(clause: Clause) -> list[Clause]:
    aside = Aside()
    own = {element.value.variable for element in clause.elements if not element.value.bound}

    def change(expr: Expr) -> Expr | None:
        if expr.op in ("chain", "node", "edge", "assign", "update", "overwrite", "labelling", "map"):
            return None
        is_simple = all(part.op in _SIMPLE for part in expr.walk())
        return expr if is_simple or not own.isdisjoint(free_in(expr)) else aside(expr)

    clause.replace(change)
    return aside.clauses()


def as_reading(clauses: list[Clause]) -> list[Clause]:
    """The same rows without the writes. What is made or merged becomes a map that tells it from the others."""
    reading = []
    for clause in clauses:
        if clause.kind in ("CREATE", "MERGE"):
            made = [element for element in clause.elements if not element.value.bound and element.value.variable.name]
            items = [Item(_stand_in(element, clause), element.value.variable) for element in made]
            reading += [Clause("WITH", items=items, star=True)] if items else []
        elif clause.kind not in (*WRITES, "GUARD"):
            reading.append(clause)
    return reading


def _stand_in(element: Expr, clause: Clause) -> Expr:
    if clause.kind == "CREATE":
        return text("{{ot_: rand()}}")
    ends = [node.value.variable.use for node in clause.elements[::2]] if element.op == "edge" else []
    known = [identity(end) if "MATCH" in end.value.origin else end for end in ends]
    keys = (*element.args[0].value, *(f"ot_{number}" for number in range(len(known) + 1)))
    return Expr("map", (*element.args[0].args, *known, text("0")), keys)
