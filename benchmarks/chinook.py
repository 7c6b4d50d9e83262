"""The Chinook sample database, from its CSV files to the worked requests: `python -m benchmarks.chinook FOLDER`."""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import report
from ontology_tools import ToolRegistry
from ontology_tools.formats.manifest import read_manifest
from tests.operations.graphs import content
from tests.server.support import over_stdio
from tests.support.neo4j_server import running_neo4j
from tests.support.tools import cli, define

FOREIGN_KEYS = {
    *("Album.ArtistId Artist", "Customer.SupportRepId Employee", "Employee.ReportsTo Employee"),
    *("Invoice.CustomerId Customer", "InvoiceLine.InvoiceId Invoice", "InvoiceLine.TrackId Track"),
    *("PlaylistTrack.PlaylistId Playlist", "PlaylistTrack.TrackId Track"),
    *("Track.AlbumId Album", "Track.GenreId Genre", "Track.MediaTypeId MediaType"),
}
LONG_TABLES = ("Album", "Artist", "Customer", "Invoice", "Track")


def drafted(data, scratch):
    cli("import", data, "--draft", scratch / "import.yaml")
    found = {
        f"{entry.file.stem}.{end.column} {end.label}"
        for entry in read_manifest(scratch / "import.yaml")
        for end in filter(None, [*(link.to for link in entry.links), entry.start, entry.end])
    }
    report("Of 11 foreign keys, those that the draft has", len(found & FOREIGN_KEYS), at_least=9)
    report("Wrong ones in it", len(found - FOREIGN_KEYS), at_most=0)


def is_right(registry, question):
    def comparable(rows):
        rounded = [[round(cell, 2) if isinstance(cell, float) else cell for cell in row] for row in rows]
        return rounded if "order_by" in question["request"] else sorted(rounded)

    return comparable(row.values() for row in registry.run("ask", question["request"]).rows) == comparable(
        question["rows"]
    )


def fifty_rows(registry, label):
    """A tool that gives every column."""
    names = registry.query(f"MATCH (n:{label}) UNWIND keys(n) AS name RETURN DISTINCT name ORDER BY name").rows
    columns = ", ".join(f"n.{row['name']} AS {row['name']}" for row in names)
    return {"name": label, "cypher_query": f"MATCH (n:{label}) RETURN {columns} ORDER BY {label}Id LIMIT 50"}


async def sizes(graph):
    async def text_of(mcp, name):
        return (await mcp.client.call_tool(name, {})).content[0].text

    async with over_stdio("--graph", graph) as plain, over_stdio("--graph", graph, "--compact") as compact:
        tools = [each for name, each in (await plain.tools()).items() if name not in LONG_TABLES]
        listing = json.dumps([each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in tools])
        report(
            "Characters in the tool list and `describe`",
            len(listing + await text_of(plain, "describe")),
            at_most=12_000,
        )
        for label in LONG_TABLES:
            share = len(await text_of(compact, label)) / len(await text_of(plain, label))
            report(f"Characters of a compact result over a plain one: 50 rows of {label}", share, at_most=0.5)


def main(folder):
    data = Path(folder)
    questions = list(map(json.loads, (data / "questions.jsonl").read_text(encoding="utf-8").splitlines()))
    with running_neo4j() as server, tempfile.TemporaryDirectory() as scratch:
        drafted(data, Path(scratch))
        with ToolRegistry(f"{scratch}/graph") as embedded, ToolRegistry(server.uri, auth=server.auth) as neo4j:
            for registry in (embedded, neo4j):
                registry.import_manifest(data / "import.yaml")
            if content(embedded) != content(neo4j):
                sys.exit("The two engines hold different graphs.")
            for name, registry in (("embedded", embedded), ("Neo4j", neo4j)):
                registry.load(data / "ontology.yaml")
                right = sum(is_right(registry, each) for each in questions)
                report(f"Worked requests that give SQL's rows, {name}", right, at_least=len(questions))
            define(embedded, *(fifty_rows(embedded, label) for label in LONG_TABLES))
        asyncio.run(sizes(f"{scratch}/graph"))


if __name__ == "__main__":
    main(*sys.argv[1:])
