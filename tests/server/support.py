"""The real server in a process of its own, and the SDK's client to drive it."""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ToolListChangedNotification

SERVE = [sys.executable, "-m", "ontology_tools", "serve"]
MODERN, OLDER = "2026-07-28", "2025-11-25"
REVISIONS = [MODERN, OLDER]
PATIENCE = 60
"""Seconds after which a wait has failed. Speed is for the benchmarks to judge."""


class HttpServer:
    def __init__(self, process, log_file):
        self.process, self._log_file = process, log_file

    @property
    def log(self):
        return self._log_file.read_text()

    @property
    def calls(self):
        return [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]

    @property
    def url(self):
        """Of /mcp. Waits until the server listens."""

        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"http://\S+/mcp", self.log)

        if not hasattr(self, "_url"):
            self._url = eventually(announced)[0]
        return self._url

    @property
    def root(self):
        return self.url.removesuffix("/mcp")


@contextmanager
def http_server(*flags, **options):
    with tempfile.TemporaryDirectory() as folder, (log_file := Path(folder, "log")).open("w") as log:
        command = [*SERVE, "--http", "--port", "0", *map(str, flags)]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        try:
            yield HttpServer(process, log_file)
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


async def soon(condition):
    return await asyncio.to_thread(eventually, condition)


class Connection:
    """An SDK client, with short ways to list, call and hear of changes."""

    def __init__(self, client, announcements):
        self.client, self.announcements = client, announcements

    async def tools(self):
        tools, cursor = {}, None
        while True:
            page = await self.client.list_tools(cursor=cursor)
            tools |= {tool.name: tool for tool in page.tools}
            if not (cursor := page.next_cursor):
                return tools

    async def result(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert not result.is_error, result.content
        (block,) = result.content
        if result.meta and "ontology-tools/result" in result.meta:  # it is compact
            assert all(note in block.text for note in result.structured_content["notes"])
        else:
            assert json.loads(block.text) == result.structured_content
        return result.structured_content

    async def rows(self, name, /, **arguments):
        return (await self.result(name, **arguments))["rows"]

    async def error(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error, result.content
        return result.content[0].text

    async def announced(self):
        await asyncio.wait_for(self.announcements.get(), PATIENCE)


@asynccontextmanager
async def connect(transport, revision):
    announcements = asyncio.Queue()

    async def on_message(message):
        if isinstance(message, ToolListChangedNotification) and revision == OLDER:
            announcements.put_nowait(message)

    async def relay(subscription):
        async for event in subscription:
            announcements.put_nowait(event)

    mode = "legacy" if revision == OLDER else "auto"
    async with AsyncExitStack() as stack:
        client = Client(transport, mode=mode, message_handler=on_message, read_timeout_seconds=PATIENCE)
        await stack.enter_async_context(client)
        assert client.protocol_version == revision
        if revision == MODERN:
            subscription = await stack.enter_async_context(client.listen(tools_list_changed=True))
            stack.callback(asyncio.create_task(relay(subscription)).cancel)
        yield Connection(client, announcements)


@asynccontextmanager
async def over_http(url, revision=MODERN, token=None):
    async with (
        httpx2.AsyncClient(headers=bearer(token), timeout=PATIENCE, trust_env=False) as http,
        connect(streamable_http_client(url, http_client=http), revision) as connection,
    ):
        yield connection


def over_stdio(*flags, revision=MODERN, env=None):
    server = StdioServerParameters(command=SERVE[0], args=[*SERVE[1:], *map(str, flags)], env=env)
    return connect(stdio_client(server, errlog=sys.stderr), revision)


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def request(method, params=None, revision=MODERN, id=1):
    """The headers and the message, as a client of that revision sends them."""
    params = dict(params or {})
    headers = {"accept": "application/json, text/event-stream", "mcp-protocol-version": revision}
    if revision == MODERN:
        headers |= {"mcp-method": method} | ({"mcp-name": params["name"]} if "name" in params else {})
        params["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        } | params.get("_meta", {})
    return headers, {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def post(url, method, params=None, revision=MODERN, headers=None):
    usual, message = request(method, params, revision)
    return http("POST", url, json=message, headers=usual | (headers or {}))


def http(method, url, **options):
    return httpx2.request(method, url, timeout=PATIENCE, trust_env=False, verify=False, **options)


def tool_file(path, *tools, **top_level):
    path.write_text(json.dumps({"tools": [{"description": "A tool."} | tool for tool in tools], **top_level}))
    return path


def in_memory(path, *tools, **top_level):
    """The flags that serve these tools on an empty embedded graph, which is not started until one is called."""
    return "--graph", ":memory:", "--catalog", ":memory:", "--load", tool_file(path, *tools, **top_level)
