"""The cheapest actions that bring about a set of facts, when each needs all its facts and none takes any away.

The problem is NP-hard. A greedy plan comes first. Branch and bound then improves on it or proves it best,
with the landmark-cut lower bound of Helmert and Domshlak (2009).
"""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

BUDGET = 50_000
"""How many times the exact search may look at an action. Counting work, not time, makes answers repeatable."""
_ROUNDING = 1e-9
_START = ""
"""The fact that holds from the outset. An action that needs nothing needs this."""


class Action(NamedTuple):
    name: str
    cost: float
    needs: frozenset[str]
    gives: frozenset[str]


class _Reach(NamedTuple):
    cost: dict[str, float]
    """Of each fact that can be reached, in the order of reaching."""
    giver: dict[str, int]
    """By fact, the action that gave it at that cost."""
    last_need: dict[int, str]
    """By action that can run, its dearest need."""


class _Problem:
    """Actions are known by their places in `actions`."""

    def __init__(self, actions: Sequence[Action], have: frozenset[str], goals: frozenset[str]) -> None:
        self.actions, self.have, self.goals = actions, have, goals
        self.costs = [action.cost for action in actions]
        self.needs = [action.needs - have or frozenset([_START]) for action in actions]
        self.users: dict[str, list[int]] = {}
        self.givers: dict[str, list[int]] = {}
        for index, action in enumerate(actions):
            for fact in self.needs[index]:
                self.users.setdefault(fact, []).append(index)
            for fact in action.gives:
                self.givers.setdefault(fact, []).append(index)
        self.work = 0

    def only(self, indexes: Iterable[int]) -> "_Problem":
        return _Problem([self.actions[index] for index in indexes], self.have, self.goals)

    def reach(self, costs: Sequence[float], *, additive: bool = False) -> _Reach:
        """Dijkstra's search. Several needs cost as much as the dearest, a lower bound, or else their sum."""
        self.work += len(costs)
        found = _Reach({}, {}, {})
        settled, giver, last_need = found
        unmet = list(map(len, self.needs))
        best = {_START: 0.0}
        queue = [(0.0, _START)]
        while queue:
            cost, fact = heapq.heappop(queue)
            if fact in settled:
                continue
            settled[fact] = cost
            for index in self.users.get(fact, ()):
                unmet[index] -= 1
                if not unmet[index]:
                    last_need[index] = fact
                    before = math.fsum(map(settled.__getitem__, self.needs[index])) if additive else cost
                    after = before + costs[index]
                    for given in self.actions[index].gives:
                        if after < best.get(given, math.inf):
                            best[given], giver[given] = after, index
                            heapq.heappush(queue, (after, given))
        return found

    def plan_from(self, reach: _Reach) -> list[Action]:
        """The givers of the goals, and of their needs in turn, in an order that can run."""
        chosen = set()
        wanted = list(self.goals)
        while wanted:
            if (fact := wanted.pop()) != _START and (index := reach.giver[fact]) not in chosen:
                chosen.add(index)
                wanted += self.needs[index]
        return _without_idle([self.actions[index] for index in reach.last_need if index in chosen], self)

    def could_beat(self, limit: float) -> list[int]:
        """The actions that lie on some path from the start to a goal that costs less than the limit."""
        reach = self.reach(self.costs)
        kept, seen = set(), set()
        queue = [(0.0, goal) for goal in sorted(self.goals)]
        while queue:
            onward, fact = heapq.heappop(queue)
            if fact not in seen:
                seen.add(fact)
                for index in self.givers.get(fact, ()):
                    cost = onward + self.costs[index]
                    if index in reach.last_need and reach.cost[reach.last_need[index]] + cost < limit:
                        kept.add(index)
                        for need in self.needs[index] - seen:
                            heapq.heappush(queue, (cost, need))
        return sorted(kept)

    def unavoidable(self) -> set[int]:
        """The only giver of a goal is in every plan, and so on for its needs."""
        found = set()
        wanted = list(self.goals)
        while wanted:
            givers = self.givers.get(wanted.pop(), ())
            if len(givers) == 1 and givers[0] not in found:
                found.add(givers[0])
                wanted += self.needs[givers[0]]
        return found

    def landmark(self, costs: Sequence[float], reach: _Reach, goal: str) -> list[int]:
        """Actions of which every plan holds one: those that enter the zone from which the goal comes free."""
        zone, entering = {goal}, set()
        edge = [goal]
        while edge:
            for index in self.givers.get(edge.pop(), ()):
                need = reach.last_need.get(index)
                if need is None or costs[index] == math.inf:
                    continue
                if costs[index]:
                    entering.add(index)
                elif need not in zone:
                    zone.add(need)
                    edge.append(need)
        return sorted(index for index in entering if reach.last_need[index] not in zone)


def cheapest(
    givers: Mapping[str, Sequence[Action]], have: frozenset[str], goals: frozenset[str]
) -> tuple[list[Action], bool] | None:
    """A plan in running order, and whether it is proven cheapest. None if there is no plan."""
    problem = _Problem(leading_to(givers, have, goals), have, goals - have)
    reach = problem.reach(problem.costs, additive=True)
    if not all(goal in reach.cost for goal in problem.goals):
        return None
    greedy = problem.plan_from(reach)
    return _improve(problem.only(problem.could_beat(_to_beat(greedy))), greedy) if greedy else ([], True)


def leading_to(givers: Mapping[str, Sequence[Action]], have: frozenset[str], goals: frozenset[str]) -> list[Action]:
    """The actions that give a goal, or a need of one that does, and so on."""
    found: dict[str, Action] = {}
    seen = set(have | goals)
    wanted = list(goals - have)
    while wanted:
        for action in givers.get(wanted.pop(), ()):
            found[action.name] = action
            if not action.needs <= seen:
                wanted += action.needs - seen
                seen |= action.needs
    return [found[name] for name in sorted(found)]


def reachable(actions: Sequence[Action], have: frozenset[str]) -> frozenset[str]:
    problem = _Problem(actions, have, frozenset())
    return have.union(problem.reach([0] * len(actions)).cost)


def _improve(problem: _Problem, best: list[Action]) -> tuple[list[Action], bool]:
    """Each branch takes some actions, which then count as free, and bans others."""
    branches = [(tuple(sorted(problem.unavoidable())), tuple[int, ...]())]
    while branches:
        taken, banned = branches.pop()
        costs = list(problem.costs)
        for index in taken:
            costs[index] = 0
        for index in banned:
            costs[index] = math.inf
        bound = math.fsum(problem.costs[index] for index in taken)
        landmarks = []
        while bound < _to_beat(best):
            if problem.work > BUDGET:
                return best, False
            reach = problem.reach(costs)
            remaining, goal = max((reach.cost.get(goal, math.inf), goal) for goal in problem.goals)
            if bound + remaining >= _to_beat(best):
                break
            if remaining:
                landmarks.append(problem.landmark(costs, reach, goal))
                least = min(costs[index] for index in landmarks[-1])
                bound += least
                for index in landmarks[-1]:
                    costs[index] -= least
                continue
            if _total(plan := problem.plan_from(reach)) < _to_beat(best):
                best = plan
            if landmarks and bound < _to_beat(best):
                smallest = min(landmarks, key=len)
                choices = sorted(smallest, key=costs.__getitem__)
                branches += reversed([((*taken, index), (*banned, *choices[:at])) for at, index in enumerate(choices)])
            break
    return best, True


def _without_idle(plan: list[Action], problem: _Problem) -> list[Action]:
    """Drop each action that gives only what an earlier one gave, or what no later one needs."""
    held, news = set(problem.have), []
    for action in plan:
        news.append(action.gives - held)
        held |= action.gives
    wanted, kept = set(problem.goals), []
    for action, new in zip(reversed(plan), reversed(news), strict=True):
        if not wanted.isdisjoint(new):
            kept.append(action)
            wanted |= action.needs
    return kept[::-1]


def _total(plan: list[Action]) -> float:
    return math.fsum(action.cost for action in plan)


def _to_beat(plan: list[Action]) -> float:
    return _total(plan) * (1 - _ROUNDING)
