"""Asking a second model whether an action may go ahead."""

import asyncio
from typing import Any, Literal

import msgspec
from msgspec import Struct

from roost.app.config.errors import RoostError
from roost.app.config.secrets import Secrets
from roost.app.engine.asking import ask_aside
from roost.app.engine.features.auto_mode.evidence import Evidence, Line
from roost.app.engine.features.auto_mode.ledger import Ledger
from roost.app.engine.log import LogError
from roost.app.engine.session import Session
from roost.app.model.failures import Kind, ModelError
from roost.app.model.request import Message, Prompt
from roost.app.model.stream import Reply
from roost.app.model.structured import parse_answer, schema_of
from roost.app.model.table import Model
from roost.app.permissions.auto.guidance import system_prompt
from roost.app.protocol.topics.permissions import ClassifierChosen
from roost.app.protocol.wire import raw

Cause = Literal["unavailable", "unusable", "refused", "too_long"]
_PATIENCE_SECONDS = 120
_BYTES_PER_TOKEN = 4


class Judgement(Struct):
    verdict: Literal["allow", "block"]
    reason: str = ""


# The reason comes first, so that the verdict follows from it.
_SCHEMA: dict[str, Any] = schema_of(Judgement)
_SCHEMA["required"] = ["reason", "verdict"]
_SCHEMA["properties"] = {name: _SCHEMA["properties"][name] for name in _SCHEMA["required"]}


class NoVerdict(Exception):
    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(detail)
        self.cause = cause


async def classify(session: Session, action: dict[str, Any], remotes: list[str]) -> Judgement:
    """`remotes` are those that the session began with."""
    chosen = session.main.history.fold(Ledger).chosen
    remotes = chosen.remotes if chosen else remotes
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            model, reply = await _ask(session, await _prompt(session, action, remotes), chosen)
    except TimeoutError:
        raise NoVerdict("unavailable", f"No answer in {_PATIENCE_SECONDS} s.") from None
    except LogError:
        raise
    except RoostError as error:
        is_too_long = isinstance(error, ModelError) and error.kind is Kind.TOO_LONG
        raise NoVerdict("too_long" if is_too_long else "unavailable", str(error)) from None
    if not chosen:
        session.main.record(ClassifierChosen(model.id, remotes))
    if reply.stop_reason == "refusal":
        raise NoVerdict("refused")
    try:
        return parse_answer(reply, Judgement)
    except ModelError:
        raise NoVerdict("unusable") from None


async def _ask(
    session: Session, prompt: Prompt, chosen: ClassifierChosen | None
) -> tuple[Model, Reply]:
    world = session.world
    usual = world.model.id if world.client.endpoint.local else "sonnet"
    model = world.client.resolve(chosen.model if chosen else usual)
    # Some local servers would drop the start, and the instructions with it, without a word.
    size = sum(len(block) for message in prompt.messages for block in message.content)
    if (size + len(prompt.system[0])) // _BYTES_PER_TOKEN > model.context_window:
        raise NoVerdict("too_long")
    try:
        return model, await ask_aside(session, prompt, model)
    except ModelError as error:
        if chosen or model.id == world.model.id or error.status not in (400, 403, 404):
            raise
        if error.kind is Kind.TOO_LONG:
            raise
    return world.model, await ask_aside(session, prompt, world.model)


async def _prompt(session: Session, action: dict[str, Any], remotes: list[str]) -> Prompt:
    """The transcript is a message of its own, which only grows, so that it is cached."""
    main, world = session.main, session.world
    lines: list[Line] = [("remotes_at_start", remotes)]
    lines += main.history.fold(Evidence).lines(main.state.calls)
    if session.parent:
        lines += session.history.fold(Evidence).lines(session.state.calls, is_subagent=True)
    present = {
        "mode": world.policy.mode,
        "project_folders": [*map(str, world.policy.places.working)],
        "current_directory": str(world.directory),
    }
    secrets = world.secrets
    transcript = (_text(secrets, {key: value}) for key, value in lines)
    messages = [
        Message("user", await asyncio.to_thread(list, transcript)),
        Message("assistant", [raw({"type": "text", "text": "Now the action."})]),
        Message("user", [_text(secrets, present | action)]),
    ]
    system = system_prompt(world.settings.values.auto_mode)
    return Prompt([system], messages, effort="low", output_schema=_SCHEMA)


def _text(secrets: Secrets, value: object) -> msgspec.Raw:
    return raw({"type": "text", "text": secrets.mask(msgspec.json.encode(value).decode()) + "\n"})
