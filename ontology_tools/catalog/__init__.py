"""The Tool record and the snapshot: reading it from a graph, and writing it to one."""
