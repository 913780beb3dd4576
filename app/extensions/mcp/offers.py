"""What a server offers, without the SDK's types."""

from typing import Any

from msgspec import Struct, field

LONGEST_DESCRIPTION = 2048
_COMBINERS = ("allOf", "anyOf", "oneOf")


class _Hints(Struct, frozen=True, rename="camel"):
    read_only_hint: bool = False


class ToolOffer(Struct, frozen=True, rename="camel"):
    name: str
    description: str = ""
    input_schema: dict[str, Any] = {}
    annotations: _Hints = _Hints()
    meta: dict[str, Any] = field(default_factory=dict, name="_meta")

    def says(self, key: str) -> bool:
        return self.meta.get(f"anthropic/{key}") is True

    def definition(self, name: str) -> dict[str, Any]:
        schema, note = _flattened(self.input_schema)
        description = f"{note}{self.description}"[:LONGEST_DESCRIPTION]
        return {"name": name, "description": description, "input_schema": schema}


class Argument(Struct, frozen=True):
    name: str
    required: bool = False


class PromptOffer(Struct, frozen=True):
    name: str
    description: str = ""
    arguments: list[Argument] = []

    @property
    def hint(self) -> str:
        return " ".join(f"<{a.name}>" if a.required else f"[{a.name}]" for a in self.arguments)


class ResourceOffer(Struct, frozen=True, rename="camel", omit_defaults=True):
    uri: str
    name: str = ""
    description: str = ""
    mime_type: str = ""


class Offers(Struct, frozen=True):
    instructions: str = ""
    tools: list[ToolOffer] = []
    prompts: list[PromptOffer] = []
    resources: list[ResourceOffer] = []
    has_resources: bool = False
    """It may have some that it does not list."""


def _flattened(schema: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The API takes no combiner at the root. A sentence says what the schema then cannot."""
    flat = {key: value for key, value in schema.items() if key not in _COMBINERS}
    properties, required = dict(_part(schema, "properties", dict)), _part(schema, "required", list)
    groups = []
    for combiner in _COMBINERS:
        for branch in _part(schema, combiner, list):
            branch = _followed(branch, schema)
            for name, shape in _part(branch, "properties", dict).items():
                is_new = properties.get(name, shape) == shape
                properties[name] = shape if is_new else {"anyOf": [properties[name], shape]}
            needed = [str(name) for name in _part(branch, "required", list)]
            if combiner == "allOf":
                required = required + [name for name in needed if name not in required]
            elif needed:
                groups.append(" and ".join(needed))
    flat |= {"type": "object", "properties": properties}
    note = f"Give {', or '.join(groups)}. " if groups else ""
    return flat | ({"required": required} if required else {}), note


def _followed(branch: Any, root: dict[str, Any]) -> Any:
    match _part(branch, "$ref", str).split("/"):
        case ["#", section, name]:
            return _part(root, section, dict).get(name)
    return branch


def _part(schema: Any, key: str, kind: type) -> Any:
    value = schema.get(key) if isinstance(schema, dict) else None
    return value if isinstance(value, kind) else kind()
