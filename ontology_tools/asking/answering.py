"""One request, from its texts to its rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ontology_tools.asking.emitting import Emitter, Parts
from ontology_tools.asking.grouping import QueryPlan, plan
from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.memory import Reading, Row
from ontology_tools.asking.request import parse_request
from ontology_tools.asking.resolving import Question, resolve
from ontology_tools.asking.statement import CypherText
from ontology_tools.asking.terms import NodeAt, Term, has_aggregate, prefixes, walk
from ontology_tools.asking.visible import VisibleData
from ontology_tools.backends.protocol import Rows
from ontology_tools.backends.values import Edge, Node, Temporal
from ontology_tools.errors import QueryError
from ontology_tools.language.english import listed

_ATTEMPTS = 5
_DIGITS = 12


class Answered(NamedTuple):
    rows: list[Row]
    truncated: bool = False
    notes: tuple[str, ...] = ()
    statements: tuple[CypherText, ...] = ()


def ask(
    given: Mapping[str, Any],
    data: VisibleData,
    *,
    max_rows: int,
    max_bytes: int | None = None,
    parameters: Mapping[str, Term | list[Term]] = {},
) -> Answered:
    matcher = Matcher(data)
    question = resolve(parse_request(given), data, matcher, parameters)
    planned = plan(question, data)
    shown = max_rows if question.limit is None else min(question.limit, max_rows)
    emitted = Emitter(planned, data.access, most_rows=shown + 1).emit()
    found, statements = _run(emitted, data.reading, max_bytes)

    is_limited, has_more = shown == question.limit, len(found.rows) > shown
    notes = [*matcher.notes, *scope_notes(data, _classes_in(question, data))]
    if is_limited and has_more and shown and question.order and _tie(*found.rows[shown - 1 : shown + 1]):
        notes.append("The next row ties with the last one shown. Raise `limit` to see all that tie.")
    rows = [_row(row, planned) for row in found.rows[:shown]]
    is_cut = (has_more and not is_limited) or (found.truncated and not has_more)
    return Answered(rows, is_cut, tuple(dict.fromkeys(notes)), statements)


def scope_notes(data: VisibleData, classes: list[str]) -> list[str]:
    narrowed = data.scopes_applied(classes)
    return [f"This covers only the {listed(narrowed)} records within the caller's scope."] if narrowed else []


def _classes_in(question: Question, data: VisibleData) -> list[str]:
    """With the ends of each relationship, since it is visible only where they are."""
    nodes = [each for term in question.terms for each in walk(term) if isinstance(each, NodeAt)]
    classes = [question.root.of_class, *(path[-1].target for node in nodes for path in prefixes(node.path)[1:])]
    links = [data.ontology.edge_classes[name] for name in classes if name in data.ontology.edge_classes]
    return [*classes, *(end for link in links for end in (link.start, link.end))]


def _run(emitted: CypherText | Parts, reading: Reading, max_bytes: int | None) -> tuple[Rows, tuple[CypherText, ...]]:
    if isinstance(emitted, CypherText):
        return reading.run(emitted, max_bytes), (emitted,)
    groups = _merged(emitted, reading)
    if not groups:
        return Rows([]), tuple(emitted.statements)
    columns = [name for name in groups[0] if not name.startswith("g")]
    ending = emitted.ending(columns)
    rows = [{name: group[name] for name in columns} for group in groups]
    return reading.run(CypherText(ending.text, ending.parameters | {"rows": rows}), max_bytes), (
        *emitted.statements,
        ending,
    )


def _merged(parts: Parts, reading: Reading) -> list[Row]:
    """From one state of the graph."""
    for _ in range(_ATTEMPTS):
        version = reading.graph.version()
        groups: dict[tuple[object, ...], Row] = {}
        for statement in parts.statements:
            for row in reading.run(statement).rows:
                group = tuple(
                    row[key].id if isinstance(row[key], Node | Edge) else repr(row[key]) for key in parts.keys
                )
                groups.setdefault(group, {}).update(row)
        if reading.graph.version() == version:
            return list(groups.values())
    raise QueryError("The graph kept changing while it was read. Try again, or ask for each aggregate by itself.")


def _tie(last: Row, following: Row) -> bool:
    return all(value == following[name] for name, value in last.items() if name.startswith("o"))


def _row(row: Row, planned: QueryPlan) -> Row:
    columns = enumerate(planned.columns.items())
    return {
        name: _tidy(row[f"c{place}"]) if has_aggregate(term) else row[f"c{place}"] for place, (name, term) in columns
    }


def _tidy(value: Any) -> Any:
    """An aggregate without what depends on the order of its rows: that of a list, and a float's last digits."""
    if isinstance(value, list):
        return sorted(value, key=lambda item: item.iso if isinstance(item, Temporal) else item)
    if isinstance(value, float):
        return float(f"{value:.{_DIGITS}g}") if abs(value) < 10 ** (_DIGITS - 4) else round(value, 4)
    return value
