"""`infer`."""

from typing import Annotated

import typer

from ontology_tools.cli.app import BUILD, Json, command
from ontology_tools.cli.commands.manage import DryRun
from ontology_tools.cli.invocation import Invocation
from ontology_tools.cli.output import print_json, print_table, say


@command("infer", BUILD)
def infer(
    invocation: Invocation,
    dry_run: DryRun = False,
    clear: Annotated[bool, typer.Option("--clear", help="Remove every derived edge instead.")] = False,
    as_json: Json = False,
) -> None:
    """Derive what each tool requires, produces and resembles from its query."""
    registry = invocation.registry(writes=None if dry_run else "catalog", may_be_new=False)
    report = registry.infer(dry_run=dry_run, clear=clear)
    if as_json:
        print_json(report.as_dict())
    elif dry_run:
        changed = {"add": report.added, "remove": report.removed}
        print_table([{"would": verb} | edge._asdict() for verb, edges in changed.items() for edge in edges])
    counts = [f"{len(edges)} {outcome}" for outcome, edges in vars(report).items() if edges] or ["none"]
    say(f"{'A dry run, so nothing was written. ' if dry_run else ''}Derived edges: {', '.join(counts)}.")
