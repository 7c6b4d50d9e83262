"""`.cypher` files: tools under YAML headers in comments, or a script."""

import re
import textwrap
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from ontology_tools.catalog.config import plain_key
from ontology_tools.catalog.definition import TOOL_KEYS
from ontology_tools.catalog.tool import Tool
from ontology_tools.errors import DefinitionError
from ontology_tools.formats.document import Document, FileFault, KeyPath
from ontology_tools.formats.yaml_text import dump_yaml, line_in, parse_yaml
from ontology_tools.syntax.scripts import read_script
from ontology_tools.syntax.statements import Statement, single_statement, split_statements
from ontology_tools.syntax.tokens import CypherTextError, scan

# Strings, quoted names and block comments are matched only to be passed over.
_COMMENTS = re.compile(
    r"""(?P<run>//[^\n]*+(?:\n[ \t]*+//[^\n]*+)*+)
    | '(?:[^'\\]++|\\.)*+'? | "(?:[^"\\]++|\\.)*+"? | `[^`]*+`? | /\*.*?(?:\*/|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_TOOL_LINE = re.compile(r"//([ \t\xa0]*+)tool[ \t]*+:", re.IGNORECASE)
_KEY_LINE = re.compile(r"/++\s*+([A-Za-z_-]{1,20}+)\s*+(:|=?\s*+[\w-]++\s*+$)")
_INDENT = re.compile(r"\A//(\s*+)")
_DESCRIPTION_WITH_COLON = re.compile(r"""(?im)^( *+description: ++)(?=.*:(?: |$))([^"'|>{\[].*)""")
_LOST_IF_STRAY = TOOL_KEYS.keys() - {"name", "description", "version", "returns", "examples", "tests", "requires"}


class _Comment(NamedTuple):
    """An unbroken run of `//` lines."""

    line: int
    start: int
    end: int
    lines: list[str]

    @property
    def is_header(self) -> bool:
        return bool(_TOOL_LINE.match(self.lines[0]))


def read(text: str) -> Document:
    document = Document()
    comments = list(_comments(text))
    headers = [comment for comment in comments if comment.is_header]
    if not headers:
        _add_script(document, text)
    elif opening := _statements(text[: headers[0].start], 1):
        problem = "This statement has no `// tool:` header. Give it one, or move it to a script in setup/."
        document.faults.append(FileFault(opening[0].line, problem))
    inside_queries: set[int] = set()
    for header, end in zip(headers, [*(each.start for each in headers[1:]), len(text)], strict=False):
        try:
            inside_queries.update(_add_tool(document, header, text[header.end : end]))
        except FileFault as fault:
            document.faults.append(fault)
    for comment in comments:
        if not comment.is_header:
            document.faults += _stray_keys(comment, comment.line in inside_queries)
    return document


def _comments(text: str) -> Iterator[_Comment]:
    """Runs of comment lines. A `// tool:` line starts a new one, unless it is indented inside a header."""
    line, counted_to = 1, 0
    for match in _COMMENTS.finditer(text):
        if not match["run"]:
            continue
        line += text.count("\n", counted_to, match.start())
        counted_to = start = offset = match.start()
        first, lines = line, list[str]()
        for each in match["run"].split("\n"):
            tool_line = _TOOL_LINE.match(each.lstrip())
            if lines and tool_line and not _is_nested(tool_line, lines[0]):
                yield _Comment(first, start, offset - 1, lines)
                first, start, lines = first + len(lines), offset, []
            lines.append(each.lstrip())
            offset += len(each) + 1
        yield _Comment(first, start, match.end(), lines)


def _is_nested(tool_line: re.Match[str], first_line: str) -> bool:
    header = _TOOL_LINE.match(first_line)
    return header is not None and len(tool_line[1].expandtabs(4)) > len(header[1].expandtabs(4)) + 1


def _stray_keys(comment: _Comment, inside_query: bool) -> Iterator[FileFault]:
    """A `// roles:` line that misses its header would leave the tool open, and a mistyped header would run."""
    for number, line in enumerate(comment.lines, comment.line):
        match = _KEY_LINE.match(line)
        if not match:
            continue
        key, has_one_word = plain_key(match[1]), len(line[match.end() :].split()) <= 1
        if has_one_word and key[0] in "to" and get_close_matches(key, ["tool"], cutoff=0.75):
            yield FileFault(number, "This looks like a tool's header. Write it as `// tool: NAME`, or reword it.")
        elif key in _LOST_IF_STRAY and match[2] == ":" and not inside_query:
            problem = f"`{key}` is outside any header, so it would be ignored. A header is the unbroken run of // lines"
            yield FileFault(number, f"{problem} from `// tool: NAME` on. Move it there, or reword the comment.")


def _add_script(document: Document, text: str) -> None:
    try:
        document.script = read_script(text)
    except CypherTextError as error:
        document.faults.append(FileFault(error.line, error.problem))


def _statements(text: str, first_line: int) -> list[Statement]:
    try:
        return [Statement(each.text, first_line + each.line - 1) for each in split_statements(text)]
    except CypherTextError as error:
        raise FileFault(first_line + error.line - 1, error.problem) from None


def _add_tool(document: Document, header: _Comment, body: str) -> range:
    """Returns the lines that its query spans, but for the last."""
    keys = _header_keys(header)
    statements = _statements(body, header.line + len(header.lines) - 1)
    if len(statements) > 1:
        problem = "A second statement starts here, and a tool has one. Give it a `// tool:` header, or join them."
        raise FileFault(statements[1].line, problem)
    config = {"name" if plain_key(key) == "tool" else key: value for key, value in keys.items()}
    for key in keys:
        if plain_key(key) in ("name", "cypher_query"):
            problem = f"`{key}` has no place in a header. The name follows `tool:`, and the query follows the header."
            raise FileFault(line_in(keys, [key]), problem)
    if statements:
        config["cypher_query"] = statements[0].text

    def line_at(path: KeyPath) -> int:
        return statements[0].line if tuple(path) == ("cypher_query",) else line_in(keys, path, header.line)

    document.add_tool(config, line_at)
    return range(statements[0].line, statements[0].line + statements[0].text.count("\n")) if statements else range(0)


def _header_keys(header: _Comment) -> dict[str, Any]:
    lines = [_INDENT.sub(lambda indent: " " * len(indent[1].expandtabs(4)), line).rstrip() for line in header.lines]
    lines[0] = re.sub(r"\s*+:\s*+", ": ", lines[0], count=1)
    text = textwrap.dedent("\n".join(lines))
    try:
        documents = parse_yaml(text, header.line)
    except FileFault:
        # A colon in a description is too common, and too plain in meaning, to refuse.
        quoted = _DESCRIPTION_WITH_COLON.sub(lambda line: line[1] + "'" + line[2].replace("'", "''") + "'", text)
        documents = parse_yaml(quoted, header.line)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise FileFault(header.line, "A header holds `key: value` lines only. Put a blank line before other comments.")
    return documents[0]


def write(document: Document) -> str:
    if any(declaration.parents for declaration in document.declared.values()):
        raise DefinitionError(
            "A .cypher file cannot hold IS_A edges of classes or roles. Use .yaml, .json or a folder."
        )
    return "\n".join(_tool_text(tool) for _, tool in document.tools)


def _tool_text(tool: Tool) -> str:
    config = tool.as_config()
    query = config.pop("cypher_query", None)
    header = dump_yaml({"tool": config.pop("name")} | config).removesuffix("...\n").removesuffix("\n")
    text = "".join(f"// {line}".rstrip() + "\n" for line in header.split("\n"))
    if query is None:
        return text
    statement = single_statement(query)
    has_carriage_return = "\r" in statement and any("\r" in token.text for token in scan(statement))
    if has_carriage_return or any(each.is_header or any(_stray_keys(each, True)) for each in _comments(statement)):
        raise DefinitionError(f"A .cypher file cannot hold the query of '{tool.name}' as it is. Use .yaml or .json.")
    return f"{text}{statement};\n"
