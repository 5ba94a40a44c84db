"""The JSON Schema of a settings file, and its key reference, both from the tables that validate it."""

import json
from collections.abc import Iterator
from typing import Any

from gcas.core.settings import Settings, twin_of

_LIMITS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def json_schema(kind: type[Settings]) -> dict[str, Any]:
    """The schema, with each key also under its name in feet, knots or pounds."""
    schema = _si_schema(kind)
    for table in (schema, *schema.get("$defs", {}).values()):
        for key, entry in list(table.get("properties", {}).items()):
            if twin := twin_of(key):
                scaled = {name: entry[name] / twin.to_si for name in (*_LIMITS, "default") if name in entry}
                table["properties"][twin.key] = entry | scaled
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema


def key_reference(kind: type[Settings]) -> str:
    """Markdown: a section for each table."""
    schema = _si_schema(kind)
    return "\n".join(_section(schema, "", schema.get("$defs", {})))


def _si_schema(kind: type[Settings]) -> dict[str, Any]:
    schema = kind.model_json_schema()
    for table in (schema, *schema.get("$defs", {}).values()):
        for entry in table.get("properties", {}).values():
            entry.pop("title", None)
            # TOML has no null: an optional key is simply left out.
            options = [option for option in entry.get("anyOf", []) if option != {"type": "null"}]
            if len(options) == 1:
                del entry["anyOf"]
                entry.update(options[0])
            if "default" in entry and (entry["default"] is None or isinstance(entry["default"], dict | list)):
                del entry["default"]
    return schema


def _section(table: dict[str, Any], heading: str, definitions: dict[str, Any]) -> Iterator[str]:
    yield f"## `{heading}`\n" if heading else "## Top level\n"
    yield table["description"].split("\n\n")[0] + "\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|"
    inner = []
    for key, entry in table["properties"].items():
        if reference := entry.get("items", entry).get("$ref"):
            name = f"{heading.strip('[]')}.{key}".lstrip(".")
            inner.append((definitions[reference.split("/")[-1]], f"[[{name}]]" if "items" in entry else f"[{name}]"))
            continue
        names = f"`{key}`" + (f" or `_{twin.key.split('_')[-1]}`" if (twin := twin_of(key)) else "")
        default = "required" if key in table.get("required", []) else json.dumps(entry.get("default", "")).strip('"')
        values = entry.get("enum") or [f"{sign} {entry[name]:g}" for name, sign in _LIMITS.items() if name in entry]
        meaning = " ".join(entry.get("description", "").split())
        yield f"| {names} | {default} | {', '.join(map(str, values))} | {meaning} |"
    yield ""
    for definition, name in inner:
        yield from _section(definition, name, definitions)
