"""The rows of docs/settings.md, from the schema's types, defaults and docstrings."""

import inspect
import json
import re
from functools import cache

from msgspec import inspect as types

from roost.app.config.origins import misplacement
from roost.app.config.schema import HARMLESS, Values

_source_of = cache(inspect.getsource)
_NAMES = {
    types.BoolType: "boolean",
    types.IntType: "integer",
    types.FloatType: "number",
    types.StrType: "string",
    types.ListType: "list",
    types.DictType: "object",
}


def settings_by_topic():
    fields = {field.name: field for field in types.type_info(Values).fields}
    parts = re.split(r"    # (.+): (\S+)\n", _source_of(Values))
    for title, page, source in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        names = re.findall(r"^    (\w+): ", source, re.MULTILINE)
        yield title, page, [row for name in names for row in _rows(Values, fields.pop(name))]
    assert not fields, "Each setting belongs under a heading."


def _rows(owner, field, section=""):
    key = section + field.encode_name
    kinds = getattr(field.type, "types", (field.type,))
    if isinstance(kinds[0], types.StructType):
        for inner in kinds[0].fields:
            yield from _rows(kinds[0].cls, inner, f"{key}.")
        return
    said = re.search(rf'(?s)\n    {field.name}: [^\n]*\n    """(.*?)"""', _source_of(owner))
    assert said, f"{key} needs a docstring."
    has_default = field.default not in (None, "", types.NODEFAULT)
    default = f"`{json.dumps(field.default)}`" if has_default else ""
    takes = ", ".join(name for kind in kinds for name in _names(kind))
    yield f"`{key}`", takes, default, " ".join(said[1].split()).removesuffix("."), _where(key)


def _names(kind):
    if isinstance(kind, types.LiteralType):
        return [f"`{value}`" for value in kind.values]
    return [] if isinstance(kind, types.NoneType) else [_NAMES[type(kind)]]


def _where(key):
    spellings = (key, key.partition(".")[0])
    for label, from_repository in (("Managed", False), ("Yours", True)):
        place = {"is_managed": False, "from_repository": from_repository}
        if any(misplacement(each, None, **place) for each in spellings):
            return label
    return "Any folder" if key in HARMLESS else ""
