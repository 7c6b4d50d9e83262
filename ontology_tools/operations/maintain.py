"""Adding and removing single tools, and applying migrations."""

from collections.abc import Iterable

from ontology_tools.catalog import migrations
from ontology_tools.catalog.live import LiveCatalog
from ontology_tools.catalog.stored import StoredCatalog
from ontology_tools.catalog.tool import Tool
from ontology_tools.catalog.writing import Draft, editing, form_of
from ontology_tools.errors import DefinitionError, UnknownToolError, did_you_mean


def add(live: LiveCatalog, tool: Tool) -> None:
    """Write a tool that comes from no file."""
    with editing(live.store) as (transaction, stored):
        if tool.name in stored.tools:
            raise DefinitionError(f"A tool named '{tool.name}' exists already. Choose another name.")
        draft = Draft(stored)
        draft.put(form_of(tool), origin=None)
        transaction.apply(draft.finish())
    live.wrote()


def remove(live: LiveCatalog, names: Iterable[str]) -> list[str]:
    """All of these tools, faulty ones too, or none. An alias is not enough to delete by."""
    names = list(dict.fromkeys(names))
    known = StoredCatalog.read(live.store).tools
    for name in names:
        if name not in known:
            real = live.current.aliases.get(name)
            hint = f" It is an alias of '{real}'." if real else did_you_mean(name, known)
            raise UnknownToolError(f"There is no tool named '{name}'.{hint} Nothing was removed.")
    with editing(live.store) as (transaction, stored):
        draft = Draft(stored)
        for name in names:
            for node in stored.tools.get(name, ()):
                draft.remove(node)
        transaction.apply(draft.finish())
    live.wrote()
    return names


def migrate(live: LiveCatalog, *, dry_run: bool = False) -> list[str]:
    """The names of the migrations that were pending."""
    pending = [] if live.store.engine == "memory" else migrations.pending(StoredCatalog.read(live.store))
    if pending and not dry_run:
        with editing(live.store):  # which migrates first
            live.wrote()
    return [path.stem for path in pending]
