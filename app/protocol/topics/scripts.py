"""Between a print-mode session and the program that runs it."""

from typing import Any

from msgspec import Raw, Struct

from roost.app.config.launch import Mode
from roost.app.protocol.records import Block, Envelope, Event, Record
from roost.app.protocol.requests import Request

CHECK_OUTPUT = "check_output"
"""A question that print mode answers itself: what keeps `text` from fitting `--json-schema`."""


class CallerAsked(Event, tag="caller.asked"):
    id: str
    request: dict[str, Any]
    """In the shape of the control protocol."""


class CallerExcused(Event, tag="caller.excused"):
    """The question no longer needs an answer."""

    id: str


class HookBegan(Event, tag="hook.began"):
    id: str
    event: str
    name: str


class HookEnded(Event, tag="hook.ended"):
    began: HookBegan
    code: int | None = None
    """None if it gave no answer."""
    stdout: str = ""
    stderr: str = ""
    was_cancelled: bool = False


class ApiEventArrived(Event, tag="model.event"):
    event: dict[str, Any]


class RequestRetried(Event, tag="model.retried"):
    attempt: int
    most: int
    seconds: float
    status: int | None


class CompactionBegan(Event, tag="context.compacting"):
    trigger: str
    tokens: int


class CallAnswered(Event, tag="call.answered"):
    """What the `CallEnded` that follows leaves out."""

    call: str
    response: dict[str, Any]
    attachments: list[Block]


class SubagentLogged(Event, tag="agent.logged"):
    agent: str
    record: Raw


class Outfit(Struct, frozen=True):
    """What a session has to work with."""

    directory: str
    model: str
    mode: Mode
    tools: list[str]
    plugins: dict[str, str]
    """Each name and its folder."""
    plugin_problems: list[str]
    output_style: str
    credential: str
    """Where it comes from."""
    hooks_applied: bool


class BecomeCaller(Request[None], tag="caller.become"):
    """Get the events above, those that came before included, until the session has closed."""

    session: str


class AnswerAsCaller(Request[None], tag="caller.answer"):
    session: str
    question: str
    response: dict[str, Any]
    error: str | None = None


class AwaitStart(Request[None], tag="caller.await_start"):
    """Wait for the start-up hooks and the MCP servers, as the first request would."""

    session: str


class DescribeOutfit(Request[Outfit], tag="caller.outfit"):
    session: str


class SendMessage(Request[None], tag="caller.message"):
    """A prompt that gets a turn of its own, after any that is running."""

    session: str
    text: str
    envelope: Envelope
    starts_turn: bool = True


class FindPrompt(Request[int], tag="caller.find_prompt"):
    """The checkpoint of the prompt with this uuid."""

    session: str
    uuid: str


class CutAfter(Request[None], tag="caller.cut"):
    """Take the conversation back to the message `uuid`."""

    session: str
    uuid: str
    dropping: str | None = None
    """Refuse unless all that follows is the turn of the prompt with this uuid."""


def uuid_of(record: Record) -> str:
    """How a program knows a message. It is the same in every run and every fork."""
    if (envelope := getattr(record, "envelope", None)) and envelope.uuid:
        return str(envelope.uuid)
    moment = f"{round(record.time * 1e6):015x}"
    return f"{moment[:8]}-{moment[8:12]}-4{moment[12:]}-8000-{record.id:012x}"
