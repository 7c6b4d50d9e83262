"""Numbers, strings and lists."""

from typing import Any

from ontology_tools.backends.embedded.advice import SWITCH
from ontology_tools.backends.embedded.dialect.building import UnfitValueError, check_repeatable, joined, refusal, text
from ontology_tools.backends.embedded.dialect.expression_types import ARITHMETIC
from ontology_tools.backends.embedded.dialect.failures import passes, unless
from ontology_tools.backends.embedded.dialect.regex import whole_match
from ontology_tools.backends.embedded.dialect.rules.kit import constant, derived, is_integer, is_string, on, per_clause
from ontology_tools.errors import QueryError
from ontology_tools.syntax.tree import NULL, Clause, Expr, literal
from ontology_tools.syntax.types import ENTITIES, FLOAT, INTEGER, NUMBERS, STRING

# Java's Character.isWhitespace.
_WHITE_SPACE = literal(
    "".join(map(chr, [*range(9, 14), *range(28, 33), 0x1680, *range(0x2000, 0x2007), *range(0x2008, 0x200B)]))
    + "\u2028\u2029\u205f\u3000"
)
_ON_THE_MINUTE = literal(r"^.{10}T\d\d:\d\d($|[^:])")
_SPELT_OTHERWISE = literal(r"^(\[|-?(\d{8,}\.|0\.000|[\d.]+e|inf)|\d\d:\d\d($|[^:]))")
_JAVA_FLOAT = literal(r"^\s*[+-]?(NaN|Infinity|[\d.]+([eE][+-]?\d+)?[fFdD])\s*$")
_MAY_BE_INTEGER = ("any", "number", "integer")


@per_clause()
def checked_arithmetic(clause: Clause) -> None:
    """Integers wrap around instead of failing, and `null + list` is a list."""
    clause.replace(_checked)


def _checked(expr: Expr) -> Expr | None:
    """Once for a whole calculation: a check around each step would double the text with each."""
    if expr.op not in ARITHMETIC:
        return None
    if expr.type.kind in ("integer", "string") and constant(expr) and not expr.has(["tointeger()"]):
        return derived(expr, lambda value: value, expr.type)
    operands: list[Expr] = []
    products: list[Expr] = []

    def gather(step: Expr) -> Expr:
        if step.op not in ARITHMETIC:
            operands.append(step.replace(_checked))
            return operands[-1]
        step = step.over(map(gather, step.args))
        if step.op == "*" and step.type.kind in _MAY_BE_INTEGER and not all(arg.type.small for arg in step.args):
            products.append(step)
        return step

    value = gather(expr)
    check_repeatable(sum(step.size for step in products))
    if expr.op == "+" and expr.type.kind in ("any", "list"):
        present = [Expr("IS NOT NULL", (operand,)) for operand in operands if operand.type.nullable]
        if present:
            value = text("(CASE WHEN {0} THEN {1} END)", joined("AND", present), value, type=expr.type)
    if expr.type.kind not in _MAY_BE_INTEGER or any(operand.type.kind == "string" for operand in operands):
        return value
    terms = [each for each in operands if each.type.kind in _MAY_BE_INTEGER and not each.type.small]
    bound = literal(2**63 // len(operands) - 1)
    large = [text("(({0} > {1} OR {0} < -{1}) AND {2})", term, bound, is_integer(term)) for term in terms]
    large += [
        text("(abs(toFloat({0}) * toFloat({1})) > {2} AND {3})", *step.args, bound, is_integer(step))
        for step in products
    ]
    if not large or all(step.op in ("/", "%") for step in expr.walk() if step.op in ARITHMETIC):
        return value
    return unless(joined("OR", large), "overflow", value)


@on(*ARITHMETIC, "^", "negative", "=~", "[]", "slice", "tail()", "split()", "reverse()", "size()", "replace()")
def null_operand(expr: Expr) -> Expr | None:
    """A null that is known beforehand has no type, and the engine then fails or ignores it."""
    return NULL if any(arg.type.kind == "null" for arg in expr.args) else None


@on("+")
def string_plus_number(expr: Expr) -> Expr | None:
    left, right = expr.args
    is_text = left.type.kind == "string" or (left.op == "+" and left.args[1].type.kind == "string")
    if is_text and right.type.kind in (*NUMBERS, "any", "boolean"):
        return expr.over((left, _as_string(right)))
    if right.type.kind == "string" and left.type.kind in (*NUMBERS, "boolean"):
        return expr.over((_as_string(left), right))
    return None


@on("/")
def division_by_zero(expr: Expr) -> Expr | None:
    """On Neo4j a float divided by an integer zero from the graph is an error, not infinity."""
    dividend, divisor = expr.args
    if dividend.type.kind == "integer" or divisor.type.kind not in _MAY_BE_INTEGER or divisor.op == "literal":
        return None
    is_zero = text("({0} = 0 AND {1} AND {2} IS NOT NULL)", divisor, is_integer(divisor), dividend)
    return unless(is_zero, "zero", integer_beside_float.rewrite(expr) or expr)


@on(*ARITHMETIC)
def integer_beside_float(expr: Expr) -> Expr | None:
    """Inside a loop or a write, the engine does not widen the integer by itself."""
    kinds = ("integer", "number") if expr.op == "+" else _MAY_BE_INTEGER
    if expr.type.kind != "float" or not any(arg.type.kind in kinds for arg in expr.args):
        return None
    return expr.over(text("toFloat({0})", arg, type=FLOAT) if arg.type.kind in kinds else arg for arg in expr.args)


@on("tostring()")
def to_string(call: Expr) -> Expr:
    return _as_string(call.args[0])


def _as_string(value: Expr) -> Expr:
    kind, spelt = value.type.kind, text("toString({0})", value, type=STRING)
    if kind in (*ENTITIES, "list", "map", "path"):
        raise QueryError(f"toString() takes a number, a boolean, a date or a string, not a {kind}.")
    if kind in ("string", "integer", "boolean", "date", "duration", "null"):
        return value if kind == "string" else spelt
    alike = passes(text("({0} =~ {1})", spelt, _SPELT_OTHERWISE), "spelling")
    if kind in NUMBERS:
        return text("(CASE WHEN {0} THEN {1} END)", alike, spelt, type=STRING)
    with_seconds = "substring({1}, 0, 16) + ':00' + substring({1}, 16)"
    form = f"(CASE WHEN {{0}} THEN {{1}} WHEN {{1}} =~ {{2}} THEN {with_seconds} WHEN {{3}} THEN {{1}} END)"
    return text(form, is_string(value), spelt, _ON_THE_MINUTE, alike, type=STRING)


@on("tointeger()", "tofloat()", "toboolean()")
def conversions(call: Expr) -> Expr | None:
    """Neo4j trims the text first, ignores the case of `true`, and reads long integers exactly."""
    (value,) = call.args
    if call.op == "tointeger()":
        if value.type.kind == "boolean":
            return text("(CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END)", value, type=call.type)
        if value.type.kind in ("integer", "null"):
            return value
        form = "(abs(toFloat({0})) >= 9007199254740992.0 AND ({1} OR NOT {2}))"
        return unless(text(form, value, is_string(value), is_integer(value)), "long", call)
    if value.type.kind not in ("string", "any"):
        return None
    tidy = call.over([text("toLower(trim(toString({0}), {1}))", value, _WHITE_SPACE)])
    if call.op == "tofloat()":
        tidy = unless(text("(toString({0}) =~ {1})", value, _JAVA_FLOAT), "float", tidy)
    return text("(CASE WHEN {0} THEN {1} ELSE {2} END)", is_string(value), tidy, call, type=call.type)


@on("round()")
def rounding(call: Expr) -> Expr:
    """Neo4j rounds a half upwards; but with a precision, away from zero and by the decimal digits."""
    value, *options = call.args
    number = value if value.type.kind == "float" else text("toFloat({0})", value)
    whole = text("(CASE WHEN {0} - floor({0}) = 0.5 THEN ceil({0}) ELSE round({0}) END + 0.0)", number, type=FLOAT)
    if not options:
        return whole
    scale = derived(options[0], _scale, FLOAT)
    if not scale or options[1:] not in ([], [literal("HALF_UP")]):
        raise refusal("round() with this precision or mode", "Give a fixed precision and no mode.")
    below = text("floor(abs({0}) * {1})", number, scale)
    digits = text("({2} + CASE WHEN abs({0}) >= ({2} + 0.5) / {1} THEN 1.0 ELSE 0.0 END) / {1}", number, scale, below)
    digits = text("(toFloat(sign({0})) * {1} + 0.0)", number, digits)
    form = "(CASE WHEN {4} AND {1} = 1.0 THEN {3} WHEN abs({0}) * {1} < 4e15 THEN {2} ELSE {0} END)"
    return text(form, number, scale, digits, whole, literal(len(options) == 1), type=FLOAT)


def _scale(precision: Any) -> float:
    if type(precision) is not int or not 0 <= precision <= 15:
        raise UnfitValueError(f"The embedded engine's round() takes a precision from 0 to 15. {SWITCH}", 1.0)
    return 10.0**precision


@on("size()", "isempty()")
def size_in_characters(call: Expr) -> Expr:
    """The engine counts a string's bytes."""
    (value,) = call.args
    if value.type.kind == "boolean":
        raise QueryError(f"{call.op} takes a list or a string. To count the matches of a pattern, write COUNT {{ }}.")
    forms = {"string": "char_length({0})", "list": "size({0})", "map": "size(keys({0}))"}
    unknown = "(CASE WHEN {0} STARTS WITH '' THEN char_length(toString({0})) ELSE size({0}) END)"
    size = text(forms.get(value.type.kind, unknown), value, type=INTEGER._replace(small=True))
    return size if call.op == "size()" else text("({0} = 0)", size)


@on("length()")
def length_of_paths_only(call: Expr) -> None:
    if call.args[0].type.kind not in ("path", "null"):
        raise QueryError("length() takes a path. Use size() for a string or a list.")


@on("trim()", "ltrim()", "rtrim()")
def trimming(call: Expr) -> Expr:
    """The engine trims only spaces."""
    return call.over((*call.args, _WHITE_SPACE))


@on("substring()", "left()", "right()")
def substrings(call: Expr) -> Expr:
    string, *counts = call.args
    forms = {
        "left()": "substring({0}, 0, {1})",
        "right()": "substring({0}, CASE WHEN char_length({0}) > {1} THEN char_length({0}) - {1} ELSE 0 END)",
    }
    value = text(forms[call.op], string, *counts, type=STRING) if call.op in forms else call
    doubtful = [count for count in counts if count.op != "literal" or type(count.value) is not int or count.value < 0]
    negative = [text("({0} < 0 AND {1} IS NOT NULL)", count, string) for count in doubtful]
    return unless(joined("OR", negative), "negative", value) if negative else value


@on("split()")
def splitting(call: Expr) -> Expr | None:
    string, separator = call.args
    if separator.type.kind == "list" or separator == literal(""):
        raise refusal("split() with an empty separator or a list of them", "Use replace() or substring() first.")
    if separator.op == "literal":
        return None
    value = text("(CASE WHEN {0} IS NOT NULL THEN {1} END)", separator, call, type=call.type)
    return unless(text("({0} = '' AND {1} IS NOT NULL)", separator, string), "separator", value)


@on("=~")
def regex_matches_whole(expr: Expr) -> Expr:
    subject, pattern = expr.args
    translated = derived(pattern, whole_match, STRING) if pattern.type.kind == "string" else None
    if not translated:
        raise refusal("=~ with a pattern that comes from the graph", "Pass it as a parameter, or use CONTAINS.")
    if subject.type.kind != "string":
        subject = text("(CASE WHEN {0} THEN toString({1}) END)", is_string(subject), subject)
    return expr.over((subject, translated))


@on("pi()", "e()", "lower()", "upper()", "character_length()")
def missing_synonyms(call: Expr) -> Expr:
    numbers = {"pi()": 3.141592653589793, "e()": 2.718281828459045}
    if call.op in numbers:
        return literal(numbers[call.op])
    return call.renamed("char_length()" if call.op == "character_length()" else "to" + call.op)
