"""`import`."""

from pathlib import Path
from typing import Annotated

import typer

from ontology_tools.cli.app import MANAGE, Json, command
from ontology_tools.cli.commands.manage import DryRun
from ontology_tools.cli.invocation import Invocation, pairs
from ontology_tools.cli.output import print_json, say


@command("import", MANAGE)
def import_csv(
    invocation: Invocation,
    file: Annotated[Path, typer.Argument(help="A CSV file with a header.", show_default=False)],
    label: Annotated[str, typer.Option(help="The label of the rows' nodes.", show_default=False)],
    key: Annotated[str, typer.Option(metavar="COLUMN", help="The column that identifies a node.", show_default=False)],
    link: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN:TYPE:Label.key", help="Make this column an edge to the node it names. Repeatable."
        ),
    ] = None,
    types: Annotated[
        list[str] | None,
        typer.Option(
            "--type",
            metavar="COLUMN=TYPE",
            help="string, integer, float, boolean, date, localdatetime or datetime. Repeatable.",
        ),
    ] = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Store a column under another name. Repeatable.")
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="The decimal mark, if the file leaves doubt.")
    ] = None,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="Like %d/%m/%Y, if the file leaves doubt.")
    ] = None,
    prune_links: Annotated[
        bool, typer.Option("--prune-links", help="Remove these nodes' edges of a --link that the file does not give.")
    ] = False,
    dry_run: DryRun = False,
    max_file_size: Annotated[int, typer.Option(min=1, metavar="MB", help="The largest file to read.")] = 100,
    as_json: Json = False,
) -> None:
    """Add or update a node for each row of a CSV file."""
    report = invocation.registry(writes=None if dry_run else "data", may_be_new=True).import_csv(
        file,
        label=label,
        key=key,
        links=link or (),
        types=pairs(types, "--type"),
        rename=pairs(rename, "--rename"),
        decimal=decimal,
        date_format=date_format,
        prune_links=prune_links,
        dry_run=dry_run,
        max_file_bytes=max_file_size * 2**20,
    )
    for note in report.notes:
        say(note, style="yellow")
    say(f"Properties: {', '.join(f'{name} ({kind})' for name, kind in report.types.items())}.")
    links = f" Links: {report.links_added:,} added, {report.links_removed:,} removed." if link else ""
    say(
        f"{'A dry run, so nothing was written. ' if dry_run else ''}{label} nodes: {report.added:,} added, "
        f"{report.updated:,} updated, {report.unchanged:,} unchanged.{links}"
    )
    if as_json:
        print_json(report.as_dict())
