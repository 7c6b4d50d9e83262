"""What the console says is wrong, with the edit that mends it.

The checks word their remedies for someone with a tool file and a terminal. Here those become buttons.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ontology_tools.catalog.snapshot import Catalog
from ontology_tools.language.english import listed
from ontology_tools.operations.authoring import Authoring, Start
from ontology_tools.server.console.naming import close_names

Config = Mapping[str, Any]
Fix = dict[str, Any]
"""The `label` of a button, and its `changes`: the new value of each key of the tool that it changes.

It may also have `renames`, `from` one name of a parameter `to` another.
"""
_NAMES_SHOWN = 10


def finding(severity: str, message: str, fix: Fix | None = None) -> dict[str, Any]:
    return {"severity": severity, "message": message, "fix": fix}


def reworded(message: str) -> str:
    for pattern, replacement in _REWORDINGS.items():
        message = re.sub(pattern, replacement, message)
    return message


def is_misnomer(message: str) -> bool:
    """Whether it is about a Tool node that has its query under another key."""
    return re.search(_MISNOMER, message) is not None


def fix_for(message: str, config: Config) -> Fix | None:
    """`message` is as the checks gave it, about the tool that is being edited as `config`."""
    for pattern, fix in _FIXES.items():
        found = re.search(pattern, message)
        if found:
            return fix(config, *found.groups())
    return None


def fix_for_fault(message: str) -> Fix | None:
    if misbound := re.search(_MISBOUND, message):
        old, new = misbound.groups()
        return _fix(f"Bind ${new} instead") | {"renames": {"from": old, "to": new}}
    return _fix("Let it change data", writes=True) if re.search(_ADD_WRITES, message) else None


def _fix(label: str, **changes: Any) -> Fix:
    return {"label": label, "changes": changes}


def _declare_type(config: Config, name: str, kind: str) -> Fix:
    by_name = {each.get("name"): each for each in config["parameters"]}
    by_name[name] = by_name.get(name, {"name": name}) | {"type": kind}
    return _fix(f"Make it a {kind}", parameters=list(by_name.values()))


def _remove_parameter(config: Config, name: str) -> Fix:
    return _fix(f"Remove ${name}", parameters=[each for each in config["parameters"] if each.get("name") != name])


def _remove_test(config: Config, number: str) -> Fix:
    kept = [test for place, test in enumerate(config["tests"], 1) if place != int(number)]
    return _fix(f"Remove test {number}", tests=kept)


_ADD_WRITES = r" If that is meant, add `writes: true`\."
_DECLARE_IT = r" Declare it: parameters: \{(.+): \{type: (\w+)\}\}"
_MISBOUND = r"^'(.+)' is bound, but the query has no .*, and the model would fill \$(.+)\. Make the names agree\."
_MISNOMER = r" Did you mean `cypher_query`\?"
_REWORDINGS = {
    _ADD_WRITES: " The tool is not marked as one that changes data.",
    _DECLARE_IT: "",
    r"It has neither a query nor an `endpoint`\. Give one\.": "It needs a query.",
    r"A tool needs a `name`\.": "It needs a name.",
    r"Remove its `default` or `required: false`\.": "Clear its default, and tick Required.",
    r" Remove it to open this to all, or write `restricted: true` to close it\.": "",
    r", so `rows` cannot be the whole result\. Use `min_rows`\.": ", so it cannot expect the whole result.",
    r"a tool with `builtin: ask`\. Add that, or remove it\.": "the built-in ask.",
    r" Start a key of your own with x-\.": "",
    _MISNOMER: " Mending it puts the query where it belongs.",
    r" Declare its edges, or run `infer`\.": "",
    r" `generate --include` writes tools for it\.": "",
}
_FIXES: dict[str, Callable[..., Fix]] = {
    _DECLARE_IT: _declare_type,
    r"^It declares '(.+)', but the query has no \$": _remove_parameter,
    r"^Test (\d+), with ": _remove_test,
}


def on_names(authoring: Authoring, catalog: Catalog, config: Config, start: Start | None) -> Iterator[dict[str, Any]]:
    """On the names that a draft takes, gives up and uses. This needs no sound query, so it can be said at once."""
    own, name = start.name if start else "", str(config.get("name", ""))
    taken = {*catalog.tools, *catalog.faulty} - {own}
    owners = {alias: owner for alias, owner in catalog.aliases.items() if owner != own}
    aliases = [str(alias) for alias in config.get("aliases", ())]

    if name in taken:
        yield finding("error", f"A tool named '{name}' exists already. Choose another name.")
    elif name in owners:
        yield finding("warning", f"'{name}' is another name of '{owners[name]}'. Calls to it would come here instead.")
    for alias in aliases:
        if alias in taken:
            yield finding("warning", f"Another tool is named '{alias}', so calls to that name will not come here.")
        elif alias in owners:
            yield finding("warning", f"'{alias}' is another name of '{owners[alias]}' too, so it would mean neither.")
    if own in catalog.tools and name not in ("", own) and own not in aliases:
        yield _on_rename(catalog, own, authoring.dependents(own), aliases)
    yield from _on_roles([str(role) for role in config.get("roles", ())], authoring.roles())


def _on_rename(catalog: Catalog, old: str, dependents: list[str], aliases: list[str]) -> dict[str, Any]:
    message = f"Agents that call '{old}' will fail, unless it stays as another name."
    if dependents:
        message += f" The tools that name it will follow: {_some(dependents)}."
    files = sorted({catalog.tools[name].origin or "" for name in dependents if name in catalog.tools} - {""})
    if files:
        message += f" The old name is also in {_some(files)}, and would come back with a change there."
    return finding("note", message, _fix("Keep the old name too", aliases=[*aliases, old]))


def _on_roles(roles: list[str], known: set[str]) -> Iterator[dict[str, Any]]:
    for role in (role for role in roles if role not in known):
        message = f"Nothing else names the role '{role}', so only callers with just that spelling will get the tool."
        close = close_names(role, known)
        if not close:
            yield finding("warning", message)
            continue
        corrected = dict.fromkeys(close[0] if each == role else each for each in roles)
        fix = _fix(f"Use {close[0]}", roles=list(corrected))
        yield finding("warning", f"{message} Did you mean '{close[0]}'?", fix)


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return listed([*names[:_NAMES_SHOWN], f"{more:,} more"] if more > 0 else names)
