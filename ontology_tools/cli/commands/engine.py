"""`engine`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontology_tools.cli.app import MANAGE, Json, command
from ontology_tools.cli.invocation import Invocation
from ontology_tools.cli.output import print_json, print_text, say
from ontology_tools.errors import BackendError

if TYPE_CHECKING:
    from ontology_tools.backends.local.switching import Engines

_NAMES = {"graphforge": "GraphForge", "neo4j": "a private Neo4j"}


class Wish(StrEnum):
    neo4j = "neo4j"
    graphforge = "graphforge"
    stop = "stop"


@command("engine", MANAGE)
def engine(
    invocation: Invocation,
    wish: Annotated[
        Wish | None, typer.Argument(help="The engine to move the graph to, or `stop`.", show_default=False)
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Download Neo4j from this Maven repository.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say which engine keeps the graph, move it to the other, or stop the private Neo4j."""
    from ontology_tools.backends import MEMORY, is_url
    from ontology_tools.backends.local.switching import Engines

    graph = invocation.options()["graph"]
    if graph == MEMORY or is_url(graph):
        if wish:
            what = ":memory:" if graph == MEMORY else "a Neo4j server that you run yourself"
            raise BackendError(
                f"`engine {wish}` is for a graph in a folder, and this one is {what}. Pass --graph FOLDER."
            )
        facts, sentence = _other_graph(invocation, graph)
    else:
        engines = Engines(graph, invocation.options().get("memory_limit"))
        if wish is Wish.stop:
            say("Stopped the private Neo4j." if engines.stop() else "No private Neo4j was running.")
        elif wish:
            _switch(invocation, engines, wish, mirror)
        facts, sentence = _folder(engines, graph)
    if as_json:
        print_json(facts)
    elif wish is not Wish.stop:
        print_text(sentence)


def _switch(invocation: Invocation, engines: "Engines", engine: str, mirror: str | None) -> None:
    from ontology_tools.operations.switch import switch

    switched = switch(engines, engine, mirror=mirror, progress=invocation.progress)
    engines.start()
    if switched and switched.old_copy:
        say(f"Moved and compared. Nodes: {switched.nodes:,}. Relationships: {switched.relationships:,}.")
        say(f"The old copy is in {switched.old_copy}. Delete it when you no longer want it.")
        for note in switched.notes:
            say(note, style="yellow")
    elif switched:
        say(
            "The folder held no graph, so this one is empty. If you meant another, name it with --graph.",
            style="yellow",
        )


def _folder(engines: "Engines", graph: str) -> tuple[dict[str, Any], str]:
    status = engines.status()
    facts = {"graph": graph, "engine": status.engine, "version": status.version, "running": status.running}
    sentence = f"{graph} is kept by {_NAMES[status.engine]} {status.version}"
    if status.memory is None:
        return facts, f"{sentence}, which needs no server."
    facts |= {"url": status.url, "password_file": str(status.password_file), "memory_mb": status.memory // 2**20}
    return facts, f"{sentence}, which {f'runs at {status.url}' if status.running else 'starts when it is needed'}."


def _other_graph(invocation: Invocation, graph: str) -> tuple[dict[str, Any], str]:
    from ontology_tools.backends import MEMORY

    if graph == MEMORY:
        return {"graph": graph, "engine": "graphforge", "running": False}, f"{graph} is kept by GraphForge."
    host = invocation.registry(allow_offline=True, catalog=None).host
    is_up = host.freshness.failure is None
    facts = {"graph": host.graph_location, "engine": "neo4j", "running": is_up}
    return (
        facts,
        f"{host.graph_location} is a Neo4j server of your own, which {'runs' if is_up else 'cannot be reached'}.",
    )
