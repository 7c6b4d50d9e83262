"""Proving from its text that a write cannot touch the catalog, or any edge of it.

Every node of the catalog has one of its labels. Every edge of it has one of its types, and at least one end on such a
node: the other end may be data. So a write is harmless if it gives no node such a label, if each node that it changes
has some other label, and if each edge that it makes or changes has another type or lies between two such nodes.
"""

from functools import lru_cache

from ontology_tools.store import vocabulary as v
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.effects import effects_of
from ontology_tools.syntax.patterns import Hop, Patterns, patterns_in
from ontology_tools.syntax.tree import CREATES, Clause, Expr, Labels, Variable, everything_in


class _NoProofError(Exception):
    pass


@lru_cache(maxsize=1024)
def labels_reached(query: str) -> frozenset[str] | None:
    """Labels such that the write is harmless unless a node has one of them beside one of the catalog's.

    Empty if it only adds what cannot be the catalog's. None if there is no proof.
    """
    tree, effects = understand(query), effects_of(query)
    if tree is None or effects.external or effects.schema or effects.commits_in_parts:
        return None
    proof = _Proof(patterns_in(tree.clauses))
    try:
        for part in everything_in(tree.clauses):
            if isinstance(part, Clause):
                proof.cover(part)
            elif part.op == "procedure":
                return None
    except _NoProofError:
        return None
    return frozenset(proof.labels)


class _Proof:
    """Only the pattern that declares a variable counts. A later one may be optional, or stand in a condition."""

    def __init__(self, patterns: Patterns) -> None:
        self._nodes = {node.variable: node for node in patterns.nodes if not node.bound}
        self._hops = {hop.edge.variable: hop for hop in patterns.hops if not hop.edge.bound}
        self.labels: set[str] = set()

    def cover(self, clause: Clause) -> None:
        if clause.kind in CREATES:
            self._created(patterns_in(clause.parts))
        if clause.detach:  # a stray edge from data to a tool is the catalog's, and may be all that closes that tool
            raise _NoProofError
        if clause.kind == "DELETE":
            for target in clause.parts:
                self._changed(target)
        for action in clause.actions:
            self._acted(action)

    def _created(self, patterns: Patterns) -> None:
        for node in patterns.nodes:
            _need_other_than(v.LABELS, node.labels)
        for hop in patterns.hops:
            self._data_edge(hop)

    def _acted(self, action: Expr) -> None:
        """An item of SET or REMOVE. Whatever its key, a property of data is not the catalog's."""
        if action.op == "labelling":
            _need_other_than(v.LABELS, action.value)
        target = action.args[0] if action.op == "assign" else action
        if target.op not in (".", "[]", "labelling", "update", "overwrite"):
            raise _NoProofError
        self._changed(target.args[0])

    def _changed(self, target: Expr) -> None:
        if target.op != "variable":
            raise _NoProofError
        if target.value in self._hops:
            self._data_edge(self._hops[target.value])
        else:
            self._data_node(target.value)

    def _data_edge(self, hop: Hop) -> None:
        if hop.edge.names and _is_other_than(v.TYPES, hop.edge.labels):
            return
        if hop.edge.length:  # it passes nodes that no pattern describes
            raise _NoProofError
        self._data_node(hop.start.variable)
        self._data_node(hop.end.variable)

    def _data_node(self, variable: Variable) -> None:
        node = self._nodes.get(variable)
        if node is None or not node.names:
            raise _NoProofError
        _need_other_than(v.LABELS, node.labels)
        if variable.origin not in ("CREATE", "INSERT"):
            self.labels.update(all_of[0] for all_of in node.labels.choices)


def _is_other_than(ours: frozenset[str], labels: Labels) -> bool:
    return not labels.open_ended and ours.isdisjoint(labels.names)


def _need_other_than(ours: frozenset[str], labels: Labels) -> None:
    if not _is_other_than(ours, labels):
        raise _NoProofError
