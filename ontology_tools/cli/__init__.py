"""The command line. It parses, calls the library and prints."""

import logging
import sys
from importlib import import_module

from typer.main import get_group

from ontology_tools.cli.app import app
from ontology_tools.cli.output import delivering, say, use_utf8
from ontology_tools.errors import OntologyToolsError

# In the order of --help.
for module in (
    "tools",
    "search",
    "plan",
    "serve",
    "chat",
    "init",
    "manage",
    "diff",
    "importing",
    "engine",
    "generate",
    "usage",
    "infer",
    "analyze",
):
    import_module(f"{__name__}.commands.{module}")


def main() -> None:
    use_utf8()
    logging.getLogger("neo4j").addHandler(logging.NullHandler())  # its faults reach the user as our errors
    group = get_group(app)
    for command in (group, *group.commands.values()):
        for parameter in command.params:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""  # Typer shows <bool>, as if a flag took a value
    try:
        with delivering():
            group(prog_name="ontology-tools")
    except OntologyToolsError as error:
        say(f"Error: {error}", style="red")
        sys.exit(1)
