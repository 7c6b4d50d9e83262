"""An outline, filled in from a sample of the data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from ontology_tools.catalog.coercion import TEMPORAL_TYPES
from ontology_tools.data import keys
from ontology_tools.data.sampling import property_types
from ontology_tools.data.survey import SAMPLE_SIZE, Properties, Survey, without_vectors
from ontology_tools.errors import DefinitionError, QueryError, did_you_mean
from ontology_tools.generation.outline import Choice, NodeClass, Outline, Property, Relation
from ontology_tools.language.english import words
from ontology_tools.language.spelling import unaccented
from ontology_tools.progress import Progress
from ontology_tools.store.footprint import is_reserved_property
from ontology_tools.syntax.tokens import quote_name

_MOST_CHOICES = 12
_LONGEST_CHOICE = 60
_EDGES_SAMPLED = 50
_KEYS_TRIED = 3
_NODES_SPELT = 10_000
_COMPARABLE = {"string", "integer", "float", "boolean", *TEMPORAL_TYPES}
_SECRET = re.compile(r"\b(pass(word|wd|phrase|code)|pwd|secret|credential|(api|private|access) ?key)s?\b|token$")


class Sampler:
    """What cannot be read or safely offered is left out, with a line in `notes`."""

    def __init__(
        self,
        survey: Survey,
        choice: Choice,
        given_keys: Mapping[str, str],
        scope: str | None,
        notes: list[str],
        progress: Progress,
    ) -> None:
        self._survey, self._choice, self._keys, self._scope = survey, choice, given_keys, scope
        self._notes, self._progress = notes, progress

    def bare_outline(self) -> Outline:
        """The data's own labels, and the relationships between them."""
        relations = []
        for done, name in enumerate(self._survey.types, 1):
            with self._or_left_out(name):
                relations += [Relation(name, *ends) for ends in self._survey.ends(name)]
            self._progress("Finding relationships", done, len(self._survey.types))
        return Outline({label: NodeClass(label, (label,)) for label in self._survey.labels}, relations)

    def filled(self, outline: Outline, marks: Callable[[Iterable[str]], tuple[str, ...]]) -> Outline:
        """`marks` gives the properties that tell catalog nodes from data with these labels."""
        for name in self._keys.keys() - outline.kinds.keys():
            raise DefinitionError(f"--key: no tools are written for '{name}'.{did_you_mean(name, outline.kinds)}")
        self._survey.read_ahead(label for kind in outline.kinds.values() for label in kind.labels)
        kinds = []
        for done, kind in enumerate(outline.kinds.values(), 1):
            with self._or_left_out(kind.name):
                kinds.append(self._kind(replace(kind, marks=marks(kind.labels))))
            self._progress("Sampling nodes", done, len(outline.kinds))
        outline = self._scoped(outline.among(kinds))
        relations = []
        for done, relation in enumerate(outline.relations, 1):
            with self._or_left_out(relation.type):
                relations.append(self._relation(relation, outline.kinds[relation.start], outline.kinds[relation.end]))
            self._progress("Sampling relationships", done, len(outline.relations))
        return replace(outline, relations=relations)

    @contextmanager
    def _or_left_out(self, name: str) -> Iterator[None]:
        try:
            yield
        except QueryError as error:
            self._notes.append(f":{name} is left out. {error}")

    def _kind(self, kind: NodeClass) -> NodeClass:
        kind.pattern("n")  # raises if Cypher cannot spell it
        nodes = [node for label in kind.labels for node in self._survey.nodes(label)]
        found = self._properties([kind.name, *kind.labels, *kind.ancestors], nodes, kind.properties)
        eligible = [name for name, each in found.items() if each.type in ("string", "integer") and name != self._scope]
        key, is_unique = self._key(kind, nodes, eligible)
        if kind.properties:  # the ontology says what there is to show
            found = {name: each for name, each in found.items() if name in (*kind.properties, key, self._scope)}
        kind = replace(kind, properties=found, key=key, is_key_unique=is_unique, accents=self._accents(kind, found))
        if self._scope:
            return kind
        choices = {name: self._choices(kind, each, nodes) for name, each in found.items()}
        properties = {name: replace(each, choices=choices[name]) for name, each in found.items()}
        return replace(kind, properties=properties, example=_fullest(nodes, key))

    def _accents(self, kind: NodeClass, properties: Mapping[str, Property]) -> str:
        """The accented letters in its texts."""
        nodes = [node for label in kind.labels for node in self._survey.nodes(label)]
        texts = [name for name, each in properties.items() if each.type == "string"]
        if texts and len(nodes) >= SAMPLE_SIZE:
            columns = ", ".join(f"n.{quote_name(name)} AS {quote_name(name)}" for name in texts)
            with suppress(QueryError):
                nodes = self._survey.rows(f"MATCH {kind.pattern('n')} RETURN {columns} LIMIT {_NODES_SPELT}")
        letters = set("".join(str(node.get(name)) for node in nodes for name in texts).lower())
        return "".join(
            sorted(
                each
                for each in letters
                if unaccented(each) != each and len(unaccented(each)) < 3 and (each.isalpha() or not unaccented(each))
            )
        )

    def _key(self, kind: NodeClass, nodes: list[Properties], eligible: list[str]) -> tuple[str | None, bool]:
        """And whether it is known to be unique."""
        given = self._keys.get(kind.name)
        if given and given not in eligible:
            problem = f"--key: :{kind.name} has no text or integer property `{given}` that tools may show."
            raise DefinitionError(problem + did_you_mean(given, eligible))
        given = given or kind.key
        options = [given] if given and given in eligible else keys.candidates(kind.name, nodes, eligible, self._scope)
        for key in options[:_KEYS_TRIED]:
            if self._is_unique(kind, key, nodes):
                return key, True
        if not options:
            return None, False
        key = min(options, key=lambda key: keys.rank(kind.name, key))
        if nodes:
            problem = f"`{key}` may not tell :{kind.name} nodes apart, and its tools take namesakes for one."
            self._notes.append(f"{problem} If another property does, pass --key {kind.name}=PROPERTY.")
        return key, False

    def _is_unique(self, kind: NodeClass, key: str, nodes: list[Properties]) -> bool:
        if keys.distinctness(nodes, key, self._scope) < 1:
            return False
        tenant = f", n.{quote_name(self._scope)} AS tenant" if self._scope else ""
        twins = f"WITH n.{quote_name(key)} AS value{tenant}, count(*) AS total WHERE total > 1 AND value IS NOT NULL"
        with suppress(QueryError):
            query = f"MATCH {kind.pattern('n')} {twins} RETURN total LIMIT 1"
            return len(nodes) < SAMPLE_SIZE or not self._survey.rows(query)
        return False

    def _properties(
        self, owners: list[str], sample: Sequence[Properties], declared: Mapping[str, Property]
    ) -> dict[str, Property]:
        """The data's type wins over a declared one, as it is what a parameter will be compared with."""
        found = dict(declared)
        for name, types in property_types(sample).items():
            found[name] = replace(declared.get(name, Property(name)), type=_one_type(types))
            if "other" in types:
                del found[name]
        kept = {}
        for name in sorted(found):
            is_excluded = [self._choice.excludes_property(owner, name) for owner in owners]
            if name == self._scope or not (any(is_excluded) or is_reserved_property(owners[0], name)):
                with self._or_left_out(f"{owners[0]}.{name}"):
                    quote_name(name)
                    if sounds_secret(name):
                        raise QueryError("It sounds like a secret. Add it to a query yourself if it is not.")
                    kept[name] = found[name]
        return kept

    def _choices(self, kind: NodeClass, each: Property, nodes: list[Properties]) -> tuple[Any, ...]:
        """The sample only suggests an enum. It must hold every value, or a tool would refuse a good one."""
        if each.choices or each.type != "string" or each.name == kind.key or keys.is_name(each.name):
            return each.choices if each.type == "string" else ()
        held = [node[each.name] for node in nodes if each.name in node]
        values = list(set(held))
        if len(values) > min(_MOST_CHOICES, len(held) / 2):
            return ()
        if len(nodes) >= SAMPLE_SIZE:
            value = f"n.{quote_name(each.name)}"
            where = " AND ".join([f"{value} IS NOT NULL", *kind.guards("n")])
            query = (
                f"MATCH {kind.pattern('n')} WHERE {where} RETURN DISTINCT {value} AS value LIMIT {_MOST_CHOICES + 1}"
            )
            values = []
            with suppress(QueryError):
                values = [row["value"] for row in self._survey.rows(query)]
        are_short = all(isinstance(value, str) and len(value) <= _LONGEST_CHOICE for value in values)
        return tuple(sorted(values)) if are_short and len(values) <= _MOST_CHOICES else ()

    def _scoped(self, outline: Outline) -> Outline:
        """Without the classes that the scope could not hold to one tenant."""
        scope = self._scope
        if not scope:
            return outline
        held = {name: kind.properties[scope].type for name, kind in outline.kinds.items() if scope in kind.properties}
        types = Counter(each for each in held.values() if each in ("string", "integer"))
        if not types:
            hint = did_you_mean(scope, {name for kind in outline.kinds.values() for name in kind.properties} - {scope})
            raise DefinitionError(f"No label has a text or integer property `{scope}` to scope by.{hint}")
        ((common, _),) = types.most_common(1)
        if others := [name for name in outline.kinds if held.get(name) != common]:
            names = ", ".join(f":{name}" for name in others)
            self._notes.append(f"Left out, with their relationships, as they have no {common} `{scope}`: {names}.")
        kinds = (
            replace(kind, properties={name: each for name, each in kind.properties.items() if name != scope})
            for kind in outline.kinds.values()
            if held.get(kind.name) == common
        )
        return replace(outline.among(kinds), scope=Property(scope, common))

    def _relation(self, relation: Relation, start: NodeClass, end: NodeClass) -> Relation:
        pattern = f"{start.pattern('a')}-[r:{quote_name(relation.type)}]->{end.pattern('b')}"
        where = " AND ".join([*start.guards("a"), *end.guards("b")])
        ends = {"a": start.key, "b": end.key}
        columns = "".join(f", {side}.{quote_name(key)} AS {side}_key" for side, key in ends.items() if key)
        query = f"MATCH {pattern}{where and f' WHERE {where}'} RETURN r{columns} LIMIT {_EDGES_SAMPLED}"
        rows = self._survey.rows(query) if relation.type in self._survey.types else []
        properties = self._properties([relation.type], [without_vectors(row["r"].properties) for row in rows], {})
        if self._scope or not rows:
            return replace(relation, properties=properties)
        first, second = (
            min((row[column] for row in rows if isinstance(row.get(column), str | int)), key=str, default=None)
            for column in ("a_key", "b_key")
        )
        return replace(relation, properties=properties, example=(first, second))


def sounds_secret(name: str) -> bool:
    return bool(_SECRET.search(words(name)))


def _one_type(types: frozenset[str]) -> str:
    if types == {"integer", "float"}:
        return "float"
    return min(types) if len(types) == 1 and types <= _COMPARABLE else ""


def _fullest(nodes: Iterable[Properties], key: str | None) -> Properties:
    """The same node whatever order the engine gave them in."""
    return min(
        nodes,
        key=lambda node: (key not in node, -len(node), repr(node.get(key or "", sorted(node.items())))),
        default={},
    )
