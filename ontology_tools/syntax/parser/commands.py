"""Schema and administration commands, which we recognise by their first words and do not look into."""

import re

from ontology_tools.syntax.parser.cursor import Cursor
from ontology_tools.syntax.tokens import Kind
from ontology_tools.syntax.tree import Expr

SCHEMA_COMMAND = re.compile(r"(CREATE|DROP)( \w+){0,2}? (INDEX|CONSTRAINT)\b(?! =)")
_OTHER_COMMAND = re.compile(
    r"""(SHOW | TERMINATE | DROP | ALTER | RENAME | GRANT | DENY | REVOKE | DRYRUN | DEALLOCATE | REALLOCATE
    | (START | STOP)\ DATABASE | ENABLE\ SERVER
    | CREATE\ (OR\ REPLACE\ )?(ALIAS | AUTH | COMPOSITE | DATABASE | IMMUTABLE | REPLICA | ROLE | USER)
    )\b(?!\ =)""",
    re.VERBOSE,
)
_WORDS_TO_TELL = 5


def read_command(cursor: Cursor) -> Expr | None:
    """Takes all of it, or as far as the YIELD or WHERE with which it goes on like a query."""
    opening = " ".join(cursor.words[cursor.index : cursor.index + _WORDS_TO_TELL])
    command = SCHEMA_COMMAND.match(opening) or _OTHER_COMMAND.match(opening)
    if not command:
        return None
    endings = ("", ";", "YIELD", "WHERE") if command[0] in ("SHOW", "TERMINATE") else ("", ";")
    parameters = []
    while cursor.peek() not in endings:
        token = cursor.advance()
        if token.kind is Kind.PARAMETER:
            parameters.append(Expr("parameter", (), token.name))
    return Expr("command", tuple(parameters), command[0])
