"""A change to permissions, in the shape that hooks and SDK hosts send."""

from typing import Literal

from msgspec import Struct

from roost.app.config.launch import Mode
from roost.app.config.schema import Behavior

Destination = Literal["session", "localSettings", "projectSettings", "userSettings"]


class RuleValue(Struct, frozen=True, rename="camel", omit_defaults=True):
    tool_name: str
    rule_content: str | None = None

    @classmethod
    def of(cls, text: str) -> "RuleValue":
        name, _, rest = text.partition("(")
        return cls(name, rest[:-1]) if len(rest) > 1 and rest.endswith(")") else cls(text)

    def __str__(self) -> str:
        return f"{self.tool_name}({self.rule_content})" if self.rule_content else self.tool_name


class PermissionUpdate(Struct, frozen=True, omit_defaults=True):
    type: Literal[
        "addRules", "replaceRules", "removeRules", "setMode", "addDirectories", "removeDirectories"
    ]
    destination: Destination
    rules: tuple[RuleValue, ...] = ()
    behavior: Behavior | None = None
    mode: Mode | Literal["manual"] | None = None
    directories: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The list in `permissions` that it changes."""
        return self.behavior or "" if self.type.endswith("Rules") else "additionalDirectories"

    def applied_to(self, current: list[str]) -> list[str]:
        named = [*map(str, self.rules)] if self.type.endswith("Rules") else [*self.directories]
        if self.type.startswith("remove"):
            return [entry for entry in current if entry not in named]
        kept = current if self.type.startswith("add") else []
        return kept + [entry for entry in dict.fromkeys(named) if entry not in kept]
