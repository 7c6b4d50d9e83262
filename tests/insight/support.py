"""Catalogs with a known answer."""

import random
from collections import Counter
from math import comb

from ontology_tools.catalog.links import LINKS
from ontology_tools.formats import read_file
from tests.support.tools import SHOP

DERIVABLE = ("for_class", "requires", "produces")


def planted(clusters, size, utilities, *, seed=0, inside=2, use=0.6, stray=0.1):
    """Tools as file keys, and each one's true cluster. Utilities belong to none.

    A tool depends on `inside` earlier tools of its cluster, on each utility with the chance `use`, and on a tool of
    an earlier cluster with the chance `stray`.
    """
    chance = random.Random(seed)
    shared = [f"utility_{number}" for number in range(utilities)]
    tools, truth = [{"name": name, "endpoint": name} for name in shared], {}
    for cluster in range(clusters):
        others, members = list(truth), []
        for number in range(size):
            needs = chance.sample(members, min(inside, len(members)))
            needs += [name for name in shared if chance.random() < use]
            needs += [chance.choice(others)] if others and chance.random() < stray else []
            members.append(name := f"tool_{cluster}_{number}")
            tools.append({"name": name, "endpoint": name, "depends_on": needs})
            truth[name] = cluster
    return tools, truth


def agreement(truth, found):
    """The adjusted Rand index: 1 for the same clusters, 0 for chance."""

    def pairs(labels):
        return sum(comb(count, 2) for count in Counter(labels).values())

    both = pairs((truth[name], found[name]) for name in truth)
    first, second = pairs(truth.values()), pairs(found[name] for name in truth)
    expected = first * second / comb(len(truth), 2)
    return (both - expected) / ((first + second) / 2 - expected)


def declared_tools(library=SHOP):
    return [tool for path in sorted(library.glob("*.cypher")) for _, tool in read_file(path).tools]


def stripped(tool):
    """Its file keys, without any edge."""
    return {key: value for key, value in tool.as_config().items() if key not in LINKS}


def edges_of(tools, keys=DERIVABLE):
    return {(tool.name, key, target) for tool in tools for key in keys for target in getattr(tool, key)}
