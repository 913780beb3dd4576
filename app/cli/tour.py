"""`roost tour`."""

import asyncio
import os
import shutil
from pathlib import Path
from typing import Protocol

from roost.app.cli.flags.screen import add_screen_reader
from roost.app.cli.parser import Parser
from roost.app.cli.screen import loading_screen, require_terminal
from roost.app.cli.shell import launch_here
from roost.app.cli.tour_home import throw_away_home
from roost.app.config.launch import Flags, Launch
from roost.app.config.line_mode import Manner, line_manner
from roost.app.config.trust import TRUSTED, record_decision
from roost.app.tour.project import make_project
from roost.app.tour.script import ATTEMPTS, MODEL
from roost.app.tour.server import scripted_model

# Nothing else of the user's environment reaches the tour: no key, no proxy, no provider.
_KEPT = ("PATH", "TERM", "COLOR", "NO_COLOR", "LANG", "LC_", "TMUX", "DISPLAY", "WAYLAND", "TZ")


class _Guide(Protocol):
    def run_to_end(self) -> int: ...


def main(arguments: list[str]) -> int:
    description = "Try Roost on a throw-away project, with a scripted model. It needs no key."
    add_screen_reader(parser := Parser("roost tour", description=description))
    # The user's own settings decide this, and the tour's home has none of them.
    manner = line_manner(launch_here(), has_flag=parser.parse_args(arguments).ax_screen_reader)
    require_terminal("`roost -p`")
    with scripted_model() as url, throw_away_home() as home:
        launch = set_stage(home, url)
        with loading_screen(launch):
            guide = _guide(launch, manner)
        return guide.run_to_end()


def _guide(launch: Launch, manner: Manner | None) -> _Guide:
    if manner:
        from roost.app.tour.spoken_guide import SpokenTour

        return SpokenTour(launch, manner)
    from roost.app.tour.guide import TourDesktop

    return TourDesktop(launch)


def set_stage(home: Path, url: str) -> Launch:
    """A home folder of its own gives the tour its own service, settings and sessions."""
    env = {name: value for name, value in os.environ.items() if name.startswith(_KEPT)}
    env |= {"HOME": str(home), "SHELL": shutil.which("bash") or "/bin/sh"}
    env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "tour"}
    free = {"price": {"input": 0, "output": 0, "cacheRead": 0}}
    models = dict.fromkeys((MODEL, *(attempt.model for attempt in ATTEMPTS)), free)
    settings = {"models": models, "land": {"check": "git diff --check main"}}
    flags = Flags(model=MODEL, permission_mode="acceptEdits", settings=settings)
    launch = Launch.of(project := home / "shop", env, flags, interactive=True)
    asyncio.run(make_project(project, env))
    record_decision(launch.paths, project, TRUSTED, True)
    return launch
