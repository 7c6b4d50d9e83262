"""Tools, data and a lean MCP client, for the benchmarks that put load on a server."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from tests.server.support import MODERN, request

SHELVES, ITEMS = 100, 2000
ROWS = 5


def stock_data(registry):
    registry.query("CREATE INDEX item_shelf IF NOT EXISTS FOR (i:Item) ON (i.shelf)")
    registry.query(
        f"UNWIND range(0, {ITEMS - 1}) AS n CREATE (:Item {{name: 'item ' + n, number: n, shelf: n % {SHELVES}}})"
    )
    registry.query("CALL db.awaitIndexes()")


def tool(number):
    """Each has a query of its own, two typed parameters and a toolset."""
    return {
        "name": f"items_{number}",
        "description": f"The items on a shelf, in order of number, as report {number} lists them.",
        "cypher_query": "MATCH (i:Item) WHERE i.shelf = $shelf"
        f" RETURN i.name AS name, i.number AS number, {number} AS report ORDER BY number LIMIT $limit",
        "parameters": [
            {"name": "shelf", "type": "integer", "description": f"The shelf that report {number} is about."},
            {"name": "limit", "type": "integer", "description": "How many items to return."},
        ],
        "domain": f"group_{number % 20}",
    }


def expected_rows(number, shelf):
    numbers = range(shelf, ROWS * SHELVES, SHELVES)
    return [{"name": f"item {each}", "number": each, "report": number} for each in numbers]


class Client:
    """One kept-alive connection. It costs a fraction of the SDK's client, so the server is what gets measured."""

    def __init__(self, url, reader, writer, revision):
        self._url, self._reader, self._writer, self._revision = urlsplit(url), reader, writer, revision
        self._sent = 0

    async def ask(self, method, params=None):
        self._sent += 1
        headers, message = request(method, params, self._revision, self._sent)
        body = json.dumps(message).encode()
        headers |= {"host": self._url.netloc, "content-type": "application/json", "content-length": len(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self._writer.write(f"POST {self._url.path} HTTP/1.1\r\n{head}\r\n".encode() + body)
        reply = json.loads(await self._body())
        assert reply["id"] == self._sent and "result" in reply, reply
        return reply["result"]

    async def rows(self, name, arguments):
        result = await self.ask("tools/call", {"name": name, "arguments": arguments})
        assert not result.get("isError"), result
        if "structuredContent" in result:
            return result["structuredContent"]["rows"]
        blocks = [json.loads(block["text"]) for block in result["content"]]  # Toolbox
        return blocks[0] if isinstance(blocks[0], list) else blocks

    async def names(self):
        names, params = [], {}
        while params is not None:
            page = await self.ask("tools/list", params)
            names += [each["name"] for each in page["tools"]]
            params = {"cursor": page["nextCursor"]} if page.get("nextCursor") else None
        return names

    async def _body(self):
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        if length := head.partition(b"content-length:")[2]:
            return await self._reader.readexactly(int(length.partition(b"\r\n")[0]))
        chunks = []
        while size := int(await self._reader.readline(), 16):
            chunks.append((await self._reader.readexactly(size + 2))[:-2])
        await self._reader.readline()
        return b"".join(chunks)


@asynccontextmanager
async def client_of(url, revision=MODERN):
    parts = urlsplit(url)
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
    try:
        yield Client(url, reader, writer, revision)
    finally:
        writer.close()


def environment_for(neo4j):
    return {"NEO4J_USERNAME": neo4j.auth[0], "NEO4J_PASSWORD": neo4j.auth[1]}
