"""`init`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from ontology_tools.cli.app import MANAGE, app
from ontology_tools.cli.output import say
from ontology_tools.errors import BackendError
from ontology_tools.shipped import shipped


@app.command("init", rich_help_panel=MANAGE)
def init(
    library: Annotated[str, typer.Argument(help="art or shop.")] = "art",
    graph: Annotated[str | None, typer.Option(hidden=True)] = None,  # every command takes it; this one needs none
) -> None:
    """Copy a sample library, with its data, into the current folder."""
    samples = {folder.name: folder for folder in sorted(shipped("cypher").iterdir()) if folder.is_dir()}
    if library not in samples:
        raise typer.BadParameter(f"choose {' or '.join(samples)}.", param_hint="the library")
    target = Path("cypher", library)
    if target.exists():
        raise BackendError(f"{target} exists already, and was left as it is. Move it away to get a fresh copy.")
    try:
        shutil.copytree(samples[library], target, copy_function=shutil.copyfile)
    except OSError as error:
        raise BackendError(f"Cannot write {target}: {error.strerror or error}.") from None
    say(f"Wrote {target}. Next:\n  ontology-tools load {target}\n  ontology-tools list")
