"""`list`, `show` and `run`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontology_tools.cli.app import CALLER, CALLING, RECORDING, USE, Json, command
from ontology_tools.cli.invocation import Invocation, json_object, pairs
from ontology_tools.cli.output import print_json, print_table, print_text, say

if TYPE_CHECKING:
    from ontology_tools import Result, Tool, ToolView

Name = Annotated[str, typer.Argument(help="A tool's name or alias.", show_default=False)]
Args = Annotated[str | None, typer.Option("--args", metavar="JSON", help="Arguments as a JSON object.")]
_RELATED_SHOWN = 10


@command("list", USE, "load", "domain", *CALLING)
def list_tools(
    invocation: Invocation,
    everything: Annotated[bool, typer.Option("--all", help="Include deprecated tools.")] = False,
    schema_format: Annotated[
        str | None, typer.Option("--format", help="Print schemas for openai, openai-strict, anthropic or gemini.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the tools."""
    from ontology_tools.execution.schemas import FORMATS

    if schema_format is not None and schema_format not in FORMATS:
        raise typer.BadParameter(f"use one of {', '.join(FORMATS)}.", param_hint="--format")
    view = invocation.view()
    tools = view.tools(deprecated=everything)
    if schema_format:
        print_json(view.schemas(schema_format))
    elif as_json:
        print_json([_listed(view, tool) for tool in tools])
    elif tools:
        print_table([_summary(view, tool) for tool in tools])
    else:
        say("There are no tools to list.")
    if faulty := view.catalog.faulty:
        say(f"Left out as faulty: {', '.join(faulty)}. `check` says why.", style="yellow")


def _listed(view: "ToolView", tool: "Tool") -> dict[str, Any]:
    return {
        "name": tool.name,
        "description": tool.description,
        "input_schema": view.input_schema(tool),
        "writes": not tool.read_only,
        "runnable": view.runnable(tool),
    } | ({"deprecated": True} if tool.deprecated else {})


def _summary(view: "ToolView", tool: "Tool") -> dict[str, str]:
    schema = view.input_schema(tool)
    marks = {"writes": tool.writes, "deprecated": tool.deprecated, "not runnable here": not view.runnable(tool)}
    return {
        "name": tool.name,
        "parameters": ", ".join(name if name in schema["required"] else f"{name}?" for name in schema["properties"]),
        "description": "".join(f"[{mark}] " for mark, applies in marks.items() if applies) + tool.description,
    }


@command("show", USE, "load", *CALLER)
def show(invocation: Invocation, name: Name, as_json: Json = False) -> None:
    """Show one tool, with its query, edges and origin."""
    from ontology_tools.formats.yaml_text import dump_yaml

    view = invocation.view()
    tool = view.tool(name)
    related = {
        "origin": tool.origin,
        "derived": [edge._asdict() for edge in tool.derived],
        "replacement": view.replacement(tool.name),
        "next_tools": [each["name"] for each in view.next_tools(tool.name)][:_RELATED_SHOWN],
        "substitutes": [each["name"] for each in view.substitutes(tool.name)],
    }
    parameters = {parameter.name: parameter.as_config() for parameter in tool.parameters}
    if as_json:
        print_json(tool.as_config() | {"parameters": parameters} | related)
        return
    shown = tool.as_config() | {key: value for key, value in ({"parameters": parameters} | related).items() if value}
    query = shown.pop("cypher_query", None)
    print_text(dump_yaml(shown | {"origin": tool.origin or "written by hand"}) + (f"\n{query}" if query else ""))


@command("run", USE, "load", *CALLING, *RECORDING)
def run(
    invocation: Invocation,
    name: Name,
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", show_default=False)] = None,
    args: Args = None,
    as_json: Json = False,
) -> None:
    """Call a tool."""
    as_json_text, as_pairs = json_object(args), pairs(arguments, "the arguments")
    if twice := as_json_text.keys() & as_pairs.keys():
        raise typer.BadParameter(f"'{twice.pop()}' is also given as key=value.", param_hint="--args")
    view = invocation.view()
    if view.tool(name).writes and view.runnable(name):
        say(f"Writing to {view.host.graph_location}", style="dim")
    result = view.run(name, as_json_text | as_pairs)
    if as_json:
        print_json(result.as_dict())
    else:
        print_result(result)


def print_result(result: "Result") -> None:
    """A table on a terminal, and the text that a model would get in a pipe."""
    if result.prose or not result.rows or not sys.stdout.isatty():
        print_text(result.text)
        return
    print_table(result.rows)
    for note in result.remarks[: -1 if result.truncated else None]:
        say(note, style="yellow")
    if result.truncated:
        say(f"Cut after {len(result.rows)} rows. See --max-rows and --max-bytes.", style="yellow")
