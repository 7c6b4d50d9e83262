"""From a text that someone typed to the stored text, or the node, that it means. We never answer for a guess."""

from collections import defaultdict
from typing import Any, NamedTuple, TypeVar

from ontology_tools.asking.joins import Joins
from ontology_tools.asking.memory import Row
from ontology_tools.asking.names import LONGEST_NAME, NameIndex
from ontology_tools.asking.request import AskError
from ontology_tools.asking.terms import Computed, NodeAt, Read, Term, constant, is_present
from ontology_tools.asking.visible import VisibleData
from ontology_tools.catalog.coercion import shown
from ontology_tools.catalog.json_values import json_value
from ontology_tools.language.english import listed

T = TypeVar("T")
MOST_NAMES = 1_000_000
_LISTED = 8
_FEW_VALUES = 30


class Named(NamedTuple):
    key: tuple[Any, ...]
    title: Any


class Directory:
    """The visible nodes of one class."""

    def __init__(self, rows: list[Row]) -> None:
        nodes = (Named(tuple(row.values())[1:], row["title"]) for row in rows)
        self.nodes = sorted((node for node in nodes if node.title is not None), key=lambda node: _order(node.key))
        self.titles = NameIndex([str(json_value(node.title)) for node in self.nodes])
        self.is_whole = len(rows) <= MOST_NAMES
        self.by_key: dict[str, list[int]] = defaultdict(list)
        """By its text, in lower case."""
        for place, node in enumerate(self.nodes):
            if len(node.key) == 1 and type(node.key[0]) in (str, int):
                self.by_key[str(node.key[0]).lower()].append(place)

    def with_key(self, text: str) -> list[int]:
        return self.by_key.get(text.strip().lower(), [])


class Matcher:
    """Whatever it takes for something else, or cannot find, it says in `notes`."""

    def __init__(self, data: VisibleData) -> None:
        self._data = data
        self.notes: list[str] = []

    def texts(self, name: str, property: str, typed: str, *, is_list: bool = False) -> list[str]:
        """The stored texts that it stands for. None at all if nothing resembles it."""
        if self._data.reading.is_busy and not is_list and self._stored_texts(name, property, only=typed).texts:
            return [typed]
        index, subject = self._stored_texts(name, property, is_list=is_list), f"{name}.{property}"
        if index.exactly(typed) or len(typed) > LONGEST_NAME:
            return [typed]
        if len(index.texts) > MOST_NAMES:
            self.notes.append(f"{subject} has too many values to search, so {shown(typed)} was matched exactly.")
            return [typed]
        fitting = [index.texts[place] for place in index.fitting(typed)]
        if fitting:
            self.notes.append(f"{shown(typed)} was taken for {_some(list(map(shown, fitting)))}.")
            return fitting
        alike = [shown(index.texts[place]) for place in index.resembling(typed, _LISTED)]
        if alike:
            problem = f"No {subject} is {shown(typed)}. Did you mean {listed(alike, 'or')}?"
            raise AskError(f"{problem} Ask again with the one that is meant.", "a name that only resembles one")
        are_few = 0 < len(index.texts) <= _FEW_VALUES
        values = f" Its values are: {', '.join(map(shown, index.texts))}." if are_few else ""
        self.notes.append(f"No {subject} is {shown(typed)}, or like it.{values}")
        return []

    def node(self, name: str, typed: str, *, whole: bool = False) -> Named | None:
        """None if nothing resembles it. With `whole`, some words of a title are not enough."""
        directory = self.directory(name, only=typed) if self._data.reading.is_busy else None
        if not (directory and directory.nodes):
            directory = self.directory(name)
        if not directory.is_whole:
            directory = self.directory(name, only=typed)
        titles, keyed = directory.titles, directory.with_key(typed)
        exact = sorted({*titles.exactly(typed), *(place for place in keyed if directory.nodes[place].key == (typed,))})
        found = exact or titles.fitting(typed) or keyed or ([] if whole else titles.holding(typed))
        if len(found) == 1:
            if not exact:
                self.notes.append(f"{shown(typed)} was taken for the {name} {shown(titles.texts[found[0]])}.")
            return directory.nodes[found[0]]
        if found:
            problem = f"{shown(typed)} fits {len(found):,} of {name}: {self._listing(name, directory, found)}."
            raise AskError(f"{problem} Ask again with the key or the whole name of one.", "a name that fits several")
        alike = titles.resembling(typed, _LISTED)
        if alike:
            problem = f"No {name} is called {shown(typed)}. The nearest: {self._listing(name, directory, alike)}."
            raise AskError(f"{problem} Ask again with the one that is meant.", "a name that only resembles one")
        are_few = 0 < len(titles.texts) <= _FEW_VALUES
        names = f" There are: {', '.join(map(shown, titles.texts))}." if are_few else ""
        self.notes.append(f"No {name} is called {shown(typed)}, or anything like it.{names}")
        return None

    def mind_the_case(self, read: Read, part: str, *, is_lowered: bool) -> None:
        """For CONTAINS and its kin, which do not forgive what = does."""
        if self._data.reading.is_busy:
            return
        missed = self._stored_texts(read.node.of_class, read.property).missed_for_its_case(part, is_lowered=is_lowered)
        if missed:
            advice = f"To ignore case, use toLower({read.property}) and a text in lower case, with its accents."
            self.notes.append(f"Case and accents count here, so {shown(part)} does not match {shown(missed)}. {advice}")

    def directory(self, name: str, only: str | None = None) -> Directory:
        """With `only`, of those that have just this title or key, which is far less to read."""
        node = NodeAt((), name)
        title, key = self._data.title(node), self._data.key(node)
        conditions: list[Term] = []
        if only is not None:
            template = "({0} = {2} OR {1} = {2})" if len(key) == 1 and key[0].kind == "string" else "({0} = {2})"
            conditions = [Computed(template, (title, key[0] if key else title, constant(only)), "boolean")]

        def ending(joins: Joins) -> str:
            keys = "".join(f", {joins.cypher(part)} AS key{place}" for place, part in enumerate(key))
            return f"RETURN {joins.cypher(title)} AS title{keys} LIMIT {MOST_NAMES + 1}"

        return self._data.fact(name, conditions, ending, Directory)

    def _stored_texts(self, name: str, property: str, only: str | None = None, is_list: bool = False) -> NameIndex:
        read = self._data.read(NodeAt((), name), property)
        condition = is_present(read) if only is None else Computed("{0} = {1}", (read, constant(only)), "boolean")

        def ending(joins: Joins) -> str:
            values = f"UNWIND {joins.cypher(read)} AS text" if is_list else f"WITH {joins.cypher(read)} AS text"
            if read.kind == "string":
                values += f" WHERE size(text) <= {LONGEST_NAME}"
            return f"{values} RETURN DISTINCT text LIMIT {MOST_NAMES + 1 if only is None else 1}"

        return self._data.fact(name, [condition], ending, _index_of_texts)

    def _listing(self, name: str, directory: Directory, places: list[int]) -> str:
        names = self._data.ontology.definition(name).key

        def described(place: int) -> str:
            key = zip(names, json_value(directory.nodes[place].key), strict=True)
            return f"{shown(directory.titles.texts[place])} ({', '.join(f'{n} {shown(value)}' for n, value in key)})"

        more = ", ..." if len(places) > _LISTED else ""
        return ", ".join(map(described, places[:_LISTED])) + more


def _index_of_texts(rows: list[Row]) -> NameIndex:
    return NameIndex(sorted(row["text"] for row in rows if isinstance(row["text"], str)))


def _some(items: list[str]) -> str:
    return listed(items[:_LISTED] + [f"{len(items) - _LISTED:,} more"] * (len(items) > _LISTED))


def _order(key: tuple[Any, ...]) -> list[tuple[float, str]]:
    """The same whatever order the engine gave them in."""
    return [(part, "") if type(part) is int else (0, str(part)) for part in key]
