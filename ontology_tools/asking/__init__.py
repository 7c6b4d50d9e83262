"""From a request to Cypher and its answer, and from a typed name to a node.

`ask` is a small compiler. `answering.ask` runs its steps in order:

    request     parse     texts -> syntax trees
    resolving   resolve   trees -> typed terms over paths, against what the caller may see
    grouping    plan      terms -> groups, and the grain of each aggregate
    access      guard     a path -> the conditions under which the caller may see its nodes
    emitting    emit      all of that -> statements

What a step must know of the data, it asks `visible.VisibleData`, which reads through the same guards.
"""
