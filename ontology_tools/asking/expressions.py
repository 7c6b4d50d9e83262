"""One syntax tree as a term: every name resolved, every type checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ontology_tools.asking import functions
from ontology_tools.asking.comparing import Comparer, in_words, negated
from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.members import UnknownNameError, meant, unknown_member
from ontology_tools.asking.request import AskError, parsed
from ontology_tools.asking.terms import (
    NULL,
    Computed,
    Constant,
    NodeAt,
    Read,
    Term,
    constant,
    has_aggregate,
    is_present,
    joined,
    paths_of,
)
from ontology_tools.asking.visible import VisibleData
from ontology_tools.errors import did_you_mean
from ontology_tools.language.english import folded
from ontology_tools.syntax.tree import COMPARISONS, Expr

LONGEST_PATH = 10
_TEXT_TESTS = ("CONTAINS", "STARTS WITH", "ENDS WITH")
_LACKING = {
    "=~": "There are no regular expressions. Use CONTAINS, STARTS WITH or ENDS WITH.",
    "^": "There is no ^. Multiply instead.",
}
_NOT_HERE = (
    "An item may hold paths, values, operators, CASE and the listed functions, but no patterns, subqueries, maps or "
    "comprehensions. Reach related nodes by a path such as customer.City, and test for them under `with` or `without`."
)


@dataclass(frozen=True)
class Expressions:
    """Resolves those that start from one node. A variation is made with `replace`."""

    data: VisibleData
    matcher: Matcher
    this: NodeAt
    parameters: Mapping[str, Term | list[Term]] = field(default_factory=dict)
    aliases: Mapping[str, Term] = field(default_factory=dict)
    """What a name means if the class does not have it."""
    filters_rows: bool = False
    needs_the_node: bool = False
    """Under `with` and `without`, `a.b IS NULL` holds only where there is an `a`."""
    within_measures: tuple[str, ...] = ()
    subject: Term = NULL
    """Of the CASE that is being resolved."""

    def term(self, expr: Expr) -> Term:
        op, args = expr.op, expr.args
        if op == "literal":
            return self._literal(expr.value)
        if op in ("name", "."):
            return self._path(expr)
        if op == "parameter":
            return self._one(self._parameter(expr.value))
        if op.endswith("()"):
            return self._call(op.removesuffix("()"), args, distinct=bool(expr.value))
        if op in COMPARISONS or op == "comparisons":
            operators, terms = expr.value or (op,), list(map(self.term, args))
            return joined("AND", list(map(self._comparer.compare, operators, terms, terms[1:])))
        if op in ("AND", "OR"):
            return joined(op, list(map(self.condition, args)))
        if op == "XOR" and len(args) == 2:
            return Computed("({0} XOR {1})", tuple(map(self.condition, args)), "boolean")
        if op == "NOT":
            return negated(self.condition(args[0]))
        if op in ("IS NULL", "IS NOT NULL"):
            return self._null_test(args[0], is_null=op == "IS NULL")
        if op == "IN":
            return self._in(*args)
        if op in _TEXT_TESTS:
            return self._text_test(op, *map(self.value, args))
        if op in ("+", "-", "*", "/", "%", "||"):
            return self._arithmetic(op.replace("||", "+"), *map(self.value, args))
        if op in ("negative", "positive"):
            return self._arithmetic("-" if op == "negative" else "+", constant(0), self.value(args[0]))
        if op == "case":
            return self._case(args)
        if op == "case of":
            return replace(self, subject=self.term(args[0])).term(args[1])
        if op == "subject":
            return self.subject
        raise AskError(_LACKING.get(op, _NOT_HERE), "what the language lacks")

    def value(self, expr: Expr) -> Term:
        """A node stands for its title."""
        term = self.term(expr)
        return self.data.title(term) if isinstance(term, NodeAt) else term

    def condition(self, expr: Expr) -> Term:
        """A path stands for there being such a node."""
        term = self.term(expr)
        if isinstance(term, NodeAt):
            return is_present(term)
        if term.kind not in ("boolean", "null"):
            raise AskError(f"A condition is needed, but this is {in_words(term)}. Compare it, or add IS NOT NULL.")
        return term

    def measures(self, name: str) -> list[str]:
        """Those that this caller can use."""
        return [each for each in self.data.sight.measures(name) if self._usable_measure(NodeAt((), name), each)]

    def measure(self, node: NodeAt, name: str) -> Term:
        if name in self.within_measures:
            raise AskError(f"The measure '{name}' is defined by itself.")
        expr, _ = parsed(self.data.sight.measures(node.of_class)[name].value)
        inside = Expressions(self.data, self.matcher, node, within_measures=(*self.within_measures, name))
        term = inside.term(expr)
        if not has_aggregate(term):
            raise AskError(f"The measure '{name}' has no aggregate, such as sum.")
        return term

    @property
    def _comparer(self) -> Comparer:
        return Comparer(self.data, self.matcher)

    def _literal(self, value: object) -> Term:
        if isinstance(value, int | float) and not abs(value) < 2**63:
            raise AskError("A number must be finite, and fit in 64 bits.")
        return constant(value, is_exact=bool(self.within_measures))

    def _parameter(self, name: str) -> Term | list[Term]:
        if name not in self.parameters:
            raise AskError(
                f"There is no parameter ${name}. Write the value itself.{did_you_mean(name, self.parameters)}"
            )
        return self.parameters[name]

    def _one(self, given: Term | list[Term]) -> Term:
        if isinstance(given, list):  # only to test whether it was given
            return constant(tuple(each.value for each in given if isinstance(each, Constant)))
        return given

    def _path(self, expr: Expr) -> Term:
        if expr.op == "name":
            return self._first_name(expr.value)
        owner = self.term(expr.args[0])
        if not isinstance(owner, NodeAt):
            advice = "Use year(x), month(x) or day(x)." if "date" in owner.kind else "Only a link can be followed."
            raise AskError(f"What stands before .{expr.value} is {in_words(owner)}. {advice}")
        return self._member(owner, expr.value) or self._refuse(owner, expr.value)

    def _first_name(self, written: str) -> Term:
        member = None if written == "this" else self._member(self.this, written, exactly=written in self.aliases)
        is_itself = written.lower() == "this" or folded(written) == folded(self.this.of_class)
        found = member or self.aliases.get(written) or (self.this if is_itself else None)
        return found or self._refuse(self.this, written)

    def _member(self, node: NodeAt, written: str, *, exactly: bool = False) -> Term | None:
        routes = self.data.sight.routes(node.of_class)
        if written not in routes:  # else we need not look at the data
            measures = self.data.sight.measures(node.of_class)
            usable = [each for each in measures if meant(written, [each]) and self._usable_measure(node, each)]
            properties = self.data.properties(node.of_class)
            name = meant(written, [*routes, *properties, *usable])
            if name is None or (exactly and name != written):
                return None
            if name not in routes:
                return self.measure(node, name) if name in usable else self.data.read(node, name)
            written = name
        path = (*node.path, *routes[written])
        if len(path) > LONGEST_PATH:
            raise AskError(f"A path may have at most {LONGEST_PATH} steps. Start from a class that is nearer.")
        return NodeAt(path, path[-1].target)

    def _usable_measure(self, node: NodeAt, name: str) -> bool:
        """One that reads what is closed, or is faulty, does not exist. `check` tells its author."""
        if name in self.within_measures:
            return False
        try:
            self.measure(NodeAt((), node.of_class), name)
        except AskError:
            return False
        return True

    def _refuse(self, node: NodeAt, written: str) -> Term:
        if self.within_measures:
            hint = did_you_mean(written, [*self.data.properties(node.of_class), *self.data.sight.routes(node.of_class)])
            raise UnknownNameError(f"{node.of_class} has no visible '{written}'.{hint}")
        raise unknown_member(self.data, node.of_class, written, self.measures)

    def _call(self, name: str, args: tuple[Expr, ...], *, distinct: bool) -> Term:
        if name == "exists" and len(args) == 1:
            return is_present(self.term(args[0]))
        if name not in functions.AGGREGATES:
            if name == "size" and len(args) == 1 and isinstance(self.term(args[0]), NodeAt):
                raise AskError("To count the nodes at a path, use count.")
            return functions.call(name, list(map(self.value, args)), self._comparer.as_date)
        if len(args) != 1 and (args or name != "count"):
            raise AskError(f"{name} takes one argument.")
        inside = replace(self, filters_rows=False, needs_the_node=False)
        argument = self.this if not args else inside.term(args[0]) if name == "count" else inside.value(args[0])
        if not paths_of(argument):  # sum(1) is over the nodes of `from`
            argument = Computed("CASE WHEN {0} IS NOT NULL THEN {1} END", (self.this, argument), argument.kind, False)
        return functions.aggregate(name, argument, distinct)

    def _null_test(self, expr: Expr, *, is_null: bool) -> Term:
        term = self.term(expr)
        if isinstance(term, Constant):
            return constant((term == NULL) == is_null)
        if not is_null:
            return is_present(term)
        test = Computed("({0} IS NULL)", (term,), "boolean", is_strict=False)
        if self.needs_the_node and expr.op == "." and isinstance(term, Read | NodeAt):
            return joined("AND", [is_present(self.term(expr.args[0])), test])
        return test

    def _in(self, wanted: Expr, items: Expr) -> Term:
        if items.op == "list":
            return self._comparer.among(self.term(wanted), list(map(self.term, items.args)))
        given = self._parameter(items.value) if items.op == "parameter" else self.term(items)
        if isinstance(given, list):
            return self._comparer.among(self.term(wanted), given)
        if isinstance(given, NodeAt):  # 'Rock' IN genres
            return self._comparer.compare("=", given, self.term(wanted))
        return NULL if given == NULL else self._comparer.holds(given, self.value(wanted))

    def _text_test(self, operator: str, text: Term, part: Term) -> Term:
        if not {text.kind, part.kind} <= {"string", "null", "other"}:
            raise AskError(f"{operator} compares texts, but one side is {in_words(text)} and one {in_words(part)}.")
        read = text.args[0] if isinstance(text, Computed) and text.template == functions.TO_LOWER else text
        if isinstance(read, Read) and isinstance(part, Constant) and read.kind == part.kind and not part.is_exact:
            self.matcher.mind_the_case(read, part.value, is_lowered=read is not text)
        return functions.computed(f"({{0}} {operator} {{1}})", [text, part], "boolean")

    def _arithmetic(self, operator: str, left: Term, right: Term) -> Term:
        may_meet_hidden_rows = self.filters_rows and self.data.sight.is_limited
        return functions.arithmetic(operator, left, right, in_floats=may_meet_hidden_rows)

    def _case(self, args: tuple[Expr, ...]) -> Term:
        tests = list(map(self.condition, args[:-1:2]))
        kind, values = functions.in_one_kind(list(map(self.value, [*args[1::2], args[-1]])))
        branches = " ".join(f"WHEN {{{place}}} THEN {{{place + len(tests)}}}" for place in range(len(tests)))
        template = f"CASE {branches} ELSE {{{2 * len(tests)}}} END"
        return Computed(template, (*tests, *values), kind, is_strict=False)
