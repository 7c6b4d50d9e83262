"""The one type of a property, from its columns in all files and from what the graph holds under its name."""

from collections.abc import Collection, Sequence

from ontology_tools.errors import DefinitionError
from ontology_tools.formats.csv_sheet import Sheet
from ontology_tools.formats.csv_types import ALL_TYPES, Misfit, Typed
from ontology_tools.formats.document import FileFault
from ontology_tools.syntax.tokens import quote_name

_WIDER = {frozenset({"integer", "float"}): "float", frozenset({"date", "localdatetime"}): "localdatetime"}


def typed_key(sheet: Sheet, name: str, held: Collection[str]) -> Typed:
    """As the type of the keys in the graph, or `8` would not find the node that `007, 8` once made."""
    column = sheet.columns[sheet.properties[name]]
    given = sheet.types.get(column.name)
    if not held:
        return column.read_as(given) if given else column.inferred(is_key=True)
    kind = given or min(held)
    pattern = f"()-[n:{quote_name(sheet.name)}]->()" if sheet.ends else f"(n:{quote_name(sheet.name)})"
    remedy = (
        f"The graph's :{sheet.name} keys are of the type {' and '.join(sorted(held))}, and a key has one type. To make "
        f'it text, run: query "MATCH {pattern} SET n.{quote_name(name)} = toString(n.{quote_name(name)})".'
    )
    if set(held) != {kind} or kind not in ALL_TYPES:
        raise DefinitionError(remedy)
    try:
        return column.read_as(kind, loose=bool(given))
    except Misfit as misfit:
        raise FileFault(misfit.line, f"{misfit.problem} {remedy}") from None


def typed_property(sheet: Sheet, name: str, held: Collection[str], *, is_held_by_others: bool) -> Typed:
    """A property keeps its type in the graph, unless the files give all who hold it a new value."""
    column = sheet.columns[sheet.properties[name]]
    if given := sheet.types.get(column.name):
        return column.read_as(given)
    if len(held) != 1 or min(held) not in ALL_TYPES:
        return column.inferred()
    try:
        return column.read_as(min(held), loose=False)
    except Misfit as misfit:
        typed = column.inferred()
        if not is_held_by_others:
            return typed
        others = f"other :{sheet.name} {'relationships' if sheet.ends else 'nodes'}"
        remedy = f"Mend the cell, or pass --type {column.name}={typed.type} to have both types."
        raise FileFault(misfit.line, f"{misfit.problem} That is its type on {others}. {remedy}") from None


def in_one_type(sheets: Sequence[Sheet], name: str, typed: Sequence[Typed]) -> list[Typed]:
    """Where several files give one property, the type that fits them all, so that their order does not matter."""
    kinds = frozenset(each.type for each in typed if has_values(each))
    if len(kinds) < 2:
        return list(typed)
    columns = [sheet.columns[sheet.properties[name]] for sheet in sheets]
    given = {sheet.types.get(column.name) for sheet, column in zip(sheets, columns, strict=True)} - {None}
    if len(given) > 1:
        raise DefinitionError(
            f"Its '{name}' is given another type than in another file of :{sheets[0].name}. Give one."
        )
    kind = given.pop() if given else _WIDER.get(kinds, "string")
    note = f"'{name}' is {' in one file and '.join(sorted(kinds))} in another, so it is {kind} in all."
    return [
        column.read_as(str(kind))._replace(note=None if each.type == kind else note)
        for column, each in zip(columns, typed, strict=True)
    ]


def has_values(typed: Typed) -> bool:
    return any(value is not None for value in typed.values)
