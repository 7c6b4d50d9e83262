"""All that a program can depend on, as JSON. `python -m tests.releases.surface` prints it, to record a release."""

import ast
import dataclasses
import inspect
import json
import tempfile
import typing
from pathlib import Path

from typer.main import get_command

import ontology_tools
from ontology_tools import ToolRegistry, errors
from ontology_tools.asking.functions import AGGREGATES, FUNCTIONS
from ontology_tools.backends import protocol, values
from ontology_tools.catalog.definition import PARAMETER_KEYS, TEST_KEYS, TOOL_KEYS
from ontology_tools.catalog.ontology_config import CLASS_KEYS, LINK_KEYS
from ontology_tools.cli import app
from ontology_tools.formats import FORMATS
from ontology_tools.server import create_app
from ontology_tools.server.console import browsing, curating, pictures

PACKAGE = Path(ontology_tools.__file__).parent
NOT_MADE_BY_USERS = ("ToolView", "Backend", "Reader", "Transaction", "ReadsOnLoop")
EVERY_KEY = Path(__file__).with_name("every_key.yaml")


def surface():
    signatures, members = {}, {}
    for name, thing in public_things().items():
        if inspect.isfunction(thing):
            signatures[name] = signature(thing)
            continue
        members[name] = sorted(members_of(thing))
        for method, function in inspect.getmembers(thing, inspect.isroutine):
            if inspect.isfunction(getattr(function, "__func__", function)) and method[0] != "_":
                signatures[f"{name}.{method}"] = signature(function)
        if not issubclass(thing, Exception) and name not in NOT_MADE_BY_USERS:
            signatures[name] = signature(thing)
    return {
        "signatures": signatures | adapter_signatures(),
        "names": members | command_options() | file_keys() | routes(),
        "digests": digests(),
    }


def public_things():
    things = {name: getattr(ontology_tools, name) for name in ontology_tools.__all__} | {"create_app": create_app}
    for module in (protocol, values, errors):  # what the author of a backend works with
        defined_here = inspect.getmembers(module, lambda thing: inspect.getmodule(thing) is module)  # noqa: B023
        things |= {name: thing for name, thing in defined_here if name[0] != "_" and is_callable(thing)}
    return things | {type(record).__name__: type(record) for record in returned_records()}


def is_callable(thing):
    return inspect.isclass(thing) or inspect.isfunction(thing)


def returned_records():
    """One of each record that the registry gives out. The modules that define them are not public."""
    with tempfile.TemporaryDirectory() as folder, ToolRegistry(record=Path(folder, "calls.db")) as registry:
        table = Path(folder, "peaks.csv")
        table.write_text("name\nSnowdon\n")
        yield registry.import_csv(table, label="Peak", key="name")
        yield registry.generate(Path(folder, "generated"))
        yield registry.load(EVERY_KEY)
        yield registry.catalog
        yield registry.tool("find_peak").parameters[0]
        yield registry.check()[0]
        yield registry.search("peak")[0]
        yield registry.plan("Height", have=["Name"])
        yield registry.plan("Height", have=["Name"]).steps[0]
        yield registry.infer()
        yield registry.analyze()
        yield registry.usage()
        yield ontology_tools.diff(registry, registry)


def members_of(kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    names = {name for name in (*dir(kind), *fields, *inspect.get_annotations(kind)) if name[0] != "_"}
    inherited = {name for base in (tuple, Exception, typing.Generic) if issubclass(kind, base) for name in dir(base)}
    bases = {f"is a {base.__name__}" for base in kind.__mro__[1:] if base.__module__.startswith("ontology_tools")}
    return (names - inherited) | bases


def signature(function):
    """Each parameter as its name, its kind and its default: `required`, a plain value's text or `optional`."""

    def default(parameter):
        if parameter.default is parameter.empty:
            return "optional" if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) else "required"
        return repr(parameter.default) if isinstance(parameter.default, str | int | float | None) else "optional"

    parameters = inspect.signature(function).parameters.values()
    return [f"{each.name} {each.kind.name} {default(each)}" for each in parameters]


def adapter_signatures():
    """Read from the source, as no one environment can import every adapter."""
    found = {}
    for path in sorted((PACKAGE / "adapters").glob("[!_]*.py")):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.FunctionDef) and node.name in ("tools", "selector"):
                for parameter in (*node.args.args, *node.args.kwonlyargs):
                    parameter.annotation = None
                found[f"adapters.{path.stem}.{node.name}"] = signature(eval(f"lambda {ast.unparse(node.args)}: 0"))
    return found


def command_options():
    def forms(option):
        return ["flag"] if getattr(option, "is_flag", False) else ["value"] + ["repeatable"] * option.multiple

    return {
        f"command {name}": sorted(
            f"{word} ({form})" for option in command.params for word in option.opts for form in forms(option)
        )
        for name, command in get_command(app).commands.items()
    }


def file_keys():
    tables = {"tool keys": TOOL_KEYS, "parameter keys": PARAMETER_KEYS, "test keys": TEST_KEYS, "suffixes": FORMATS}
    tables |= {"class keys": CLASS_KEYS, "link keys": LINK_KEYS, "functions of ask": FUNCTIONS | AGGREGATES}
    return {name: sorted(table) for name, table in tables.items()}


def routes():
    with ToolRegistry() as registry:
        served = create_app(registry, issuer="https://issuer.invalid", audience="tools")
    actions = (*browsing.ACTIONS, *curating.ACTIONS, *pictures.ACTIONS)
    return {"routes": sorted(route.path for route in served.routes)} | {
        f"console {action.__name__}": list(inspect.signature(action).parameters)[1:] for action in actions
    }


def digests():
    """A changed digest would show every tool as updated, or as edited by hand."""
    with ToolRegistry() as registry:
        registry.load(EVERY_KEY)
        stored = registry.query("MATCH (t:Tool) WHERE t.ot_hash IS NOT NULL RETURN t.name AS name, t.ot_hash AS hash")
        return {row["name"]: [registry.tool(row["name"]).digest, row["hash"]] for row in stored.rows}


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1, sort_keys=True))
