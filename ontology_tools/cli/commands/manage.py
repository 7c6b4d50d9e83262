"""`load`, `query`, `check`, `remove`, `export` and `migrate`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ontology_tools.cli.app import CALLING, MANAGE, Json, command
from ontology_tools.cli.commands.diff import print_changes, say_widened
from ontology_tools.cli.commands.tools import Args, print_result
from ontology_tools.cli.invocation import Invocation, json_object, say_loaded
from ontology_tools.cli.output import print_json, print_table, print_text, say

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done, and write nothing.")]


@command("load", MANAGE, "require_roles", "allow_writes", "allow_external", "semantic", "handlers")
def load(
    invocation: Invocation,
    paths: Annotated[list[Path], typer.Argument(help="Tool files, scripts or folders.", show_default=False)],
    library: Annotated[str | None, typer.Option(help="The library's name, if not the folder's.")] = None,
    dry_run: DryRun = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the library's tools whose file is gone.")] = False,
    rerun: Annotated[bool, typer.Option("--rerun", help="Run changed scripts, and any that you name, again.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite hand edits and others' tools.")] = False,
    no_widen: Annotated[bool, typer.Option("--no-widen", help="Refuse to let anyone see or do more.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Run the tools' tests first, and stop if one fails.")] = False,
    max_file_size: Annotated[int, typer.Option(min=1, metavar="MB", help="The largest file to read.")] = 100,
    as_json: Json = False,
) -> None:
    """Make the graph match these files."""
    report = invocation.registry(writes=None if dry_run else "catalog", may_be_new=True).load(
        *paths,
        library=library,
        dry_run=dry_run,
        prune=prune,
        rerun=rerun,
        replace=replace,
        no_widen=no_widen,
        check=check,
        max_file_bytes=max_file_size * 2**20,
    )
    say_loaded(report, dry_run=dry_run)
    if as_json:
        fields = {name: [each._asdict() for each in changes] for name, changes in report.fields.items()}
        review = {"fields": fields, "widened": [each._asdict() for each in report.widened]}
        print_json(report.as_dict() | (review if dry_run or report.widened else {}))
    elif dry_run:
        updated = sorted({*report.updated, *report.fields})
        print_changes({"add": report.added, "update": updated, "remove": report.removed}, report.fields, "would")
    say_widened(report.widened)


@command("query", MANAGE, "timeout", "max_rows")
def query(
    invocation: Invocation,
    cypher: Annotated[str, typer.Argument(help="One statement.", show_default=False)],
    args: Args = None,
    as_json: Json = False,
) -> None:
    """Run any Cypher statement, reading or writing."""
    from ontology_tools.syntax.effects import effects_of

    parameters, writes = json_object(args), effects_of(cypher).writes
    result = invocation.registry(writes="data" if writes else None).query(
        cypher, parameters, max_rows=invocation.max_rows
    )
    if not as_json and (result.rows or not writes):
        print_result(result)
        return
    if as_json:
        for note in result.notes:
            say(note)
        print_json({key: value for key, value in result.as_dict().items() if key in ("rows", "truncated", "changes")})
    else:
        say(f"Done. {result.text}" if result.changes else "\n".join(result.notes) or "Done.")


@command("check", MANAGE, "load", *(option for option in CALLING if option != "role"))
def check(
    invocation: Invocation,
    names: Annotated[list[str] | None, typer.Argument(help="Only these tools.", show_default=False)] = None,
    portable: Annotated[bool, typer.Option("--portable", help="Also require that they would run embedded.")] = False,
    as_json: Json = False,
) -> None:
    """Check the tools against the engine and the data, and run their tests."""
    registry = invocation.registry()
    findings = registry.check(*names or (), portable=portable)
    (print_json if as_json else print_table)([finding._asdict() for finding in findings])
    counts = Counter(finding.severity for finding in findings)
    checked = len(set(names or ()) or {*registry.catalog.tools, *(finding.tool for finding in findings)})
    say(f"Tools checked: {checked}. Errors: {counts['error']}. Warnings: {counts['warning']}.")
    raise typer.Exit(1 if counts["error"] else 0)


@command("remove", MANAGE)
def remove(invocation: Invocation, names: Annotated[list[str], typer.Argument(show_default=False)]) -> None:
    """Delete tools from the graph."""
    registry = invocation.registry(writes="catalog", may_be_new=False)
    dependents = {each for name in names for each in registry.authoring.dependents(name)}.difference(names)
    say(f"Removed {', '.join(registry.remove(*names))}.")
    if dependents:
        say(f"These tools still name what was removed: {', '.join(sorted(dependents))}.", style="yellow")


@command("export", MANAGE)
def export(
    invocation: Invocation,
    path: Annotated[
        Path, typer.Argument(help="A .cypher, .yaml, .json or .ttl file, or a folder.", show_default=False)
    ],
    data: Annotated[bool, typer.Option("--data", help="Write the whole graph instead, as .jsonl.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite files that exist.")] = False,
) -> None:
    """Write the tools, or the whole graph, to files."""
    registry = invocation.registry()
    written = registry.export(path, data=data, force=force)
    say(f"Wrote {'the graph' if data else f'{len(registry.catalog.tools)} tools'} to {path}.")
    if others := sorted(file.name for file in set(path.glob("*.cypher")).difference(written)):
        say(f"The folder also holds {', '.join(others)}, which a load of it would read too.", style="yellow")
    faulty = registry.catalog.faulty
    if faulty and not data:
        say(f"Left out as faulty: {', '.join(faulty)}. `check` says why, and --data keeps them.", style="yellow")


@command("migrate", MANAGE)
def migrate(invocation: Invocation, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Prepare the graph for our writes, as the first `load` does."""
    names = invocation.registry(writes=None if dry_run else "catalog", may_be_new=True).migrate(dry_run=dry_run)
    say("No migration is pending." if not names else "Pending:" if dry_run else "Applied:")
    if as_json:
        print_json({"pending" if dry_run else "applied": names})
    elif names:
        print_text("\n".join(names))
