"""A call's look at the data through the ontology, and the parameters that use it to `match` a name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from ontology_tools.asking.access import Access
from ontology_tools.asking.matching import Matcher
from ontology_tools.asking.memory import Memory, Reading
from ontology_tools.asking.request import AskError, within
from ontology_tools.asking.visible import VisibleData
from ontology_tools.backends.protocol import Bounds, Cancellation
from ontology_tools.catalog.coercion import shown
from ontology_tools.catalog.sight import Sight
from ontology_tools.errors import QueryError, QueryTimeoutError, StaleRolesError
from ontology_tools.execution.call import Call
from ontology_tools.execution.runners.runner import no_answer
from ontology_tools.execution.waiting import GRACE
from ontology_tools.store import CatalogStore

_memories: WeakKeyDictionary[CatalogStore, Memory] = WeakKeyDictionary()
_SHORTEST_TIMEOUT = 0.001


def owners_data(store: CatalogStore, sight: Sight, timeout: float) -> VisibleData:
    """Outside any call."""
    reading = Reading(store.data, _memories.setdefault(store, Memory()), lambda: Bounds(timeout))
    return VisibleData(Access(sight, {}, reading))


@contextmanager
def visible_data(store: CatalogStore, call: Call, cancellation: Cancellation) -> Iterator[VisibleData]:
    """All the statements of the block share the call's time limit."""
    sight = call.sight
    if sight.roles is not None and sight.ontology.guarded and not store.live.freshness.roles_are_trusted:
        raise StaleRolesError(f"The rules for {call.tool.name} cannot be confirmed: the catalog is unreadable.")

    def bounds() -> Bounds:
        return Bounds(max(call.wait.seconds_left - GRACE, _SHORTEST_TIMEOUT), cancellation=cancellation)

    try:
        reading = Reading(store.data, _memories.setdefault(store, Memory()), bounds)
        yield VisibleData(Access(sight, call.caller.context, reading))
    except QueryTimeoutError:
        raise QueryTimeoutError(no_answer(call.limits.timeout, writes=False)) from None
    except QueryError as error:
        if call.sees_statements or not sight.is_limited:
            raise
        # The engine's own words could quote the statement, or a value that is hidden.
        problem = "The graph could not work this out. Its owner will be told why, if they ask the same."
        raise QueryError(f"{problem} Try a simpler request.", reason=error.reason) from None


def match_names(store: CatalogStore, call: Call, cancellation: Cancellation) -> None:
    """Puts the key, or the stored text, in place of each name that a `match` parameter was given."""
    with visible_data(store, call, cancellation) as data:
        matcher = Matcher(data)
        for parameter in call.parameters:
            given = call.values[parameter.name]
            if not parameter.match or parameter.bind or given is None:
                continue
            with within(f"'{parameter.name}'"):
                names = given if isinstance(given, list) else [given]
                found = [
                    _matched(data, matcher, parameter.match, name, whole=not call.tool.read_only) for name in names
                ]
            call.values[parameter.name] = found if isinstance(given, list) else found[0]
    call.notes += tuple(dict.fromkeys(matcher.notes))


def match_target(data: VisibleData, match: str) -> tuple[str, str]:
    """The class, and the property if it names one."""
    name, _, property = (match, "", "") if match in data.sight.classes else match.partition(".")
    if name not in data.sight.classes or (property and property not in data.properties(name)):
        raise AskError("It is matched against something that this caller may not see, or that does not exist.")
    if not property and len(data.ontology.definition(name).key) != 1:
        raise AskError(f"It is matched against {name}, whose key is not one property.")
    return name, property


def _matched(data: VisibleData, matcher: Matcher, match: str, typed: str, *, whole: bool) -> Any:
    name, property = match_target(data, match)
    if property:
        found: list[Any] = matcher.texts(name, property, typed)
    else:
        node = matcher.node(name, typed, whole=whole)
        found = list(node.key) if node else []
    if not found:  # passed on as it is, it could name a node that is hidden
        raise AskError(matcher.notes[-1], "an unknown name")
    if len(found) > 1:
        raise AskError(
            f"{shown(typed)} fits {', '.join(map(shown, found))}. Give one exactly.", "a name that fits several"
        )
    return found[0]
