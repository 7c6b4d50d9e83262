"""The tools for one class. Their Cypher is plain enough for both engines, and every name in it is quoted."""

import itertools
import math
from collections.abc import Container, Iterable, Iterator
from typing import Any

from ontology_tools.backends.values import Temporal
from ontology_tools.catalog.tool import digest_of
from ontology_tools.data import keys
from ontology_tools.generation.outline import NodeClass, Outline, Property, Relation
from ontology_tools.language.english import doers, listed, one, plural, plural_verb, slug, verb, words
from ontology_tools.language.spelling import unaccented
from ontology_tools.syntax.tokens import quote_name

Config = dict[str, Any]
"""A tool under the keys of a tool file."""

_LIMIT = {"type": "integer", "description": "The most rows to return", "default": 25, "minimum": 1, "maximum": 100}
_LIMIT["page"] = True
_OFFSET = {
    "type": "integer",
    "description": "Rows to skip, for the next page",
    "default": 0,
    "minimum": 0,
}
_PAGED = " If the result is truncated, raise `offset` for the next page."
_ACCENTS = "àáâãäåçèéêëìíîïñòóôõöøùúûüý"
"""Those that are ignored even if the data has none of them today."""
_ACCENTS_A_LINE = 14
_MOST_COLUMNS, _MOST_FILTERS, _MOST_SEARCHED, _MOST_NAMED = 12, 8, 12, 6
_LONGEST_COMMENT = 300
_MADE_UP: dict[str, Any] = {"string": "no such value", "integer": -1}
_INCLUSIVE = (">=", "The lowest value of {} to include"), ("<=", "The highest value of {} to include")
_BOUNDS = {
    **dict.fromkeys(("integer", "float"), (("min_{}", *_INCLUSIVE[0]), ("max_{}", *_INCLUSIVE[1]))),
    "date": (("{}_from", ">=", "The first day of {} to include"), ("{}_until", "<=", "The last day of {} to include")),
    # A date alone means its midnight, so an inclusive end would drop that whole day.
    **dict.fromkeys(
        ("datetime", "localdatetime"),
        (
            ("{}_from", ">=", "Only those with {} at or after this date and time"),
            ("{}_before", "<", "Only those with {} before this date and time. To include a whole day, give the next"),
        ),
    ),
}
"""By type: the name, operator and description of each end of a range."""


def tools_for(kind: NodeClass, outline: Outline, relations: Iterable[Relation]) -> Iterator[Config]:
    """`relations` are those that start or end at this class."""
    for config in _recipes(kind, outline, relations):
        config["description"] += _PAGED * ("offset" in config["parameters"])
        yield config if config.keys() & {"roles", "restricted"} else _access(kind.roles) | config


def _access(roles: tuple[str, ...] | None) -> Config:
    return {} if roles is None else {"roles": list(roles)} if roles else {"restricted": True}


def _recipes(kind: NodeClass, outline: Outline, relations: Iterable[Relation]) -> Iterator[Config]:
    if kind.key:
        yield _get(kind, kind.properties[kind.key], outline.scope)
    texts = sorted((each for each in _ranked(kind) if each.type == "string"), key=lambda each: bool(each.choices))
    if texts and not texts[0].choices:
        yield _search(kind, texts[:_MOST_SEARCHED], outline.scope)
    if kind.properties:
        yield _filter(kind, outline.scope)
    yield _count(kind, outline.scope)
    for relation in relations:
        forward, backward = relation.names or (True, True)
        if relation.start == kind.name and forward:
            yield _follow(kind, relation, outline.kinds[relation.end], outline.scope, outward=True)
        if relation.end == kind.name and backward:
            yield _follow(kind, relation, outline.kinds[relation.start], outline.scope, outward=False)


def name_part(text: str) -> str:
    return slug(text) or f"x{digest_of(text)[:6]}"


def unused(name: str, taken: Container[str]) -> str:
    return next(
        each for each in itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2))) if each not in taken
    )


class _Query:
    """A statement and its parameters. `node` is the only way to a node, so none escapes the scope."""

    def __init__(self, scope: Property | None) -> None:
        self._scope = scope
        self._parameters: dict[str, Config] = {}
        self._columns: dict[str, str] = {}
        self._order: list[str] = []
        self.conditions: list[str] = []
        self.clauses: list[str] = []
        """Between the MATCH and the RETURN."""
        self.arguments: Config | None = {}
        """For its test. None if the data gave no example."""
        self._tenant = scope and self.parameter(scope.name, {"type": scope.type, "bind": scope.name})

    def parameter(self, hint: str, declaration: Config, example: object = None) -> str:
        name = slug(hint) or "value"
        name = unused(f"p_{name}" if name[0].isdigit() else name, {*self._parameters, "limit", "offset"})
        self._parameters[name] = declaration
        is_required = declaration.get("required", True) and "bind" not in declaration
        if is_required and self._scope:
            example = _MADE_UP[declaration["type"]]
        if example is not None and self.arguments is not None:
            self.arguments[name] = example
        elif is_required:
            self.arguments = None
        return f"${name}"

    def node(self, kind: NodeClass, variable: str) -> str:
        if self._scope:
            self.conditions.append(f"{_of(variable, self._scope)} = {self._tenant}")
        self.conditions += kind.guards(variable)
        return kind.pattern(variable)

    def hold(self, relation: Relation, variable: str) -> None:
        if self._scope and self._scope.name in relation.properties:
            owner = _of(variable, self._scope)
            self.conditions.append(f"({owner} IS NULL OR {owner} = {self._tenant})")

    def look_up(self, kind: NodeClass, key: Property, variable: str, example: object) -> None:
        such_as = f", such as {kind.example[key.name]}" if key.name in kind.example else ""
        declaration = {"type": key.type, "description": f"The {words(kind.name)}'s exact {words(key.name)}{such_as}"}
        parameter = self.parameter(key.name, declaration, _plain(example))
        self.conditions.append(f"{_of(variable, key)} = {parameter}")

    def show(self, variable: str, properties: Iterable[Property], sort: Container[str] | None = None) -> None:
        """Sorts by the properties named in `sort`, or else by all that can be sorted."""
        for each in properties:
            column = unused(each.name, self._columns)
            self._columns[column] = _of(variable, each)
            if each.type and (sort is None or each.name in sort):
                self._order.append(quote_name(column))

    def show_nodes(self, kind: NodeClass, variable: str) -> None:
        self.show(variable, _ranked(kind)[:_MOST_COLUMNS], [kind.key] if kind.key and kind.is_key_unique else None)

    def finish(self, pattern: str, *, has_data: bool, is_single: bool = False) -> Config:
        """With no column to show, it counts."""
        columns = [f"{value} AS {quote_name(column)}" for column, value in self._columns.items()]
        lines = [f"MATCH {pattern}", *(["WHERE " + "\n  AND ".join(self.conditions)] if self.conditions else [])]
        lines += self.clauses
        lines.append("RETURN " + (_wrapped(columns) or "count(*) AS total"))
        if columns and not is_single:
            self._parameters |= {"limit": _LIMIT, "offset": _OFFSET}
            lines.append((f"ORDER BY {', '.join(self._order)} " if self._order else "") + "SKIP $offset LIMIT $limit")
        tests: list[Config] = []
        if self._scope:
            stranger = {self._scope.name: _MADE_UP[self._scope.type]}
            tests = [{"arguments": self.arguments, "context": stranger, "rows": [] if columns else [{"total": 0}]}]
        elif has_data and self.arguments is not None:
            tests = [{"arguments": self.arguments, "min_rows": 1}]
        return {"parameters": self._parameters, "tests": tests, "cypher_query": "\n".join(lines)}


def _get(kind: NodeClass, key: Property, scope: Property | None) -> Config:
    query, noun, n = _Query(scope), words(kind.name), _variable(kind)
    pattern = query.node(kind, n)
    query.look_up(kind, key, n, kind.example.get(key.name))
    query.show(n, _ranked(kind))
    others = [words(each.name) for each in _ranked(kind)[1 : _MOST_NAMED + 1]]
    details = f", with its {listed(others)}" if others else ""
    return {
        "name": f"get_{name_part(noun)}",
        "description": f"Get the details of {one(noun)} by its exact {words(key.name)}{details}.{_comment(kind)}",
        "for_class": kind.name,
        "requires": [kind.name],
        "examples": [
            f"Tell me about this {noun}.",
            *([f"What are this {noun}'s {listed(others)}?"] if others[1:] else []),
        ],
    } | query.finish(pattern, has_data=bool(kind.example), is_single=kind.is_key_unique)


def _search(kind: NodeClass, texts: list[Property], scope: Property | None) -> Config:
    query, nouns, n = _Query(scope), plural(words(kind.name)), _variable(kind)
    pattern = query.node(kind, n)
    examples = (word for each in texts for word in str(kind.example.get(each.name, "")).split())
    example = max(itertools.islice(examples, 3), key=len, default=None)
    text = query.parameter(
        "text", {"type": "string", "description": "One or more words. Case and accents do not matter"}, example
    )
    query.clauses += _holding_each_word(n, texts, text, kind.accents)
    query.show_nodes(kind, n)
    where = listed([words(each.name) for each in texts], "or")
    return {
        "name": f"search_{name_part(nouns)}",
        "description": f"Find {nouns} by one or more words, each anywhere in their {where}.{_comment(kind)}",
        "for_class": kind.name,
        "produces": _yielded(kind),
        "examples": [f"Which {nouns} have a {words(texts[0].name)} that contains this word?"],
    } | query.finish(pattern, has_data=bool(kind.example))


def _holding_each_word(node: str, texts: list[Property], parameter: str, accents: str) -> Iterator[str]:
    """Cypher cannot drop accents but one at a time, so the words and the fields go through that as one text."""
    fields = "".join(f"\n  + ' ' + coalesce(toString({_of(node, each)}), '')" for each in texts)
    yield f"WITH {node}, toLower(replace({parameter}, '\\t', ' ') + '\\t'{fields}) AS both"
    letters = sorted({*_ACCENTS, *accents})
    for start in range(0, len(letters), _ACCENTS_A_LINE):
        line = letters[start : start + _ACCENTS_A_LINE]
        pairs = "".join(f", '{letter}', '{unaccented(letter)}')" for letter in line)
        yield f"WITH {node}, {'replace(' * len(line)}\n  both{pairs} AS both"
    yield f"WITH {node}, split(both, '\\t')[0] AS words, substring(both, size(split(both, '\\t')[0])) AS fields"
    yield "WHERE all(word IN split(words, ' ') WHERE fields CONTAINS word)"


def _filter(kind: NodeClass, scope: Property | None) -> Config:
    query, nouns, n = _Query(scope), plural(words(kind.name)), _variable(kind)
    pattern = query.node(kind, n)
    by = _add_filters(query, kind, n)
    query.show_nodes(kind, n)
    ranged = [each for each in _filterable(kind) if each.type in _BOUNDS]
    examples = [f"Which {nouns} have {words(each.name)} before, after or between these values?" for each in ranged[:1]]
    return {
        "name": f"{'filter' if by else 'list'}_{name_part(nouns)}",
        "description": f"List {nouns}, optionally only those with {by}." if by else f"List the {nouns}.",
        "for_class": kind.name,
        "produces": _yielded(kind),
        "cost_per_call": 2,  # so that a plan finds a node by searching, not by paging
        "examples": [f"Which {nouns} are there?", *examples],
    } | query.finish(pattern, has_data=bool(kind.example))


def _count(kind: NodeClass, scope: Property | None) -> Config:
    query, nouns, n = _Query(scope), plural(words(kind.name)), _variable(kind)
    pattern = query.node(kind, n)
    by = _add_filters(query, kind, n)
    return {
        "name": f"count_{name_part(nouns)}",
        "description": f"Count the total number of {nouns}{f', or of those with {by}' if by else ''}.",
        "for_class": kind.name,
        "examples": [f"How many {nouns} are there?"],
    } | query.finish(pattern, has_data=bool(kind.example))


def _follow(given: NodeClass, relation: Relation, far: NodeClass, scope: Property | None, *, outward: bool) -> Config:
    query, noun, nouns = _Query(scope), words(given.name), plural(words(far.name))
    columns = [*far.properties, *relation.properties]
    a = _variable(given, columns)
    b = _variable(far, [a, *columns])
    r = unused("r", [a, b, *columns]) if relation.properties else ""
    edge = f"-[{r}:{quote_name(relation.type)}]-"
    pattern = query.node(given, a) + (f"{edge}>" if outward else f"<{edge}") + query.node(far, b)
    query.hold(relation, r)
    if given.key:
        query.look_up(
            given, given.properties[given.key], a, relation.example[not outward] if relation.example else None
        )
    query.show_nodes(far, b)
    shown = [each for each in relation.properties.values() if not scope or each.name != scope.name][:_MOST_COLUMNS]
    query.show(r, shown)

    does = verb(relation.type, words(relation.end))
    phrase = f"{nouns} that {{}} {does}" if outward else f"{nouns} that {plural_verb(does)} {{}}"

    def about(who: str) -> str:
        return phrase.replace("{}", who)

    details = f", with {listed([words(each.name) for each in shown[:_MOST_NAMED]])}" if shown else ""
    takes = f", given that {noun}'s {words(given.key)}" if given.key else ""
    named = [nouns, "that", noun, does] if outward else [nouns, "that", plural_verb(does), noun]
    examples = [f"Which are the {about(f'this {noun}')}?"]
    if not outward and nouns == "people" and (who := doers(does)):
        examples = [f"Who {does} this {noun}?", f"Who are this {noun}'s {who}?"]
    subject = about(one(noun))
    if relation.names:  # people have named it
        link = words(str(relation.names[not outward]))
        kind = "" if link in (nouns, words(far.name)) else f" ({nouns})"
        named, subject, examples = [noun, link], f"{link}{kind} of {one(noun)}", [f"Show this {noun}'s {link}."]
    return (
        _access(relation.roles)
        | {
            "name": "_".join(map(name_part, named)),
            "description": f"List the {subject}{details}{takes}.{_comment(relation)}",
            "for_class": given.name,
            "requires": [given.name] if given.key else [],
            "produces": _yielded(far),
            "examples": examples,
        }
        | query.finish(pattern, has_data=relation.example is not None)
    )


def _filterable(kind: NodeClass) -> list[Property]:
    def will_do(each: Property) -> bool:
        return bool(each.choices) or each.type == "boolean" or (each.type in _BOUNDS and not keys.is_code(each.name))

    return list(filter(will_do, kind.properties.values()))[:_MOST_FILTERS]


def _add_filters(query: _Query, kind: NodeClass, variable: str) -> str:
    """Adds an optional parameter or two for each property that can take them, and says what they filter by."""
    ranges, exact = [], []
    for position, each in enumerate(_filterable(kind)):
        noun, optional = words(each.name), {"type": each.type, "required": False}
        example = _plain(kind.example.get(each.name)) if position < 2 else None
        forms: list[tuple[str, str, Config]]
        if each.type in _BOUNDS:
            ranges.append(noun)
            forms = [
                (
                    name.format(slug(each.name) or "value"),
                    sign,
                    {"description": f"{text.format(noun)}.{_comment(each)}"},
                )
                for name, sign, text in _BOUNDS[each.type]
            ]
        else:
            exact.append(noun)
            example = example if not each.choices or example in each.choices else None
            choices = {"enum": list(each.choices)} if each.choices else {}
            forms = [(each.name, "=", {"description": f"Only those with this {noun}.{_comment(each)}"} | choices)]
        for name, sign, declaration in forms:
            parameter = query.parameter(name, optional | declaration, None if sign == "<" else example)
            query.conditions.append(f"({parameter} IS NULL OR {_of(variable, each)} {sign} {parameter})")
    phrases = [f"{listed(ranges, 'or')} in a range"] * bool(ranges) + [f"a given {listed(exact, 'or')}"] * bool(exact)
    return ", or ".join(phrases)


def _ranked(kind: NodeClass) -> list[Property]:
    """The key first, then names."""
    return sorted(
        kind.properties.values(),
        key=lambda each: (each.name != kind.key, each.name not in kind.title, not keys.is_name(each.name)),
    )


def _yielded(kind: NodeClass) -> list[str]:
    return [kind.name, *kind.ancestors] if kind.key else []


def _variable(kind: NodeClass, taken: Iterable[str] = ()) -> str:
    initial = slug(kind.name)[:1]
    return unused(initial if initial.isalpha() else "n", {*taken, *kind.properties})


def _of(variable: str, each: Property) -> str:
    return f"{variable}.{quote_name(each.name)}"


def _wrapped(columns: list[str]) -> str:
    return ", ".join(columns) if sum(map(len, columns)) < 100 else ",\n  ".join(columns)


def _comment(subject: NodeClass | Relation | Property) -> str:
    text = " ".join(subject.description.split())
    return text and f" {text if len(text) <= _LONGEST_COMMENT else text[:_LONGEST_COMMENT].rpartition(' ')[0] + '...'}"


def _plain(value: object) -> object:
    """As an argument, or None if it cannot be one."""
    if isinstance(value, Temporal):
        return value.iso if value.zone is None else None
    return value if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)) else None
