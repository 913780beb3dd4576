"""Asking a model for a typed answer."""

from typing import Any, TypeVar

import msgspec

from roost.app.model.failures import Kind, ModelError
from roost.app.model.stream import Reply

S = TypeVar("S", bound=msgspec.Struct)


def schema_of(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """The JSON Schema of a struct, without references or the parts that only cost tokens."""
    structs = msgspec.json.schema_components([shape], ref_template="{name}")[1]

    def trimmed(field: dict[str, Any]) -> dict[str, Any]:
        # An optional field shows its type alone: the model leaves it out rather than send null.
        options = [option for option in field.pop("anyOf", ()) if option.get("type") != "null"]
        if options:
            field |= options[0] if len(options) == 1 else {"anyOf": list(map(trimmed, options))}
        if "$ref" in field:
            field |= inlined(field.pop("$ref"))
        if isinstance(field.get("items"), dict):
            field["items"] = trimmed(field["items"])
        return {key: value for key, value in field.items() if key != "default"}

    def inlined(name: str) -> dict[str, Any]:
        fields = structs[name]["properties"]
        return {
            "type": "object",
            "properties": {key: trimmed(field) for key, field in fields.items()},
            "required": structs[name]["required"],
            "additionalProperties": False,
        }

    return inlined(shape.__name__)


def parse_answer(reply: Reply, shape: type[S]) -> S:
    """Gateways and local servers may ignore the schema, so the answer is always checked."""
    try:
        return msgspec.json.decode(reply.text, type=shape)
    except msgspec.DecodeError:
        raise ModelError(Kind.FATAL, "The model did not answer in the form asked for.") from None
