"""The roster, and how it follows the sessions that a worker loads and unloads."""

import asyncio
import time
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from roost.app.config.files import is_locked
from roost.app.config.launch import Launch
from roost.app.config.paths import Paths
from roost.app.config.project import main_checkout_of
from roost.app.engine.session import Session
from roost.app.engine.state import State
from roost.app.fleet.archive import append_record
from roost.app.fleet.captions import Captions
from roost.app.fleet.digest import Digest
from roost.app.fleet.job_folder import JobFolder
from roost.app.fleet.jobs.shell_jobs import ShellJobs
from roost.app.fleet.merging.landing import Lander
from roost.app.fleet.merging.radar import Radar
from roost.app.fleet.merging.radar_feed import RadarFeed
from roost.app.fleet.names import checked_name, free_name
from roost.app.fleet.pulls.links import PullLinks
from roost.app.fleet.pulls.states import PullStates
from roost.app.fleet.remains import free_worktrees, state_since_saved
from roost.app.fleet.reporter import Reporter
from roost.app.fleet.roster import Roster
from roost.app.fleet.stored_flags import losses_of
from roost.app.fleet.wording import one_line
from roost.app.protocol.topics.fleet import Row
from roost.app.protocol.topics.session_facts import Backgrounded, Named

_STOPPED = "Roost or the machine stopped during this turn."


class Fleet:
    def __init__(self, paths: Paths) -> None:
        self.roster = Roster(paths)
        self.jobs = ShellJobs(self.roster)
        self.launches: dict[str, Launch] = {}
        """By session. They outlast an unloading, but not the worker."""
        self.viewer: Launch | None = None
        """The latest client to watch the roster."""
        self.pulls = PullStates(
            self.roster, lambda row: self.launches.get(row.session, self.viewer)
        )
        self.radar = Radar(self.roster)
        self._landing_queues: dict[Path, asyncio.Lock] = {}
        self._reporters: dict[str, Reporter] = {}

    def start(self) -> None:
        self.roster.load()
        for row in self.roster:
            if row.command and row.is_active:
                self.jobs.adopt(row)
            if row.landing == "queued":
                why = "The service restarted meanwhile. Land it again."
                self.roster.update(row.id, landing="refused", not_landed=why)

    async def settle(self, restoring: Collection[str]) -> None:
        """Account for the rows that the last worker left, except for the logs being restored."""
        left = [r for r in self.roster if not (r.is_loaded or r.command or r.log in restoring)]
        states = await asyncio.to_thread(list, map(self._state_since_saved, left))
        await asyncio.to_thread(free_worktrees, left)
        for row, state in zip(left, states, strict=True):
            if self.roster.get(row.id) is not row:
                continue
            if row.prompt or row.is_background or (state and state.has_prompt):
                self._fail_if_cut_short(row, state, _STOPPED)
            else:
                await self.forget(row.session)

    async def fail_if_cut_short(self, session: str, reason: str) -> None:
        if row := self.roster.get(session):
            state = await asyncio.to_thread(self._state_since_saved, row)
            self._fail_if_cut_short(row, state, reason)

    def _state_since_saved(self, row: Row) -> State | None:
        return state_since_saved(row, self.roster.store.saved_at(row))

    def _fail_if_cut_short(self, row: Row, state: State | None, reason: str) -> None:
        was_at_work = row.is_active or (state and (state.turn_began or state.owes_turn))
        # The worker of a container that shares this home may be running it.
        if was_at_work and not is_locked(Path(row.log)):
            self.fail(row.session, reason)

    def fail(self, session: str, reason: str) -> None:
        self.roster.update(
            session,
            state="failed",
            summary=one_line(reason),
            detail=reason,
            ended=time.time(),
            waiting_for="",
            blocked_since=None,
        )

    async def launch_for(self, row: Row, client: Launch) -> Launch:
        """What the row was started with. If that is lost, the client's environment stands in."""
        if launch := self.launches.get(row.session):
            return launch
        flags = await asyncio.to_thread(self.roster.store.flags, row)
        return replace(client, directory=row.directory, flags=flags)

    def admit(self, session: Session) -> None:
        """Give a session that has just been loaded its row."""
        launch, digest = session.launch, session.history.fold(Digest)
        row = self.roster.get(session.id) or self.roster.new_row(session.id, launch.directory)
        if row.name and not digest.named:
            session.record(Named(row.name, row.is_name_generated))
        row = replace(
            row,
            directory=launch.directory,
            repository=str(main_checkout_of(Path(launch.directory)) or ""),
            log=session.log_path,
            is_loaded=True,
        )
        self.roster.add(row, launch.flags)
        self.launches[session.id] = launch
        for loss in losses_of(launch.flags, session.id):
            session.live.advise(loss)
        reporter = self._reporters[session.id] = Reporter(session, self.roster, row)
        captions = Captions(session, self.roster, reporter.summary)
        session.features.add(reporter, captions, PullLinks(session, self.pulls))
        lander = Lander(session, self.roster, self.radar, self._landing_queues)
        session.features.add(RadarFeed(session, self.radar, self.roster), lander)
        session.world.add_feature(lander, ())
        reporter.refresh()
        if row.is_background:
            self._lend_folder(session, row)

    def send_to_background(self, session: Session) -> None:
        if (row := self.roster.get(session.id)) and not row.is_background:
            session.record(Backgrounded(), even_if_unsaved=True)
            self.roster.update(row.id, is_background=True)
            self._lend_folder(session, row)

    def mark_stopped(self, session: str) -> None:
        if reporter := self._reporters.get(session):
            reporter.stop()
            reporter.refresh()

    def mark_started(self, session: str) -> None:
        self._reporters[session].stopped_at = None

    def name(self, session: Session, name: str, *, may_share: bool = False) -> str:
        name = checked_name(name)
        name = name if may_share else free_name(name, session.id, self.roster)
        session.record(Named(name))
        session.live.flush()
        return name

    async def name_at_rest(self, row: Row, name: str) -> str:
        name = free_name(checked_name(name), row.session, self.roster)
        if Path(row.log).is_file():
            await asyncio.to_thread(append_record, Path(row.log), Named(name))
        self.roster.update(row.id, name=name, is_name_generated=False)
        return name

    def dismiss(self, session: str) -> None:
        """The session has been unloaded."""
        if reporter := self._reporters.pop(session, None):
            reporter.let_go()
            self.roster.update(session, is_loaded=False, client_pid=None, sleep=None)

    async def forget(self, session: str, *, restorably: bool = False) -> None:
        self.radar.forget(session, self.launches.get(session, self.viewer))
        await self.roster.remove(session, restorably=restorably)
        self.launches.pop(session, None)

    def _lend_folder(self, session: Session, row: Row) -> None:
        session.features.add(folder := JobFolder(session, self.roster.store.folder(row)))
        session.world.add_feature(folder, ())
