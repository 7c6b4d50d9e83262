"""The grammar of types, as in `x IS :: LIST<INTEGER NOT NULL> | STRING`."""

from ontology_tools.syntax.parser.patterns import PatternParser
from ontology_tools.syntax.tree import Expr

_OF_SEVERAL_WORDS = [
    name.split()
    for name in (
        *(f"{zone} {kind}" for zone in ("LOCAL", "ZONED") for kind in ("TIME", "DATETIME")),
        *(
            f"{kind} {has} {zone}"
            for kind in ("TIME", "TIMESTAMP")
            for has in ("WITH", "WITHOUT")
            for zone in ("TIMEZONE", "TIME ZONE")
        ),
        *(f"ANY {kind}" for kind in ("NODE", "VERTEX", "RELATIONSHIP", "EDGE", "MAP", "VALUE", "PROPERTY VALUE")),
        "PROPERTY VALUE",
        "SIGNED INTEGER",
    )
]
_GENERIC = ("LIST", "ARRAY", "ANY", "VECTOR")


def read_type(parser: PatternParser) -> Expr:
    """Its arguments are what stands in its brackets, and its value is its text."""
    first = parser.index
    inner = _alternative(parser)
    while parser.take_alternative():
        inner += _alternative(parser)
    start, end = parser.span_from(first)
    return Expr("type", tuple(inner), parser.text[start:end])


def _alternative(parser: PatternParser) -> list[Expr]:
    word, inner = parser.peek(), []
    if not any(parser.take_all(*words) for words in _OF_SEVERAL_WORDS):
        parser.name()
    if word in _GENERIC and parser.take("<"):
        inner.append(read_type(parser))
        parser.expect(">")
    if word == "VECTOR" and parser.take("("):
        inner.append(parser.operand())
        if parser.take(","):
            inner.append(read_type(parser))
        parser.expect(")")
    take_not_null(parser)
    while parser.take_any(("LIST", "ARRAY")):
        take_not_null(parser)
    return inner


def take_not_null(parser: PatternParser) -> bool:
    return parser.take("!") or parser.take_all("NOT", "NULL")
