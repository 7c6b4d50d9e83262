"""The way out of whatever the embedded engine cannot do. Every message that sends a user to Neo4j ends with it."""

SWITCH = "To switch to Neo4j, run `ontology-tools engine neo4j` for this graph's folder."
