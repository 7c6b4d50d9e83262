"""The cheapest actions that bring about a set of facts, when each needs all its facts and none takes any away.

The problem is NP-hard. A greedy plan comes first. Branch and bound then improves on it or proves it best,
with the landmark-cut lower bound of Helmert and Domshlak.
"""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from math import fsum, inf
from typing import NamedTuple

BUDGET = 20_000
"""How many times branch and bound may look at an action. Counting work, not time, makes answers repeatable."""
_ROUNDING = 1e-9
_CEILING = 1e200
"""Adding up needs counts shared work twice, which can double a cost at every step."""
_START = "\0"
"""The fact that holds from the outset. An action that needs nothing needs this."""

Facts = frozenset[str]


class Move(NamedTuple):
    name: str
    cost: float
    needs: Facts
    gives: Facts


class Problem(NamedTuple):
    have: Facts
    goals: Facts


class _Reach(NamedTuple):
    cost: dict[str, float]
    """Of each fact that was reached."""
    giver: dict[str, int]
    """By fact, the action that gave it at that cost."""
    last_need: dict[int, str]
    """The dearest need of each action that became able to run, in that order."""


class Solver:
    """Built once for many problems. Inside, actions are known by their places in the sequence."""

    def __init__(self, actions: Sequence[Move]) -> None:
        start = frozenset([_START])
        self._actions = actions
        self._costs = [action.cost for action in actions]
        self._needs = [action.needs or start for action in actions]
        self._gives = [action.gives for action in actions]
        self._need_counts = list(map(len, self._needs))
        self._users, self._givers = _by_fact(self._needs), _by_fact(self._gives)

    def can_give(self, fact: str) -> bool:
        return fact in self._givers

    def cheapest(self, problem: Problem) -> tuple[list[Move], bool] | None:
        """A plan in running order, and whether it is proven cheapest. None if there is no plan."""
        reach = self._reach(self._costs, problem.have, additive=True, until=problem.goals)
        if not problem.goals <= reach.cost.keys():
            return None
        greedy = self._plan_from(reach, problem)
        if not _total(greedy):
            return greedy, True
        return Solver(self._promising(problem, _to_beat(greedy)))._improve(problem, greedy)

    def lacking(self, problem: Problem) -> set[str]:
        """The facts out of reach that are goals, or that a giver of such a fact needs."""
        reached = set(self._reach(self._costs, problem.have).cost)
        wanted = list(problem.goals - reached)
        seen = reached.union(wanted)
        for fact in wanted:
            for index in self._givers.get(fact, ()):
                wanted += self._needs[index] - seen
                seen |= self._needs[index]
        return set(wanted)

    def _reach(
        self,
        costs: Sequence[float],
        have: Facts,
        *,
        additive: bool = False,
        until: Facts = frozenset(),
        limit: float = inf,
    ) -> _Reach:
        """Dijkstra's search. Several needs cost as much as the dearest, which is a lower bound, or else their sum."""
        settled, giver, last_need = found = _Reach({}, {}, {})
        needs, gives, unmet, awaited = self._needs, self._gives, list(self._need_counts), len(until)
        best = dict.fromkeys([_START, *have], 0.0)
        queue = sorted((0.0, fact) for fact in best)
        while queue:
            cost, fact = heappop(queue)
            if fact in settled:
                continue
            settled[fact] = cost
            awaited -= fact in until
            if fact in until and not awaited:
                break
            for index in self._users.get(fact, ()):
                unmet[index] -= 1
                if not unmet[index]:
                    last_need[index] = fact
                    before = min(fsum(map(settled.__getitem__, needs[index])), _CEILING) if additive else cost
                    after = before + costs[index]
                    for given in gives[index]:
                        if after < best.get(given, limit):
                            best[given], giver[given] = after, index
                            heappush(queue, (after, given))
        return found

    def _plan_from(self, reach: _Reach, problem: Problem) -> list[Move]:
        """The givers of the goals, and of their needs in turn, in an order that can run."""
        chosen = set()
        wanted = list(problem.goals)
        while wanted:
            index = reach.giver.get(wanted.pop())
            if index is not None and index not in chosen:
                chosen.add(index)
                wanted += self._needs[index]
        return _without_idle([self._actions[index] for index in reach.last_need if index in chosen], problem)

    def _promising(self, problem: Problem, limit: float) -> list[Move]:
        """The actions that lie on some path from the start to a goal that costs less than the limit."""
        reach = self._reach(self._costs, problem.have, limit=limit)
        kept, seen = set(), {_START, *problem.have}
        queue = sorted((0.0, goal) for goal in problem.goals)
        while queue:
            onward, fact = heappop(queue)
            if fact not in seen:
                seen.add(fact)
                for index in self._givers.get(fact, ()):
                    cost = onward + self._costs[index]
                    if index in reach.last_need and reach.cost[reach.last_need[index]] + cost < limit:
                        kept.add(index)
                        for need in self._needs[index] - seen:
                            heappush(queue, (cost, need))
        return [self._actions[index] for index in sorted(kept)]

    def _improve(self, problem: Problem, best: list[Move]) -> tuple[list[Move], bool]:
        branches = [_Branch(self, self._unavoidable(problem), frozenset())]
        work, to_beat = 0, _to_beat(best)
        while branches:
            solver, taken, banned = branches.pop()
            actions = solver._actions
            costs = [0 if each.name in taken else inf if each.name in banned else each.cost for each in actions]
            bound = fsum(each.cost for each in actions if each.name in taken)
            landmarks: list[list[int]] = []
            while bound < to_beat:
                if work > BUDGET:
                    return best, False
                work += len(costs)
                reach = solver._reach(costs, problem.have)
                remaining, goal = max((reach.cost.get(goal, inf), goal) for goal in problem.goals)
                if bound + remaining >= to_beat:
                    break
                if remaining:
                    # Every plan pays at least this for the landmark. Taking it off means it is not counted again.
                    landmarks.append(solver._landmark(costs, reach, goal))
                    least = min(costs[index] for index in landmarks[-1])
                    bound += least
                    for index in landmarks[-1]:
                        costs[index] -= least
                    continue
                plan = solver._plan_from(reach, problem)
                if _total(plan) < to_beat:
                    best, to_beat = plan, _to_beat(plan)
                if landmarks and bound < to_beat:
                    branches += solver._branches(taken, landmarks, costs, to_beat - bound)
                break
        return best, True

    def _branches(
        self, taken: frozenset[str], landmarks: list[list[int]], unpaid: list[float], slack: float
    ) -> list["_Branch"]:
        """One for each way to meet the narrowest landmark, the likeliest last. Actions beyond the slack are dropped."""
        solver = Solver([action for action, cost in zip(self._actions, unpaid, strict=True) if cost < slack])
        choices = [[index for index in landmark if unpaid[index] < slack] for landmark in landmarks]
        narrowest = min(choices, key=len)
        names = [self._actions[index].name for index in sorted(narrowest, key=unpaid.__getitem__)]
        return [_Branch(solver, taken | {name}, frozenset(names[:at])) for at, name in enumerate(names)][::-1]

    def _unavoidable(self, problem: Problem) -> frozenset[str]:
        """The only giver of a goal is in every plan, and so on for its needs."""
        found = set()
        wanted = list(problem.goals - problem.have)
        while wanted:
            givers = self._givers.get(wanted.pop(), ())
            if len(givers) == 1 and givers[0] not in found:
                found.add(givers[0])
                wanted += self._needs[givers[0]] - problem.have
        return frozenset(self._actions[index].name for index in found)

    def _landmark(self, costs: Sequence[float], reach: _Reach, goal: str) -> list[int]:
        """Actions of which every plan holds one: those that enter the zone from which the goal comes free."""
        zone, entering = {goal}, set()
        edge = [goal]
        while edge:
            for index in self._givers.get(edge.pop(), ()):
                need = reach.last_need.get(index)
                if need is None or costs[index] == inf:
                    continue
                if costs[index]:
                    entering.add(index)
                elif need not in zone:
                    zone.add(need)
                    edge.append(need)
        return sorted(index for index in entering if reach.last_need[index] not in zone)


class _Branch(NamedTuple):
    """The plans that hold every taken action and no banned one."""

    solver: Solver
    taken: frozenset[str]
    banned: frozenset[str]


def _by_fact(facts_by_action: Sequence[Facts]) -> dict[str, list[int]]:
    actions = defaultdict(list)
    for index, facts in enumerate(facts_by_action):
        for fact in facts:
            actions[fact].append(index)
    return dict(actions)


def _without_idle(plan: list[Move], problem: Problem) -> list[Move]:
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


def _total(plan: list[Move]) -> float:
    return fsum(action.cost for action in plan)


def _to_beat(plan: list[Move]) -> float:
    return _total(plan) * (1 - _ROUNDING)
