"""`--json-schema`. Imported only when that is given, as the validator is slow to load."""

import json
import re
from itertools import islice
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from jsonschema_specifications import REGISTRY  # type: ignore[import-untyped]
from referencing import Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from roost.app.config.errors import RoostError
from roost.app.protocol.text import excerpt

_FENCED = re.compile(r"^```\w*\n(.*?)\n```\s*$", re.DOTALL | re.MULTILINE)
_MOST_PROBLEMS = 10


class Misfit(Exception):
    pass


class Schema:
    def __init__(self, text: str) -> None:
        schema = json.loads(text)
        try:
            kind = validator_for(schema, Draft202012Validator)
            kind.check_schema(schema)
            root = Resource.from_contents(schema, DRAFT202012)
            _follow_references(root, REGISTRY.resolver_with_root(root))
        except SchemaError as error:
            problem = f"{error.json_path}: {excerpt(error.message, 300)}"
        except Unresolvable as error:
            problem = f"$ref {error.ref} leads nowhere in it"
        except (AttributeError, TypeError):
            problem = "$schema must be a URL"
        else:
            # With a registry of its own, it fetches no reference from the network.
            self._validator = kind(schema, registry=REGISTRY)
            return
        raise RoostError(f"--json-schema is not a valid JSON Schema: {problem}.")

    def read(self, answer: str) -> Any:
        """The value in the model's answer. Models often put it in a code block."""
        blocks = _FENCED.findall(answer)
        try:
            value = msgspec.json.decode(blocks[0] if len(blocks) == 1 else answer)
            errors = list(islice(self._validator.iter_errors(value), _MOST_PROBLEMS))
        except (ValueError, RecursionError) as error:
            raise Misfit(str(error)) from None
        if errors:
            raise Misfit("\n".join(f"{e.json_path}: {excerpt(e.message, 300)}" for e in errors))
        return value

    def problem_with(self, answer: str) -> str:
        try:
            self.read(answer)
        except Misfit as misfit:
            return str(misfit)
        return ""


def _follow_references(resource: Resource[Any], resolver: Any) -> None:
    if isinstance(resource.contents, dict) and "$ref" in resource.contents:
        resolver.lookup(resource.contents["$ref"])
    for part in resource.subresources():
        _follow_references(part, resolver.in_subresource(part))
