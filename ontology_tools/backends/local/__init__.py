"""A folder whose graph a private Neo4j keeps.

`jars` fetches Neo4j, and `server` runs it. A `keeper` process owns the one server of a folder, which `sharing` finds
or starts. `backend` follows whichever engine the folder names, and `switching` makes it name the other.
"""
