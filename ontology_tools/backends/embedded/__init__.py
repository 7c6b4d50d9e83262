"""GraphForge, embedded: a folder, `:memory:` or the caller's own engine.

The engine has no limits, no transactions and no locking between processes, and some writes damage
other values. So it runs in worker processes (`pool`), each on a private copy of the graph
(`session`). A write is checked there (`fidelity`), and only then published to the folder (`folder`).
"""
