"""What each model API is shown, and that a call made to that schema arrives as it was meant."""

import json
import re

import jsonschema
import pytest

from ontology_tools import BackendError, ToolCallError
from ontology_tools.execution.schemas import FORMATS
from tests.support.tools import ART, cli, define

EVERY_KIND = {
    "name": "every_kind",
    "endpoint": "echo",
    "parameters": {
        "text": "string",
        "limit": {"type": "integer", "default": 10, "minimum": 1, "description": "How many"},
        "level": {"enum": [1, 2, 3], "required": False},
        "levels": {"items": "float", "enum": [0.5, 2], "required": False},
        "day": {"type": "date", "required": False},
        "where": {"type": "map", "default": {"a": 1}},
        "rows": {"items": "map", "required": False},
        "anything": {"type": "list", "required": False},
        "mixed": {"type": "list", "enum": [1, "a"], "required": False},
    },
}
AWKWARD = ["config", "run_manager", "self", "from", "_id", "model_config", "schema", "query", "parameters", "default"]


@pytest.fixture
def received():
    return {}


@pytest.fixture
def registry(open_registry, received):
    registry = open_registry(catalog=":memory:", handlers={"echo": received.update})
    define(registry, EVERY_KIND)
    return registry


def parameters(registry, format):
    (declaration,) = registry.schemas(format)
    declaration = declaration.get("function", declaration)
    return declaration.get("parameters") or declaration["input_schema"]


def subschemas(schema):
    yield schema
    for each in [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ]:
        yield from subschemas(each)


def conforming(arguments, schema):
    jsonschema.validate(arguments, schema)
    return arguments


def test_strict_mode_requires_everything_and_null_means_the_default(registry, received):
    schema = parameters(registry, "openai-strict")
    assert registry.schemas("openai-strict")[0]["function"]["strict"] is True
    assert schema["required"] == list(EVERY_KIND["parameters"])
    assert schema["additionalProperties"] is False
    assert schema["properties"]["text"] == {"type": "string"}
    assert schema["properties"]["limit"] == {
        "anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}],
        "description": "How many. Default: 10.",
    }
    registry.run("every_kind", conforming(dict.fromkeys(schema["required"]) | {"text": "x"}, schema))
    assert (received["limit"], received["level"], received["where"]) == (10, None, {"a": 1})


def test_gemini_gets_string_choices_which_are_still_enforced(registry, received):
    schema = parameters(registry, "gemini")
    assert schema["required"] == ["text"]
    assert schema["properties"]["level"] == {"type": "string", "enum": ["1", "2", "3"]}
    for each in subschemas(schema):
        assert each.keys() <= {"type", "description", "properties", "required", "items", "anyOf", "enum", "minimum"}
        assert "enum" not in each or each["type"] == "string"

    registry.run("every_kind", conforming({"text": "x", "level": "2", "levels": ["0.5"], "mixed": [1, "a"]}, schema))
    assert (received["level"], received["levels"], received["mixed"]) == (2, [0.5], [1, "a"])
    with pytest.raises(ToolCallError, match="must be one of 1, 2, 3"):
        registry.run("every_kind", {"text": "x", "level": "4"})


@pytest.mark.parametrize("format", ["openai-strict", "gemini"])
def test_maps_travel_as_text_where_they_cannot_be_open(registry, received, format):
    schema = parameters(registry, format)
    assert [each for each in subschemas(schema) if each.get("type") == "object"] == [schema]
    assert not any("default" in each for each in subschemas(schema))

    maps = {"text": "x", "where": '{"b": 2}', "rows": ['{"c": 3}'], "anything": '[{"d": 4}]'}
    registry.run("every_kind", conforming(dict.fromkeys(schema["required"]) | maps, schema))
    assert (received["where"], received["rows"], received["anything"]) == ({"b": 2}, [{"c": 3}], [{"d": 4}])


@pytest.mark.parametrize("format", FORMATS)
def test_every_list_has_typed_items_and_the_plain_schema_is_left_alone(registry, format):
    plain = json.dumps(registry.input_schema("every_kind"))
    for each in subschemas(parameters(registry, format)):
        assert "type" in each or "anyOf" in each
        assert each.get("type") != "array" or isinstance(each["items"], dict)
    assert json.dumps(registry.input_schema("every_kind")) == plain


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("names", [[], AWKWARD], ids=["none", "awkward"])
def test_parameter_names_are_advertised_and_delivered(registry, received, format, names):
    define(registry, EVERY_KIND | {"parameters": dict.fromkeys(names, "string")})
    schema = parameters(registry, format)
    assert (schema["type"], list(schema["properties"])) == ("object", names)
    registry.run("every_kind", conforming({name: name for name in names}, schema))
    assert received == {name: name for name in names}


@pytest.mark.parametrize("format", FORMATS)
def test_a_name_that_an_api_would_refuse_has_a_stand_in(registry, received, format):
    names = ["año", "ano", "first name", "first-name", "a.b", "0", "名前", "都市", "x" * 70, "x" * 71]
    define(registry, EVERY_KIND | {"parameters": dict.fromkeys(names, "string")})
    schema = parameters(registry, format)
    legal = r"[A-Za-z_][A-Za-z0-9_]{0,63}" if format == "gemini" else r"[a-zA-Z0-9_.-]{1,64}"
    assert all(re.fullmatch(legal, name) for name in schema["properties"])
    registry.run("every_kind", conforming(dict(zip(schema["properties"], names, strict=True)), schema))
    assert received == {name: name for name in names}


def test_gemini_gets_unions_that_stand_alone_and_no_empty_choice(registry):
    declared = {"ids": {"type": "list", "description": "Any"}, "n": {"description": "Least"}, "c": {"enum": ["", "a"]}}
    define(registry, {"name": "t", "cypher_query": "RETURN $ids AS a, $n > $n AS b, $c AS c", "parameters": declared})
    schema = parameters(registry, "gemini")
    unions = [each for each in subschemas(schema) if "anyOf" in each]
    assert [list(each) for each in unions] == [["anyOf"]] * 3
    assert schema["properties"]["n"]["anyOf"][0] == {"type": "number", "description": "Least"}
    assert schema["properties"]["c"] == {"type": "string", "description": 'One of ["", "a"].'}


def test_an_unknown_format_names_the_known_ones(registry):
    with pytest.raises(BackendError, match="openai, openai-strict, anthropic, gemini"):
        registry.schemas("claude")


def test_the_command_line_prints_the_same(open_registry):
    registry = open_registry(catalog=":memory:")
    registry.load(ART)
    done = cli("list", "--graph", ":memory:", "--catalog", ":memory:", "--load", ART, "--format", "gemini")
    assert json.loads(done.stdout) == registry.schemas("gemini") != []
