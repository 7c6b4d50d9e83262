"""A link that is followed any number of times, on which every node on the way must be visible."""

from collections import defaultdict

from ontology_tools.asking.access import Access
from ontology_tools.asking.memory import Row
from ontology_tools.asking.request import AskError
from ontology_tools.asking.statement import Symbols, arrow, has_any, where
from ontology_tools.catalog.hierarchy import lineage
from ontology_tools.catalog.ontology import LinkStep
from ontology_tools.syntax.tokens import quote_name

_MOST_PAIRS = 200_000
_BETWEEN = "\x1f"


def repeated_step(access: Access, step: LinkStep, near: str, far: str, symbols: Symbols) -> str:
    """Its pattern and its conditions."""
    pattern = f"({near}){arrow(step.link.type, step.forward, repeated=True)}{access.node(step.target, far)}"
    if access.has_subqueries:
        way, each = symbols.variable("w"), symbols.variable()
        return f"{way} = {pattern} WHERE all({each} IN nodes({way}){where(_on_the_way(access, step, each, symbols))})"
    # The embedded engine cannot guard the nodes of a path, so where that matters we work out who reaches whom.
    conditions = list(map(str, access.node_guards(step.target, far, symbols)))
    if _steps(access, step, only_to_visible=False) != _steps(access, step, only_to_visible=True):
        pair = f"{_identity(access, step, near)} + '{_BETWEEN}' + {_identity(access, step, far)}"
        conditions.append(f"{pair} IN {symbols.parameter(_pairs(_steps(access, step, only_to_visible=True)))}")
    return pattern + where(conditions)


def _on_the_way(access: Access, step: LinkStep, variable: str, symbols: Symbols) -> list[str]:
    labels = access.ontology.labels(step.target)
    conditions = [has_any(variable, labels), *map(str, access.node_guards(step.target, variable, symbols))]
    for rival in access.rivals(step.link):
        other = rival.start if set(labels).isdisjoint(access.ontology.labels(rival.start)) else rival.end
        conditions.append(f"NOT {has_any(variable, access.ontology.labels(other))}")
    return conditions


def _steps(access: Access, step: LinkStep, *, only_to_visible: bool) -> dict[str, tuple[str, ...]]:
    """By the key of each visible node: the keys of those that are one step on."""
    symbols = Symbols()
    conditions = _on_the_way(access, step, "a", symbols) + _on_the_way(access, step, "b", symbols) * only_to_visible
    pattern = f"{access.node(step.target, 'a')}{arrow(step.link.type, step.forward)}(b)"
    keys = f"{_identity(access, step, 'a')} AS near, {_identity(access, step, 'b')} AS far"
    return access.reading.fact(symbols.statement([f"MATCH {pattern}{where(conditions)} RETURN {keys}"]), _by_near)


def _by_near(rows: list[Row]) -> dict[str, tuple[str, ...]]:
    steps = defaultdict(list)
    for row in rows:
        steps[row["near"]].append(row["far"])
    return {near: tuple(sorted(fars)) for near, fars in steps.items()}


def _pairs(steps: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    pairs: list[str] = []
    for near, fars in steps.items():
        pairs += (near + _BETWEEN + far for far in lineage(fars, steps))
        if len(pairs) > _MOST_PAIRS:
            raise AskError("That link reaches too far for the embedded engine. Follow it one step at a time.")
    return tuple(pairs) or ("",)


def _identity(access: Access, step: LinkStep, variable: str) -> str:
    parts = (
        f"coalesce(toString({variable}.{quote_name(each)}), '')" for each in access.ontology.definition(step.target).key
    )
    return f" + '{_BETWEEN}' + ".join(parts)
