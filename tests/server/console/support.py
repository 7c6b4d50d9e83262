import json

from starlette.testclient import TestClient

from ontology_tools.server import create_app
from tests.server.support import bearer

ROLES = {"ana": ["lead"], "ben": ["support"], "eve": []}
SAVE = {"config": {"name": "planted", "cypher_query": "RETURN 1 AS n"}, "start": None, "arguments": {}, "context": {}}


def token_of(subject):
    return subject * 8


def token_file(folder):
    path = folder / "tokens.json"
    path.write_text(json.dumps([{"token": token_of(s), "subject": s, "roles": roles} for s, roles in ROLES.items()]))
    return path


class Console:
    """The console's routes, called as its page calls them."""

    def __init__(self, view, **options):
        self.client = TestClient(create_app(view, **options), base_url="http://localhost:8000")

    def post(self, action, who=None, headers=None, **body):
        headers = bearer(who and token_of(who)) | (headers or {})
        return self.client.post(f"/console/api/{action}", json=body, headers=headers)

    def __call__(self, action, who=None, **body):
        response = self.post(action, who, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def names(self, who=None, **body):
        return [tool["name"] for tool in self("tools", who, **body)["tools"]]
