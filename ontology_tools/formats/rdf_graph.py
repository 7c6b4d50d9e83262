"""RDF text as an rdflib graph, with nothing fetched and nothing expanded beyond reason."""

import json
import logging
import re
from collections import Counter
from typing import Any
from urllib.parse import unquote
from xml.parsers import expat
from xml.sax import SAXParseException
from xml.sax.xmlreader import AttributesNSImpl

from ontology_tools.errors import missing_extra
from ontology_tools.formats.document import FileFault

try:
    from rdflib import Graph
    from rdflib.parser import create_input_source
    from rdflib.plugins.parsers import jsonld, notation3, rdfxml
    from rdflib.term import Node
except ImportError:
    raise missing_extra("rdf", "Reading or writing RDF") from None

# Or rdflib prints a traceback for each odd literal, of a kind that we never look at.
logging.getLogger("rdflib").addHandler(logging.NullHandler())

_BASE = "file:///ontology"
"""What relative IRIs resolve against, so that a file means the same in every folder."""
_XML_START = re.compile(r"\s*<(?:[?!]|[\w.:-]+\s)")
_ENTITY = re.compile(r"&([^\s&;#]+);")
_BUILT_IN_ENTITIES = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)
_LONGEST_ENTITY = 10_000
_MOST_GROWTH = 10
_POSITION = re.compile(r"^\S*:(\d+):\d+: ")


class _Triples(Graph):
    def bind(self, *_: Any, **__: Any) -> None:
        """Parsers resolve prefixes themselves. Recording them as well takes quadratic time."""


def parse_rdf(text: str, suffix: str) -> Graph:
    """Raises a FileFault. Editors save both RDF/XML and Turtle as `.owl`, so there the text decides."""
    if suffix == ".jsonld":
        syntax, parse = "JSON-LD", _parse_json_ld
    elif _XML_START.match(text):
        syntax, parse = "RDF/XML", _parse_xml
    else:
        syntax, parse = "Turtle", _parse_turtle
    graph = _Triples()
    try:
        parse(text, graph)
    except FileFault:
        raise
    except RecursionError:
        raise FileFault(1, "This is nested too deeply to read. Flatten it.") from None
    except Exception as error:  # rdflib's parsers raise anything, down to AssertionError and IndexError
        line, reason = _explained(error, text)
        raise FileFault(line, f"Not valid {syntax}: {reason.rstrip('.')}.") from None
    return graph


def local_name(term: Node) -> str:
    """The last part of an IRI, which is what a class or property is called in the graph."""
    iri = str(term).rstrip("/#")
    return unquote(iri[(max(iri.rfind("#"), iri.rfind("/")) + 1 or iri.rfind(":") + 1) :])


def _explained(error: Exception, text: str) -> tuple[int, str]:
    match error:
        case notation3.BadSyntax():
            return min(error.lines, text.count("\n")) + 1, error._why[:200]
        case expat.ExpatError():
            return error.lineno, expat.ErrorString(error.code)
        case SAXParseException():
            return error.getLineNumber() or 1, error.getMessage()
        case json.JSONDecodeError():
            return error.lineno, f"{error.msg}, column {error.colno}"
        case IndexError() | AssertionError():
            return text.count("\n") + 1, "it ends in the middle of a statement. Look for a missing quote or full stop"
    message = str(error).partition("\n")[0][:200]
    place = _POSITION.match(message)
    return (int(place[1]), message[place.end() :]) if place else (1, message or type(error).__name__)


def _parse_turtle(text: str, graph: Graph) -> None:
    graph.parse(data=text, format="turtle", publicID=_BASE)


def _parse_json_ld(text: str, graph: Graph) -> None:
    def checked(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, value in pairs:
            waiting = [value] if key in ("@context", "@import") else []
            while waiting:
                each = waiting.pop()
                if isinstance(each, str):
                    problem = f"The context {each[:200]} is in another document, which is never fetched."
                    raise FileFault(_line_of(each, text), f"{problem} Paste its content in place of the address.")
                waiting += each if isinstance(each, list) else []
        entries = dict(pairs)
        if len(entries) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise FileFault(_line_of(f'"{key}"', text), f"The key '{key}' is given twice in one object. Keep one.")
        return entries

    content = json.loads(text, object_pairs_hook=checked)
    if not isinstance(content, dict | list):
        raise ValueError("it must be an object or a list")
    # Without a default vocabulary, a key that the context forgot would vanish, even if it is `roles`.
    jsonld.to_rdf(content, graph, _BASE, {"@vocab": f"{_BASE}#"}, version=1.1)


def _line_of(part: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(part), 0)) + 1


def _parse_xml(text: str, graph: Graph) -> None:
    text = text.lstrip()
    _check_xml(text)
    source = create_input_source(data=text, publicID=_BASE)
    parser = rdfxml.create_parser(source, graph)
    handler = _WholeTexts(graph)
    handler.setDocumentLocator(source)  # type: ignore[arg-type]
    parser.setContentHandler(handler)
    parser.parse(source)


class _WholeTexts(rdfxml.RDFXMLHandler):
    """Gives rdflib each text at once, and marked-up text without its tags. It takes quadratic time over pieces."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._pieces: list[str] = []
        self._depth_in_markup = 0

    def characters(self, content: str) -> None:
        self._pieces.append(content)

    def startElementNS(self, name: Any, qname: Any, attrs: Any) -> None:
        if self._depth_in_markup:
            self._depth_in_markup += 1
            return
        self._hand_over()
        if any(key[1] == "parseType" and value not in ("Resource", "Collection") for key, value in attrs.items()):
            self._depth_in_markup = 1
            attrs = AttributesNSImpl({key: value for key, value in attrs.items() if key[1] != "parseType"}, {})
        super().startElementNS(name, qname, attrs)

    def endElementNS(self, name: Any, qname: Any) -> None:
        self._depth_in_markup = max(self._depth_in_markup - 1, 0)
        if not self._depth_in_markup:
            self._hand_over()
            super().endElementNS(name, qname)

    def _hand_over(self) -> None:
        if self._pieces:
            super().characters("".join(self._pieces))
            self._pieces.clear()


def _check_xml(text: str) -> None:
    """Editors abbreviate namespaces with entities, so those are allowed. The rest of a DTD is not."""
    parser = expat.ParserCreate(namespace_separator=" ")
    sizes = dict(_BUILT_IN_ENTITIES)

    def refuse(problem: str) -> None:
        raise FileFault(parser.CurrentLineNumber, problem)

    def doctype(name: str, address: str | None, *_: object) -> None:
        if address:
            refuse(f"The DTD {address[:200]} is in another document, which is never fetched. Remove its address.")

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            refuse(f"The entity '{name}' is external or a parameter, and is never read. Write its text in its place.")
            return
        sizes[name] = len(value) + sum(sizes.get(inner, _LONGEST_ENTITY) for inner in _ENTITY.findall(value))
        if sizes[name] > _LONGEST_ENTITY:
            refuse(f"The entity '{name}' is over {_LONGEST_ENTITY:,} characters, or uses a later one. Write it out.")

    def end_of_doctype() -> None:
        if sum(sizes.get(use[1], 0) for use in _ENTITY.finditer(text)) > _MOST_GROWTH * len(text):
            refuse(f"Its entities would make this file over {_MOST_GROWTH} times as long. Write them out.")

    def root(name: str, attributes: object) -> None:
        parser.StartElementHandler = None
        if name == "http://www.w3.org/2002/07/owl# Ontology":
            refuse("This is OWL/XML, which is not RDF. Save the ontology as RDF/XML or Turtle.")

    parser.StartDoctypeDeclHandler, parser.EndDoctypeDeclHandler = doctype, end_of_doctype
    parser.EntityDeclHandler, parser.StartElementHandler = entity, root
    parser.AttlistDeclHandler = lambda *_: refuse("A DTD may declare entities only. Remove its ATTLIST.")
    parser.Parse(text, True)
