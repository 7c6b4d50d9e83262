"""Running the server as a process of its own, until it is told to stop."""

import asyncio
import errno
import os
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, BinaryIO

import uvicorn
from mcp.server.context import CallNext, HandlerResult
from mcp.server.stdio import stdio_server
from starlette.applications import Starlette

from ontology_tools.errors import BackendError
from ontology_tools.server.gate import Gate
from ontology_tools.server.protocol import Context, ToolServer
from ontology_tools.streams import discard
from ontology_tools.view import ToolView

GRACE = 8
"""Seconds that calls under way get to finish. Docker kills a container 10 s after asking it to stop."""
_KEEP_ALIVE = 75
"""Above the 60 s for which load balancers commonly keep a connection, or they would send calls down closed ones."""
_DRAIN_STEP = 0.05
_CLIENT_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)
"""The last is what Windows makes of a closed pipe."""


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise BackendError(f"Cannot listen on {host}, port {port}: {reason}. See --host and --port.") from None


def serve_http(view: ToolView, app: Starlette, listener: socket.socket) -> None:
    class Server(uvicorn.Server):
        async def serve(self, sockets: list[socket.socket] | None = None) -> None:
            async with view.host.serving():
                await super().serve(sockets)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.end_streams()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=GRACE,
    )
    server = Server(config)
    # Uvicorn raises the signal again once it has stopped. By default that would kill us with the graph still open.
    _on_stop(lambda: setattr(server, "should_exit", True))
    server.run([listener])


def serve_stdio(view: ToolView, *, search: bool, **gate_options: Any) -> None:
    import_module("numpy")  # on Windows, loading it hangs while another thread waits for stdin
    try:
        asyncio.run(_serve_stdio(ToolServer(Gate(view, **gate_options), search=search)))
    except* OSError as failures:  # only the writer lets one through
        failure = _first(failures)
        if failure.errno not in _CLIENT_GONE:
            raise BackendError(f"Cannot write to standard output: {failure.strerror}.") from None
    try:
        sys.stderr.flush()
    except OSError:  # the client was reading the log too
        discard(sys.stderr)


def _first(failures: BaseExceptionGroup[OSError]) -> OSError:
    first = failures.exceptions[0]
    return first if isinstance(first, OSError) else _first(first)


async def _serve_stdio(server: ToolServer) -> None:
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()
    under_way = 0

    def deliver(line: bytes) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lines.put_nowait, line)

    def read(source: BinaryIO) -> None:
        with suppress(OSError), source:
            for line in source:
                deliver(line)
        deliver(b"")

    async def counting(ctx: Context, call_next: CallNext) -> HandlerResult:
        nonlocal under_way
        is_awaited = ctx.request_id is not None and ctx.method != "subscriptions/listen"
        under_way += is_awaited
        try:
            return await call_next(ctx)
        finally:
            under_way -= is_awaited

    async def requests() -> AsyncIterator[str]:
        """The SDK drops the calls under way when its input ends, so that end is put off until they have."""
        while line := await lines.get():
            yield line.decode(errors="replace")
        server.announcer.close()
        deadline, quiet_steps = loop.time() + GRACE, 0
        while quiet_steps < 2 and loop.time() < deadline:
            await asyncio.sleep(_DRAIN_STEP)
            quiet_steps = 0 if under_way else quiet_steps + 1

    server.middleware.append(counting)
    _on_stop(lambda: deliver(b""))
    # The SDK's own reader blocks in a thread that no signal can end.
    threading.Thread(target=read, args=[_taken_stdin()], name="stdin", daemon=True).start()
    stdin: Any = requests()
    async with stdio_server(stdin) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _taken_stdin() -> BinaryIO:
    """Everyone else then finds stdin empty, so no library or child process can wait on it, or eat a request."""
    taken = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    discard(sys.stdin)
    return taken


def _on_stop(stop: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop())
