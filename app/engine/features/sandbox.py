"""Running a session's commands in the sandbox, and telling the model what that stopped."""

import asyncio
import re
import socket
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from secrets import token_hex

import msgspec

from roost.app.config.errors import RoostError
from roost.app.config.files import make_private_folder
from roost.app.config.paths import short_hash
from roost.app.config.runtime import Runtime
from roost.app.config.sandbox import Sandbox
from roost.app.config.trust import trust_root
from roost.app.engine.approving.admission import Admission
from roost.app.engine.feature import Feature
from roost.app.engine.session import Session
from roost.app.engine.state import PendingCall
from roost.app.permissions.effects import Runs
from roost.app.permissions.sandbox import bubblewrap, launcher, seatbelt
from roost.app.permissions.sandbox.access import Zones
from roost.app.permissions.sandbox.environment import confined_environment, moved_caches
from roost.app.permissions.sandbox.grounds import grounds_for
from roost.app.permissions.sandbox.proxy import Proxy, open_door
from roost.app.permissions.sandbox.reserved import Reservations, disarm
from roost.app.permissions.sandbox.scope import IS_MAC, confines, obstacle
from roost.app.protocol.events import Status
from roost.app.protocol.records import Record, TurnEnded
from roost.app.tools.base import Tool
from roost.app.tools.result import Result
from roost.app.tools.shell.jobs import Confinement

_REFUSED = re.compile("Read-only file system|Permission denied|Operation not permitted")
_LIMITS = (
    "Commands run in a sandbox: they write only in the project and $TMPDIR, cannot read "
    "credentials or use Unix sockets, and reach the network only by HTTP or HTTPS. "
    "Each has its own localhost and processes, so start and use a server in one command."
)
_WAY_OUT = " If it stops work that is needed, retry with dangerouslyDisableSandbox, which asks."


class Sandboxing(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        parent = session.parent and session.parent.world.feature(Sandboxing)
        self._admission: Admission = Admission(session, parent._admission if parent else None)
        self._runtime = Runtime(session.world.paths)
        self._reservations = Reservations(self._runtime.folder / "reserved")
        self._proxies: dict[str, Proxy] = {}
        self._traps: set[Path] = set()
        self._is_in_use = False
        self._insist()

    @property
    def _settings(self) -> Sandbox:
        return self.session.world.settings.values.sandbox

    @property
    def _caches(self) -> Path:
        world = self.session.world
        project = trust_root(world.root)
        return world.paths.cache / "sandbox" / short_hash(str(project))

    @property
    def _advice(self) -> str:
        return _LIMITS + (_WAY_OUT if self._settings.allow_unsandboxed_commands else "")

    @property
    def _outage(self) -> str:
        why = self._settings.enabled and obstacle()
        return f"The sandbox is on, but {why}" if why else ""

    def _insist(self) -> None:
        if self._outage and self._settings.fail_if_unavailable:
            raise RoostError(f"{self._outage} sandbox.failIfUnavailable forbids going without.")

    def opened(self, *, by_user: bool) -> None:
        live, secrets = self.session.live, self._settings.credentials
        if self._outage and not self.session.launch.interactive:
            live.advise(f"{self._outage} Commands run unconfined.")
        if any(secret.mode == "mask" for secret in secrets.files + secrets.env_vars):
            live.advise('The sandbox cannot "mask" a credential, so it hides those altogether.')

    def describe(self, status: Status) -> Status:
        if not self._outage:
            return status
        return msgspec.structs.replace(status, caution=f"{self._outage} Commands run unconfined.")

    async def briefing(self) -> Iterable[str]:
        return [self._advice] if self._settings.enabled and not self._outage else []

    async def before_call(self, call: PendingCall, tool: Tool) -> None:
        world = self.session.world
        if self._settings.enabled and isinstance(effect := tool.effect(world), Runs):
            self._insist()
            if confines(self._settings, effect):
                world.jobs.confine(call.id, partial(self._confine, call.id))

    async def _confine(self, call: str, files: list[Path], env: Mapping[str, str]) -> Confinement:
        session, settings = self.session, self._settings
        scratch = make_private_folder(session.history.folder / "tmp")
        grounds = await asyncio.to_thread(grounds_for, session.world.policy, settings)
        caches = make_private_folder(self._caches)
        grounds.own += (scratch, caches, *files)
        grounds.readable += (session.history.folder, session.main.history.folder)
        zones = await asyncio.to_thread(grounds.zones)
        proxy = self._proxies[call] = Proxy(partial(self._admission.refusal, call), env)
        self._is_in_use = True
        self._traps.update(grounds.traps())
        start = self._on_mac if IS_MAC else self._on_linux
        wrapper, port = start(zones, proxy, unix_sockets=settings.network.allow_all_unix_sockets)
        env = {**env, **moved_caches(env, zones, grounds.home, caches)}
        return Confinement(wrapper, confined_environment(env, settings, port, scratch))

    def _on_linux(self, zones: Zones, proxy: Proxy, *, unix_sockets: bool) -> tuple[list[str], int]:
        self._runtime.prepare()
        self._reservations.hold(zones)
        door = self._runtime.folder / token_hex(3)
        serving = self.session.chores.start(proxy.serve_launcher(open_door(door)))
        serving.add_done_callback(lambda _: door.unlink(missing_ok=True))
        return bubblewrap.wrapper(zones, door, unix_sockets=unix_sockets), launcher.PORT

    def _on_mac(self, zones: Zones, proxy: Proxy, *, unix_sockets: bool) -> tuple[list[str], int]:
        port = socket.create_server(("127.0.0.1", 0))
        self.session.chores.start(proxy.serve(port, self._commands_ended()))
        number = port.getsockname()[1]
        return seatbelt.wrapper(zones, number, unix_sockets=unix_sockets), number

    async def _commands_ended(self) -> None:
        while self.session.state.calls or self.session.world.jobs.any_running():
            await asyncio.sleep(5)

    async def after_call(self, call: PendingCall, tool: Tool, result: Result) -> Result:
        notes = self._disarm()
        if proxy := self._proxies.pop(call.id, None):
            notes += (f"The sandbox blocked {host}. {why}" for host, why in proxy.refused.items())
            if _REFUSED.search(result.text):
                notes.append(self._advice)
        return replace(result, text="\n\n".join([result.text, *notes])) if notes else result

    def _disarm(self) -> list[str]:
        notes = [f"{path} would redirect git, so it was renamed." for path in disarm(self._traps)]
        for note in notes:
            self.session.notice("warning", note)
        return notes

    def recorded(self, record: Record) -> None:
        self._admission.apply(record)
        if isinstance(record, TurnEnded) and self._is_in_use:
            self._disarm()
            if not self.session.world.jobs.any_running():
                self._release()

    async def closing(self) -> None:
        if self._is_in_use:
            await self.session.world.jobs.end_all()
            self._disarm()
            self._release()

    def _release(self) -> None:
        self._is_in_use = False
        self._reservations.release()
        self._traps.clear()
        self._proxies.clear()
