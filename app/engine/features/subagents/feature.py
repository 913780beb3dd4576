"""Starting, following, messaging and stopping a session's subagents."""

import asyncio
from collections.abc import Iterator

from msgspec.structs import replace

from roost.app.config.env import number
from roost.app.config.errors import RoostError
from roost.app.engine.feature import Feature
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.subagents import caps, reports
from roost.app.engine.features.subagents.assignment import Assignment
from roost.app.engine.features.subagents.ledger import Ledger
from roost.app.engine.features.subagents.subagent import Stopper, Subagent, log_of
from roost.app.engine.session import Session
from roost.app.protocol import records as r
from roost.app.protocol.topics import extensions as x
from roost.app.tools.background import Task, allows_tasks
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result


class Subagents(Feature):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.ledger = session.history.fold(Ledger)
        self.running: dict[str, Subagent] = {}
        self.recovery: asyncio.Task[None] | None = None
        self._followers: dict[str, asyncio.Task[None]] = {}
        self._starting = asyncio.Lock()
        self._nested_starts = 0

    async def delegate(self, assignment: Assignment) -> Result:
        main, env = self.session.main.world.feature(Subagents), self.session.world.settings.env
        if not caps.may_nest(self.session):
            raise ToolError("A subagent at this depth cannot start another. Do the work yourself.")
        # One at a time, so that calls made together cannot all slip under a cap.
        async with main._starting:
            caps.check_total(len(main.ledger.runs) + main._nested_starts, env)
            caps.check_room(len(list(main.everyone())), env)
            agent = await self._start(assignment)
            main._nested_starts += main is not self
        return await self.result_of(agent)

    async def result_of(self, agent: str) -> Result:
        run = self.ledger.runs[agent]
        if not run.started.in_background and agent in self._followers:
            await self._wait_in_foreground(agent)
            run = self.ledger.runs[agent]
        if run.started.in_background:
            return reports.launched(run.started, log_of(self.session, agent))
        if not run.ended:
            raise ToolError(f"Agent {agent} ended without a report.")
        return reports.finished(run.ended)

    async def message(self, to: str, text: str, call: str) -> Result:
        agent = self.ledger.addressed(to).started.agent
        text = f"A message from the agent that started you:\n\n{reports.harmless(text)}"
        if (subagent := self.running.get(agent)) and subagent.is_working:
            subagent.session.wake(text)
            return Result(f"Agent {agent} gets the message at its next step.", "sent")
        await self._settled(agent)
        run, main = self.ledger.runs[agent], self.session.main.world.feature(Subagents)
        kind = self.session.world.feature(Catalogue).agent_named(run.started.kind)
        if run.ended and run.ended.by_user:
            raise ToolError(f"The user stopped agent {agent}, so it cannot be resumed.")
        if kind.only_looks:
            raise ToolError(f"{kind.name} agents cannot be resumed. Start a new one.")
        caps.check_room(len(list(main.everyone())), self.session.world.settings.env)
        subagent = await Subagent.reload(self.session, run.started, kind)
        self.session.record(replace(run.started, call=call, in_background=self._may_background))
        self._follow(subagent)
        subagent.driver.resume(by_user=False)
        subagent.session.wake(text)
        return await self.result_of(agent)

    async def stop(self, agent: str, by: Stopper) -> None:
        if subagent := self.running.get(agent):
            subagent.stop(by)
        await self._settled(agent)

    def everyone(self) -> Iterator[Subagent]:
        for subagent in self.running.values():
            yield subagent
            yield from subagent.session.world.feature(Subagents).everyone()

    def opened(self, *, by_user: bool) -> None:
        if unfinished := [run.started for run in self.ledger.runs.values() if not run.ended]:
            self.recovery = self.session.chores.start(self._recover(unfinished, by_user), busy=True)

    def recorded(self, record: r.Record) -> None:
        if isinstance(record, r.Configured):
            for subagent in self.running.values():
                subagent.follow_mode()

    async def before_stop(self) -> None:
        """Print mode and subagents have no later turn for a report to arrive in."""
        session = self.session
        if session.launch.interactive and not session.parent:
            return
        if self._followers and not self._news():
            session.live.doing("Waiting for subagents")
            limit = "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"
            seconds = number(session.world.settings.env, limit, 600_000) / 1000
            done, _ = await asyncio.wait(
                self._followers.values(),
                timeout=seconds or None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            if not done:
                session.notice("warning", f"Gave up on subagents after {seconds:g} s ({limit}).")
        for queued in self._news():
            session.record(r.Reminded(queued.text, queued.id))

    async def closing(self) -> None:
        await asyncio.gather(*(self.stop(agent, "parent") for agent in list(self.running)))

    def _news(self) -> list[r.Queued]:
        return [queued for queued in self.session.state.queue.values() if queued.kind == "wake"]

    @property
    def _may_background(self) -> bool:
        return allows_tasks(self.session.world.settings.env)

    async def _start(self, assignment: Assignment) -> str:
        kind, subagent = assignment.kind, await Subagent.create(self.session, assignment)
        child = subagent.session
        try:
            if kind.fields.tools and not child.world.offered_tools():
                raise ToolError(f"{kind.path}: none of the tools that it lists is available.")
            child.hooks.pass_on(await child.hooks.fire("SubagentStart"))
        except BaseException:
            await subagent.driver.end()
            raise
        detached = (assignment.in_background or kind.fields.background) and self._may_background
        details = assignment.description, assignment.call, assignment.name
        self.session.record(
            x.AgentStarted(subagent.id, kind.name, *details, detached, assignment.wants_worktree)
        )
        self._follow(subagent)
        subagent.begin(assignment)
        return subagent.id

    def _follow(self, subagent: Subagent) -> None:
        async def follow() -> None:
            try:
                ended = await subagent.finish()
            finally:
                del self.running[subagent.id], self._followers[subagent.id]
            self._report(ended, wakes=not subagent.stopped_by)

        self.running[subagent.id] = subagent
        self._followers[subagent.id] = self.session.chores.start(follow(), busy=True)
        if self.ledger.runs[subagent.id].started.in_background:
            self._list_as_task(subagent)

    def _list_as_task(self, subagent: Subagent) -> None:
        agent, run = subagent.id, self.ledger.runs[subagent.id]

        async def stop() -> None:
            calls = self.session.state.calls.values()
            by_model = any(call.tool == "TaskStop" and call.has_started for call in calls)
            await self.stop(agent, "parent" if by_model else "user")

        subagent.in_background, tasks = True, self.session.world.tasks
        about = f"{run.started.kind}: {run.started.description}"
        task = tasks.add(Task(agent, "agent", about, stop, run.progress))
        self._followers[agent].add_done_callback(
            lambda _: tasks.end(task, run.ended.verb if run.ended else "failed")
        )

    async def _wait_in_foreground(self, agent: str) -> None:
        with self.session.world.tasks.in_foreground() as released:
            moved = asyncio.create_task(released.wait())
            try:
                await asyncio.wait(
                    [self._followers[agent], moved], return_when=asyncio.FIRST_COMPLETED
                )
            except asyncio.CancelledError:
                await self.stop(agent, "parent")
                raise
            finally:
                moved.cancel()
        if subagent := self.running.get(agent):
            self.session.record(replace(self.ledger.runs[agent].started, in_background=True))
            self._list_as_task(subagent)

    def _report(self, ended: x.AgentEnded, *, wakes: bool) -> None:
        started = self.ledger.runs[ended.agent].started
        self.session.record(ended, even_if_unsaved=True)
        if started.in_background and wakes:
            self.session.wake(reports.announcement(started, ended))
        elif started.in_background:
            self.session.record(r.Queued(reports.announcement(started, ended), "reminder"))

    async def _recover(self, unfinished: list[x.AgentStarted], by_user: bool) -> None:
        """Go on with the subagents that an earlier worker left."""
        await (catalogue := self.session.world.feature(Catalogue)).refresh()
        for started in unfinished:
            try:
                if not (started.in_background or started.call in self.session.state.calls):
                    raise RoostError("Nothing was waiting for it.")
                kind = catalogue.agent_named(started.kind)
                subagent = await Subagent.reload(self.session, started, kind)
            except RoostError as error:
                report = f"It could not go on after a restart. {error}"
                self._report(x.AgentEnded(started.agent, "failed", report), wakes=False)
            else:
                self._follow(subagent)
                subagent.driver.resume(by_user=by_user)

    async def _settled(self, agent: str) -> None:
        if follower := self._followers.get(agent):
            await asyncio.wait([follower])
