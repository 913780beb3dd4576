"""Choosing the model, and how it works, on a screen."""

from roost.app.client.asking import choose
from roost.app.client.commands.registry import command, when_bare
from roost.app.client.commands.scriptable.model import (
    EFFORTS,
    effort,
    fast,
    is_on,
    set_effort,
    switch_model,
)
from roost.app.client.labels import tokens_label
from roost.app.client.picker import Item, Picker, Tab, Verb
from roost.app.client.session import SessionClient
from roost.app.config.errors import RoostError
from roost.app.config.launch import Effort
from roost.app.config.units import dollars_label
from roost.app.protocol.topics.conversation import ListModels, ModelChoice, Tune


@when_bare("/model")
async def pick_model(session: SessionClient) -> None:
    await _ModelPicker(session, await session.request(ListModels(session.id))).run()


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
        await switch_model(session, item.value.name, is_default=self._is_default)
        if is_new_effort:
            await set_effort(session, self._effort, is_default=self._is_default)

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
    price = " / ".join(map(dollars_label, choice.price)) if choice.price else "price unknown"
    return f"{price} · {tokens_label(choice.context_window)} context"


@when_bare("/effort")
async def pick_effort(session: SessionClient) -> None:
    now = session.status.effort or "auto"
    if chosen := await choose(session.front_end, "Effort", EFFORTS, "", now):
        await effort(session, chosen)


@when_bare("/fast")
async def toggle_fast(session: SessionClient) -> None:
    await fast(session, "off" if (await session.request(Tune(session.id))).fast else "on")


@command("/thinking")
async def thinking(session: SessionClient, switch: str = "") -> None:
    """Turn this session's thinking on or off, where the model allows"""
    wanted = is_on(switch) if switch else not (await session.request(Tune(session.id))).thinking
    if (await session.request(Tune(session.id, thinking=wanted))).thinking != wanted:
        raise RoostError(f"Roost knows of no thinking mode for {session.status.model}.")
    session.note("info", f"Thinking is {'on' if wanted else 'off'}.")
