"""What an owner does to a graph: load, check, remove, import, export."""
