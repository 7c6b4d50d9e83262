"""Chains of tools that reach a data model or a tool."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.catalog.tool import Confidence, Tool
from ontology_tools.discovery.links import (
    cost_of,
    current,
    dependencies,
    derived_edge,
    is_blocked,
    tools_by,
    weakest,
)
from ontology_tools.discovery.solver import Facts, Move, Problem, Solver
from ontology_tools.errors import ToolCallError, did_you_mean

_RAN = "\0ran "
"""The solver's facts are the names of data models and, after this mark, of tools that have run."""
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
    have = frozenset(have)
    last = _goal_tool(catalog, goal, have)
    problem = Problem(_facts_at_hand(catalog, have), _needs(catalog, last) if last else frozenset([goal]))
    solver = catalog.memo("solver", lambda: Solver(_actions(catalog)))
    solved = solver.cheapest(problem)
    if solved is None:
        raise _no_plan(catalog, solver, problem, last.name if last else goal)
    actions, exact = solved
    tools = [catalog.live[action.name] for action in actions]
    if last:
        return Plan(last.name, _steps(catalog, [*tools, last], problem), exact)
    return Plan(goal, _steps(catalog, tools, problem), exact)


def _data_models(catalog: Catalog) -> frozenset[str]:
    tools = catalog.live.values()
    return catalog.memo("data models", lambda: frozenset().union(*{tool.requires + tool.produces for tool in tools}))


def _goal_tool(catalog: Catalog, goal: str, have: frozenset[str]) -> Tool | None:
    """None when the goal is a data model."""
    name = catalog.aliases.get(goal, goal)
    if goal in _data_models(catalog) or (goal in have and name not in catalog.tools):
        return None
    if name not in catalog.tools:
        hint = did_you_mean(goal, [*catalog.live, *sorted(_data_models(catalog))])
        raise NoPlanError(f"No tool produces '{goal[:100]}', and no tool has that name.{hint}", [goal])
    tool = current(catalog, name)
    if tool is None:
        raise NoPlanError(f"Tool '{goal}' is deprecated and nothing replaces it, so it is not planned with.")
    if is_blocked(catalog, tool):
        raise NoPlanError(f"No plan reaches '{tool.name}': it depends on a tool that is not available.")
    return tool


def _facts_at_hand(catalog: Catalog, have: frozenset[str]) -> Facts:
    facts = {name for name in have if not name.startswith(_RAN)}
    for name in have - _data_models(catalog):
        if tool := current(catalog, catalog.aliases.get(name, name)):
            facts.remove(name)
            facts |= {_RAN + tool.name, *tool.produces}
    return frozenset(facts)


def _needs(catalog: Catalog, tool: Tool) -> Facts:
    ran = tuple(_RAN + needed.name for needed, _ in dependencies(catalog, tool)) if tool.depends_on else ()
    return frozenset(tool.requires + ran)


def _actions(catalog: Catalog) -> list[Move]:
    """Of tools that need and give the same, only the cheapest is kept, and a declared one before an inferred one."""
    tools = catalog.live.values()
    awaited = {needed.name for tool in tools if tool.depends_on for needed, _ in dependencies(catalog, tool)}
    best: dict[tuple[tuple[str, ...], ...], Tool] = {}
    for tool in tools:
        gives = (*tool.produces, _RAN + tool.name) if tool.name in awaited else tool.produces
        if gives and not is_blocked(catalog, tool):
            effect = (tool.requires, tool.depends_on, gives)
            rival = best.setdefault(effect, tool)
            if rival is not tool and (cost_of(tool), bool(tool.derived)) < (cost_of(rival), bool(rival.derived)):
                best[effect] = tool
    return [
        Move(tool.name, cost_of(tool), _needs(catalog, tool), frozenset(gives)) for (*_, gives), tool in best.items()
    ]


def _steps(catalog: Catalog, tools: list[Tool], problem: Problem) -> list[Step]:
    used = problem.goals.union(*(tool.requires for tool in tools)) - problem.have
    source = {model: tool.name for tool in reversed(tools) for model in tool.produces if model in used}

    def step(tool: Tool) -> Step:
        after: dict[str, list[str]] = {}
        edges = []
        for needed, derived in dependencies(catalog, tool):
            if _RAN + needed.name not in problem.have:
                after[needed.name] = []
                edges.append(derived and derived._replace(key="depends on", target=needed.name))
        requires, produces = sorted(set(tool.requires)), sorted(set(tool.produces))
        for model in requires:
            edges.append(derived_edge(tool, "requires", model))
            if model in source:
                after.setdefault(source[model], []).append(model)
        edges += [derived_edge(tool, "produces", model) for model in produces if source.get(model) == tool.name]
        confidence = weakest(edge.confidence for edge in edges if edge)
        inferred = [f"{edge.key} {edge.target}" for edge in edges if edge]
        return Step(tool.name, requires, produces, cost_of(tool), after, confidence, inferred)

    return [step(tool) for tool in tools]


def _no_plan(catalog: Catalog, solver: Solver, problem: Problem, goal: str) -> NoPlanError:
    dead_ends = {fact for fact in solver.lacking(problem) if not solver.can_give(fact)}
    unproduced, unavailable = _data_and_tools(dead_ends)
    circular, stuck = _data_and_tools(solver.lacking(problem._replace(have=problem.have | dead_ends)))
    missing = sorted(unproduced + ([model for model in circular if model != goal] or circular))
    producers = tools_by(catalog, "produces")
    unavailable = sorted({*unavailable, *(tool.name for model in unproduced for tool in producers.get(model, ()))})
    causes = {
        "Missing data that no available tool produces": unproduced,
        "Missing data whose producers wait in a cycle": circular,
        "A cycle keeps these tools from running first": stuck,
        "These tools depend on one that is not available": unavailable,
    }
    message = f"No plan reaches '{goal}'."
    message += "".join(f" {cause}: {_listed(names)}." for cause, names in causes.items() if names)
    for name in _data_and_tools(problem.have - _data_models(catalog))[0][:_NAMES_SHOWN]:
        if hint := did_you_mean(name, missing):
            message += f" No tool uses '{name[:100]}'.{hint}"
    return NoPlanError(message, missing)


def _data_and_tools(facts: Iterable[str]) -> tuple[list[str], list[str]]:
    facts = sorted(facts)
    tools = [fact.removeprefix(_RAN) for fact in facts if fact.startswith(_RAN)]
    return [fact for fact in facts if not fact.startswith(_RAN)], tools


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
