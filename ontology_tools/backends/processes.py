"""Running one of our modules in a process of its own."""

import os
import sys
from pathlib import Path


def python_running(module: str, *arguments: str) -> list[str]:
    """The command that calls the module's `main`, which finds these arguments at the start of `sys.argv[1:]`."""
    boot = f"import sys; sys.path += sys.argv[{len(arguments) + 1}:]; from {module} import main; main()"
    return [_python(), "-P", "-c", boot, *arguments, *_import_path()]


def _python() -> str:
    # A Windows virtual environment's python.exe only launches the real one, which is the one to measure.
    return getattr(sys, "_base_executable", sys.executable) if os.name == "nt" else sys.executable


def _import_path() -> list[str]:
    """Where we import from, without the places where a user's own modules could shadow ours."""
    users = {Path.cwd(), Path(sys.argv[0] if sys.argv else "").resolve().parent}
    ours = Path(__file__).resolve().parents[2]
    return [str(path) for path in (ours, *(Path(entry).resolve() for entry in sys.path)) if path not in users - {ours}]
