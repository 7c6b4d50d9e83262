"""Chains of tools that reach a data model or a tool."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Tool
from ontology_tools.discovery import solver
from ontology_tools.discovery.links import (
    cost_of,
    current,
    dependencies,
    derived_edge,
    is_blocked,
    names_in,
    tools_by,
    weakest,
)
from ontology_tools.discovery.solver import Action
from ontology_tools.errors import ToolCallError, did_you_mean

# The solver's facts are of two kinds, and a data model may share its name with a tool.
_DATA, _RAN = "data:", "ran:"
_NAMES_SHOWN = 10


class NoPlanError(ToolCallError):
    """No chain reaches the goal. `missing` names the data models that are lacking."""

    def __init__(self, message: str, missing: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.missing = list(missing)


@dataclass(frozen=True)
class Step:
    tool: str
    requires: list[str]
    produces: list[str]
    cost: float
    after: dict[str, list[str]]
    """The earlier steps that it waits for, each with the data that it takes from them (none for DEPENDS_ON)."""
    confidence: Confidence
    inferred: list[str]
    """The derived edges that it rests on, such as `produces Order`."""


@dataclass(frozen=True)
class Plan:
    goal: str
    steps: list[Step]
    """In an order that can run."""
    exact: bool
    """False if the search ran out of budget, so that a cheaper plan may exist."""

    @property
    def cost(self) -> float:
        # Twelve digits hide the binary rounding in sums such as 0.1 + 0.2.
        return float(f"{math.fsum(step.cost for step in self.steps):.12g}")

    @property
    def confidence(self) -> Confidence:
        return weakest(step.confidence for step in self.steps)

    def as_dict(self) -> dict[str, Any]:
        steps = [dict(vars(step)) for step in self.steps]
        return {
            "goal": self.goal,
            "steps": steps,
            "cost": self.cost,
            "exact": self.exact,
            "confidence": self.confidence,
        }

    def mermaid(self) -> str:
        """A flowchart. Tools are boxes; the data at hand and the goal are rounded."""
        ids = {step.tool: f"step{number}" for number, step in enumerate(self.steps, 1)}
        at_hand: dict[str, str] = {}
        arrows = []
        for step in self.steps:
            for model in sorted(set(step.requires).difference(*step.after.values())):
                arrows.append(f"{at_hand.setdefault(model, f'have{len(at_hand) + 1}')} --> {ids[step.tool]}")
            for earlier, models in step.after.items():
                label = f"|{_quoted(', '.join(models))}|" if models else ""
                arrows.append(f"{ids[earlier]} -->{label} {ids[step.tool]}")
        nodes = [f"{key}([{_quoted(model)}])" for model, key in at_hand.items()]
        nodes += [f"{key}[{_quoted(tool)}]" for tool, key in ids.items()]
        if not self.steps or self.goal in self.steps[-1].produces:
            nodes.append(f"goal([{_quoted(self.goal)}])")
            arrows += [f"{ids[step.tool]} --> goal" for step in self.steps[-1:]]
        return "\n    ".join(["flowchart LR", *nodes, *arrows])


def _quoted(text: str) -> str:
    """Mermaid reads `#35;` as a character, and no other escape holds in every place."""
    return '"' + "".join(each if each.isalnum() or each in " _-,." else f"#{ord(each)};" for each in text) + '"'


def plan(catalog: Catalog, goal: str, have: Iterable[str] = ()) -> Plan:
    """The cheapest chain that produces a data model or ends in a tool. `have` names data, or tools that have run."""
    have = names_in(have)
    held = _facts_at_hand(catalog, have)
    givers = catalog.memo("givers", lambda: _givers(catalog))
    last = _goal_tool(catalog, goal, have)
    wanted = _needs(catalog, last) if last else frozenset([_DATA + goal])
    solved = solver.cheapest(givers, held, wanted)
    if solved is None:
        raise _no_plan(catalog, givers, last.name if last else goal, have, held, wanted)
    actions, exact = solved
    tools = [catalog.live[action.name] for action in actions]
    if last:
        return Plan(last.name, _steps(catalog, [*tools, last], held, None), exact)
    return Plan(goal, _steps(catalog, tools, held, goal), exact)


def _is_data(catalog: Catalog, name: str) -> bool:
    return name in tools_by(catalog, "produces") or name in tools_by(catalog, "requires")


def _goal_tool(catalog: Catalog, goal: str, have: frozenset[str]) -> Tool | None:
    """None when the goal is a data model."""
    name = catalog.aliases.get(goal, goal)
    if _is_data(catalog, goal) or (goal in have and name not in catalog.tools):
        return None
    if name not in catalog.tools:
        hint = did_you_mean(goal, [*tools_by(catalog, "produces"), *catalog.live])
        raise NoPlanError(f"No tool produces '{goal[:100]}', and no tool has that name.{hint}", [goal])
    tool = current(catalog, name)
    if tool is None:
        raise NoPlanError(f"Tool '{goal}' is deprecated and nothing replaces it, so it is not planned with.")
    if is_blocked(catalog, tool):
        raise NoPlanError(f"No plan reaches '{tool.name}': it depends on a tool that is not available.")
    return tool


def _facts_at_hand(catalog: Catalog, have: frozenset[str]) -> frozenset[str]:
    facts = {_DATA + name for name in have}
    for name in have:
        if not _is_data(catalog, name) and (tool := current(catalog, catalog.aliases.get(name, name))):
            facts |= {_RAN + tool.name, *(_DATA + model for model in tool.produces)}
    return frozenset(facts)


def _needs(catalog: Catalog, tool: Tool) -> frozenset[str]:
    ran = [_RAN + needed.name for needed, _ in dependencies(catalog, tool)] if tool.depends_on else []
    return frozenset([_DATA + model for model in tool.requires] + ran)


def _givers(catalog: Catalog) -> dict[str, list[Action]]:
    """By fact, the tools that give it. Of tools that need and give the same, only the cheapest is kept."""
    usable = [tool for tool in catalog.live.values() if not is_blocked(catalog, tool)]
    awaited = {needed.name for tool in usable if tool.depends_on for needed, _ in dependencies(catalog, tool)}
    actions: dict[tuple[frozenset[str], frozenset[str]], Action] = {}
    for tool in sorted(usable, key=lambda tool: (cost_of(tool), bool(tool.derived), tool.name)):
        gives = frozenset([_DATA + model for model in tool.produces] + [_RAN + tool.name] * (tool.name in awaited))
        if gives and (effect := (_needs(catalog, tool), gives)) not in actions:
            actions[effect] = Action(tool.name, cost_of(tool), *effect)
    givers: dict[str, list[Action]] = {}
    for action in actions.values():
        for fact in action.gives:
            givers.setdefault(fact, []).append(action)
    return givers


def _steps(catalog: Catalog, tools: list[Tool], held: frozenset[str], goal_data: str | None) -> list[Step]:
    source: dict[str, str] = {}
    for tool in tools:
        for model in tool.produces:
            if _DATA + model not in held:
                source.setdefault(model, tool.name)
    used = {goal_data, *(model for tool in tools for model in tool.requires)}

    def step(tool: Tool) -> Step:
        after: dict[str, list[str]] = {}
        edges = []
        for needed, derived in dependencies(catalog, tool):
            if _RAN + needed.name not in held:
                after[needed.name] = []
                edges.append(derived and derived._replace(key="depends on", target=needed.name))
        requires, produces = sorted(set(tool.requires)), sorted(set(tool.produces))
        for model in requires:
            edges.append(derived_edge(tool, "requires", model))
            if model in source:
                after.setdefault(source[model], []).append(model)
        supplied = [model for model in produces if model in used and source.get(model) == tool.name]
        rests_on = [edge for edge in edges + [derived_edge(tool, "produces", model) for model in supplied] if edge]
        confidence = weakest(edge.confidence for edge in rests_on)
        inferred = [f"{edge.key} {edge.target}" for edge in rests_on]
        return Step(tool.name, requires, produces, cost_of(tool), after, confidence, inferred)

    return [step(tool) for tool in tools]


def _no_plan(
    catalog: Catalog,
    givers: Mapping[str, Sequence[Action]],
    goal: str,
    have: frozenset[str],
    held: frozenset[str],
    wanted: frozenset[str],
) -> NoPlanError:
    def lacking(facts: frozenset[str]) -> set[str]:
        reached = solver.reachable(solver.leading_to(givers, facts, wanted), facts)
        return set(wanted.union(*(action.needs for action in solver.leading_to(givers, reached, wanted))) - reached)

    def data_in(facts: Iterable[str]) -> list[str]:
        return sorted(fact.removeprefix(_DATA) for fact in facts if fact.startswith(_DATA))

    dead_ends = {fact for fact in lacking(held) if fact not in givers}
    in_cycles = lacking(held | dead_ends)
    unproduced = data_in(dead_ends)
    circular = [model for model in data_in(in_cycles) if model != goal]
    causes = []
    if unproduced:
        causes.append(f"Missing data that no available tool produces: {_listed(unproduced)}.")
    if circular:
        causes.append(f"Missing data whose producers wait for one another: {_listed(circular)}.")
    if len(unproduced) < len(dead_ends):
        causes.append("A tool on the way depends on one that is not available.")
    if stuck := sorted(fact.removeprefix(_RAN) for fact in in_cycles if fact.startswith(_RAN)):
        causes.append(f"A cycle keeps these tools from running first: {_listed(stuck)}.")
    missing = sorted(unproduced + circular) or data_in(wanted - held if _DATA + goal in wanted else ())
    if not causes:
        causes.append("Every tool that produces it also requires it.")
    for name in sorted(have)[:_NAMES_SHOWN]:
        if not _is_data(catalog, name) and name not in catalog.tools and (hint := did_you_mean(name, missing)):
            causes.append(f"No tool uses '{name[:100]}'.{hint}")
    return NoPlanError(f"No plan reaches '{goal}'. {' '.join(causes)}", missing)


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
