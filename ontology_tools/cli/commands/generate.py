"""`generate`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ontology_tools.cli.app import BUILD, Json, command
from ontology_tools.cli.invocation import Invocation, pairs
from ontology_tools.cli.output import print_json, say

Names = list[str] | None


@command("generate", BUILD)
def generate(
    invocation: Invocation,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.", show_default=False)],
    ask: Annotated[bool, typer.Option("--ask", help="Draft an ontology for `ask`, in place of the tools.")] = False,
    ontology: Annotated[Path | None, typer.Option(metavar="FILE", help="Take the classes from this RDF file.")] = None,
    include: Annotated[Names, typer.Option(metavar="NAME", help="Only this label or type. Repeatable.")] = None,
    exclude: Annotated[
        Names, typer.Option(metavar="NAME", help="Leave out this label, type or Label.property. Repeatable.")
    ] = None,
    key: Annotated[Names, typer.Option(metavar="LABEL=PROPERTY", help="Look its nodes up by this. Repeatable.")] = None,
    scope: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="Hold every node to the caller's value of this property.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write an ontology or tool files, from the data's own schema or from OWL."""
    registry = invocation.registry(may_be_new=ontology is not None)
    chosen = {label: str(name) for label, name in pairs(key, "--key").items()}
    report = registry.generate(
        out, ontology=ontology, include=include or (), exclude=exclude or (), keys=chosen, scope=scope, ask=ask
    )
    warnings = [
        *report.notes,
        *(f"{path} was edited, so it is left as it is. Delete it to have it rewritten." for path in report.kept),
        *(f"{path} is from an earlier run. Delete it unless you still want it." for path in report.stale),
        *(f"{path} was from an earlier run and not scoped, so it is removed." for path in report.removed),
    ]
    if report.taken_over:
        warnings.append(
            f"{len(report.taken_over)} of these tools are loaded from another folder, and would be replaced."
        )
    for warning in warnings:
        say(warning, style="yellow")
    if report.keys:
        say(f"Keys (change one with --key): {', '.join(f'{label}={name}' for label, name in report.keys.items())}.")
    say(f"Tools: {len(report.tools)}. Files written: {len(report.written)}, unchanged: {len(report.unchanged)}.")
    options = " --prune" * bool(report.removed) + " --replace" * bool(report.taken_over)
    say(f"Review them, then run: ontology-tools load {shlex.quote(str(out))}{options}")
    if as_json:
        print_json(report.as_dict())
