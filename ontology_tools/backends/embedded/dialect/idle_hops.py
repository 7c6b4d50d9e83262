"""Variable-length relationships that no row reaches. The engine can fail on one, instead of finding nothing.

Nothing in the text prevents that. So after such a failure we ask of each whether anything leads up to it, and write
the statement again with the idle ones as single hops that match nothing.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ontology_tools.syntax.tree import MATCHES, WRITES, Clause, Expr, Labels, Variable

FAILURE = re.compile(r"number of columns\(\d+\) must match number of fields")
_NO_SUCH_TYPE = Labels((("ot_idle",),))


class LongHop(NamedTuple):
    variable: Variable
    approach: list[Clause]
    """Clauses that give no row only if the hop's pattern matches nothing."""


def long_hops(branches: list[list[Clause]]) -> Iterator[LongHop]:
    """Each after those in its approach. Those after a write are left out, as no question could see its effect."""
    for branch in branches:
        before: list[Clause] = []
        for clause in branch:
            if clause.kind in WRITES:
                break
            if clause.kind != "GUARD":
                yield from _in_clause(clause, before)
                before.append(clause)


def _in_clause(clause: Clause, before: list[Clause]) -> Iterator[LongHop]:
    own = clause.parts if clause.kind in MATCHES else []
    for number, chain in enumerate(own):
        yield from _in_chain(chain, [*before, *_matching(own[:number])])
    for expr in clause.walk():
        if expr.op == "chain" and expr not in own:  # in a condition or a list
            yield from _in_chain(expr, [*before, *_matching(own)])


def _in_chain(chain: Expr, before: list[Clause]) -> Iterator[LongHop]:
    for number, element in enumerate(chain.args):
        if element.value.length:
            start = Expr("chain", chain.args[:number])
            yield LongHop(element.value.variable, [*before, *_matching([start])])


def _matching(chains: list[Expr]) -> list[Clause]:
    return [Clause("MATCH", chains)] if chains else []


def make_idle(branches: list[list[Clause]], number: int) -> None:
    """`number` counts among the `long_hops`."""
    variable = list(long_hops(branches))[number].variable

    def change(expr: Expr) -> Expr | None:
        if expr.op != "edge" or expr.value.variable is not variable:
            return None
        return Expr("edge", expr.args, expr.value._replace(labels=_NO_SUCH_TYPE, length="*1..1"))

    for branch in branches:
        for clause in branch:
            clause.replace(change)
