"""Commands that choose the model and how it works."""

from typing import Any, get_args

from roost.app.client.commands.registry import choose, command
from roost.app.client.labels import tokens_label
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.saving import save_setting
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.launch import MODEL_LINES, Effort
from roost.app.protocol.requests import Configure
from roost.app.protocol.topics.conversation import ListModels, ModelChoice, Tune

_SWITCH = {"on": True, "off": False}


@command("/model")
async def model(session: SessionClient, name: str = "") -> None:
    """Switch the model, and make it the default for new sessions"""
    if name:
        await _switch(session, name, is_default=True)
    else:
        await _ModelPicker(session, await session.request(ListModels(session.id))).run()


async def _switch(session: SessionClient, name: str, *, is_default: bool) -> None:
    await session.request(Configure(session.id, model=name))
    choices = await session.request(ListModels(session.id))
    # A slip of the finger must not break every session to come.
    is_known = name in (*MODEL_LINES, "default") or any(c.is_current and c.price for c in choices)
    said = f"This session now uses {next(c.id for c in choices if c.is_current)}"
    if is_default and is_known and not session.host:
        warning = save_setting(session.launch, "model", None if name == "default" else name)
        session.note("info", f"{said}, and so will new ones.{warning}")
    else:
        session.note("info", f"{said}. New ones are not affected.")


class _ModelPicker:
    def __init__(self, session: SessionClient, choices: list[ModelChoice]) -> None:
        self._session, self._choices = session, choices
        self._effort: Effort | None = session.status.effort
        self._is_default = True
        current = next(choice.id for choice in choices if choice.is_current)
        self._picker = Picker("Model", self._tabs, context="ModelPicker", selected=current)

    async def run(self) -> None:
        session = self._session
        if not (item := (await session.front_end.pick(self._picker)).item):
            return
        is_new_effort = self._effort != session.status.effort and item.value.efforts
        await _switch(session, item.value.name, is_default=self._is_default)
        if is_new_effort:
            await _set_effort(session, self._effort, is_default=self._is_default)

    def _tabs(self) -> list[Tab]:
        items = [
            Item(c.id, c.id + (" (current)" if c.is_current else ""), _facts(c), value=c)
            for c in self._choices
        ]
        verbs = [
            Verb("modelPicker:thisSessionOnly", "this session only", self._only_here),
            Verb("modelPicker:decreaseEffort", "less", lambda item: self._step(item.value, -1)),
            Verb(
                "modelPicker:increaseEffort", "more effort", lambda item: self._step(item.value, 1)
            ),
        ]
        intro = f"Effort: {self._effort or 'auto'}. Prices are per million tokens, in and out."
        return [Tab(items, verbs=verbs, intro=intro)]

    def _only_here(self, _: Item) -> None:
        self._is_default = False
        self._picker.close("chosen")

    def _step(self, choice: ModelChoice, step: int) -> None:
        if not choice.efforts:
            raise RoostError(f"{choice.id} has no levels of effort.")
        levels = (None, *choice.efforts)
        index = levels.index(self._effort) if self._effort in levels else 0
        self._effort = levels[max(0, min(index + step, len(levels) - 1))]


def _facts(choice: ModelChoice) -> str:
    price = "${:.2f} / ${:.2f}".format(*choice.price) if choice.price else "price unknown"
    return f"{price} · {tokens_label(choice.context_window)} context"


@command("/effort")
async def effort(session: SessionClient, level: str = "") -> None:
    """Set how hard the model thinks, here and in new sessions"""
    now = session.status.effort or "auto"
    if level == "status":
        session.note("info", f"The effort is {now}.")
    elif chosen := await choose(session, "Effort", (*get_args(Effort), "auto"), level, now):
        wanted: Any = None if chosen == "auto" else chosen
        await _set_effort(session, wanted, is_default=True)


async def _set_effort(session: SessionClient, level: Effort | None, *, is_default: bool) -> None:
    if level:
        await session.request(Configure(session.id, effort=level))
    tuning = await session.request(Tune(session.id, default_effort=not level))
    said = f"The effort is {level or 'auto'}"
    # The highest is too costly to leave on by accident.
    if is_default and level != "max" and not session.host:
        said += f", here and in new sessions.{save_setting(session.launch, 'effortLevel', level)}"
    else:
        said += " in this session."
    overridden = f" But CLAUDE_CODE_EFFORT_LEVEL keeps it at {tuning.effort}."
    session.note("info", said + (overridden if tuning.effort != level else ""))


@command("/fast")
async def fast(session: SessionClient, switch: str = "") -> None:
    """Turn this session's fast mode on or off"""
    wanted = _wanted(switch, (await session.request(Tune(session.id))).fast)
    await session.request(Tune(session.id, fast=wanted))
    terms = "on. Where the model offers it, tokens come sooner and cost twice as much"
    session.note("info", f"Fast mode is {terms if wanted else 'off'}.")


@command("/thinking")
async def thinking(session: SessionClient, switch: str = "") -> None:
    """Turn this session's thinking on or off, where the model allows"""
    wanted = _wanted(switch, (await session.request(Tune(session.id))).thinking)
    if (await session.request(Tune(session.id, thinking=wanted))).thinking != wanted:
        raise RoostError(f"Roost knows of no thinking mode for {session.status.model}.")
    session.note("info", f"Thinking is {'on' if wanted else 'off'}.")


def _wanted(switch: str, now: bool) -> bool:
    if switch and switch not in _SWITCH:
        raise RoostError("Say on or off, or nothing to switch.")
    return _SWITCH.get(switch, not now)
