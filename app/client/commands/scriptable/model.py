"""Commands that choose the model and how it works."""

from typing import cast, get_args

from roost.app.client.commands.registry import command
from roost.app.client.commands.scriptable import AnySession
from roost.app.client.saving import save_setting
from roost.app.config.errors import RoostError
from roost.app.config.launch import MODEL_LINES, Effort
from roost.app.protocol.requests import Configure
from roost.app.protocol.topics.conversation import ListModels, ModelChoice, Tune

EFFORTS = (*get_args(Effort), "auto")


@command("/model")
async def model(session: AnySession, name: str = "") -> None:
    """Switch the model, and make it the default for new sessions"""
    if name:
        await switch_model(session, name, is_default=True)
    else:
        session.note("info", f"This session uses {(await _current_model(session)).id}.")


async def switch_model(session: AnySession, name: str, *, is_default: bool) -> None:
    await session.request(Configure(session.id, model=name))
    current = await _current_model(session)
    # A slip of the finger must not break every session to come.
    is_known = name in (*MODEL_LINES, "default") or current.price
    said = f"This session now uses {current.id}"
    if is_default and is_known and _saves_defaults(session):
        warning = save_setting(session.launch, "model", None if name == "default" else name)
        session.note("info", f"{said}, and so will new ones.{warning}")
    else:
        session.note("info", f"{said}. New ones are not affected.")


async def _current_model(session: AnySession) -> ModelChoice:
    return next(each for each in await session.request(ListModels(session.id)) if each.is_current)


@command("/effort")
async def effort(session: AnySession, level: str = "") -> None:
    """Set how hard the model thinks, here and in new sessions"""
    if level in ("", "status"):
        now = (await session.request(Tune(session.id))).effort
        session.note("info", f"The effort is {now or 'auto'}.")
    elif level in EFFORTS:
        await set_effort(session, None if level == "auto" else cast(Effort, level), is_default=True)
    else:
        raise RoostError(f"Choose from {', '.join(EFFORTS)}.")


async def set_effort(session: AnySession, level: Effort | None, *, is_default: bool) -> None:
    if level:
        await session.request(Configure(session.id, effort=level))
    tuning = await session.request(Tune(session.id, default_effort=not level))
    said = f"The effort is {level or 'auto'}"
    # The highest is too costly to leave on by accident.
    if is_default and level != "max" and _saves_defaults(session):
        said += f", here and in new sessions.{save_setting(session.launch, 'effortLevel', level)}"
    else:
        said += " in this session."
    overridden = f" But CLAUDE_CODE_EFFORT_LEVEL keeps it at {tuning.effort}."
    session.note("info", said + (overridden if tuning.effort != level else ""))


@command("/fast")
async def fast(session: AnySession, switch: str = "") -> None:
    """Turn this session's fast mode on or off"""
    tuning = await session.request(Tune(session.id, fast=is_on(switch) if switch else None))
    terms = "on. Where the model offers it, tokens come sooner and cost twice as much"
    session.note("info", f"Fast mode is {terms if tuning.fast else 'off'}.")


def is_on(switch: str) -> bool:
    if switch not in ("on", "off"):
        raise RoostError("Say on or off.")
    return switch == "on"


def _saves_defaults(session: AnySession) -> bool:
    return session.launch.interactive and not session.launch.host
