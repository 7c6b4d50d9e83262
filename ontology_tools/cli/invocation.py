"""The options that commands share, and the registry that they describe."""

import json
import pkgutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer

from ontology_tools.cli.output import ProgressBars, say
from ontology_tools.errors import BackendError

if TYPE_CHECKING:
    from ontology_tools.operations.reconcile import LoadReport
    from ontology_tools.registry import ToolRegistry
    from ontology_tools.view import ToolView

_GRAPH, _CALLER, _LIMITS = "Where the graph is", "Who is calling", "What tools may do"
_RECORD = "The record of calls"


def _option(panel: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **more)


@dataclass
class Invocation:
    graph: Annotated[
        str | None,
        _option(_GRAPH, "A folder, a Neo4j URL or :memory:. Else ONTOLOGY_TOOLS_GRAPH, NEO4J_URI or .ontology-tools."),
    ] = None
    catalog: Annotated[str | None, _option(_GRAPH, "Keep the tools here, apart from the data.")] = None
    database: Annotated[str | None, _option(_GRAPH, "The Neo4j database. Else NEO4J_DATABASE.")] = None
    memory_limit: Annotated[
        int | None, _option(_GRAPH, "Memory for the embedded engine (2048).", min=64, metavar="MB")
    ] = None
    load: Annotated[list[Path] | None, _option(_GRAPH, "Load this file or folder first. Repeatable.")] = None
    role: Annotated[list[str] | None, _option(_CALLER, "Act with this role, not as the owner. Repeatable.")] = None
    context: Annotated[
        list[str] | None, _option(_CALLER, "A value for bound parameters. Repeatable.", metavar="KEY=VALUE")
    ] = None
    bind: Annotated[
        list[str] | None, _option(_CALLER, "Fill a parameter of every tool from the context.", metavar="PARAMETER=KEY")
    ] = None
    require_roles: Annotated[bool, _option(_CALLER, "Close the tools that have no role.", "--require-roles")] = False
    domain: Annotated[str | None, _option(_CALLER, "Only the tools of this domain.")] = None
    allow_writes: Annotated[bool, _option(_LIMITS, "Let tools with `writes: true` run.", "--allow-writes")] = False
    allow_external: Annotated[
        bool, _option(_LIMITS, "Let tools reach files and URLs, as LOAD CSV does.", "--allow-external")
    ] = False
    handlers: Annotated[
        str | None, _option(_LIMITS, "Take the endpoints' handlers from this mapping.", metavar="MODULE:NAME")
    ] = None
    record: Annotated[Path | None, _option(_RECORD, "Keep each call in this SQLite file.", metavar="FILE")] = None
    record_size: Annotated[int | None, _option(_RECORD, "Its size limit (500).", min=1, metavar="MB")] = None
    record_days: Annotated[float | None, _option(_RECORD, "For how many days a call is kept (30).", min=0.001)] = None
    log_arguments: Annotated[bool, _option(_RECORD, "Log and record argument values too.", "--log-arguments")] = False
    semantic: Annotated[bool, _option(_LIMITS, "Use a local embedding model.", "--semantic")] = False
    timeout: Annotated[float | None, _option(_LIMITS, "Seconds a call may take (30).", min=0.001)] = None
    max_rows: Annotated[int | None, _option(_LIMITS, "Rows a call may return (200 for a tool).", min=1)] = None
    max_bytes: Annotated[int | None, _option(_LIMITS, "Bytes a call may return (65536).", min=1)] = None
    compact: Annotated[bool, _option(_LIMITS, "Give a model rows as a table, in fewer tokens.", "--compact")] = False

    def __enter__(self) -> Self:
        self._opened = ExitStack()
        self.progress = self._opened.enter_context(ProgressBars())
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def options(self, **more: Any) -> dict[str, Any]:
        """For `ToolRegistry`, with what the command line leaves open taken from the environment."""
        from ontology_tools.environment import options_from_environment

        same_name = ("graph", "catalog", "database", "require_roles", "allow_writes", "allow_external", "semantic")
        return options_from_environment(
            {name: getattr(self, name) for name in (*same_name, "timeout", "max_rows", "max_bytes", "compact")}
            | {"bind": pairs(self.bind, "--bind"), "context": pairs(self.context, "--context")}
            | {"memory_limit": self.memory_limit and self.memory_limit * 2**20, "progress": self.progress}
            | {"record": self.record, "record_days": self.record_days, "log_arguments": self.log_arguments}
            | {"record_max_bytes": self.record_size and self.record_size * 2**20}
            | {"handlers": self.handlers and _imported(self.handlers)}
            | more
        )

    def registry(
        self, *, writes: str | None = None, may_be_new: bool | None = None, loads: bool = True, **more: Any
    ) -> "ToolRegistry":
        """Open the graph, and load what `--load` names unless `loads` is false.

        `writes` is "catalog" or "data" for a command that does. Such a command may make a new graph, and others
        may not, unless `may_be_new` says otherwise.
        """
        from ontology_tools.environment import DEFAULT_FOLDER
        from ontology_tools.registry import ToolRegistry

        options = self.options(**more)
        writes = writes or ("catalog" if self.load else None)
        graph, catalog = options["graph"], options["catalog"]
        if _is_missing(catalog or graph) and not (writes if may_be_new is None else may_be_new):
            raise _no_graph(catalog or graph)
        if catalog and writes != "data" and _is_missing(graph):
            if graph != DEFAULT_FOLDER:
                raise _no_graph(graph)
            say(f"There is no graph at {graph}, so the tools have no data. Name one with --graph.", style="yellow")
        registry = self._opened.enter_context(ToolRegistry(**options))
        if writes == "data":
            say(f"Writing to {registry.host.graph_location}", style="dim")
        elif writes and registry.host.keeps_catalog:
            say(f"Writing to {registry.host.catalog_location}", style="dim")
        if self.load and loads:
            say_loaded(registry.load(*self.load))
        return registry

    def view(self, registry: "ToolRegistry | None" = None) -> "ToolView":
        """The tools as `--role`, `--context` and `--domain` select them."""
        registry = registry or self.registry()
        view = registry.for_caller(self.role, pairs(self.context, "--context")) if self.role else registry
        return view if self.domain is None else view.in_domain(self.domain)


def _imported(reference: str) -> Any:
    """The operator names the module. Nothing that the graph says is ever imported."""
    try:
        handlers = pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        remedy = "Write module:name, and install the module or put its folder on PYTHONPATH."
        raise BackendError(f"--handlers {reference}: {error}. {remedy}") from None
    if not isinstance(handlers, Mapping) or not all(map(callable, handlers.values())):
        raise BackendError(f"--handlers {reference} must be a dict from each endpoint's name to a function.")
    return handlers


def _is_missing(graph: str) -> bool:
    from ontology_tools.backends import MEMORY, is_url

    return graph != MEMORY and not is_url(graph) and not Path(graph).expanduser().exists()


def _no_graph(graph: str) -> BackendError:
    return BackendError(f"There is no graph at {graph}. Name one with --graph, or make one with `load`.")


def say_loaded(report: "LoadReport", *, dry_run: bool = False) -> None:
    for note in report.notes:
        say(note, style="yellow")
    counts = [f"{len(names)} {outcome}" for outcome, names in report.as_dict().items() if names] or ["none"]
    changed = ", ".join(f"{what}: {count}" for what, count in report.ontology.items())
    ontology = f" {changed.capitalize()}." if changed else ""
    scripts = f" Scripts run: {', '.join(report.scripts)}." if report.scripts else ""
    say(f"{'A dry run, so nothing was written. ' if dry_run else ''}Tools: {', '.join(counts)}.{ontology}{scripts}")


def pairs(entries: Iterable[str] | None, where: str) -> dict[str, Any]:
    """`key=value` entries. What a value means is left to the parameter that receives it."""
    from ontology_tools.catalog.coercion import Unquoted

    found: dict[str, Any] = {}
    for entry in entries or ():
        key, equals, value = entry.partition("=")
        if not (key and equals):
            raise typer.BadParameter(f"write '{entry}' as key=value, in quotes if it has spaces.", param_hint=where)
        if key in found:
            raise typer.BadParameter(f"'{key}' is given twice.", param_hint=where)
        found[key] = Unquoted(value)
    return found


def json_object(text: str | None) -> dict[str, Any]:
    try:
        found = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise typer.BadParameter(f"this is not JSON ({error}).", param_hint="--args") from None
    if not isinstance(found, dict):
        raise typer.BadParameter('give an object, like {"name": "value"}.', param_hint="--args")
    return found
