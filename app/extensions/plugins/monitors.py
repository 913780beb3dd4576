"""The commands that a plugin keeps running beside a session."""

import json
from typing import Annotated, Any

from msgspec import Meta, Struct

from roost.app.config.errors import RoostError
from roost.app.config.plugins.manifest import shaped
from roost.app.config.plugins.plugin import Plugin
from roost.app.extensions.documents import Found, read_text
from roost.app.extensions.sources import refuse_options_in


class Monitor(Struct, frozen=True):
    name: str
    command: str
    description: str = ""
    when: Annotated[str, Meta(pattern="^(always$|on-skill-invoke:.)")] = "always"

    @property
    def skill(self) -> str:
        """The one whose first use starts it, if it waits for one."""
        return self.when.partition(":")[2]


def monitors_of(plugin: Plugin) -> Found[Monitor]:
    found, entries = Found[Monitor](), list[Any](plugin.inline("monitors"))
    for path in plugin.places("monitors"):
        try:
            entries += shaped(json.loads(read_text(path)), list[Any], path)
        except (RoostError, ValueError, RecursionError) as error:
            found.problems.append(f"{plugin.id}: skipped the monitors in {path.name}: {error}")
    for entry in entries:
        try:
            monitor = shaped(entry, Monitor, "a monitor")
            refuse_options_in(monitor.command, f"the monitor {monitor.name}")
            found.items.setdefault(monitor.name, monitor)
        except RoostError as error:
            found.problems.append(f"{plugin.id}: skipped {error}")
    return found
