"""A small film graph, for the tests of what is derived from data."""

import pytest

FILMS = """
CREATE (heist:Film {title: 'The Long Heist', released: 1999, genre: 'crime', opened: date('1999-03-31'), budget: 6.5}),
  (harbour:Film {title: 'Quiet Harbour', released: 2004, genre: 'drama', opened: date('2004-10-01'), budget: 2.0}),
  (second:Film {title: 'Second Heist', released: 2008, genre: 'crime', opened: date('2008-06-20'), budget: 9.25}),
  (salt:Film {title: 'Salt', released: 2012, genre: 'drama', opened: date('2012-01-15'), budget: 1.5}),
  (ada:Person {name: 'Ada Example', born: 1965}), (bo:Person {name: 'Bo Example', born: 1967}),
  (cy:Person {name: 'Cy Sample', born: 1980}), (di:Person {name: 'Di Sample'}),
  (ada)-[:DIRECTED]->(heist), (bo)-[:DIRECTED]->(heist), (ada)-[:DIRECTED]->(salt),
  (cy)-[:ACTED_IN {part: 'Driver'}]->(heist), (cy)-[:ACTED_IN {part: 'Captain'}]->(harbour),
  (di)-[:ACTED_IN {part: 'Guard'}]->(second), (di)-[:FOLLOWS]->(cy)
"""


@pytest.fixture
def films(registry):
    """A small film graph, on each engine in turn."""
    registry.query(FILMS)
    return registry


@pytest.fixture
def embedded(open_registry):
    """For what does not depend on the engine."""
    return open_registry()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "generated"
