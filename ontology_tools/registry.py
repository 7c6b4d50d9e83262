"""ToolRegistry, the front door."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ontology_tools.backends import MEMORY, is_asleep, open_backend
from ontology_tools.backends.memory import MemoryBackend
from ontology_tools.backends.protocol import Backend
from ontology_tools.catalog.definition import tool_from_config
from ontology_tools.catalog.snapshot import Finding
from ontology_tools.catalog.tool import Tool
from ontology_tools.discovery.embeddings import Embedder
from ontology_tools.environment import options_from_environment
from ontology_tools.errors import BackendError
from ontology_tools.execution.caller import Caller
from ontology_tools.execution.pipeline import Pipeline
from ontology_tools.execution.policy import Handler, Policy
from ontology_tools.execution.result import Result
from ontology_tools.formats import MAX_FILE_BYTES
from ontology_tools.formats.document import Document
from ontology_tools.host import Host
from ontology_tools.operations import check, export, load, query
from ontology_tools.operations.reconcile import LoadReport
from ontology_tools.progress import Progress, silent
from ontology_tools.store import CatalogStore
from ontology_tools.view import ToolView, as_names

if TYPE_CHECKING:
    from ontology_tools.catalog.snapshot import Catalog
    from ontology_tools.formats.manifest import Entry
    from ontology_tools.generation.generate import Generation
    from ontology_tools.insight.analysis import Analysis
    from ontology_tools.insight.derived_edges import Inference
    from ontology_tools.operations.authoring import Authoring
    from ontology_tools.operations.diff import CatalogDiff
    from ontology_tools.operations.importing import ImportReport
    from ontology_tools.usage.report import UsageReport

Location = str | os.PathLike[str]


class ToolRegistry(ToolView):
    """The tools in a graph, as their owner sees them. docs/python.md describes the options."""

    def __init__(
        self,
        graph: Any = None,
        *,
        db: Any = None,
        db_path: Any = None,
        auth: Any = None,
        database: str | None = None,
        catalog: Any = None,
        catalog_auth: Any = None,
        catalog_database: str | None = None,
        allow_writes: bool = False,
        allow_external: bool = False,
        allow_offline: bool = False,
        require_roles: bool = False,
        bind: Mapping[str, str] | None = None,
        context: Mapping[str, Any] | None = None,
        handlers: Mapping[str, Handler] | None = None,
        semantic: bool = False,
        embeddings: Any = None,
        refresh_interval: float | None = None,
        compact: bool = False,
        record: Location | None = None,
        record_max_bytes: int = 500 * 1024 * 1024,
        record_days: float = 30,
        log_arguments: bool = False,
        timeout: float | None = None,
        max_rows: int | None = None,
        max_bytes: int = Policy.max_bytes,
        max_argument_bytes: int = Policy.max_argument_bytes,
        max_argument_depth: int = Policy.max_argument_depth,
        memory_limit: int | None = None,
        cache_bytes: int = 32 * 1024 * 1024,
        progress: Progress = silent,
    ) -> None:
        given = [each for each in (graph, db, db_path) if each is not None] or [MEMORY]
        if len(given) > 1:
            raise TypeError("graph, db and db_path are three names for one argument. Pass one of them.")
        policy = Policy(
            allow_writes=allow_writes,
            allow_external=allow_external,
            require_roles=require_roles,
            bind=dict(bind or {}),
            handlers=dict(handlers or {}),
            timeout=timeout,
            max_rows=max_rows,
            max_bytes=max_bytes,
            max_argument_bytes=max_argument_bytes,
            max_argument_depth=max_argument_depth,
            compact=compact,
            log_arguments=log_arguments,
        )
        with ExitStack() as opened:

            def backend(place: Any, auth: Any, database: str | None) -> Backend:
                made = open_backend(place, auth=auth, database=database, memory_limit=memory_limit)
                if made is not place:
                    opened.callback(made.close)
                return made

            data = store = backend(given[0], auth, database)
            if catalog == MEMORY:
                store = MemoryBackend()
            elif catalog is not None and (catalog, catalog_database or database) != (given[0], database):
                store = backend(catalog, catalog_auth, catalog_database)
            embedder = Embedder(embeddings, progress=progress) if semantic or embeddings is not None else None
            self._store = CatalogStore(store, data)
            opened.callback(self._store.live.close)
            if not (allow_offline and (is_asleep(store) or is_asleep(data))):
                self._store.live.read_first(allow_offline=allow_offline)
            pipeline = Pipeline(self._store, policy, embedder, cache_bytes)
            self._recorder = None
            if record is not None:
                from ontology_tools.usage.recorder import Recorder

                self._recorder = Recorder(Path(record), record_max_bytes, record_days)
                opened.callback(self._recorder.close)
                pipeline.recorders.append(self._recorder)
            self._opened = opened.pop_all()
        super().__init__(pipeline, Host(pipeline), embedder, Caller(context=dict(context or {})))
        self._progress, self._allow_offline = progress, allow_offline
        if refresh_interval:
            self.host.watch(refresh_interval)

    @classmethod
    def from_env(cls, **options: Any) -> Self:
        """Finds the graph and the catalog as the command line does. Options that are given win."""
        return cls(**options_from_environment(options))

    def close(self) -> None:
        """Releases what the registry opened. A driver or graph that you passed in stays open."""
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def for_caller(self, roles: Iterable[str] | None = (), context: Mapping[str, Any] | None = None) -> ToolView:
        """The open tools and those of these roles. `context` alone fills bound parameters. Cheap to make."""
        return self.narrowed(roles=roles or (), context=context)

    @property
    def authoring(self) -> "Authoring":
        """Opening, trying and saving single tools, as the console does."""
        from ontology_tools.operations.authoring import Authoring

        return Authoring(self._pipeline)

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float | None = None,
        max_rows: int | None = None,
    ) -> Result:
        """Run any one statement, reading or writing. There is no row limit unless you give one."""
        return query.query(self._pipeline, cypher, parameters or {}, timeout, max_rows)

    def load(
        self,
        *paths: Location,
        library: str | None = None,
        dry_run: bool = False,
        prune: bool = False,
        rerun: bool = False,
        replace: bool = False,
        scripts: bool = True,
        no_widen: bool = False,
        check: bool = False,
        max_file_bytes: int = MAX_FILE_BYTES,
    ) -> LoadReport:
        """Make the graph match these files and folders. On a fault in any of them, nothing is written."""
        if any(Path(path).suffix.lower() == ".jsonl" for path in paths):
            from ontology_tools.operations import moving

            files = [Path(path) for path in paths]
            return moving.load_graph(self._store, files, dry_run=dry_run, progress=self._progress)
        return load.load(
            self._pipeline,
            [Path(path) for path in paths],
            library=library,
            dry_run=dry_run,
            prune=prune,
            rerun=rerun,
            replace=replace,
            scripts=scripts,
            no_widen=no_widen,
            check=check,
            allow_offline=self._allow_offline,
            max_file_bytes=max_file_bytes,
            progress=self._progress,
        )

    def check(self, *names: str, portable: bool = False) -> list[Finding]:
        """Try these tools, or all, against the engine, the data and their own tests."""
        return check.check(self._pipeline, names, portable=portable, progress=self._progress)

    def remove(self, *names: str) -> list[str]:
        return self._store.remove(names)

    def migrate(self, *, dry_run: bool = False) -> list[str]:
        """Apply the pending migrations, as the first `load` would, and name them."""
        return self._store.migrate(dry_run=dry_run)

    def export(self, path: Location, *, data: bool = False, force: bool = False) -> list[Path]:
        """Write the tools as a file or a folder of files or, with `data`, the whole graph as `.jsonl`."""
        if data:
            from ontology_tools.operations import moving

            moving.export_graph(self._store, Path(path), force=force, progress=self._progress)
            return [Path(path)]
        return export.export_tools(self.catalog, Path(path), force=force)

    def import_csv(
        self,
        path: Location,
        *,
        label: str | None = None,
        key: str | Iterable[str] = (),
        links: Iterable[str] = (),
        relationship: str | None = None,
        from_: str | None = None,
        to: str | None = None,
        types: Mapping[str, str] | None = None,
        rename: Mapping[str, str] | None = None,
        missing: Iterable[str] = (),
        encoding: str | None = None,
        decimal: str | None = None,
        date_format: str | None = None,
        unique: bool = False,
        prune_links: bool = False,
        sync: bool = False,
        force: bool = False,
        dry_run: bool = False,
        max_file_bytes: int = MAX_FILE_BYTES,
    ) -> "ImportReport":
        """Upsert a CSV file's rows as nodes or as relationships, all or nothing. docs/import.md has the options."""
        from ontology_tools.formats.manifest import entry_of

        options = {
            "label": label,
            "key": key,
            "links": as_names(links),
            "type": relationship,
            "from": from_,
            "to": to,
            "types": types,
            "rename": rename,
            "missing": missing,
            "encoding": encoding,
            "decimal": decimal,
            "date_format": date_format,
            "unique": unique,
            "prune_links": prune_links,
        }
        return self._import([entry_of(Path(path), options)], sync, force, dry_run, max_file_bytes)

    def import_manifest(
        self,
        path: Location,
        *,
        sync: bool = False,
        force: bool = False,
        dry_run: bool = False,
        max_file_bytes: int = MAX_FILE_BYTES,
        **settings: Any,
    ) -> "ImportReport":
        """Import all the files that a manifest lists, in one transaction. `settings` replace those at its top."""
        from ontology_tools.formats.manifest import read_manifest

        return self._import(read_manifest(Path(path), settings), sync, force, dry_run, max_file_bytes)

    def _import(self, entries: "list[Entry]", sync: bool, force: bool, dry_run: bool, most: int) -> "ImportReport":
        from ontology_tools.operations.importing import import_entries

        flags = {"sync": sync, "force": force, "dry_run": dry_run}
        return import_entries(self._store.data, entries, **flags, max_file_bytes=most, progress=self._progress)

    def generate(
        self,
        out: Location,
        *,
        ontology: Location | None = None,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        keys: Mapping[str, str] | None = None,
        scope: str | None = None,
        ask: bool = False,
    ) -> "Generation":
        """Write tool files, for a person to review and load, from the data's own schema or from an ontology."""
        from ontology_tools.generation.generate import generate

        chosen: dict[str, Any] = {"include": as_names(include), "exclude": as_names(exclude), "keys": keys}
        return generate(self._store, out, ontology=ontology, scope=scope, ask=ask, progress=self._progress, **chosen)

    @property
    def record(self) -> Path | None:
        """The file in which calls are kept, with all those made so far in it."""
        if self._recorder is None:
            return None
        self._recorder.flush()
        return self._recorder.path

    def usage(self, record: Location | None = None, *, since: str | None = None) -> "UsageReport":
        """What has been called. `since` is a span like `7d`, or a date. The record is this registry's by default."""
        from ontology_tools.usage.report import read_usage

        return read_usage(self._record_at(record), self.catalog, since)

    def promote(
        self,
        question: str,
        record: Location | None = None,
        *,
        name: str,
        out: Location,
        description: str | None = None,
        force: bool = False,
    ) -> Tool:
        """Write one of the `questions` of `usage` as a tool file."""
        config = {"name": name} | self.authoring.drafted_from(self._record_at(record), question)
        tool = tool_from_config(config | ({"description": description} if description else {}))
        export.write_documents({Path(out): Document([(0, tool)])}, force=force)
        return tool

    def accept(self, *suggestions: str, record: Location | None = None, dismiss: bool = False) -> list[dict[str, Any]]:
        """Make these of the `suggestions` of `usage` examples of their tools or, with `dismiss`, drop them."""
        from ontology_tools.usage.learning import review

        return review(self._record_at(record), self._store, suggestions, accept=not dismiss)

    def _record_at(self, given: Location | None) -> Path:
        own = self.record
        path = own if given is None else Path(given).expanduser()
        if path is None:
            raise BackendError("This registry keeps no record. Open it with record=, or name a record's file.")
        return path

    def infer(self, *, dry_run: bool = False, clear: bool = False) -> "Inference":
        """Derive edges from the tools' queries or, with `clear`, remove those that were derived."""
        from ontology_tools.insight.derived_edges import infer

        return infer(self._store, dry_run=dry_run, clear=clear, progress=self._progress)

    def analyze(self, *, hub_percentile: float = 80) -> "Analysis":
        """Clusters, hubs, gaps and surprises."""
        from ontology_tools.insight.analysis import analyze

        return analyze(self._store.catalog, self._store, hub_percentile=hub_percentile)


def diff(old: "Location | ToolRegistry", new: "Location | ToolRegistry") -> "CatalogDiff":
    """Compare two registries, graphs, exports or sets of tool files, and find who gains what."""
    from ontology_tools.operations.diff import catalog_at, difference

    def catalog_of(place: "Location | ToolRegistry") -> "Catalog":
        if isinstance(place, ToolRegistry):
            return place.catalog
        options = options_from_environment({"graph": os.fspath(place)})
        return catalog_at(options["graph"], database=options.get("database"))

    return difference(catalog_of(old), catalog_of(new))
