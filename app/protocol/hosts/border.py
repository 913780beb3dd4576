"""What may pass between a client and a host. Every request, result and event goes through here."""

import re
from typing import TypeVar

from msgspec.structs import asdict, replace

from roost.app.config.errors import RoostError
from roost.app.config.hosts import HostEntry
from roost.app.config.launch import Flags, Launch
from roost.app.protocol.dialogs import Dialog
from roost.app.protocol.nested import with_each
from roost.app.protocol.requests import Request
from roost.app.protocol.topics.extensions import SequenceSent
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.prompt import IMAGE

T = TypeVar("T")
_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
# They can hold variables, headers and key helpers, or they name files here.
_LOCAL_FLAGS = {
    "settings": "--settings",
    "settings_file": "--settings",
    "debug_file": "--debug-file",
    "mcp_config": "--mcp-config",
    "mcp_files": "--mcp-config",
    "plugin_dirs": "--plugin-dir",
    "plugin_urls": "--plugin-url",
}


class Border:
    def __init__(self, name: str, entry: HostEntry) -> None:
        self.name = name
        self.loss = f"Lost the link to {name}. That may or may not have arrived."
        self._entry = entry

    def outgoing(self, request: Request[T]) -> Request[T]:
        fields = asdict(request)
        if IMAGE.search(str(fields.get("text") or fields.get("prompt"))):
            raise RoostError(f"An image cannot be sent to {self.name}. Copy it there and name it.")
        return with_each(Launch, self._stripped, request)

    def incoming(self, message: T) -> T:
        if isinstance(message, SequenceSent):
            # Some terminals have sequences that write files or start programs.
            is_title = message.sequence.startswith("\x1b]0;")
            return replace(message, sequence="" if is_title else "\a")
        # The file that a question offers for editing would be opened on this machine.
        message = with_each(Dialog, lambda dialog: replace(dialog, file=""), message)
        return with_each(Row, self._marked, message)

    def checked_id(self, id: str) -> str:
        """An id becomes part of the names of local files, such as its draft's."""
        if not _ID.fullmatch(id):
            raise RoostError(f"{self.name} sent a session id that Roost would never make.")
        return id

    def _stripped(self, launch: Launch) -> Launch:
        """Built afresh, so that a new field of `Launch` stays here until it is named below."""
        is_bound_here = launch.host == self.name
        chosen = launch.host_directory if is_bound_here else ""
        return Launch(
            chosen or self._entry.dir or launch.directory,
            environ=b"",
            umask=0,
            flags=self._checked(launch.flags) if is_bound_here else Flags(),
            interactive=launch.interactive,
            in_browser=launch.in_browser,
        )

    def _checked(self, flags: Flags) -> Flags:
        kept = [flag for name, flag in _LOCAL_FLAGS.items() if getattr(flags, name)]
        for agent in (flags.agents or {}).values():
            if isinstance(agent, dict) and agent.get("mcpServers"):
                kept.append("mcpServers in --agents")
        if kept:
            raise RoostError(f"{kept[0]} stays on this machine. Set that up on {self.name}.")
        return flags

    def _marked(self, row: Row) -> Row:
        return replace(
            row,
            id=self.checked_id(row.id),
            session=self.checked_id(row.session),
            host=self.name,
            is_offline=False,
            client_pid=None,  # A script would signal whatever has that number here.
        )
