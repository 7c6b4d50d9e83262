"""CSV files as nodes and edges. All files are checked before anything is written, and only what differs is written.

`formats` reads each file into sheets. `typing` gives their columns types, `plan` compares the rows with the graph,
and `run` writes the difference in one transaction.
"""

from ontology_tools.operations.importing.report import ImportReport
from ontology_tools.operations.importing.run import import_entries

__all__ = ["ImportReport", "import_entries"]
