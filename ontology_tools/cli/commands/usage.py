"""`usage`, `promote` and `accept`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from ontology_tools.cli.app import BUILD, Json, command
from ontology_tools.cli.invocation import Invocation
from ontology_tools.cli.output import print_json, print_table, print_text, say

Record = Annotated[Path, typer.Option(metavar="FILE", help="The record of calls.", show_default=False)]


@command("usage", BUILD, "load")
def usage(
    invocation: Invocation,
    record: Record,
    since: Annotated[str | None, typer.Option(help="A span like 7d or 12h, or a date. Else all that is kept.")] = None,
    as_json: Json = False,
) -> None:
    """Show what agents have called, and what they have asked for in vain."""
    found = invocation.registry(may_be_new=True).usage(record, since=since)
    for why, calls in found.dropped.items():
        say(f"Calls that the record lacks, as {why}: {calls:,}.", style="yellow")
    if as_json:
        return print_json(found.as_dict())
    questions = [
        {"id": each["id"], "calls": each["calls"], "question": each.get("cypher_query") or json.dumps(each["request"])}
        for each in found.questions
    ]
    sections = {
        "Tools": found.tools,
        "Unused": [{"name": name} for name in found.unused],
        "Failures": found.failures,
        "Searches that led to no call": found.unanswered,
        "Questions, for `promote`": questions,
        "Suggested examples, for `accept`": found.suggestions,
    }
    if not (found.tools or found.failures):
        say("No call is recorded for that time.")
    for title, rows in sections.items():
        if rows:
            print_text(f"\n{title}")
            print_table(rows)
    return None


@command("promote", BUILD)
def promote(
    invocation: Invocation,
    question: Annotated[str, typer.Argument(metavar="ID", help="As `usage` lists it.", show_default=False)],
    record: Record,
    name: Annotated[str, typer.Option(help="The new tool's name.", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The tool file to write.", show_default=False)],
    description: Annotated[str | None, typer.Option(help="What the model reads.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
) -> None:
    """Turn a question that agents have asked into a tool file."""
    registry = invocation.registry(may_be_new=True)
    tool = registry.promote(question, record, name=name, out=out, description=description, force=force)
    callers = ", ".join(tool.roles) or ("the owner alone" if tool.restricted else "anyone")
    say(
        f"Wrote {out}. It is for {callers}, and takes: {', '.join(each.name for each in tool.parameters) or 'nothing'}."
    )
    say(f"Review its description, then run: ontology-tools load {shlex.quote(str(out))}")


@command("accept", BUILD)
def accept(
    invocation: Invocation,
    suggestions: Annotated[
        list[str], typer.Argument(metavar="ID...", help="As `usage` lists them.", show_default=False)
    ],
    record: Record,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Stop suggesting them instead.")] = False,
) -> None:
    """Make searches that led to a tool examples of it."""
    registry = invocation.registry(writes=None if dismiss else "catalog", may_be_new=False)
    for each in registry.accept(*suggestions, record=record, dismiss=dismiss):
        say(f"{'Dismissed for' if dismiss else 'Now an example of'} {each['tool']}: {each['request']}")
