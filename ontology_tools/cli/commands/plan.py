"""`plan`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from ontology_tools.cli.app import CALLER, USE, Json, command
from ontology_tools.cli.invocation import Invocation
from ontology_tools.cli.output import print_json, print_text, say

if TYPE_CHECKING:
    from ontology_tools.discovery.planning import Plan, Step


@command("plan", USE, "load", "domain", *CALLER)
def plan(
    invocation: Invocation,
    goal: Annotated[str, typer.Argument(help="A data model or a tool.", show_default=False)],
    have: Annotated[
        list[str] | None, typer.Option(help="Data at hand, or a tool that has run. Repeat it, or use commas.")
    ] = None,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print a Mermaid diagram.")] = False,
    as_json: Json = False,
) -> None:
    """Find the cheapest chain of tools that reaches a data model or a tool."""
    if mermaid and as_json:
        raise typer.BadParameter("choose one of --mermaid and --json.")
    view = invocation.view()
    names = []
    for entry in have or ():
        is_one_name = ("DataModel", entry) in view.catalog.descriptions
        names += [entry] if is_one_name else [name.strip() for name in entry.split(",")]
    found = view.plan(goal, names)
    if as_json:
        print_json(found.as_dict())
    else:
        print_text(found.mermaid() if mermaid else "\n".join(_tree(found)))
    if not found.exact:
        say("The search reached its budget. This plan runs, but a cheaper one may exist.", style="yellow")


def _tree(found: "Plan") -> Iterator[str]:
    """The goal, and under each step those that it waits for. Numbers give the order to run them in."""
    if not found.steps:
        yield f"{found.goal} is already at hand."
        return
    yield f"{found.goal}: {len(found.steps)} step{'s' * (len(found.steps) > 1)}, cost {found.cost:.12g}"
    numbered = {step.tool: (number, step) for number, step in enumerate(found.steps, 1)}
    shown = set()
    stack = [(found.steps[-1].tool, "", True)]
    while stack:
        tool, indent, is_last = stack.pop()
        number, step = numbered[tool]
        facts = "see above" if tool in shown else _facts(step)
        yield f"{indent}{'└──' if is_last else '├──'} {number}. {tool} ({facts})"
        if tool not in shown:
            shown.add(tool)
            latest_first = sorted(step.after, key=lambda name: -numbered[name][0])
            indent += "    " if is_last else "│   "
            stack += [(name, indent, name == latest_first[0]) for name in latest_first]


def _facts(step: "Step") -> str:
    lists = {"requires": step.requires, "produces": step.produces, "inferred:": step.inferred}
    parts = [f"{label} {', '.join(names)}" for label, names in lists.items() if names]
    return "; ".join([f"cost {step.cost:.12g}", *parts])
