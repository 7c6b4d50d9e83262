"""The speed of questions, search and plans, on made-up catalogs. docs/discovery.md gives the method.

python -m benchmarks.discovery
"""

import json
import random
import statistics
import tempfile
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path

from benchmarks.measure import report, seconds, side_by_side
from ontology_tools import ToolRegistry
from ontology_tools.backends import open_backend
from tests.discovery.plain_cypher import ASKED, MODELS, ask_in_cypher, made_up_tools, write_by_hand


def questions(folder):
    with closing(open_backend(str(folder / "graph"))) as backend:
        write_by_hand(backend, made_up_tools(1000))
        with ToolRegistry(backend) as registry:
            for question, all_asked in ASKED.items():
                ours, cypher = side_by_side(
                    partial(ask_all, getattr(registry, question), all_asked),
                    partial(ask_all, partial(ask_in_cypher, backend, question), all_asked),
                    rounds=7,
                )
                detail = f"{ours / len(all_asked) * 1000:.3f} ms against {cypher / len(all_asked) * 1000:.1f} ms"
                report(
                    f"{question} at 1,000 tools: times faster than Cypher", cypher / ours, at_least=20, detail=detail
                )


def ask_all(ask, all_asked):
    for asked in all_asked:
        ask(asked)


def sentence_maker():
    """Made-up words, as unevenly common as real ones (Zipf's law)."""
    chance = random.Random(2)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(10_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return lambda length: " ".join(chance.choices(words, cum_weights=weights, k=length))


def median_and_worst(action, all_asked):
    times = [seconds(partial(action, asked)) * 1000 for asked in all_asked]
    return statistics.median(times), f"slowest {max(times):.1f} ms"


def search_and_plan(folder):
    sentence = sentence_maker()
    tools = [
        tool | {"description": sentence(20), "parameters": {"text": {"type": "string", "description": sentence(10)}}}
        for tool in made_up_tools(10_000)
    ]
    with ToolRegistry(catalog=":memory:") as registry:

        def load():
            (folder / "tools.json").write_text(json.dumps({"tools": tools}))
            registry.load(folder / "tools.json")
            registry.tools()

        first_search = partial(registry.search, sentence(15))
        load()
        report("search at 10,000 tools: seconds to build the index", seconds(first_search), at_most=2)
        median, detail = median_and_worst(registry.search, [sentence(15) for _ in range(300)])
        report("search at 10,000 tools: ms", median, at_most=2, detail=detail)

        plan = partial(registry.plan, have=MODELS[:1])
        report(
            "plan at 10,000 tools: ms for the first, which builds the index", seconds(lambda: plan(MODELS[1])) * 1000
        )
        goals = MODELS + [f"tool_{number}" for number in range(0, 10_000, 100)]
        median, detail = median_and_worst(plan, goals)
        exact = sum(plan(goal).exact for goal in goals)
        report("plan at 10,000 tools: ms", median, at_most=50, detail=f"{detail}; {exact} of {len(goals)} exact")

        tools[0]["description"] = sentence(20)
        load()
        report("search at 10,000 tools: seconds to rebuild after one tool changes", seconds(first_search))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        questions(Path(scratch))
        search_and_plan(Path(scratch))
