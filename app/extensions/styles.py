"""Output styles: other voices and roles for the main conversation."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from roost.app.extensions.documents import Document, Found, ignored_fields
from roost.app.extensions.fields import read_fields
from roost.app.extensions.sources import Source, ranked

DEFAULT = "Default"


class StyleFields(Struct, frozen=True, rename="kebab"):
    name: str = ""
    description: str = ""
    keep_coding_instructions: bool = False
    force_for_plugin: bool = False


@dataclass(frozen=True)
class Style:
    name: str
    source: Source
    fields: StyleFields
    body: str


def find_styles(sources: Iterable[Source]) -> Found[Style]:
    found = Found[Style]()
    for source in ranked(sources, ("managed", "project", "user", "added", "plugin", "bundled")):
        if source.kind == "added":
            continue
        for place in source.places_of("output-styles"):
            for path in found.markdown_files(place):
                if style := found.load(path, source, _define):
                    found.items.setdefault(style.name.lower(), style)
    return found


def chosen_style(styles: Found[Style], name: str | None) -> Style | None:
    """None if there is no such style. A plugin may insist on its own."""
    for style in styles.items.values():
        if style.source.kind == "plugin" and style.fields.force_for_plugin:
            return style
    return styles.items.get((name or DEFAULT).lower())


def _define(document: Document, source: Source) -> tuple[Style, list[str]]:
    fields, faults = read_fields(document.meta, StyleFields)
    name = source.qualify(fields.name or document.path.stem)
    style = Style(name, source, fields, source.expand(document.body))
    return style, ignored_fields(document, faults)
