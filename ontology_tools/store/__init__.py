"""The catalog as it lies in a graph. Only this package knows its labels, its edges and the `ot_` prefix."""

from ontology_tools.store.catalog_store import CatalogStore

__all__ = ["CatalogStore"]
