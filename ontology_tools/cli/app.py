"""The Typer application, and the options that commands share."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any

import typer

from ontology_tools.cli.invocation import Invocation

USE, MANAGE, BUILD = "Use tools", "Manage tools and data", "Derive tools"
GRAPH = ("graph", "catalog", "database", "memory_limit")
CALLER = ("role", "require_roles", "bind", "allow_writes", "allow_external", "semantic", "handlers")
CALLING = (*CALLER, "context", "timeout", "max_rows", "max_bytes", "compact")
RECORDING = ("record", "record_size", "record_days", "log_arguments")

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Command = Callable[..., None]

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ontology-tools {version('ontology-tools')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tools for LLM agents, kept as nodes in a graph."""


def command(name: str, panel: str, *shared: str) -> Callable[[Command], Command]:
    """Register a function whose first parameter is a `Invocation`.

    The command takes the graph options, and the further fields of `Invocation` that `shared` names.
    """
    options = [
        inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=each.type)
        for each in fields(Invocation)
        if each.name in (*GRAPH, *shared)
    ]

    def register(function: Command) -> Command:
        @wraps(function)
        def run(**values: Any) -> None:
            with Invocation(**{option.name: values.pop(option.name) for option in options}) as invocation:
                function(invocation, **values)

        parameters = [*list(inspect.signature(function).parameters.values())[1:], *options]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name, rich_help_panel=panel)(run)
        return function

    return register
