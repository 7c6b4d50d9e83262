import pytest

from ontology_tools import DefinitionError
from tests.support.tools import SHOP


@pytest.fixture
def shop(open_registry):
    registry = open_registry(catalog=":memory:")
    registry.load(SHOP)
    return registry


@pytest.mark.parametrize("name", ["tools.yaml", "tools.json", "folder"])
def test_an_export_loads_as_the_same_catalog(shop, open_registry, tmp_path, name):
    shop.export(tmp_path / name)
    copy = open_registry(catalog=":memory:")
    copy.load(tmp_path / name)
    assert copy.catalog.tools == shop.catalog.tools
    assert copy.catalog.role_parents == {"manager": ("support", "warehouse")}


def test_a_format_that_would_drop_something_is_refused(shop, tmp_path):
    with pytest.raises(DefinitionError, match="IS_A"):
        shop.export(tmp_path / "tools.cypher")


def test_a_different_file_is_not_overwritten(shop, tmp_path):
    path = tmp_path / "tools.yaml"
    path.write_text("mine")
    with pytest.raises(DefinitionError, match="--force"):
        shop.export(path)
    assert path.read_text() == "mine"
    assert shop.export(path, force=True) == shop.export(path) == [path]
