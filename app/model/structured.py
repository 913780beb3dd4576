"""Asking a model for a typed answer."""

from typing import Any, TypeVar

import msgspec

from roost.app.model.failures import Kind, ModelError
from roost.app.model.stream import Reply

S = TypeVar("S", bound=msgspec.Struct)


def schema_of(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """The JSON Schema of a flat struct, without the parts that only cost tokens."""
    schema: dict[str, Any] = msgspec.json.schema_components([shape])[1][shape.__name__]
    properties = {}
    for name, field in schema["properties"].items():
        # An optional field shows its type alone: the model leaves it out rather than send null.
        for option in field.pop("anyOf", ()):
            if option.get("type") != "null":
                field |= option
        properties[name] = {key: value for key, value in field.items() if key != "default"}
    return {
        "type": "object",
        "properties": properties,
        "required": schema["required"],
        "additionalProperties": False,
    }


def parse_answer(reply: Reply, shape: type[S]) -> S:
    """Gateways and local servers may ignore the schema, so the answer is always checked."""
    try:
        return msgspec.json.decode(reply.text, type=shape)
    except msgspec.DecodeError:
        raise ModelError(Kind.FATAL, "The model did not answer in the form asked for.") from None
