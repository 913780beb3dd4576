"""Sample homes, one for each release, moved between this repository and a test's machine.

A sample names `/home/user` where the home was, and `dot-x` stands for `.x`, so that git takes it
for ordinary files.
"""

import hashlib
import re
from pathlib import Path
from typing import get_args

from msgspec import inspect as types

from roost.app.config.imports import import_all
from roost.app.config.launch import Flags
from roost.app.protocol.records import Record
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.wire import union_of

FOLDER = Path(__file__).parent
RELEASES = sorted(path.name for path in FOLDER.glob("[0-9]*/"))
_HOME = Path("/home/user")


def pack(home, release):
    _copy(home, FOLDER / release / "home", (home, _HOME), (r"(^|/)\.", r"\1dot-"))


def unpack(release, home):
    _copy(FOLDER / release / "home", home, (_HOME, home), (r"(^|/)dot-", r"\1."))


def _copy(source, target, homes, dots):
    def moved(data):
        for old, new in zip(*map(_spellings, homes), strict=True):
            data = data.replace(old.encode(), new.encode())
        return data

    for file in (path for path in source.rglob("*") if path.is_file()):
        name = moved(bytes(file.relative_to(source))).decode()
        (copy := target / re.sub(*dots, name)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(moved(file.read_bytes()))


def _spellings(home):
    """Not by Roost's own functions, or a change to those would pass unseen."""
    project = str(home / "project")
    digest = hashlib.blake2s(project.encode(), digest_size=6).hexdigest()
    return str(home), re.sub(r"[^A-Za-z0-9]", "-", project), digest


def stored_fields():
    """A line for each field that a log or a row can hold, with its type; `!` if it is required."""
    import_all("roost.app.protocol.topics")
    roots = {kind.__struct_config__.tag: kind for kind in get_args(union_of(Record))}
    roots |= {"row": Row, "row.flags": Flags}
    return sorted(
        line for name, kind in roots.items() for line in _lines(name, types.type_info(kind))
    )


def _lines(path, kind):
    if isinstance(kind, types.StructType):
        path += f"<{kind.tag}>" * bool(kind.tag and kind.tag != path)
        yield f"{path} object"
        for field in kind.fields:
            yield from [f"{path}.{field.encode_name} !"] * field.required
            yield from _lines(f"{path}.{field.encode_name}", field.type)
    elif isinstance(kind, types.LiteralType):
        yield from (f"{path} ={value}" for value in kind.values)
    elif inner := getattr(kind, "types", None):
        for each in inner:
            yield from _lines(path, each)
    elif inner := getattr(kind, "item_types", None):
        for number, each in enumerate(inner):
            yield from _lines(f"{path}[{number}]", each)
    elif inner := getattr(kind, "item_type", None) or getattr(kind, "value_type", None):
        yield from _lines(f"{path}[]", inner)
    else:
        yield f"{path} {type(kind).__name__.removesuffix('Type').lower()}"
