"""What the queries already know: edges to derive, and a report."""
