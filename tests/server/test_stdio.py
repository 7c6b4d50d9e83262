"""The server on pipes that break or fill up."""

import json
import os
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import psutil
import pytest

from tests.server.support import PATIENCE, SERVE, in_memory, over_stdio, request

ONE = {"name": "one", "cypher_query": "RETURN 9007199254740993 AS n"}
CALL = json.dumps(request("tools/call", {"name": "one"})[1]) + "\n"


@pytest.fixture
def flags(tmp_path):
    return list(map(str, in_memory(tmp_path / "t.json", ONE)))


@pytest.mark.parametrize("takes_the_log_along", [False, True])
def test_a_client_that_vanishes_during_a_call_is_no_error(flags, takes_the_log_along):
    with subprocess.Popen([*SERVE, *flags], stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as server:
        next(line for line in server.stderr if line.startswith("Serving"))
        server.stdout.close()
        if takes_the_log_along:
            server.stderr.close()
        server.stdin.write(CALL)
        server.stdin.close()
        assert server.wait(PATIENCE) == 0
        assert takes_the_log_along or "Traceback" not in server.stderr.read()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_stdout_is_one_line(flags):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*SERVE, *flags], input=CALL, stdout=full, stderr=PIPE, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1] == "Error: Cannot write to standard output: No space left on device."
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_no_search_has_to_load_numpy_while_stdin_is_read(flags):
    """That hangs on Windows."""
    with subprocess.Popen([*SERVE, *flags, "--search"], stdin=PIPE, stdout=PIPE, text=True) as server:
        print(json.dumps(request("tools/list")[1]), file=server.stdin, flush=True)
        assert "search_tools" in server.stdout.readline()
        assert any("numpy" in each.path for each in psutil.Process(server.pid).memory_maps())
        assert Path(f"/proc/{server.pid}/fd/0").readlink() == Path(os.devnull)


@pytest.mark.anyio
async def test_the_output_schema_fits_a_compact_result(flags):
    """The SDK's client holds every result to it, so the other tests cover full ones."""
    async with over_stdio(*flags, "--compact") as mcp:
        assert (await mcp.tools())["one"].output_schema["required"] == ["rows", "truncated"]
        result = await mcp.client.call_tool("one", {})
    assert result.structured_content == {"rows": [{"n": "9007199254740993"}], "truncated": False, "notes": []}
