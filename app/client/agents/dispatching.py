"""Starting sessions from the input under the list, and the few commands that run there."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from roost.app.client.agents.intent import BuiltIn, Names, ShellJob, Task, attempts_in, intent_of
from roost.app.client.agents.places import Place, places_around
from roost.app.client.agents.roster import Roster
from roost.app.client.commands import all_commands
from roost.app.client.connection import Service
from roost.app.client.front_end import FrontEnd
from roost.app.client.labels import ago_label
from roost.app.client.login import log_in
from roost.app.client.picker import Item, Picker, Tab
from roost.app.client.preflight import prepare
from roost.app.client.session import SessionClient
from roost.app.config.credentials import forget_login
from roost.app.config.errors import RoostError
from roost.app.config.launch import Launch, Mode
from roost.app.config.modes import UNSUPERVISED, default_mode, next_mode
from roost.app.protocol.topics.attempts import StartAttempts
from roost.app.protocol.topics.extensions import ListExtensions
from roost.app.protocol.topics.fleet import Dispatch, Exec, Revive, Row
from roost.app.protocol.topics.stored import ListStored

NEEDS_SESSION = "That command belongs to a session: attach to a session to run it."
Outcome = Row | str
"""The row that was started, or something to tell the user."""


class Dispatcher:
    def __init__(self, launch: Launch, front_end: FrontEnd, service: Service, roster: Roster):
        self.launch = launch
        """Where and how new sessions start."""
        self.names = Names()
        self.model: str | None = None
        """Chosen with /model, for this run only."""
        self.can_resume = True
        self._front_end = front_end
        self._service = service
        self._roster = roster
        self.commands: dict[str, Callable[[str], Awaitable[Outcome]]] = {
            "/model": self._choose_model,
            "/inbox": self._open_inbox,
            "/attempts": self._compare,
            "/resume": self._resume,
            "/continue": self._resume,
            "/spending": self._show_spending,
            "/theme": self._choose_theme,
            "/login": self._log_in,
            "/logout": self._log_out,
            "/exit": self._quit,
            "/quit": self._quit,
        }

    @property
    def model_label(self) -> str:
        settings = self._front_end.preferences.settings
        usual = (
            self.launch.flags.model or settings.env.get("ANTHROPIC_MODEL") or settings.values.model
        )
        return f"{self.model} (session)" if self.model else usual or "default model"

    @property
    def mode(self) -> Mode:
        values = self._front_end.preferences.settings.values
        return self.launch.flags.permission_mode or default_mode(values)

    def inherit_mode(self, session: SessionClient) -> None:
        """A host does not choose the mode of sessions here."""
        mode = session.status.mode
        if not (session.host or (self.launch.in_browser and mode in UNSUPERVISED)):
            self._set_mode(mode)

    def _set_mode(self, mode: Mode) -> None:
        self.launch = replace(self.launch, flags=replace(self.launch.flags, permission_mode=mode))

    def cycle_mode(self) -> None:
        values = self._front_end.preferences.settings.values
        self._set_mode(next_mode(self.mode, self.launch, values))

    async def learn_names(self) -> Names:
        self._roster.follow_hosts()
        found = await self._service.request(ListExtensions(self.launch))
        folders = {row.directory for row in self._roster.rows.values() if not row.host}
        hosts = {name: Place("", "another machine", name) for name in self._service.hosts}
        self.names = Names(
            {agent.name: agent.description for agent in found.agents},
            {skill.name: skill.description for skill in found.skills if skill.is_for_user},
            await asyncio.to_thread(places_around, Path(self.launch.directory), folders) | hosts,
        )
        return self.names

    async def prepare_completion(self) -> None:
        """Nobody has asked yet, so this neither restarts a stopped service nor reports failure."""
        if self._service.is_connected:
            with suppress(RoostError):
                await self.learn_names()

    async def enter(self, text: str, where: tuple[str, str] | None = None) -> Outcome:
        """`where` is a folder and its host, for a text that names none."""
        built_ins = {*self.commands, *(name for entry in all_commands() for name in entry.names)}
        names = self.names if text.strip() in built_ins else await self.learn_names()
        models, text = attempts_in(text)
        match intent_of(text, names, built_ins):
            case BuiltIn(name, argument):
                return await self.commands.get(name, _needs_session)(argument)
            case ShellJob(command):
                row = await self._service.request(Exec(await self._launch_in(where), command))
            case Task(prompt, agent, named, host):
                launch = await self._launch_in(where if named is None else (named, host))
                flags = replace(
                    launch.flags,
                    agent=agent or launch.flags.agent,
                    model=self.model or launch.flags.model,
                    worktree=None,
                )
                row = await self._start(replace(launch, flags=flags), prompt, models)
        return row

    async def _start(self, launch: Launch, prompt: str, models: tuple[str, ...]) -> Row:
        if not models:
            return await self._service.request(Dispatch(launch, prompt))
        return (await self._service.request(StartAttempts(launch, prompt, models)))[0]

    async def _open_inbox(self, _: str) -> str:
        from roost.app.client.inbox.picker import Inbox

        await Inbox(self._service, self._front_end).open()
        return ""

    async def _compare(self, _: str) -> str:
        from roost.app.client.attempts.opening import compare

        await compare(None, self.launch, self._service, self._front_end)
        return ""

    async def _launch_in(self, where: tuple[str, str] | None) -> Launch:
        if not where or (where == (self.launch.directory, "") and not self.launch.host):
            return self.launch
        directory, host = where
        if host:
            return replace(self.launch, host=host, host_directory=directory)
        if not Path(directory).is_dir():
            raise RoostError(f"{directory} is gone.")
        # Another folder has its own settings, and may not be trusted yet.
        launch = await prepare(replace(self.launch, directory=directory, host=""), self._front_end)
        self._front_end.preferences.follow(self.launch)
        if not launch:
            raise RoostError(f"Nothing was started in {directory}.")
        return launch

    async def _choose_model(self, name: str) -> str:
        if not name:
            raise RoostError("Name a model, or `default`: /model sonnet")
        self.model = None if name == "default" else name
        return f"New sessions use {self.model_label}."

    async def _resume(self, argument: str) -> Outcome:
        if argument or not self.can_resume:
            return await _needs_session(argument)
        listed = {row.session for row in self._roster.rows.values()}
        items = [
            Item(stored.log, stored.title, ago_label(stored.updated))
            for stored in await self._service.request(ListStored(self.launch, "repository"))
            if stored.id not in listed
        ]
        tab = Tab(items, empty="Every conversation in this repository is already in the list.")
        picked = await self._front_end.pick(Picker("Resume a session", lambda: [tab], query=""))
        if not picked.item:
            return ""
        return await self._service.request(Revive(self.launch, picked.item.id))

    async def _show_spending(self, _: str) -> str:
        from roost.app.client.commands.spending import show_spending

        return await show_spending(self._front_end, self.launch.paths)

    async def _choose_theme(self, name: str) -> str:
        from roost.app.client.commands.appearance import choose_theme

        return await choose_theme(self._front_end, self.launch.paths, name)

    async def _log_in(self, _: str) -> str:
        return "Logged in." if await log_in(self.launch, self._front_end, "Log in") else ""

    async def _log_out(self, _: str) -> str:
        return forget_login(self.launch.paths)

    async def _quit(self, _: str) -> str:
        await self._front_end.quit()
        return ""


async def _needs_session(_: str) -> Outcome:
    raise RoostError(NEEDS_SESSION)
