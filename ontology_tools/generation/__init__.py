"""From the data's own schema, or from an ontology, to tool files."""
