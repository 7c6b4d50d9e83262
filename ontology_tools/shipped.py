"""The folders that lie beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["migrations", "cypher"]) -> Path:
    package = Path(__file__).parent
    return package / "_shipped" / folder if (package / "_shipped").is_dir() else package.parent / folder
