"""What an engine can do. Code outside this package asks for a trait, and never for an engine's name."""

from dataclasses import dataclass

from ontology_tools.backends.protocol import Backend


@dataclass(frozen=True)
class Traits:
    """The defaults ask the least of an engine, so they suit a backend that says nothing of itself."""

    runs_cypher: bool = True
    has_schema: bool = False
    """It has indexes and constraints, which no transaction may both change and write beside."""
    writers_overlap: bool = False
    """Several transactions can write at once, so those that must take turns need a lock."""
    mixes_types: bool = False
    """One property name can hold values of any types, side by side."""
    spells_any_name: bool = False
    """Its Cypher can name every label and relationship type that it can store."""
    has_subqueries: bool = False
    """`CALL { }`, and `EXISTS { }` with any clauses in it."""


_BY_ENGINE = {
    "neo4j": Traits(has_schema=True, writers_overlap=True, mixes_types=True, spells_any_name=True, has_subqueries=True),
    "memory": Traits(runs_cypher=False, mixes_types=True),
}


def traits_of(backend: Backend) -> Traits:
    """A backend may have a `traits` attribute. One that has none is judged by its `engine`."""
    return getattr(backend, "traits", None) or _BY_ENGINE.get(backend.engine, Traits())
