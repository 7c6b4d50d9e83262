"""The command line. It parses, calls the library and prints."""

import logging
import pkgutil
import sys
from importlib import import_module

from ontology_tools.cli import commands
from ontology_tools.cli.app import app
from ontology_tools.cli.output import say
from ontology_tools.errors import OntologyToolsError

for module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    logging.getLogger("neo4j").addHandler(logging.NullHandler())  # its faults reach the user as our errors
    try:
        app(prog_name="ontology-tools")
    except OntologyToolsError as error:
        say(f"Error: {error}", style="red")
        sys.exit(1)
