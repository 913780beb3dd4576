"""Finding `skills/<name>/SKILL.md` and `commands/<name>.md`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field, structs

from roost.app.config.launch import Effort
from roost.app.config.schema import Values, Visibility
from roost.app.extensions.documents import Document, Found, ignored_fields
from roost.app.extensions.fields import Words, read_fields
from roost.app.extensions.sources import UNTRUSTED, Kind, Source, ranked

_ORDER: tuple[Kind, ...] = ("managed", "user", "project", "added", "plugin", "bundled")
_FILE = "SKILL.md"


class SkillFields(Struct, frozen=True, rename="kebab"):
    name: str = ""
    description: str = ""
    when_to_use: str = field(default="", name="when_to_use")
    argument_hint: Words = ""
    arguments: Words = ""
    disable_model_invocation: bool = False
    user_invocable: bool = True
    allowed_tools: Words = ""
    disallowed_tools: Words = ""
    model: str = "inherit"
    effort: Effort | None = None
    context: Literal["fork", "inline"] = "inline"
    agent: str | None = None
    background: bool = True
    hooks: dict[str, Any] = {}
    paths: Words = ""
    shell: Literal["bash", "powershell"] = "bash"


@dataclass(frozen=True)
class Skill:
    name: str
    path: Path
    source: Source
    fields: SkillFields
    body: str
    description: str

    @property
    def argument_hint(self) -> str:
        """To YAML, `[issue]` is a list."""
        hint = self.fields.argument_hint
        return hint if isinstance(hint, str) else f"[{', '.join(hint)}]"

    def visibility(self, settings: Values) -> Visibility:
        is_plugin = self.source.kind == "plugin"
        return "on" if is_plugin else settings.skill_overrides.get(self.name, "on")

    def is_for_model(self, settings: Values) -> bool:
        is_visible = self.visibility(settings) in ("on", "name-only")
        return is_visible and not self.fields.disable_model_invocation

    def is_for_user(self, settings: Values) -> bool:
        return self.fields.user_invocable and self.visibility(settings) != "off"


def find_skills(sources: Iterable[Source], nested: Iterable[Source], root: Path) -> Found[Skill]:
    """A subdirectory's skill whose name is taken is named `directory:name`."""
    found = Found[Skill]()
    ordered = ranked(sources, _ORDER)
    # Within a kind, any skill beats any command.
    for kind in _ORDER:
        for load in (_skills, _commands):
            for source in (source for source in ordered if source.kind == kind):
                for skill in load(found, source):
                    found.items.setdefault(skill.name, skill)
    for source in nested:
        for skill in _skills(found, source):
            if skill.name in found.items:
                folder = os.path.relpath(source.folder.parent, root)
                skill = replace(skill, name=f"{folder}:{skill.name}")
            found.items.setdefault(skill.name, skill)
    return found


def _skills(found: Found[Skill], source: Source) -> Iterator[Skill]:
    for place in source.places_of("skills"):
        try:
            names = sorted(os.listdir(place))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            found.problems.append(f"Skipped {place}: {error.strerror}")
            continue
        # A plugin may name one skill's own folder.
        for name in [""] if _FILE in names and source.kind == "plugin" else names:
            path = os.path.join(place, name, _FILE)
            if os.path.lexists(path) and (skill := found.load(Path(path), source, _define)):
                yield skill


def _commands(found: Found[Skill], source: Source) -> Iterator[Skill]:
    for place in source.places_of("commands"):
        for path in found.markdown_files(place):
            if skill := found.load(path, source, _define):
                parts = path.relative_to(place).parts[:-1]
                yield replace(skill, name=source.qualify(":".join([*parts, path.stem])))


def _define(document: Document, source: Source) -> tuple[Skill, list[str]]:
    fields, faults = read_fields(document.meta, SkillFields)
    problems = ignored_fields(document, faults)
    if not source.is_trusted and (fields.allowed_tools or fields.hooks):
        fields = structs.replace(fields, allowed_tools="", hooks={})
        problems.append(f"ignored its allowed-tools and hooks: {UNTRUSTED}.")
    name = (fields.name if source.kind == "plugin" else "") or document.path.parent.name
    first_line = document.body.partition("\n")[0].lstrip("# ")
    description = " ".join(f"{fields.description or first_line} {fields.when_to_use}".split())
    skill = Skill(source.qualify(name), document.path, source, fields, document.body, description)
    return skill, problems
