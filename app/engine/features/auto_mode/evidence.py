"""The fold of the log that the classifier sees. Tool results never enter it."""

from collections.abc import Container
from typing import Any

from roost.app.engine.instructions import INSTRUCTIONS_LEAD
from roost.app.engine.state import Fold
from roost.app.protocol import records as r
from roost.app.protocol.text import excerpt
from roost.app.protocol.topics import permissions as p
from roost.app.protocol.topics.extensions import ClassifierTold

Line = tuple[str, Any]
_LOOKUPS = {"Read", "Grep", "Glob", "LSP", "ToolSearch", "TaskOutput", r.DISPATCHER}
_LONGEST_VALUE = 4_000


class Evidence(Fold):
    def __init__(self) -> None:
        self._instructions: list[Line] = []
        self._lines: list[tuple[str, Line]] = []
        """Each with the id of its call, if it is one."""
        self._said: list[tuple[str, Line]] = []
        """The user's part of them, shortened. A limit that they state must outlast a summary."""
        self._blocked: dict[str, p.CallBlocked] = {}

    def lines(self, pending: Container[str], *, is_subagent: bool = False) -> list[Line]:
        """Without the `pending` calls, which have not happened yet."""
        lines = [line for call, line in self._lines if call not in pending]
        if is_subagent:
            return [("task_from_agent" if key == "user" else key, value) for key, value in lines]
        return self._instructions + lines

    def apply(self, record: r.Record) -> None:
        match record:
            case r.PrefixFixed():
                memory = (text for text in record.briefing if text.startswith(INSTRUCTIONS_LEAD))
                self._instructions = [("user_instructions", text) for text in memory]
            case r.Prompted():
                self._add("user", record.text)
            case p.OptionsChosen():
                self._add("user_answered", record.answers)
            case ClassifierTold():
                self._add("hook_note", excerpt(record.text, _LONGEST_VALUE))
            case p.CallBlocked():
                self._blocked[record.call] = record
            case p.BlocksApproved():
                for blocked in filter(None, map(self._blocked.get, record.calls)):
                    self._add("user_approved", {"tool": blocked.tool, "input": blocked.input})
            case r.Replied():
                for block in record.tool_uses:
                    self._add_call(block["id"], *r.call_in(block))
            case r.Compacted():
                self._lines = self._said.copy()

    def _add(self, key: str, value: object) -> None:
        self._lines.append(line := ("", (key, value)))
        if key.startswith("user"):
            short = shortened(value)
            self._said.append(line if short is value else ("", (key, short)))

    def _add_call(self, call: str, tool: str, arguments: dict[str, Any]) -> None:
        if tool not in _LOOKUPS:
            given = {
                name: shortened(value) for name, value in without_pleading(tool, arguments).items()
            }
            self._lines.append((call, ("agent_called", {"tool": tool, "input": given})))


def without_pleading(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """What the model says of its own command has no effect, except on whoever judges it."""
    unheard = {"Bash": "description", "Monitor": "description", "AskUserQuestion": "answers"}
    return {name: value for name, value in arguments.items() if name != unheard.get(tool)}


def shortened(value: Any) -> Any:
    return excerpt(value, _LONGEST_VALUE) if isinstance(value, str) else value
