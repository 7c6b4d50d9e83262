"""A statement in the making: its variables and its parameters."""

from itertools import count
from typing import Any, NamedTuple

from ontology_tools.syntax.tokens import quote_name


class CypherText(NamedTuple):
    text: str
    parameters: dict[str, Any]


class Symbols:
    """Hands out names that nothing else in the statement has."""

    def __init__(self) -> None:
        self._numbers = count()
        self._parameters: dict[str, Any] = {}
        self._names_of_values: dict[str, str] = {}

    def variable(self, initial: str = "n") -> str:
        return f"{initial}{next(self._numbers)}"

    def parameter(self, value: Any) -> str:
        name = self._names_of_values.setdefault(repr(value), f"p{len(self._parameters)}")
        self._parameters[name] = list(value) if isinstance(value, tuple) else value
        return f"${name}"

    def statement(self, lines: list[str]) -> CypherText:
        text = "\n".join(lines)
        return CypherText(text, {name: value for name, value in self._parameters.items() if f"${name}" in text})


def any_of(labels: tuple[str, ...]) -> str:
    """For a pattern."""
    return "|".join(map(quote_name, labels))


def has_any(variable: str, labels: tuple[str, ...]) -> str:
    """For a condition."""
    return f"({' OR '.join(f'{variable}:{quote_name(label)}' for label in labels)})"


def arrow(type: str, forward: bool, variable: str = "", repeated: bool = False) -> str:
    edge = f"[{variable}:{quote_name(type)}{'*1..' * repeated}]"
    return f"-{edge}->" if forward else f"<-{edge}-"


def where(conditions: list[str]) -> str:
    return f" WHERE {' AND '.join(conditions)}" if conditions else ""
