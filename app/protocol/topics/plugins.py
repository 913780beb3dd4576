from typing import Literal

from msgspec import Struct

from roost.app.config.launch import Launch, Scope
from roost.app.protocol.requests import Request

Verb = Literal[
    "install",
    "uninstall",
    "enable",
    "disable",
    "update",
    "configure",
    "prune",
    "marketplace add",
    "marketplace remove",
    "marketplace update",
]


class Change(Struct, frozen=True, omit_defaults=True):
    verb: Verb
    subject: str = ""
    scope: Scope | None = None
    options: dict[str, str] = {}
    erases_data: bool | None = None
    """None asks."""


class OptionEntry(Struct):
    key: str
    title: str
    description: str
    value: str
    """Never a secret."""
    is_secret: bool
    is_set: bool
    is_required: bool


class PluginEntry(Struct):
    id: str
    version: str
    description: str
    scope: str
    state: Literal["enabled", "disabled", "skipped"]
    keeper: str
    folder: str
    parts: dict[str, list[str]]
    notes: list[str]
    options: list[OptionEntry]

    def facts(self) -> tuple[tuple[str, str], ...]:
        rows = {
            "State": f"{self.state}, in the {self.scope} scope",
            "Read from": self.keeper,
            "Folder": self.folder,
            **{part: ", ".join(names) for part, names in self.parts.items()},
            "Options": ", ".join(o.key if o.is_set else f"{o.key} (not set)" for o in self.options),
        }
        return tuple(row for row in rows.items() if row[1])


class OfferEntry(Struct):
    id: str
    description: str
    source: str


class MarketEntry(Struct):
    name: str
    address: str
    keeper: str
    size: int
    problem: str


class Overview(Struct):
    plugins: list[PluginEntry]
    offers: list[OfferEntry]
    """What the marketplaces have that is not installed."""
    marketplaces: list[MarketEntry]
    problems: list[str]


class Outcome(Struct):
    lines: list[str]
    question: str = ""
    """Nothing has changed. Ask this, and send the request again with its answer."""


class Importable(Struct):
    id: str
    label: str
    """What it is, and where it would go."""
    obstacle: str


class ListPlugins(Request[Overview], tag="plugins.list"):
    session: str


class ChangePlugins(Request[Outcome], tag="plugins.change"):
    session: str
    change: Change
    answers: dict[str, bool]


class ReloadPlugins(Request[Outcome], tag="plugins.reload"):
    session: str


class ListImports(Request[list[Importable]], tag="import.list"):
    launch: Launch
    agent: str


class Import(Request[Outcome], tag="import.run"):
    launch: Launch
    agent: str
    chosen: list[str]
