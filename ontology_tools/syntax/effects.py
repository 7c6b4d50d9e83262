"""What a statement does besides reading the graph."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ontology_tools.collector import collector_paused
from ontology_tools.syntax.analysis import understand
from ontology_tools.syntax.nesting import is_surely_shallow
from ontology_tools.syntax.parser.commands import SCHEMA_COMMAND
from ontology_tools.syntax.tokens import Kind, Token, tokenize
from ontology_tools.syntax.tree import CREATES, Clause, Expr, Part, everything_in


class Effects(NamedTuple):
    """Each field names the first construct with that effect, or is None."""

    writes: str | None = None
    destroys: str | None = None
    """A write that can remove or overwrite what exists."""
    external: str | None = None
    """Reaches files, URLs or other databases, or runs Cypher that we cannot see."""
    schema: str | None = None
    """Creates or drops an index or a constraint."""
    ranked: str | None = None
    """Orders by a full-text or vector score."""
    commits_in_parts: str | None = None
    """If it fails or is stopped, some of what it wrote may stay."""


Found = Iterator[tuple[str, str]]
"""The name of a field of `Effects`, and the construct that has that effect."""

_ADMINISTERING = ("SHOW", "TERMINATE", "ALTER", "RENAME", "GRANT", "DENY", "REVOKE")
_OF_CONSTRUCT = {
    **dict.fromkeys(CREATES, ("writes",)),
    **dict.fromkeys(("SET", "REMOVE", "DELETE", "DROP"), ("writes", "destroys")),
    **dict.fromkeys(("LOAD CSV", "USE", *_ADMINISTERING), ("external",)),
    "SEARCH": ("ranked",),
    "IN TRANSACTIONS": ("commits_in_parts",),
}
_OF_ROUTINE = {
    ("writes", "destroys"): re.compile(r"db\.create|apoc\.(create|merge|refactor|atomic)\.|apoc\.nodes\.(delete|link)"),
    ("ranked",): re.compile(r"db\.index\.(fulltext|vector)\.query|vector\.similarity\."),
    ("commits_in_parts",): re.compile(r"apoc\.periodic\."),
}
# A list of what is known to stay inside the graph: a plugin we have never heard of needs permission.
_CONTAINED_ROUTINES = re.compile(
    r"""db\.(index\.(fulltext|vector)\.|schema\.|labels$|relationshiptypes$|propertykeys$|await|create)
    | (date|time|datetime|localtime|localdatetime|duration|point|vector|coll|string|uuid)\.
    | apoc\.(agg|algo|any|atomic|bitwise|coll|convert|create|date|diff|hashing|json|label|map|math|merge|neighbors
            |node|nodes|number|path|refactor|rel|scoring|temporal|text)\.""",
    re.VERBOSE,
)

# Most queries hold none of these words, and so need no tree: that keeps a large catalog quick to open.
_SUSPECT_WORDS = frozenset(
    {construct.split()[0] for construct in _OF_CONSTRUCT.keys() - {"IN TRANSACTIONS"}}
    | {"CALL", "DATABASE", "DATABASES", "SERVER"}
)
_WORDS = re.compile(r"[A-Z]++")
_NAMESPACED_CALL = re.compile(r"\.\s*+\w++\s*+\(")
_PLAIN_TEXT = re.compile(r"""(?:[-+*%^=<>()\[\]{},.:;|&!?$\w\s]++|(?<==)~|(?<![sS])(?:'[^'\\]*+'|"[^"\\]*+"))*+""")
"""It has no comment, escape, template or quoted name, and nothing that is no token."""


@lru_cache(maxsize=1024)
def effects_of(query: str) -> Effects:
    """Raises a QueryError for any text that `tokenize` would refuse, and for a statement that is nested too deeply."""
    if _is_plain_read(query):
        return Effects()
    first: dict[str, str] = {}
    with collector_paused():  # a script's one statement can make a tree of millions of objects
        for effect, construct in _effects(query):
            first.setdefault(effect, construct)
    return Effects(**first)


def _is_plain_read(query: str) -> bool:
    upper = query.upper()
    if not _PLAIN_TEXT.fullmatch(query) or _NAMESPACED_CALL.search(query):
        return False
    return _SUSPECT_WORDS.isdisjoint(_WORDS.findall(upper)) and is_surely_shallow(upper)


def _effects(text: str) -> Found:
    query = understand(text)
    parts = everything_in(query.clauses) if query else []
    commands = [part.value for part in parts if isinstance(part, Expr) and part.op == "command"]
    for command in commands:
        yield "schema" if SCHEMA_COMMAND.match(command) else "external", command
    if query and not commands:
        constructs, routines = _constructs(parts), _routines(parts)
    else:
        tokens = tokenize(text)
        constructs, routines = _possible_constructs(tokens), _possible_routines(tokens)
    for construct in constructs:
        yield from ((effect, construct) for effect in _OF_CONSTRUCT.get(construct, ()))
    for routine in routines:
        yield from _of_routine(routine)


def _of_routine(routine: str) -> Found:
    for effects, names in _OF_ROUTINE.items():
        if names.match(routine.lower()):
            yield from ((effect, routine) for effect in effects)
    if not _CONTAINED_ROUTINES.match(routine.lower()):
        yield "external", routine


def _constructs(parts: list[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Clause):
            yield part.kind
            yield from (option.value for option in part.options)
            if part.on_create or part.on_match:
                yield "SET"


def _routines(parts: list[Part]) -> Iterator[str]:
    """The procedures and namespaced functions that are called."""
    for part in parts:
        match part:
            case Expr("procedure", value=name):
                yield name
            case Expr(op) if op.endswith("()") and "." in op:
                yield op.removesuffix("()")


def _possible_constructs(tokens: list[Token]) -> Iterator[str]:
    """Without a tree, every word that could be a keyword is taken for one."""
    yield from (token.tag for token in tokens if token.kind is Kind.KEYWORD)
    words = [token.text.upper() for token in tokens]
    pairs = set(pairwise(words))
    if ("LOAD", "CSV") in pairs:
        yield "LOAD CSV"
    if "SEARCH" in words and pairs & {("VECTOR", "INDEX"), ("FULLTEXT", "INDEX")}:
        yield "SEARCH"
    if pairs & {("IN", "TRANSACTIONS"), ("CONCURRENT", "TRANSACTIONS")}:
        yield "IN TRANSACTIONS"


def _possible_routines(tokens: list[Token]) -> Iterator[str]:
    index = 0
    while index < len(tokens):
        first = index
        index += 1
        if tokens[first].kind not in (Kind.NAME, Kind.KEYWORD):
            continue
        while index + 1 < len(tokens) and tokens[index].tag == "." and tokens[index + 1].kind is Kind.NAME:
            index += 2
        name = ".".join(part.name for part in tokens[first:index:2])
        has_arguments = index < len(tokens) and tokens[index].tag == "("
        if (first and tokens[first - 1].tag == "CALL") or (has_arguments and "." in name):
            yield name
