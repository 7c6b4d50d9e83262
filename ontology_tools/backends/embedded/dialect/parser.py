"""Tokens as a tree. What this grammar does not know is refused, so nothing reaches the engine unseen."""

from collections.abc import Callable
from typing import TypeVar

from ontology_tools.backends.embedded.dialect.expression_parser import ExpressionParser
from ontology_tools.backends.embedded.dialect.tree import NEEDS_NEO4J, Clause, Expr, Item, Sort, Statement, refusal
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tokens import Token

T = TypeVar("T")
_LACKING = {
    "CALL": ("CALL, whether of a procedure or a subquery", "Write a subquery with WITH; a procedure needs Neo4j."),
    "FOREACH": ("FOREACH", "Use UNWIND."),
    "LOAD": ("LOAD CSV", "Use the import command, or pass the rows as a parameter to UNWIND."),
    "USING": ("a USING hint", "Leave it out."),
    "INSERT": ("INSERT", "Use CREATE."),
    "FILTER": ("FILTER", "Use WITH * WHERE."),
    "LET": ("LET", "Use WITH *."),
    **{
        word: (word, NEEDS_NEO4J)
        for word in ("SHOW", "USE", "EXPLAIN", "PROFILE", "CYPHER", "DROP", "ALTER", "GRANT", "DENY", "REVOKE", "NEXT")
    },
}


def parse(query: str, tokens: list[Token]) -> Statement:
    return _Parser(query, tokens).statement()


class _Parser(ExpressionParser):
    def statement(self) -> Statement:
        branches, unions = [self.branch()], set()
        while self.take("UNION"):
            unions.add("UNION ALL" if self.take("ALL") else "UNION")
            branches.append(self.branch())
        self.take(";")
        if self.peek():
            raise self.unexpected("the end of the statement")
        if len(unions) > 1:
            raise QueryError("UNION and UNION ALL cannot be combined. Use one of them throughout.")
        return Statement(branches, min(unions, default=""))

    def branch(self) -> list[Clause]:
        clauses = [self.clause()]
        while self.peek() not in ("", ";", "UNION") and clauses[-1].kind != "RETURN":
            clauses.append(self.clause())
        if clauses[-1].kind in ("MATCH", "OPTIONAL MATCH", "WITH", "UNWIND"):
            raise QueryError(f"A query cannot end with {clauses[-1].kind}. Add a RETURN.")
        return clauses

    def clause(self) -> Clause:
        optional = self.take("OPTIONAL")
        if lacking := _LACKING.get(self.peek()):
            raise refusal(*lacking)
        if self.take("MATCH"):
            return Clause("OPTIONAL MATCH" if optional else "MATCH", self.several(self.chain), where=self.condition())
        if optional:
            raise self.unexpected("MATCH")
        for kind in ("WITH", "RETURN"):
            if self.take(kind):
                return self.projection(kind)
        if self.take("UNWIND"):
            source = self.expression()
            self.expect("AS")
            return Clause("UNWIND", items=[Item(source, self.name())])
        if self.take("CREATE"):
            return Clause("CREATE", self.several(self.chain))
        if self.take("MERGE"):
            return self.merge()
        if self.take("SET"):
            return Clause("SET", self.several(self.assignment))
        if self.take("REMOVE"):
            return Clause("REMOVE", self.several(self.target))
        detach = self.take("DETACH")
        if self.take("DELETE") or self.take("NODETACH", "DELETE"):
            return Clause("DELETE", self.several(self.expression), detach=detach)
        raise self.unexpected("a clause such as MATCH or RETURN")

    def projection(self, kind: str) -> Clause:
        clause = Clause(kind, distinct=self.take("DISTINCT"), star=self.take("*"))
        if not clause.star or self.take(","):
            clause.items = self.several(lambda: self.item(kind))
        if self.take("ORDER", "BY"):
            clause.order = self.several(self.sort)
        if self.take("SKIP") or self.take("OFFSET"):
            clause.skip = self.expression()
        if self.take("LIMIT"):
            clause.limit = self.expression()
        if kind == "WITH":
            clause.where = self.condition()
        return clause

    def item(self, kind: str) -> Item:
        first = self.index
        expr = self.expression()
        if self.take("AS"):
            return Item(expr, self.name())
        if expr.op == "variable":
            return Item(expr, expr.value)
        written = self.query[self.tokens[first].start : self.tokens[self.index - 1].end]
        if expr.op == "projection" and kind == "WITH":
            return Item(expr, expr.args[0].value)
        if kind == "WITH":
            raise QueryError(f"An expression in WITH must be named. Write {written} AS name.")
        return Item(expr, expr.args[0].value if expr.op == "projection" else written)

    def sort(self) -> Sort:
        expr, descending = self.expression(), self.take("DESC") or self.take("DESCENDING")
        if not descending and not self.take("ASC"):
            self.take("ASCENDING")
        return Sort(expr, descending)

    def merge(self) -> Clause:
        clause = Clause("MERGE", [self.chain()])
        while self.take("ON"):
            actions = clause.on_create if self.peek() == "CREATE" else clause.on_match
            self.expect("CREATE" if actions is clause.on_create else "MATCH")
            self.expect("SET")
            actions += self.several(self.assignment)
        return clause

    def assignment(self) -> Expr:
        target = self.target()
        if target.op == "labelling":
            return target
        if self.take("+="):
            return Expr("update", (target, self.expression()))
        self.expect("=")
        return Expr("assign" if target.op == "." else "overwrite", (target, self.expression()))

    def target(self) -> Expr:
        target = self.postfix()
        if target.op == "[]":
            raise refusal("a write to a property whose name is computed", "Use SET n += $map.")
        return target.renamed("labelling") if target.op == ":" else target

    def several(self, one: Callable[[], T]) -> list[T]:
        found = [one()]
        while self.take(","):
            found.append(one())
        return found
