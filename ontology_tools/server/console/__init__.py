"""The console: a page at `/` to see, try and write tools, and the JSON routes under `/console/api` that it calls."""

from starlette.routing import BaseRoute, Route

from ontology_tools.server.console import browsing, classes, curating, files, pictures
from ontology_tools.server.console.api import Action, Api
from ontology_tools.server.console.viewer import Curators
from ontology_tools.server.gate import Gate
from ontology_tools.view import ToolView


def routes(gate: Gate, served: ToolView, *, author: bool, author_role: str | None) -> list[BaseRoute]:
    curators = Curators(gate, served, author, author_role)
    for_all: list[Action] = [*browsing.ACTIONS, *pictures.ACTIONS, *classes.ACTIONS]
    api = Api(gate, curators, for_all=for_all, for_curators=curating.ACTIONS)
    return [
        Route("/", files.serve),
        Route("/console/api/{action}", api.answer, methods=["POST"]),
        Route("/console/{file:path}", files.serve),
    ]
