"""What hooks said, read from their exit codes and output."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec import Struct

from roost.app.extensions.fields import read_fields
from roost.app.extensions.hooks.config import Hook
from roost.app.extensions.hooks.events import EVENTS
from roost.app.extensions.hooks.handlers.base import Exit
from roost.app.protocol.text import excerpt, plain_output

Decision = Literal["allow", "ask", "defer", "deny"]
_STRENGTH = (None, "allow", "ask", "defer", "deny")
_OLD_DECISIONS: dict[str | None, Decision] = {"approve": "allow"}
# Titles, notifications and the bell: nothing that reads or writes the screen or the clipboard.
_HARMLESS_SEQUENCES = re.compile(
    r"(?:\a|\x1b\](?:0|1|2|9|99|777);[^\x00-\x1f\x7f-\x9f]*(?:\a|\x1b\\))+"
)


class PermissionAnswer(Struct, frozen=True, rename="camel"):
    behavior: Literal["allow", "deny"]
    updated_input: dict[str, Any] | None = None
    updated_permissions: list[Any] = []
    message: str = ""
    interrupt: bool = False


class Specific(Struct, frozen=True, rename="camel"):
    """`hookSpecificOutput`. Each event looks at its own fields."""

    additional_context: str = ""
    permission_decision: Decision | None = None
    permission_decision_reason: str = ""
    updated_input: dict[str, Any] | None = None
    decision: PermissionAnswer | None = None
    retry: bool = False
    updated_tool_output: Any = None
    classifier_context: str = ""
    session_title: str = ""
    initial_user_message: str = ""
    watch_paths: list[str] | None = None
    reload_skills: bool = False
    display_content: str | None = None
    worktree_path: str = ""
    action: Literal["accept", "decline", "cancel"] | None = None
    content: dict[str, Any] | None = None


class _Output(Struct, frozen=True, rename="camel"):
    go_on: bool = msgspec.field(default=True, name="continue")
    stop_reason: str = ""
    system_message: str = ""
    terminal_sequence: str = ""
    decision: Literal["block", "approve"] | None = None
    reason: str = ""
    hook_specific_output: dict[str, Any] = {}


@dataclass
class Outcome:
    """The sum of all the hooks that ran for one event."""

    succeeded: list[Hook] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    stop: str | None = None
    """Why everything should stop."""
    permission: Decision | None = None
    permission_reason: str = ""
    context: list[str] = field(default_factory=list)
    """For the model."""
    messages: list[str] = field(default_factory=list)
    """For the user."""
    problems: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    """The problems that were a timeout or a failure to start."""
    alarms: list[str] = field(default_factory=list)
    """From `asyncRewake` hooks, for the model to act on."""
    sequences: list[str] = field(default_factory=list)
    specifics: list[Specific] = field(default_factory=list)
    plain: list[str] = field(default_factory=list)

    @property
    def block(self) -> str:
        return "\n".join(self.blocks)

    def last(self, name: str) -> Any:
        """A field of `Specific`, from the last hook in the settings to give it."""
        given = (getattr(specific, name) for specific in reversed(self.specifics))
        return next((value for value in given if value != getattr(Specific(), name)), None)

    def fail(self, hook: Hook, cause: str) -> None:
        self.problems.append(f"The {hook} {cause}".rstrip(".") + ".")
        self.unanswered.append(self.problems[-1])

    def add(self, hook: Hook, ended: Exit) -> None:
        event, output = EVENTS[hook.event], self._read(hook, ended)
        complaint = plain_output(ended.stderr).strip()
        if output:
            self._take(hook, output)
        elif ended.code == 0 and (text := plain_output(ended.stdout).strip()):
            self.plain.append(text)
            if event.takes_plain_text and not text.startswith("{"):
                self.context.append(text)
        if ended.code == 0:
            self.succeeded.append(hook)
        if hook.handler.wakes and ended.code == 2:
            self.alarms.append(complaint or ended.stdout)
        elif event.can_block and (ended.code == 2 or (output and output.decision == "block")):
            denial = self.permission_reason if output and self.permission == "deny" else ""
            self.blocks.append(
                (output and output.reason) or denial or complaint or f"Blocked by the {hook}."
            )
        elif ended.code and not output:
            detail = f": {excerpt(complaint, 1000)}" if complaint else "."
            self.problems.append(f"The {hook} ended with exit code {ended.code}{detail}")

    def _read(self, hook: Hook, ended: Exit) -> _Output | None:
        if not ended.stdout.lstrip().startswith("{"):
            return None
        try:
            data = json.loads(ended.stdout)
            msgspec.json.encode(data)  # Half of a surrogate pair could not be logged.
        except (ValueError, RecursionError) as error:
            self.problems.append(f"The {hook} printed bad JSON: {error}.")
            return None
        output, faults = read_fields(data, _Output)
        self._report(hook, faults)
        return output

    def _take(self, hook: Hook, output: _Output) -> None:
        specific = self._specific(hook, output.hook_specific_output)
        self.specifics.append(specific)
        self.context += filter(None, [specific.additional_context.strip()])
        self.messages += filter(None, [output.system_message])
        if _HARMLESS_SEQUENCES.fullmatch(output.terminal_sequence):
            self.sequences.append(output.terminal_sequence)
        elif output.terminal_sequence:
            self._report(
                hook, {"terminalSequence": "Only titles, notifications and BEL may be sent"}
            )
        if not output.go_on:
            self.stop = output.stop_reason or f"Stopped by the {hook}."
        decision = specific.permission_decision or _OLD_DECISIONS.get(output.decision)
        if _STRENGTH.index(decision) > _STRENGTH.index(self.permission):
            reason = specific.permission_decision_reason or output.reason
            self.permission = decision
            self.permission_reason = f"{reason} ({hook})" if reason else f"Decided by the {hook}."

    def _specific(self, hook: Hook, data: dict[str, Any]) -> Specific:
        if data and data.get("hookEventName") != hook.event:
            fault = f'Its "hookEventName" must be "{hook.event}"'
            self._report(hook, {"hookSpecificOutput": fault})
            return Specific()
        specific, faults = read_fields(data, Specific)
        self._report(hook, faults)
        return specific

    def _report(self, hook: Hook, faults: dict[str, str]) -> None:
        self.problems += (f"Ignored {key} of the {hook}. {fault}." for key, fault in faults.items())
