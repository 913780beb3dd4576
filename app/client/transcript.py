"""The fold of a session's events that people see."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from roost.app.client.delegations import Delegation, Delegations
from roost.app.client.pieces import Piece, Splitter
from roost.app.protocol import events as e
from roost.app.protocol import records as r
from roost.app.protocol.topics import extensions as x
from roost.app.protocol.topics import prompt as p

USERS_SHELL = "!"
"""In place of a tool's name, for a command that the user typed."""


@dataclass(eq=False)
class Said:
    text: str


@dataclass(eq=False)
class Reply:
    kind: e.StreamKind
    text: str
    is_streaming: bool = False
    model: str = ""
    time: float = 0
    _splitter: Splitter = field(default_factory=Splitter)

    def pieces(self) -> list[Piece]:
        return self._splitter.split(self.text)


@dataclass(eq=False)
class Call:
    tool: str
    subject: str = ""
    is_running: bool = False
    output: str = ""
    ended: r.CallEnded | None = None
    delegation: Delegation | None = None


@dataclass(eq=False)
class Note:
    level: r.Level
    text: str
    row: str = ""
    """The row of another session, which a click opens."""


Entry = Said | Reply | Call | Note
_ENDINGS = {
    "interrupted": "Interrupted.",
    "declined": "Stopped. Say what to do instead.",
}


class Transcript:
    """Entries have indexes from `first` to `end`, which stay put when older ones are loaded."""

    def __init__(self) -> None:
        self.first = 0
        self.older = 0
        """How many records the worker has that come before these."""
        self.changes = 0
        self._entries: list[Entry] = []
        self._calls: dict[str, Call] = {}
        self._streaming: dict[int, Reply] = {}
        self._delegations = Delegations()

    @property
    def end(self) -> int:
        return self.first + len(self._entries)

    @property
    def has_prompt(self) -> bool:
        return bool(self.older) or any(isinstance(entry, Said) for entry in self._entries)

    def add(self, note: Note) -> None:
        self.changes += 1
        self._entries.append(note)

    def __getitem__(self, index: int) -> Entry:
        return self._entries[index - self.first]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def prepend(self, page: e.Page) -> None:
        older = Transcript()
        for event in filter(None, map(e.decode_event, page.records)):
            older.apply(event)
        # A page can end between a call and its result.
        for call_id, call in older._calls.items():
            if (later := self._calls.get(call_id)) and not later.tool:
                call.ended, call.output = later.ended, later.output
                call.is_running |= later.is_running
                call.delegation = call.delegation or later.delegation
            if not later or not later.tool:
                self._calls[call_id] = call
        self._delegations.prepend(older._delegations)
        self._entries[:0] = older._entries
        self.first -= len(older._entries)
        self.older = page.older
        self.changes += 1

    def apply(self, event: r.Event) -> None:
        self.changes += 1
        match event:
            case e.Streamed():
                if event.block not in self._streaming:
                    self._streaming[event.block] = Reply(event.kind, "", is_streaming=True)
                    self._entries.append(self._streaming[event.block])
                self._streaming[event.block].text += event.text
            case e.StreamDiscarded():
                self._settle([])
            case r.Replied():
                self._settle(list(self._entries_of(event)))
            case r.Prompted():
                self._entries.append(Said(p.without_image_paths(event.text)))
            case p.ShellEntered():
                self._calls[event.call] = Call(USERS_SHELL, event.command)
                self._entries.append(self._calls[event.call])
            case p.MentionsRead():
                self._entries += map(_as_call, event.mentions)
            case r.CallStarted():
                self._call(event.call).is_running = True
            case e.OutputShown():
                self._call(event.call).output = event.tail
            case r.CallEnded():
                self._call(event.call).ended = event
            case r.Noticed() | e.Advised():
                self._entries.append(Note(event.level, event.text))
            case x.AgentStarted():
                self._start_agent(event)
            case x.AgentStepped() | x.AgentEnded():
                if news := self._delegations.apply(event):
                    self._entries.append(Note("info", news))
            case x.CallRewritten():
                self._entries.append(Note("info", event.remark))
            case x.ReplyRestyled():
                self._restyle(event)
            case r.TurnResumed():
                self._note_once("Roost restarted during this turn and went on.")
            case r.Compacted():
                part = (
                    "the latest turns"
                    if event.since
                    else "the earlier turns"
                    if event.before
                    else "everything above"
                )
                self._entries.append(
                    Note("info", f"The model now has a summary in place of {part}.")
                )
            case r.TurnEnded() if text := event.message or _ENDINGS.get(event.outcome):
                self._entries.append(Note("error" if event.outcome == "failed" else "info", text))

    def _note_once(self, text: str) -> None:
        last = self._entries[-1] if self._entries else None
        if not (isinstance(last, Note) and last.text == text):
            self._entries.append(Note("info", text))

    def _start_agent(self, started: x.AgentStarted) -> None:
        if started.call:
            call = self._call(started.call)
        else:
            self._entries.append(call := Call("Agent", f"{started.kind}: {started.description}"))
        call.delegation = self._delegations.start(started)

    def _restyle(self, event: x.ReplyRestyled) -> None:
        for index, entry in reversed(list(enumerate(self._entries))):
            if isinstance(entry, Reply) and entry.text == event.text:
                self._entries[index] = Reply(entry.kind, event.shown)
                return

    def _call(self, call_id: str) -> Call:
        """One with no tool is waiting for the page that holds its start."""
        return self._calls.setdefault(call_id, Call(""))

    def _entries_of(self, reply: r.Replied) -> Iterator[Entry]:
        for block in reply.content:
            if block["type"] == "tool_use":
                self._calls[block["id"]] = Call(
                    r.call_in(block)[0], reply.subjects.get(block["id"], "")
                )
                yield self._calls[block["id"]]
            elif block["type"] in ("text", "thinking") and block[block["type"]].strip():
                yield Reply(block["type"], block[block["type"]], False, reply.model, reply.time)

    def _settle(self, final: list[Entry]) -> None:
        """Streamed entries that the final reply confirms stay put, and so does the view."""
        for streamed in self._streaming.values():
            if final and isinstance(final[0], Reply) and final[0].text == streamed.text:
                streamed.is_streaming = False
                streamed.model, streamed.time = final[0].model, final[0].time
                final.pop(0)
            else:
                self._entries.remove(streamed)
        self._streaming = {}
        self._entries += final


def _as_call(mention: p.Mention) -> Call:
    ended = r.CallEnded(
        "", "failed" if mention.has_failed else "done", mention.text, mention.summary
    )
    return Call("@", mention.subject, ended=ended)
