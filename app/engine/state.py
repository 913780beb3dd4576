"""The fold of the log that says what a session is doing, so a new worker can carry on."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from roost.app.permissions.policy import Ruling
from roost.app.protocol import records as r
from roost.app.protocol.topics.checkpoints import Rewound
from roost.app.protocol.topics.conversation import Tuned
from roost.app.protocol.topics.extensions import CallDeferred, CallRewritten
from roost.app.protocol.topics.prompt import MentionsRead, ShellEntered, Withdrawn
from roost.app.protocol.topics.stored import Cleared, Copied, Moved
from roost.app.protocol.usage import Spend


@dataclass
class PendingCall:
    id: str
    tool: str
    input: dict[str, Any]
    has_started: bool = False
    is_users: bool = False
    """Typed after `!`, so no rule, hook or sandbox applies."""
    ruling: Ruling | None = None
    """What the PreToolUse hooks made of it."""
    abandoned: asyncio.Event = field(default_factory=asyncio.Event)
    """The turn was interrupted, so only what must finish should go on."""


class Fold:
    """What a feature knows from the log. Each subclass is given every record of every session."""

    def apply(self, record: r.Record) -> None:
        raise NotImplementedError


@dataclass
class State:
    started: r.SessionStarted | None = None
    configured: r.Configured | None = None
    cleared: Cleared | None = None
    fast: bool | None = None
    thinking: bool | None = None
    is_interactive: bool = True
    has_prompt: bool = False
    is_deferred: bool = False
    """A hook left the turn open, for a later print-mode run to go on with."""
    is_shell_only: bool = False
    """The turn is a `!` command that wants no reply."""
    restarts_in_step: int = 0
    turn_began: float | None = None
    last_outcome: r.TurnOutcome | None = None
    turn_prompts: list[str] = field(default_factory=list)
    replies_in_turn: int = 0
    calls: dict[str, PendingCall] = field(default_factory=dict)
    queue: dict[int, r.Queued] = field(default_factory=dict)
    grants: tuple[r.Grant, ...] = ()
    seen: dict[str, r.Seen] = field(default_factory=dict)
    memory_files: set[str] = field(default_factory=set)
    shell_directory: str | None = None
    spend: dict[str, Spend] = field(default_factory=dict)
    last_request: float = 0
    last_step: float = 0

    @property
    def queued_prompts(self) -> tuple[str, ...]:
        return tuple(queued.text for queued in self.queue.values() if queued.kind == "prompt")

    @property
    def owes_turn(self) -> bool:
        """One has ended well, and what was queued meanwhile has yet to start the next."""
        kinds = {queued.kind for queued in self.queue.values()}
        return self.last_outcome == "done" and bool(kinds & {"prompt", "wake"})

    def apply(self, record: r.Record) -> None:
        if not isinstance(record, r.Configured):
            self.last_step = record.time
        if isinstance(record, (r.Replied, r.Asked, r.CallEnded, r.TurnEnded)):
            self.restarts_in_step = 0
        if isinstance(record, (CallDeferred, r.TurnResumed, r.TurnEnded)):
            self.is_deferred = isinstance(record, CallDeferred)
        self._apply_to_step(record)

    def _apply_to_step(self, record: r.Record) -> None:
        """Most records are these, so they are tried first."""
        match record:
            case r.Replied():
                self._charge(record.model, record.spend)
                self.replies_in_turn += 1
                self.last_request = record.time
                self.calls = {
                    use["id"]: PendingCall(use["id"], *r.call_in(use)) for use in record.tool_uses
                }
            case r.CallStarted() if record.call in self.calls:
                self.calls[record.call].has_started = True
            case CallRewritten() if record.call in self.calls:
                self.calls[record.call].input = record.input
            case r.CallEnded():
                self.calls.pop(record.call, None)
                self.shell_directory = record.directory or self.shell_directory
                if record.seen:
                    self.seen.pop(record.seen.path, None)  # The latest comes last.
                    self.seen[record.seen.path] = record.seen
            case r.Spent():
                self._charge(record.model, record.spend)
            case _:
                self._apply_to_turn(record)

    def _apply_to_turn(self, record: r.Record) -> None:
        match record:
            case r.Queued():
                self.queue[record.id] = record
            case Withdrawn():
                self.queue = {n: each for n, each in self.queue.items() if n not in record.queued}
            case r.Prompted():
                self.has_prompt = True
                self.turn_began = self.turn_began or record.time
                self.turn_prompts.append(record.text)
                self.queue.pop(record.queued, None)
                self.calls = {}
            case ShellEntered():
                self.has_prompt, self.turn_began = True, record.time
                self.is_shell_only = not record.wants_reply
                call = PendingCall(record.call, "Bash", {"command": record.command}, is_users=True)
                self.calls = {call.id: call}
            case r.Reminded():
                if (queued := self.queue.pop(record.queued, None)) and queued.kind == "wake":
                    self.turn_began = self.turn_began or record.time
                self.memory_files.update(record.memory_files)
            case MentionsRead():
                self.seen |= {each.seen.path: each.seen for each in record.mentions if each.seen}
            case r.TurnResumed():
                self.restarts_in_step += 1
                self.turn_began = self.turn_began or record.time
            case r.TurnEnded():
                self.is_shell_only, self.last_outcome = False, record.outcome
                self.turn_began, self.replies_in_turn = None, 0
                self.turn_prompts, self.calls = [], {}
            case _:
                self._apply_to_session(record)

    def _apply_to_session(self, record: r.Record) -> None:
        match record:
            case r.SessionStarted():
                self.started, self.is_interactive = record, record.interactive
            case r.SessionReopened():
                self.grants, self.is_interactive = (), record.interactive
            case r.Configured():
                self.configured = record
            case Tuned():
                self.fast = self.fast if record.fast is None else record.fast
                self.thinking = self.thinking if record.thinking is None else record.thinking
            case r.Granted():
                self.grants += (record.grant,)
            case Moved() if self.started:
                self.started = replace(self.started, directory=record.directory)
                self.shell_directory = None
            case r.PrefixFixed():
                self.memory_files = set(record.memory_files)
                self.last_request = record.time
            case r.Compacted():
                self.seen = {}
            case Cleared():
                self.cleared = record
            case Copied():
                self._start_over({})
            case Rewound():
                self._start_over(record.spend)
                # Its folder at the time may be in a checkout that the session has since left.
                self.shell_directory = None

    def _start_over(self, spend: dict[str, Spend]) -> None:
        self.has_prompt, self.spend = True, dict(spend)
        self.queue = {n: queued for n, queued in self.queue.items() if queued.kind == "reminder"}

    def _charge(self, model: str, spend: Spend) -> None:
        self.spend[model] = self.spend.get(model, Spend()) + spend
