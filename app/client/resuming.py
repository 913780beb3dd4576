"""Settling which stored conversation to open, and on what terms."""

import time
from pathlib import Path

from msgspec.structs import replace

from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.labels import duration_label, tokens_label
from roost.app.client.preflight import prepare
from roost.app.client.saving import save_setting
from roost.app.client.session import SessionClient
from roost.app.config.env import switch
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch
from roost.app.config.settings import SettingsFiles
from roost.app.protocol.dialogs import Choice, Dialog, Prose
from roost.app.protocol.requests import Target
from roost.app.protocol.topics.conversation import Compact, MeasureActivity
from roost.app.protocol.topics.stored import Stored, named, session_id_in

_COSTLY_TOKENS = 100_000
_CACHE_SECONDS = 3600


async def settle_target(
    launch: Launch, front_end: FrontEnd, service: Service, target: Target
) -> tuple[Launch, Target] | None:
    """Ask the user if the command line leaves a choice. None if they would rather quit."""
    name = target.resume
    if name is None or session_id_in(name) or name.endswith(".jsonl"):
        return launch, target
    from roost.app.client.resume_list import ResumeList

    stored = ResumeList(launch, front_end, service, pull=target.pull)
    found = await stored.load("repository" if name or target.pull is not None else "folder")
    if name and len(named(name, found)) < 2:
        return launch, target
    if target.pull is not None and not found:
        which = f"pull request {target.pull}" if target.pull else "a pull request"
        raise RoostError(f"No conversation in this repository is linked to {which}.")
    if not (found or await stored.load("everywhere")):
        raise RoostError("There is no conversation to resume yet.")
    if not (picked := await stored.pick(name)):
        return None
    there = launch if target.fork else await launch_for(picked, launch, front_end)
    return (there, replace(target, resume=picked.log, pull=None)) if there else None


async def launch_for(stored: Stored, launch: Launch, front_end: FrontEnd) -> Launch | None:
    """A conversation opens in its own directory, which the user may have yet to trust."""
    if launch.host:
        return replace(launch, host_directory=stored.directory)
    if stored.directory in ("", launch.directory) or not Path(stored.directory).is_dir():
        return launch
    return await prepare(replace(launch, directory=stored.directory), front_end)


async def case_for_summary(session: SessionClient) -> str:
    """Once the API's cache has lapsed, the next prompt pays for the whole conversation again."""
    if (tokens := session.status.context_tokens) <= _COSTLY_TOKENS or session.is_working:
        return ""
    try:
        idle = time.time() - (await session.request(MeasureActivity(session.id))).last_reply
        settings = SettingsFiles(session.launch).current()
    except RoostError:
        return ""
    is_wanted = settings.values.offer_summary_on_resume
    if idle < _CACHE_SECONDS or not is_wanted or switch(settings.env, "DISABLE_COMPACT"):
        return ""
    return (
        f"It holds {tokens_label(tokens)} tokens and has been idle for {duration_label(idle)}. "
        "A summary makes every later request smaller, and loses detail."
    )


async def offer_summary(session: SessionClient, why: str | None = None) -> None:
    """If there is a case for one. A caller that has found that out already gives `why`."""
    if why is None:
        why = await case_for_summary(session)
    if not why:
        return
    choices = (
        Choice("summary", "Go on from a summary"),
        Choice("full", "Go on with the full conversation"),
        Choice("never", "The full conversation, and don't ask again"),
    )
    dialog = Dialog("This is a long conversation", (Prose(why),), choices, "full")
    match (await session.front_end.ask(dialog)).choice:
        case "summary":
            try:
                await session.request(Compact(session.id))
            except RoostError as error:
                session.note("error", str(error))
        case "never":
            save_setting(session.launch, "offerSummaryOnResume", False)
