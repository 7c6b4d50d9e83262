"""`diff`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontology_tools.cli.app import MANAGE, Json, app
from ontology_tools.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from ontology_tools.catalog.widening import Widening
    from ontology_tools.operations.diff import FieldChange

_NO_FIELD: Any = ("", "", "")
_PLACE = "A graph's folder or URL, an export, or a tool file or folder."


@app.command("diff", rich_help_panel=MANAGE)
def diff(
    old: Annotated[str, typer.Argument(help=_PLACE, show_default=False)],
    new: Annotated[str, typer.Argument(help=_PLACE, show_default=False)],
    as_json: Json = False,
) -> None:
    """Compare two sets of tools, and show who gains what."""
    from ontology_tools import diff

    found = diff(old, new)
    if as_json:
        print_json(found.as_dict())
    elif found.added or found.removed or found.changed:
        print_changes({"add": found.added, "remove": found.removed, "change": found.changed}, found.fields, "to")
    else:
        say("They are the same.")
    say_widened(found.widened)


def print_changes(names: dict[str, list[str]], fields: "dict[str, list[FieldChange]]", heading: str) -> None:
    """`names` are by what is to be done to them."""
    rows = []
    for verb, each in names.items():
        for name in each:
            for field, old, new in [*fields.get(name, ())] or [_NO_FIELD]:
                rows.append(
                    {heading: verb, "name": name} | ({"field": field, "old": old, "new": new} if fields else {})
                )
    print_table(rows)


def say_widened(widened: "list[Widening]") -> None:
    for name, why in widened:
        say(f"Widened: {name}. {why}", style="bold yellow")
