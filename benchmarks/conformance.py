"""The scenarios of the MCP conformance suite that suit any tool server, run against the real one.

The suite needs Node 22. If the PATH has none, micromamba fetches it from conda-forge into the cache folder.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.server.support import MODERN, OLDER, http_server, in_memory
from tests.support.neo4j_server import CACHE

SUITE = "0.2.0-alpha.12"
"""The first line of releases that knows the 2026-07-28 revision."""
SCENARIOS = {
    "server-initialize": [OLDER],
    "server-session-lifecycle": [OLDER],
    "ping": [OLDER],
    "tools-list": [OLDER, MODERN],
    "tools-call-simple-text": [OLDER, MODERN],
    "tools-call-error": [OLDER, MODERN],
    "server-sse-multiple-streams": [OLDER, MODERN],
    "dns-rebinding-protection": [OLDER, MODERN],
    "server-stateless": [MODERN],
    "http-header-validation": [MODERN],
    "caching": [MODERN],
}
NOT_APPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability": "no tool needs a capability of the client",
    "sep-2575-missing-capability-http-400": "no tool needs a capability of the client",
    "sep-2575-server-sends-tools-list-changed-on-subscription": "it needs a tool that changes the catalog",
    "sep-2575-server-sends-prompts-list-changed-on-subscription": "no prompts",
    "sep-2549-prompts-list-caching-hints": "no prompts",
    "sep-2549-resources-list-caching-hints": "no resources",
    "sep-2549-resources-templates-list-caching-hints": "no resources",
    "sep-2549-resources-read-caching-hints": "no resources",
}
"""Checks, within those scenarios, of what this server does not offer."""
FIXTURES = [
    {"name": "test_simple_text", "cypher_query": "RETURN 'This is a simple text response for testing.' AS text"},
    {"name": "test_error_handling", "cypher_query": "UNWIND [0] AS n RETURN 1 / n AS never"},
]


def find_node():
    fetched = CACHE / "node" / "bin"
    for node in filter(None, (shutil.which("node"), shutil.which("node", path=fetched))):
        if int(subprocess.check_output([node, "--version"], text=True).lstrip("v").partition(".")[0]) >= 22:
            return Path(node)
    if not shutil.which("micromamba"):
        sys.exit("The conformance suite needs Node 22 or later. Put it, or micromamba, on the PATH.")
    subprocess.run(["micromamba", "create", "-qy", "-p", fetched.parent, "-c", "conda-forge", "nodejs=22"], check=True)
    return fetched / "node"


def install_suite():
    os.environ["PATH"] = f"{find_node().parent}{os.pathsep}{os.environ['PATH']}"
    folder = CACHE / f"conformance-{SUITE}"
    if not (program := folder / "node_modules" / ".bin" / "conformance").exists():
        package = f"@modelcontextprotocol/conformance@{SUITE}"
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, package], check=True)
    return program


def checks_of(program, url, scenario, revision):
    with tempfile.TemporaryDirectory() as results:
        command = [program, "server", "--url", url, "--scenario", scenario, "--spec-version", revision, "-o", results]
        done = subprocess.run(command, capture_output=True, text=True)
        checks = [check for file in Path(results).rglob("checks.json") for check in json.loads(file.read_text())]
    if not checks:
        sys.exit(f"{scenario} checked nothing:\n{done.stdout}{done.stderr}")
    return checks


def main():
    program, failures = install_suite(), 0
    with tempfile.TemporaryDirectory() as folder, http_server(*in_memory(Path(folder, "t.json"), *FIXTURES)) as server:
        for scenario, revisions in SCENARIOS.items():
            for revision in revisions:
                checks = [
                    each for each in checks_of(program, server.url, scenario, revision) if each["status"] != "INFO"
                ]
                others = [check for check in checks if check["status"] != "SUCCESS"]
                print(f"{scenario:<30} {revision}  {len(checks) - len(others)} of {len(checks)} passed", flush=True)
                for check in others:
                    if reason := NOT_APPLICABLE.get(check["id"]):
                        print(f"    not applicable, {reason}: {check['id']}")
                    else:
                        failures += 1
                        print(f"    {check['status']}: {check['id']}. {check.get('errorMessage', '')}")
    if failures:
        sys.exit(f"Checks that failed: {failures}.")


if __name__ == "__main__":
    main()
