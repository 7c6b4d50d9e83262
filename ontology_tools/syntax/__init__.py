"""What Cypher text says: tokens, statements, patterns, parameters, reads and writes."""
