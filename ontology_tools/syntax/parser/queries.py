"""The grammar of a statement: how clauses make branches, and branches a query."""

from ontology_tools.syntax.parser.clauses import CLAUSES, item, matching, projection
from ontology_tools.syntax.parser.commands import read_command
from ontology_tools.syntax.parser.expressions import ExpressionParser
from ontology_tools.syntax.tokens import Kind, parameters_in
from ontology_tools.syntax.tree import Clause, Expr, Item, Query

_ENDS_A_BRANCH = frozenset({"", ";", ")", "}", "UNION", "NEXT", "WHEN", "ELSE"})


class QueryParser(ExpressionParser):
    def statement(self) -> Query:
        prefixes = self._prefixes()
        query = self._query()
        self.take(";")
        self._expect_end("statement")
        query.prefixes, query.parameters = prefixes, parameters_in(self.tokens)
        return query

    def lone_item(self) -> Item:
        found = item(self, "RETURN")
        self._expect_end("expression")
        return found

    def _expect_end(self, of: str) -> None:
        if self.peek():
            raise self.unexpected(f"the end of the {of}")

    def _prefixes(self) -> list[str]:
        prefixes = []
        while prefix := self.take_any(("EXPLAIN", "PROFILE", "CYPHER")):
            prefixes.append(prefix)
            if self.at(Kind.NUMBER) or self.peek() == "PLAN":
                self.advance()
            while self.at(Kind.NAME) and self.peek(1) == "=" and self.at(Kind.NAME, 2):  # such as runtime=slotted
                self.index += 3
        return prefixes

    def _query(self) -> Query:
        stages = [self._stage()]
        while self.take("NEXT"):
            stages.append(self._stage())
        if len(stages) == 1:
            return stages[0]
        return Query([[_braced(stage)] if stage.joiner else stage.branches[0] for stage in stages], "NEXT")

    def _stage(self) -> Query:
        if self.peek() == "WHEN":
            return self._conditional()
        branches, joiners = [self.branch()], set()
        while self.take("UNION"):
            joiners.add("UNION ALL" if self.take_any(("ALL", "DISTINCT")) == "ALL" else "UNION")
            branches.append(self.branch())
        if len(joiners) > 1:
            raise self.fault("UNION and UNION ALL cannot be combined. Use one of them throughout.")
        return Query(branches, joiners.pop() if joiners else "")

    def _conditional(self) -> Query:
        branches = []
        while self.take("WHEN"):
            test = Clause("WHEN", where=self.expression())
            self.expect("THEN")
            branches.append([test, *self.branch()])
        if self.take("ELSE"):
            branches.append([Clause("ELSE"), *self.branch()])
        return Query(branches, "WHEN")

    def branch(self) -> list[Clause]:
        clauses = [self._clause()]
        while self.peek() not in _ENDS_A_BRANCH and clauses[-1].kind not in ("RETURN", "FINISH", "{ }"):
            clauses.append(self._clause(follows=clauses[-1].kind))
        return clauses

    def _clause(self, follows: str = "") -> Clause:
        first, word = self.index, self.peek()
        if command := read_command(self):
            clause = Clause("COMMAND", [command], where=self.condition())
        elif word in CLAUSES:
            clause = CLAUSES[word](self)
        elif (follows, word) == ("COMMAND", "YIELD"):
            clause = projection(self)
        else:
            raise self.unexpected("a clause such as MATCH or RETURN")
        clause.span = self.span_from(first)
        return clause

    def subquery(self) -> Expr:
        self.expect("{")
        query = self._query()
        self.expect("}")
        return Expr("subquery", (), query)

    def subquery_or_pattern(self) -> Expr:
        if self.peek(2) != "=" and (self.peek(1) in CLAUSES or self.peek(1) in ("WHEN", "SHOW")):
            return self.subquery()
        self.expect("{")
        first = matching(self, "MATCH")
        clauses = [first, self._clause()] if self.peek() == "RETURN" else [first]
        self.expect("}")
        return Expr("subquery", (), Query([clauses]))


def _braced(query: Query) -> Clause:
    return Clause("{ }", [Expr("subquery", (), query)])
