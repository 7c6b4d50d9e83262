"""`import`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontology_tools.cli.app import MANAGE, Json, command
from ontology_tools.cli.commands.manage import DryRun
from ontology_tools.cli.invocation import Invocation, pairs
from ontology_tools.cli.output import print_json, say

if TYPE_CHECKING:
    from ontology_tools.operations.importing import ImportReport

_ROWS, _CELLS, _GRAPH = "What one file's rows are", "How the cells are written", "What happens to the graph"
_FLAGS = {"links": "--link", "types": "--type", "from_": "--from"}
Many = list[str] | None


def _option(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, metavar=metavar, show_default=False)


@command("import", MANAGE)
def import_csv(
    invocation: Invocation,
    file: Annotated[
        Path, typer.Argument(help="A CSV file, a manifest or, with --draft, a folder.", show_default=False)
    ],
    draft: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Propose a manifest for the folder, and import nothing.")
    ] = None,
    label: Annotated[str | None, _option(_ROWS, "The label of the rows' nodes.")] = None,
    key: Annotated[Many, _option(_ROWS, "A column that identifies a row. Repeatable.", metavar="COLUMN")] = None,
    link: Annotated[
        Many,
        _option(_ROWS, "Make this column an edge to the node it names. Repeatable.", metavar="COLUMN:TYPE:Label.key"),
    ] = None,
    relationship: Annotated[str | None, _option(_ROWS, "The rows are edges of this type.", metavar="TYPE")] = None,
    from_: Annotated[
        str | None, _option(_ROWS, "Where each edge starts.", "--from", metavar="COLUMN:Label.key")
    ] = None,
    to: Annotated[str | None, _option(_ROWS, "Where each edge ends.", metavar="COLUMN:Label.key")] = None,
    types: Annotated[
        Many, _option(_ROWS, "Such as string, integer, float or date. Repeatable.", "--type", metavar="COLUMN=TYPE")
    ] = None,
    rename: Annotated[Many, _option(_ROWS, "Store a column under another name. Repeatable.", metavar="OLD=NEW")] = None,
    missing: Annotated[Many, _option(_CELLS, "A text that means no value. Repeatable.", metavar="TEXT")] = None,
    encoding: Annotated[str | None, _option(_CELLS, "If it is not UTF-8, like cp1252.", metavar="NAME")] = None,
    decimal: Annotated[str | None, _option(_CELLS, "The decimal mark, if there is doubt.", metavar="MARK")] = None,
    date_format: Annotated[str | None, _option(_CELLS, "Like %d/%m/%Y, if there is doubt.", metavar="FORMAT")] = None,
    sync: Annotated[bool, _option(_GRAPH, "Also delete what the files no longer have.", "--sync")] = False,
    force: Annotated[
        bool, _option(_GRAPH, "Let --sync delete over half of a label, or --draft replace a file.", "--force")
    ] = False,
    prune_links: Annotated[
        bool, _option(_GRAPH, "Remove these nodes' edges of a --link that the file does not give.", "--prune-links")
    ] = False,
    unique: Annotated[
        bool, _option(_GRAPH, "On Neo4j, give each key a constraint, not just an index.", "--unique")
    ] = False,
    dry_run: DryRun = False,
    max_file_size: Annotated[int, typer.Option(min=1, metavar="MB", help="The largest file to read.")] = 100,
    as_json: Json = False,
) -> None:
    """Add or update nodes and relationships from CSV files."""
    from ontology_tools.formats.manifest import SUFFIXES

    rows = _given(
        label=label, key=key, links=link, relationship=relationship, from_=from_, to=to, prune_links=prune_links
    )
    rows |= _given(types=pairs(types, "--type"), rename=pairs(rename, "--rename"))
    settings = _given(missing=missing, encoding=encoding, decimal=decimal, date_format=date_format, unique=unique)
    is_manifest, max_bytes = file.suffix.lower() in SUFFIXES, max_file_size * 2**20
    if rows and (draft or is_manifest):
        flag = _FLAGS.get(next(iter(rows)), f"--{next(iter(rows)).replace('_', '-')}")
        raise typer.BadParameter("it describes one CSV file. In a manifest, each entry has its own.", param_hint=flag)
    if draft:
        if sync or dry_run:
            raise typer.BadParameter("it imports nothing, so --sync and --dry-run do not apply.", param_hint="--draft")
        return _draft(file, draft, settings, force, max_bytes)
    if file.is_dir():
        remedy = f"ontology-tools import {shlex.quote(str(file))} --draft import.yaml"
        raise typer.BadParameter(
            f"a folder is imported through a manifest. To get one, run: {remedy}", param_hint="FILE"
        )

    registry = invocation.registry(writes=None if dry_run else "data", may_be_new=True)
    importer = registry.import_manifest if is_manifest else registry.import_csv
    report = importer(file, **rows, **settings, sync=sync, force=force, dry_run=dry_run, max_file_bytes=max_bytes)
    _say(report, label, dry_run=dry_run, has_links=bool(link) or not label)
    if as_json:
        print_json(report.as_dict())
    return None


def _draft(folder: Path, out: Path, settings: dict[str, Any], force: bool, max_bytes: int) -> None:
    from ontology_tools.generation.manifest_draft import write_draft

    found = write_draft(folder, out, settings, force=force, max_bytes=max_bytes)
    say(f"Wrote {out}. Labels: {found.labels}. Links: {found.links}. Files of relationships: {found.relationships}.")
    for file, problem in found.unread.items():
        say(f"{file} is left out. {problem}", style="yellow")
    if found.doubts:
        say(f"Comments in it that start with ? are for you to decide: {found.doubts}.", style="yellow")
    say(f"Review it, then run: ontology-tools import {shlex.quote(str(out))}")


def _say(report: "ImportReport", label: str | None, *, dry_run: bool, has_links: bool) -> None:
    for note in report.notes:
        say(note, style="yellow")
    for owner, types in report.types_by_owner.items():
        listed = ", ".join(f"{name} ({kind})" for name, kind in types.items())
        say(f"{'Properties' if len(report.types_by_owner) == 1 else owner}: {listed}.")
    counts = []
    if label or report.added or report.updated or report.unchanged or report.removed:
        removed = f", {report.removed:,} removed" if report.removed else ""
        nodes = f"{report.added:,} added, {report.updated:,} updated, {report.unchanged:,} unchanged{removed}"
        counts.append(f"{f'{label} nodes' if label else 'Nodes'}: {nodes}.")
    if has_links:
        updated = f", {report.links_updated:,} updated" if report.links_updated else ""
        counts.append(f"Links: {report.links_added:,} added{updated}, {report.links_removed:,} removed.")
    say(" ".join(["A dry run, so nothing was written."] * dry_run + counts))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}
