"""What the schema and the queries already know: tools to generate, edges to derive, and a report."""
