"""`search`."""

from dataclasses import asdict
from typing import Annotated

import typer

from ontology_tools.cli.app import CALLER, USE, Json, command
from ontology_tools.cli.invocation import Invocation
from ontology_tools.cli.output import print_json, print_table, say


@command("search", USE, "load", "domain", *CALLER)
def search(
    invocation: Invocation,
    request: Annotated[list[str], typer.Argument(help="What you want done, in your own words.", show_default=False)],
    k: Annotated[int, typer.Option("-k", min=1, help="The most tools to print.")] = 10,
    as_json: Json = False,
) -> None:
    """Find the best tools for a request, with the tools that they depend on."""
    matches = invocation.view().search(" ".join(request), k)
    if as_json:
        print_json([asdict(match) for match in matches])
    elif matches:
        print_table([{"name": match.name, "score": match.score, "why": match.why} for match in matches])
    else:
        say("No tool matches." + ("" if invocation.semantic else " --semantic also searches by meaning."))
