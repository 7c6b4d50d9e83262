"""`analyze`."""

from typing import Annotated

import typer

from ontology_tools.cli.app import BUILD, Json, command
from ontology_tools.cli.invocation import Invocation
from ontology_tools.cli.output import print_json, print_table, print_text

_TOOLS_SHOWN, _HUBS_SHOWN = 12, 10


@command("analyze", BUILD, "load")
def analyze(
    invocation: Invocation,
    hub_percentile: Annotated[
        float, typer.Option(min=0, max=100, help="Set aside tools whose degree is above this percentile.")
    ] = 80,
    as_json: Json = False,
) -> None:
    """Report the catalog's clusters, hubs, gaps and surprising edges."""
    found = invocation.registry().analyze(hub_percentile=hub_percentile)
    if as_json:
        print_json(found.as_dict())
        return
    sections = {
        "Clusters, as suggested toolsets": [
            {"cluster": name, "size": len(tools), "tools": _some(tools)} for name, tools in found.clusters
        ],
        "Hubs": [hub._asdict() for hub in found.hubs[:_HUBS_SHOWN]],
        "Gaps": [gap._asdict() for gap in found.gaps],
        "Surprises": [
            {"edge": f"{each.source} {each.type} {each.target}", "why": "; ".join(each.reasons)}
            for each in found.surprises
        ],
    }
    for (title, rows), entries in zip(sections.items(), vars(found).values(), strict=True):
        print_text(f"{title}: {len(entries) or 'none'}{f', the first {len(rows)}' if len(rows) < len(entries) else ''}")
        if rows:
            print_table(rows)
        print_text("")


def _some(tools: list[str]) -> str:
    return ", ".join(tools[:_TOOLS_SHOWN]) + (", ..." if len(tools) > _TOOLS_SHOWN else "")
