"""What must be settled before a session opens. A step gives None if the user would rather quit."""

import json
from pathlib import Path

from msgspec.structs import replace

from roost.app.client.bypass_consent import ask_for_bypass_consent
from roost.app.client.front_end import FrontEnd
from roost.app.config.credentials import NoCredentials, find_endpoint
from roost.app.config.files import BrokenFile
from roost.app.config.launch import Launch
from roost.app.config.modes import needs_bypass_consent
from roost.app.config.settings import Settings, SettingsFiles
from roost.app.config.trust import TRUSTED, Trust, record_decision, trust_root
from roost.app.protocol.dialogs import Body, Choice, Code, Dialog, Prose


async def prepare(launch: Launch, front_end: FrontEnd) -> Launch | None:
    """Check settings, trust and credentials, asking about each that is not in order."""
    while True:
        files = SettingsFiles(launch)
        try:
            settings = files.current()
        except BrokenFile as error:
            mended = await _ask_about_broken(
                launch, error, front_end, can_skip=files.is_optional(error.path)
            )
        else:
            front_end.preferences.follow(launch)
            if launch.host:
                return launch  # Trust and credentials are that machine's own.
            if settings.trust is Trust.NONE or settings.withheld:
                mended = await _ask_for_trust(launch, settings, front_end)
            elif needs_bypass_consent(launch, settings.values):
                mended = await ask_for_bypass_consent(launch, front_end)
            elif _has_credentials(launch, settings):
                return launch
            else:
                from roost.app.client.login import log_in

                is_in = await log_in(launch, front_end, "Welcome to Roost", offers_tour=True)
                mended = launch if is_in else None
        if not mended:
            return None
        launch = mended


def _has_credentials(launch: Launch, settings: Settings) -> bool:
    try:
        find_endpoint(settings, launch.paths)
    except NoCredentials:
        return False
    return True


async def _ask_about_broken(
    launch: Launch, error: BrokenFile, front_end: FrontEnd, *, can_skip: bool
) -> Launch | None:
    retry, leave = Choice("retry", "I have fixed it: read it again"), Choice("exit", "Exit")
    skip = Choice("skip", "Continue without this file, and without any deny rules in it")
    answer = await front_end.ask(
        Dialog(
            "A settings file cannot be read",
            (Code(str(error)),),
            (retry, skip, leave) if can_skip else (retry, leave),
            "exit",
            reason="Roost has not changed the file.",
        )
    )
    if answer.choice == "skip":
        return replace(launch, skipped_settings=(*launch.skipped_settings, str(error.path)))
    return launch if answer.choice == "retry" else None


async def _ask_for_trust(launch: Launch, settings: Settings, front_end: FrontEnd) -> Launch | None:
    paths, root = launch.paths, trust_root(Path(launch.directory))
    body: list[Body] = [
        Prose(
            "The agent will read this folder and follow the instructions in it, and Roost will run "
            "git here. Go on only if it is yours or you know where it came from."
        )
    ]
    if grants := [
        f"{w.source}: {w.key} = {json.dumps(w.value, ensure_ascii=False)}"
        for w in settings.withheld
    ]:
        body += (Prose("Its settings also grant:"), Code("\n".join(grants)))
    is_home = root == paths.home
    answer = await front_end.ask(
        Dialog(
            f"Trust {paths.shorten(root)}?",
            tuple(body),
            (
                Choice("yes", "Yes, for this session" if is_home else "Yes", "confirm:yes"),
                Choice("no", "No, exit", "confirm:no"),
            ),
            "no",
        )
    )
    if answer.choice != "yes":
        return None
    if is_home:
        return replace(launch, trusted_once=str(root))
    record_decision(paths, root, TRUSTED, True)
    return launch
